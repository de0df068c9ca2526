"""Watching and steering a study that has been launched."""
