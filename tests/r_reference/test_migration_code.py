"""The part of a migration that needs no R, on calls from the shipped fixtures."""

import ast
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pycausal_port as cp
from r_reference import Case, Fixture, HarnessError, Labelled, RFunction, load_fixture
from r_reference.bindings.lookup import find_port
from r_reference.fixture import Answer
from r_reference.migrate.capture import Capture, CapturedCall, Site
from r_reference.migrate.checks import assert_agrees
from r_reference.migrate.links import seed_of
from r_reference.migrate.run import migrate, translate
from r_reference.migrate.source import Names, comment, lines_of, literal
from r_reference.store import shipped_fixtures
from tests.migrated import alter, assert_passes_ruff

FUNCTIONS = ["pc", "fci", "ges", "ICP", "hiddenICP", "ida", "randomDAG", "rmvDAG", "disCItest"]


def captured(fixtures, lines):
    sites = (Site("script.R", line, text="a call") for line in lines)
    return Capture(Path("script.R"), list(map(CapturedCall, fixtures, sites)))


def shipped(function):
    return [load_fixture(path) for path in sorted((shipped_fixtures() / function).glob("*.json"))]


def check_folder(folder):
    variables = runpy.run_path(str(folder / "analysis.py"))
    paths = list(folder.glob("fixtures/*/*.json"))
    assert paths
    for path in paths:
        assert_agrees(variables, path)


def pc_call(seed, alpha=0.05, labels="abcdefghijklmn"):
    """A call with our own answer, which is enough to check the code that is written for it."""
    rows = np.random.default_rng(seed).normal(size=(60, len(labels))).cumsum(axis=1)
    corr = Labelled(np.corrcoef(rows.T), 2 * [list(labels)])
    arguments = {"suffStat": {"C": corr, "n": 60}, "indepTest": RFunction("gaussCItest")}
    case = Case("pc", arguments | {"alpha": alpha, "labels": np.array(list(labels))})
    ours = find_port().answer(case).fields
    fields = {name: np.asarray(ours[name]) for name in ("graph", "p_max", "n_edge_tests")}
    fields |= {"max_ord": ours["max_ord"], "sepsets": list(map(np.array, ours["sepsets"]))}
    return Fixture(case, Answer(fields), {})


def test_the_code_for_recorded_calls_gives_their_answers(tmp_path):
    fixtures = [fixture for function in FUNCTIONS for fixture in shipped(function)[:4]]
    migration = translate(captured(fixtures, range(1, len(fixtures) + 1)), tmp_path)
    assert migration.passed, migration.as_text()
    check_folder(tmp_path)
    assert_passes_ruff(tmp_path)


def test_a_loop_stays_a_loop_and_stores_each_input_once(tmp_path):
    calls = [pc_call(seed, alpha) for seed in range(5) for alpha in (0.01, 0.05, 0.2)]
    assert translate(captured(calls, 15 * [1]), tmp_path).passed
    assert (tmp_path / "analysis.py").read_text().count("cp.pc(") == 1
    assert sorted(np.load(tmp_path / "data/corrs.npz")) == [
        *(f"arr_{i}" for i in range(5)),
        "order",
    ]
    stored = [np.load(path) for path in tmp_path.glob("fixtures/arrays/*")]
    first = calls[0].case.arguments["suffStat"]["C"].values
    assert sum(np.array_equal(array, first) for array in stored) == 1
    check_folder(tmp_path)


def test_an_altered_argument_fails_the_tests(tmp_path):
    translate(captured([pc_call(0)], [1]), tmp_path)
    alter(tmp_path / "analysis.py", "alpha=0.05", "alpha=0.5")
    with pytest.raises(AssertionError, match="mismatch"):
        check_folder(tmp_path)


def test_a_wrong_answer_is_reported_and_marked(tmp_path):
    wrong = replace(pc_call(0), answer=pc_call(1).answer)
    assert not translate(captured([wrong], [3]), tmp_path).passed
    assert "MISMATCH: script.R:3 pc" in (tmp_path / "report.txt").read_text()
    assert "# MISMATCH" in (tmp_path / "analysis.py").read_text()


def test_awkward_labels_stay_text(tmp_path):
    labels = ['"""', "a\nimport os", "=1+1", "it's \\", "", "NA", "1"]
    assert translate(captured([pc_call(0, labels=labels)], [1]), tmp_path).passed
    variables = runpy.run_path(str(tmp_path / "analysis.py"))
    assert variables["pc_result"].graph.labels == tuple(labels)
    assert not list(tmp_path.glob("data/*.csv"))


def test_a_table_is_written_to_the_last_bit(tmp_path):
    fixture = pc_call(0)
    translate(captured([fixture], [1]), tmp_path)
    matrix = np.loadtxt(tmp_path / "data/corr.csv", delimiter=",", skiprows=1)
    assert np.array_equal(matrix, fixture.case.arguments["suffStat"]["C"].values)


@given(st.recursive(st.text() | st.floats(allow_nan=False), st.lists, max_leaves=8))
def test_a_literal_reads_back(value):
    assert eval("\n".join(lines_of(literal(value))), {"np": np}) == value


@given(st.text())
def test_no_text_escapes_from_a_comment_or_a_name(text):
    assert ast.parse("\n".join(comment(text + "\nimport os"))).body == []
    assert isinstance(ast.parse(Names().new(text), mode="eval").body, ast.Name)


@given(st.integers(-(2**31) + 1, 2**31 - 1))
def test_a_seed_is_found_from_its_state(seed):
    rng = cp.RRandom(seed)
    assert seed_of(rng.state.astype(np.int32)) == seed
    rng.runif(624)
    assert seed_of(rng.state.astype(np.int32)) is None


def test_no_call_is_a_failure_and_writes_nothing(tmp_path):
    assert not translate(captured([], []), tmp_path / "out").passed
    assert not (tmp_path / "out").exists()


def test_a_folder_is_replaced_only_on_request_and_only_if_it_is_a_migration(tmp_path):
    script, calls = tmp_path / "script.R", captured([pc_call(0)], [1])
    script.write_text("stop('must not run')")
    (tmp_path / "data").mkdir()
    with pytest.raises(HarnessError, match="--force"):
        migrate(script, tmp_path)
    with pytest.raises(HarnessError, match="no earlier migration"):
        migrate(script, tmp_path, force=True)
    out = tmp_path / "out"
    translate(captured([pc_call(0), pc_call(1)], [1, 2]), out)
    (out / "notes.txt").write_text("mine")
    translate(calls, out, force=True)
    assert len(list(out.glob("fixtures/pc/*"))) == 1
    assert (out / "notes.txt").read_text() == "mine"
