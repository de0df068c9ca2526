"""The statistics. Nothing here imports Django or torch."""
