"""A run on one file. It gets no record beside it: its result is made again, and compared with what is there."""

import os
import tempfile
from dataclasses import replace

from resizefast._cli.arguments import Options
from resizefast._cli.dispatch import dispatch, workers_for
from resizefast._cli.files import digest_at, is_same
from resizefast._cli.formats import FORMATS, Format, named_by, renamed, suffix_of
from resizefast._cli.job import WORKSPACE, Job, Outcome, Settings, Status, Task, UsageError


def resize_one_file(source: str, target: str, options: Options) -> Outcome:
    settings = options.settings
    if os.path.isdir(target) or not os.path.basename(target):
        target = os.path.join(target, renamed(os.path.basename(source), settings.format))
    elif not is_same(source, target):
        settings = replace(settings, format=_format_for(source, target, settings))
    if is_same(source, target):
        raise UsageError("the target is the source, and sources are never written to; choose another name")
    if os.path.lexists(target) and not os.path.isfile(target):
        raise UsageError(f"the target {target} is not a plain file; choose another name")
    folder = os.path.dirname(target) or os.curdir
    task = Task(source, os.path.basename(source), os.path.basename(target))
    try:
        os.makedirs(folder, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=WORKSPACE, dir=folder, ignore_cleanup_errors=True) as staging:
            with workers_for(Job(settings, options.max_pixels, staging), options) as workers:
                (outcome,) = dispatch([task], 1, workers, lambda _, outcomes: outcomes)
            if outcome.status is Status.SKIPPED:
                return Outcome(source, Status.FAILED, ("not an image in a format that this command reads",))
            if outcome.work and (options.overwrite or not os.path.exists(target)):
                os.replace(outcome.work.staged, target)
            elif outcome.work:
                if digest_at(target) != outcome.work.digest:
                    raise UsageError(f"{target} exists and is not this result; pass --overwrite to replace it")
                return Outcome(source, Status.UP_TO_DATE)
            return outcome
    except OSError as error:
        raise UsageError(f"cannot write {target}: {error.strerror}") from None


def _format_for(source: str, target: str, settings: Settings) -> str | None:
    """The suffix chooses the format, and never stands over the bytes of another."""
    named, suffix = named_by(target), suffix_of(target)
    if isinstance(named, Format):
        if settings.format not in (None, named.name):
            raise UsageError(f"--format {settings.format} contradicts the name {target}; change one of them")
        return named.name
    if named or (suffix not in ("", suffix_of(source)) and settings.format is None):
        suffixes = ", ".join(known.suffixes[0] for known in FORMATS.values())
        raise UsageError(f"this command writes no {suffix} files; end the target in one of {suffixes}, or in /")
    return settings.format
