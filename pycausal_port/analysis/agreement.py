"""Where several methods agree."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..errors import InputError
from ..graphs.edges import SYMMETRIC
from ..graphs.graph import Graph
from ..graphs.order import as_graph
from ..labels import Label

MIRRORED = {"->": "<-", "o->": "<-o", "--o": "o--"}
# Both arrows of a digraph, which are not the same as one edge with two heads.
BOTH_WAYS = "<=>"
_OWN_COLUMNS = ("a", "b", "methods", "same")


def agreement(results: Mapping[str, Any]) -> pd.DataFrame:
    """A row for each pair `a`, `b` that any of the named graphs or results joins.

    Parameters
    ----------
    results
        Graphs or results, by the name that their column should have.

    Returns
    -------
    pandas.DataFrame
        Each name's column holds its edge from `a` to `b`, such as "->" or "<-". `methods` counts
        those that join the pair, and `same` is whether all draw the same edge. The best agreed come
        first.

    Raises
    ------
    InputError
        If `results` is empty, or a name is that of one of the other columns.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> agreement({"dag": dag, "class": dag2cpdag(dag)})["same"].tolist()
    [False, False]
    """
    if not results or set(results) & set(_OWN_COLUMNS):
        raise InputError(f"results must be a dict of graphs, with names other than {_OWN_COLUMNS}")
    graphs = {name: as_graph(result, "result") for name, result in results.items()}
    labels = list(dict.fromkeys(label for graph in graphs.values() for label in graph.labels))
    index = {label: i for i, label in enumerate(labels)}
    symbols = [_symbols(graph, index) for graph in graphs.values()]
    rows: list[list[Any]] = []
    for a, b in sorted(set().union(*symbols)):
        edges = [found.get((a, b), "") for found in symbols]
        rows.append([labels[a], labels[b], *edges, sum(map(bool, edges)), len(set(edges)) == 1])
    rows.sort(key=lambda row: (-row[-2], -row[-1]))
    return pd.DataFrame(rows, columns=[*_OWN_COLUMNS[:2], *graphs, *_OWN_COLUMNS[2:]])


def _symbols(graph: Graph, index: Mapping[Label, int]) -> dict[tuple[int, int], str]:
    found: dict[tuple[int, int], str] = {}
    for source, symbol, target in graph.edges:
        a, b = index[source], index[target]
        if a > b:
            a, b, symbol = b, a, symbol if symbol in SYMMETRIC else MIRRORED[symbol]
        found[a, b] = BOTH_WAYS if (a, b) in found else symbol
    return found
