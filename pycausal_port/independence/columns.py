"""Columns as the regression terms that the residual tests build on. Terms are rows of an array."""

from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri


class Column:
    """Numbers, or the codes of unordered categories."""

    def __init__(self, values: np.ndarray, categorical: bool = False) -> None:
        self.values, self.categorical = values, categorical
        self._curves: dict[int, np.ndarray] = {}

    @cached_property
    def levels(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's level, counted from the smallest value, and each level's number of rows."""
        _, codes, counts = np.unique(self.values, return_inverse=True, return_counts=True)
        return codes, counts

    @property
    def n_levels(self) -> int:
        return len(self.levels[1])

    @cached_property
    def ranks(self) -> np.ndarray:
        """Midranks, scaled to lie between 0 and 1."""
        codes, counts = self.levels
        return ((np.cumsum(counts) - counts / 2) / len(codes))[codes]

    @cached_property
    def waves(self) -> np.ndarray:
        """Cosines of the ranks, with one, two and three turning points."""
        return np.cos(np.pi * np.arange(2, 5)[:, None] * self.ranks)

    @cached_property
    def linear(self) -> np.ndarray:
        """The standardised values, or an indicator for each category but one."""
        return self.indicators if self.categorical else standardised(self.values[None])

    @cached_property
    def indicators(self) -> np.ndarray:
        return self._indicators(1)

    @cached_property
    def contrasts(self) -> np.ndarray:
        """`linear` with an indicator for every category, so that none of them is special."""
        return self._indicators(0) if len(self.linear) > 1 else self.linear

    @property
    def highest_power(self) -> int:
        return 1 if self.categorical else self.n_levels - 1

    def has_spline(self, count: int) -> bool:
        return not self.categorical and self.n_levels > count + 1

    def curves(self, count: int) -> np.ndarray:
        """At most `count` terms that span a cubic spline; every function, given few values."""
        if not self.has_spline(count):
            return self.indicators
        if count not in self._curves:
            self._curves[count] = standardised(_spline_terms(self.linear[0], count))
        return self._curves[count]

    def _indicators(self, first: int) -> np.ndarray:
        return standardised(1.0 * (self.levels[0] == np.arange(first, self.n_levels)[:, None]))


def standardised(terms: np.ndarray) -> np.ndarray:
    centred = terms - terms.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.mean(centred**2, axis=1, keepdims=True))
    # A term that is constant but for rounding becomes zero.
    varies = spread > 1e-14 * np.abs(terms).max(axis=1, keepdims=True)
    return centred / np.where(varies, spread, np.inf)


def _spline_terms(values: np.ndarray, count: int) -> np.ndarray:
    if count <= 3:
        return values ** np.arange(1, count + 1)[:, None]
    from scipy.interpolate import BSpline

    # Plain quantiles would leave each tail to a single cubic.
    knots = np.unique(np.quantile(values, ndtr(1.5 * ndtri(np.linspace(0, 1, count - 1)))))
    return BSpline.design_matrix(values, np.pad(knots, 3, "edge"), 3).toarray().T[1:].copy()
