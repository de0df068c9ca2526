"""Reports on ratings. It knows items, systems and participants, not metaphor."""
