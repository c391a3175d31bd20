"""Graphs as lists of edges, which every file form holds in some notation, and as CSV."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..errors import InputError, check_choice
from ..graphs.graph import Edge, Graph
from ..graphs.marks import Kind
from ..labels import Label
from .spreadsheet import csv_lines, unguarded

SYMMETRIC = ("--", "<->", "o-o")
# A spreadsheet would take "->" for a formula.
NAMES = {
    "->": "directed",
    "--": "undirected",
    "<->": "bidirected",
    "o->": "circle-arrow",
    "o-o": "circle-circle",
    "--o": "tail-circle",
}
_SYMBOLS = {name: symbol for symbol, name in NAMES.items()}


class Link(NamedTuple):
    source: Label
    symbol: str
    target: Label
    weight: float | None = None


def links_of(graph: Graph, both_ways: bool = False) -> list[Link]:
    """A symmetric edge is listed from each end if `both_ways`, or if its two weights differ."""
    index = {label: i for i, label in enumerate(graph.labels)}

    def weight(a: Label, b: Label) -> float | None:
        return None if graph.weights is None else float(graph.weights[index[a], index[b]])

    links = []
    for a, symbol, b in graph.edges:
        links.append(Link(a, symbol, b, weight(a, b)))
        if symbol in SYMMETRIC and (both_ways or weight(a, b) != weight(b, a)):
            links.append(Link(b, symbol, a, weight(b, a)))
    return links


def graph_from_links(links: Sequence[Link], labels: Iterable[Label], kind: Kind | None) -> Graph:
    """Where no `kind` is stated, an arrow each way makes a digraph."""
    arrows = {(link.source, link.target) for link in links if link.symbol == "->"}
    if kind is None and any((b, a) in arrows for a, b in arrows):
        kind = "digraph"
    weights = [link.weight for link in links if link.weight is not None]
    return Graph.from_edges([link[:3] for link in links], labels, kind, weights or None)


def to_csv(graph: Graph, details: Mapping[str, Mapping[Edge, Any]]) -> str:
    """A row per edge, with a column for each of `details`, and a row per variable without edges."""
    weighted = graph.weights is not None
    rows: list[list[Any]] = [["source", "target", "edge", "kind", *["weight"] * weighted, *details]]
    for a, symbol, b, weight in links_of(graph):
        extra = [values.get(Edge(a, symbol, b)) for values in details.values()]
        rows.append([str(a), str(b), NAMES[symbol], graph.kind, *[weight] * weighted, *extra])
    for label, marks in zip(graph.labels, graph.marks, strict=True):
        if not marks.any():
            rows.append([str(label), "", "", graph.kind, *[""] * (len(rows[0]) - 4)])
    return csv_lines(rows)


def from_csv(text: str) -> Graph:
    """Only `source` and `target` are needed; edges are then directed."""
    rows = csv.DictReader(io.StringIO(text, newline=""), restval="")
    if not {"source", "target"} <= set(rows.fieldnames or ()):
        raise InputError("an edge list needs the columns 'source' and 'target'")
    labels: dict[str, None] = {}
    links, kind = [], None
    for row in rows:
        ends = [unguarded(row[end]) for end in ("source", "target") if row[end]]
        labels |= dict.fromkeys(ends)
        kind = row.get("kind") or kind
        if len(ends) == 2:
            check_choice("edge", name := row.get("edge") or "directed", _SYMBOLS)
            weight = float(row["weight"]) if row.get("weight") else None
            links.append(Link(ends[0], _SYMBOLS[name], ends[1], weight))
    return graph_from_links(links, labels, kind)  # type: ignore[arg-type]
