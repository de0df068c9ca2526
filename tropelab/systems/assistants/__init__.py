"""Instruction-tuned models, here or behind a server, and the systems that ask them."""
