"""Values, comparison, bindings and variation for functions without a spec. None needs R."""

import numpy as np
import pandas as pd
import pytest

from r_reference import (
    Case,
    Fixture,
    Port,
    RCode,
    Report,
    Verdict,
    check,
    load_fixture,
    save_fixture,
    specs,
)
from r_reference.cases.draw import Draw
from r_reference.cases.varied import varied_case
from r_reference.compare import close
from r_reference.fixture import Answer
from r_reference.ordinary import ordinary, r_arguments
from r_reference.report.page import as_page
from r_reference.report.text import as_text
from r_reference.shrink import shrink
from r_reference.specs import spec_for
from r_reference.structural import differences

DATA = np.array([-1.3, 0.2, 1.1, 2.5])
NAMED = pd.Series([1.0, 2.0], ["a", "b"])


def paths(expected, actual, scale=1.0, **chosen):
    return [d.field for d in differences(expected, actual, {"x": DATA * scale}, chosen)]


@pytest.mark.parametrize("scale", [1e-12, 1e-6, 1.0, 1e9])
def test_the_tolerance_follows_the_scale(scale):
    theirs = {"mean": 3e-17 * scale, "sd": 1.6 * scale, "var": 2.5 * scale**2}
    rounded = {name: value * (1 + 1e-11) for name, value in theirs.items()}
    assert not paths(theirs, rounded | {"mean": -1e-16 * scale}, scale)
    wrong = {"mean": 1e-9 * scale, "sd": 1.60001 * scale, "var": 2.50001 * scale**2}
    assert paths(theirs, wrong, scale) == ["mean", "sd", "var"]


@pytest.mark.parametrize(
    ("name", "theirs", "ours", "agrees"),
    [
        ("p.value", 1e-17, 0.0, False),
        ("value", 1e-30, 0.0, False),
        ("value", np.array([1e-20, 0.5]), np.array([0, 0.5]), False),
        ("value", NAMED, NAMED[::-1], True),
        ("value", NAMED, NAMED[::-1].to_numpy(), False),
        ("value", NAMED, NAMED.set_axis(["A", "B"]), True),
        ("value", DATA[:, None], list(DATA), True),
        ("value", DATA, DATA[:3], False),
        ("value", DATA, None, False),
        ("value", 1_700_000_000, 1_700_000_060, False),
        ("value", 1e17, 1e17 + 16, True),
        ("value", 1.0, "1", False),
        ("value", 1.0, object(), False),
        ("value", np.nan, 0.0, False),
        ("value", np.inf, 1e308, False),
        ("value", None, 0, False),
        ("value", 1 + 2j, 1 - 2j, False),
        ("value", pd.Categorical(["a", None]), ["a", None], True),
        ("value", pd.Categorical(["a", "b"]), ["b", "a"], False),
        ("value", NAMED.to_frame("x"), {"x": [1, 2]}, True),
    ],
)
def test_what_agrees(name, theirs, ours, agrees):
    assert (not paths({name: theirs}, {name: ours})) == agrees


@pytest.mark.parametrize(
    ("size", "theirs", "ours"),
    [(1e18, 0.96, -0.3), (1e16, 2, 7), (1e13, 0.03, 0.01), (1e13, -1e-13, 0), (1e8, 1e-8, 2e-8)],
)
def test_a_huge_column_hides_no_correlation_or_slope(size, theirs, ours):
    for arguments in {"x": DATA * size, "y": DATA}, {"x": np.c_[DATA * size, DATA]}:
        assert differences({"estimate": theirs}, {"estimate": ours}, arguments, {})


def test_residues_among_the_arguments_are_no_unit():
    fit = {"y": DATA, "residuals": DATA * 1e-16}
    assert not differences({"mean": 2e-16}, {"mean": 0.0}, {"object": fit}, {})


@pytest.mark.parametrize("scale", [1e-9, 1.0, 1e6])
def test_a_sum_of_squares_may_be_a_squared_residue(scale):
    def fit(rest):
        table = pd.DataFrame({"Sum Sq": np.array([0.5, rest]) * scale**2})
        return {"deviance": rest * scale**2, "table": table}

    assert not paths(fit(1e-30), fit(3e-31), scale)
    assert "deviance" in paths(fit(1e-30), fit(1e-12), scale)
    assert "deviance" in paths(fit(1e-12), fit(2e-12), scale)


def test_a_difference_is_named_by_its_path():
    table = pd.DataFrame({"big": [1e9, 2e9], "small": [1e-6, -2e-6]})
    theirs = {"fit": {"tables": [table, table], "df.residual": 3, "rank": 2}}
    ours = {"fit": {"tables": [table.to_numpy(), table * [1, 1.001]], "df_residual": 3}}
    assert paths(theirs, ours) == ["fit$tables[[2]]$small", "fit$rank"]
    assert paths(theirs, ours, **{"fit$tables": close(0.01)}) == ["fit$rank"]


def test_a_chosen_comparison_may_be_spelled_as_in_python():
    theirs, ours = {"fit": {"p.value": 0.5}}, {"fit": {"p.value": 0.5 + 1e-9}}
    assert not paths(theirs, ours)
    assert paths(theirs, ours, **{"fit$p_value": close(1e-12)}) == ["fit$p.value"]


def test_a_table_survives_a_fixture(tmp_path):
    table = pd.DataFrame(
        {"x": [1.5, np.nan], "grade": pd.Categorical(["b", "a"], ["b", "a"], ordered=True)},
        index=["first", "second"],
    )
    arguments = r_arguments({"formula": "x ~ grade", "data": table, "file": "~/a", "z": [1j, 2j]})
    fixture = Fixture(Case("base::%in%", arguments), Answer({"value": 1}), {})
    stored = load_fixture(save_fixture(fixture, tmp_path).path).case.arguments
    assert isinstance(stored["formula"], RCode)
    assert stored["file"] == "~/a"
    assert stored["z"].tolist() == [1j, 2j]
    pd.testing.assert_frame_equal(ordinary(stored["data"]), table)


def test_a_shipped_spec_has_both_names():
    assert spec_for("pcalg::pc") is spec_for("pc")
    assert spec_for("other::pc").by_structure


def test_a_mirror_matches_misses_and_lacks():
    port = Port("mine")
    port.mirror("toy::centre", lambda values, na_rm=False: {"mean_value": np.mean(values)})
    answer = Answer({"mean.value": 2.0, "label": "x"})
    calls = [{"x": [1, 3]}, {"x": [1, np.nan, 3], "na.rm": True}, {"x": [1, 3], "trim": 0.1}]
    cases = [Case("toy::centre", r_arguments(call)) for call in calls]
    report = Report("mine", outcomes=[check(Fixture(case, answer, {}), port) for case in cases])
    assert [o.verdict for o in report.outcomes] == ["match", "mismatch", "unsupported"]
    assert report.by_argument == {
        ("toy::centre", "x"): {"matches": 1, "misses": 1},
        ("toy::centre", "na.rm"): {"misses": 1},
        ("toy::centre", "trim"): {"lacks": 1},
    }
    assert "not compared: label" in as_text(report)
    assert "<td>trim</td>" in as_page(report)


def test_a_port_that_gives_none_of_the_fields_does_not_pass():
    port = Port("mine")
    port.mirror("toy::centre", lambda x: {"typo": 2.0})
    fixture = Fixture(Case("toy::centre", {"x": 2.0}), Answer({"mean": 2.0}), {})
    assert check(fixture, port).verdict is Verdict.UNSUPPORTED


class Tensor:
    def __init__(self, value):
        self._value = value

    def __array__(self, dtype=None, copy=None):
        return np.array(self._value, dtype)


@pytest.mark.parametrize(
    ("spread", "verdict"),
    [(Tensor(1.0), "match"), (Tensor(3.0), "mismatch"), (DATA.std, "mismatch")],
)
def test_no_item_of_a_result_goes_uncompared_for_its_type(spread, verdict):
    port = Port("mine")
    port.mirror("toy::centre", lambda x: {"mean": 2.0, "sd": spread})
    fixture = Fixture(Case("toy::centre", {"x": 2.0}), Answer({"mean": 2.0, "sd": 1.0}), {})
    outcome = check(fixture, port)
    assert (outcome.verdict, outcome.unchecked) == (verdict, [])


def test_a_refined_path_that_no_answer_has_is_named(monkeypatch):
    monkeypatch.setattr(specs, "_SPECS", dict(specs.all_specs()))
    specs.refine("toy::fit", dict.fromkeys(["p_value", "qr$rank", "qr$rnak"], close(1e-3)))
    port = Port("mine")
    port.mirror("toy::fit", lambda x: {"p.value": 0.5})
    answers = {"p.value": 0.5}, {"p.value": 0.5, "qr": {"rank": 2}}
    fixtures = [Fixture(Case("toy::fit", {"x": 2.0}), Answer(one), {}) for one in answers]
    report = Report("mine", outcomes=[check(fixture, port) for fixture in fixtures])
    assert "`refine` names qr$rnak, which no answer of toy::fit has" in as_text(report)


def test_variations_keep_rows_together_and_options_as_they_are():
    table = pd.DataFrame({"x": np.linspace(0.1, 5, 20), "group": [*"ab"] * 10})
    recorded = Case("toy::fit", {"data": table, "weights": np.arange(20) * 3, "level": 0.95})
    cases = [varied_case(recorded, Draw(n, hard=n % 2 == 1)).arguments for n in range(40)]
    assert all(len(c["data"]) == len(c["weights"]) and c["level"] == 0.95 for c in cases)
    columns = [case["data"]["x"] for case in cases]
    assert len({len(x) for x in columns}) > 5
    assert any(x.isna().any() for x in columns)
    assert any(x.duplicated().any() for x in columns)
    assert any(x.max() > 1e3 or x.max() < 1e-2 for x in columns)
    assert not any((x <= 0).any() for x in columns)


def test_vectors_shrink_to_the_rows_that_matter():
    case = Case("toy::fit", {"x": np.arange(50.0), "y": -np.arange(50.0), "option": 1})
    small = shrink(case, lambda one: 17 in one.arguments.get("x", ()) and "y" in one.arguments)
    assert len(small.arguments["x"]) <= 3
    assert (small.arguments["y"] == -small.arguments["x"]).all()
    assert "option" not in small.arguments
