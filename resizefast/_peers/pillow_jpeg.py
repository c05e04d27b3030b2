"""Whether the installed Pillow decodes JPEG as libjpeg-turbo does. Any release can be built on another library."""

import io

import numpy as np
import PIL
from PIL import Image

from resizefast._adapters import array
from resizefast._adapters.jpeg import File
from resizefast._engine.jpeg import Jpeg
from resizefast._peers import probe
from resizefast._plan import job
from resizefast._plan.plan import Plan


def _agrees(_: object) -> bool:
    colours = Image.fromarray(probe.noise(19, 35, 3))
    for image, sampling in ((colours, 0), (colours, 1), (colours, 2), (colours.getchannel(0), 0)):
        image.save(saved := io.BytesIO(), "JPEG", quality=90, subsampling=sampling)
        file = File(Jpeg(saved.getvalue()), "RGB")
        source, output = file.source(), array.output((19, 35, 3), array.UINT8, True)
        ours = job.render(Plan(source), source.locate(file), output)
        if not np.array_equal(ours, np.asarray(Image.open(saved).convert("RGB"))):
            return False
    return True


@probe.remembered
def check() -> None:
    probe.first_that_agrees(PIL, "JPEG decoding", [None], _agrees)
