"""A test of invariance that holds its level whatever the distribution of the noise.

An invariant set's residuals are exchangeable, so the sum of any score over one environment varies
as it would if the rows were dealt at random. The score of location is the residual, clipped, and
that of scale is its size. Being bounded, they have nearly normal sums, and what skew remains is
corrected. Both allow for the error of the fitted slopes, which shifts an environment's residuals.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from ..compiled import available_cores, kernel, run_shared, vector_kernel
from .problem import Problem
from .regression import Fits

# In mean absolute residuals.
_CLIP = 2.0
_CELLS_PER_THREAD = 1_000_000


class Verdicts(NamedTuple):
    """Per set: the p-value, not yet capped at 1, and the shape of the pooled residuals."""

    pvalues: np.ndarray
    skews: np.ndarray
    excess_kurtoses: np.ndarray


def robust_test(problem: Problem, fits: Fits) -> Verdicts:
    return verdicts_on(*problem.in_runs, fits.coefficients)


def verdicts_on(columns: np.ndarray, bounds: np.ndarray, coefficients: np.ndarray) -> Verdicts:
    """For centred columns, whose groups of rows lie between these bounds."""
    out = np.empty((3, len(coefficients)))
    threads = min(available_cores(), len(coefficients) * columns.shape[1] // _CELLS_PER_THREAD)
    run_shared(partial(_test_sets, columns, bounds, coefficients, out), threads * (threads > 1))
    return Verdicts(*out)


@kernel
def _test_sets(
    columns: np.ndarray,
    bounds: np.ndarray,
    coefficients: np.ndarray,
    out: np.ndarray,
    part: int,
    parts: int,
    stop: np.ndarray,
) -> None:
    size, groups = columns.shape[1], len(bounds) - 1
    contrasts = groups if groups > 2 else 1
    residuals, sums = np.empty(size), np.empty((groups, 2))
    members, slopes = np.empty(len(columns) + 3, np.int64), np.empty(len(columns) + 3)
    for s in range(part, len(coefficients), parts):
        if stop[0]:
            break
        unit = size / _fill_residuals(columns, coefficients[s], members, slopes, residuals)
        z1, a1, z2, za, z3, a3, zr, inside, side, r2, r3, r4 = _scores(
            residuals, unit, bounds, sums
        )
        # The second is what remains of the score once the slopes have absorbed a shift.
        location = max(z2 - z1**2, z2 - z1**2 - 2 * inside * zr + inside**2 * r2)
        location_skew = (z3 - 3 * z1 * z2 + 2 * z1**3) / (z2 - z1**2) ** 1.5
        # Less this much of the clipped residual, its size does not move with a small shift.
        tilt = side / inside
        w1, w2 = a1 - tilt * z1, z2 * (1 + tilt**2) - 2 * tilt * za
        w3 = a3 * (1 + 3 * tilt**2) - z3 * tilt * (3 + tilt**2)
        scale = max(w2 - w1**2, 1e-9)
        scale_skew = (w3 - 3 * w1 * w2 + 2 * w1**3) / scale**1.5
        largest = 0.0
        for e in range(contrasts):
            m = bounds[e + 1] - bounds[e]
            spread, lean = math.sqrt(m * (size - m) / (size - 1)), 1 - 2 * m / size
            shift = (sums[e, 0] - m * z1) / spread / math.sqrt(location)
            stretch = (sums[e, 1] - tilt * sums[e, 0] - m * w1) / spread / math.sqrt(scale)
            largest = max(largest, _deviate(shift, location_skew * lean / spread))
            largest = max(largest, _deviate(stretch, scale_skew * lean / spread))
        out[0, s] = 2 * contrasts * math.erfc(largest / math.sqrt(2))
        out[1, s], out[2, s] = r3 / r2**1.5, r4 / r2**2 - 3


@kernel
def _deviate(statistic: float, skew: float) -> float:
    """Its size as a normal deviate: on the long side, by Wilson and Hilferty's cube root."""
    size, skew = abs(statistic), skew if statistic > 0 else -skew
    if skew < 1e-6:
        return size
    return min(size, 6 / skew * ((1 + skew * size / 2) ** (1 / 3) - 1) + skew / 6)


@vector_kernel
def _fill_residuals(
    columns: np.ndarray,
    coefficients: np.ndarray,
    members: np.ndarray,
    slopes: np.ndarray,
    residuals: np.ndarray,
) -> float:
    """Four predictors at a time. Returns the sum of the residuals' sizes."""
    count = 0
    for j in range(len(coefficients)):
        members[count], slopes[count] = j, coefficients[j]
        count += coefficients[j] != 0
    for j in range(count, count + 4):
        members[j], slopes[j] = len(coefficients), 0.0
    target, total = columns[len(coefficients)], 0.0
    for j in range(0, max(count, 1), 4):
        a, b = columns[members[j]], columns[members[j + 1]]
        c, d = columns[members[j + 2]], columns[members[j + 3]]
        p, q, r, s, total = slopes[j], slopes[j + 1], slopes[j + 2], slopes[j + 3], 0.0
        if j == 0:
            for i in range(len(residuals)):
                residuals[i] = left = target[i] - p * a[i] - q * b[i] - r * c[i] - s * d[i]
                total += abs(left)
        else:
            for i in range(len(residuals)):
                residuals[i] = left = residuals[i] - p * a[i] - q * b[i] - r * c[i] - s * d[i]
                total += abs(left)
    return total


@vector_kernel
def _scores(
    residuals: np.ndarray, unit: float, bounds: np.ndarray, sums: np.ndarray
) -> tuple[float, ...]:
    """Each group's sums of z and a, and means of products over all rows.

    Here r is the residual times `unit`, z is r clipped, and a is the size of z. `inside` and
    `side` are the mean slopes of z and a.
    """
    z1 = a1 = z2 = za = z3 = a3 = zr = inside = side = r2 = r3 = r4 = 0.0
    for e in range(len(sums)):
        run, of_z, of_a = residuals[bounds[e] : bounds[e + 1]], 0.0, 0.0
        for i in range(len(run)):
            r = run[i] * unit
            is_inside = abs(r) < _CLIP
            a = abs(r) if is_inside else _CLIP
            z, slope = math.copysign(a, r), 1.0 if is_inside else 0.0
            square, raw = a * a, r * r
            of_z, of_a, z2, za, zr = of_z + z, of_a + a, z2 + square, za + z * a, zr + z * r
            z3, a3 = z3 + square * z, a3 + square * a
            inside, side = inside + slope, side + math.copysign(slope, r)
            r2, r3, r4 = r2 + raw, r3 + raw * r, r4 + raw * raw
        sums[e, 0], sums[e, 1] = of_z, of_a
        z1, a1 = z1 + of_z, a1 + of_a
    n = len(residuals)
    scores = z1 / n, a1 / n, z2 / n, za / n, z3 / n, a3 / n
    return scores + (zr / n, inside / n, side / n, r2 / n, r3 / n, r4 / n)  # noqa: RUF005
