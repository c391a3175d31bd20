"""The generalized back-door criterion (Maathuis and Colombo).

Take a MAG of the class with no more edges into x than all have, and remove the edges out of x that
are visible. A back-door set exists exactly if x and y are not adjacent there, and D-SEP(x, y) holds
no possible descendant of x. D-SEP(x, y), which is then such a set, is the ancestors of x or y that
x reaches through colliders among those ancestors.
"""

import numpy as np

from ..docstrings import documented
from ..errors import InputError
from ..glossaries import ADJUSTMENT
from ..graphs.adjacency import neighbours
from ..graphs.graph import Graph
from ..graphs.marks import ARROW, CIRCLE, TAIL
from ..graphs.order import as_graph, require_acyclic
from ..graphs.pag import mag_marks
from ..graphs.pag_paths import Ends, is_visible
from ..graphs.reach import (
    ANY_EDGE,
    COLLIDER,
    ENTER,
    TO_PARENTS,
    TO_POSSIBLE_CHILDREN,
    closure,
    reach,
)
from ..graphs.separation import relatives
from ..graphs.validity import warn_unless_valid
from ..labels import Label, Labels, labels_where
from .criterion import CausalPaths


@documented(ADJUSTMENT)
def backdoor(graph: Graph, x: Label, y: Label) -> Labels | None:
    """A set that meets the generalized back-door criterion for x and y, or None if none does.

    As in pcalg, a conflict in a CPDAG counts as a hidden common cause.

    Parameters
    ----------
    x
        The cause.
    y
        The outcome.

    Returns
    -------
    tuple or None
        The set, which holds no unobserved variable.

    Raises
    ------
    InputError
        If a variable is unknown, `x` is `y`, or the graph has a cycle.

    References
    ----------
    ``pcalg::backdoor``.

    Examples
    --------
    >>> dag = Graph.from_edges([("z", "x"), ("z", "y"), ("x", "y")])
    >>> backdoor(dag, "x", "y")
    ('z',)
    """
    graph = as_graph(graph)
    cause, outcome = graph.index(x, "x"), graph.index(y, "y")
    if cause == outcome:
        raise InputError(f"x and y must differ, but both are {x!r}")
    if graph.unobserved or graph.kind == "admg":
        return _observed_set(graph, cause, outcome)
    marks, adjacency, source = graph.marks.copy(), require_acyclic(graph), np.array([cause])
    if graph.kind != "pag":
        warn_unless_valid(marks, adjacency, "cpdag")
        marks[(marks == TAIL) & (marks.T == TAIL)] = CIRCLE
    if not closure(marks, adjacency, source, ANY_EDGE)[outcome]:
        return ()
    mag = mag_marks(marks, cause, len(marks))
    if mag is None:
        raise InputError("graph is not valid: its undirected edges form a cycle without a chord")
    ends = Ends(marks)
    for node in neighbours(adjacency, cause).tolist():
        is_child = marks[cause, node] == ARROW and marks[node, cause] == TAIL
        if is_child and (graph.kind != "pag" or is_visible(ends, cause, node)):
            mag[cause, node] = mag[node, cause] = 0
    passes = closure(mag, adjacency, np.array([cause, outcome]), TO_PARENTS) * np.uint8(
        ENTER | COLLIDER
    )
    passes[cause] = 0
    d_sep = reach(mag, adjacency, source, ANY_EDGE, passes, False)
    d_sep[cause] = False
    affected = relatives(
        marks, adjacency, source, TO_POSSIBLE_CHILDREN, [], definite=True, is_pdag=False
    )
    if mag[cause, outcome] or (affected & d_sep).any():
        return None
    return labels_where(graph.labels, d_sep)


def _observed_set(graph: Graph, cause: int, outcome: int) -> Labels | None:
    """If any observed set will do, the observed ancestors that x cannot affect will."""
    ends = np.array([cause, outcome])
    paths = CausalPaths.of(graph, ends[:1], ends[1:])
    chosen = paths.possible_ancestors(ends) & ~paths.possible_descendants(ends[:1])
    chosen[ends] = chosen[paths.unobserved] = False
    is_valid = paths.amenable and paths.blocked_by(chosen.nonzero()[0])
    return labels_where(graph.labels, chosen) if is_valid else None
