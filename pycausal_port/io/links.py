"""Graphs as lists of links and of nodes with attributes, which every file form holds somehow."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from ..errors import InputError, listing
from ..graphs.edges import SYMBOL_OF, SYMMETRIC, Edge, Link
from ..graphs.graph import Graph
from ..graphs.marks import KINDS
from ..labels import Label

Details: TypeAlias = Mapping[str, Mapping[Edge, Any]]
Nodes: TypeAlias = dict[Label, dict[str, Any]]

# A graph's marks take a byte for each pair.
MOST_VARIABLES = 20_000
# As igraph, yEd, Gephi and causal-learn number their nodes.
_GENERATED = re.compile(r"(n|node)?\d+(::n\d+)*")
_DOWHYS_LATENT = "Unobserved Confounders"


def links_of(graph: Graph, both_ways: bool = False) -> list[Link]:
    """A symmetric edge is listed from each end if `both_ways`, or if its two weights differ."""
    index = {label: i for i, label in enumerate(graph.labels)}

    def weight(a: Label, symbol: str, b: Label) -> float | None:
        if graph.weights is None or (graph.kind, symbol) == ("admg", "<->"):
            return None
        return float(graph.weights[index[a], index[b]])

    links = []
    for link in graph.lagged or [Link(*edge, weight(*edge)) for edge in graph.edges]:
        links.append(link)
        if link.symbol in SYMMETRIC:
            back = link._replace(source=link.target, target=link.source)
            back = back if graph.lagged else back._replace(weight=weight(*back.edge))
            links += [back] * (both_ways or back.weight != link.weight)
    return links


def graph_from_links(
    links: Sequence[Link], labels: Iterable[Label], kind: Any, unobserved: Sequence[Label] = ()
) -> Graph:
    """Where no `kind` is stated, an arrow each way makes a digraph."""
    labels, hidden = list(labels), list(unobserved)
    if len(labels) > MOST_VARIABLES:
        raise InputError(f"it has {len(labels):,} variables, and the limit is {MOST_VARIABLES:,}")
    if links and all(link.lag is not None for link in links):
        return Graph.from_lagged(links, labels, hidden)
    arrows = {(link.source, link.target) for link in links if link.symbol == "->"}
    two_headed = [(link.source, link.target) for link in links if link.symbol == "<->"]
    if kind is None and any((b, a) in arrows for a, b in arrows):
        kind = "digraph"
        if two_headed:
            raise InputError("a graph cannot hold both a <-> and an arrow each way")
    elif kind is None and any({(a, b), (b, a)} & arrows for a, b in two_headed):
        kind = "admg"
    weights = [link.weight for link in links if (kind, link.symbol) != ("admg", "<->")]
    known = [weight for weight in weights if weight is not None]
    if 0 < len(known) < len(weights):
        warnings.warn(
            f"only {len(known)} of {len(weights)} edges have a weight, so none is kept",
            stacklevel=2,
        )
        known = []
    return Graph.from_edges([link.edge for link in links], labels, kind, known or None, hidden)


def link_with_marks(
    source: Label, marks: tuple[int, int], target: Label, weight: Any = None, lag: Any = None
) -> Link:
    """Other programs use these attributes too, so a weight or lag that is no number is none."""
    if marks not in SYMBOL_OF:
        source, marks, target = target, (marks[1], marks[0]), source
    return Link(source, SYMBOL_OF[marks], target, _number(weight), _number(lag))


def _number(value: Any) -> Any:
    try:
        return number if math.isfinite(number := float(value)) else None
    except (TypeError, ValueError, OverflowError):
        return None


def details_at(link: Link, details: Details | None) -> dict[str, Any]:
    """Those for this link, which may be the mirror image of a symmetric edge."""
    mirrored = (
        Edge(link.target, link.symbol, link.source) if link.symbol in SYMMETRIC else link.edge
    )
    found = {
        name: values.get(link.edge, values.get(mirrored))
        for name, values in (details or {}).items()
        if name != "disputed"
    }
    return {name: value for name, value in found.items() if value is not None}


def nodes_and_links(graph: Graph, both_ways: bool = False) -> tuple[Nodes, list[Link]]:
    """As DoWhy has them: a hidden common cause is a node of its own, with observed="no"."""
    nodes: Nodes = {label: {} for label in graph.labels}
    nodes |= {label: {"observed": "no"} for label in graph.unobserved}
    if graph.kind != "admg":
        return nodes, links_of(graph, both_ways)
    links = []
    for link in links_of(graph):
        if link.symbol == "->":
            links.append(link)
            continue
        name = str(link.edge)
        while name in nodes:
            name += "_"
        nodes[name] = {"observed": "no", "stands_for": "<->"}
        links += [Link(name, "->", link.source), Link(name, "->", link.target)]
    return nodes, links


def graph_from_nodes(nodes: Nodes, links: Sequence[Link], kind: Any) -> Graph:
    """The reverse of `nodes_and_links`."""
    stand_ins: dict[Label, list[Label]] = {
        node: [] for node, facts in nodes.items() if facts.get("stands_for") == "<->"
    }
    for link in links:
        stand_ins.get(link.source, []).append(link.target)
    pairs = {node: ends for node, ends in stand_ins.items() if len(ends) == 2}
    return graph_from_links(
        [link for link in links if link.source not in pairs]
        + [Link(a, "<->", b) for a, b in pairs.values()],
        [node for node in nodes if node not in pairs],
        "admg" if pairs else kind if kind in KINDS else None,
        [node for node, facts in nodes.items() if node not in pairs and is_unobserved(facts)],
    )


def is_unobserved(facts: Mapping[str, Any]) -> bool:
    observed, latent = (str(facts.get(key, "")).lower() for key in ("observed", "latent"))
    return (
        observed in ("no", "false", "0")
        or latent in ("yes", "true", "1")
        or (facts.get("label") == _DOWHYS_LATENT)
    )


def by_name(nodes: Nodes, links: Sequence[Link], always: bool = False) -> tuple[Nodes, list[Link]]:
    """Nodes that are merely numbered take their `name` or `label`."""
    if not always and not all(_GENERATED.fullmatch(str(node)) for node in nodes):
        return nodes, list(links)
    names = {
        node: str(facts.get("name") or facts.get("label") or node) for node, facts in nodes.items()
    }
    if repeated := [name for name, count in Counter(names.values()).items() if count > 1]:
        raise InputError(f"several nodes have the name {listing(repeated)}")
    return {names[node]: facts for node, facts in nodes.items()}, [
        link._replace(source=names[link.source], target=names[link.target]) for link in links
    ]
