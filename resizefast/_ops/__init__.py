"""The library's own functions: arguments in, a request to the engine out."""
