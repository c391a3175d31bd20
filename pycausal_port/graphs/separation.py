"""Questions about paths: d-separation, and possible ancestors and descendants."""

from typing import Any

import numpy as np

from ..docstrings import documented
from ..errors import InputError, listing
from ..glossaries import GRAPHS, RELATIVES
from ..inputs import Variables
from ..labels import Labels, labels_where, positions
from ..options import checked
from .adjacency import adjacency_of
from .graph import Graph
from .hidden import with_hidden_variables
from .order import as_graph, require_dag
from .reach import (
    BIDIRECTED,
    DEFINITE,
    FREE,
    ONCE,
    TO_CHILDREN,
    TO_PARENTS,
    TO_POSSIBLE_CHILDREN,
    TO_POSSIBLE_PARENTS,
    connected,
    reach,
)


@documented(GRAPHS)
def dsep(a: "Variables", b: "Variables", given: "Variables", dag: Graph) -> bool:
    """Whether `given` d-separates a from b in a DAG, which may have hidden common causes.

    Parameters
    ----------
    a
        A variable, or a collection of them.
    b
        Another variable, or a collection of them.
    given
        The variables to condition on.

    Returns
    -------
    bool
        Whether every path is blocked.

    Raises
    ------
    InputError
        If a variable is unknown, the sets overlap, or the graph is no DAG.

    References
    ----------
    ``pcalg::dsep``.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> dsep("a", "c", ["b"], dag)
    True
    """
    dag = as_graph(dag, "dag")
    sources, targets, blockers = disjoint_sets(dag.labels, {"a": a, "b": b}, given=given)
    dag = with_hidden_variables(dag)
    reached = connected(dag.marks, require_dag(dag, "dag"), sources, blockers, False)
    return not reached[targets].any()


@documented(RELATIVES)
@checked
def poss_de(
    graph: Graph,
    x: "Variables",
    y: "Variables | None" = None,
    possible: bool = True,
    ds: bool = True,
) -> Labels:
    """The possible descendants of x, itself included, along paths that avoid y.

    Returns
    -------
    tuple
        Their labels.

    Raises
    ------
    InputError
        If a variable is unknown.

    References
    ----------
    ``pcalg::possDe``.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> poss_de(dag, "b")
    ('b', 'c')
    """
    return _relatives(graph, x, y, TO_POSSIBLE_CHILDREN if possible else TO_CHILDREN, ds)


@documented(RELATIVES)
@checked
def poss_an(
    graph: Graph,
    x: "Variables",
    y: "Variables | None" = None,
    possible: bool = True,
    ds: bool = True,
) -> Labels:
    """The possible ancestors of x, itself included, along paths that avoid y.

    Returns
    -------
    tuple
        Their labels.

    Raises
    ------
    InputError
        If a variable is unknown.

    References
    ----------
    ``pcalg::possAn``.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> poss_an(dag, "b")
    ('a', 'b')
    """
    return _relatives(graph, x, y, TO_POSSIBLE_PARENTS if possible else TO_PARENTS, ds)


def relatives(
    marks: np.ndarray,
    adjacency: np.ndarray,
    sources: np.ndarray,
    steps: int,
    avoid: Any,
    *,
    definite: bool,
    is_pdag: bool,
) -> np.ndarray:
    """A mask of the sources and of the nodes that `steps` lead to without entering `avoid`."""
    passes = np.full(len(marks), DEFINITE if definite else FREE | ONCE, np.uint8)
    passes[avoid] = 0
    return reach(marks, adjacency, sources, steps, passes, is_pdag)


def disjoint_sets(labels: Labels, needed: dict[str, Any], **optional: Any) -> list[np.ndarray]:
    """The positions in each of these arguments, which must not share a variable."""
    found: dict[str, list[int]] = {}
    for name, chosen in (needed | optional).items():
        members = list(dict.fromkeys(positions(labels, chosen, name)))
        if not members and name in needed:
            raise InputError(f"{name} must name at least one variable")
        for other, earlier in found.items():
            if shared := sorted({*earlier} & {*members}):
                raise InputError(
                    f"{listing(labels[i] for i in shared)} is in {other} and in {name}"
                )
        found[name] = members
    return [np.array(members, np.int64) for members in found.values()]


def _relatives(graph: Graph, x: Any, y: Any, steps: int, definite: bool) -> Labels:
    graph = as_graph(graph)
    (sources,), avoid = disjoint_sets(graph.labels, {"x": x}), positions(graph.labels, y, "y")
    marks, adjacency = graph.marks, adjacency_of(graph.marks)
    if graph.kind == "digraph":
        # Two arrowheads are an edge each way here, so only the far end of a step matters.
        forwards = steps in (TO_CHILDREN, TO_POSSIBLE_CHILDREN)
        steps, definite = (TO_CHILDREN if forwards else TO_PARENTS) | BIDIRECTED, False
    found = relatives(
        marks, adjacency, sources, steps, avoid, definite=definite, is_pdag=graph.kind == "pdag"
    )
    return labels_where(graph.labels, found)
