"""The ways in which a graph lets x act on y, each with the best set to adjust for."""

from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from ..effects.criterion import CausalPaths
from ..effects.parent_sets import orientations
from ..errors import InputError
from ..graphs.adjacency import adjacency_of
from ..graphs.graph import Graph
from ..graphs.marks import ARROW, TAIL
from ..graphs.reach import connected
from ..labels import Label, Labels, labels_where, name_order

_MOST_ORIENTATIONS = 4096
# Of x's parents, those that the data show to confound beside a possibility's set.
Confounders = Callable[[Labels, "Possibility"], Labels]


class Possibility(NamedTuple):
    """`between` are y and the variables that may pass the effect on.

    If the graph has no path from x to y, "unlinked" says that it has none back either. The set
    then gives the effect that there would be if it had missed the edge x -> y.
    """

    verdict: Literal["adjust", "none", "unlinked", "unidentified"]
    adjusted: Labels = ()
    between: Labels = ()


def possibilities(
    graph: Graph, x: Label, y: Label, missed: Confounders | None = None
) -> Counter[Possibility]:
    """In a `Model`'s graph, with the number of ways to direct x's edges that give each."""
    ends = np.array([graph.index(x, "x")]), np.array([graph.index(y, "y")])
    adjacency, is_pdag = adjacency_of(graph.marks), graph.kind != "pag"
    paths = CausalPaths(graph.marks, adjacency, *ends, is_pdag)
    if paths.amenable or not is_pdag:
        return Counter([_possibility(graph, paths, missed)])
    ways = orientations(graph.marks, adjacency, ends[0].tolist())
    found = Counter(
        _possibility(graph, CausalPaths(marks, adjacency, *ends), missed)
        for _, marks in islice(ways, _MOST_ORIENTATIONS + 1)
    )
    if found.total() > _MOST_ORIENTATIONS:
        raise InputError(
            f"the edges at {x!r} can be directed in more than {_MOST_ORIENTATIONS:,} ways; "
            "give the search `tiers`, or direct some with add_bg_knowledge"
        )
    return found


def _possibility(graph: Graph, paths: CausalPaths, missed: Confounders | None) -> Possibility:
    hidden = np.array([label in graph.unobserved for label in graph.labels])
    x, y = ends = np.concatenate([paths.causes, paths.outcomes])
    if not paths.nodes[y]:
        parents = ((paths.marks[:, ends] == ARROW) & (paths.marks[ends].T == TAIL)).any(axis=1)
        if not paths.is_pdag or paths.possible_ancestors(paths.causes)[y] or hidden[parents].any():
            return Possibility("none")
        return Possibility("unlinked", labels_where(graph.labels, parents), (graph.labels[y],))
    if not paths.amenable:
        return Possibility("unidentified")
    best = paths.optimal_set()
    if not paths.is_pdag or hidden[best].any():
        best = paths.possible_ancestors(ends) & ~(paths.forbidden | hidden)
        best[ends] = False
        if not paths.blocked_by(best.nonzero()[0]):
            return Possibility("unidentified")
        _prune(best, paths, name_order(graph.labels))
    way = Possibility("adjust", *(labels_where(graph.labels, one) for one in (best, paths.nodes)))
    if missed is None:
        return way
    spare = (paths.marks[:, x] == ARROW) & ~(best | hidden | paths.forbidden)
    best[[graph.index(label) for label in missed(labels_where(graph.labels, spare), way)]] = True
    is_valid = not (best & spare).any() or paths.blocked_by(best.nonzero()[0])
    return way._replace(adjusted=labels_where(graph.labels, best)) if is_valid else way


def _prune(chosen: np.ndarray, paths: CausalPaths, order: list[int]) -> None:
    """Drop what says nothing more of y, and so only adds variance (Henckel and others 2022)."""
    marks, _ = paths.back_door_graph
    for node in [node for node in order if chosen[node]]:
        chosen[node] = False
        rest = chosen.nonzero()[0]
        given = np.concatenate([rest, paths.causes])
        is_telling = connected(marks, paths.adjacency, paths.outcomes, given, False)[node]
        chosen[node] = is_telling or not paths.blocked_by(rest)
