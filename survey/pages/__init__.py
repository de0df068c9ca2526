"""What participants see: the types of page, and the screens before and after them."""
