"""A test that reads its answers from a DAG, for running a search without sampling error."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..compiled import kernel
from ..docstrings import documented
from ..glossaries import GRAPHS
from ..graphs.graph import Graph
from ..graphs.hidden import with_hidden_variables
from ..graphs.order import as_graph, require_dag
from ..graphs.reach import connected
from .base import CITest
from .scan import Scanner, scan_with


@documented(GRAPHS)
class DSepTest(CITest):
    """An oracle: the p-value is 1 where a DAG d-separates two observed variables, or else 0.

    Raises
    ------
    InputError
        If the graph has a cycle or an undirected edge.

    References
    ----------
    ``pcalg::dsepTest``.

    Examples
    --------
    >>> test = DSepTest(Graph.from_edges([("a", "b"), ("b", "c")]))
    >>> bool(test("a", "c") < 0.01 < test("a", "c", ["b"]))
    True
    """

    def __init__(self, dag: Graph) -> None:
        dag = with_hidden_variables(as_graph(dag, "dag"))
        self.labels = tuple(label for label in dag.labels if label not in dag.unobserved)
        if dag.unobserved:
            dag = dag.subgraph([*self.labels, *dag.unobserved])
        self._graph = dag.marks, require_dag(dag, "dag")

    def p_value(self, x: int, y: int, given: Sequence[int]) -> float:
        return separation_p_value(self._graph, x, y, np.array(given, np.int64))

    def scanner(self) -> Scanner:
        return Scanner(scan_with(separation_p_value), self._graph, 300 + 5 * len(self._graph[1]))


@kernel
def separation_p_value(graph: Any, x: int, y: int, given: np.ndarray) -> float:
    """`graph` is the marks and adjacency lists of a DAG or a MAG."""
    marks, adjacency = graph
    if marks[x, y]:
        return 0.0
    source = np.empty(1, np.int64)
    source[0] = x
    return 0.0 if connected(marks, adjacency, source, given, np.bool_(False))[y] else 1.0
