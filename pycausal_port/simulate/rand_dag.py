"""pcalg's ``randDAG``: a random undirected graph, oriented along a random order of its nodes."""

import math
from collections.abc import Callable
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from ..docstrings import documented
from ..errors import InputError, check_choice, check_count, check_number
from ..glossaries import DRAWS
from ..graphs.graph import Graph
from ..options import checked
from ..rng.stream import RRandom, Seed, as_stream
from . import networks
from .edges import Edges, check_bounds, check_nodes
from .power_law import power_law

Method: TypeAlias = Literal[
    "er", "regular", "watts", "bipartite", "barabasi", "geometric", "power", "interEr"
]
Weights: TypeAlias = tuple[float, float] | Callable[[int], Any]
_METHODS = get_args(Method)
# The defaults of par1 and par2; None where a method has no use for one.
_PARAMETERS: dict[str, tuple[Any, Any]] = {
    "watts": (0.5, None),
    "bipartite": (0.5, None),
    "barabasi": (1, None),
    "geometric": (2, "random"),
    "interEr": (2, 0.25),
}
_NETWORKS: dict[str, Callable[..., np.ndarray]] = {
    "regular": networks.regular,
    "watts": networks.small_world,
    "bipartite": networks.bipartite,
    "barabasi": networks.preferential_attachment,
    "power": power_law,
    "interEr": networks.islands,
}


@documented(DRAWS)
@checked
def rand_dag(
    n: int,
    d: float,
    method: Method = "er",
    par1: float | None = None,
    par2: float | str | None = None,
    dag: bool = True,
    weighted: bool = True,
    w_fun: Weights = (0.1, 1.0),
    *,
    rng: Seed = None,
) -> Graph:
    """A random graph on `n` nodes with about `d` neighbours each, from one of eight models.

    - "er": every pair is joined with the same probability.
    - "regular": every node has exactly `d` neighbours.
    - "watts": a ring whose edges' ends move with probability `par1` (0.5).
    - "bipartite": two sides, of which one has a share `par1` (0.5) of the nodes.
    - "barabasi": new nodes prefer old ones by their degree to the power `par1` (1).
    - "geometric": near points in a cube of dimension `par1` (2); with ``par2="geo"``, the weights
      fall with the distance.
    - "power": a connected graph whose degrees follow a power law.
    - "interEr": `par1` (2) islands, with `par2` (0.25) edges between them per edge within.

    Parameters
    ----------
    n
        The number of nodes.
    d
        The expected number of neighbours.
    method
        One of the models above.
    par1
        The model's first parameter; its default is in brackets above.
    par2
        The model's second parameter.
    dag
        If false, the edges are undirected.
    weighted
        Whether the edges get weights.
    w_fun
        The bounds of uniform weights, or a function from the number of edges to their weights.

    Returns
    -------
    Graph
        Its nodes are not in topological order. A seed gives R's graph for "er" and "geometric". For
        the others, which R leaves to igraph, it gives another graph from the same model.

    Raises
    ------
    InputError
        If a number is out of the model's range.

    References
    ----------
    ``pcalg::randDAG``.

    Examples
    --------
    >>> len(rand_dag(6, 2, "regular", rng=1).edges)
    6
    """
    count, degree = check_nodes("n", n), check_number("d", d, 0)
    parameters, stream = _parameters(method, par1, par2), as_stream(rng)
    weights = None
    if method == "er":
        pairs = networks.erdos_renyi(stream, count, degree)
    elif method == "geometric":
        check_choice("par2", parameters[1], ("geo", "random"))
        pairs, closeness = _geometric(stream, count, degree, check_count("par1", parameters[0], 1))
        weights = 0.1 + 0.9 * closeness if weighted and parameters[1] == "geo" else None
    else:
        joined = _NETWORKS[method](stream, count, degree, *parameters)
        pairs = np.sort(stream.positions(count)[joined], axis=1)
    if weighted and weights is None:
        weights = _weights(stream, w_fun, len(pairs))
    sources, targets = np.argsort(stream.positions(count))[pairs.T]
    return Edges(sources, targets, weights).to_graph(count, None, dag)


def _parameters(method: str, *given: Any) -> list[Any]:
    check_choice("method", method, _METHODS)
    defaults = _PARAMETERS.get(method, (None, None))
    parameters = []
    for name, value, default in zip(("par1", "par2"), given, defaults, strict=True):
        if default is not None:
            parameters.append(default if value is None else value)
        elif value is not None:
            raise InputError(f"{name} has no meaning for the method {method!r}")
    return parameters


def _geometric(
    stream: RRandom, count: int, degree: float, dimension: int
) -> tuple[np.ndarray, np.ndarray]:
    """The pairs within a radius that holds `degree` points, and how far inside it each lies."""
    from scipy.spatial import KDTree

    unit_ball = math.exp(math.log(math.pi) / 2 - math.lgamma(dimension / 2 + 1) / dimension)
    radius = (degree / (count - 1)) ** (1 / dimension) / unit_ball
    points = stream.runif(count * dimension).reshape(count, dimension)
    pairs = KDTree(points).query_pairs(radius, output_type="ndarray")
    pairs = pairs[np.lexsort(pairs.T)]
    return pairs, 1 - np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1) / radius


def _weights(stream: RRandom, w_fun: Weights, count: int) -> np.ndarray:
    if not callable(w_fun):
        if np.shape(w_fun) != (2,):
            raise InputError(f"w_fun must be a function or two bounds, not {w_fun!r}")
        return stream.runif(count, *check_bounds("w_fun[0]", w_fun[0], "w_fun[1]", w_fun[1]))
    weights = np.ravel(w_fun(count))
    if weights.dtype.kind not in "fiu" or len(weights) not in (1, count):
        raise InputError(f"w_fun must return {count} numbers, one for each edge")
    return np.resize(weights.astype(float), count)
