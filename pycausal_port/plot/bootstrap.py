"""Bootstrap frequencies, with the link and its direction shown apart."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import check_number
from ..graphs.graph import SYMBOLS, Edge
from ..graphs.marks import ARROW, CIRCLE, TAIL
from .canvas import BLUE, GREY, Figure
from .drawing import Panel, draw
from .graph import MOST_NUMBERED, bound, width_of
from .strokes import Pen, Stroke

_FOUND, _OTHER = Pen(BLUE), Pen(GREY, dashes="dashed")


def plot_bootstrap(
    result: Any,
    shares: Mapping[Edge, float],
    linked: np.ndarray,
    repeats: int,
    least: float = 0.3,
    **style: Any,
) -> Figure:
    """Each pair that `least` of the samples join. `shares` has the commonest edges first.

    In a directed graph that may have cycles, each direction is an edge of its own.
    """
    graph = result.graph
    least, directed = check_number("least", least, 0, 1), graph.kind == "digraph"
    found = graph.directed if directed else graph.marks
    commonest: dict[object, tuple[int, int, Edge]] = {}
    heads: dict[tuple[int, int], float] = defaultdict(float)
    for edge, share in shares.items():
        a, b = graph.index(edge.source), graph.index(edge.target)
        for pair, mark in zip([(b, a), (a, b)], SYMBOLS[edge.symbol], strict=True):
            heads[pair] += share * (mark == ARROW)
        if linked[a, b] >= least:
            commonest.setdefault((a, b) if directed else frozenset((a, b)), (a, b, edge))
    no_marks, strokes = (CIRCLE, CIRCLE) if graph.kind == "pag" else (TAIL, TAIL), []
    for a, b, edge in commonest.values():
        pen = replace(_FOUND if found[a, b] else _OTHER, width=width_of(linked[a, b]))
        marks = SYMBOLS[edge.symbol] if 2 * shares[edge] > linked[a, b] else no_marks
        stroke = Stroke(a, b, marks, pen, weight=linked[a, b])
        if len(commonest) <= MOST_NUMBERED:
            is_split = shares[edge] < linked[a, b]
            at_a, at_b = (f"{x:.0%}" if is_split and x else "" for x in (heads[b, a], heads[a, b]))
            stroke = replace(stroke, text=f"{linked[a, b]:.0%}", end_texts=(at_a, at_b))
        strokes.append(stroke)
    what = "have the edge" if directed else "link the pair"
    if any(any(stroke.end_texts) for stroke in strokes):
        what += "; in italics, that point at that end"
    panel = Panel(
        f"Share of {repeats:,} bootstrap samples that {what}", bound(strokes, graph.labels, result)
    )
    style = {"tiers": result.context.tiers} | style
    return draw(
        graph.labels, [panel], {"found in all the data": _FOUND, "only in samples": _OTHER}, **style
    )
