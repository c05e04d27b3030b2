"""Views, axes, requests and threads: the only user of cffi. Nothing here knows a peer or a kind of image."""
