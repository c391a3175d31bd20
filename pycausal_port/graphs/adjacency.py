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
