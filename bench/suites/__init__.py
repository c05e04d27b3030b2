"""Every module here that defines SUITE is one table of the report; docs/benchmarks.md shows how to write one."""
