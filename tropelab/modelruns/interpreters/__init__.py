"""The models of metaphor. Nothing here imports Django, and `options` imports no torch."""
