"""PCMCI's lag graph and lag functions."""

from typing import Any

import numpy as np

from ..errors import InputError, check_choice
from ..graphs.marks import ARROW, TAIL
from ..timeseries.results import LaggedLinks
from .canvas import BLUE, GREY, Figure, pyplot
from .drawing import Panel, draw
from .graph import SIGNS, weighted
from .strokes import Stroke
from .text import wrapped

_MOST_SERIES_IN_A_GRID = 30
_LOOP = "\N{ANTICLOCKWISE OPEN CIRCLE ARROW}"
_UNBROKEN = str.maketrans(" -", "\N{NO-BREAK SPACE}\N{MINUS SIGN}")


def plot_lagged_links(links: LaggedLinks, kind: str = "graph", **style: Any) -> Figure:
    check_choice("kind", kind, ("graph", "lags"))
    return _lag_graph(links, **style) if kind == "graph" else _lag_functions(links, **style)


def _lag_graph(links: LaggedLinks, **style: Any) -> Figure:
    """An arrow per linked pair, marked with its lags, strongest first. A line has no direction.

    A series' memory, its links to itself, is written in its box.
    """
    strengths = np.nan_to_num(links.values)
    strokes, weights, memories = [], [], {}
    for a, b in np.argwhere(links.significant.any(axis=2)).tolist():
        lags = sorted(np.flatnonzero(links.directed[a, b]), key=lambda k: -abs(strengths[a, b, k]))
        listed = ",".join(map(str, lags))
        if a == b:
            memories[a] = f"{_LOOP} {listed}: {strengths[a, a, lags[0]]:.2f}".translate(_UNBROKEN)
        elif lags:
            strokes.append(Stroke(a, b, text=listed))
            weights.append(strengths[a, b, lags[0]])
        if a < b and links.undirected[a, b]:
            is_conflict = links.conflicts[a, b]
            marks, text = ((ARROW, ARROW), "0?") if is_conflict else ((TAIL, TAIL), "0")
            strokes.append(Stroke(a, b, marks, text=text))
            weights.append(strengths[a, b, 0])
    key = [f"{_LOOP} own lags and strength"] * bool(memories)
    key += ["?\N{NO-BREAK SPACE}conflicting directions"] * bool(links.conflicts.any())
    title = "; ".join([f"{links.method}: links and their lags", *key])
    panel, legend = Panel(title, weighted(strokes, weights)), SIGNS if links.has_signs else {}
    return draw(links.labels, [panel], legend, memories, **style)


def _lag_functions(links: LaggedLinks) -> Figure:
    """A row per cause and a column per effect, drawn in one axes since hundreds would be slow."""
    count, lags = len(links.labels), np.arange(links.tau_min, links.tau_max + 1)
    if count > _MOST_SERIES_IN_A_GRID:
        raise InputError(
            f"lag functions show at most {_MOST_SERIES_IN_A_GRID} series; use kind='graph'"
        )
    cause, effect, lag = np.meshgrid(range(count), range(count), lags, indexing="ij")
    tested = (cause != effect) | (lag > 0)
    values, significant = np.nan_to_num(links.values[:, :, lags]), links.significant[:, :, lags]
    largest = np.abs(values[tested]).max(initial=1e-9)
    x = effect + 0.8 * ((lag - lags[0] + 0.5) / len(lags) - 0.5)
    y = cause - 0.44 * values / largest
    inches = 2 + count * (1.2 if count <= 8 else 0.7)
    figure, axes = pyplot.subplots(figsize=(inches, inches), layout="constrained")
    for name, chosen, colour, size in (
        (f"significant at {links.alpha_level:g}", tested & significant, BLUE, 4),
        ("not significant", tested & ~significant, GREY, 1.5),
    ):
        axes.vlines(x[chosen], cause[chosen], y[chosen], color=colour, linewidth=1)
        axes.plot(x[chosen], y[chosen], "o", color=colour, markersize=size, label=name)
    names = [wrapped(label) for label in links.labels]
    axes.set_xticks(range(count), names, rotation=90 if count > 8 else 0, fontsize=9)
    axes.set_yticks(range(count), names, fontsize=9)
    axes.set(xlim=(-0.5, count - 0.5), ylim=(count - 0.5, -0.5), xlabel="Effect", ylabel="Cause")
    borders = np.arange(count - 1) + 0.5
    axes.hlines(range(count), -0.5, count, color="#e2e2e2", linewidth=0.6, zorder=0)
    axes.hlines(borders, -0.5, count, color=GREY, linewidth=0.6)
    axes.vlines(borders, -0.5, count, color=GREY, linewidth=0.6)
    axes.set_title(
        f"{links.method}: lags {lags[0]} to {lags[-1]} across each cell,\n"
        f"strength ±{largest:.2f} up and down",
        fontsize=10,
    )
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure
