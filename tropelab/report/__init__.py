"""A report's sentences, figures and files."""
