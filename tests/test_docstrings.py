"""Docstrings agree with signatures, and their examples run."""

import doctest
import inspect
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp

PUBLIC = {name: getattr(cp, name) for name in cp.__all__}
# Names whose docstring is not yet in the NumPy convention.
TO_DO = """
BinCITest CITest CategoricalScore CoarseCITest DRFFLResult DSepAMTest DSepTest Design DisCITest
Experiments FlexCITest FlexMITest FunctionScore GaussCITest GaussL0penIntScore GaussL0penObsScore
GaussMITest GaussParDAG Graph InputError MixCITest MixedCITest MixedScore NonlinearCITest
OrdinalScore RRandom RankCITest Score Sepsets Study TranswesdResult read_r read_study run_study
"""
DONE = sorted(PUBLIC.keys() - set(TO_DO.split()))
FUNCTIONS = [name for name in DONE if inspect.isfunction(PUBLIC[name])]

RESULTS = [name for name in DONE if name not in FUNCTIONS]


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


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_describes_its_fields(name):
    fields = {one for one in inspect.signature(PUBLIC[name]).parameters if one[0] != "_"}
    assert fields <= set(described(sections(name)["Attributes"])) <= {*fields, *dir(PUBLIC[name])}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_an_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"np": np, "pd": pd, **PUBLIC}
    example = doctest.DocTestParser().get_doctest(sections(name)["Examples"], names, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed


def test_the_package_loads_without_docstrings():
    code = "from pycausal_port.docstrings import *; documented(PAG)(lambda rules: 0)"
    subprocess.run([sys.executable, "-OO", "-c", code], check=True)
