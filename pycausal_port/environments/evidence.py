"""How much a score speaks for each edge of a DAG, and for its direction."""

from typing import NamedTuple

import numpy as np

from ..graphs.graph import Graph
from ..score.base import Score

# In nats, the evidence that directs an edge: odds of 20 to 1.
DIRECTED = 3.0
# In simulations, shapes that misled had at most about this many times the misfit for evidence.
_MISLEADING = 5.0


class Evidence(NamedTuple):
    """In nats: for an edge between two variables, and at [a, b] for a -> b against b -> a."""

    edge: np.ndarray
    direction: np.ndarray

    def log_odds(self, graph: Graph) -> np.ndarray:
        """For each arrow. A direction that the rest of the graph implies counts as settled."""
        direction = np.where(graph.directed, np.maximum(self.direction, DIRECTED), self.direction)
        direction = np.where(graph.directed.T, -direction.T, direction)
        odds = -np.logaddexp(np.logaddexp(-self.edge, -direction), -self.edge - direction)
        odds = np.where(graph.marks != 0, odds, np.minimum(self.edge, 0) - DIRECTED)
        np.fill_diagonal(odds, np.inf)
        np.fill_diagonal(odds, odds.min() - 1)
        return odds


def discounted(shaped: np.ndarray, plain: np.ndarray, misfits: np.ndarray) -> np.ndarray:
    """The evidence for directions, less what a model that fits neither way could have made of it.

    `plain` is the evidence without curves and shapes, which misleads less readily.
    """
    ahead = np.maximum(shaped - _MISLEADING * misfits, np.minimum(shaped, plain) - misfits).clip(0)
    return ahead - ahead.T


def weigh(score: Score, arcs: np.ndarray) -> Evidence:
    """An edge is compared with its reverse as if the head's other parents were the tail's too."""
    _, _, data, _, toggles = score.gains()
    assert toggles is not None
    gains, unused, direction = np.empty(arcs.shape), np.empty(len(arcs)), np.zeros(arcs.shape)
    for head, column in enumerate(arcs.T):
        parents = np.flatnonzero(column)
        own = toggles(data, head, parents, gains[head])
        for tail in parents.tolist():
            others = parents[parents != tail]
            direction[tail, head] = (
                own
                - toggles(data, head, others, unused)
                - toggles(data, tail, np.append(others, head), unused)
                + toggles(data, tail, others, unused)
            )
    edge = np.where(arcs, -gains.T, np.where(arcs.T, -gains, np.minimum(gains, gains.T)))
    np.fill_diagonal(edge, 0)
    return Evidence(np.nan_to_num(edge, posinf=0), np.nan_to_num(direction - direction.T))
