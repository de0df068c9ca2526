"""Rehearsing a study with simulated participants."""
