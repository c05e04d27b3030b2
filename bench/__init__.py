"""Compares resizefast with other libraries, in speed and in pixels. See docs/benchmarks.md."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


class BenchError(Exception):
    """Bad input, with a message for the person who gave it."""
