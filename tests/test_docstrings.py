"""Docstrings agree with signatures, and their examples run."""

import doctest
import inspect
import re
import subprocess
import sys
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp
import r_reference
from r_reference import specs

PUBLIC = {name: getattr(one, name) for one in (cp, r_reference) for name in one.__all__}
OURS = (cp.__name__, r_reference.__name__)
BUILT_IN = (Exception.__init__, ValueError.__init__)
NEED_R = ("fuzz", "LiveReference")
FUNCTIONS = [name for name, one in PUBLIC.items() if inspect.isfunction(one)]
CLASSES = [name for name in PUBLIC if name not in FUNCTIONS]


def sections(name):
    parts = re.split(r"(?m)^(\w+)\n-{3,}\n", inspect.getdoc(PUBLIC[name]))
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def described(section):
    headings = re.findall(r"(?m)^([\w*][\w*, ]*)\n +\S", section)
    return sorted(name.lstrip("*") for heading in headings for name in heading.split(", "))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_docstring_describes_its_signature(name):
    found = sections(name)
    assert found.keys() >= {"Parameters", "Raises", "Examples"}
    assert "Returns" in found or PUBLIC[name].__annotations__["return"] in (None, "None")
    assert described(found["Parameters"]) == sorted(inspect.signature(PUBLIC[name]).parameters)


def members(name):
    """The public methods and properties that are ours, each as a function."""
    for member in dir(PUBLIC[name]):
        found = getattr(PUBLIC[name], member, None)
        function = getattr(found, "fget", None) or getattr(found, "func", found)
        home = getattr(function, "__module__", None) or ""
        if member[0] != "_" and inspect.isroutine(function) and home.startswith(OURS):
            yield member, found, function


def parameters(item):
    if inspect.isclass(item) and (issubclass(item, Enum) or item.__init__ in BUILT_IN):
        return {}
    return {k: v for k, v in inspect.signature(item).parameters.items() if k[0] != "_"}


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_describes_its_parameters_or_fields(name):
    found, fields = sections(name), parameters(PUBLIC[name]).keys()
    if "Parameters" in found:
        assert described(found["Parameters"]) == sorted(fields)
        assert "Examples" in found
    else:
        named = set(described(found.get("Attributes", "")))
        assert fields <= named <= {*fields, *dir(PUBLIC[name])}


@pytest.mark.parametrize("name", CLASSES)
def test_every_method_is_described(name):
    attributes = described(sections(name).get("Attributes", ""))
    bare = [member for member, found, _ in members(name) if not inspect.getdoc(found)]
    assert set(bare) <= set(attributes)


@pytest.mark.parametrize("name", sorted(PUBLIC))
def test_parameters_have_named_types_and_their_own_words(name):
    methods = [function for *_, function in members(name)] if name in CLASSES else []
    assert not [
        (function.__name__, one.name)
        for function in (PUBLIC[name], *methods)
        for one in parameters(function).values()
        if one.annotation in (Any, "Any") and one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)
    ]
    assert not re.search(r"\b[Aa]s\s+in\s+`\w", sections(name).get("Parameters", ""))


@pytest.mark.parametrize("name", [name for name in PUBLIC if "Examples" in sections(name)])
def test_an_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(specs, "_SPECS", dict(specs.all_specs()))  # `refine` adds one.
    names = {"np": np, "pd": pd, **PUBLIC}
    example = doctest.DocTestParser().get_doctest(sections(name)["Examples"], names, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert not failed and (attempted or name in NEED_R)


def test_the_package_loads_without_docstrings():
    code = (
        "from pycausal_port.docstrings import documented; "
        "from pycausal_port.glossaries import PAG; documented(PAG)(lambda rules: 0)"
    )
    subprocess.run([sys.executable, "-OO", "-c", code], check=True)
