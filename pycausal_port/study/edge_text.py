"""A graph as one cell of a table, such as ``0->2 1--2``. The numbers are column positions."""

import re

from ..graphs.graph import Graph
from ..graphs.marks import Kind
from ..labels import Labels


def edge_text(graph: Graph) -> str:
    position = {label: i for i, label in enumerate(graph.labels)}
    return " ".join(f"{position[a]}{symbol}{position[b]}" for a, symbol, b in graph.edges)


def graph_from_text(text: str, labels: Labels, kind: Kind) -> Graph:
    found = re.findall(r"(\d+)([^\d ]+)(\d+)", text)
    edges = [(labels[int(a)], symbol, labels[int(b)]) for a, symbol, b in found]
    return Graph.from_edges(edges, labels, kind)
