"""One valid graph from votes on its edges, which may contradict each other."""

from collections.abc import Iterable

import numpy as np

from ..constraint.closest import FULL_WEIGHT, closest_class
from ..constraint.dag2pag import dag2pag
from ..constraint.triples import unshielded_triples
from ..graphs.adjacency import adjacency_of
from ..graphs.equivalence import extend
from ..graphs.graph import Graph
from ..graphs.marks import ARROW, CIRCLE, TAIL, marks_from_arcs
from ..graphs.meek import apply_meek
from ..graphs.order import find_cycle
from ..labels import Labels, name_order


def consensus_of(
    graphs: Iterable[Graph], like: Graph, least: float, forbidden: np.ndarray | None = None
) -> Graph:
    """The pairs that a share `least` of the graphs join, directed as most of those direct them.

    `like` gives the variables and the kind. No edge a -> b is drawn where `forbidden[a, b]`.
    """
    joined, heads, arrows = (np.zeros(like.marks.shape) for _ in range(3))
    count = 0
    for graph in graphs:
        count += 1
        joined += graph.marks != 0
        heads += graph.marks == ARROW
        arrows += graph.directed
    if like.lagged:  # Series may well act on each other in turn.
        return Graph(marks_from_arcs(arrows >= least * count, "digraph"), like.labels, "digraph")
    linked, votes = joined >= least * count, np.maximum(joined, 1)
    known = np.zeros_like(linked) if forbidden is None else forbidden.T & ~forbidden & linked
    if like.kind == "pag":
        return _valid_pag(linked, heads / votes + known, known, like.labels)
    return Graph(valid_pdag(linked, arrows / votes + known, like.labels), like.labels)


def valid_pdag(linked: np.ndarray, support: np.ndarray, labels: Labels) -> np.ndarray:
    """The marks of a maximally oriented PDAG on this skeleton.

    It has a -> b where `support[a, b]` is over a half, but for the weakest arrow of each cycle.
    """
    order = name_order(labels)  # Names break ties.
    block, back = np.ix_(order, order), np.ix_(*2 * [np.argsort(order)])
    linked, support = np.ascontiguousarray(linked[block]), support[block]
    marks = linked * np.int8(TAIL)
    marks[linked & (support > 0.5) & (support > support.T)] = ARROW
    adjacency = adjacency_of(marks)
    while cycle := find_cycle(marks, adjacency):
        marks[min(zip(cycle, np.roll(cycle, -1), strict=True), key=support.__getitem__)] = TAIL
    if extend(marks.copy(), adjacency, True):
        apply_meek(marks, adjacency)
    else:
        # Some new collider is unavoidable. Those that have some votes cost least.
        triples = unshielded_triples(linked)
        a, b, c = triples.T
        doubt = 1 - np.minimum(support[a, b], 0.9) * np.minimum(support[c, b], 0.9)
        weights = -(FULL_WEIGHT * doubt).astype(np.int64)
        marks = closest_class(marks, triples, weights, tuple(labels[i] for i in order))
    return np.ascontiguousarray(marks[back])


def _valid_pag(linked: np.ndarray, heads: np.ndarray, known: np.ndarray, labels: Labels) -> Graph:
    """The PAG of a DAG with hidden causes, which has the arrowheads that most graphs have."""
    two_headed = linked & (heads > 0.5) & (heads.T > 0.5)
    model = valid_pdag(linked & ~two_headed, heads, labels)
    extend(model, adjacency_of(model), True)
    model[two_headed] = ARROW
    marks = dag2pag(Graph(model, labels, "admg")).graph.marks.copy()
    marks[known & (marks == CIRCLE) & (model == ARROW)] = ARROW
    return Graph(marks, labels, "pag")
