"""A plan with its output: ready to run on any image of its source's form."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from resizefast._adapters import Adapter
from resizefast._adapters.source import Output, Pixels, Source
from resizefast._conventions import Convention
from resizefast._engine import native, pool, requests, weights
from resizefast._engine.view import Rect, View, offsets
from resizefast._plan.plan import COPY, Plan

_VALUES_WORTH_A_THREAD = 400_000  # waking one costs about as much as reading these


class Job:
    """Runs a plan into one image of the target's view. The plan must not change any more."""

    __slots__ = ("_fill", "_request", "plan", "target")

    def __init__(self, plan: Plan, target: View) -> None:
        self.plan, self.target = plan, target
        self._fill = plan.fill and requests.constant(plan.fill)
        self._request = self._request_for(plan.top, plan.place)

    def _request_for(self, top: int, place: Rect) -> Any:
        plan = self.plan
        source, resampling, convert = plan.source.view, plan.resampling, plan.convert
        return requests.resize(
            source, plan.crop, resampling, top, plan.left, self.target, place, plan.flags, convert, self._fill
        )

    def run(self, pixels: Pixels, offset: int, target: int, band: range | None = None) -> None:
        """Write the image that lies `offset` from `pixels`. Only a plain resize can go by bands of rows."""
        address, _ = pixels
        request = self._request
        if band is not None:
            request = self._request_for(band.start, Rect(band.start, 0, len(band), self.plan.width))
        native.call(self.plan.source.kernel, request, address + offset, target)


def run(job: Job, pixels: Pixels, output: Output, like: Any, threads: int = 1) -> Any:
    """Return the result for an image or a batch. Threads take images, or bands of rows where there are few."""
    target, result = output.new(like)
    if threads == 1 and not output.batch:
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
