"""What a PAG says of the graphs that it stands for.

`pag2anc`, `pag2conf` and `pag2edge` are Propositions 4 to 8 of Mooij and Claassen (2020). They
assume that there is no selection bias, and their conditions are sufficient but not necessary.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..data import labelled_matrix
from ..docstrings import documented
from ..errors import InputError, check_number
from ..glossaries import GRAPHS
from ..labels import Label
from .adjacency import adjacency_of
from .graph import Graph
from .mag import POTENTIALLY_DIRECTED, as_ancestral
from .marks import ARROW, CIRCLE, NONE, TAIL
from .pag_paths import Ends, has_uncovered_directed_path, is_visible
from .reach import TO_CHILDREN, closure

if TYPE_CHECKING:
    import pandas as pd

PRESENT, UNKNOWN, ABSENT = 1, 0, -1


@documented(GRAPHS)
def visible_edge(pag: Graph, x: Label, z: Label) -> bool:
    """Whether the edge x -> z of a MAG or PAG is visible, so that nothing hidden confounds it.

    Parameters
    ----------
    x
        The edge's tail.
    z
        The edge's head.

    Returns
    -------
    bool
        Whether it is visible.

    Raises
    ------
    InputError
        If there is no edge x -> z.

    References
    ----------
    ``pcalg::visibleEdge``.

    Examples
    --------
    >>> edges = [("a", "o->", "c"), ("b", "o->", "c"), ("c", "->", "d")]
    >>> pag = Graph.from_edges(edges, kind="pag")
    >>> visible_edge(pag, "c", "d")
    True
    """
    pag = as_ancestral(pag, "pag")
    ends, source, target = Ends(pag.marks), pag.index(x, "x"), pag.index(z, "z")
    if not ends.is_directed(source, target):
        raise InputError(f"only a directed edge can be visible, and there is no edge {x} -> {z}")
    return is_visible(ends, source, target)


@documented(GRAPHS)
def pag2mag_am(pag: Graph, x: Label, max_chordal: float = 10) -> Graph | None:
    """A MAG in a PAG's class that adds no arrowhead at `x`.

    Parameters
    ----------
    x
        The variable that gets no new arrowhead.
    max_chordal
        The most variables in a component of o-o edges.

    Returns
    -------
    Graph or None
        None if a component of o-o edges is too large or not chordal, as happens with PAGs estimated
        from samples.

    Raises
    ------
    InputError
        If a variable is unknown, or the graph is no MAG or PAG.

    References
    ----------
    ``pcalg::pag2magAM``.

    Examples
    --------
    >>> edges = [("a", "o->", "c"), ("b", "o->", "c"), ("c", "->", "d")]
    >>> pag = Graph.from_edges(edges, kind="pag")
    >>> pag2mag_am(pag, "a").parents("c")
    ('a', 'b')
    """
    pag = as_ancestral(pag, "pag")
    if max_chordal != np.inf:
        check_number("max_chordal", max_chordal, low=0)
    marks = mag_marks(pag.marks, pag.index(x, "x"), max_chordal)
    return None if marks is None else Graph(marks, pag.labels, "pag")


def mag_marks(marks: np.ndarray, x: int, max_chordal: float = 10) -> np.ndarray | None:
    """As in Zhang (2008): o-> and --o become ->, and the o-o edges a DAG without colliders."""
    mag = marks.copy()
    circles: dict[int, set[int]] = {}
    for a, b in np.argwhere(marks == CIRCLE).tolist():
        if marks[b, a] == CIRCLE:
            circles.setdefault(a, set()).add(b)
        else:
            mag[a, b] = TAIL if marks[b, a] == ARROW else ARROW
    while circles:
        component = _component(circles, next(iter(circles)))
        if len(component) > max_chordal:
            return None
        while len(component) > 1:
            sink = next((v for v in component if v != x and _is_simplicial(circles, v)), None)
            if sink is None:
                return None
            component.remove(sink)
            for parent in circles.pop(sink):
                circles[parent].remove(sink)
                mag[parent, sink], mag[sink, parent] = ARROW, TAIL
        del circles[component[0]]
    return mag


@documented(GRAPHS)
def pag2anc(pag: Graph) -> pd.DataFrame:
    """At [a, b]: 1 if a is an ancestor of b in all of a PAG's graphs, -1 if in none, else 0.

    Returns
    -------
    pandas.DataFrame
        The verdicts on ancestry, by label.

    Raises
    ------
    InputError
        If the graph is no MAG or PAG.

    References
    ----------
    ``pcalg::pag2anc``.

    Examples
    --------
    >>> edges = [("a", "o->", "c"), ("b", "o->", "c"), ("c", "->", "d")]
    >>> pag = Graph.from_edges(edges, kind="pag")
    >>> int(pag2anc(pag).loc["c", "d"])
    1
    """
    pag = as_ancestral(pag, "pag")
    marks, adjacency, ends = pag.marks, adjacency_of(pag.marks), Ends(pag.marks)
    verdicts = np.full(marks.shape, ABSENT)
    for a in ends.nodes:
        source = np.array([a], np.int64)
        possible = closure(marks, adjacency, source, POTENTIALLY_DIRECTED)
        certain = closure(marks, adjacency, source, TO_CHILDREN)
        verdicts[a, possible], verdicts[a, certain] = UNKNOWN, PRESENT
        children = ends.possible_children(a)
        if not ends.is_clique(set(children)):
            for c in np.flatnonzero(possible & ~certain).tolist():
                if _leaves_two_ways(ends, a, children, c):
                    verdicts[a, c] = PRESENT
    return labelled_matrix(verdicts, pag.labels)


@documented(GRAPHS)
def pag2conf(pag: Graph) -> pd.DataFrame:
    """At [a, b]: -1 if no graph of a PAG has a hidden common cause of a and b, else 0.

    Returns
    -------
    pandas.DataFrame
        The verdicts on confounding, by label.

    Raises
    ------
    InputError
        If the graph is no MAG or PAG.

    References
    ----------
    ``pcalg::pag2conf``.

    Examples
    --------
    >>> edges = [("a", "o->", "c"), ("b", "o->", "c"), ("c", "->", "d")]
    >>> pag = Graph.from_edges(edges, kind="pag")
    >>> int(pag2conf(pag).loc["c", "d"])
    -1
    """
    pag = as_ancestral(pag, "pag")
    ends = Ends(pag.marks)
    verdicts = np.where(pag.marks == NONE, ABSENT, UNKNOWN)
    for a, b in np.argwhere(pag.directed).tolist():
        if is_visible(ends, a, b):
            verdicts[a, b] = verdicts[b, a] = ABSENT
    return labelled_matrix(verdicts, pag.labels)


@documented(GRAPHS)
def pag2edge(pag: Graph) -> pd.DataFrame:
    """At [a, b]: 1 if a is a direct cause of b in all of a PAG's graphs, -1 if in none, else 0.

    Returns
    -------
    pandas.DataFrame
        The verdicts on direct causes, by label.

    Raises
    ------
    InputError
        If the graph is no MAG or PAG.

    References
    ----------
    ``pcalg::pag2edge``.

    Examples
    --------
    >>> edges = [("a", "o->", "c"), ("b", "o->", "c"), ("c", "->", "d")]
    >>> pag = Graph.from_edges(edges, kind="pag")
    >>> int(pag2edge(pag).loc["c", "d"])
    1
    """
    pag = as_ancestral(pag, "pag")
    marks, adjacency, ends = pag.marks.copy(), adjacency_of(pag.marks), Ends(pag.marks)
    verdicts = np.where((marks == NONE) | (marks.T == ARROW), ABSENT, UNKNOWN)
    for a, b in np.argwhere(pag.directed).tolist():
        if is_visible(ends, a, b):
            between = (k for k in ends.possible_children(a) if b in ends.possible_children(k))
            direct = all(is_visible(ends, k, b) for k in between)
        else:
            marks[a, b] = marks[b, a] = NONE
            direct = not closure(marks, adjacency, np.array([a], np.int64), POTENTIALLY_DIRECTED)[b]
            marks[a, b], marks[b, a] = ARROW, TAIL
        if direct:
            verdicts[a, b] = PRESENT
    return labelled_matrix(verdicts, pag.labels)


def _component(neighbours: dict[int, set[int]], start: int) -> list[int]:
    found = frontier = {start}
    while frontier := set().union(*(neighbours[node] for node in frontier)) - found:
        found = found | frontier
    return sorted(found)


def _is_simplicial(neighbours: dict[int, set[int]], node: int) -> bool:
    return all(len(neighbours[node] - neighbours[other]) == 1 for other in neighbours[node])


def _leaves_two_ways(ends: Ends, a: int, children: list[int], c: int) -> bool:
    """Whether two uncovered paths to c leave a through non-adjacent nodes: one must be directed."""
    firsts = [b for b in children if b != c and has_uncovered_directed_path(ends, a, b, c)]
    return not ends.is_clique(set(firsts))
