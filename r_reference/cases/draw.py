"""Seeded choices, graphs and data for generators. Nothing here comes from a port."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from ..values import Labelled, RObject

Item = TypeVar("Item")


class Draw:
    """The source of a case's randomness.

    Generators take their sizes from `variables` and `rows`, so that the same generator gives small
    fixtures to ship and smaller and smaller cases to a shrinker. A `hard` draw has a dense graph,
    few rows or nearly collinear columns.
    """

    def __init__(
        self,
        seed: object,
        most_variables: int = 10**6,
        most_rows: int = 10**9,
        hard: bool = False,
    ) -> None:
        text = repr(seed).encode()
        self.rng = np.random.default_rng([zlib.crc32(text), *text])
        self.most_variables, self.most_rows, self.hard = most_variables, most_rows, hard

    def integer(self, low: int, high: int) -> int:
        """Both ends are included."""
        return int(self.rng.integers(low, high + 1))

    def chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)

    def choice(self, items: Sequence[Item]) -> Item:
        return items[self.integer(0, len(items) - 1)]

    def options(self, choices: Mapping[str, Sequence[Any]], chance: float = 0.35) -> dict[str, Any]:
        """Some of the options, each with one of its values. The rest keep R's defaults."""
        return {
            name: self.choice(values) for name, values in choices.items() if self.chance(chance)
        }

    def variables(self, low: int, high: int) -> int:
        return self.integer(low, max(low, min(high, self.most_variables)))

    def rows(self, low: int, high: int) -> int:
        high = max(low, min(high, self.most_rows))
        return self.integer(low, min(high, 2 * low) if self.hard and self.chance(0.4) else high)

    def indices(self, count: int, size: int) -> np.ndarray:
        """`size` distinct 1-based indices up to `count`, in random order."""
        return self.rng.permutation(count)[:size] + 1

    def dag(self, count: int, degree: float = 2.5, shuffle: bool = True) -> np.ndarray:
        """Weights of a random DAG, at [a, b] for a -> b."""
        if self.hard and self.chance(0.5):
            degree *= 2
        edges = np.triu(self.rng.random((count, count)) < degree / max(count - 1, 1), 1)
        weights = edges * self.rng.uniform(0.3, 1, edges.shape).round(2)
        weights = np.where(edges & (self.rng.random(edges.shape) < 0.3), -weights, weights)
        order = self.rng.permutation(count) if shuffle else np.arange(count)
        return weights[np.ix_(order, order)]

    def gaussian(self, weights: np.ndarray, rows: int) -> np.ndarray:
        """Rows of the linear model with these weights."""
        noise = self.rng.standard_normal((rows, len(weights)))
        children = np.flatnonzero(weights.any(axis=0))
        if self.hard and len(children) and self.chance(0.4):
            noise[:, self.choice(children.tolist())] *= 0.03
        return propagate(noise, weights)


def propagate(noise: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return noise @ np.linalg.inv(np.eye(len(weights)) - weights)


def covariance_of(weights: np.ndarray) -> np.ndarray:
    """The linear model's covariance when every noise has variance 1."""
    effects = propagate(np.eye(len(weights)), weights)
    return effects.T @ effects


def names(count: int) -> list[str]:
    return [f"v{number}" for number in range(1, count + 1)]


def labelled_square(matrix: np.ndarray) -> Labelled:
    return Labelled(matrix, 2 * [names(len(matrix))])


def graph_nel(from_to: np.ndarray, nodes: Sequence[str] | None = None) -> RObject:
    """A directed graphNEL. An edge both ways is pcalg's undirected edge."""
    nodes = names(len(from_to)) if nodes is None else nodes
    weights = from_to.astype(int) if from_to.dtype == bool else from_to
    return RObject("graph", {"nodes": np.array(nodes), "from_to": weights, "directed": True})
