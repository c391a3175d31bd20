"""Relatives and m-separation in maximal ancestral graphs (Richardson and Spirtes 2002)."""

from typing import Literal, TypeAlias

import numpy as np

from ..errors import InputError, check_choice
from ..inputs import Variables
from ..labels import Labels, positions
from .adjacency import adjacency_of
from .graph import Graph
from .hidden import with_hidden_variables
from .marks import ARROW, CIRCLE, TAIL
from .order import as_graph
from .reach import TO_CHILDREN, TO_PARENTS, UNDIRECTED, closure, connected, step_set
from .separation import disjoint_sets

Relation: TypeAlias = Literal["an", "de", "ant", "sp", "nb", "pa", "ch", "pde"]

POTENTIALLY_DIRECTED = step_set((TAIL, CIRCLE), (CIRCLE, ARROW))
# For relatives one edge away, the marks at the variable and at its relative.
_EDGES = {"sp": (ARROW, ARROW), "nb": (TAIL, TAIL), "pa": (ARROW, TAIL), "ch": (TAIL, ARROW)}
# For the others, the sorts of edge to follow, one after the other.
_WALKS = {
    "an": [TO_PARENTS],
    "de": [TO_CHILDREN],
    "ant": [TO_PARENTS, UNDIRECTED],
    "pde": [POTENTIALLY_DIRECTED],
}


def search_am(graph: Graph, x: "Variables", type: Relation = "an") -> Labels:
    """The relatives of one or more variables in a MAG or PAG.

    Parameters
    ----------
    graph
        A MAG or PAG.
    x
        A variable, or a collection of them.
    type
        "an" (ancestors), "de" (descendants), "ant" (anteriors) or "pde" (possible descendants),
        which include `x`; or "pa" (parents), "ch" (children), "sp" (spouses, by <->) or "nb"
        (neighbours, by --).

    Returns
    -------
    tuple
        Their labels.

    Raises
    ------
    InputError
        If a variable is unknown, or the graph is no MAG or PAG.

    References
    ----------
    ``pcalg::searchAM``.

    Examples
    --------
    >>> edges = [("a", "o->", "c"), ("b", "o->", "c"), ("c", "->", "d")]
    >>> pag = Graph.from_edges(edges, kind="pag")
    >>> search_am(pag, "c", "de")
    ('c', 'd')
    """
    check_choice("type", type, [*_WALKS, *_EDGES])
    graph = as_graph(graph)
    if graph.kind != "admg":
        as_ancestral(graph)
    marks, found = graph.marks, np.array(positions(graph.labels, x, "x"), np.int64)
    if type in _EDGES:
        here, there = _EDGES[type]
        chosen = ((marks.T[found] == here) & (marks[found] == there)).any(axis=0)
        for pair in graph.bows if type == "sp" else ():
            ends = np.array(positions(graph.labels, list(pair)))
            chosen[ends[::-1]] |= np.isin(ends, found)
        (found,) = chosen.nonzero()
    else:
        adjacency = adjacency_of(marks)
        for steps in _WALKS[type]:
            (found,) = closure(marks, adjacency, found, steps).nonzero()
    return tuple(graph.labels[node] for node in found.tolist())


def dsep_am(x: "Variables", y: "Variables", given: "Variables", mag: Graph) -> bool:
    """Whether `given` m-separates `x` from `y` in a MAG. Each is a label or several.

    Parameters
    ----------
    x
        A variable, or a collection of them.
    y
        Another variable, or a collection of them.
    given
        The variables to condition on.
    mag
        A MAG.

    Returns
    -------
    bool
        Whether every path is blocked.

    Raises
    ------
    InputError
        If a variable is unknown, the sets overlap, or the graph is no MAG.

    References
    ----------
    ``pcalg::dsepAM``.

    Examples
    --------
    >>> mag = Graph.from_edges([("a", "<->", "b"), ("b", "<->", "c")], kind="pag")
    >>> dsep_am("a", "c", ["b"], mag)
    False
    """
    mag = as_mag(with_hidden_variables(as_graph(mag, "mag")))
    sources, targets, blockers = disjoint_sets(mag.labels, {"x": x, "y": y}, given=given)
    reached = connected(mag.marks, adjacency_of(mag.marks), sources, blockers, False)
    return not reached[targets].any()


def as_ancestral(graph: object, name: str = "graph") -> Graph:
    """Refuse a graph whose marks would mean something else in a MAG or PAG."""
    found = as_graph(graph, name)
    if found.bows:
        raise InputError(
            f"{name} must be a MAG, a PAG or a DAG, but it has a hidden common cause beside "
            f"{found.bows[0][0]} -> {found.bows[0][1]}; dag2pag gives its PAG"
        )
    if found.kind in ("pdag", "digraph"):
        twofold = TAIL if found.kind == "pdag" else ARROW
        if ((found.marks == twofold) & (twofold == found.marks.T)).any():
            raise InputError(
                f"{name} must be a MAG, a PAG or a DAG, but it is a {found.kind} with an edge "
                "that may point either way; build a MAG or PAG with kind='pag'"
            )
    return found


def as_mag(graph: object) -> Graph:
    mag = as_ancestral(graph, "mag")
    if (mag.marks == CIRCLE).any():
        edge = next(edge for edge in mag.edges if "o" in edge.symbol)
        raise InputError(f"mag has the edge {edge}; pag2mag_am turns a PAG into a MAG")
    return mag
