"""How large a study must be, and what it will cost."""
