"""The table of ratings, as the survey exports it and the analysis reads it."""
