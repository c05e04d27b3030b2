"""Pillow's methods on our kernels. A `try_` function returns None where Pillow must do the work, or refuse it."""
