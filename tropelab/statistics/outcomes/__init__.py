"""One module for each outcome. Its name is the outcome's name, and `OUTCOME` is the outcome."""
