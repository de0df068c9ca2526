"""Systems: whatever gives candidates for items, or scores for candidates.

Only loading a model imports torch, so that a web process can read every system's options.
"""
