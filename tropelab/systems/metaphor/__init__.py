"""What the models of metaphor share."""
