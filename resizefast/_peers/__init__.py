"""What the installed peers compute, and how to hand them work that we do not serve."""
