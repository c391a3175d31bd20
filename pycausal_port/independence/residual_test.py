"""Tests that correlate what is left of x and of y once the conditions are regressed out.

If x and y are independent given Z, the product of a residual of x and a residual of y has mean
zero. Its bias is the product of the two regressions' errors, so one good regression is enough
(the generalised covariance measure of Shah and Peters 2020). With several features on each side,
the standardised means of the products give a chi-squared statistic.

Two variances of those means are at hand: the pooled one, which is too small if the spread of both
residuals moves with Z, and the products' own, which is too small if a rare cell happens to be
empty. The smaller of the two statistics counts.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import chdtrc

from ..labels import Labels
from .adjustment import REDUNDANT, Adjustment, orthonormal
from .base import CITest
from .columns import Column

# A test needs this many rows beyond the terms of its regression.
_LEAST_DOF = 5
# With more products than this, their covariance matrix is too noisy, and only its trace is used.
_MOST_DIRECTIONS = 16
# Searches return to a conditioning set. An adjustment takes up to a kilobyte a row.
_CACHED_ROWS = 200_000


class ResidualTest(CITest):
    """Subclasses choose the features of a column, and which of their products count."""

    n: int
    # The highest degree of the products among the conditions.
    degree = 3

    def __init__(self, columns: Sequence[Column], labels: Labels) -> None:
        self.columns, self.labels, self.n = columns, labels, len(columns[0].values)
        self._start_caches()

    def p_value(self, x: int, y: int, given: Sequence[int]) -> float:
        return self.measure(x, y, given)[1]

    def measure(self, x: int, y: int, given: Sequence[int]) -> tuple[float, float]:
        """A strength without a sign, on the scale of a correlation, and the p-value."""
        conditions = tuple(sorted(given))
        adjustment = self._adjustment(conditions)
        if adjustment.dof < _LEAST_DOF:
            return math.nan, math.nan
        first, second = (self._features(one, conditions) for one in sorted((x, y)))
        if not (len(first) and len(second)):
            return math.nan, math.nan
        statistic, dof = self._statistic(first, second, adjustment)
        return math.sqrt(min(statistic / adjustment.dof, 1)), float(chdtrc(dof, statistic))

    def _residual_features(self, column: Column, adjustment: Adjustment) -> np.ndarray:
        """Orthonormal rows; none if the conditions determine the column."""
        return orthonormal(adjustment.residuals(column.linear, adjustment.bends(column)), self.n)

    def _statistic(
        self, first: np.ndarray, second: np.ndarray, adjustment: Adjustment
    ) -> tuple[float, int]:
        count = len(first) * len(second)
        if count <= _MOST_DIRECTIONS:
            return product_statistic((first[:, None] * second).reshape(count, -1), adjustment)
        spreads = np.sum(first**2, axis=0) * np.sum(second**2, axis=0)
        variance = max(np.sum(spreads / adjustment.room) / count, 1 / adjustment.dof)
        return float(np.sum((first @ second.T) ** 2) / variance), count

    def _adjust(self, conditions: tuple[int, ...]) -> Adjustment:
        return Adjustment([self.columns[i] for i in conditions], self.n, self.degree)

    def _find_features(self, variable: int, conditions: tuple[int, ...]) -> np.ndarray:
        column, adjustment = self.columns[variable], self._adjustment(conditions)
        features = self._residual_features(column, adjustment)
        if not (len(features) or column.categorical) and adjustment.determines_linearly(column):
            raise self.singular([variable, *self._needed(column, conditions)])
        return features

    def _needed(self, column: Column, conditions: tuple[int, ...]) -> list[int]:
        """The conditions that take part in determining a column."""
        needed = list(conditions)
        for one in conditions:
            others = [i for i in needed if i != one]
            if self._adjustment(tuple(others)).determines_linearly(column):
                needed = others
        return needed

    def _start_caches(self) -> None:
        size = max(_CACHED_ROWS // self.n, 1)
        self._adjustment = lru_cache(size)(self._adjust)
        self._features = lru_cache(16 * size)(self._find_features)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not callable(value)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start_caches()


def product_statistic(products: np.ndarray, adjustment: Adjustment) -> tuple[float, int]:
    """The chi-squared statistic and its degrees of freedom, for products of orthonormal rows."""
    variances, directions = np.linalg.eigh((products / adjustment.room) @ products.T)
    sums = products.sum(axis=1) @ directions
    pooled = sums @ sums * adjustment.dof
    robust = np.sum(sums**2 / np.maximum(variances, REDUNDANT / adjustment.dof))
    return float(min(pooled, robust)), len(products)
