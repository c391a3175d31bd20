"""Topological order, and the refusal of graphs that are not what a function needs."""

import numpy as np

from ..compiled import kernel
from ..errors import InputError
from .adjacency import adjacency_of, is_directed
from .graph import Edge, Graph
from .marks import ARROW, TAIL


@kernel
def sort_topologically(marks: np.ndarray, adjacency: np.ndarray) -> np.ndarray:
    """The nodes, parents first. Those on or below a directed cycle are left out."""
    waiting = np.zeros(len(marks), np.int64)
    order = np.empty(len(marks), np.int64)
    end = 0
    for node in range(len(marks)):
        for slot in range(adjacency[node], adjacency[node + 1]):
            waiting[node] += is_directed(marks, adjacency[slot], node)
        if waiting[node] == 0:
            order[end] = node
            end += 1
    head = 0
    while head < end:
        node = order[head]
        head += 1
        for slot in range(adjacency[node], adjacency[node + 1]):
            child = adjacency[slot]
            if is_directed(marks, node, child):
                waiting[child] -= 1
                if waiting[child] == 0:
                    order[end] = child
                    end += 1
    return order[:end]


def find_cycle(marks: np.ndarray, adjacency: np.ndarray) -> list[int]:
    """The nodes of one directed cycle in their order, or an empty list."""
    order = sort_topologically(marks, adjacency)
    if len(order) == len(marks):
        return []
    # Every unsorted node has an unsorted parent, so going up must come round.
    unsorted = np.ones(len(marks), bool)
    unsorted[order] = False
    trail: dict[int, int] = {}
    node = int(unsorted.argmax())
    while node not in trail:
        trail[node] = len(trail)
        node = int((unsorted & (marks[:, node] == ARROW) & (marks[node] == TAIL)).argmax())
    return [node, *reversed(list(trail)[trail[node] + 1 :])]


def as_graph(graph: object, name: str = "graph") -> Graph:
    """A Graph, or the graph of a result that has one."""
    found = getattr(graph, "graph", graph)
    if not isinstance(found, Graph):
        raise InputError(
            f"{name} must be a Graph, not {type(graph).__name__}; "
            "Graph.from_matrix and Graph.from_edges build one"
        )
    return found


def require_acyclic(graph: Graph, name: str = "graph") -> np.ndarray:
    """Refuse a directed cycle, by name. Returns the adjacency lists."""
    marks, adjacency = graph.marks, adjacency_of(graph.marks)
    cycle = find_cycle(marks, adjacency)
    if graph.kind == "digraph" and (mutual := (marks == ARROW) & (marks.T == ARROW)).any():
        cycle = np.argwhere(mutual)[0].tolist()
    if cycle:
        path = " -> ".join(str(graph.labels[node]) for node in [*cycle, cycle[0]])
        raise InputError(f"{name} has a directed cycle: {path}")
    return adjacency


def require_dag(graph: Graph, name: str = "graph") -> np.ndarray:
    """Refuse anything but a DAG. Returns the adjacency lists."""
    adjacency = require_acyclic(graph, name)
    if graph.bows or not all_directed(graph.marks, adjacency):
        raise InputError(f"{name} must be a DAG, but it has the edge {_first_undirected(graph)}")
    return adjacency


def require_pdag(graph: Graph, name: str = "graph") -> None:
    """Refuse the edges of a MAG or PAG, and of a digraph, that a PDAG would misread."""
    if graph.kind == "digraph":
        require_acyclic(graph, name)
    elif graph.kind == "pag" and (edge := _first_undirected(graph)):
        raise InputError(f"{name} must be a DAG, CPDAG or PDAG, but it is a PAG with {edge}")
    elif graph.kind == "admg" and (edge := _first_undirected(graph)):
        raise InputError(
            f"{name} must be a DAG, CPDAG or PDAG, but it has the hidden common cause {edge}"
        )


def topological_order(dag: Graph, name: str = "graph") -> np.ndarray:
    """The positions of a DAG's nodes, parents first."""
    return sort_topologically(dag.marks, require_dag(dag, name))


@kernel
def all_directed(marks: np.ndarray, adjacency: np.ndarray) -> bool:
    for a in range(len(marks)):
        for slot in range(adjacency[a], adjacency[a + 1]):
            b = adjacency[slot]
            if not (is_directed(marks, a, b) or is_directed(marks, b, a)):
                return False
    return True


def _first_undirected(graph: Graph) -> Edge | None:
    return next((edge for edge in graph.edges if edge.symbol != "->"), None)
