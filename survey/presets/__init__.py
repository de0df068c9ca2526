"""Defaults for one kind of research. The rest of the app knows items and systems, not metaphor."""
