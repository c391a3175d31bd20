import math

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp


def people(seed, rows=300):
    rng = np.random.default_rng(seed)
    group = rng.integers(0, 3, rows)
    size = group + rng.normal(size=rows)
    columns = {
        "group": np.array(list("abc"))[group],
        "size": size,
        "pulse": size + rng.normal(size=rows),
        "smokes": np.where(rng.random(rows) < 0.2 + 0.3 * group, "yes", "no"),
        "coin": rng.choice(["heads", "tails"], rows),
        "dose": (group > 0) * rng.uniform(1, 2, rows),
    }
    return pd.DataFrame(columns)


QUESTIONS = [
    ("size", "pulse", []),
    ("smokes", "coin", ["group"]),
    ("smokes", "size", ["group"]),
    ("dose", "pulse", ["group", "size"]),
]


@pytest.mark.parametrize("question", QUESTIONS)
def test_units_names_and_order_do_not_matter(question):
    table = people(0).mask(np.random.default_rng(0).random((300, 6)) < 0.05)
    other = table.assign(
        size=table["size"] * 1e-6 + 1,
        dose=7 - table["dose"],
        group=table["group"].replace("a", "z"),
    ).iloc[::-1, ::-1]
    x, y, given = question
    p = cp.FlexCITest(table, missing="testwise")(x, y, given)
    assert 0 < p < 1
    assert cp.FlexCITest(other, missing="testwise")(y, x, given[::-1]) == pytest.approx(p, 1e-6, 0)


@pytest.mark.parametrize("question", QUESTIONS)
def test_equal_copies_pool_to_the_test_of_one(question):
    table = people(1)
    p = cp.FlexCITest(table, adapt_df=False)(*question)
    assert cp.FlexMITest([table] * 3)(*question) == pytest.approx(p, 1e-6, 0)


def test_g_squared_is_that_of_the_discrete_test_unless_like_r():
    table = people(2)[["group", "smokes", "coin"]]
    p = cp.DisCITest(table, adapt_df=True)(*QUESTIONS[1])
    assert cp.FlexCITest(table)(*QUESTIONS[1]) == pytest.approx(p)
    assert cp.FlexCITest(table, like_r=True)(*QUESTIONS[1]) > p


def test_a_cell_that_one_copy_lacks_does_not_make_the_origin_matter():
    first = people(3)
    copies = [first, first.assign(group=first["group"].mask(first.index < 3, "rare"))]
    moved = [one.assign(size=one["size"] + 50) for one in copies]
    question = "size", "pulse", ["group"]
    assert cp.FlexMITest(moved)(*question) == pytest.approx(
        cp.FlexMITest(copies)(*question), 1e-6, 0
    )
    theirs = [cp.FlexMITest(one, like_r=True)(*question) for one in (copies, moved)]
    assert theirs[0] != pytest.approx(theirs[1], 0.1, 0)


def test_the_level_holds():
    found = [cp.FlexCITest(people(seed))("smokes", "size", ["group"]) for seed in range(200)]
    assert 0.03 < np.mean(np.array(found) < 0.1) < 0.2


def test_variables_that_are_never_seen_together_keep_their_edge():
    table = people(4)[["group", "size"]]
    table.loc[:149, "group"], table.loc[150:, "size"] = None, np.nan
    test = cp.FlexCITest(table, missing="testwise")
    assert math.isnan(test("group", "size"))
    assert cp.tpc(test, 0.05).impossible_tests and cp.tpc(test, 0.05).graph.edges
    assert not cp.tpc(test, 0.05, like_r=True).graph.edges


@pytest.mark.parametrize("search", [cp.pc, cp.tpc, cp.fci, cp.rfci, cp.fci_plus])
def test_every_search_takes_the_tests(search):
    table = people(5, 600)[["group", "size", "pulse", "smokes"]]
    wanted = {
        frozenset(pair) for pair in [("group", "size"), ("size", "pulse"), ("group", "smokes")]
    }
    for test in cp.MixCITest(table), cp.FlexMITest([table, table]):
        edges = search(test, 0.001).graph.edges
        assert {frozenset((edge.source, edge.target)) for edge in edges} == wanted


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda table: cp.FlexCITest(table.assign(size=1.0)), "'size' is constant"),
        (lambda table: cp.FlexCITest(table.replace({"dose": {0: np.inf}})), "'dose' has an infin"),
        (lambda table: cp.MixCITest(table.shift()), "missing values"),
        (lambda table: cp.FlexMITest(table), "2 or more imputations"),
        (lambda table: cp.FlexMITest([table]), "2 or more imputations"),
        (lambda table: cp.FlexMITest([table, table[1:]]), "same columns and number of rows"),
        (lambda table: cp.FlexMITest([table, table.shift()]), "impute them first"),
    ],
)
def test_bad_input_is_named(build, words):
    with pytest.raises(cp.InputError, match=words):
        build(people(6))


def test_copies_may_come_in_a_dict():
    rng = np.random.default_rng(0)
    copies = [pd.DataFrame(rng.normal(size=(30, 2)), columns=["a", "b"]) for _ in range(3)]
    assert cp.FlexMITest(dict(enumerate(copies)))("a", "b") == cp.FlexMITest(copies)("a", "b")
