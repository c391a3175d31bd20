"""The correlations of the normal variables behind ordered items, and each row's influence on them.

An item's normal score is a step function of its latent variable, which expands in the orthonormal
Hermite polynomials h_m with coefficients a_m. By Mehler's formula, two items' scores have the
covariance sum(a_m b_m rho^m), and we solve that for rho. The same series gives the mean of one
score at each threshold of the other item, and so what estimating the thresholds adds to the error.
"""

import math

import numpy as np

from ..compiled import kernel, vector_kernel
from ..linalg import dot
from ..rng.continuous import fill_quantiles
from .columns import Columns
from .least_squares import REDUNDANT, cross_products

# The series' tail at the largest correlation is under 1e-4.
_TERMS = 150
_LARGEST = 0.98
_ROOTS = np.sqrt(np.arange(_TERMS + 2))
_INVERSE_ROOTS = 1 / np.maximum(_ROOTS, 1)
_NEGLIGIBLE = 1e-9
_MOST_ITERATIONS = 50
# Finer items are grouped into about this many levels, which loses under 1% of their variance.
_MOST_LEVELS = 32


def normal_scores(shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From the shares of an item's levels, their latent means and the series of those."""
    steps, series = np.empty(len(shares)), np.empty(_TERMS)
    return _expand(shares, steps, np.empty((_TERMS + 1, len(shares))), series), series


@kernel
def to_latent(corr: np.ndarray, series: np.ndarray) -> None:
    """In place, from the correlations of standardised scores to those of their latent variables.

    A column that is its own latent variable has the one coefficient 1.
    """
    for a in range(len(corr)):
        for b in range(a):
            if series[a, 0] != 1 or series[b, 0] != 1:
                corr[a, b] = corr[b, a] = _solve(series[a], series[b], corr[a, b])[0]


@kernel
def latent_covariance(columns: Columns) -> tuple[float, float]:
    """That of the first two latent variables given the rest, and the variance of this estimate."""
    size, rows = columns.codes.shape
    groups, scores = np.empty(columns.counts.shape, np.uint32), np.empty((size, rows))
    steps, n_steps = np.empty((size, _MOST_LEVELS + 1)), np.empty(size, np.int64)
    series, hermite = np.empty((size, _TERMS)), np.empty((size, _TERMS + 1, _MOST_LEVELS))
    by_level = np.empty(columns.counts.shape[1])
    for v in range(size):
        levels = columns.n_levels[v]
        shares = _grouped(columns.counts[v, :levels], rows, groups[v])
        means = _expand(shares, steps[v], hermite[v], series[v])
        n_steps[v] = len(shares) - 1
        for level in range(levels):
            by_level[level] = means[groups[v, level]]
        for row in range(rows):
            scores[v, row] = by_level[columns.codes[v, row]]

    corr, slopes = np.empty((size, size)), np.empty((size, size))
    cross_products(scores, scores, corr, 0)
    for a in range(size):
        corr[a, a] = 1.0
        for b in range(a):
            corr[a, b], slopes[a, b] = _solve(series[a], series[b], corr[a, b] / rows)
            corr[b, a], slopes[b, a] = corr[a, b], slopes[a, b]
    covariance, weights = _partial(corr)

    influence, shifts = np.empty(rows), np.empty(_MOST_LEVELS + 1)
    for row in range(rows):
        influence[row] = 0.0
    for a in range(size):
        for group in range(n_steps[a] + 1):
            shifts[group] = 0.0
        for b in range(size):
            if a == b:
                continue
            weight = (weights[0, a] * weights[1, b] + weights[0, b] * weights[1, a]) / slopes[a, b]
            _add_means(hermite[a], series[b], corr[a, b], weight, shifts[1 : n_steps[a] + 1])
            for row in range(rows if b < a else 0):
                influence[row] += weight * scores[a, row] * scores[b, row]
        for step in range(n_steps[a]):
            shifts[step + 1] = shifts[step] + steps[a, step] * shifts[step + 1]
        for level in range(columns.n_levels[a]):
            by_level[level] = shifts[groups[a, level]]
        for row in range(rows):
            influence[row] -= by_level[columns.codes[a, row]]
    return covariance, _variance(influence) / rows


@kernel
def _grouped(counts: np.ndarray, rows: int, groups: np.ndarray) -> np.ndarray:
    """Fill in each level's group, and return the groups' shares of the rows."""
    shares, used, below, last = np.empty(_MOST_LEVELS + 1), 0, 0.0, math.nan
    for level in range(len(counts)):
        # From the middle, so that a reversed item gets the same groups.
        place = np.rint((2 * below + counts[level] - rows) * (_MOST_LEVELS // 2) / rows)
        if place != last or len(counts) <= _MOST_LEVELS:
            shares[used] = 0.0
            used += 1
        groups[level], last = used - 1, place
        shares[used - 1] += counts[level] / rows
        below += counts[level]
    return shares[:used]


@kernel
def _expand(
    shares: np.ndarray, steps: np.ndarray, hermite: np.ndarray, series: np.ndarray
) -> np.ndarray:
    """The latent mean of each group. Fills in their steps, and the series of the step function."""
    count = len(shares) - 1
    below, means, density = np.empty(count), np.empty(count + 1), np.empty(count)
    for i in range(count):
        below[i] = shares[i] + (below[i - 1] if i else 0.0)
    fill_quantiles(below, hermite[1, :count])
    for i in range(count):
        hermite[0, i] = 1.0
        density[i] = math.exp(-(hermite[1, i] ** 2) / 2) / math.sqrt(2 * math.pi)
    for i in range(count + 1):
        means[i] = ((density[i - 1] if i else 0.0) - (density[i] if i < count else 0.0)) / shares[i]
    for i in range(count):
        steps[i] = means[i + 1] - means[i]
        density[i] *= steps[i]
    for m in range(_TERMS):
        total = 0.0
        for i in range(count):
            total += hermite[m, i] * density[i]
            if m:
                raised = hermite[1, i] * hermite[m, i] - _ROOTS[m] * hermite[m - 1, i]
                hermite[m + 1, i] = raised * _INVERSE_ROOTS[m + 1]
        series[m] = total * _INVERSE_ROOTS[m + 1]
    return means


@kernel
def _solve(first: np.ndarray, second: np.ndarray, covariance: float) -> tuple[float, float]:
    """The correlation that gives this covariance, and the slope there, by safeguarded Newton."""
    low, high, rho, slope = -_LARGEST, _LARGEST, 0.0, 0.0
    for _ in range(_MOST_ITERATIONS):
        excess, slope, power = -covariance, 0.0, 1.0
        for m in range(_TERMS):
            slope += (m + 1) * first[m] * second[m] * power
            power *= rho
            excess += first[m] * second[m] * power
            if abs(power) < _NEGLIGIBLE:
                break
        low, high = (low, rho) if excess > 0 else (rho, high)
        before, slope = rho, max(slope, 1e-6)
        rho -= excess / slope
        if not low <= rho <= high:
            rho = (low + high) / 2
        if abs(rho - before) < _NEGLIGIBLE:
            break
    return rho, slope


@kernel
def _partial(corr: np.ndarray) -> tuple[float, np.ndarray]:
    """The first two's covariance given the rest, and in two rows the weights of their residuals."""
    size = len(corr)
    left, weights = np.empty((size, size)), np.empty((size, size))
    for a in range(size):
        for b in range(size):
            left[a, b], weights[a, b] = corr[a, b], a == b
    for z in range(size - 1, 1, -1):
        for a in range(z if abs(left[z, z]) > REDUNDANT else 0):
            slope = left[a, z] / left[z, z]
            for b in range(size):
                left[a, b] -= slope * left[z, b]
                weights[a, b] -= slope * weights[z, b]
    return left[0, 1], weights


@kernel
def _add_means(
    hermite: np.ndarray, series: np.ndarray, rho: float, weight: float, out: np.ndarray
) -> None:
    """Add a multiple of the mean of one item's score at each threshold of another."""
    power = 1.0
    for m in range(_TERMS):
        power *= rho
        if abs(power) < _NEGLIGIBLE:
            break
        for i in range(len(out)):
            out[i] += weight * power * series[m] * hermite[m + 1, i]


@vector_kernel
def _variance(values: np.ndarray) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return max(dot(values, values) / len(values) - (total / len(values)) ** 2, 0.0)
