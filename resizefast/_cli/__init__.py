"""The `resizefast` command. From the top floor down:

arguments           the command line
run, single, report one run, from the survey of the source to the summary
tree, target/       which source goes where; what the target holds, and what may be done to it
dispatch            batches for the workers
pool, cluster       workers: local processes, or Ray
worker              one file in, one staged file out
images/             decoding, resizing and encoding
files, formats, job stamps, digests and modes; what each format can hold; the data that the floors exchange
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
