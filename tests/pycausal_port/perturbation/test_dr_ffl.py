import networkx as nx
import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp
from pycausal_port.perturbation.dr_ffl import drop_feed_forward

# The running example of Kossakowski, Waldorp and van der Maas (2021).
NODES = [1, 2, 3, 4, 5]
WILD_TYPE = pd.Series([-0.015, 0.025, -0.001, 0.013, 0.015], NODES)
KNOCKOUTS = pd.DataFrame(
    [
        [-0.018, 0.115, -0.003, 0.064, 0.072],
        [-0.070, -0.012, -0.004, 0.063, 0.073],
        [-0.079, 0.128, 0.134, 0.067, 0.075],
        [-0.073, 0.108, -0.004, 0.082, 0.080],
        [-0.093, 0.105, -0.003, 0.079, -0.032],
    ],
    NODES,
    NODES,
)


def pairs(graph):
    return {(edge.source, edge.target) for edge in graph.edges}


def test_the_papers_example():
    fit = cp.dr_ffl(WILD_TYPE, KNOCKOUTS, beta=0.6)
    assert fit.z_scores.loc[1].tolist() == pytest.approx([0, 0.651, 0.405, 0.090, 0.542], abs=0.02)
    assert pairs(fit.perturbation_graph) == {(1, 2), (3, 1), (3, 2), (3, 5), (4, 5), (5, 1), (5, 4)}
    assert fit.components == ((1,), (2,), (3,), (4, 5))
    assert pairs(fit.perturbation_graph) - pairs(fit.graph) == {(3, 1), (3, 2)}
    assert "7 effects at beta 0.6, 5 kept" in repr(fit)


def test_the_ranking_puts_kept_edges_first_and_each_group_by_z():
    fit = cp.dr_ffl(WILD_TYPE, KNOCKOUTS, beta=0.6)
    ranking = fit.ranking
    assert ranking.kept.tolist() == 5 * [True] + 15 * [False]
    assert all(group.z.is_monotonic_decreasing for _, group in ranking.groupby("kept"))
    scores = [fit.scores.loc[a, b] for a, b in zip(ranking.source, ranking.target, strict=True)]
    assert scores == sorted(scores, reverse=True)


def by_definition(arcs):
    graph = nx.from_numpy_array(arcs, create_using=nx.DiGraph)
    contracted = nx.condensation(graph)
    component = contracted.graph["mapping"]
    kept = arcs.copy()
    for a, b in graph.edges:
        paths = nx.all_simple_paths(contracted, component[a], component[b])
        kept[a, b] = not any(len(path) > 2 for path in paths)
    return kept


def test_the_reduction_equals_a_search_of_all_paths():
    rng = np.random.default_rng(0)
    reduced = cyclic_and_reduced = 0
    for _ in range(2000):
        count = rng.integers(2, 9)
        chance = np.where(np.tri(count), rng.uniform(0, 0.2), rng.uniform(0.2, 0.7))
        order = rng.permutation(count)
        arcs = (rng.random((count, count)) < chance)[order][:, order] & ~np.eye(count, dtype=bool)
        kept, component = drop_feed_forward(arcs)
        assert np.array_equal(kept, by_definition(arcs))
        reduced += (kept != arcs).any()
        cyclic_and_reduced += (kept != arcs).any() and len(set(component)) < count
    assert reduced > 500 and cyclic_and_reduced > 100


def test_bit_sets_of_several_words():
    arcs = np.triu(np.random.default_rng(1).random((200, 200)) < 0.03, 1)
    expected = nx.transitive_reduction(nx.from_numpy_array(arcs, create_using=nx.DiGraph))
    assert set(map(tuple, np.argwhere(drop_feed_forward(arcs)[0]))) == set(expected.edges)


def test_every_form_of_input_gives_the_same_scores():
    data = cp.simulate_experiments(cp.connected_graph(4, 0.3, seed=0), 6, seed=0)
    names = list("abcd")
    table = pd.DataFrame(data.rows, columns=names)
    table["target"] = [None if i is None else names[i] for i in data.perturbed]
    table = table.sample(frac=1, random_state=0)
    wild, knocked = table[table.target.isna()], table.dropna().set_index("target")
    means = data.blocks.mean(axis=1)
    expected = np.abs(means[1:] - means.mean(0)) / means.std(0, ddof=1) * (1 - np.eye(4))
    for fit in (
        cp.dr_ffl(means[0], means[1:]),
        cp.dr_ffl(means[0].tolist(), pd.DataFrame(means[1:], columns=names)),
        cp.dr_ffl(data.blocks[0], data.blocks[1:]),
        cp.dr_ffl(data.rows, perturbed=data.perturbed),
        cp.dr_ffl(table, perturbed="target"),
        cp.dr_ffl(table[names], perturbed=table.target.sort_index()),
        cp.dr_ffl(wild[names[::-1]], knocked),
    ):
        np.testing.assert_allclose(fit.z_scores, expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"knockouts": KNOCKOUTS.drop(index=3)}, "no experiment for 3"),
        ({"knockouts": KNOCKOUTS.to_numpy()[:4]}, "4 experiments for 5 variables"),
        ({"knockouts": KNOCKOUTS.rename(index={2: "x"})}, "no variable 'x'"),
        ({"knockouts": KNOCKOUTS.replace(0.134, np.nan)}, "column 3 has missing"),
        ({"knockouts": [[[1, 2]], [[1, 2], [3, 4]]]}, "unequal size"),
        ({"knockouts": None}, "either wild_type and knockouts"),
        ({"wild_type": None}, "no wild type"),
        ({"wild_type": WILD_TYPE.drop(2)}, "has the column 2"),
        ({"wild_type": [0, 0]}, "wild_type has 2 variables"),
        ({"wild_type": [1, 0], "knockouts": [[0, 0], [2, 0]]}, "column 1 is constant"),
        ({"beta": -1}, "beta must be"),
        ({"beta": "best"}, "'likelihood'"),
        ({"beta": 1, "fdr": 0.1}, "not both"),
        ({"fdr": 0.1}, "needs replicates"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(cp.InputError, match=message):
        cp.dr_ffl(**{"wild_type": WILD_TYPE, "knockouts": KNOCKOUTS} | arguments)
