"""A rough DAG from the environments' means alone, which no hidden cause of the rows distorts.

A variable comes next in the order if the ones before it account for all its shifts but one. The
environments that shifted those serve as instruments for its slopes.
"""

import numpy as np

from .mechanism import Mechanisms

# Squares of z-scores: of a slope that is kept, and of a shift that marks an environment as spent.
_KEPT, _SHIFTED = 4.0, 9.0
# A variable's own shift speaks for it a little, since one without any tells nothing.
_OWN_SHIFT = 1.3
# A lesser shift is also the variable's own if its square is this share of the largest.
_AS_LARGE = 0.7


def slopes_by_shifts(data: Mechanisms) -> np.ndarray:
    """At [source, target]."""
    within = data.covariances @ data.sizes / data.sizes.sum()
    shifts = _standard_shifts(data, within)
    slopes, spent = np.zeros(within.shape), np.zeros(len(shifts), bool)
    placed, left = np.zeros(0, int), np.arange(len(within))
    while len(left):
        causes, instruments = shifts[:, placed], shifts[np.ix_(spent, placed)]
        doubt = np.linalg.inv(instruments.T @ instruments + np.eye(len(placed)))
        fitted = doubt @ instruments.T @ shifts[np.ix_(spent, left)]
        rest = 2 * within[np.ix_(placed, left)] - within[np.ix_(placed, placed)] @ fitted
        variances = within[left, left] - (fitted * rest).sum(axis=0)
        leverage = ((causes @ doubt) * causes).sum(axis=1)
        squares = (shifts[:, left] - causes @ fitted) ** 2 / np.outer(1 + leverage, variances)
        squares[spent] = 0
        surprise = np.log1p(squares / _KEPT)
        best = np.argmin(surprise.sum(axis=0) - _OWN_SHIFT * surprise.max(axis=0))
        slopes[placed, left[best]] = _pruned(fitted[:, best], doubt * variances[best])
        spent |= squares[:, best] >= max(_SHIFTED, _AS_LARGE * squares[:, best].max())
        placed, left = np.append(placed, left[best]), np.delete(left, best)
    return slopes


def _standard_shifts(data: Mechanisms, within: np.ndarray) -> np.ndarray:
    """At [environment, variable], from the most central one, and as noisy as a single row."""
    white = np.linalg.solve(np.linalg.cholesky(within), data.means)
    usual = np.argmin([np.linalg.norm(white.T - one, axis=1) @ data.sizes for one in white.T])
    errors = np.sqrt(1 / data.sizes + 1 / data.sizes[usual])
    return ((data.means - data.means[:, [usual]]) / errors).T


def _pruned(slopes: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Set the least significant slope to zero, until all others are significant."""
    kept = np.ones(len(slopes), bool)
    while kept.any():
        squares = np.where(kept, slopes**2, np.inf) / np.where(kept, covariance.diagonal(), 1)
        if squares[least := squares.argmin()] > _KEPT:
            break
        along = covariance[least] / covariance[least, least]
        slopes = slopes - along * slopes[least]
        covariance = covariance - np.outer(along, covariance[least])
        kept[least] = False
    return slopes * kept
