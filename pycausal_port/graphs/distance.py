"""pcalg's two measures of how far one graph is from another."""

from dataclasses import dataclass

import numpy as np

from ..docstrings import documented
from ..errors import InputError, listing
from ..glossaries import GRAPHS
from .graph import Graph
from .marks import arcs_from_marks
from .order import as_graph


@dataclass(frozen=True)
class SkeletonRates:
    """The true positive, false positive and true discovery rates of an estimated skeleton.

    Attributes
    ----------
    tpr
        The share of the true edges that were found.
    fpr
        The share of the true gaps that got an edge.
    tdr
        The share of the edges found that are true.
    """

    tpr: float
    fpr: float
    tdr: float


def shd(first: Graph, second: Graph) -> int:
    """The structural Hamming distance: the number of pairs whose edges differ.

    A conflict counts as an undirected edge. If either graph is a PAG or an ADMG, every mark counts.

    Parameters
    ----------
    first
        A graph.
    second
        Another, on the same variables.

    Returns
    -------
    int
        The number of pairs.

    Raises
    ------
    InputError
        If the graphs have different variables.

    References
    ----------
    ``pcalg::shd``.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> shd(dag2cpdag(dag), dag)
    2
    """
    first, second = in_one_order(first, second, ("first", "second"))
    if {"pag", "admg"} & {first.kind, second.kind}:
        differs = first.marks != second.marks
        for a, b in {*first.bows} ^ {*second.bows}:
            differs[first.index(a), first.index(b)] = True
    else:
        differs = arcs_from_marks(first.marks) != arcs_from_marks(second.marks)
    return int(np.count_nonzero(differs | differs.T)) // 2


@documented(GRAPHS)
def compare_graphs(estimate: Graph, truth: Graph) -> SkeletonRates:
    """Compare two skeletons. With nothing to divide by, `tpr` is 0, and `fpr` and `tdr` are 1.

    Returns
    -------
    SkeletonRates
        The true positive, false positive and true discovery rates of the edges.

    Raises
    ------
    InputError
        If the graphs have different variables.

    References
    ----------
    ``pcalg::compareGraphs``.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> compare_graphs(dag2cpdag(dag), dag).tpr
    1.0
    """
    estimate, truth = in_one_order(estimate, truth, ("estimate", "truth"))
    claimed, real = int(np.count_nonzero(estimate.marks)), int(np.count_nonzero(truth.marks))
    hits = int(np.count_nonzero(estimate.marks * truth.marks))
    gaps = truth.marks.size - len(truth.marks) - real
    return SkeletonRates(
        tpr=hits / real if real else 0.0,
        fpr=(claimed - hits) / gaps if gaps else 1.0,
        tdr=hits / claimed if claimed else 1.0,
    )


def in_one_order(first: Graph, second: Graph, names: tuple[str, str]) -> tuple[Graph, Graph]:
    """Two graphs over the same variables, in the order of the first."""
    first, second = as_graph(first, names[0]), as_graph(second, names[1])
    if first.labels == second.labels:
        return first, second
    if odd := sorted({*first.labels} ^ {*second.labels}, key=str):
        raise InputError(f"only one of {' and '.join(names)} has the variable {listing(odd)}")
    return first, second.subgraph(first.labels)
