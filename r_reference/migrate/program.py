"""Writing analysis.py, its fixtures and its tests."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..atomic import write_atomically
from ..store import save_fixture
from ..verdict import Verdict
from .data_files import FOLDER, LOADERS, DataFiles
from .loops import Column, blocks_of
from .replay import Step, is_users_function, nodes_in
from .source import Names, call, comment, lines_of, names_in
from .statements import ALIASES, Block, Shared

ANALYSIS, TESTS, FIXTURES = "analysis.py", "test_analysis.py", "fixtures"
# Each group of imports, by the name that it provides.
_IMPORTS = [
    {"ast": "import ast", "Path": "from pathlib import Path"},
    {
        "np": "import numpy as np",
        "pd": "import pandas as pd",
        "cp": "import pycausal_port as cp",
        "recorded_function": "from r_reference.migrate.checks import recorded_function",
    },
]
_FOLDERS = {
    "DATA": f'DATA = Path(__file__).parent / "{FOLDER}"',
    "FIXTURES": f'FIXTURES = Path(__file__).parent / "{FIXTURES}"',
}
_TEST_MODULE = '''"""Checks each result of analysis.py against R's answer. R is not needed.

A fixture is named after the variable that it checks: fits-012.json is for `fits[12]`.
"""

import runpy
from pathlib import Path

import pytest
from r_reference.migrate.checks import assert_agrees

HERE = Path(__file__).parent
FIXTURES = sorted(HERE.glob("fixtures/*/*.json"))


@pytest.fixture(scope="module")
def variables():
    return runpy.run_path(str(HERE / "analysis.py"))


def test_no_fixture_is_missing():
    assert len(FIXTURES) == {count}


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_gives_the_answer_of_r(variables, path):
    assert_agrees(variables, path)
'''


def write_program(steps: Sequence[Step], script_name: str, folder: Path) -> list[Step]:
    """Returns the steps that have a fixture. Each of these fixtures is named after its variable."""
    reserved = [*ALIASES.values(), *LOADERS, "ast", "error", "rng", "recorded_function"]
    shared = Shared(DataFiles(folder), Names(reserved))
    blocks = ["\n".join(Block(columns, shared).lines()) for columns in blocks_of(steps)]
    columns = shared.links.columns
    body = "\n\n".join([*blocks, *_printing([c for c in columns if c not in shared.consumed])])
    write_atomically(folder / ANALYSIS, _with_preamble(body, script_name))
    saved = [step for column in columns for step in _save_fixtures(column, folder / FIXTURES)]
    write_atomically(folder / TESTS, _TEST_MODULE.format(count=len(saved)))
    return saved


def _save_fixtures(column: Column, folder: Path) -> list[Step]:
    saved = []
    for index, step in enumerate(column.steps):
        fixture = step.outcome.fixture
        fixture = replace(fixture, case=replace(fixture.case, name=column.fixture_name(index)))
        # R's error is no answer to test against, but a stand-in needs the recorded function.
        has_stand_in = any(map(is_users_function, nodes_in(step.expression)))
        if step.outcome.verdict is not Verdict.R_FAILED or has_stand_in:
            save_fixture(fixture, folder)
            saved.append(step)
        step.outcome = replace(step.outcome, fixture=fixture)
    return saved


def _printing(columns: Sequence[Column]) -> list[str]:
    lines = []
    for column in columns:
        shown = f"{column.list_name}[-1]" if column.list_name else column.name
        lines += lines_of(call("print", f'"{shown}:"', shown), 1)
    return ["\n".join(['if __name__ == "__main__":', *lines])] if lines else []


def _with_preamble(body: str, script_name: str) -> str:
    """The body after the loaders, constants and imports that it uses, directly or not."""
    used = names_in(body)
    for name, loader in reversed(LOADERS.items()):
        used |= names_in(loader) if name in used else set()
    folders = [line for name, line in _FOLDERS.items() if name in used]
    used |= names_in("\n".join(folders))
    groups = [[line for name, line in group.items() if name in used] for group in _IMPORTS]
    docstring = ['"""An R analysis in Python. test_analysis.py checks it against R\'s answers."""']
    origin = comment(f"Migrated from {script_name}. report.txt says what was left out.")
    head = "\n\n".join("\n".join(lines) for lines in [docstring, *groups, folders] if lines)
    loaders = [loader for name, loader in LOADERS.items() if name in used]
    gap = "\n\n\n" if loaders else "\n\n"
    return gap.join([head, *loaders, "\n".join(origin) + "\n\n" + body]) + "\n"
