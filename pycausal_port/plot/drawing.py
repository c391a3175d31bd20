"""Panels of boxes and edges on one shared layout. One data unit is one inch."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import to_rgb

from ..errors import InputError
from ..graphs.marks import ARROW
from ..labels import Labels, name_order
from .canvas import PALETTE, FancyBboxPatch, Figure, pyplot
from .clarity import extent
from .engine import Pair, Placement
from .groups import groups_of
from .layout import Problem, place, place_at
from .strokes import Pen, Stroke, draw_stroke
from .style import Style
from .text import POINTS, families_for, half_size, in_boxes, wrapped

MOST_NODES = 300
_MARGIN, _TITLE, _LEGEND_ROW, _LEGEND_COLUMN = 0.15, 0.3, 0.26, 1.7
# Gaps are this many times as wide for edges that carry a text, and for texts at their ends too.
_ROOM_FOR_TEXTS, _ROOM_FOR_END_TEXTS = 1.5, 2.6
_PLAIN, _BAND, _TINT = "#f7f7f7", "#edf1f5", 0.3
# The opacity of edges between groups, which would hide those within.
_BETWEEN = 0.45
_GROUP_COLOURS = (*PALETTE[:-1], "#f0e442", "#777777")

# Two boxes, and which of the edges between them.
_Slot = tuple[frozenset[int], int]


@dataclass(frozen=True)
class Panel:
    """If it `shows_stability`, an edge is faint for that reason alone."""

    title: str
    strokes: Sequence[Stroke]
    fills: Mapping[int, str] = field(default_factory=dict)
    unobserved: Labels = ()
    shows_stability: bool = False


class Arrangement(NamedTuple):
    """What the panels share. `slots` gives each edge's place in the problem and the placement."""

    texts: list[str]
    families: list[str]
    problem: Problem
    slots: dict[_Slot, int]
    placement: Placement


def arrange(
    labels: Labels, panels: Sequence[Panel], style: Style, notes: Mapping[int, str]
) -> Arrangement:
    """`notes` are written in the boxes, below the names."""
    if not 0 < len(labels) <= MOST_NODES:
        raise InputError(
            f"a picture holds 1 to {MOST_NODES} variables, not {len(labels)}; "
            "draw graph.subgraph(labels), or export with to_dot()"
        )
    texts = in_boxes([style.names.get(label, label) for label in labels])
    for node, note in notes.items():
        texts[node] += f"\n{note}"
    families = families_for([*texts, *map(str, style.groups), *(one.title for one in panels)])
    edges: dict[_Slot, Stroke] = {}
    for panel in panels:
        edges = dict(_slots(panel.strokes)) | edges
    order = np.array(name_order(labels))
    places = np.argsort(order)
    edges = dict(sorted(edges.items(), key=lambda item: sorted(places[list(item[0][0])])))
    pairs = [_downstream(stroke, places) for stroke in edges.values()]
    strokes = [stroke for panel in panels for stroke in panel.strokes]
    room = max(
        _ROOM_FOR_END_TEXTS * any(any(stroke.end_texts) for stroke in strokes),
        _ROOM_FOR_TEXTS * any(len(stroke.text) > 1 for stroke in strokes),
        1,
    )
    tiers, groups = style.tier_numbers(labels), style.group_numbers(labels)
    if not (
        style.groups
        or style.colours
        or style.positions
        or style.layout == "layers"
        or (tiers >= 0).any()
    ):
        groups = groups_of(order, pairs, [stroke.weight for stroke in edges.values()])
    half_sizes = np.array([half_size(text, families) for text in texts])
    is_arrow = [stroke.marks.count(ARROW) == 1 for stroke in edges.values()]
    problem = Problem(half_sizes, order, pairs, is_arrow, tiers, groups, room)
    if style.positions is None:
        centres, routes = placement = place(problem, style.layout)
    else:
        centres, routes = placement = place_at(problem, style.centres(labels))
    corner = extent(placement, half_sizes)[0] - _MARGIN
    placement = Placement(centres - corner, [route - corner for route in routes])
    return Arrangement(
        texts, families, problem, {slot: i for i, slot in enumerate(edges)}, placement
    )


def _slots(strokes: Sequence[Stroke]) -> Iterator[tuple[_Slot, Stroke]]:
    seen: Counter[frozenset[int]] = Counter()
    for stroke in strokes:
        seen[ends := frozenset((stroke.source, stroke.target))] += 1
        yield (ends, seen[ends]), stroke


def _downstream(stroke: Stroke, places: np.ndarray) -> Pair:
    """Along its arrow, or else by the names."""
    a, b = stroke.source, stroke.target
    is_forward = (
        stroke.marks[1] == ARROW if stroke.marks.count(ARROW) == 1 else places[a] < places[b]
    )
    return (a, b) if is_forward else (b, a)


def draw(
    labels: Labels,
    panels: Sequence[Panel],
    legend: Mapping[str, Pen] | None = None,
    notes: Mapping[int, str] | None = None,
    **options: Any,
) -> Figure:
    style = Style.of(options, labels)
    shared = arrange(labels, panels, style, notes or {})
    size = extent(shared.placement, shared.problem.half_sizes)[1] + _MARGIN
    fills, keys = _fills(labels, shared.problem.groups, style)
    colours = {stroke.pen.colour for panel in panels for stroke in panel.strokes}
    for meaning, pen in (legend or {}).items():
        if pen.colour in colours:
            keys[meaning] = pyplot.Line2D([], [], **pen.line())
    columns = max(int(len(panels) * size[0] / _LEGEND_COLUMN), 2)
    if style.ax is None:
        figure, cells = _grid(len(panels), size, _LEGEND_ROW * math.ceil(len(keys) / columns))
        scale = 1.0
    elif len(panels) == 1:
        figure, cells = style.ax.get_figure(), [style.ax]
        scale = min(style.ax.bbox.size / figure.dpi / size)
        style.ax.set(
            xlim=(0, size[0]), ylim=(0, size[1]), aspect=1, xticks=[], yticks=[], frame_on=False
        )
    else:
        raise InputError("ax is for a picture of one graph; draw each with the same `positions`")
    for axes, panel in zip(cells, panels, strict=True):
        title = wrapped(panel.title, max(int(12 * size[0]), 40 * (len(panels) == 1)))
        axes.set_title(title, fontsize=10, pad=4, family=shared.families)
        if style.positions is None and style.layout != "clusters":
            _draw_bands(axes, shared)
        _draw_panel(axes, panel, shared, labels, fills, scale)
    if keys:
        font = {"family": shared.families, "size": 8}
        names = [wrapped(name, 60) for name in keys]
        (figure if style.ax is None else style.ax).legend(
            keys.values(),
            names,
            loc="lower center" if style.ax is None else "upper center",
            bbox_to_anchor=(0.5, 0),
            bbox_transform=figure.transFigure if style.ax is None else style.ax.transAxes,
            ncols=columns,
            frameon=False,
            prop=font,
            borderaxespad=0,
        )
    if style.ax is None:
        _enlarge(figure)
    return figure


def _enlarge(figure: Figure) -> None:
    """Until it holds its titles and legend, which may be wider than a small graph."""
    size, needed = figure.get_size_inches(), figure.get_tightbbox().padded(0.03)
    # The same on both sides, as the legend is in the middle.
    side = max(-needed.x0, needed.x1 - size[0], 0)
    whole = np.array([size[0] + 2 * side, max(size[1], needed.y1)])
    for axes in figure.axes:
        box = axes.get_position()
        axes.set_position((*(box.p0 * size + [side, 0]) / whole, *box.size * size / whole))
    figure.set_size_inches(*whole)


def _fills(labels: Labels, groups: np.ndarray, style: Style) -> tuple[list[Any], dict[str, Any]]:
    """Each box's colour or None, and the legend's entries for them."""
    names = list(style.groups) or range(groups.max() + 1)
    chosen = [
        _tint(style.colours.get(name, usual)) for name, usual in zip(names, cycle(_GROUP_COLOURS))
    ]
    fills = [
        _tint(style.colours[label])
        if label in style.colours
        else chosen[group]
        if group >= 0
        else None
        for label, group in zip(labels, groups, strict=True)
    ]
    shown = style.groups or ["a colour marks closely linked variables"]
    samples = (pyplot.Rectangle((0, 0), 1, 1, facecolor=one, edgecolor="#555555") for one in chosen)
    return fills, dict(zip(map(str, shown), samples, strict=False))


def _tint(colour: Any) -> tuple[float, ...]:
    """Light enough for black text."""
    return tuple(1 - _TINT * (1 - part) for part in to_rgb(colour))


def _draw_bands(axes: Any, shared: Arrangement) -> None:
    tiers, heights = shared.problem.tiers, shared.placement.centres[:, 1]
    halves = shared.problem.half_sizes[:, 1] + 0.12
    for tier in range(tiers.max() + 1):
        low, high = (heights - halves)[tiers == tier].min(), (heights + halves)[tiers == tier].max()
        axes.axhspan(low, high, facecolor=_BAND, zorder=0)
        axes.text(
            0,
            (low + high) / 2,
            f"Tier {tier + 1}",
            size=7,
            rotation=90,
            ha="right",
            va="center",
            color="#555555",
        )


def _draw_panel(
    axes: Any, panel: Panel, shared: Arrangement, labels: Labels, fills: list[Any], scale: float
) -> None:
    boxes = zip(shared.texts, shared.placement.centres, shared.problem.half_sizes, strict=True)
    for node, (text, centre, half) in enumerate(boxes):
        fill = _tint(panel.fills[node]) if node in panel.fills else fills[node] or _PLAIN
        box = FancyBboxPatch(
            centre - half, 2 * half[0], 2 * half[1], "round,pad=0,rounding_size=0.05"
        )
        box.set(facecolor=fill, edgecolor="#555555", linewidth=0.8 * scale, zorder=3)
        if labels[node] in panel.unobserved:
            box.set(facecolor="white", linestyle="dashed")
        axes.add_artist(box)
        font = {"size": POINTS * scale, "family": shared.families}
        axes.text(*centre, text, ha="center", va="center", zorder=4, **font)
    for number, (slot, stroke) in enumerate(_slots(panel.strokes)):
        place = shared.slots[slot]
        step = 1 if shared.problem.pairs[place][0] == stroke.source else -1
        first, second = shared.problem.groups[[stroke.source, stroke.target]]
        if first != second and min(first, second) >= 0 and not panel.shows_stability:
            stroke = replace(stroke, pen=replace(stroke.pen, opacity=_BETWEEN * stroke.pen.opacity))
        name = f"edge-{stroke.source}-{stroke.target}-{number}"
        draw_stroke(axes, stroke, shared.placement.routes[place][::step], scale, name)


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
