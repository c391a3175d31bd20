"""Graphs to and from networkx, and through it GML."""

from collections.abc import Collection
from dataclasses import replace

import networkx as nx

from ..errors import InputError
from ..graphs.edges import Edge, Link
from ..graphs.graph import Graph
from .links import Details, Nodes, by_name, details_at, graph_from_nodes, nodes_and_links


def to_networkx(graph: Graph) -> nx.DiGraph:
    """Edges keep their `symbol` and `weight`, and a symmetric edge runs both ways."""
    return network_of(replace(graph, lagged=()))


def network_of(
    graph: Graph, disputed: Collection[Edge] = (), details: Details | None = None
) -> nx.DiGraph:
    """With an edge for each lag, if the graph has lags."""
    nodes, links = nodes_and_links(graph, both_ways=True)
    network = (nx.MultiDiGraph if graph.lagged else nx.DiGraph)(kind=graph.kind)
    network.add_nodes_from(nodes.items())
    for link in links:
        facts = details_at(link, details)
        facts |= {"symbol": link.symbol, "weight": link.weight, "lag": link.lag}
        facts["disputed"] = link.edge in disputed or None
        known = {name: value for name, value in facts.items() if value is not None}
        network.add_edge(link.source, link.target, **known)
    return network


def from_networkx(graph: nx.Graph) -> Graph:
    """An edge without a `symbol` is directed if the graph is."""
    if not isinstance(graph, nx.Graph):
        raise InputError(f"graph must be a networkx graph, not {type(graph).__name__}")
    kind = graph.graph.get("kind") if graph.is_directed() else "pdag"
    return graph_from_nodes(*_parts(graph), kind)


def from_gml(text: str) -> Graph:
    try:
        network = nx.parse_gml(text, label=None)
    except (nx.NetworkXError, LookupError, AttributeError) as error:
        raise InputError(f"this is not GML: {error}") from None
    network = nx.relabel_nodes(network, str)
    nodes, links = _parts(network)
    for facts in nodes.values():  # Graphviz repeats a key, with the id first.
        facts |= {key: value[-1] for key, value in facts.items() if value and type(value) is list}
    return graph_from_nodes(*by_name(nodes, links, always=True), network.graph.get("kind"))


def _parts(network: nx.Graph) -> tuple[Nodes, list[Link]]:
    # `to_undirected` keeps the attributes, but not which end was the source.
    return dict(network.nodes(data=True)), [
        Link(
            source,
            facts.get("symbol", "->") if network.is_directed() else "--",
            target,
            facts.get("weight"),
            facts.get("lag"),
        )
        for source, target, facts in network.edges(data=True)
    ]
