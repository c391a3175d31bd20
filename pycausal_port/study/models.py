"""The random linear models that a study draws its data from."""

import math
from collections.abc import Sequence

import numpy as np

from ..errors import InputError, check_choice, check_count, check_number
from ..graphs.graph import Graph
from ..graphs.marks import Kind, marks_from_arcs
from ..rng.stream import Seed, as_generator

WEIGHTS = ("unit", "random")
# Feedback in a drawn model is damped until each round shrinks a change at least this much.
LARGEST_GAIN = 0.8


def connected_graph(
    variables: int,
    density: float,
    *,
    weights: str = "unit",
    reciprocal: float = 0.0,
    seed: "Seed | Sequence[int]" = None,
) -> Graph:
    """A connected random graph with weights, acyclic unless `reciprocal` is positive.

    Parameters
    ----------
    variables
        The number of variables, p.
    density
        It has ``density * p * (p - 1)`` edges, rounded down, and at least p - 1, so 0.5 joins every
        pair.
    weights
        "unit", or "random": 0.5 to 1 in size, with either sign.
    reciprocal
        The share of the edges that also get an edge back, whose weight is halved until the system
        is stable.
    seed
        Any source of randomness.

    Returns
    -------
    Graph
        Its causal order is not that of the variables.

    Raises
    ------
    InputError
        If a number is out of its range.

    Examples
    --------
    >>> len(connected_graph(4, 0.5, seed=1).edges)
    6
    """
    count = check_count("variables", variables, 2)
    density = check_number("density", density, 0, 0.5)
    reciprocal = check_number("reciprocal", reciprocal, 0, 1)
    check_choice("weights", weights, WEIGHTS)
    rng = as_generator(seed)

    edges = max(count - 1, math.floor(round(density * count * (count - 1), 9)))
    joined = _random_tree(count, rng)
    free = np.flatnonzero(np.triu(~joined, 1))
    joined.flat[rng.choice(free, edges - (count - 1), replace=False)] = True
    returned = np.zeros_like(joined)
    returned.flat[rng.choice(np.flatnonzero(joined), round(reciprocal * edges), False)] = True

    sizes = np.ones(joined.shape)
    if weights == "random":
        sizes = rng.uniform(0.5, 1, joined.shape) * rng.choice([-1, 1], joined.shape)
    forward, back = sizes * joined, sizes * returned.T
    while back.any() and feedback_gain(forward + back) > LARGEST_GAIN:
        back /= 2
    order = rng.permutation(count)
    matrix = (forward + back)[np.ix_(order, order)]
    kind: Kind = "digraph" if back.any() else "pdag"
    return Graph(marks_from_arcs(matrix, kind), None, kind, matrix)


def model_weights(graph: Graph) -> np.ndarray:
    """The coefficients of a graph's linear model, at [a, b] for a -> b. They default to 1."""
    if not isinstance(graph, Graph) or len(graph.labels) < 2:
        raise InputError("graph must be a Graph of at least two variables")
    if ((graph.marks != 0) != (graph.directed | graph.directed.T)).any():
        raise InputError("graph: every edge must be directed; for feedback, use kind='digraph'")
    if graph.unobserved or graph.bows:
        raise InputError("graph: a study observes every variable; `confounders` adds hidden ones")
    weights = graph.directed.astype(float) if graph.weights is None else graph.weights
    if (gain := feedback_gain(weights)) > 1 - 1e-9:
        raise InputError(
            f"graph: its feedback never settles (the weights' spectral radius is {gain:.3g}); "
            "give the edges on its cycles smaller weights"
        )
    return weights


def feedback_gain(weights: np.ndarray) -> float:
    return float(np.abs(np.linalg.eigvals(weights)).max())


def _random_tree(count: int, rng: np.random.Generator) -> np.ndarray:
    """A uniform spanning tree in the upper triangle: the first entries of a random walk."""
    joined = np.zeros((count, count), bool)
    visited = [int(rng.integers(count))]
    for new in rng.permutation(np.delete(np.arange(count), visited[0])):
        # The walk leaves from the newest node unless it first wanders among the visited ones.
        old = visited[min(int(rng.integers(count)), len(visited) - 1)]
        joined[min(old, new), max(old, new)] = True
        visited.append(new)
    return joined
