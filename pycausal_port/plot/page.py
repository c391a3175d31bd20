"""A layout by stress, fitted to a page: boxes go to cells, and move where they cross least."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from .clarity import PAGE_INCHES
from .engine import Pair

# There are at least so many cells for each box and, as far as the page has room, for each edge.
_CELLS_PER_BOX, _CELLS_PER_EDGE = 1.25, 1.6
# In crossings: an edge through a box, and a squared inch of an edge's length or from the group.
_THROUGH_A_BOX, _LENGTH, _STRAY = 2.5, 0.15, 3.0
_MOST_SWEEPS, _MOST_STEPS = 6, 6e7


def on_page(
    centres: np.ndarray,
    half_sizes: np.ndarray,
    gap: float,
    pairs: Sequence[Pair],
    groups: np.ndarray,
) -> np.ndarray:
    cells = _cells(len(centres), len(pairs), 2 * half_sizes.max(axis=0) + gap)
    centred = centres - centres.mean(axis=0)
    upright = centred @ np.linalg.eigh(centred.T @ centred)[1]
    wanted = upright / (upright.std(axis=0) + 1e-9) * cells.std(axis=0) + cells.mean(axis=0)
    taken = linear_sum_assignment(((wanted[:, None] - cells) ** 2).sum(axis=2))[1]
    spots, ends = cells @ [1, 1j], np.array(pairs).reshape(-1, 2)
    steps = 2 * len(cells) * len(ends) * (len(ends) + len(centres)) + 1
    for _ in range(min(_MOST_SWEEPS, int(_MOST_STEPS / steps))):
        before = taken.copy()
        for node in np.argsort(-np.bincount(ends.ravel(), minlength=len(taken)), kind="stable"):
            free = np.append(taken[node], np.setdiff1d(np.arange(len(spots)), taken))
            costs = _costs(node, spots[free], spots[taken], half_sizes, ends, groups)
            taken[node] = free[costs.argmin()]
        if (taken == before).all():
            break
    return cells[taken]


def _cells(boxes: int, edges: int, size: np.ndarray) -> np.ndarray:
    """In rows like bricks, so that few lie on one line. Many edges get wide gaps, if they fit."""
    page, least = PAGE_INCHES[0] ** 2, _CELLS_PER_BOX * boxes
    spare = math.sqrt(page / (2 * least * size.prod()))
    size = size * max(min(spare, 0.8 + edges / boxes / 3), 1)
    count = max(least, min(_CELLS_PER_EDGE * edges, page / size.prod()))
    side = math.sqrt(count * size.prod())
    width = min(side, max(PAGE_INCHES[0], side * math.sqrt(PAGE_INCHES[0] / PAGE_INCHES[1])))
    columns = max(round(width / size[0]), 2)
    row, column = np.divmod(np.arange(columns * math.ceil(count / columns)), columns)
    return np.column_stack([column + row % 2 / 2, row]) * size


def _costs(
    node: int,
    places: np.ndarray,
    spots: np.ndarray,
    half_sizes: np.ndarray,
    ends: np.ndarray,
    groups: np.ndarray,
) -> np.ndarray:
    """Of having the node at each of these places. Points are complex numbers."""
    is_own = (ends == node).any(axis=1)
    neighbours, others = ends[is_own].sum(axis=1) - node, ends[~is_own]
    here, there = places[:, None, None], spots[neighbours][:, None]
    first, second = spots[others].T
    cross = (_side(here, there, first) * _side(here, there, second) < -1e-9) & (
        _side(first, second, here) * _side(first, second, there) < -1e-9
    )
    boxes = np.delete(np.arange(len(spots)), node)
    hidden = _hits(here, there, spots[boxes], half_sizes[boxes]).sum(axis=(1, 2))
    hidden += _hits(first, second, places[:, None], half_sizes[node]).sum(axis=1)
    costs = cross.sum(axis=(1, 2)) + _THROUGH_A_BOX * hidden
    costs += _LENGTH * (np.abs(here - there) ** 2).sum(axis=(1, 2))
    if groups[node] >= 0:
        middle = spots[groups == groups[node]].mean()
        costs += _STRAY * (len(neighbours) + 1) * np.abs(places - middle) ** 2
    return costs


def _side(start: np.ndarray, end: np.ndarray, point: np.ndarray) -> np.ndarray:
    return ((point - start) * (end - start).conj()).imag


def _hits(start: np.ndarray, end: np.ndarray, centre: np.ndarray, half: np.ndarray) -> np.ndarray:
    """Whether the line passes through a box that lies between its ends."""
    line = end - start
    reach = np.abs(line.real) * half[..., 1] + np.abs(line.imag) * half[..., 0]
    seen = (centre - start) * line.conj()
    return (
        (np.abs(seen.imag) < 1.2 * reach)
        & (seen.real > 1e-9)
        & (seen.real < np.abs(line) ** 2 - 1e-9)
    )
