"""Views, plans, threads and the binding. Nothing here knows a peer or a kind of image."""
