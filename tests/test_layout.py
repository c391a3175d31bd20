"""Imports run one way: between the two packages, and between the layers of the port."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import pycausal_port
import r_reference

ROOT = Path(__file__).parents[1]
OPEN_TO_THE_HARNESS = {"Graph", "read_r", "atomic", "page.render", "graphs.graph", "io.r_files"}
# From the bottom up. Each may import only those before it.
LAYERS = [
    *("fingerprint", "progress"),
    *("errors", "options", "compiled", "tails", "atomic", "parallel", "labels", "result", "data"),
    *("docstrings", "glossaries", "inputs"),
    *("linalg", "incomplete"),
    *("rng", "table", "graphs", "simulate", "independence", "correlation", "constraint"),
    *("effects", "score", "environments", "invariance", "perturbation", "timeseries"),
    *("plot", "page", "io", "methods", "analysis", "findings", "study", "cli", "__main__"),
]
# The one-line methods that reach up, from inside their bodies.
CONVENIENCES = {
    ("result", "plot"),
    *(("graphs.graph", name) for name in ("plot", "_repr_svg_", "to_dot")),
    *(("graphs.graph", name) for name in ("to_networkx", "from_networkx", "from_dot")),
}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def port_imports():
    """(importer, imported) for every import within the port, lazy or for types too.

    The root package is "". The conveniences are left out, as long as they stay one line.
    """
    package = ROOT / "pycausal_port"
    for path in set(package.glob("**/*.py")) - {package / "__init__.py"}:
        parts, tree = path.relative_to(package).with_suffix("").parts, ast.parse(path.read_bytes())
        importer = ".".join(parts)
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef) and (importer, node.name) in CONVENIENCES:
                body = node.body[ast.get_docstring(node) is not None :]
                assert list(map(type, body)) == [ast.ImportFrom, ast.Return]
                body[0].level, body[0].module = 0, "excused"
            elif isinstance(node, ast.Import | ast.ImportFrom):
                for full in absolute_names(node, ["pycausal_port", *parts]):
                    if full[0] == "pycausal_port":
                        yield importer, module_among(package, full[1:])


def absolute_names(node, importer):
    start = importer[: -node.level] if getattr(node, "level", 0) else []
    module = node.module.split(".") if getattr(node, "module", None) else []
    return [[*start, *module, *alias.name.split(".")] for alias in node.names]


def module_among(package, names):
    """The longest start of a dotted name that is a module."""
    while names:
        path = package.joinpath(*names)
        if path.is_dir() or path.with_suffix(".py").is_file():
            break
        names = names[:-1]
    return ".".join(names)


def test_each_layer_imports_only_those_below_it():
    height = {layer: place for place, layer in enumerate(LAYERS)} | {"": len(LAYERS)}
    found = set(port_imports())
    assert {part.split(".")[0] for pair in found for part in pair} == set(LAYERS)
    assert not [(a, b) for a, b in found if height[a.split(".")[0]] < height[b.split(".")[0]]]


def test_no_modules_import_each_other():
    order = TopologicalSorter()
    for importer, imported in port_imports():
        order.add(importer, imported)
    order.prepare()  # Raises on a cycle.


def test_only_the_registry_imports_by_a_string():
    assert [
        path.name
        for path in ROOT.glob("pycausal_port/**/*.py")
        if re.search(r"import_module|__import__", path.read_text(encoding="utf-8"))
    ] == ["registry.py"]


def test_the_port_never_imports_r_or_the_harness():
    found = {
        name.split(".")[0]
        for path in ROOT.glob("pycausal_port/**/*.py")
        for name in imports_of(path)
    }
    assert "numpy" in found
    assert not found & {"rpy2", "r_reference", "tigramite"}


def test_the_harness_reaches_the_port_through_its_binding():
    """The translator's helpers are code for analysis.py, which the harness only copies."""
    outside = [
        path
        for path in ROOT.glob("r_reference/**/*.py")
        if not {"ours", "helpers"} & set(path.parts[-2:])
    ]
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
