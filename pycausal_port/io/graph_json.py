"""The versioned JSON form, which keeps all of a graph: its kind, order, weights and label types."""

import json
from collections.abc import Mapping
from typing import Any

from ..errors import InputError
from ..graphs.edges import Edge, Link
from ..graphs.graph import Graph
from ..labels import Label
from .links import graph_from_links, links_of

FORMAT, VERSIONS = "pycausal-port graph", (1, 2)


def to_json(graph: Graph, details: Mapping[str, Mapping[Edge, Any]], report: str | None) -> str:
    edges = [
        {name: value for name, value in link._asdict().items() if value is not None}
        | {name: values.get(link.edge) for name, values in details.items()}
        for link in links_of(graph)
    ]
    # Version 2 only where a reader of version 1 would miss something.
    is_plain = not (graph.unobserved or graph.lagged or graph.kind == "admg")
    document = {
        "format": FORMAT,
        "version": 1 if is_plain else 2,
        "kind": graph.kind,
        "variables": graph.labels,
        **({"unobserved": graph.unobserved} if graph.unobserved else {}),
        "edges": edges,
    } | ({"report": report.splitlines()} if report else {})
    return json.dumps(document, indent=1, ensure_ascii=False, default=_refuse_label) + "\n"


def from_json(text: str) -> Graph:
    document = json.loads(text)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'a graph in JSON has "format": "{FORMAT}"')
    if document["version"] not in VERSIONS:
        raise InputError(
            f"it has version {document['version']!r} of the format, and this release reads "
            f"up to version {VERSIONS[-1]}; upgrade pycausal-port"
        )
    links = [
        Link(
            _label(edge["source"]),
            edge["symbol"],
            _label(edge["target"]),
            edge.get("weight"),
            edge.get("lag") if document["version"] > 1 else None,
        )
        for edge in document["edges"]
    ]
    labels, unobserved = map(_label, document["variables"]), document.get("unobserved", [])
    return graph_from_links(links, labels, document["kind"], [*map(_label, unobserved)])


def _label(value: Any) -> Label:
    return tuple(map(_label, value)) if isinstance(value, list) else value


def _refuse_label(label: object) -> None:
    raise InputError(f"JSON cannot hold the label {label!r}; use text or numbers")
