"""Word vectors and language models: finding, loading and running them."""

import os

# A pass takes and frees hundreds of megabytes, which Linux hands out faster in huge pages. NumPy
# asks for them by itself. torch reads this once, when it makes its first tensor.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
