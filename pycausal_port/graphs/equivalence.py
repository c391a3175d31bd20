"""From a DAG to its equivalence class and back.

DAGs are equivalent when they share their skeleton and v-structures, which together are their
*pattern*. Meek's rules complete a pattern to the CPDAG. The way back is Dor and Tarsi's: take away,
one at a time, a node that can be made a sink without a new v-structure.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..compiled import kernel
from ..docstrings import documented
from ..glossaries import DRAWS, GRAPHS
from ..options import checked
from .adjacency import adjacency_of, is_directed
from .graph import Graph
from .marks import ARROW, TAIL
from .meek import apply_meek
from .order import as_graph, require_dag, require_pdag

if TYPE_CHECKING:
    from ..rng.stream import Seed


@dataclass(frozen=True)
class Extension:
    """A DAG on a PDAG's skeleton. Without `success`, it is a random one.

    Attributes
    ----------
    graph
        The DAG.
    success
        Whether it extends the PDAG.
    """

    graph: Graph
    success: bool


@documented(GRAPHS)
def dag2cpdag(dag: Graph) -> Graph:
    """The CPDAG of a DAG: an edge stays directed if all equivalent DAGs agree on it.

    Returns
    -------
    Graph
        The CPDAG.

    Raises
    ------
    InputError
        If the graph is no DAG.

    References
    ----------
    ``pcalg::dag2cpdag``.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> [str(edge) for edge in dag2cpdag(dag).edges]
    ['a -- b', 'b -- c']
    """
    dag = as_graph(dag, "dag")
    marks = essential_marks(dag.marks, require_dag(dag, "dag"))
    return Graph(marks, dag.labels, unobserved=dag.unobserved)


@documented(GRAPHS, DRAWS)
@checked
def pdag2dag(pdag: Graph, keep_vstruct: bool = True, *, rng: Seed = None) -> Extension:
    """Direct a PDAG's undirected edges without a cycle or, if `keep_vstruct`, a new v-structure.

    Where that cannot be done, the whole skeleton is directed along a random order from `rng`.

    Parameters
    ----------
    keep_vstruct
        Whether a new v-structure is ruled out.

    Returns
    -------
    Extension
        The DAG as `graph`, and `success`, which is false if it is a random one.

    Raises
    ------
    InputError
        If the graph is no PDAG.

    References
    ----------
    ``pcalg::pdag2dag``.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> bool(pdag2dag(dag2cpdag(dag)).success)
    True
    """
    pdag = as_graph(pdag, "pdag")
    require_pdag(pdag, "pdag")
    marks = pdag.marks.copy()
    success = extend(marks, adjacency_of(marks), bool(keep_vstruct))
    return Extension(
        Graph(
            marks if success else random_extension(marks, rng),
            pdag.labels,
            unobserved=pdag.unobserved,
        ),
        success,
    )


def random_extension(marks: np.ndarray, rng: Seed) -> np.ndarray:
    """The skeleton of `marks`, directed along a random order."""
    from ..rng.stream import as_stream

    rank = np.argsort(as_stream(rng).positions(len(marks)))
    return (marks != 0) * (np.int8(TAIL) - (rank[:, None] < rank))


def essential_marks(
    dag: np.ndarray, adjacency: np.ndarray, groups: np.ndarray | None = None
) -> np.ndarray:
    """The marks of a DAG's essential graph.

    An edge between nodes of different `groups` keeps its direction. With one group for each
    combination of intervention targets that a node belongs to, this is the interventional graph.
    """
    marks = dag.copy()
    reduce_to_pattern(marks, adjacency, np.zeros(len(dag), np.int64) if groups is None else groups)
    apply_meek(marks, adjacency)
    return marks


def is_cpdag(marks: np.ndarray, adjacency: np.ndarray) -> bool:
    """Whether these are the marks of some DAG's CPDAG."""
    dag = marks.copy()
    return extend(dag, adjacency, True) and np.array_equal(essential_marks(dag, adjacency), marks)


@kernel
def reduce_to_pattern(marks: np.ndarray, adjacency: np.ndarray, groups: np.ndarray) -> None:
    """Undirect, in place, the edges that are in no v-structure and join nodes of one group."""
    parents = np.empty(len(marks), np.int64)
    for node in range(len(marks)):
        count = 0
        for slot in range(adjacency[node], adjacency[node + 1]):
            if is_directed(marks, adjacency[slot], node):
                parents[count] = adjacency[slot]
                count += 1
        for i in range(count):
            parent = parents[i]
            keep = groups[parent] != groups[node]
            for j in range(count):
                if j != i and marks[parent, parents[j]] == 0:
                    keep = True
                    break
            if not keep:
                marks[parent, node] = TAIL


@kernel
def extend(marks: np.ndarray, adjacency: np.ndarray, keep_vstruct: bool) -> bool:
    """Direct undirected and conflicting edges in place, if a DAG comes of it. Returns whether."""
    rank = np.empty(len(marks), np.int64)
    for node in range(len(marks)):
        rank[node] = len(marks)
    settled = np.zeros(len(marks), np.bool_)
    success = take_sinks(marks, adjacency, keep_vstruct, rank, settled, 0)
    if success:
        direct_by_rank(marks, adjacency, rank)
    return success


@kernel
def take_sinks(
    marks: np.ndarray,
    adjacency: np.ndarray,
    keep_vstruct: bool | np.bool_,
    rank: np.ndarray,
    settled: np.ndarray,
    taken: int | np.int64,
) -> bool:
    """Go on taking away the first possible sink. Returns whether all nodes went.

    `rank` gets each node's turn, and holds the number of nodes for those still there. A `settled`
    node is gone, or is no sink until one of its neighbours goes.
    """
    # Nodes from `frontier` on await their first look, and `reopened` nodes before it another.
    node = frontier = reopened = 0
    while node < len(marks):
        following = node + 1
        if node == frontier:
            frontier += 1
        elif not settled[node]:
            reopened -= 1
        if not settled[node] and _can_be_sink(marks, adjacency, keep_vstruct, rank, node):
            rank[node] = taken
            taken += 1
            for slot in range(adjacency[node], adjacency[node + 1]):
                other = adjacency[slot]
                if rank[other] == len(marks) and settled[other]:
                    settled[other] = False
                    reopened += other < frontier
                    following = min(following, other)
        settled[node] = True
        node = following if reopened else frontier
    return bool(taken == len(marks))


@kernel
def direct_by_rank(marks: np.ndarray, adjacency: np.ndarray, rank: np.ndarray) -> None:
    """Point every edge at the end that was taken away first."""
    for a in range(len(marks)):
        for slot in range(adjacency[a], adjacency[a + 1]):
            b = adjacency[slot]
            marks[a, b] = ARROW if rank[b] < rank[a] else TAIL


@kernel
def _can_be_sink(
    marks: np.ndarray,
    adjacency: np.ndarray,
    keep_vstruct: bool | np.bool_,
    rank: np.ndarray,
    node: int,
) -> bool:
    # From the far end of the list, since the nodes that go first are at its start.
    slots = range(adjacency[node + 1] - 1, adjacency[node] - 1, -1)
    for slot in slots:
        neighbour = adjacency[slot]
        if rank[neighbour] < len(marks) or is_directed(marks, neighbour, node):
            continue
        if is_directed(marks, node, neighbour):
            return False
        if keep_vstruct:
            for other_slot in slots:
                other = adjacency[other_slot]
                if (
                    marks[neighbour, other] == 0
                    and other != neighbour
                    and rank[other] == len(marks)
                ):
                    return False
    return True
