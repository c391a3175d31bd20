"""pcalg's ``randomDAG`` and ``rmvDAG``: a DAG in topological order, and data from it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

import numpy as np

from ..compiled import kernel
from ..data import numeric_table
from ..docstrings import documented
from ..errors import InputError, check_choice, check_count, check_number
from ..glossaries import DRAWS
from ..graphs.graph import Graph
from ..graphs.order import as_graph, require_dag
from ..inputs import Matrix
from ..labels import Label
from ..options import checked
from ..rng.binomial import binomial
from ..rng.continuous import fill_student
from ..rng.sampling import shuffled, without_replacement
from ..rng.stream import RRandom, Seed, as_stream
from ..rng.twister import fill_uniform
from .edges import Edges, check_bounds, check_nodes

if TYPE_CHECKING:
    import pandas as pd

ErrorDistribution: TypeAlias = Literal["normal", "cauchy", "t4", "mix", "mixt3", "mixN100"]
_ERROR_DISTRIBUTIONS = get_args(ErrorDistribution)
# Draws between two returns to Python, which can then notice Ctrl-C.
_SLICE = 2**20


@documented(DRAWS)
@checked
def random_dag(
    n: int,
    prob: float,
    l_b: float = 0.1,
    u_b: float = 1.0,
    labels: Iterable[Label] | None = None,
    *,
    back_compatible: bool = False,
    rng: Seed = None,
) -> Graph:
    """A random DAG on `n` nodes, each of which points to each later one with probability `prob`.

    Parameters
    ----------
    n
        The number of nodes.
    prob
        The chance of each edge.
    l_b
        The lower bound of the uniform weights.
    u_b
        Their upper bound.
    labels
        The nodes' names; by default R's: "1", "2" and so on.
    back_compatible
        Deal each node's weights to its children in ascending order, which is the graph that R's
        ``rmvDAG(back.compatible=TRUE)`` takes its data from.

    Returns
    -------
    Graph
        A weighted DAG in topological order.

    Raises
    ------
    InputError
        If a number is out of its range.

    References
    ----------
    ``pcalg::randomDAG``.

    Examples
    --------
    >>> len(random_dag(4, 1.0, rng=1).edges)
    6
    """
    count, prob = check_nodes("n", n), check_number("prob", prob, 0, 1)
    low, high = check_bounds("l_b", l_b, "u_b", u_b)
    state = as_stream(rng).state
    children, weights = zip(
        *(_draw_children(state, count - 1 - node, prob, low, high) for node in range(count - 1)),
        strict=True,
    )
    sources = np.repeat(np.arange(count - 1), [len(some) for some in children])
    steps = np.concatenate([np.sort(some) for some in children] if back_compatible else children)
    return Edges(sources, sources + 1 + steps, np.concatenate(weights)).to_graph(count, labels)


@kernel
def _draw_children(
    state: np.ndarray, later: int, prob: float, low: float, high: float
) -> tuple[np.ndarray, np.ndarray]:
    """Positions among the later nodes, and weights. R does not draw from a choice of one."""
    size = binomial(state, later, prob)
    children = without_replacement(state, later, size) if later > 1 else np.zeros(size, np.int64)
    weights = np.empty(size)
    fill_uniform(state, weights, low, high)
    return children, weights


@documented(DRAWS)
@checked
def rmv_dag(
    n: int,
    dag: Graph,
    err_dist: ErrorDistribution = "normal",
    mix: float = 0.1,
    err_mat: Matrix | None = None,
    use_node_names: bool = True,
    *,
    rng: Seed = None,
) -> pd.DataFrame | np.ndarray:
    """`n` rows from the linear model on a DAG whose nodes are in topological order.

    Parameters
    ----------
    n
        The number of rows.
    dag
        A weighted DAG in topological order.
    err_dist
        "normal", "cauchy" or "t4"; or normal errors with outliers that are Cauchy ("mix"), t with 3
        degrees of freedom ("mixt3") or normal with variance 100 ("mixN100").
    mix
        The share of outliers in the mixtures.
    err_mat
        The errors themselves, one column per node in the graph's order.
    use_node_names
        If false, the result is an array.

    Returns
    -------
    pandas.DataFrame or numpy.ndarray
        A column for each node.

    Raises
    ------
    InputError
        If the nodes are not in topological order, or `err_mat` has another shape.

    References
    ----------
    ``pcalg::rmvDAG``.

    Examples
    --------
    >>> rmv_dag(10, random_dag(4, 0.5, rng=1), "t4", rng=1).shape
    (10, 4)
    """
    rows, dag = check_count("n", n), as_graph(dag, "dag")
    check_choice("err_dist", err_dist, _ERROR_DISTRIBUTIONS)
    edges, count, mix = _ordered_edges(dag), len(dag.labels), check_number("mix", mix, 0, 1)
    if err_mat is not None:
        values = _given_errors(err_mat, rows, count)
    elif err_dist.startswith("mix"):
        outliers = round(mix * rows * count)
        values = _mixed_errors(as_stream(rng), err_dist, rows * count, outliers)
    else:
        values = _errors(as_stream(rng), err_dist, rows * count)
    values = values.reshape(count, rows)
    edges.propagate(values)
    if not use_node_names:
        return values.T
    import pandas as pd

    return pd.DataFrame(values.T, columns=list(dag.labels), copy=False)


def _ordered_edges(dag: Graph) -> Edges:
    require_dag(dag, "dag")
    edges = Edges.of(dag)
    if (backward := edges.sources > edges.targets).any():
        source, target = (dag.labels[ends[backward][0]] for ends in (edges.sources, edges.targets))
        raise InputError(
            f"dag must be in topological order, but {source!r} comes after its child {target!r}; "
            "GaussParDAG(dag).simulate(n) takes any order"
        )
    return edges.take(np.argsort(edges.targets, kind="stable"))


def _given_errors(err_mat: Any, rows: int, count: int) -> np.ndarray:
    values, _ = numeric_table(err_mat, "err_mat", least_rows=1, allow_constant=True)
    if values.shape != (rows, count):
        raise InputError(f"err_mat must have the shape {(rows, count)}, not {values.shape}")
    return values.T.copy()


def _errors(stream: RRandom, err_dist: str, size: int) -> np.ndarray:
    """The errors of a pure distribution, or the outliers of a mixture."""
    if err_dist in ("normal", "mixN100"):
        return stream.rnorm(size, sd=1.0 if err_dist == "normal" else 10.0)
    if err_dist in ("cauchy", "mix"):
        angles = stream.runif(size, 0, np.pi)
        return np.tan(angles, out=angles)
    values = np.empty(size)
    for start in range(0, size, _SLICE):
        fill_student(stream.state, values[start : start + _SLICE], 4.0 if err_dist == "t4" else 3.0)
    return values


def _mixed_errors(stream: RRandom, err_dist: str, size: int, outliers: int) -> np.ndarray:
    wild = _errors(stream, err_dist, outliers)
    return shuffled(stream.state, np.concatenate([stream.rnorm(size - outliers), wild]))
