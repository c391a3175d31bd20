"""The two packages depend on each other in one direction, through narrow doors."""

import ast
from pathlib import Path

import pytest

import pycausal_port
import r_reference

ROOT = Path(__file__).parents[1]
OPEN_TO_THE_HARNESS = {"Graph", "read_r", "graphs.graph", "io.r_files"}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_port_never_imports_r_or_the_harness():
    found = {
        name.split(".")[0]
        for path in ROOT.glob("pycausal_port/**/*.py")
        for name in imports_of(path)
    }
    assert "numpy" in found
    assert not found & {"rpy2", "r_reference", "tigramite"}


def test_the_harness_reaches_the_port_through_its_binding():
    outside = [path for path in ROOT.glob("r_reference/**/*.py") if "ours" not in path.parts[-2:]]
    assert outside
    allowed = tuple(f"pycausal_port.{name}" for name in OPEN_TO_THE_HARNESS)
    assert not [
        (path.name, name)
        for path in outside
        for name in imports_of(path)
        if name.startswith("pycausal_port") and not name.startswith(allowed)
    ]


@pytest.mark.parametrize("package", [pycausal_port, r_reference])
def test_every_public_name_exists_and_is_described(package):
    assert package.__all__
    assert not [name for name in package.__all__ if not getattr(package, name).__doc__]
