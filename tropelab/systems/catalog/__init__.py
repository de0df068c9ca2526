"""One module for each system. Its name is the system's, and `OPTIONS` is its options' class."""
