"""Knowing from a sample of the rows that a set will fail the robust test on all of them.

In a random share f of each environment, a statistic that is z on all rows is about z √f, with the
standard deviation √(1 - f). So a far larger one shows that z is large.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import special

from .problem import Problem
from .robust_test import verdicts_on

# In standard deviations, how far the sample must be beyond a set that just passes.
_MARGIN = 7.0
_FEWEST_ROWS, _FEWEST_IN_A_GROUP = 500, 30
# A sample that has too few of the outliers, or too many, is clipped elsewhere and says nothing.
_VARIANCE_GAP = 0.2
# A sample is first tried on one set in this many.
_PROBE_STEP = 32


class _Sample(NamedTuple):
    """A p-value under the `bar` dismisses a set."""

    columns: np.ndarray
    bounds: np.ndarray
    products: np.ndarray
    bar: float


class Sieve:
    """Samples of a half of the rows, a quarter and so on, for sets that must pass `level`."""

    def __init__(self, problem: Problem, level: float) -> None:
        columns, bounds = problem.in_runs
        rng, share = np.random.default_rng(0), 0.5
        runs = [start + rng.permutation(end - start) for start, end in pairwise(bounds)]
        # Two sides of two statistics for each contrast.
        tails = 4 * (len(runs) if len(runs) > 2 else 1)
        passing = -special.ndtri(level / tails)
        self._products, self._samples = _mean_products(columns), list[_Sample]()
        while share * columns.shape[1] >= _FEWEST_ROWS:
            kept = [run[: max(int(share * len(run)), _FEWEST_IN_A_GROUP)] for run in runs]
            rows, ends = columns.take(np.concatenate(kept), axis=1), np.cumsum([0, *map(len, kept)])
            # More of a small group is kept, so its statistic shrinks less.
            most = (np.diff(ends) / np.diff(bounds)).max()
            bar = tails * special.ndtr(-passing * math.sqrt(most) - _MARGIN * math.sqrt(1 - share))
            self._samples.insert(0, _Sample(rows, ends, _mean_products(rows), bar))
            share /= 2

    def hopeless(self, coefficients: np.ndarray) -> np.ndarray:
        """True for the sets that some sample dismisses."""
        found = np.zeros(len(coefficients), bool)
        for sample in self._samples:
            [left] = (~found).nonzero()
            # The next sample costs twice as much, so this one pays if it halves the sets.
            if (
                len(left)
                and self._dismisses(sample, coefficients[left[::_PROBE_STEP]]).mean() > 0.5
            ):
                found[left] = self._dismisses(sample, coefficients[left])
        return found

    def _dismisses(self, sample: _Sample, coefficients: np.ndarray) -> np.ndarray:
        weights = np.column_stack([-coefficients, np.ones(len(coefficients))])
        here, whole = (
            np.vecdot(weights @ one, weights) for one in (sample.products, self._products)
        )
        pvalues = verdicts_on(sample.columns, sample.bounds, coefficients).pvalues
        return (pvalues < sample.bar) & (np.abs(here - whole) < _VARIANCE_GAP * whole)


def _mean_products(columns: np.ndarray) -> np.ndarray:
    return columns @ columns.T / columns.shape[1]
