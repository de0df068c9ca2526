"""A participant's way through a study, from consent to the last page."""
