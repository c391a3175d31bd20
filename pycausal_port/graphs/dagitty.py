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
ARROWS = _ANCESTRAL | {"o-o": "@-@", "o->": "@->", "--o": "@--"}
# For each of pcalg's types, DAGitty's name for it and for each sort of edge that it may have.
_NOTATION = {
    "dag": ("dag", _DIRECTED),
    "cpdag": ("pdag", _PARTLY_DIRECTED),
    "pdag": ("pdag", _PARTLY_DIRECTED),
    "mag": ("mag", _ANCESTRAL),
    "pag": ("pag", ARROWS),
}
_USUAL_TYPE: dict[str, Literal["dag", "cpdag", "pag"]] = {"pag": "pag", "admg": "dag"}


def pcalg2dagitty(
    graph: Graph, type: Literal["dag", "cpdag", "pdag", "mag", "pag"] | None = None
) -> str:
    """The graph in DAGitty's syntax. By default, `type` follows the graph's kind.

    Parameters
    ----------
    graph
        The graph to write.
    type
        "dag", "cpdag", "pdag", "mag" or "pag".

    Returns
    -------
    str
        DAGitty's model code.

    Raises
    ------
    InputError
        If a graph of that type cannot hold one of the edges.

    References
    ----------
    ``pcalg::pcalg2dagitty``.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> pcalg2dagitty(dag, "dag").startswith("dag")
    True
    """
    graph = as_graph(graph)
    if type is None:
        type = _USUAL_TYPE.get(graph.kind, "cpdag")
    check_choice("type", type, _NOTATION)
    heading, symbols = _NOTATION[type]
    if heading == "dag" and graph.kind == "admg":
        symbols = symbols | {"<->": "<->"}
    if heading == "pdag":
        require_pdag(graph)
    names = {label: dagitty_name(label) for label in graph.labels}
    edges = []
    for edge in graph.edges:
        if edge.symbol not in symbols:
            raise InputError(f"a graph of type {type!r} cannot hold the edge {edge}")
        edges.append(dagitty_edge(names[edge.source], symbols[edge.symbol], names[edge.target]))
    return dagitty_text(heading, graph, edges)


def dagitty_text(heading: str, graph: Graph, edges: list[str]) -> str:
    nodes = (dagitty_name(one) + " [latent]" * (one in graph.unobserved) for one in graph.labels)
    listed = "".join(sorted(f"{node}\n" for node in nodes)) + "\n".join(sorted(edges))
    return f"{heading} {{\n{listed}\n}}\n"


def dagitty_edge(source: str, arrow: str, target: str) -> str:
    if arrow == "@--" or (arrow in ("--", "<->", "@-@") and source > target):
        source, target = target, source
    return f"{source} {arrow} {target}"


def dagitty_name(label: Label) -> str:
    text = str(label)
    if re.fullmatch(r"[0-9a-zA-Z_.]+", text):
        return text
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'
