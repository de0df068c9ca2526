"""The researcher's pages. They call the same functions as the commands."""
