"""The package's imports point down, and those that wait for their first use all go one way."""

import ast
import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[1] / "resizefast"
PUBLIC = ("__init__", "__main__", "cv2", "pil", "transforms", "_info", "_cli", "_patch")  # these may import each other
LAYERS = [
    PUBLIC,
    ("_ops", "_fusion"),
    ("_dropins",),
    ("_lazy",),
    ("_peers",),
    ("_plan",),
    ("_adapters", "_conventions"),
    ("_engine",),
    ("_declined", "_loading", "_version"),
]
DEPTHS = {name: depth for depth, names in enumerate(LAYERS) for name in names}
MODULES = {path.relative_to(PACKAGE): ast.parse(path.read_text()) for path in sorted(PACKAGE.rglob("*.py"))}


def part_of(path):
    return path.parts[0].removesuffix(".py")


def imported_parts(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "load":
            names = re.findall(r"^f?'(\.\w+)", ast.unparse(node.args[0]))
        else:
            continue
        yield from (found[1] for name in names if (found := re.match(r"(?:resizefast)?\.(\w+)", name)))


@pytest.mark.parametrize("path", MODULES, ids=str)
def test_imports_point_down(path):
    own = part_of(path)
    for part in set(imported_parts(MODULES[path])) - {own}:
        assert DEPTHS[part] > DEPTHS[own] or (own in PUBLIC and part in PUBLIC), f"{path} imports {part}"


def test_the_check_sees_each_kind_of_import():
    code = (
        "import resizefast._a\nfrom resizefast import _b\nfrom resizefast._c.d import e\nload(f'._f.{g}')\nload('PIL')"
    )
    assert set(imported_parts(ast.parse(code))) == {"_a", "_b", "_c", "_f"}


def test_only_the_engine_uses_cffi():
    users = {part_of(path) for path, tree in MODULES.items() if re.search(r"\bffi\b", ast.unparse(tree))}
    assert users == {"_engine"}


def test_no_function_of_the_library_imports_by_itself():
    """Another thread may fork meanwhile, and only `load` holds that off. The command has no threads."""
    importers = {
        str(path)
        for path, tree in MODULES.items()
        for function in ast.walk(tree)
        if isinstance(function, ast.FunctionDef) and part_of(path) != "_cli"
        for node in ast.walk(function)
        if isinstance(node, ast.Import | ast.ImportFrom) or getattr(node, "id", "") == "import_module"
    }
    assert importers == {"_loading.py"}
