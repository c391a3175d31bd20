"""Graphs as text for DAGitty, in the sorted form that DAGitty itself prints."""

import re
from typing import Literal

from ..errors import InputError, check_choice
from ..labels import Label
from .graph import Graph
from .order import as_graph, require_pdag

_DIRECTED = {"->": "->"}
_PARTLY_DIRECTED = _DIRECTED | {"--": "--", "<->": "--"}
_ANCESTRAL = _PARTLY_DIRECTED | {"<->": "<->"}
# For each of pcalg's types, DAGitty's name for it and for each sort of edge that it may have.
_NOTATION = {
    "dag": ("dag", _DIRECTED),
    "cpdag": ("pdag", _PARTLY_DIRECTED),
    "pdag": ("pdag", _PARTLY_DIRECTED),
    "mag": ("mag", _ANCESTRAL),
    "pag": ("pag", _ANCESTRAL | {"o-o": "@-@", "o->": "@->", "--o": "@--"}),
}


def pcalg2dagitty(
    graph: Graph, type: Literal["dag", "cpdag", "pdag", "mag", "pag"] | None = None
) -> str:
    """The graph in DAGitty's syntax. `type` is "pag" for a PAG, and otherwise "cpdag"."""
    graph = as_graph(graph)
    if type is None:
        type = "pag" if graph.kind == "pag" else "cpdag"
    check_choice("type", type, _NOTATION)
    heading, symbols = _NOTATION[type]
    if heading == "pdag":
        require_pdag(graph)
    names = {label: _quoted(label) for label in graph.labels}
    edges = []
    for edge in graph.edges:
        if edge.symbol not in symbols:
            raise InputError(f"a graph of type {type!r} cannot hold the edge {edge}")
        symbol, ends = symbols[edge.symbol], [names[edge.source], names[edge.target]]
        if symbol == "@--" or (symbol in ("--", "<->", "@-@") and ends[0] > ends[1]):
            ends.reverse()
        edges.append(f"{ends[0]} {symbol} {ends[1]}")
    nodes = "".join(sorted(f"{name}\n" for name in names.values()))
    return f"{heading} {{\n{nodes}" + "\n".join(sorted(edges)) + "\n}\n"


def _quoted(label: Label) -> str:
    text = str(label)
    if re.fullmatch(r"[0-9a-zA-Z_.]+", text):
        return text
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'
