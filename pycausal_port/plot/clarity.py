"""How hard a placement is to read."""

from collections.abc import Sequence

import numpy as np

from .engine import Pair, Placement
from .text import POINTS

PAGE_INCHES = np.array([6.5, 9.0])
_SEGMENTS = 12


def along(route: np.ndarray, count: int) -> np.ndarray:
    """This many points of a route, evenly spaced."""
    covered = np.append(0, np.linalg.norm(np.diff(route, axis=0), axis=1).cumsum())
    wanted = np.linspace(0, covered[-1], count)
    return np.column_stack([np.interp(wanted, covered, axis) for axis in route.T])


def crossings(routes: Sequence[np.ndarray]) -> int:
    """The pairs of edges that cross."""
    if len(routes) < 2:
        return 0
    points = np.array([along(route, _SEGMENTS + 1) for route in routes]) @ [1, 1j]
    low, high = (f(points.real, axis=1) + 1j * f(points.imag, axis=1) for f in (np.min, np.max))
    is_before = (low.real[:, None] < high.real) & (low.imag[:, None] < high.imag)
    first, second = (points[one] for one in np.nonzero(np.triu(is_before & is_before.T, 1)))
    cross = _straddles(first, second) & _straddles(second, first).swapaxes(1, 2)
    return int(cross.any(axis=(1, 2)).sum())


def _straddles(lines: np.ndarray, others: np.ndarray) -> np.ndarray:
    """At [pair, i, j]: whether segment j of the other has an end on each side of segment i."""
    sides = ((others[:, None] - lines[:, :-1, None]) * np.diff(lines).conj()[:, :, None]).imag
    return sides[:, :, 1:] * sides[:, :, :-1] < 0


def through_boxes(placement: Placement, half_sizes: np.ndarray, pairs: Sequence[Pair]) -> int:
    """The edges that pass through a box which they do not join."""
    count = 0
    for route, pair in zip(placement.routes, pairs, strict=True):
        inside = (np.abs(along(route, 60)[:, None] - placement.centres) < half_sizes).all(axis=2)
        count += np.delete(inside, pair, axis=1).any()
    return int(count)


def extent(placement: Placement, half_sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centres, routes = placement
    points = np.vstack([centres - half_sizes, centres + half_sizes, *routes])
    return points.min(axis=0), points.max(axis=0)


def points_on_page(placement: Placement, half_sizes: np.ndarray) -> float:
    """The labels' size once the picture fits a page."""
    low, high = extent(placement, half_sizes)
    return float(POINTS * min(1, *(PAGE_INCHES / (high - low))))
