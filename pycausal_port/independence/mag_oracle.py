"""The oracle for a graph with hidden variables."""

from ..graphs.adjacency import adjacency_of
from ..graphs.graph import Graph
from ..graphs.mag import as_mag
from .oracle import DSepTest


class DSepAMTest(DSepTest):
    """An oracle: the p-value is 1 where a MAG m-separates two variables, and 0 elsewhere.

    Parameters
    ----------
    mag
        A maximal ancestral graph.

    Raises
    ------
    InputError
        If the graph has circles.

    References
    ----------
    ``pcalg::dsepAMTest``.

    Examples
    --------
    >>> mag = Graph.from_edges([("a", "<->", "b"), ("b", "c")], kind="pag")
    >>> test = DSepAMTest(mag)
    >>> bool(test("a", "c") < 0.01 < test("a", "c", ["b"]))
    True
    """

    def __init__(self, mag: Graph) -> None:
        mag = as_mag(mag)
        self.labels = mag.labels
        self._graph = mag.marks, adjacency_of(mag.marks)
