"""Kernels for partial correlations and Fisher's z test of them.

Conditioning on one more variable is one step of Gaussian elimination on the correlation matrix.
No square root is taken, so matrices that are not positive definite pass through as they do in
pcalg's matrix inverse. Subsets come in lexicographic order, and the scan keeps the eliminated rows
of their common prefix: a test then costs a few multiplications, whatever its order.

Within one order the p-value falls as the squared partial correlation r² rises. Since
2 Q(z) <= exp(-z² / 2) and |atanh r| >= |r|, only r² <= -2 log(alpha) / dof can give p >= alpha.
The p-value is computed for those, and once for the smallest r².
"""

import math
from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from .scan import SINGULAR

# pcalg keeps partial correlations this far from 1.
CUT = 0.9999999
# A variable with less than this share of its variance left is a function of the others.
LEAST_VARIANCE = 1e-12


class Correlations(NamedTuple):
    """`undefined` replaces an r² that is negative, as it can be without positive definiteness."""

    matrix: np.ndarray
    n: float
    undefined: float


@kernel
def fisher_p_value(r: float, dof: float) -> float:
    r = min(abs(r), CUT)
    return math.erfc(math.sqrt(dof / 8) * math.log((1 + r) / (1 - r)))


@kernel
def partial_correlation(matrix: np.ndarray, x: int, y: int, given: np.ndarray) -> float:
    """Infinite if the variables are linearly dependent, and NaN if it is not a real number."""
    size = len(given)
    block = np.empty((size + 2, size + 2))
    for i in range(size + 2):
        row = given[i] if i < size else (x if i == size else y)
        for j in range(i + 1):
            block[i, j] = matrix[row, given[j] if j < size else (x if j == size else y)]
    for k in range(size):
        if abs(block[k, k]) < LEAST_VARIANCE:
            return math.inf
        for i in range(k + 1, size + 2):
            for j in range(k + 1, i + 1):
                block[i, j] -= block[i, k] * block[j, k] / block[k, k]
    xx, yy, xy = block[size, size], block[size + 1, size + 1], block[size + 1, size]
    determinant = xx * yy - xy * xy
    if size and abs(determinant) <= LEAST_VARIANCE * max(abs(xx), abs(yy), LEAST_VARIANCE):
        return math.inf
    if xx * yy <= 0:
        return math.nan
    # pcalg reads larger orders off the inverse, which has the determinant's sign.
    return (-xy if size > 1 and determinant < 0 else xy) / math.sqrt(xx * yy)


@kernel
def fill_marginal_p_values(
    data: Correlations, out: np.ndarray, part: int, parts: int, stop: np.ndarray
) -> None:
    for x in range(part, len(out), parts):
        if stop[0]:
            break
        for y in range(x + 1, len(out)):
            out[x, y] = fisher_p_value(data.matrix[x, y], data.n - 3)


@kernel
def scan_correlations(
    data: Correlations,
    x: int,
    y: int,
    candidates: np.ndarray,
    fresh: np.ndarray,
    alpha: float,
    given: np.ndarray,
    votes: np.ndarray,
    stop: np.ndarray,
) -> tuple[float, int, bool]:
    """A scan, as described in the module `scan`."""
    matrix, size, count = data.matrix, len(given), len(candidates)
    dof = data.n - size - 3
    if dof <= 0:
        for i in range(size):
            given[i] = candidates[i]
        return -math.inf, 0, True
    if size == 0:
        p = fisher_p_value(matrix[x, y], dof)
        if p >= alpha and len(votes):
            votes[-1] += 1
        return p, 1, False

    last_fresh = count - 1
    while last_fresh >= 0 and not fresh[last_fresh]:
        last_fresh -= 1
    # Given the first d chosen variables, left[d, j] holds candidate j's covariances with x, y,
    # itself and the next chosen one; left[d, count] holds those of x and y.
    left = np.empty((size, count + 1, 4))
    chosen = np.empty(size, np.int64)
    left[0, count, 0], left[0, count, 1], left[0, count, 2] = 1.0, 1.0, matrix[x, y]
    if size > 1:
        for j in range(count):
            left[0, j, 0], left[0, j, 1] = matrix[x, candidates[j]], matrix[y, candidates[j]]
            left[0, j, 2] = 1.0

    promising = -2 * math.log(alpha) / dof
    smallest, tests, depth, start, fresh_depth = math.inf, 0, 0, 0, size
    while depth >= 0 and not stop[0]:
        xx, yy, xy = left[depth, count, 0], left[depth, count, 1], left[depth, count, 2]
        any_fresh = fresh_depth < depth
        end = count - (size - 1 - depth)
        if not any_fresh:
            end = min(end, last_fresh + 1)

        if depth < size - 1 and start < end:
            chosen[depth] = start
            if not any_fresh:
                fresh_depth = depth if fresh[start] else size
            # A zero pivot leaves NaN or infinity, which the test of the determinant catches.
            variance = left[depth, start, 2]
            weight = 1 / variance if abs(variance) >= LEAST_VARIANCE else math.nan
            zx, zy = left[depth, start, 0], left[depth, start, 1]
            left[depth, start, 3] = weight
            row = candidates[start]
            for j in range(start + 1, count):
                left[depth, j, 3] = matrix[row, candidates[j]]
            for d in range(depth):
                slope = left[d, start, 3] * left[d, chosen[d], 3]
                for j in range(start + 1, count):
                    left[depth, j, 3] -= slope * left[d, j, 3]
            for j in range(start + 1, count):
                slope = left[depth, j, 3] * weight
                left[depth + 1, j, 0] = left[depth, j, 0] - slope * zx
                left[depth + 1, j, 1] = left[depth, j, 1] - slope * zy
                left[depth + 1, j, 2] = left[depth, j, 2] - slope * left[depth, j, 3]
            left[depth + 1, count, 0] = xx - zx * zx * weight
            left[depth + 1, count, 1] = yy - zy * zy * weight
            left[depth + 1, count, 2] = xy - zx * zy * weight
            depth, start = depth + 1, start + 1
            continue

        for j in range(start, end):
            if not (any_fresh or fresh[j]):
                continue
            if size == 1:
                zx, zy, zz = matrix[x, candidates[j]], matrix[y, candidates[j]], 1.0
            else:
                zx, zy, zz = left[depth, j, 0], left[depth, j, 1], left[depth, j, 2]
            # The covariance matrix of x and y given the subset, times zz.
            a, b, c = xx * zz - zx * zx, yy * zz - zy * zy, xy * zz - zx * zy
            tests += 1
            floor = LEAST_VARIANCE * abs(zz)
            regular = abs(a * b - c * c) > floor * max(abs(a), abs(b), floor)
            if regular and abs(zz) >= LEAST_VARIANCE:
                squared = min(c * c / (a * b), CUT * CUT) if a * b > 0 else data.undefined
                smallest = min(smallest, squared)
                if squared > promising:
                    continue
                p = fisher_p_value(math.sqrt(squared), dof)
                if p < alpha:
                    continue
            else:
                p = SINGULAR
            chosen[depth] = j
            if p == SINGULAR or len(votes) == 0:
                for i in range(size):
                    given[i] = candidates[chosen[i]]
                return p, tests, False
            votes[-1] += 1
            for i in range(size):
                votes[chosen[i]] += 1
        depth -= 1
        start = chosen[max(depth, 0)] + 1
    return (fisher_p_value(math.sqrt(smallest), dof) if tests else -math.inf), tests, False
