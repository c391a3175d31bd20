"""Graphs in GraphML. networkx writes it, but reads neither mixed graphs nor yEd's arrowheads."""

import io
import re
from collections.abc import Collection
from xml.etree.ElementTree import Element, ParseError, fromstring

from ..errors import InputError, check_choice, listing
from ..graphs.edges import SYMBOLS, Edge, Link
from ..graphs.graph import Graph
from ..graphs.marks import ARROW, CIRCLE, TAIL
from .links import Details, Nodes, by_name, graph_from_nodes, link_with_marks

_YED_MARKS = {"none": TAIL, "transparent_circle": CIRCLE, "circle": CIRCLE}


def to_graphml(
    graph: Graph, disputed: Collection[Edge] = (), details: Details | None = None
) -> bytes:
    import networkx as nx

    from .networkx import network_of

    if odd := [one for one in graph.labels if re.search(r"[\0-\x08\x0b\x0c\x0e-\x1f]", str(one))]:
        raise InputError(f"GraphML cannot hold a control character, as in {listing(odd)}")
    content, network = io.BytesIO(), network_of(graph, disputed, details)
    # Parallel edges are numbered pair by pair, but an id must be unique in the file.
    for number, (*_, facts) in enumerate(network.edges(data=True) if graph.lagged else ()):
        facts["number"] = f"e{number}"
    ids = "number" if graph.lagged else None
    nx.write_graphml(network, content, named_key_ids=True, edge_id_from_attribute=ids)
    return content.getvalue()


def from_graphml(content: bytes) -> Graph:
    try:
        root = fromstring(content)
    except (ParseError, LookupError) as error:
        raise InputError(f"this is not GraphML: {error}") from None
    if len(graphs := root.findall("{*}graph")) != 1:
        raise InputError(f"it must hold one graph in GraphML, but it holds {len(graphs)}")
    if root.find(".//{*}hyperedge") is not None:
        raise InputError("it has a hyperedge, which a Graph cannot hold")
    graph, keys = graphs[0], _Keys(root)
    is_directed = graph.get("edgedefault") != "undirected"
    links = [_link(edge, keys.facts(edge), is_directed) for edge in graph.iterfind(".//{*}edge")]
    ends = {end for link in links for end in (link.source, link.target)}
    nodes: Nodes = {
        node.attrib["id"]: keys.facts(node)
        for node in graph.iterfind(".//{*}node")
        # A node with a graph inside is a frame round a group.
        if node.find("{*}graph") is None or node.get("id") in ends
    }
    if unknown := sorted(ends - nodes.keys(), key=str):
        raise InputError(f"an edge names the node {listing(unknown)}, which is not declared")
    return graph_from_nodes(*by_name(nodes, links), keys.facts(graph).get("kind"))


class _Keys:
    """The names and defaults that a file declares for its data."""

    def __init__(self, root: Element) -> None:
        keys = root.findall("{*}key")
        self._names = {key.get("id"): key.get("attr.name", key.get("id", "")) for key in keys}
        self._defaults = [
            (key.get("for", "all"), self._names[key.get("id")].lower(), default.strip())
            for key in keys
            if (default := key.findtext("{*}default"))
        ]

    def facts(self, element: Element) -> dict[str, str]:
        sorts = ("all", element.tag.rpartition("}")[2])
        facts = {name: default for sort, name, default in self._defaults if sort in sorts}
        for data in element.iterfind("{*}data"):
            name = self._names.get(data.get("key")) or data.get("key", "")
            if text := (data.text or "").strip():
                facts[name.lower()] = text
        # Where yEd and yEd Live keep the text in a box, which may run over lines.
        for place in ("NodeLabel", "Label.Text"):
            for drawn in element.iterfind(f"{{*}}data//{{*}}{place}"):
                if words := (drawn.text or "").split():
                    facts.setdefault("label", " ".join(words))
        return facts


def _link(edge: Element, facts: dict[str, str], by_default: bool) -> Link:
    directed = edge.get("directed")
    is_directed = by_default if directed is None else directed in ("true", "1")
    symbol = facts.get("symbol", "->") if is_directed else "--"
    check_choice("an edge's symbol", symbol, SYMBOLS)
    tail, head = SYMBOLS[symbol]
    if "symbol" not in facts and (arrows := edge.find("{*}data//{*}Arrows")) is not None:
        tail, head = (_YED_MARKS.get(arrows.get(e, "none"), ARROW) for e in ("source", "target"))
    source, target = edge.attrib["source"], edge.attrib["target"]
    return link_with_marks(source, (tail, head), target, facts.get("weight"), facts.get("lag"))
