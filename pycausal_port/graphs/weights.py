"""A weighted graph's matrices, and what follows from reading it as a linear model."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..compiled import kernel
from ..data import labelled_matrix
from ..labels import Label
from ..options import checked
from .graph import Graph
from .order import as_graph, require_dag, sort_topologically

if TYPE_CHECKING:
    import pandas as pd


@checked
def wgt_matrix(graph: Graph, transpose: bool = True) -> pd.DataFrame:
    """The weight of a -> b at [b, a], or at [a, b] without `transpose`.

    Parameters
    ----------
    graph
        A graph with weights.
    transpose
        Whether the rows are the edges' heads, as in pcalg.

    Returns
    -------
    pandas.DataFrame
        The weights, and 0 where there is no edge.

    Raises
    ------
    InputError
        If `graph` is not a `Graph` or a result with one.

    References
    ----------
    ``pcalg::wgtMatrix``.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")], weights=[2, 3])
    >>> float(wgt_matrix(dag).loc["b", "a"])
    2.0
    """
    graph = as_graph(graph)
    weights = graph.to_array("from_to")
    return labelled_matrix(weights.T if transpose else weights, graph.labels)


def true_cov(dag: Graph) -> pd.DataFrame:
    """The covariance of a weighted DAG's linear model, in which every noise has variance 1.

    Parameters
    ----------
    dag
        A DAG with weights.

    Returns
    -------
    pandas.DataFrame
        The covariance matrix, by label.

    Raises
    ------
    InputError
        If the graph is no DAG.

    References
    ----------
    ``pcalg::trueCov``.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")], weights=[2, 3])
    >>> float(true_cov(dag).loc["b", "b"])
    5.0
    """
    dag = as_graph(dag, "dag")
    covariance = np.zeros(dag.marks.shape)
    _fill_covariance(*_linear_model(dag), covariance)
    return labelled_matrix(covariance, dag.labels)


def causal_effect(dag: Graph, y: Label, x: Label) -> float:
    """The total effect of x on y in a weighted DAG. As in pcalg, y comes first.

    Parameters
    ----------
    dag
        A DAG with weights.
    y
        The outcome.
    x
        The cause.

    Returns
    -------
    float
        The sum, over the directed paths from x to y, of the product of their weights.

    Raises
    ------
    InputError
        If a variable is unknown, or the graph is no DAG.

    References
    ----------
    ``pcalg::causalEffect``.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")], weights=[2, 3])
    >>> float(causal_effect(dag, "c", "a"))
    6.0
    """
    dag = as_graph(dag, "dag")
    return _total_effect(*_linear_model(dag), dag.index(x, "x"), dag.index(y, "y"))


def _linear_model(dag: Graph) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Adjacency lists, the weight of the edge from each slot's neighbour, and a causal order."""
    adjacency, count = require_dag(dag, "dag"), len(dag.labels)
    into = np.repeat(np.arange(count), adjacency[1 : count + 1] - adjacency[:count])
    weights = np.zeros(len(adjacency))
    matrix = dag.directed if dag.weights is None else dag.weights
    weights[count + 1 :] = matrix[adjacency[count + 1 :], into]
    return adjacency, weights, sort_topologically(dag.marks, adjacency)


@kernel
def _total_effect(
    adjacency: np.ndarray, weights: np.ndarray, order: np.ndarray, x: int, y: int
) -> float:
    effects = np.zeros(len(order))
    for node in order:
        for slot in range(adjacency[node], adjacency[node + 1]):
            other = adjacency[slot]
            effects[node] += weights[slot] * (1.0 if other == x else effects[other])
    return effects[y]


@kernel
def _fill_covariance(
    adjacency: np.ndarray, weights: np.ndarray, order: np.ndarray, covariance: np.ndarray
) -> None:
    """A node's covariance with an earlier node is the weighted sum of its parents'."""
    for node in order:
        row = covariance[node]
        for slot in range(adjacency[node], adjacency[node + 1]):
            weight, parent_row = weights[slot], covariance[adjacency[slot]]
            if weight:
                for other in range(len(row)):
                    row[other] += weight * parent_row[other]
        for other in range(len(row)):
            if row[other]:
                covariance[other, node] = row[other]
        row[node] = 1.0
        for slot in range(adjacency[node], adjacency[node + 1]):
            row[node] += weights[slot] * row[adjacency[slot]]
