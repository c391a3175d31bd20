"""Where a drawing's boxes and edges go: the clearest of several layouts, in layers or clusters."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from .clarity import PAGE_INCHES, crossings, extent, points_on_page, through_boxes
from .engine import Pair, Placement, Sketch, routed
from .page import on_page

# In inches, between boxes and between layers.
_GAP, _LAYER_GAP = 0.16, 0.4
# Layers take too long beyond the first number of edges, and edges that bend beyond the second.
_MOST_LAYERED, _MOST_BENT = 400, 600
_MOST_TRIES, _EDGES_TO_TRY = 8, 900
# An edge between two groups is this many times as long as one within.
_APART = 2.6
# Layers show the flow of the arrows, which is worth this share of the crossings, and a few more.
_FLOW_SHARE, _FLOW = 0.35, 3
_LEGIBLE_POINTS, _THROUGH_A_BOX = 7.0, 5
_MOST_INCHES = 200


class Problem(NamedTuple):
    """Boxes in the order of their names, edges, and by box the tier and group, or -1 for none."""

    half_sizes: np.ndarray
    order: np.ndarray
    pairs: Sequence[Pair]
    is_arrow: Sequence[bool]
    tiers: np.ndarray
    groups: np.ndarray
    room: float


def place(problem: Problem, kind: str | None) -> Placement:
    """`kind` is "layers", "clusters", or None for the clearer. Lone boxes go in rows below."""
    is_tied = (problem.tiers >= 0) | (problem.groups >= 0)
    is_tied[[*chain(*problem.pairs)]] = True
    tied, lone = problem.order[is_tied[problem.order]], problem.order[~is_tied[problem.order]]
    centres, routes = np.zeros((len(is_tied), 2)), list[np.ndarray]()
    low, high = np.zeros((2, 2))
    if len(tied):
        number = dict(zip(tied.tolist(), range(len(tied)), strict=True))
        part = problem._replace(
            half_sizes=problem.half_sizes[tied],
            order=np.arange(len(tied)),
            pairs=[(number[a], number[b]) for a, b in problem.pairs],
            tiers=problem.tiers[tied],
            groups=problem.groups[tied],
        )
        centres[tied], routes = placement = _clearest(part, kind)
        low, high = extent(placement, part.half_sizes)
    if len(lone):
        cell = 2 * problem.half_sizes[lone].max(axis=0) + _GAP
        width = max(high[0] - low[0], math.sqrt(2 * len(lone) * cell.prod()))
        row, column = np.divmod(np.arange(len(lone)), max(int(width / cell[0]), 1))
        centres[lone] = low + np.column_stack([column + 0.5, -row - 0.8]) * cell
    return Placement(centres, routes)


def _clearest(problem: Problem, kind: str | None) -> Placement:
    if kind is None and (problem.tiers >= 0).any():
        kind = "layers"
    elif kind is None and ((problem.groups >= 0).any() or len(problem.pairs) > _MOST_LAYERED):
        kind = "clusters"
    tries = np.clip(_EDGES_TO_TRY // (len(problem.pairs) + len(problem.order)), 1, _MOST_TRIES)
    rng, costs, found = np.random.default_rng(0), [], []
    for attempt in range(tries):
        tried = problem._replace(order=rng.permutation(problem.order)) if attempt else problem
        for layered in _in_layers(tried) if kind != "clusters" else ():
            found.append(layered)
            costs.append((1 - _FLOW_SHARE) * _cost(layered, problem) - _FLOW)
        if min(costs, default=0) <= -_FLOW:
            break
        if kind != "layers":
            found.append(_in_clusters(tried, attempt))
            costs.append(_cost(found[-1], problem) if tries > 1 or costs else 0)
    return found[np.argmin(costs)]


def _cost(placement: Placement, problem: Problem) -> float:
    """In crossings. Labels that are too small count for more the more edges there are."""
    shrunk = max(_LEGIBLE_POINTS / points_on_page(placement, problem.half_sizes) - 1, 0)
    hidden = through_boxes(placement, problem.half_sizes, problem.pairs)
    count = crossings(placement.routes) + _THROUGH_A_BOX * hidden
    return count + shrunk * (count + len(problem.pairs) / 2 + len(problem.order) / 2)


def _in_layers(problem: Problem) -> Iterator[Placement]:
    """As Graphviz ranks the boxes, and with layers that are wider than a page split."""
    tiers, places = problem.tiers, np.argsort(problem.order)
    backwards = [
        tiers[a] > tiers[b] >= 0
        if tiers[a] != tiers[b] and min(tiers[a], tiers[b]) >= 0
        else not is_arrow and places[a] > places[b]
        for (a, b), is_arrow in zip(problem.pairs, problem.is_arrow, strict=True)
    ]

    def sketch() -> Sketch:
        gaps = {"nodesep": 0.75 * _GAP * problem.room, "ranksep": _LAYER_GAP * problem.room}
        new = Sketch(problem.half_sizes, problem.order, **gaps)
        for pair, is_back in zip(problem.pairs, backwards, strict=True):
            new.join(pair, is_back)
        return new

    first = sketch()
    for node in np.flatnonzero(tiers >= 0):  # Each tier lies between two marks.
        first.graph.add_edge(f"tier{tiers[node]}", node, weight=0)
        first.graph.add_edge(node, f"tier{tiers[node] + 1}", weight=0)
    ranked = first.placed("dot")
    heights = -ranked.centres[:, 1].round(2)
    across = np.argsort(ranked.centres[:, 0])
    rows = [across[heights[across] == height] for height in np.unique(heights)]
    rows = [*_beside_bands(rows, tiers)]
    widths = 2 * problem.half_sizes[:, 0] + _GAP
    area = widths @ (2 * problem.half_sizes[:, 1] + _LAYER_GAP)
    widest = max(0.8 * PAGE_INCHES[0], math.sqrt(area * PAGE_INCHES[0] / PAGE_INCHES[1]))
    parts = [math.ceil(widths[row].sum() / widest) for row in rows]
    split = [row[i::count] for row, count in zip(rows, parts, strict=True) for i in range(count)]
    if (tiers < 0).all():
        yield ranked
    if (tiers >= 0).any() or len(split) > len(rows):
        second = sketch()
        second.order_rows([row.tolist() for row in split if len(row)])
        yield second.placed("dot")


def _beside_bands(rows: list[np.ndarray], tiers: np.ndarray) -> Iterator[np.ndarray]:
    """A box without a tier leaves a tier's row, in whose band it would seem to belong."""
    begun = set()
    for row in rows:
        tier, is_free = tiers[row].max(), tiers[row] < 0
        parts = [row[is_free], row[~is_free]]
        yield from filter(len, parts[::-1] if tier in begun else parts)
        begun.add(tier)


def _in_clusters(problem: Problem, seed: int) -> Placement:
    groups, pairs = problem.groups, problem.pairs
    sketch = Sketch(problem.half_sizes, problem.order, start=seed + 1, mode="sgd", splines="line")
    for a, b in pairs:
        sketch.join((a, b), len=_APART if groups[a] != groups[b] else 1)
    for node in problem.order[groups[problem.order] >= 0]:  # A group holds together without edges.
        sketch.graph.add_edge(f"group{groups[node]}", node, len=0.3, weight=5)
    centres = sketch.centres("neato")
    centres = on_page(centres, problem.half_sizes, 1.5 * _GAP * problem.room, pairs, groups)
    return routed(centres, problem.half_sizes, pairs, len(pairs) <= _MOST_BENT)


def place_at(problem: Problem, centres: np.ndarray) -> Placement:
    """Positions in any unit. They stay as they are if, as inches, they suit the boxes."""
    first, second = np.triu_indices(len(centres), 1)
    apart = np.abs(centres[first] - centres[second])
    if not apart.any(axis=1).all():
        raise InputError("positions: two variables have the same")
    with np.errstate(divide="ignore"):
        needed = (problem.half_sizes[first] + problem.half_sizes[second] + 0.7 * _GAP) / apart
    scale = needed.min(axis=1).max(initial=0)
    centres = centres * (1 if 0.3 < scale <= 1 else 1.6 * scale)
    if np.ptp(centres, axis=0).max() > _MOST_INCHES:
        raise InputError("positions: two variables are too close for their boxes to fit a picture")
    return routed(centres, problem.half_sizes, problem.pairs, len(problem.pairs) <= _MOST_BENT)
