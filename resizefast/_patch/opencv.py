"""Where programs look up cv2.resize."""

import sys

from resizefast._patch.places import Replacement


def in_opencv() -> list[Replacement] | None:
    """Return None while the package is importing its own extension, which is called cv2 too."""
    if hasattr(sys, "OpenCV_LOADER"):
        return None
    return [Replacement("cv2.resize", sys.modules["cv2"], "resize", True, "opencv_resize:resize_with_any_arguments")]
