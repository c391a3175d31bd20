"""Neighbour lists, so that a kernel's work grows with a graph's edges and not with its matrix.

All the lists lie in one array. The neighbours of v are ``adjacency[adjacency[v]:adjacency[v + 1]]``
in ascending order, and a position in that range (a *slot*) names one direction of one edge.
Orienting edges leaves the lists valid, and so does deleting them from the marks.
"""

import numpy as np

from ..compiled import kernel
from .marks import ARROW, TAIL


@kernel
def adjacency_of(marks: np.ndarray) -> np.ndarray:
    count = len(marks)
    size = count + 1
    for a in range(count):
        for b in range(count):
            size += marks[a, b] != 0
    adjacency = np.empty(size, np.int64)
    slot = count + 1
    for a in range(count):
        adjacency[a] = slot
        for b in range(count):
            if marks[a, b]:
                adjacency[slot] = b
                slot += 1
    adjacency[count] = slot
    return adjacency


@kernel
def is_directed(marks: np.ndarray, a: int, b: int) -> bool:
    """Whether a -> b."""
    return (marks[a, b] == ARROW) & (marks[b, a] == TAIL)


@kernel
def is_undirected(marks: np.ndarray, a: int, b: int) -> bool:
    return (marks[a, b] == TAIL) & (marks[b, a] == TAIL)


@kernel
def undirect_conflicts(marks: np.ndarray, adjacency: np.ndarray) -> bool:
    """Turn each a <-> b into a -- b, in place. Returns whether there was any."""
    found = False
    for a in range(len(marks)):
        for slot in range(adjacency[a], adjacency[a + 1]):
            b = adjacency[slot]
            if marks[a, b] == ARROW and marks[b, a] == ARROW:
                marks[a, b] = marks[b, a] = TAIL
                found = True
    return found


def neighbours(adjacency: np.ndarray, node: int) -> np.ndarray:
    return adjacency[adjacency[node] : adjacency[node + 1]]


def parents_and_siblings(
    marks: np.ndarray, adjacency: np.ndarray, node: int
) -> tuple[list[int], list[int]]:
    """In a PDAG, the nodes with an edge into this one, and those with an undirected edge to it."""
    parents: list[int] = []
    siblings: list[int] = []
    for other in neighbours(adjacency, node).tolist():
        if marks.item(node, other) == TAIL:
            (parents if marks.item(other, node) == ARROW else siblings).append(other)
    return parents, siblings
