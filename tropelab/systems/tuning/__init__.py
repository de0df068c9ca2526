"""Fitting a model's parameters, and measuring how far it agrees with people or another model."""
