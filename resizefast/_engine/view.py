"""A view says where an image's values lie. It is a plain tuple, as building anything else costs more than a call."""

# The fields of rf_view; strides are in bytes.
View = tuple[int, int, int, int, int, int, int, int, int, int]
ORIGIN, ROWS, HEIGHT, WIDTH, CHANNELS, ITEM, ROW_STRIDE, PIXEL_STRIDE, CHANNEL_STRIDE, PADDED = range(10)

MAX_SIDE = 1 << 20

_POINTER_BYTES = 8


def cropped(view: View, top: int, left: int, height: int, width: int) -> View:
    """Return a window of `view`; the caller has checked that it lies inside."""
    origin, rows, _, _, channels, item, row_stride, pixel_stride, channel_stride, padded = view
    if rows:
        rows += top * _POINTER_BYTES
    else:
        origin += top * row_stride
    origin += left * pixel_stride
    return origin, rows, height, width, channels, item, row_stride, pixel_stride, channel_stride, padded


def is_dense_interleaved(view: View) -> bool:
    _, _, height, width, channels, item, row_stride, pixel_stride, channel_stride, _ = view
    pixel = channels * item
    return (
        channel_stride == item
        and (width == 1 or pixel_stride == pixel)
        and (height == 1 or row_stride == width * pixel)
    )


def moved(view: View, offset: int) -> View:
    """Return the view of another image of the same batch."""
    return (view[ORIGIN] + offset, *view[1:]) if offset else view


def upside_down(view: View) -> View:
    """Return `view` with its rows reversed; it must have no table of rows."""
    origin, rows, height, width, channels, item, row_stride, pixel_stride, channel_stride, padded = view
    origin += (height - 1) * row_stride
    return origin, rows, height, width, channels, item, -row_stride, pixel_stride, channel_stride, padded


def fields(view: View) -> tuple[int, ...]:
    """Return what initialises an rf_view."""
    return (*view[:ROW_STRIDE], _POINTER_BYTES, *view[PIXEL_STRIDE:], True) if view[ROWS] else view
