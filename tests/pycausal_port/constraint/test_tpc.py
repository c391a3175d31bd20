import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp


def cohort(seed, count=7, rows=400):
    rng = np.random.default_rng(seed)
    weights = np.triu(rng.random((count, count)) < 0.4, 1) * rng.uniform(0.4, 1, (count, count))
    values = rng.normal(size=(rows, count)) @ np.linalg.inv(np.eye(count) - weights)
    return pd.DataFrame(values, columns=list("gfedcba"[:count])), weights != 0


TIERS = [["g", "f"], ["e", "d", "c"], ["b", "a"]]


@pytest.mark.parametrize("seed", range(12))
def test_an_oracle_gives_what_pc_gives_with_the_same_tiers(seed):
    table, arcs = cohort(seed)
    oracle = cp.DSepTest(
        cp.Graph.from_matrix(pd.DataFrame(1 * arcs, [*table], [*table]), "from_to")
    )
    tiers = TIERS if seed % 2 else [TIERS[0], TIERS[2]]
    assert cp.tpc(oracle, 0.5, tiers=tiers).graph == cp.pc(oracle, 0.5, tiers=tiers).graph


@pytest.mark.parametrize("seed", range(6))
def test_the_knowledge_is_obeyed(seed):
    known = {"context_all": ["g"], "context_tier": ["e"], "forbidden": [("g", "a"), ("d", "c")]}
    graph = cp.tpc(cohort(seed)[0], 0.05, tiers=TIERS, **known).graph
    assert set(graph.children("g")) == set("fdcb")
    assert set(graph.children("e")) == set("dc")
    may_cause = graph.to_matrix("from_to")
    assert not may_cause.loc[["b", "a"], list("gfedc")].any(axis=None)
    assert not may_cause[["g", "e"]].any(axis=None) and not may_cause.loc["d", "c"]


@pytest.mark.parametrize("context", ["context_all", "context_tier"])
def test_a_randomised_treatment_causes_its_outcome_unless_like_r(context):
    table = pd.DataFrame(
        np.random.default_rng(0).normal(size=(500, 3)), columns=["age", "drug", "y"]
    )
    table["y"] += table["age"] + table["drug"]
    known = {context: ["age"], "forbidden": [("age", "drug")]}
    assert cp.tpc(table, 0.01, **known).graph.parents("y") == ("age", "drug")
    assert cp.tpc(table, 0.01, **known, like_r=True).graph.children("y") == ("drug",)


def test_each_form_of_the_knowledge_gives_one_graph_at_either_door():
    table, _ = cohort(1)
    free = cp.tpc(table, 0.01, tiers=TIERS).graph
    pair = next((edge.source, edge.target) for edge in free.edges if edge.symbol == "->")
    matrix = np.outer(table.columns == pair[0], table.columns == pair[1])
    times = {name: 1990 + 2.5 * wave for wave, names in enumerate(TIERS) for name in names}
    wanted = cp.tpc(table, 0.01, tiers=TIERS, forbidden=[pair]).graph
    assert wanted != free
    assert cp.tpc(table, 0.01, tiers=times, forbidden=matrix).graph == wanted
    assert cp.discover(table, "tpc", test="gaussian", tiers=times, forbidden=matrix).graph == wanted


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"context_all": ["e"]}, "'e' is in context_all, so it must be in the first tier"),
        ({"context_all": ["g"], "context_tier": ["g"]}, "in both"),
        ({"context_tier": ["a"], "tiers": TIERS[:2]}, "needs a tier"),
        ({"context_all": ["z"]}, "'z'"),
        ({"tiers": {"a": "late"}}, "the tier of 'a'"),
        ({"maj_rule": False}, "choose one"),
        ({"maj_rule": True, "conservative": True}, "choose either"),
    ],
)
def test_contradictions_are_refused(options, words):
    with pytest.raises(cp.InputError, match=words):
        cp.tpc(cohort(0)[0], 0.01, **{"tiers": TIERS} | options)


def test_tiers_as_numbers_need_their_variables():
    table, numbers = cohort(0)[0], [1, 1, 2, 2, 2, 3, 3]
    found = cp.tpc(table, 0.05, tiers=pd.Series(numbers, table.columns)[::-1]).graph
    assert found == cp.tpc(table, 0.05, tiers=TIERS).graph
    for data in table, table.to_numpy():
        with pytest.raises(cp.InputError, match=r"dict\(zip"):
            cp.tpc(data, 0.05, tiers=numbers)
