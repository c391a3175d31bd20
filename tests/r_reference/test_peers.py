"""The bindings of other libraries, and the smallest cases in docs/conformance.md."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from r_reference import Verdict, check, load_fixture
from r_reference.bindings.lookup import find_port
from r_reference.explain import explain
from r_reference.store import find_fixtures, shipped_fixtures

SMALLEST = Path(__file__).parents[2] / "examples" / "conformance"
MODULES = {"causal-learn": "causallearn"}
STAGES = {
    "causal-learn/fci/possible-d-sep": "the skeleton",
    "causal-learn/fci/possible-d-sep-search": "the skeleton",
    "causal-learn/fci/rule-4": "an orientation rule",
    "causal-learn/fci/rule-5": "an orientation rule",
    "causal-learn/fci/rule-10": "an orientation rule",
    "causal-learn/fci/union-of-sets": "a collider",
    "causal-learn/ges/no-turning-phase": "the skeleton",
    "causal-learn/pc/cycle-guard": "an orientation rule",
    "causal-learn/pc/g-square": "the skeleton",
    "causal-learn/pc/gap-kept": "the skeleton",
    "causal-learn/pc/rule-conflicts": "an orientation rule",
    "causal-learn/pc/stale-neighbours": "the skeleton",
    "causal-learn/pc/union-of-sets": "a separating set",
    "causalicp/ICP/goodness-of-fit": "the goodness of fit",
    "pgmpy/pc/first-collider-wins": "a collider",
    "pgmpy/pc/forbidden-edge": "the call",
    "pgmpy/pc/g-square": "the skeleton",
    "pgmpy/pc/order-of-tests": "the skeleton",
    "pgmpy/pc/rule-1-guard": "an orientation rule",
    "pgmpy/pc/union-of-sets": "a separating set",
}


def installed_port(name):
    pytest.importorskip(MODULES.get(name, name))
    return find_port(name)


def test_every_smallest_case_is_listed_here_and_on_the_page():
    paths = [path.relative_to(SMALLEST) for path in find_fixtures([SMALLEST])]
    assert {path.with_suffix("").as_posix() for path in paths} == STAGES.keys()
    page = (SMALLEST.parents[1] / "docs" / "conformance.md").read_text(encoding="utf-8")
    assert not [name for name in STAGES if f"{name}.json" not in page]


@pytest.mark.parametrize(("name", "stage"), STAGES.items())
def test_a_smallest_case_still_shows_its_mismatch(name, stage):
    outcome = check(load_fixture(SMALLEST / f"{name}.json"), installed_port(name.split("/")[0]))
    assert outcome.verdict is Verdict.MISMATCH
    assert explain(outcome).stage == stage


@pytest.mark.parametrize("name", STAGES)
def test_our_port_gives_rs_answer_to_a_smallest_case(name):
    outcome = check(load_fixture(SMALLEST / f"{name}.json"), find_port())
    assert outcome.verdict in (Verdict.MATCH, Verdict.KNOWN_DIFFERENCE)
    assert "graph" not in [difference.field for difference in outcome.differences]


@pytest.mark.parametrize(
    ("port", "name"),
    [
        ("causal-learn", "pgmpy/pc/first-collider-wins"),
        ("causal-learn", "pgmpy/pc/forbidden-edge"),
        ("causal-learn", "pgmpy/pc/g-square"),
        ("ges", "causal-learn/ges/no-turning-phase"),
    ],
)
def test_a_library_matches_where_another_differs(port, name):
    outcome = check(load_fixture(SMALLEST / f"{name}.json"), installed_port(port))
    assert outcome.verdict is Verdict.MATCH


@pytest.mark.parametrize("name", ["fixed-edge", "all-gaps"])
def test_pgmpy_is_given_rs_constraints(name):
    fixture = load_fixture(shipped_fixtures() / "pc" / f"{name}.json")
    assert check(fixture, installed_port("pgmpy")).verdict is Verdict.MATCH


def changed(name, **arguments):
    fixture = load_fixture(SMALLEST / f"{name}.json")
    return replace(
        fixture, case=replace(fixture.case, arguments=fixture.case.arguments | arguments)
    )


def test_abbreviated_phases_are_spelt_out():
    fixture = changed("causal-learn/ges/no-turning-phase", phase=np.array(["forw", "b", "turn"]))
    assert check(fixture, installed_port("ges")).verdict is Verdict.MATCH


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("causal-learn/ges/no-turning-phase", {"phase": np.array(["forward", "backward"])}),
        ("causal-learn/fci/rule-5", {"m.max": 1}),
        ("pgmpy/pc/union-of-sets", {"skel.method": "stable.f"}),
        ("causalicp/ICP/goodness-of-fit", {"ExpInd": [np.arange(1, 12), np.arange(10, 21)]}),
    ],
)
def test_an_option_without_an_equivalent_is_unsupported(name, arguments):
    port = installed_port(name.split("/")[0])
    assert check(changed(name, **arguments), port).verdict is Verdict.UNSUPPORTED


def test_causalicp_matches_the_shipped_random_cases_that_it_supports():
    port = installed_port("causalicp")
    paths = sorted((shipped_fixtures() / "ICP").glob("random-*.json"))
    verdicts = {check(load_fixture(path), port).verdict for path in paths}
    assert verdicts == {Verdict.MATCH, Verdict.UNSUPPORTED}
