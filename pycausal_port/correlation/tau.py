"""Maronna and Zamar's tau scale: a clipped root mean square about a weighted mean."""

import math

import numpy as np

from ..compiled import kernel

# The cut-offs for the mean and for the scale, in median absolute deviations.
_MEAN_CUT, _SCALE_CUT = 4.5, 3.0


def tau_scale(rows: np.ndarray) -> np.ndarray:
    """The tau of each row, less the constant for normal data, which cancels in a correlation."""
    return _each_tau(np.sort(rows))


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
