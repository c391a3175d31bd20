"""Valid DAGs, CPDAGs and maximally oriented PDAGs, and the background knowledge that links them."""

import warnings
from typing import Literal, TypeAlias, get_args

import numpy as np

from ..docstrings import documented
from ..errors import InputError, check_choice
from ..glossaries import GRAPHS
from ..inputs import Variables
from ..labels import positions
from ..options import checked
from .adjacency import adjacency_of, undirect_conflicts
from .equivalence import extend, is_cpdag
from .graph import Graph
from .marks import ARROW, TAIL
from .meek import apply_meek
from .order import all_directed, as_graph, find_cycle, require_acyclic, require_pdag

GraphType: TypeAlias = Literal["pdag", "cpdag", "dag"]
GRAPH_TYPES = get_args(GraphType)


def is_valid_graph(graph: Graph, type: GraphType = "pdag") -> bool:
    """Whether a graph is a DAG, the CPDAG of one, or a maximally oriented PDAG.

    The last is a CPDAG with background knowledge and all that follows from it. DAGs and CPDAGs
    are of that type too.

    Parameters
    ----------
    graph
        The graph to check.
    type
        "dag", "cpdag" or "pdag".

    Returns
    -------
    bool
        Whether the graph is of that type.

    Raises
    ------
    InputError
        If `type` is none of these.

    References
    ----------
    ``pcalg::isValidGraph``.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> is_valid_graph(dag, "cpdag")
    False
    """
    graph = as_graph(graph)
    check_choice("type", type, GRAPH_TYPES)
    adjacency = adjacency_of(graph.marks)
    if graph.bows or (graph.kind != "pdag" and not all_directed(graph.marks, adjacency)):
        return False
    return is_valid(graph.marks, adjacency, type)


@documented(GRAPHS)
@checked
def add_bg_knowledge(
    pdag: Graph,
    x: "Variables | None" = None,
    y: "Variables | None" = None,
    check_input: bool = True,
) -> Graph | None:
    """Orient each x[i] -> y[i] and all that follows. None if no DAG of the class has these edges.

    With `check_input=False` and no edges, this applies Meek's rules to any PDAG.

    Parameters
    ----------
    x
        The tails of the known edges.
    y
        Their heads, in the same order.
    check_input
        Whether to refuse a graph that is not a valid PDAG.

    Returns
    -------
    Graph or None
        The maximally oriented PDAG, or None if no DAG of the class has these edges.

    Raises
    ------
    InputError
        If `x` and `y` do not pair up, or the graph is not maximally oriented.

    References
    ----------
    ``pcalg::addBgKnowledge``.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> add_bg_knowledge(dag2cpdag(dag), "a", "b") == dag
    True
    """
    pdag = as_graph(pdag, "pdag")
    require_pdag(pdag, "pdag")
    tails, heads = positions(pdag.labels, x, "x"), positions(pdag.labels, y, "y")
    if len(tails) != len(heads):
        raise InputError(f"x has {len(tails)} variables and y has {len(heads)}; they must pair up")
    adjacency = require_valid_pdag(pdag, "pdag") if check_input else adjacency_of(pdag.marks)
    marks = pdag.marks.copy()
    if apply_meek(marks, adjacency) and tails:
        raise InputError(
            "pdag is not maximally oriented; add_bg_knowledge(pdag, check_input=False) makes it so"
        )
    for tail, head in zip(tails, heads, strict=True):
        if not impose(marks, adjacency, tail, head):
            return None
    return Graph(marks, pdag.labels, unobserved=pdag.unobserved)


def impose(marks: np.ndarray, adjacency: np.ndarray, tail: int, head: int) -> bool:
    """Orient tail -> head and all that follows, in place. Returns whether the edge allows it."""
    if marks[head, tail] != TAIL:
        return False
    if marks[tail, head] == TAIL:
        marks[tail, head] = ARROW
        apply_meek(marks, adjacency)
    return True


def is_valid(marks: np.ndarray, adjacency: np.ndarray, type: GraphType) -> bool:
    if type == "dag":
        return all_directed(marks, adjacency) and not find_cycle(marks, adjacency)
    if type == "cpdag":
        return is_cpdag(marks, adjacency)
    marks = marks.copy()
    changed = undirect_conflicts(marks, adjacency) or apply_meek(marks, adjacency)
    return not changed and extend(marks, adjacency, True)


def require_valid_pdag(graph: Graph, name: str = "graph") -> np.ndarray:
    """Refuse all but a DAG, a CPDAG or a maximally oriented PDAG. Returns the adjacency lists."""
    require_pdag(graph, name)
    adjacency = require_acyclic(graph, name)
    if not is_valid(graph.marks, adjacency, "pdag"):
        raise invalid_pdag(graph.marks, adjacency, name)
    return adjacency


def invalid_pdag(marks: np.ndarray, adjacency: np.ndarray, name: str = "graph") -> InputError:
    marks = marks.copy()
    if undirect_conflicts(marks, adjacency):
        cause = "it has conflicting edges"
    elif extend(marks, adjacency, True):
        cause = "Meek's rules orient more edges; add_bg_knowledge(..., check_input=False) does that"
    else:
        cause = "directing its undirected edges always makes a cycle or a new v-structure"
    return InputError(f"{name} is not a valid DAG, CPDAG or PDAG: {cause}")


def warn_unless_valid(marks: np.ndarray, adjacency: np.ndarray, type: GraphType) -> None:
    """For acyclic graphs. A DAG passes for any type, since it leaves nothing open."""
    if not (all_directed(marks, adjacency) or is_valid(marks, adjacency, type)):
        message = f"the graph is not a valid {type.upper()}, so the result may fit no DAG"
        warnings.warn(message, stacklevel=3)
