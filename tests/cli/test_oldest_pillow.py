import os
import subprocess
import sys

import pytest

from tests.cli.support import ROOT

OLDEST = ROOT / "build/pillow/10.4.0"


@pytest.mark.skipif(not OLDEST.is_dir(), reason="`make test` installs Pillow 10.4 in build/pillow")
def test_every_kind_of_image_with_the_oldest_pillow():
    script = "import sys, PIL, pytest; assert PIL.__version__ == '10.4.0'; sys.exit(pytest.main())"
    result = subprocess.run(
        [sys.executable, "-c", script, "-q", "tests/cli/images"],
        cwd=ROOT,
        env={**os.environ, "PYTHONPATH": str(OLDEST)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
