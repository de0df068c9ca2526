"""One module for each model. Its name is the model's name, and `MODEL` is its class."""
