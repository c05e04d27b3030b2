"""The work on one image, as far as one pass over its pixels can do it."""

from resizefast._adapters.source import PIXELS, PIXELS_WITH_GAPS, PLANES, Source
from resizefast._conventions import Convention
from resizefast._declined import Declined
from resizefast._engine.convert import Convert
from resizefast._engine.native import lib
from resizefast._engine.requests import Operation, Resampling
from resizefast._engine.view import MAX_SIDE, Rect
from resizefast._engine.weights import UNCHANGED

ALPHA: int = lib.RF_ALPHA
_HFLIP, _VFLIP = lib.RF_HFLIP, lib.RF_VFLIP

COPY = Resampling(UNCHANGED, UNCHANGED, lib.RF_PICKS)
UNFILTERED = Resampling(UNCHANGED, UNCHANGED, 0)  # a copy that can still weigh by alpha
_NOWHERE = Rect(0, 0, 0, 0)


def centred(length: int, wanted: int) -> int:
    """Return where torchvision's centre crop starts on one axis; below 0 where it pads."""
    return round((length - wanted) / 2) if wanted <= length else -((wanted - length) // 2)


def check_size(height: int, width: int) -> None:
    if not (0 < height <= MAX_SIDE and 0 < width <= MAX_SIDE):
        raise Declined(f"its result is {height}x{width}")


class Plan:
    """A `crop` of the source is resampled. The part of that from (`top`, `left`) on lies, perhaps flipped, at `place`
    on a canvas of `height` x `width`, whose rest is `fill`. The `operations` then work on that, and the first
    `channels` of its bytes may be converted to floats.

    Steps are noted in the order in which a pipeline takes them. `order` is how that pipeline's tensor would lie in
    memory by now.
    """

    __slots__ = (
        *("source", "crop", "resampling", "top", "left", "place", "height", "width"),
        *("flags", "fill", "operations", "channels", "convert", "order", "closes_gaps"),
    )

    def __init__(self, source: Source) -> None:
        self.source, self.order, self.closes_gaps = source, source.order, source.closes_gaps
        self.height, self.width = source.height, source.width
        self.crop = self.place = Rect(0, 0, source.height, source.width)
        self.resampling = COPY
        self.top = self.left = self.flags = 0
        self.fill: bytes | None = None  # one pixel of the source
        self.operations: tuple[Operation, ...] = ()
        self.channels = source.channels
        self.convert: Convert | None = None

    def copy(self) -> "Plan":
        twin = object.__new__(Plan)
        for name in self.__slots__:
            setattr(twin, name, getattr(self, name))
        return twin

    @property
    def only_crops(self) -> bool:
        """Whether a resize can still join."""
        return self.resampling is COPY and not self.flags and self.fill is None and not self.operations

    @property
    def cost(self) -> int:
        """The bytes of its weights."""
        return self.resampling.down.cost + self.resampling.across.cost

    def cut(self, window: Rect) -> None:
        """Keep a window. Where it reaches outside, `fill` must be set. There are no operations yet."""
        top, left, height, width = window
        bottom, right = top + height, left + width
        if top < 0 or left < 0 or bottom > self.height or right > self.width:
            self.order = PLANES
        elif self.order is not PLANES and (width < self.width or height < self.height):
            if self.source.images > 1 or (width < self.width and height > 1):
                self.order = PIXELS_WITH_GAPS
            elif height == 1 and self.source.view.pixel_stride == self.source.channels * self.source.item:
                self.order = PIXELS  # one row has no gaps
        y, x, rows, columns = self.place
        above, below = max(top - y, 0), max(y + rows - bottom, 0)
        before, after = max(left - x, 0), max(x + columns - right, 0)
        rows, columns = rows - above - below, columns - before - after
        if rows > 0 and columns > 0:
            self.top += below if self.flags & _VFLIP else above
            self.left += after if self.flags & _HFLIP else before
            self.place = Rect(y + above - top, x + before - left, rows, columns)
        else:
            self.place = _NOWHERE
        self.height, self.width = height, width

    def check_resize(self, height: int, width: int, convention: Convention, alpha: bool = False) -> Convention:
        """Return the form of the convention that serves the source. This alone decides what the peer must do."""
        check_size(height, width)
        source = self.source
        serving = convention.serving(source.sample)
        if serving is None or (alpha and not (source.holds_bytes or serving.picks)):
            values = f"mode {source.mode}" if source.mode else source.dtype
            raise Declined(f"the kernels do not have this arithmetic for {values}")
        return serving

    def resize(self, height: int, width: int, convention: Convention, alpha: bool = False) -> None:
        """The plan `only_crops` so far. With `alpha`, the last channel weighs the others."""
        convention = self.check_resize(height, width, convention, alpha)
        if height != self.height or width != self.width:
            source = self.source
            is_dense = self.order is PIXELS or (self.order is PIXELS_WITH_GAPS and self.closes_gaps)
            sizes = self.height, self.width, height, width
            resampling = convention.resampling(*sizes, source.bands, is_dense and source.channels > 3)
            self.resample(height, width, resampling, alpha)

    def resample(self, height: int, width: int, resampling: Resampling, alpha: bool) -> None:
        self.crop = Rect(self.top, self.left, self.height, self.width)
        self.resampling, self.flags = resampling, ALPHA if alpha else 0
        self.top = self.left = 0
        self.height, self.width, self.place = height, width, Rect(0, 0, height, width)
        self.order = self.source.order_of_result(self.order)

    def hflip(self) -> None:
        y, x, rows, columns = self.place
        self.place = Rect(y, self.width - x - columns, rows, columns)
        self.flags ^= _HFLIP
        self.close_gaps()

    def vflip(self) -> None:
        y, x, rows, columns = self.place
        self.place = Rect(self.height - y - rows, x, rows, columns)
        self.flags ^= _VFLIP
        self.close_gaps()

    def close_gaps(self) -> None:
        """Note that the pipeline would have made a copy."""
        if self.order is PIXELS_WITH_GAPS:
            self.order = PIXELS
