"""The rows at which every value of a cause occurs, so that no fit has to extrapolate to them."""

import numpy as np
from scipy.special import fdtrc

from .variables import basis

_CLEARLY, _ROUNDING = 0.001, 1e-8


def comparable_rows(x: np.ndarray, seen: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """False where `terms` make a value of x less likely than in any `seen` row that has it.

    The squares of the terms find a value that occurs only in the middle, or only at the ends.
    """
    inside, constant = np.ones(len(x), bool), np.ones((len(x), 1))
    terms = terms * np.sqrt(len(x))
    for design in [constant, terms], [constant, terms, terms**2]:
        axes = basis(np.hstack(design))
        for value in np.unique(x[seen]):
            inside &= _within_reach(x == value, seen, axes)
    return inside


def _within_reach(members: np.ndarray, seen: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """All rows, unless neither a small group nor many terms explain those that are not."""
    scores = axes @ (axes.T @ members)
    reached = scores >= scores[members & seen].min() - _ROUNDING
    count, spare = axes.shape[1] - 1, len(members) - axes.shape[1]
    if reached.mean() ** (members & seen).sum() > _CLEARLY or spare < 1:
        return np.ones_like(reached)
    statistic = scores.var() / count / (max((members - scores).var(), _ROUNDING) / spare)
    return reached | (fdtrc(count, spare, statistic) > _CLEARLY)
