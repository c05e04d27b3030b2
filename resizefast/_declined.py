"""The one way to say that the peer must do something."""


class Declined(Exception):
    """Says why. Nothing has been written, changed or drawn when this is raised."""
