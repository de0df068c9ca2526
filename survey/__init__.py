"""Studies, their participants and their ratings. It knows items and systems, not metaphor."""
