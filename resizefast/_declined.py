"""The one way to say that the peer must do something."""


class Declined(Exception):
    """Says why. Nothing has been written, changed or drawn when this is raised."""


class Doubtful(Declined):
    """The kernels found out on the way that they cannot vouch for their bytes. Their target holds nothing of use."""
