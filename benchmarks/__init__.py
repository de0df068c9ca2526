"""Measurements too slow or too noisy for tests. docs/performance.md says how to run them."""
