"""Where participants come from, and who must be paid."""
