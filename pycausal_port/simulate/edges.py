"""Graphs as lists of weighted edges, the form in which they are drawn and simulated from."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from ..errors import InputError, check_count, check_number
from ..graphs.graph import Graph
from ..graphs.marks import ARROW, TAIL
from ..labels import Label

# A graph's matrix of weights takes 3.2 GB at this limit.
MOST_NODES = 20_000
# Multiplications between two returns to Python, which can then notice Ctrl-C.
_SLICE = 10**8


class Edges(NamedTuple):
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray | None

    @classmethod
    def of(cls, dag: Graph) -> "Edges":
        """The directed edges, ordered by source."""
        sources, targets = np.divmod(np.flatnonzero(dag.marks == ARROW), len(dag.labels))
        return cls(sources, targets, None if dag.weights is None else dag.weights[sources, targets])

    def take(self, chosen: np.ndarray | slice) -> "Edges":
        weights = None if self.weights is None else self.weights[chosen]
        return Edges(self.sources[chosen], self.targets[chosen], weights)

    def to_graph(self, count: int, labels: Iterable[Label] | None, directed: bool = True) -> Graph:
        """Without `labels`, the nodes are named "1", "2" and so on, as in R."""
        marks, matrix = np.zeros((count, count), np.int8), None
        marks[self.targets, self.sources] = TAIL
        marks[self.sources, self.targets] = ARROW if directed else TAIL
        if self.weights is not None:
            matrix = np.zeros((count, count))
            matrix[self.sources, self.targets] = self.weights
            if not directed:
                matrix[self.targets, self.sources] = self.weights
        names = map(str, range(1, count + 1)) if labels is None else labels
        return Graph(marks, names, "pdag", matrix)

    def propagate(self, values: np.ndarray) -> None:
        """Turn noise into data in place, with one row per node.

        The edges into a node must stand together, and before those out of it.
        """
        step = _SLICE // max(values.shape[1], 1) + 1
        for start in range(0, len(self.sources), step):
            sources, targets, weights = self.take(slice(start, start + step))
            weights = np.ones(len(sources)) if weights is None else weights
            _add_parents(values, sources, targets, weights)


def check_nodes(name: str, value: object) -> int:
    if (count := check_count(name, value, 2)) > MOST_NODES:
        raise InputError(f"{name}: a graph can have at most {MOST_NODES:,} nodes, not {count:,}")
    return count


def check_bounds(low_name: str, low: object, high_name: str, high: object) -> tuple[float, float]:
    least = check_number(low_name, low)
    return least, check_number(high_name, high, least)


@kernel
def _add_parents(
    values: np.ndarray, sources: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> None:
    """The noise is added last, as in R, so that the data are R's to the last bit."""
    total = np.zeros(values.shape[1])
    for edge in range(len(sources)):
        parent, child, weight = values[sources[edge]], values[targets[edge]], weights[edge]
        if edge + 1 < len(targets) and targets[edge + 1] == targets[edge]:
            for i in range(len(child)):
                total[i] += weight * parent[i]
        else:
            for i in range(len(child)):
                child[i] += total[i] + weight * parent[i]
                total[i] = 0
