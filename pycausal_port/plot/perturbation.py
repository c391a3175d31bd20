"""The stages of DR-FFL and TRANSWESD."""

from dataclasses import replace
from itertools import cycle
from typing import Any

from ..graphs.graph import Graph
from ..perturbation.dr_ffl import DRFFLResult
from ..perturbation.transwesd import TranswesdResult
from .canvas import GREY, PALETTE, VERMILION, Figure
from .drawing import Panel, draw
from .graph import plot_graphs, strokes_of
from .strokes import Pen

_INSIDE, _REMOVED = Pen(GREY), Pen(VERMILION, 1.4, "dashed")


def plot_dr_ffl(result: DRFFLResult, **style: Any) -> Figure:
    before: Graph = result.perturbation_graph
    cycles = [members for members in result.components if len(members) > 1]
    component = {before.index(label): i for i, members in enumerate(cycles) for label in members}
    colours = dict(zip(range(len(cycles)), cycle(PALETTE[:-1])))
    fills = {node: colours[i] for node, i in component.items()}
    marked = []
    for stroke in strokes_of(before):
        if not result.graph.directed[stroke.source, stroke.target]:
            stroke = replace(stroke, pen=_REMOVED)
        elif component.get(stroke.source, -1) == component.get(stroke.target):
            stroke = replace(stroke, pen=_INSIDE)
        marked.append(stroke)
    panels = [
        Panel("1. Perturbation graph", strokes_of(before)),
        Panel("2. Strong components", marked, fills),
        Panel("3. Reduced graph", strokes_of(result.graph)),
    ]
    return draw(
        before.labels, panels, {"inside a component": _INSIDE, "removed": _REMOVED}, **style
    )


def plot_transwesd(result: TranswesdResult, **style: Any) -> Figure:
    """Edges show their signed correlation, so that a wide edge is a certain one."""
    strengths = (result.signs * (1 - result.weights).clip(lower=1e-9)).to_numpy(float)
    stages = {"Perturbation graph": result.perturbation_graph, "Reduced graph": result.graph}
    return plot_graphs(
        {title: Graph(g.marks, g.labels, g.kind, strengths) for title, g in stages.items()}, **style
    )
