"""Results in, pages out. Nothing here measures."""
