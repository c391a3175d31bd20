"""Taking out each subject's own level, without the bias that this brings to short series.

A subject's mean is its level plus the chance mean of its fluctuations. Subtracting both ties every
value to its own future (Nickell's bias): memory looks weaker, and links appear that run backwards.
So the chance part is put back. Under an autoregression, the best estimate of a level misses by a
normal error that is independent of everything else in the series. Data less that estimate, plus a
fresh draw of that error, is distributed as the fluctuations themselves, and any test can read it.

The autoregression is fitted by EM. It keeps only clear links, since a chance link that went into
the draw would count twice in its own test. A row with k steps of past is predicted from those k.
"""

from typing import NamedTuple

import numpy as np

from ..errors import InputError

_CLEAR_T = 3.0
_MOST_ROUNDS, _SETTLED = 60, 2e-3
_RIDGE = 1e-6
# An order of the autoregression needs this many rows for each coefficient, or is not used.
_ROWS_PER_TERM = 2


class _Sums(NamedTuple):
    """Of rows beside their past: the cross-products, and each subject's totals and count."""

    products: np.ndarray
    totals: np.ndarray
    counts: np.ndarray


def subject_means(values: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """A row for each subject, whose rows are together. Without values, the mean is 0."""
    starts, seen = np.flatnonzero(np.diff(subjects, prepend=-1)), ~np.isnan(values)
    totals = np.add.reduceat(np.where(seen, values, 0), starts)
    return totals / np.maximum(np.add.reduceat(seen, starts, dtype=float), 1)


def levels_of(
    values: np.ndarray, subjects: np.ndarray, follows: np.ndarray, lags: int
) -> np.ndarray:
    """What to subtract from each subject. `follows` marks the rows one step after the last."""
    means = subject_means(values, subjects)
    centred, count = values - means[subjects], values.shape[1]
    gaps = np.isnan(centred)
    centred[gaps] = 0
    scale = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
    centred /= np.where(scale > 0, scale, 1)
    past = _steps_of_past(2 * gaps.sum(axis=1) <= count, follows)
    if (past >= 0).sum() < len(means) + _ROWS_PER_TERM * count:
        raise InputError(
            f"{len(means):,} subjects with {(past >= 0).sum():,} rows in all are too few to take "
            f"out each one's level in {count} series; choose fewer, or set remove_levels=False"
        )
    while lags and (past >= lags).sum() < _ROWS_PER_TERM * (lags + 1) * count:
        lags -= 1
    past = np.minimum(past, lags)
    sums = [_sums(centred, subjects, np.flatnonzero(past == k), k) for k in range(lags + 1)]
    shifts, errors = _fitted(sums)
    # One fixed draw, so that the same data always gives the same answer.
    draws = np.random.default_rng(0).standard_normal(shifts.shape)
    if len(draws) > count:  # Its own chance correlations would recur in every data set.
        draws = np.linalg.qr(draws)[0] * np.sqrt(len(draws))
    return means + scale * (shifts + np.einsum("sij,sj->si", np.linalg.cholesky(errors), draws))


def _steps_of_past(present: np.ndarray, follows: np.ndarray) -> np.ndarray:
    """How many rows come before each without a break; -1 for one that is absent itself."""
    rows = np.arange(len(present))
    goes_on = follows & np.roll(present, 1)
    return np.where(present, rows - np.maximum.accumulate(np.where(goes_on, 0, rows)), -1)


def _sums(values: np.ndarray, subjects: np.ndarray, rows: np.ndarray, order: int) -> _Sums:
    width = (order + 1) * values.shape[1]
    block = values[rows[:, None] - np.arange(order + 1)].reshape(len(rows), width)
    counts = np.bincount(subjects[rows], minlength=subjects[-1] + 1)
    totals = np.zeros((len(counts), width))
    if len(rows):
        totals[counts > 0] = np.add.reduceat(block, (np.cumsum(counts) - counts)[counts > 0])
    return _Sums(block.T @ block, totals, counts)


def _fitted(sums: list[_Sums]) -> tuple[np.ndarray, np.ndarray]:
    """Each subject's level, and the covariance of its error."""
    subjects, count = sums[0].totals.shape
    counts = np.column_stack([one.counts for one in sums])
    patterns, pattern = np.unique(counts, axis=0, return_inverse=True)
    pattern = pattern.ravel()
    shares = np.bincount(pattern) * patterns.T
    levels, errors = np.zeros((subjects, count)), np.zeros((len(patterns), count, count))
    for _ in range(_MOST_ROUNDS):
        weights, evidence = np.empty((len(sums), count, count)), np.zeros((subjects, count))
        scatter, rows = np.zeros_like(sums[-1].products), 0
        # A row also serves every order below its own.
        for order, own in reversed(list(enumerate(sums))):
            width, rows = (order + 1) * count, rows + int(own.counts.sum())
            doubt = np.tensordot(shares[order], errors, 1)
            scatter = scatter[:width, :width] + _about(own, levels, doubt)
            filters = _clear_regression(scatter, count, rows)
            of_level = filters.reshape(count, order + 1, count).sum(axis=1)
            noise = filters @ scatter @ filters.T / rows + _RIDGE * np.eye(count)
            weighted = np.linalg.solve(noise, of_level)
            weights[order] = of_level.T @ weighted
            evidence += own.totals @ (filters.T @ weighted)
        before = errors
        errors = np.linalg.inv(np.tensordot(patterns, weights, 1) + _RIDGE * np.eye(count))
        levels = np.einsum("sij,sj->si", errors[pattern], evidence)
        if np.abs(np.tensordot(shares.sum(axis=0), errors - before, 1)).max() < _SETTLED * rows:
            break
    return levels, errors[pattern]


def _about(own: _Sums, levels: np.ndarray, doubt: np.ndarray) -> np.ndarray:
    """The expected cross-products once the true levels are subtracted."""
    copies = own.totals.shape[1] // levels.shape[1]
    mixed = np.tile(own.totals.T @ levels, copies)
    of_levels = (levels.T * own.counts) @ levels + doubt
    return own.products - mixed - mixed.T + np.tile(of_levels, (copies, copies))


def _clear_regression(scatter: np.ndarray, count: int, rows: int) -> np.ndarray:
    """For each series, the weights on a row and its past that leave its residual."""
    filters = np.eye(count, len(scatter))
    if len(scatter) == count:
        return filters
    past = scatter[count:, count:] + _RIDGE * rows * np.eye(len(scatter) - count)
    inverse, cross = np.linalg.inv(past), scatter[count:, :count]
    slopes = inverse @ cross
    left = (scatter.diagonal()[:count] - (slopes * cross).sum(axis=0)) / (rows - len(past))
    is_clear = slopes**2 > _CLEAR_T**2 * np.outer(inverse.diagonal(), left)
    for series, chosen in enumerate(is_clear.T):
        kept = np.flatnonzero(chosen)
        filters[series, count + kept] = -np.linalg.solve(past[kept][:, kept], cross[kept, series])
    return filters
