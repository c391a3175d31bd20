"""Graphs in Graphviz's DOT language and in DAGitty's."""

import re
import warnings
from collections.abc import Collection, Mapping
from typing import Any

from ..errors import InputError, listing
from ..graphs.dagitty import ARROWS, dagitty_edge, dagitty_name, dagitty_text
from ..graphs.edges import SYMBOLS, Edge, Link
from ..graphs.graph import Graph
from ..graphs.marks import ARROW, CIRCLE, TAIL
from .dot_syntax import DAGITTY_HEADINGS, Arrow, Document, parse
from .links import (
    Details,
    Nodes,
    by_name,
    details_at,
    graph_from_nodes,
    link_with_marks,
    nodes_and_links,
)

_SHAPES = {TAIL: "none", ARROW: "normal", CIRCLE: "odot"}
_MARK_OF_SHAPE = {shape: mark for mark, shape in _SHAPES.items()}
_MARK_OF_END = {"-": TAIL, "<": ARROW, ">": ARROW, "@": CIRCLE}
_LATENT = {"latent", "l", "unobserved", "u"}


def to_dot(graph: Graph, disputed: Collection[Edge] = (), details: Details | None = None) -> str:
    """The weights are called `value`, since Graphviz reads `weight` as a hint for the layout."""
    nodes, links = nodes_and_links(graph)
    lines = [f"kind={_quoted(graph.kind)}"]
    for label, facts in nodes.items():
        look = {"shape": "point"} if "stands_for" in facts else {"style": "dashed"} if facts else {}
        lines.append(_quoted(label) + _listed(facts | look))
    for link in links:
        source, target, facts = _quoted(link.source), _quoted(link.target), _dot_facts(link)
        facts = details_at(link, details) | facts
        if link.edge in disputed:
            facts |= {"style": "dashed", "xlabel": "disputed"}
        lines.append(f"{source} -> {target}{_listed(facts)}")
        if link.symbol != "->" or link.edge in disputed:
            # DoWhy ignores arrowheads. It refuses a cycle, where one arrow would give a number.
            lines.append(f"{target} -> {source} [style=invis, constraint=false]")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _dot_facts(link: Link) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    if link.symbol != "->":
        tail, head = (_SHAPES[mark] for mark in SYMBOLS[link.symbol])
        facts |= {"dir": "both", "arrowtail": tail, "arrowhead": head}
    if link.weight is not None:
        facts |= {"label": f"{link.weight:.2g}", "value": repr(link.weight)}
    if link.lag is not None:
        facts |= {"label": f"lag {link.lag}", "lag": link.lag}
    return facts


def to_dagitty(graph: Graph, disputed: Collection[Edge] = ()) -> str:
    """DAGitty's <-> is a hidden common cause, so a conflict is written as an undirected edge."""
    if odd := [label for label in graph.labels if re.search(r"[\x00-\x1f\x7f]", str(label))]:
        raise InputError(f"DAGitty cannot read a line break or tab, as in {listing(odd)}")
    lines, heading = [], "pag" if graph.kind == "pag" else "dag"
    for link in graph.lagged or [Link(*edge) for edge in graph.edges]:
        symbol, facts = ARROWS[link.symbol], {} if link.lag is None else {"lag": str(link.lag)}
        if symbol == "<->" and graph.kind not in ("pag", "admg"):
            symbol, facts["conflict"] = "--", "true"
        if link.edge in disputed:
            facts["disputed"] = "true"
        heading = "pdag" if (heading, symbol) == ("dag", "--") else heading
        ends = dagitty_name(link.source), dagitty_name(link.target)
        listed = ",".join(f'{key}="{value}"' for key, value in facts.items())
        lines.append(dagitty_edge(ends[0], symbol, ends[1]) + f" [{listed}]" * bool(facts))
    return dagitty_text(heading, graph, lines)


def from_dot(text: str) -> Graph:
    """Read either language. The first word tells them apart."""
    if not isinstance(text, str):
        raise InputError(f"text must be text, not {type(text).__name__}; read_graph opens a file")
    document = parse(text)
    if document.heading in DAGITTY_HEADINGS:
        return _from_dagitty(document)
    # igraph alone means a weight by `weight`.
    weight = "weight" if "Created by igraph" in text[:40] else "value"
    drawn = [arrow for arrow in document.arrows if "invis" not in arrow.facts.get("style", "")]
    links, kind = [_link(arrow, weight) for arrow in drawn], document.settings.get("kind")
    # A dashed edge with two heads is how a hidden common cause is drawn.
    dashed = {
        (link.symbol, arrow.facts.get("style") in ("dashed", "dotted"))
        for link, arrow in zip(links, drawn, strict=True)
        if link.symbol != "->"
    }
    if kind is None and dashed == {("<->", True)}:
        kind = "admg"
    nodes: Nodes = {
        node: facts | {"label": _plain(facts.get("label", ""), node)}
        for node, facts in document.nodes.items()
        if "invis" not in facts.get("style", "") or any(node in arrow[:3:2] for arrow in drawn)
    }
    return graph_from_nodes(*by_name(nodes, links), kind)


def _from_dagitty(document: Document) -> Graph:
    if selected := [node for node, facts in document.nodes.items() if {"selected", "s"} & {*facts}]:
        warnings.warn(
            f"{listing(selected)} is marked as selected, which a Graph cannot hold; "
            "separation and adjustment will take no account of the selection",
            stacklevel=4,
        )
    nodes: Nodes = {
        node: {"latent": bool(_LATENT & {*facts})} for node, facts in document.nodes.items()
    }
    links = [
        link_with_marks(
            arrow.source,
            (ARROW, ARROW) if "conflict" in arrow.facts else _marks(arrow.text),
            arrow.target,
            lag=arrow.facts.get("lag"),
        )
        for arrow in document.arrows
    ]
    # In a pdag, <-> is a conflict, as version 0.1.0 wrote it.
    hides = document.heading == "dag" and any(link.symbol == "<->" for link in links)
    kind = "pag" if document.heading in ("mag", "pag") else "admg" if hides else None
    return graph_from_nodes(nodes, links, kind)


def _link(arrow: Arrow, weight: str) -> Link:
    facts, (tail, head) = arrow.facts, _marks(arrow.text)
    if direction := facts.get("dir") or ("forward" if arrow.text == "->" else None):
        tail, head = (
            _MARK_OF_SHAPE.get(facts.get(end, ""), ARROW) if direction in ("both", way) else TAIL
            for end, way in (("arrowtail", "back"), ("arrowhead", "forward"))
        )
    numbers = facts.get(weight), facts.get("lag")
    return link_with_marks(arrow.source, (tail, head), arrow.target, *numbers)


def _marks(arrow: str) -> tuple[int, int]:
    return _MARK_OF_END[arrow[0]], _MARK_OF_END[arrow[-1]]


def _plain(label: str, node: str) -> str:
    """A label without Graphviz's escapes for a line break and for the node's own name."""
    return re.sub(r"\\[nlr]", " ", label).replace("\\N", node).strip()


def _listed(facts: Mapping[str, Any]) -> str:
    listed = ", ".join(
        f"{key if key.isidentifier() else _quoted(key)}="
        f"{value if key in ('dir', 'arrowtail', 'arrowhead', 'style') else _quoted(value)}"
        for key, value in facts.items()
    )
    return f" [{listed}]" if facts else ""


def _quoted(label: object) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", str(label)) + '"'
