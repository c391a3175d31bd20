"""How well an estimated graph matches the true one.

Directed scores count ordered pairs. An edge claims each direction that its marks leave open, so
a -- b claims both, and is one hit and one false alarm where the truth is a -> b. In a PAG,
a <-> b claims neither. A score whose denominator is zero is NaN.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data import is_frame, square_matrix
from ..docstrings import documented
from ..errors import InputError
from ..glossaries import GRAPHS
from ..inputs import Matrix
from .distance import in_one_order, shd
from .graph import Graph
from .marks import ARROW, arcs_from_marks


@dataclass(frozen=True)
class GraphScores:
    """An estimate's agreement with the truth. `skeleton_mcc` ignores direction.

    Attributes
    ----------
    mcc
        Matthews' correlation over the ordered pairs.
    skeleton_mcc
        The same, whatever the direction.
    positive_predictive_value
        The share of the claimed arrows that are true.
    negative_predictive_value
        The share of the other ordered pairs that truly have none.
    false_positive_rate
        The share of the absent arrows that are claimed.
    false_negative_rate
        The share of the true arrows that are missed.
    shd
        The structural Hamming distance.
    average_precision
        That of the ranking of all ordered pairs.
    true_positives
        The number of true arrows that are claimed.
    false_positives
        The number of absent arrows that are claimed.
    false_negatives
        The number of true arrows that are missed.
    """

    mcc: float
    skeleton_mcc: float
    positive_predictive_value: float
    negative_predictive_value: float
    false_positive_rate: float
    false_negative_rate: float
    shd: int
    average_precision: float
    true_positives: int
    false_positives: int
    false_negatives: int

    @property
    def precision(self) -> float:
        """The share of the claimed edges that are true."""
        return self.positive_predictive_value

    @property
    def recall(self) -> float:
        """The share of the true edges that are claimed."""
        return 1 - self.false_negative_rate


@documented(GRAPHS)
def score_graph(estimate: Graph, truth: Graph, scores: "Matrix | None" = None) -> GraphScores:
    """Matthews' correlation, predictive values, error rates, SHD and average precision.

    Parameters
    ----------
    scores
        At [a, b], ranks the candidate a -> b for the average precision, highest first: a DataFrame,
        or an array in the order of the estimate's labels. Without it, the estimate's edges tie for
        first place and all other pairs for last.

    Returns
    -------
    GraphScores
        Each of the measures.

    Raises
    ------
    InputError
        If the graphs have different variables.

    References
    ----------
    Kossakowski, Waldorp and van der Maas (2021) compare methods by such measures.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> score_graph(dag, dag).mcc
    1.0
    """
    estimate, truth = in_one_order(estimate, truth, ("estimate", "truth"))
    count = len(truth.labels)
    pairs = count * (count - 1)
    claimed, real = claimed_arcs(estimate), claimed_arcs(truth)
    hits, false, missed, rest = _confusion(claimed, real, pairs)
    ranks = claimed if scores is None else _aligned(scores, estimate)
    others = ~np.eye(count, dtype=bool)
    return GraphScores(
        mcc=_matthews(hits, false, missed, rest),
        skeleton_mcc=_matthews(*_confusion(estimate.marks != 0, truth.marks != 0, pairs)),
        positive_predictive_value=_share(hits, hits + false),
        negative_predictive_value=_share(rest, rest + missed),
        false_positive_rate=_share(false, false + rest),
        false_negative_rate=_share(missed, missed + hits),
        shd=shd(estimate, truth),
        average_precision=_average_precision(ranks[others], real[others]),
        true_positives=hits,
        false_positives=false,
        false_negatives=missed,
    )


def claimed_arcs(graph: Graph) -> np.ndarray:
    """True at [a, b] where the marks leave a -> b open."""
    if graph.kind in ("pag", "admg"):
        return (graph.marks != 0) & (graph.marks.T != ARROW)
    return arcs_from_marks(graph.marks)


def _aligned(scores: Any, graph: Graph) -> np.ndarray:
    values, labels = square_matrix(scores, "scores")
    if len(labels) != len(graph.labels) or (is_frame(scores) and {*labels} != {*graph.labels}):
        raise InputError("scores must have a row and a column for each variable of the graph")
    if is_frame(scores):
        order = scores.columns.get_indexer(list(graph.labels))
        return values[np.ix_(order, order)]
    return values


def _confusion(claimed: np.ndarray, real: np.ndarray, pairs: int) -> tuple[int, int, int, int]:
    hits = int(np.count_nonzero(claimed & real))
    false, missed = int(np.count_nonzero(claimed)) - hits, int(np.count_nonzero(real)) - hits
    return hits, false, missed, pairs - hits - false - missed


def _matthews(hits: int, false: int, missed: int, rest: int) -> float:
    margins = (hits + false) * (hits + missed) * (rest + false) * (rest + missed)
    return _share(hits * rest - false * missed, math.sqrt(margins))


def _average_precision(ranks: np.ndarray, real: np.ndarray) -> float:
    """The mean, over true edges, of the precision among all pairs that rank at least as high."""
    true_ranks = np.sort(ranks[real])
    hits = len(true_ranks) - true_ranks.searchsorted(true_ranks)
    claims = len(ranks) - np.sort(ranks).searchsorted(true_ranks)
    return _share(float((hits / claims).sum()), len(true_ranks))


def _share(part: float, whole: float) -> float:
    return part / whole if whole else math.nan
