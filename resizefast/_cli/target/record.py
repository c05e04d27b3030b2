"""A target's record: which folder it mirrors, and with which settings.

Version 2 has the fields of `Record`. Version 1 had "settings" and "valid_from_ns" only, and no ledger beside it.
"""

import json
import os
import time
from dataclasses import MISSING, asdict, dataclass, fields, replace
from typing import Any

from resizefast._cli.arguments import Options
from resizefast._cli.files import is_same
from resizefast._cli.job import RECORD, Settings, UsageError
from resizefast._cli.target.folder import holds_files

_VERSION = 2
_DEFAULTS = {field.name: field.default for field in fields(Settings) if field.default is not MISSING}


@dataclass(frozen=True)
class Record:
    settings: dict[str, Any]
    # The time of the last --overwrite, or 0. Each result is marked with it, so an interrupted one can be resumed.
    valid_from_ns: int
    # The source's absolute path and its path from the target. One of them survives most moves.
    source: list[str]
    # The record of version 1, until a run has gone through all files and entered their results in the ledger.
    inherited: dict[str, Any] | None = None


def settle(source: str, target: str, staging: str, options: Options, is_in_source: bool) -> Record:
    """The record for this run, already written. Refuses a run that would mix its results with others."""
    found = _read(target)
    record = Record(json.loads(json.dumps(asdict(options.settings))), 0, _locations(source, target))
    if holds_files(target):
        if found is None:
            _check_unknown(target, options, is_in_source)
        elif not options.overwrite:
            _check_same(found, record, source, target, options)
        if found:
            record = replace(record, valid_from_ns=found.valid_from_ns, inherited=found.inherited)
        if options.overwrite:
            record = replace(record, valid_from_ns=max(time.time_ns(), record.valid_from_ns + 1))
    if record != found:
        write(record, target, staging)
    return record


def write(record: Record, target: str, staging: str) -> None:
    partial = os.path.join(staging, RECORD)
    with open(partial, "w", encoding="ascii") as file:
        print(json.dumps({"version": _VERSION, **asdict(record)}, indent=2), file=file, flush=True)
        os.fsync(file.fileno())
    os.replace(partial, os.path.join(target, RECORD))


def _read(target: str) -> Record | None:
    try:
        with open(os.path.join(target, RECORD), "rb") as file:
            stored = json.load(file)
    except (FileNotFoundError, ValueError):
        return None
    match stored:
        case {"version": int(version)} if version > _VERSION:
            raise UsageError(f"{target} was made by a later release of resizefast; upgrade, or choose another folder")
        case {"version": 1, "settings": dict(settings), "valid_from_ns": int(valid_from)}:
            return Record(_DEFAULTS | settings, valid_from, [], stored)
        case {"version": 2, "settings": dict(settings), "valid_from_ns": int(valid_from), "source": [str(), str()]}:
            return Record(_DEFAULTS | settings, valid_from, stored["source"], stored.get("inherited"))
    return None


def _locations(source: str, target: str) -> list[str]:
    source = os.path.realpath(source)
    try:
        return [source, os.path.relpath(source, os.path.realpath(target)).replace(os.sep, "/")]
    except ValueError:  # on another drive
        return [source, source]


def _check_unknown(target: str, options: Options, is_in_source: bool) -> None:
    if is_in_source:
        raise UsageError(f"{target} is a part of the source and holds files of its own; choose an empty folder")
    if not options.overwrite:
        raise UsageError(
            f"{target} holds files, and no readable record of a run that made them; "
            "choose an empty folder, or pass --overwrite to write beside them"
        )


def _check_same(found: Record, wanted: Record, source: str, target: str, options: Options) -> None:
    places = (os.path.join(os.path.realpath(target), place) for place in found.source)
    if found.source and not options.source_moved and not any(is_same(place, source) for place in places):
        raise UsageError(
            f"{target} holds the results of another source, {found.source[0]}; "
            "choose another folder or, if this is the same data set in a new place, pass --source-moved"
        )
    recorded = found.settings
    if not found.source and (recorded.get("interpolation"), options.settings.interpolation) == ("lanczos", None):
        recorded = {**recorded, "interpolation": None}  # version 1 did not tell the default from a choice
    if recorded != wanted.settings:
        raise UsageError(
            f"{target} was made with other settings ({_differences(recorded, wanted.settings)}); "
            "choose another folder, or pass --overwrite to redo it"
        )


def _differences(recorded: dict[str, Any], wanted: dict[str, Any]) -> str:
    def shown(value: Any) -> str:
        if isinstance(value, list):
            return "x".join(map(str, value))
        return "not given" if value is None or value is False else "given" if value is True else str(value)

    return "; ".join(
        f"--{name.replace('_', '-')} was {shown(recorded.get(name))}, is now {shown(wanted.get(name))}"
        for name in {**wanted, **recorded}
        if recorded.get(name) != wanted.get(name)
    )
