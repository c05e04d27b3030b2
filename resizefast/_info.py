"""info()."""

from typing import Any

from resizefast._engine import native
from resizefast._version import VERSION


def info() -> dict[str, Any]:
    """Return the "version", the kernel set in use ("isa") and those that this CPU can run ("isas")."""
    return {"version": VERSION, "isa": native.isa_name(native.isa), "isas": list(native.ISAS)}
