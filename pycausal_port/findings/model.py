"""What a graph or a result claims, as a graph that effects and independences can be read from."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..analysis.bootstrap import BootstrapResult
from ..analysis.consensus import consensus_of, valid_pdag
from ..errors import InputError
from ..graphs.adjacency import adjacency_of
from ..graphs.equivalence import extend
from ..graphs.graph import Graph
from ..graphs.hidden import with_hidden_variables
from ..graphs.marks import ARROW, TAIL
from ..graphs.order import as_graph, find_cycle, require_acyclic
from ..graphs.pag import mag_marks
from ..labels import Labels, positions


class Unseen(NamedTuple):
    """The label of a cause that a result reports beside its graph."""

    number: int


class Model(NamedTuple):
    """A valid PDAG, in which hidden causes are unobserved variables, or a PAG without cycles."""

    graph: Graph
    notes: tuple[str, ...]

    def member(self) -> np.ndarray:
        """The marks of one DAG or MAG of the class."""
        marks = self.graph.marks.copy()
        if self.graph.kind != "pag":
            extend(marks, adjacency_of(marks), True)
            return marks
        mag = mag_marks(marks, -1, np.inf)
        if mag is None or find_cycle(mag, adjacency_of(mag)):
            mag = mag_marks(consensus_of([self.graph], self.graph, 1).marks, -1, np.inf)
        assert mag is not None
        return mag


def own_result(outcome: Any) -> Any:
    return outcome.result if isinstance(outcome, BootstrapResult) else outcome


def require_static(graph: Graph, name: str) -> None:
    if graph.lagged:
        raise InputError(f"{name} is for rows that are independent, and not for time series")


def model_of(outcome: Any, knows_environments: bool, sample: Graph | None = None) -> Model:
    """A search's graph is mended if it must be; a drawn one is taken at its word, or refused.

    A bootstrap's `sample` stands in for the graph of the result.
    """
    result, notes = own_result(outcome), []
    graph, is_drawn = sample or as_graph(outcome), isinstance(outcome, Graph)
    if graph.kind == "pag":
        if not find_cycle(graph.marks, adjacency_of(graph.marks)):
            return Model(graph, ())
        note = "The graph has a cycle, so the closest valid graph stands in for it."
        return Model(consensus_of([graph], graph, 1), (note,))
    symbols = {edge.symbol for edge in graph.edges}
    if is_drawn and graph.kind == "digraph":
        require_acyclic(graph)
    if graph.kind == "pdag" and "<->" in symbols:
        if is_drawn and "--" not in symbols:
            graph = Graph(graph.marks, graph.labels, "admg", unobserved=graph.unobserved)
            notes.append("Each <-> is read as a hidden common cause.")
        else:
            notes.append("Each <-> is a conflict between tests, and is read as undirected.")
    if is_drawn and symbols <= {"->", "<->"}:
        require_acyclic(graph)
    graph = _with_causes(with_hidden_variables(graph), list(_unseen(result, knows_environments)))
    linked, arrows = graph.marks != 0, graph.directed & ~graph.directed.T
    marks = linked * np.int8(TAIL)
    marks[arrows] = ARROW
    if not extend(marks, adjacency_of(marks), True) or find_cycle(marks, adjacency_of(marks)):
        notes.append("No DAG fits the graph as it is, so the closest valid one stands in for it.")
    elif graph.kind == "digraph" and (graph.directed & graph.directed.T).any():
        notes.append("An edge each way is read as one edge whose direction is open.")
    marks = valid_pdag(linked, 1.0 * arrows, graph.labels)
    return Model(Graph(marks, graph.labels, unobserved=graph.unobserved), tuple(notes))


def _unseen(result: Any, knows_environments: bool) -> Iterator[Labels]:
    yield from getattr(result, "hidden_causes", ())
    if not knows_environments:
        yield from (acted for acted in getattr(result, "acts_on", {}).values() if len(acted) > 1)


def _with_causes(graph: Graph, effects: list[Labels]) -> Graph:
    if not effects:
        return graph
    causes = [Unseen(number) for number in range(len(effects))]
    marks = np.pad(graph.marks, (0, len(causes)))
    for cause, acted in enumerate(effects, len(graph.labels)):
        places = positions(graph.labels, list(acted))
        marks[cause, places], marks[places, cause] = ARROW, TAIL
    labels, unobserved = [*graph.labels, *causes], [*graph.unobserved, *causes]
    return Graph(marks, labels, graph.kind, unobserved=unobserved)
