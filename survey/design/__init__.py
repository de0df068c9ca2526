"""What a study asks: its file, its wording, its drafts and their launch."""
