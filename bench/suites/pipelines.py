from functools import partial
from typing import Any

from PIL import Image

from bench.cases import Call, Case, Setup, Suite
from bench.recipes import OURS, RECIPES, STOCK, Recipe, over

PHOTOS = 16


def _contenders(recipe: Recipe, setup: Setup) -> dict[str, Call]:
    import resizefast

    images, stock = [Image.fromarray(setup.photo(375, 500, index=index)) for index in range(PHOTOS)], recipe.make()
    pipelines: dict[str, Any] = {OURS: resizefast.accelerate(stock), STOCK: stock}
    return {name: over(images, lambda image: image, pipeline) for name, pipeline in pipelines.items()}


SUITE = Suite(
    "Pipelines on decoded images",
    [
        Case(name, recipe.title, partial(_contenders, recipe), slow=number > 2, same_bytes={OURS: STOCK})
        for number, (name, recipe) in enumerate(RECIPES.items())
        if "processor" not in recipe.title
    ],
    f"rf.accelerate against the pipeline that it was given, from one seed. A call is {PHOTOS} PIL images of 375x500.",
    order=2,
)
