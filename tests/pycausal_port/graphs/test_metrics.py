import math

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import pycausal_port as cp

CHAIN = cp.Graph.from_edges([("a", "b"), ("b", "c")])


def test_scores_equal_scikit_learns():
    rng = np.random.default_rng(0)
    others, upper = ~np.eye(8, dtype=bool), ~np.tri(8, dtype=bool)
    for _ in range(30):
        real, claimed = (rng.random((2, 8, 8)) < 0.25) & others
        ranks = rng.integers(0, 6, (8, 8))
        estimate, truth = (
            cp.Graph.from_matrix(m, "from_to", kind="digraph") for m in (claimed, real)
        )
        found = cp.score_graph(estimate, truth, ranks)
        pairs = real[others], claimed[others]
        skeletons = (real | real.T)[upper], (claimed | claimed.T)[upper]
        expected = {
            "mcc": metrics.matthews_corrcoef(*pairs),
            "skeleton_mcc": metrics.matthews_corrcoef(*skeletons),
            "precision": metrics.precision_score(*pairs),
            "recall": metrics.recall_score(*pairs),
            "negative_predictive_value": metrics.precision_score(*pairs, pos_label=False),
            "false_positive_rate": 1 - metrics.recall_score(*pairs, pos_label=False),
            "average_precision": metrics.average_precision_score(pairs[0], ranks[others]),
            "shd": ((real != claimed) | (real != claimed).T)[upper].sum(),
        }
        assert {name: getattr(found, name) for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("symbol", "kind", "hits", "false"),
    [("--", "pdag", 1, 1), ("<->", "pdag", 1, 1), ("o->", "pag", 1, 0), ("<->", "pag", 0, 0)],
)
def test_an_edge_claims_the_directions_that_it_leaves_open(symbol, kind, hits, false):
    found = cp.score_graph(cp.Graph.from_edges([("a", symbol, "b")], "cba", kind), CHAIN)
    assert (found.true_positives, found.false_positives) == (hits, false)


def test_an_empty_estimate_has_undefined_scores():
    found = cp.score_graph(cp.Graph.from_edges([], "abc"), CHAIN)
    assert math.isnan(found.mcc) and math.isnan(found.precision)
    assert (found.false_negative_rate, found.shd) == (1, 2)


def test_ranks_are_matched_by_label():
    ranks = CHAIN.to_matrix("from_to").loc[list("bca"), list("cab")]
    assert cp.score_graph(CHAIN, CHAIN, ranks).average_precision == 1
    with pytest.raises(cp.InputError, match="a row and a column for each variable"):
        cp.score_graph(CHAIN, CHAIN, pd.DataFrame(np.eye(3)))
