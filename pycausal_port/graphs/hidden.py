"""Graphs with unobserved variables and hidden common causes, in terms of plain ones."""

from typing import NamedTuple

from ..labels import Label
from .graph import Graph


class HiddenCause(NamedTuple):
    """The label of the variable that stands for first <-> second."""

    first: Label
    second: Label

    def __str__(self) -> str:
        return f"{self.first} <-> {self.second}"


def with_hidden_variables(graph: Graph) -> Graph:
    """Each a <-> b of an ADMG becomes a <- u -> b, with an unobserved u after all other variables.

    Separation and adjustment among the others stay as they were. Other kinds come back unchanged.
    """
    if graph.kind != "admg":
        return graph
    causes = [HiddenCause(a, b) for a, symbol, b in graph.edges if symbol == "<->"]
    arrows = [edge[::2] for edge in graph.edges if edge.symbol == "->"]
    return Graph.from_edges(
        [*arrows, *((cause, end) for cause in causes for end in cause)],
        [*graph.labels, *causes],
        unobserved=[*graph.unobserved, *causes],
    )
