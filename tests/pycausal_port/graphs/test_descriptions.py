"""Linear models, distances and DAGitty text."""

import numpy as np
import pytest

import pycausal_port as cp
from r_reference.cases.draw import covariance_of
from tests.graph_oracles import classes, graph, random_weights, true_effects


def test_the_linear_model_in_any_order_of_nodes():
    for draw, dag, _ in classes(40, ["dag"], most=12):
        weights = random_weights(draw, dag)
        np.testing.assert_allclose(cp.true_cov(graph(weights)), covariance_of(weights), atol=1e-12)
        effects = [cp.causal_effect(graph(weights), y=y, x=0) for y in range(1, len(dag))]
        np.testing.assert_allclose(
            effects, true_effects(weights, [0], range(1, len(dag))), atol=1e-12
        )


def test_graphs_are_matched_by_label():
    truth, estimate = graph("1>2 2>3 3>4"), graph("1-2 2>3 1>4").subgraph([4, 2, 1, 3])
    assert cp.shd(truth, truth.subgraph([4, 3, 2, 1])) == 0
    assert cp.shd(estimate, truth) == 3
    assert cp.compare_graphs(estimate, truth) == cp.SkeletonRates(2 / 3, 1 / 3, 2 / 3)
    with pytest.raises(cp.InputError, match="only one of first and second has the variable 3, 4"):
        cp.shd(truth, graph("1>2"))


def test_every_mark_of_a_pag_counts():
    first = cp.Graph.from_edges([("a", "o->", "b"), ("b", "<->", "c")])
    assert cp.shd(first, cp.Graph.from_edges([("a", "b"), ("b", "--", "c")], kind="pag")) == 2


def test_dagitty_text_keeps_labels_and_edges():
    pag = cp.Graph.from_edges([('x -> "y"}', "--o", "b"), ("b", "o-o", "a")])
    odd = r'"x -> \"y\"}"'
    assert cp.pcalg2dagitty(pag) == f"pag {{\n{odd}\na\nb\na @-@ b\nb @-- {odd}\n}}\n"
    with pytest.raises(cp.InputError, match="cannot hold the edge 1 -- 2"):
        cp.pcalg2dagitty(graph("1-2"), "dag")
