"""Each edge's sign, strength and stability."""

from typing import Any

import numpy as np
import pandas as pd

from ..analysis.bootstrap import BootstrapResult
from ..docstrings import documented
from ..errors import InputError
from ..glossaries import FINDINGS
from ..graphs.edges import Edge
from ..graphs.graph import Graph
from ..graphs.marks import ARROW
from ..graphs.order import as_graph
from ..inputs import GraphOrResult, PerRow, Table
from ..labels import labels_where
from ..parallel import one_thread
from ..table.dataset import Dataset
from .model import own_result
from .variables import Variables

COLUMNS = [*Edge._fields, "sign", "strength", "stability", "adjacency", "disputed"]


@documented(FINDINGS)
@one_thread()
def edge_table(
    data: "Table",
    graph: GraphOrResult,
    *,
    environments: "PerRow | None" = None,
    perturbed: "PerRow | None" = None,
) -> pd.DataFrame:
    """A row for each edge of a graph or a result, with its sign, strength and stability.

    Parameters
    ----------
    graph
        A `Graph`, a method's result or a `BootstrapResult`.

    Returns
    -------
    pandas.DataFrame
        `strength` is the partial correlation of the ends given the target's other parents, or both
        ends' if the direction is open. Time series and screens have the method's own weight.
        `sign` is "positive" or "negative", or empty for unordered categories. From a bootstrap,
        `stability` is the share of samples with this very edge, and `adjacency` with any.

    Raises
    ------
    InputError
        If the table lacks one of the graph's variables.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> found = pc(table, alpha=0.01)
    >>> edge_table(table, found)["sign"].tolist()
    ['positive', 'positive']
    """
    plain, result = as_graph(graph), own_result(graph)
    stability = graph if isinstance(graph, BootstrapResult) else None
    disputed = set(getattr(graph, "disputed", ()))
    variables = None
    if plain.edges and not has_own_weights(data, plain, perturbed):
        # A method may name its own variables, as ICP does for the levels of a category.
        known = plain if graph is plain else _within(plain, Dataset.of(data))
        variables = Variables(data, known, environments, perturbed)
    rows = []
    for edge in plain.edges:
        if variables is not None:
            strength, has_sign = _strength(variables, plain, edge)
        else:
            at = plain.index(edge.source), plain.index(edge.target)
            strength = np.nan if plain.weights is None else float(plain.weights[at])
            has_sign = getattr(result, "has_signs", True)
        sign = "positive" if strength > 0 else "negative" if strength < 0 else ""
        shares = (stability.share(edge), stability.adjacency(edge)) if stability else (np.nan,) * 2
        rows.append([*edge, sign * has_sign, strength, *shares, edge in disputed])
    return pd.DataFrame(rows, columns=COLUMNS)


def has_own_weights(data: Any, graph: Graph, perturbed: Any = None) -> bool:
    """Whether the strengths are the method's, as for time series and screens."""
    is_screen = perturbed is not None or "perturbed" in getattr(data, "roles", ())
    return bool(graph.lagged) or (is_screen and graph.weights is not None)


def _within(graph: Graph, data: Dataset) -> Graph:
    present = set(data.labels)
    kept = [label for label in graph.labels if label in present]
    return graph.subgraph(kept) if 0 < len(kept) < len(graph.labels) else graph


def _strength(variables: Variables, graph: Graph, edge: Edge) -> tuple[float, bool]:
    a, b = ends = edge.source, edge.target
    if not all(end in variables.place for end in ends):
        return np.nan, False
    first, second = map(graph.index, ends)
    into = graph.marks[:, second] == ARROW
    if edge.symbol not in ("->", "o->"):
        into |= graph.marks[:, first] == ARROW
        into |= (graph.marks[first] != 0) & (graph.marks[second] != 0)
        into &= ~(graph.directed[first] | graph.directed[second])
    given = [one for one in labels_where(graph.labels, into) if one in variables.place]
    spared = [b] if edge.symbol == "->" else ends
    try:
        strength = variables.correlation(a, b, [one for one in given if one not in ends], spared)
    except InputError:  # A column of names has no strength, but the other edges do.
        return np.nan, False
    return strength, not any(map(variables.is_unordered, ends))
