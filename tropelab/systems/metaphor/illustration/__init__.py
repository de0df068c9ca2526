"""The pragmatic listener in two dimensions, where its beliefs can be drawn."""
