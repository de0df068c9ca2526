"""Word vectors and language models: finding, loading and running them."""
