"""Taking out of a variable whatever the conditioning variables predict.

The regression has a spline for each number and an indicator for each category. Products of
different variables follow, degree by degree, for as long as a whole degree fits the budget of
terms, so the order of the variables never matters. A variable may also be a curved function of one
weighted sum of many conditions, as a category's probability is. No affordable polynomial captures
that, so each variable gets a few curves in its own linear prediction as well: its bends.
Nor can a spline follow a jump, so a step is added wherever the residuals show one.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.linalg import lapack

from ..compiled import kernel
from .columns import Column, standardised

Positions: TypeAlias = tuple[int, ...]

# A term with less than this share of its variance left adds nothing to the others.
REDUNDANT = 1e-10
_ROWS_PER_TERM = 6
_BENDS = 4
_MOST_STEPS = 24
# After a spline of k terms, a running sum of noise seldom passes this share of its norm over √k.
_JUMP = 1.3
# A search returns to the same conditioning sets, and different sets share their products.
_CACHED_SETS, _CACHED_VALUES = 2048, 10**7


class Flexibility(NamedTuple):
    """A spline's knots, per cube root of the rows; the degree of products; the budget of terms."""

    knots: float
    degree: int
    most_terms: int


class Span(NamedTuple):
    """Centred terms, and weights that combine them into an orthonormal basis."""

    terms: np.ndarray
    weights: np.ndarray

    def fit(self, features: np.ndarray) -> np.ndarray:
        return features @ self.terms.T @ self.weights @ self.weights.T @ self.terms


class Adjustment(NamedTuple):
    """The regression on one conditioning set, which leaves `dof` degrees of freedom."""

    linear: Span
    flexible: Span
    dof: int
    most_bends: int
    splined: list[Column]
    curves: int

    def residuals(self, features: np.ndarray, column: Column) -> np.ndarray:
        """What is left of a column's features, given the conditions, its bends and its steps."""
        extras = self._bends(column)
        residuals = self._without(features, extras)
        for _ in range(min(_MOST_STEPS, self.most_bends)):
            if (step := self._step(residuals)) is None:
                break
            extras.append(step)
            residuals = self._without(features, extras)
        return residuals

    def _without(self, features: np.ndarray, extras: list[np.ndarray]) -> np.ndarray:
        left = np.vstack([features, *extras])
        left -= left.mean(axis=1, keepdims=True)
        left -= self.flexible.fit(left)
        residuals, terms = left[: len(features)], left[len(features) :]
        return residuals - span(terms).fit(residuals) if len(terms) else residuals

    def _step(self, residuals: np.ndarray) -> np.ndarray | None:
        """The indicator of the clearest jump, if there is one."""
        step, clearest = None, _JUMP / self.curves**0.5
        for condition in self.splined:
            codes = condition.levels[0]
            size, level = _largest_running_sum(residuals, codes, condition.n_levels)
            if size > clearest:
                step, clearest = 1.0 * (codes > level), size
        return step

    def _bends(self, column: Column) -> list[np.ndarray]:
        if len(self.linear.terms) < 2 or _BENDS * len(column.contrasts) > self.most_bends:
            return []
        index = self.linear.fit(column.contrasts)
        spread = np.sqrt(np.einsum("ij,ij->i", index, index) / index.shape[1])
        squashed = np.tanh(index / np.maximum(1.5 * spread, REDUNDANT**0.5)[:, None])
        powers = [squashed * squashed]
        while len(powers) < _BENDS:
            powers.append(powers[-1] * squashed)
        return powers


class Adjuster:
    """Makes the adjustment for any set of these columns."""

    def __init__(self, columns: Sequence[Column], flexibility: Flexibility) -> None:
        self._columns, self._flexibility = columns, flexibility
        self._rows = len(columns[0].values)
        self._budget = min(self._rows // _ROWS_PER_TERM, flexibility.most_terms)
        self._product = lru_cache(_CACHED_VALUES // self._rows // 2)(self._multiply)
        self._plan = lru_cache(_CACHED_SETS)(self._make_plan)

    def __call__(self, given: Positions) -> Adjustment:
        curves, products, linear_weights, weights = self._plan(given)
        linear = Span(self._linear_terms(given), linear_weights)
        flexible = Span(self._terms(given, curves, products), weights)
        splined = [self._columns[i] for i in given if self._columns[i].has_spline(curves)]
        dof = self._rows - 1 - weights.shape[1]
        return Adjustment(linear, flexible, dof, self._budget, splined, curves)

    def _make_plan(self, given: Positions) -> tuple[int, list[Positions], np.ndarray, np.ndarray]:
        """All of an adjustment that is slow to find and small to keep."""
        columns = [self._columns[i] for i in given]
        numbers = sum(not column.categorical for column in columns)
        spare = self._budget - sum(len(column.linear) for column in columns if column.categorical)
        # A spline's error must fall faster than the test's noise, so its knots grow with the rows.
        wanted = 3 + round(self._flexibility.knots * self._rows ** (1 / 3))
        # Half of the budget is for products, but not at the price of less than a cubic each.
        share = spare // max(numbers, 1)
        curves = max(min(wanted, max(share // 2, 3), share), 1)
        spare = self._budget - sum(len(column.curves(curves)) for column in columns)
        products = self._affordable_products(given, spare)
        spans = span(self._linear_terms(given)), span(self._terms(given, curves, products))
        return curves, products, spans[0].weights, spans[1].weights

    def _affordable_products(self, given: Positions, spare: int) -> list[Positions]:
        # Higher powers of a category, or of a number with few values, would be nothing new.
        highest = {i: self._columns[i].highest_power for i in given}
        monomials: list[Positions] = [(i,) for i in given]
        products = []
        for _ in range(1, self._flexibility.degree):
            monomials = [
                (*factors, i)
                for factors in monomials
                for i in given
                if i >= factors[-1] and factors.count(i) < highest[i]
            ]
            mixed = [factors for factors in monomials if factors[0] != factors[-1]]
            spare -= sum(prod(len(self._columns[i].linear) for i in factors) for factors in mixed)
            if spare < 0:
                break
            products += mixed
        return products

    def _linear_terms(self, given: Positions) -> np.ndarray:
        return self._stack([self._columns[i].linear for i in given])

    def _terms(self, given: Positions, curves: int, products: list[Positions]) -> np.ndarray:
        main_effects = [self._columns[i].curves(curves) for i in given]
        return self._stack(main_effects + [self._product(factors) for factors in products])

    def _stack(self, blocks: list[np.ndarray]) -> np.ndarray:
        return np.concatenate([np.empty((0, self._rows)), *blocks])

    def _multiply(self, factors: Positions) -> np.ndarray:
        product = self._columns[factors[0]].linear
        for i in factors[1:]:
            product = (product[:, None] * self._columns[i].linear).reshape(-1, self._rows)
        return standardised(product)


@kernel
def _largest_running_sum(
    residuals: np.ndarray, codes: np.ndarray, n_levels: int
) -> tuple[float, int]:
    """Its size over the residuals' norm, and its level. A spline errs both ways around a jump."""
    largest, place = 0.0, 0
    for row in residuals:
        sums, squares, running = np.zeros(n_levels), REDUNDANT * len(row), 0.0
        for i in range(len(row)):
            sums[codes[i]] += row[i]
            squares += row[i] * row[i]
        scale = 1 / np.sqrt(squares)
        for level in range(n_levels):
            running += sums[level] * scale
            if abs(running) > largest:
                largest, place = abs(running), level
    return largest, place


def span(terms: np.ndarray) -> Span:
    """The span of centred terms of about unit size, without the directions that are negligible."""
    gram, least = terms @ terms.T, REDUNDANT * terms.shape[1]
    if gram.diagonal().max(initial=0) <= least:
        return Span(terms, np.zeros((len(terms), 0)))
    factor, pivots, rank, _ = lapack.dpstrf(gram, tol=least)
    weights = np.zeros((len(terms), rank))
    # Not SciPy's triangular solve: it wakes a second BLAS, whose threads then fight NumPy's.
    weights[pivots[:rank] - 1] = np.linalg.inv(np.triu(factor[:rank, :rank]))
    return Span(terms, weights)
