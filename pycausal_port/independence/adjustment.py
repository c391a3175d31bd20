"""Taking out of a variable whatever the conditioning variables predict.

The regression has a spline for each number and an indicator for each category. Products of
different variables follow, degree by degree, for as long as a whole degree fits the budget of
terms, so the order of the variables never matters. A variable may also be a curved function of one
weighted sum of many conditions, as a category's probability is. No affordable polynomial captures
that, so each variable gets a few curves in its own linear prediction as well.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from math import prod

import numpy as np
from scipy.linalg import blas, lapack

from .columns import Column

# A term with less than this share of its variance left adds nothing to the others.
REDUNDANT = 1e-10
_MOST_TERMS = 120
_ROWS_PER_TERM = 6
_BENDS = 4


class Adjustment:
    """The projection on functions of some columns. `room` is 1 minus each row's leverage."""

    def __init__(self, columns: Sequence[Column], rows: int, degree: int) -> None:
        self._budget = min(rows // _ROWS_PER_TERM, _MOST_TERMS)
        terms = _main_effects(columns, rows, self._budget)
        terms += _products(columns, degree, self._budget - sum(map(len, terms)))
        self._linear = _centred_basis([column.linear for column in columns], rows)
        self._basis = _centred_basis(terms, rows)
        self.dof = rows - 1 - len(self._basis)
        leverage = 1 / rows + np.einsum("ij,ij->j", self._basis, self._basis)
        self.room = np.maximum(1 - leverage, REDUNDANT)

    def bends(self, column: Column) -> np.ndarray:
        """An orthonormal basis of what curves in the column's linear prediction add."""
        if len(self._linear) < 2 or _BENDS * len(column.linear) > self._budget:
            return self._basis[:0]
        # Every category takes part, so that it does not matter which one has no indicator.
        own = column.linear
        if len(own) > 1:
            codes, counts = column.levels
            own = (codes == np.arange(len(counts))[:, None]).astype(float)
        index = own @ self._linear.T @ self._linear
        spread = np.sqrt(np.mean(index**2, axis=1, keepdims=True))
        squashed = np.tanh(index / np.maximum(1.5 * spread, REDUNDANT))
        powers = [squashed * squashed]
        while len(powers) < _BENDS:
            powers.append(powers[-1] * squashed)
        return orthonormal(self.residuals(np.vstack(powers)), squashed.shape[1])

    def residuals(self, terms: np.ndarray, bends: np.ndarray | None = None) -> np.ndarray:
        left = terms - terms.mean(axis=1, keepdims=True)
        for basis in (self._basis,) if bends is None else (self._basis, bends):
            left -= left @ basis.T @ basis
        return left


def orthonormal(terms: np.ndarray, size: float | np.ndarray) -> np.ndarray:
    """Rows that span the terms, less those whose sum of squares is negligible beside `size`."""
    if not len(terms):
        return terms
    scale = np.broadcast_to(1 / np.sqrt(np.maximum(size, 1e-300)), len(terms))
    gram = terms @ terms.T * scale * scale[:, None]
    if gram.diagonal().max() <= REDUNDANT:
        return terms[:0]
    factor, pivots, rank, _ = lapack.dpstrf(gram, tol=REDUNDANT)
    kept = pivots[:rank] - 1
    inverse, _ = lapack.dtrtri(factor[:rank, :rank] / scale[kept])
    return blas.dtrmm(1.0, inverse, terms[kept].T, side=1, overwrite_b=True).T


def _centred_basis(blocks: Sequence[np.ndarray], rows: int) -> np.ndarray:
    terms = np.vstack([np.empty((0, rows)), *blocks])
    size = np.einsum("ij,ij->i", terms, terms)
    terms -= terms.mean(axis=1, keepdims=True)
    return orthonormal(terms, size)


def _main_effects(columns: Sequence[Column], rows: int, budget: int) -> list[np.ndarray]:
    numbers = sum(not column.categorical for column in columns)
    spare = budget - sum(len(column.linear) for column in columns if column.categorical)
    # A spline's error must fall faster than the test's noise, so its knots grow with the rows.
    count = max(min(3 + round(0.7 * rows ** (1 / 3)), spare // max(numbers, 1)), 1)
    return [column.curves(count) for column in columns]


def _products(columns: Sequence[Column], degree: int, spare: int) -> list[np.ndarray]:
    made = {(i,): column.linear for i, column in enumerate(columns)}
    terms = []
    for power in range(2, degree + 1):
        chosen = []
        for factors in _monomials(columns, power):
            chosen.append(factors)
            if factors[0] != factors[-1]:
                spare -= prod(len(columns[i].linear) for i in factors)
            if spare < 0:
                return terms
        for factors in chosen:
            product = made[factors[:-1]][:, None] * columns[factors[-1]].linear
            made[factors] = product.reshape(-1, product.shape[-1])
        terms += [made[factors] for factors in chosen if factors[0] != factors[-1]]
    return terms


def _monomials(columns: Sequence[Column], power: int) -> Iterator[tuple[int, ...]]:
    """Higher powers of a category, or of a number with few values, would be nothing new."""
    highest = [1 if column.categorical else column.n_levels - 1 for column in columns]
    for factors in combinations_with_replacement(range(len(columns)), power):
        if all(factors.count(i) <= highest[i] for i in factors):
            yield factors
