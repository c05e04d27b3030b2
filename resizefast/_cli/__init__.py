"""The `resizefast` command. From the top floor down:

arguments           the command line
run                 one run, from the survey of the source to the summary
pool, cluster       workers: local processes, or Ray
tree, target        which source goes where; the target's record, lock and staging folder
worker              one file in, one file out
convert, modes      decoding, resizing and encoding
formats, job        what each file format can hold; the plain data that the floors exchange
"""

import gc
import sys
from collections.abc import Sequence
from importlib.util import find_spec

from resizefast._cli.arguments import parse
from resizefast._cli.job import UsageError
from resizefast._cli.report import printable


def main(argv: Sequence[str] | None = None) -> int:
    options = parse(argv)
    try:
        _require("cli", "PIL", "tqdm")
        if options.ray is not None:
            _require("ray", "ray")
        from resizefast._cli.run import run

        gc.freeze()  # spares each forked worker, and the exit, a walk over all that was imported
        return run(options)
    except UsageError as error:
        print(f"resizefast: error: {printable(str(error))}", file=sys.stderr)
        return 2


def _require(extra: str, *modules: str) -> None:
    if missing := [name for name in modules if find_spec(name) is None]:
        raise UsageError(
            f"cannot import {' or '.join(missing)}; install resizefast with its '{extra}' extra "
            f'(in a checkout: pip install ".[{extra}]")'
        )
