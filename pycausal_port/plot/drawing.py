"""Panels of boxes and edges on one shared layout. One data unit is one inch."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any

import numpy as np

from ..errors import InputError
from ..graphs.marks import ARROW, CIRCLE, TAIL
from ..labels import Labels
from .canvas import BLACK, FancyBboxPatch, Figure, pyplot, wrapped
from .layout import place

MOST_NODES = 300
_FONT_POINTS, _MARGIN, _TITLE = 9, 0.3, 0.3
_END_TEXT_INCHES, _ROOM_FOR_END_TEXTS = 0.3, 1.5
_ALONG = np.linspace(0, 1, 201)[:, None]
# An edge takes the first of these bends that passes behind the fewest other boxes.
_BENDS, _BENDS_IN_A_PAIR = (0, 0.12, -0.12, 0.25, -0.25, 0.4, -0.4), (0.22, 0.32, 0.42)


@dataclass(frozen=True)
class Pen:
    colour: str = BLACK
    width: float = 1.2
    dashes: str = "solid"


@dataclass(frozen=True)
class Stroke:
    source: int
    target: int
    marks: tuple[int, int] = (TAIL, ARROW)
    pen: Pen = field(default_factory=Pen)
    text: str = ""
    end_texts: tuple[str, str] = ("", "")


@dataclass(frozen=True)
class Panel:
    title: str
    strokes: Sequence[Stroke]
    fills: Mapping[int, str] = field(default_factory=dict)
    unobserved: Labels = ()


def draw(
    labels: Labels, panels: Sequence[Panel], legend: Mapping[str, Pen] | None = None
) -> Figure:
    if not 0 < len(labels) <= MOST_NODES:
        raise InputError(
            f"a picture holds 1 to {MOST_NODES} variables, not {len(labels)}; "
            "draw graph.subgraph(labels), or export with to_dot()"
        )
    texts = [wrapped(label) for label in labels]
    half_sizes = np.array([_half_size(text) for text in texts])
    adjacent = np.zeros((len(labels), len(labels)), bool)
    for stroke in (stroke for panel in panels for stroke in panel.strokes):
        adjacent[stroke.source, stroke.target] = True
    centres = place(adjacent, half_sizes)
    if any(any(stroke.end_texts) for panel in panels for stroke in panel.strokes):
        centres *= _ROOM_FOR_END_TEXTS
    centres -= (centres - half_sizes).min(axis=0) - _MARGIN
    size = (centres + half_sizes).max(axis=0) + _MARGIN
    colours = {stroke.pen.colour for panel in panels for stroke in panel.strokes}
    legend = {meaning: pen for meaning, pen in (legend or {}).items() if pen.colour in colours}
    figure, cells = _grid(len(panels), size, 0.35 if legend else 0)
    for axes, panel in zip(cells, panels, strict=True):
        axes.set_title(wrapped(panel.title, int(12 * size[0])), fontsize=11, pad=4)
        for node, text in enumerate(texts):
            box = _draw_node(axes, text, centres[node], half_sizes[node], panel.fills.get(node))
            if labels[node] in panel.unobserved:
                box.set(facecolor="white", linestyle="dashed")
        for stroke, bends in _with_bends(panel.strokes):
            _draw_stroke(axes, stroke, _route(stroke, bends, centres, half_sizes))
    if legend:
        samples = [pyplot.Line2D([], [], **_line_style(pen)) for pen in legend.values()]
        figure.legend(samples, list(legend), loc="lower center", ncols=len(legend), frameon=False)
    return figure


def _with_bends(strokes: Sequence[Stroke]) -> Iterator[tuple[Stroke, Sequence[float]]]:
    """Edges between the same two boxes go to opposite sides, and a third goes between them."""
    by_pair = defaultdict(list)
    for stroke in strokes:
        by_pair[frozenset((stroke.source, stroke.target))].append(stroke)
    for shared in by_pair.values():
        for stroke, side in zip(shared, cycle((1, -1, 0))):
            side *= 1 if stroke.source < stroke.target else -1
            yield stroke, _BENDS if len(shared) == 1 else [side * bend for bend in _BENDS_IN_A_PAIR]


def _half_size(text: str) -> tuple[float, float]:
    lines = text.split("\n")
    return max(0.15, 0.04 * max(map(len, lines)) + 0.07), 0.075 * len(lines) + 0.06


def _grid(count: int, size: np.ndarray, footer: float) -> tuple[Figure, list[Any]]:
    """Axes of exactly `size` inches, so that text fits its box."""
    columns = (
        count if count * size[0] <= 16 else max(1, round(math.sqrt(count * size[1] / size[0])))
    )
    rows = math.ceil(count / columns)
    cell = size + np.array([0.2, _TITLE])
    whole = cell * [columns, rows] + [0, footer]
    figure = pyplot.figure(figsize=tuple(whole))
    cells = []
    for number in range(count):
        row, column = divmod(number, columns)
        corner = cell * [column, rows - 1 - row] + [0.1, footer]
        axes = figure.add_axes((*corner / whole, *size / whole))
        axes.set(xlim=(0, size[0]), ylim=(0, size[1]))
        axes.set(xticks=[], yticks=[], frame_on=count > 1)
        axes.spines[:].set_color("#dddddd")
        cells.append(axes)
    return figure, cells


def _draw_node(axes: Any, text: str, centre: np.ndarray, half: np.ndarray, fill: str | None) -> Any:
    (left, bottom), (width, height) = centre - half, 2 * half
    box = FancyBboxPatch((left, bottom), width, height, "round,pad=0,rounding_size=0.07")
    box.set(facecolor=(fill, 0.35) if fill else "#f4f4f4", edgecolor="#555555", zorder=3)
    axes.add_artist(box)
    axes.text(*centre, text, ha="center", va="center", fontsize=_FONT_POINTS, zorder=4)
    return box


def _route(
    stroke: Stroke, bends: Sequence[float], centres: np.ndarray, half_sizes: np.ndarray
) -> np.ndarray:
    """Points along the edge, from the border of one box to the border of the other."""
    ends = [stroke.source, stroke.target]
    start, end = centres[ends]
    sideways = (end - start)[::-1] * [1, -1]
    tried = []
    for bend in bends:
        points = start + _ALONG * (end - start) + 2 * _ALONG * (1 - _ALONG) * bend * sideways
        inside = (np.abs(points[:, None] - centres) < half_sizes + 0.03).all(axis=2)
        outside = ~inside[:, ends].any(axis=1)
        crossed = inside[outside].any(axis=0).sum()
        tried.append((crossed, points[outside] if outside.sum() > 1 else points))
        if not crossed:
            break
    return min(tried, key=lambda option: option[0])[1]


def _draw_stroke(axes: Any, stroke: Stroke, points: np.ndarray) -> None:
    pen = stroke.pen
    head = 0.085 + 0.018 * pen.width
    shown = np.ones(len(points), bool)
    for mark, (tip, behind) in zip(stroke.marks, (points[:2], points[:-3:-1]), strict=True):
        back = (behind - tip) / np.linalg.norm(behind - tip)
        if mark == ARROW:
            wing = 0.4 * head * back[::-1] * [1, -1]
            corners = [tip, tip + head * back + wing, tip + head * back - wing]
            axes.add_artist(pyplot.Polygon(corners, facecolor=pen.colour, zorder=2.5))
            shown &= np.linalg.norm(points - tip, axis=1) > 0.7 * head
        elif mark == CIRCLE:
            look = {"facecolor": "white", "edgecolor": pen.colour, "zorder": 2.5}
            axes.add_artist(pyplot.Circle(tip + 0.03 * back, 0.04, **look))
    axes.add_artist(pyplot.Line2D(*points[shown].T, clip_on=False, **_line_style(pen)))
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.6}
    centred = {"ha": "center", "va": "center", "bbox": backing}
    for text, inward in zip(stroke.end_texts, (points, points[::-1]), strict=True):
        if text:
            near = np.linalg.norm(inward - inward[0], axis=1) < _END_TEXT_INCHES
            spot = inward[min(near.sum(), len(points) // 4)]
            axes.text(*spot, text, size=6, style="italic", color=pen.colour, **centred)
    if stroke.text:
        axes.text(*_free_spot(axes, points), stroke.text, size=7, **centred)


def _free_spot(axes: Any, points: np.ndarray) -> np.ndarray:
    """The place near an edge's middle that is furthest from the texts drawn so far."""
    spots = points[(np.array([0.45, 0.35, 0.55, 0.25, 0.65]) * len(points)).astype(int)]
    taken = np.array([text.get_position() for text in axes.texts])
    room = np.linalg.norm((spots[:, None] - taken) * [0.5, 1], axis=2).min(axis=1)
    return spots[np.minimum(room, 0.2).argmax()]


def _line_style(pen: Pen) -> dict[str, Any]:
    return {"color": pen.colour, "linewidth": pen.width, "linestyle": pen.dashes}
