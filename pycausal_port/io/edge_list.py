"""Graphs as tables with a row for each edge."""

import csv
import io
from collections.abc import Mapping
from typing import Any

from ..errors import InputError, check_choice
from ..graphs.edges import Edge, Link
from ..graphs.graph import Graph
from .links import graph_from_links, is_unobserved, links_of
from .spreadsheet import csv_lines, unguarded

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


def to_csv(graph: Graph, details: Mapping[str, Mapping[Edge, Any]]) -> str:
    """A row per edge, with a column for each of `details`, and a row per variable without edges."""
    links = links_of(graph)
    weighted = graph.weights is not None or any(link.weight is not None for link in links)
    columns = ["source", "target", "edge", "kind", *["weight"] * weighted]
    columns += [*["lag"] * bool(graph.lagged), *["observed"] * bool(graph.unobserved), *details]
    rows = [
        {name: values.get(link.edge) for name, values in details.items()}
        | link._asdict()
        | {"source": str(link.source), "target": str(link.target), "edge": NAMES[link.symbol]}
        for link in links
    ]
    linked = {end for link in links for end in (link.source, link.target)}
    rows += [
        {"source": str(label), "observed": "no" if label in graph.unobserved else None}
        for label in graph.labels
        if label not in linked or label in graph.unobserved
    ]
    return csv_lines([columns, *(map((row | {"kind": graph.kind}).get, columns) for row in rows)])


def from_csv(text: str) -> Graph:
    """Only `source` and `target` are needed; edges are then directed."""
    rows = csv.DictReader(io.StringIO(text, newline=""), restval="")
    if not {"source", "target"} <= set(rows.fieldnames or ()):
        raise InputError("an edge list needs the columns 'source' and 'target'")
    labels: dict[str, None] = {}
    links, unobserved, kind = [], [], None
    for row in rows:
        ends = [unguarded(row[end]) for end in ("source", "target") if row[end]]
        labels |= dict.fromkeys(ends)
        kind = row.get("kind") or kind
        if len(ends) == 2:
            check_choice("edge", name := row.get("edge") or "directed", _SYMBOLS)
            weight = float(row["weight"]) if row.get("weight") else None
            lag = int(row["lag"]) if row.get("lag") else None
            links.append(Link(ends[0], _SYMBOLS[name], ends[1], weight, lag))
        elif is_unobserved(row):
            unobserved += ends
    return graph_from_links(links, labels, kind, unobserved)
