"""Robust estimates of scale, for each row of a matrix.

Both leave out the constant that makes them consistent for normal data: it depends only on the
number of observations, and cancels in every correlation built from them.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ..compiled import kernel

Scale: TypeAlias = Callable[[np.ndarray], np.ndarray]

# Interpolation takes about eight steps on ordinary data; after this many, ties are in its way.
_INTERPOLATED_STEPS = 12
# Maronna and Zamar's cut-offs for the mean and for the scale, in median absolute deviations.
_MEAN_CUT, _SCALE_CUT = 4.5, 3.0


def qn_scale(rows: np.ndarray) -> np.ndarray:
    """Rousseeuw and Croux's Qn: about the first quartile of the distances between values."""
    return _each_qn(np.sort(rows))


def tau_scale(rows: np.ndarray) -> np.ndarray:
    """Maronna and Zamar's tau: a clipped root mean square about a weighted mean."""
    return _each_tau(np.sort(rows))


@kernel
def _each_qn(rows: np.ndarray) -> np.ndarray:
    """Narrow an interval whose ends are always distances, until it holds only the one sought."""
    half = rows.shape[1] // 2 + 1
    rank, out = half * (half - 1) // 2, np.empty(len(rows))
    for row in range(len(rows)):
        values = rows[row]
        low, high = 0.0, values[-1] - values[0]
        # For normal data, a third of the interquartile range is near the answer.
        trial = (values[(len(values) + half) // 2 - 1] - values[(len(values) - half) // 2]) / 3
        under, over, steps = 0, len(values) * (len(values) - 1) // 2, 0
        while low < high:
            count, last, following = _distances_up_to(values, trial)
            if count >= rank:
                high, over = last, count
                low = high if count == rank else low
            else:
                low, under = following, count
                high = low if count == rank - 1 else high
            steps += 1
            # Overshoot a little at first, so that both ends of the interval come close.
            if steps <= 2 and count:
                trial *= (rank / count) ** 1.2
            elif steps <= _INTERPOLATED_STEPS:
                trial = low + (high - low) * (rank - under) / (over - under)
            if steps > _INTERPOLATED_STEPS or not low <= trial < high:
                trial = (low + high) / 2 if (low + high) / 2 < high else low
        out[row] = high
    return out


@kernel
def _distances_up_to(values: np.ndarray, limit: float) -> tuple[int, float, float]:
    """How many there are, the largest of them, and the smallest of the rest."""
    count, last, following, start = 0, 0.0, math.inf, 0
    for end in range(1, len(values)):
        while values[end] - values[start] > limit:
            start += 1
        count += end - start
        last = max(last, values[end] - values[start])
        if start:
            following = min(following, values[end] - values[start - 1])
    return count, last, following


@kernel
def _each_tau(rows: np.ndarray) -> np.ndarray:
    size, out = rows.shape[1], np.zeros(len(rows))
    for row in range(len(rows)):
        values = rows[row]
        median = (values[(size - 1) // 2] + values[size // 2]) / 2
        spread = (
            _radius(values, median, (size + 1) // 2) + _radius(values, median, size // 2 + 1)
        ) / 2
        if spread == 0:
            continue
        shift, total, squares, unit = 0.0, 0.0, 0.0, 1 / (_MEAN_CUT * spread)
        for value in values:
            weight = max(0.0, 1 - ((value - median) * unit) ** 2) ** 2
            shift, total = shift + weight * (value - median), total + weight
        mean = median + shift / total
        for value in values:
            squares += min(abs(value - mean), _SCALE_CUT * spread) ** 2
        out[row] = math.sqrt(squares / size)
    return out


@kernel
def _radius(values: np.ndarray, centre: float, count: int) -> float:
    """The distance from the centre within which `count` of the sorted values lie."""
    least = math.inf
    for start in range(len(values) - count + 1):
        least = min(least, max(centre - values[start], values[start + count - 1] - centre))
    return least
