"""A plan with its output: ready to run on any image of its source's form."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from resizefast._adapters import Adapter, array
from resizefast._adapters.source import Output, Pixels, Source
from resizefast._conventions import Convention
from resizefast._declined import Doubtful
from resizefast._engine import native, pool, requests, weights
from resizefast._engine.native import lib
from resizefast._engine.view import Rect, View, offsets
from resizefast._plan.plan import COPY, Plan

_VALUES_WORTH_A_THREAD = 400_000  # waking one costs about as much as reading these


class Job:
    """Runs a plan into one image of the target's view. The plan must not change any more."""

    __slots__ = ("_fill", "_request", "_stages", "plan", "target")

    def __init__(self, plan: Plan, target: View) -> None:
        self.plan, self.target = plan, target
        self._fill = plan.fill and requests.constant(plan.fill)
        self._stages = _Stages(plan, target) if plan.operations else None
        self._request = self._request_for(plan.top, plan.place)

    def _request_for(self, top: int, place: Rect) -> Any:
        plan = self.plan
        target, convert = (self._stages.planes.view, None) if self._stages else (self.target, plan.convert)
        return requests.resize(
            plan.source.view, plan.crop, plan.resampling, top, plan.left, target, place, plan.flags, convert, self._fill
        )

    def run(self, pixels: Pixels, offset: int, target: int, band: range | None = None) -> None:
        """Write the image that lies `offset` from `pixels`. Only a plain resize can go by bands of rows."""
        address, owner = pixels
        source, request, stages = self.plan.source, self._request, self._stages
        if band is not None:
            request = self._request_for(band.start, Rect(band.start, 0, len(band), self.plan.width))
        first_target, _planes = stages.planes.new(None) if stages else (target, None)
        if not source.is_file:
            native.call(source.kernel, request, address + offset, first_target)
        elif not _decoded_on_the_way(owner, source.kernel, request, first_target):
            plan = self.plan.copy()
            whole, pixels = owner.whole()
            plan.source = whole if whole.channels == source.channels else whole.thrice
            return Job(plan, self.target).run(pixels, 0, target, band)
        if stages:
            stages.finish(first_target, target)


def _decoded_on_the_way(file: Any, kernel: Any, request: Any, target: int) -> bool:
    """Only a file's first reader decodes its own part; later ones share the whole picture."""
    file.readings += 1
    if file.readings > 1:
        return False
    try:
        native.call(kernel, request, file.jpeg.address, target)
    except Doubtful:
        return False
    return True


class _Stages:
    """Operations work in place, on planes that stay in the cache between the resize and the target."""

    __slots__ = ("_adjust", "_kept", "_write", "planes")

    def __init__(self, plan: Plan, target: View) -> None:
        height, width, channels = plan.height, plan.width, plan.source.channels
        self.planes = array.output((channels, height, width), array.UINT8, False)
        self._adjust, self._kept = requests.adjust(height, width, channels, plan.operations)
        kept, everything = array.output((plan.channels, height, width), array.UINT8, False), Rect(0, 0, height, width)
        self._write = requests.resize(kept.view, everything, COPY, 0, 0, target, everything, 0, plan.convert)

    def finish(self, planes: int, target: int) -> None:
        native.call(lib.rf_adjust, self._adjust, planes, 0)
        native.call(lib.rf_resize, self._write, planes, target)


def run(job: Job, pixels: Pixels, output: Output, like: Any, threads: int = 1) -> Any:
    """Return the result for an image or a batch. Threads take images, or bands of rows where there are few."""
    target, result = output.new(like)
    if (threads == 1 or job.plan.source.is_file) and not output.batch:
        job.run(pixels, 0, target)
    else:
        plan = job.plan
        images = list(zip(offsets(plan.source.batch), offsets(output.batch), strict=True))
        values = (plan.crop.height * plan.crop.width + plan.height * plan.width) * plan.source.channels * len(images)
        pool.run_in_bands(
            lambda offset, place, band: job.run(pixels, offset, target + place, band),
            images,
            plan.height,
            min(threads, values // _VALUES_WORTH_A_THREAD),
        )
    return output.finish(result, like)


def run_each(work: Sequence[tuple[Job, Pixels, int]], output: Output, threads: int = 1) -> Any:
    """Return one batch, whose every image has a job, pixels and an offset from those."""
    target, result = output.new(None)
    places = offsets(output.batch) if output.batch else (0,)
    pool.run_parallel(Job.run, [(*each, target + place) for each, place in zip(work, places, strict=True)], threads)
    return output.finish(result, None)


def render(plan: Plan, pixels: Pixels, output: Output, like: Any = None) -> Any:
    return run(Job(plan, output.view), pixels, output, like)


def kept(planner: Callable[..., Plan], output: Output, *arguments: Hashable) -> Job:
    """Return the job of `planner(*arguments)`. It is kept, as planning takes as long as resizing a small image."""
    key = (planner, output, arguments)
    if (found := weights.holders.get(key)) is None:
        found = Job(planner(*arguments), output.view)
        if output.is_shared:
            weights.hold(key, found, found.plan.cost)
    return found


def resizing(
    adapter: Adapter,
    source: Source,
    height: int,
    width: int,
    convention: Convention,
    alpha: bool,
    window: Rect | None = None,
) -> tuple[Job, Output]:
    """Return a plain resize into the source's kind of image, which is kept likewise."""
    key = (source, height, width, convention, alpha, window)
    if (found := weights.holders.get(key)) is None:
        plan = Plan(source)
        if window:
            plan.cut(window)
        plan.resize(height, width, convention, alpha)
        if plan.only_crops:
            plan.resample(height, width, COPY, False)  # a copy is laid out as any result
        output = adapter.output_like(source, height, width, plan.order)
        found = Job(plan, output.view), output
        weights.hold(key, found, plan.cost)
    return found
