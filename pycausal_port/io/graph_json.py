"""The versioned JSON form, which keeps all of a graph: its kind, order, weights and label types."""

import json
from collections.abc import Mapping
from typing import Any

from ..errors import InputError
from ..graphs.graph import Edge, Graph
from ..labels import Label
from .edge_list import Link, graph_from_links, links_of

FORMAT, VERSION = "pycausal-port graph", 1


def to_json(graph: Graph, details: Mapping[str, Mapping[Edge, Any]], report: str | None) -> str:
    edges = [
        {name: value for name, value in link._asdict().items() if value is not None}
        | {name: values.get(Edge(*link[:3])) for name, values in details.items()}
        for link in links_of(graph)
    ]
    document = {
        "format": FORMAT,
        "version": VERSION,
        "kind": graph.kind,
        "variables": graph.labels,
        "edges": edges,
    } | ({"report": report.splitlines()} if report else {})
    return json.dumps(document, indent=1, ensure_ascii=False, default=_refuse_label) + "\n"


def from_json(text: str) -> Graph:
    document = json.loads(text)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'a graph in JSON has "format": "{FORMAT}"')
    if document["version"] != VERSION:
        raise InputError(
            f"it has version {document['version']!r} of the format, and this release reads "
            f"version {VERSION}; upgrade pycausal-port"
        )
    links = [
        Link(_label(edge["source"]), edge["symbol"], _label(edge["target"]), edge.get("weight"))
        for edge in document["edges"]
    ]
    return graph_from_links(links, map(_label, document["variables"]), document["kind"])


def _label(value: Any) -> Label:
    return tuple(map(_label, value)) if isinstance(value, list) else value


def _refuse_label(label: object) -> None:
    raise InputError(f"JSON cannot hold the label {label!r}; use text or numbers")
