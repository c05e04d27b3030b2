"""Every module here that defines SUITE is one table of the report."""
