"""Live runs obtain the repaired answers, and name a missing package."""

import json
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from r_reference import (
    Case,
    HarnessError,
    RObject,
    Verdict,
    check,
    load_fixture,
    save_fixture,
    specs,
    verify,
)
from r_reference.bindings.lookup import find_port
from r_reference.cli.main import main
from r_reference.regression import Recorder
from r_reference.store import shipped_fixtures

pytestmark = pytest.mark.needs("InvariantCausalPrediction")
RANKS = shipped_fixtures() / "ICP" / "ranks-test.json"


def test_a_live_run_checks_a_fixture_that_has_no_repaired_answer(tmp_path):
    path = save_fixture(replace(load_fixture(RANKS), repaired=None), tmp_path).path
    assert verify([path]).excused_unchecked
    assert verify([path], live=True).agreeing


def test_a_repaired_answer_that_r_does_not_confirm_is_stale(tmp_path):
    path = save_fixture(load_fixture(RANKS), tmp_path).path
    document = json.loads(path.read_text())
    document["repaired"]["fields"]["best_model"] = 0.123
    path.write_text(json.dumps(document))
    (stale,) = verify([path], live=True).stale
    assert [difference.field for difference in stale.differences] == ["best_model"]


@pytest.mark.needs("pcalg")
@pytest.mark.parametrize("name", ["pc/random-051.json", "ges/missing-value.json"])
def test_a_draw_of_our_repair_or_a_gap_makes_no_fixture_stale(name, tmp_path, monkeypatch):
    (tmp_path / "bare_port.py").write_text("from r_reference import Port\nport = Port('bare')")
    monkeypatch.setattr("sys.path", [*sys.path])
    monkeypatch.chdir(tmp_path)
    report = verify([shipped_fixtures() / name], "bare_port:port", live=True)
    assert len(report.outcomes) == 1 and not report.stale


def test_a_repair_leaves_r_as_it_was(live):
    recorded = load_fixture(shipped_fixtures() / "ICP" / "exact-test-samples-rows.json")
    first, second = (live.ask(recorded.case) for _ in range(2))
    assert first.answer.fields["best_model"] == second.answer.fields["best_model"]
    assert first.answer.fields["best_model"] != first.repaired_answer.fields["best_model"]


def test_a_repair_that_fails_leaves_the_difference_unchecked(live):
    rules = [replace(rule, name="unwritten") for rule in find_port().rules("ICP")]
    fixture = live.ask(load_fixture(RANKS).case, rules)
    assert fixture.repaired is None
    assert check(fixture, find_port()).excused_unchecked


@pytest.mark.needs("pcalg")
def test_a_search_of_standardised_columns_matches(live):
    data = np.random.default_rng(5).standard_normal((150, 4)).cumsum(axis=1)
    fields = {"data": (data - data.mean(axis=0)) / data.std(axis=0), "nodes": np.array([*"abcd"])}
    score = RObject("Score", {"class": "GaussL0penObsScore", **fields})
    assert check(live.ask(Case("ges", {"score": score})), find_port()).verdict is Verdict.MATCH


def test_a_missing_package_that_one_function_needs_is_named(live, monkeypatch, tmp_path, capsys):
    absent = specs.Reference("notinstalled", "R", 'install.packages("notinstalled")')
    spec = replace(specs.spec_for("hiddenICP"), also_needs=(absent,))
    monkeypatch.setitem(specs._SPECS, "hiddenICP", spec)
    hidden = shipped_fixtures() / "hiddenICP" / "defaults.json"
    assert main(["verify", "--live", str(RANKS), str(hidden)]) == 2
    printed = capsys.readouterr().out
    assert "NOT RUN LIVE: notinstalled" in printed
    assert "stale" not in printed
    with pytest.raises(HarnessError, match=r"install\.packages\(.notinstalled"):
        live.ask(load_fixture(hidden).case)


def test_the_functions_that_call_dagitty_need_it():
    needing = {name for name, spec in specs.all_specs().items() if specs.DAGITTY in spec.needs}
    assert needing == {
        "adjustment",
        "pcalg2dagitty",
        "adjustmentSets",
        "dseparated",
        "impliedConditionalIndependencies",
    }


def test_r_answer_records_the_repaired_answer(live, tmp_path):
    test = SimpleNamespace(path=tmp_path / "test_ranks.py", nodeid="test_ranks.py::test_ranks")
    case = load_fixture(RANKS).case
    Recorder(test, live)("ICP", case.arguments)
    replayed = Recorder(test, None)("ICP", case.arguments)
    ours = find_port().answer(case).fields["best_model"]
    replayed.repaired.assert_matches(best_model=ours)
    assert replayed["best_model"] != pytest.approx(ours)
