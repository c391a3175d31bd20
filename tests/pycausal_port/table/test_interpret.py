import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pycausal_port as cp
from pycausal_port.table import cells
from pycausal_port.table.dataset import Dataset
from pycausal_port.table.interpret import interpret

COLLIDER = cp.Graph.from_edges([("a", "c"), ("b", "c")], "abc")
MIXED = pd.DataFrame(
    {
        "number": [1.5, np.nan, 2.0, 4.0],
        "boxed": pd.Series([1, 2, None, 2], dtype=object),
        "item": pd.Categorical(["low", "high", None, "low"], ["low", "mid", "high"], ordered=True),
        "word": ["y", "x", "y", None],
        "flag": [True, False, True, True],
    }
)


@pytest.fixture(scope="module")
def runs():
    data = cp.simulate_experiments(COLLIDER, 300, mean=3, spread=0.1, seed=0)
    table = pd.DataFrame(data.rows, columns=data.labels)
    return table.assign(run=data.environments, hit=data.perturbed)


def test_kinds_codes_and_gaps():
    data = Dataset.of(MIXED)
    kinds = [variable.kind for variable in data.variables]
    assert kinds == ["number", "number", "ordinal", "category", "category"]
    assert data.not_numeric == ["item", "word"]
    nan = np.nan
    expected = [[1.5, 1, 0, 1, 1], [nan, 2, 2, 0, 0], [2, nan, nan, 1, 1], [4, 2, 0, nan, 1]]
    assert np.array_equal(data.coded().values, expected, equal_nan=True)
    assert np.array_equal(data.cells.gaps, np.isnan(expected))
    assert data.count_levels("item") == 2


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 3), min_size=1, max_size=9))
def test_chosen_rows_agree_in_every_form(rows):
    hits = [None, ["word", "flag"], "flag", ()]
    whole = interpret(MIXED, list("ppqr"), hits)
    taken = whole.take(np.array(rows))
    for data in (taken, pickle.loads(pickle.dumps(taken))):
        pd.testing.assert_frame_equal(data.frame, MIXED.take(rows))
        assert np.array_equal(data.cells.gaps, whole.cells.gaps[rows])
        assert data.roles["environments"].names == tuple(dict.fromkeys("ppqr"[i] for i in rows))
        expected = [[(), ("word", "flag"), ("flag",), ()][i] for i in rows]
        assert data.roles["perturbed"].by_row().tolist() == expected
    assert np.array_equal(taken.coded().values, whole.coded().values[rows], equal_nan=True)


@pytest.mark.parametrize(
    ("method", "target"),
    [
        *((name, None) for name in ("pc", "gies", "lingam", "icp", "dr_ffl", "pcmci")),
        *((name, "c") for name in ("icp", "hidden_icp")),
    ],
)
@pytest.mark.filterwarnings("ignore:lingam found no")
def test_a_bootstrap_converts_its_table_once(method, target, runs, monkeypatch):
    conversions, convert = [], pd.DataFrame.to_numpy
    readings, read = [], cells.column_kinds

    def counted(table, *arguments, **options):
        conversions.append(len(table))
        return convert(table, *arguments, **options)

    monkeypatch.setattr(pd.DataFrame, "to_numpy", counted)
    monkeypatch.setattr(cells, "column_kinds", lambda table: readings.append(1) or read(table))
    roles = {"subject": "run"} if method == "pcmci" else {"perturbed": "hit"}
    cp.bootstrap(runs, method, 3, columns=list("abc"), target=target, workers=1, **roles)
    assert (conversions, readings) == ([len(runs)], [1])


def test_resamples_of_categories_share_their_codes(runs, monkeypatch):
    table = runs[[*"abc"]].apply(lambda column: pd.qcut(column, 3, ["x", "y", "z"]).astype(str))
    expected = cp.bootstrap(table, repeats=5, workers=1, test=cp.DisCITest).counts
    monkeypatch.setattr(cells.ChosenRows, "given", None)
    assert cp.bootstrap(table, repeats=5, workers=1).counts == expected


@pytest.mark.parametrize(
    "saying",
    [
        lambda runs: (runs, {"environments": "run", "perturbed": "hit"}),
        lambda runs: (runs.drop(columns="run"), {"target": "hit"}),
        lambda runs: (runs.drop(columns="run").fillna("Control"), {"perturbed": "hit"}),
        lambda runs: (runs.drop(columns="run").fillna("-"), {"perturbed": "hit", "wild_type": "-"}),
        lambda runs: (runs[[*"abc"]], {"perturbed": runs.hit.astype("category")}),
        lambda runs: (runs[[*"abc"]], {"perturbed": [set(h) for h in runs.hit.fillna("")]}),
        lambda runs: (
            runs.drop(columns="hit"),
            {"perturbed": runs[["run", "hit"]].drop_duplicates()},
        ),
    ],
)
def test_python_reads_perturbations_as_the_command_does(saying, runs):
    table, options = saying(runs)
    expected = cp.icp_graph(runs[[*"abc"]], runs.run, interventions={1: "a", 2: "b", 3: "c"})
    found = cp.discover(table, "icp", **options)
    assert found.graph == COLLIDER
    assert np.allclose(found.pvalues, expected.pvalues)


def test_rows_that_perturb_a_variable_out_of_use_are_left_out(runs):
    with pytest.warns(UserWarning, match="left out 300 rows"):
        found = cp.discover(runs, "gies", perturbed="hit", columns=["c", "a"])
    assert (found.graph.labels, found.scorer.n) == (("c", "a"), 900)


def test_a_table_without_variables_is_refused():
    with pytest.raises(cp.InputError, match=r"no column is left.*'who'"):
        cp.discover(pd.DataFrame({"who": [f"p{i}" for i in range(30)]}))


def test_text_that_is_no_variable_is_left_out_and_numbers_stay(runs):
    table = runs[[*"abc"]].head(300)
    noisy = table.assign(who=[f"p{i}" for i in range(300)], remark="ok", n=range(300))
    with pytest.warns(UserWarning) as caught:
        assert cp.discover(noisy).graph.labels == (*table, "n")
    assert [str(one.message).partition(";")[0] for one in caught] == [
        "column 'n' holds row numbers",
        "left out 'remark', which holds only one word or remark",
        "left out 'who', which holds identifiers",
    ]
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "stored",
    [
        lambda c: c.astype(str),
        lambda c: c.astype(str).str.replace(".", ",") + " kg",
        lambda c: c.astype("category"),
        lambda c: c.astype(object).where(c.index != 3, "n/a"),
    ],
)
@pytest.mark.parametrize("method", ["pc", "ges"])
def test_measurements_that_are_stored_as_text_are_no_identifiers(stored, method, runs):
    table = runs[[*"abc"]].head(300)
    with pytest.raises(cp.InputError, match="'c' seems to hold numbers"):
        cp.discover(table.assign(c=stored(table.c)), method)


def test_a_ticked_box_is_not_left_out(runs):
    table = runs[[*"abc"]].assign(smoker=np.where(runs.a > 0, "x", None))
    with pytest.raises(cp.InputError, match="'smoker' has missing values"):
        cp.discover(table, "pc")


def test_digits_in_a_column_that_is_named_as_an_identifier_are_left_out(runs):
    table = runs[[*"abc"]].assign(patient_id=runs.index.astype(str))
    with pytest.warns(UserWarning, match="left out 'patient_id'"):
        assert cp.discover(table).graph.labels == (*"abc",)


@pytest.mark.parametrize("method", ["pc", "pcmci"])
def test_dates_that_repeat_are_not_left_out(method, runs):
    table = runs[[*"abc"]].assign(wave=pd.date_range("2020-01-01", periods=4).repeat(300))
    with pytest.raises(cp.InputError, match="'wave'"):
        cp.discover(table, method)


def test_a_series_with_names_whose_order_is_unknown_is_refused(runs):
    names = [f"{i:x}-{i * i:x}" for i in range(len(runs))]
    with pytest.raises(cp.InputError, match=r"'code' names the rows.*`time`"):
        cp.discover(runs[[*"abc"]].assign(code=names), "pcmci")


def test_two_classes_are_a_target_even_if_variables_have_their_names(runs):
    noise = np.random.default_rng(0).logistic(size=len(runs))
    table = runs[[*"ab"]].assign(winner=np.where(runs.a - runs.b > noise, "a", "b"))
    assert cp.discover(table, "icp", environments=runs.run, target="winner").target == "winner"


def test_text_that_repeats_the_environment_stays_where_a_method_can_use_it(runs):
    table = runs.assign(hit=np.where(runs.run == 1, "drug", "none"))
    assert "hit_drug" in cp.discover(table, "icp", environments="run", target="c").labels
    with pytest.warns(UserWarning, match="one value per environment"):
        assert "hit" not in cp.discover(table, "icp", environments="run").graph.labels


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": ["z"]}, "columns: there is no variable 'z'"),
        ({"wild_type": "x"}, "`wild_type` needs `perturbed`"),
        ({"environments": "hit"}, "300 rows have none"),
        ({"environments": 3}, "one item for each row"),
        ({"environments": "run", "target": "run"}, "cannot also tell the rows apart"),
        ({"perturbed": ["a;z"] * 1200}, "no variable 'z'"),
        ({"perturbed": pd.DataFrame({"site": [1], "target": ["a"]})}, "shares no column"),
        ({"perturbed": pd.DataFrame({"run": [1], "target": ["a"]})}, "no row for 0, 2, 3"),
    ],
)
def test_bad_roles_are_refused(options, cause, runs):
    with pytest.raises(cp.InputError, match=cause):
        cp.discover(runs, "icp", **options)


@pytest.mark.parametrize("pairs", [False, True])
def test_environments_need_not_follow_one_another(pairs, runs):
    fits = [
        cp.discover(table, "icp", environments="run", perturbed="hit", pairs=pairs)
        for table in (runs, runs.sample(frac=1, random_state=0))
    ]
    assert fits[0].graph.edges and fits[0].graph == fits[1].graph
    assert np.allclose(fits[0].pvalues, fits[1].pvalues)


@pytest.mark.parametrize(
    ("method", "option", "build"),
    [("pc", "test", cp.RankCITest), ("ges", "score", cp.GaussL0penObsScore)],
)
def test_a_users_test_or_score_cannot_change_the_table(method, option, build, runs):
    def in_place(table):
        table["a"] = table["a"] ** 3
        return build(table)

    table = runs[[*"abc"]].copy()
    cp.discover(table, method, **{option: in_place})
    assert table.equals(runs[[*"abc"]])


@pytest.mark.parametrize(
    ("method", "options", "cause"),
    [
        ("pc", {"test": lambda x, y, given: 0.5}, "test is called with the table"),
        ("ges", {"score": lambda variable, parents: 0}, "score is called with the table"),
        ("gies", {"score": cp.GaussL0penObsScore, "perturbed": "hit"}, "perturbed variables"),
    ],
)
def test_a_test_or_score_with_other_parameters_is_refused(method, options, cause, runs):
    with pytest.raises(cp.InputError, match=cause):
        cp.discover(runs, method, columns=[*"abc"], **options)
