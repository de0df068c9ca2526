"""Runs a study's models. All knowledge of metaphor lives in this app."""
