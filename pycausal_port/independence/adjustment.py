"""Taking out of a variable whatever the conditioning variables predict.

The module `terms` gives the regression that x and y share. A variable may also be a curved function
of one weighted sum of many conditions, as a category's probability is. No affordable polynomial
captures that, so each variable gets a few curves in its own linear prediction as well: its bends.
Nor can a spline follow a jump, so a step is added wherever the residuals show one.
"""

import math
from typing import NamedTuple

import numpy as np

from ..compiled import kernel, vector_kernel
from ..linalg import dot
from .columns import Columns, count_linear, fill_linear
from .least_squares import (
    REDUNDANT,
    cross_products,
    extend_factor,
    fit_from,
    orthonormal,
)
from .terms import (
    FIRST_CONDITION,
    count_curves,
    fill_main_effects,
    fill_products,
    find_cells,
    has_spline,
    linear_terms,
    multiply,
    scale_rows,
)

_ROWS_PER_TERM = 6
_BENDS = 4
_MOST_STEPS = 24
# After a spline of k terms, a running sum of noise seldom passes this share of its norm over √k.
_JUMP = 1.3


class Adjustment(NamedTuple):
    """The regression on one conditioning set, in which each cell's terms are times its root.

    `terms` and `factor` have room beyond the `shared` terms, for one variable's own at a time.
    """

    cell: np.ndarray
    codes: np.ndarray
    roots: np.ndarray
    linear: np.ndarray
    terms: np.ndarray
    factor: np.ndarray
    shared: int
    rank: int
    budget: int
    curves: int


@kernel
def adjustment_for(columns: Columns, knots: float, degree: int, most_terms: int) -> Adjustment:
    """The last three arguments are a `Flexibility`."""
    cell, codes, roots = find_cells(columns)
    budget = min(len(cell) // _ROWS_PER_TERM, most_terms)
    curves = count_curves(columns, knots, budget)
    linear, owners = linear_terms(columns, codes)
    bends = _BENDS * (max(count_linear(columns, 0), count_linear(columns, 1)) + 1)
    room = 1 + budget + len(linear) + 2 * len(codes) + min(bends, budget) + _MOST_STEPS
    terms, factor = np.empty((room, len(roots))), np.empty((room, room))
    for i in range(len(roots)):
        terms[0, i] = 1.0
    shared = 1 + fill_main_effects(columns, codes, curves, terms[1:])
    if shared <= budget:
        products = terms[shared : budget + 1]
        shared += fill_products(columns, linear, owners, degree, products)
    scale_rows(terms[:shared], roots)
    scale_rows(linear, roots)
    rank = extend_factor(terms[:shared], factor, 0)
    return Adjustment(cell, codes, roots, linear, terms, factor, shared, rank, budget, curves)


@kernel
def linear_residuals(columns: Columns, adjustment: Adjustment, v: int) -> tuple[np.ndarray, int]:
    """Orthonormal rows for what is left of column v, and the end of the terms with its bends."""
    # Every category has an indicator at first, so that none of them is special in bends and steps.
    count = count_linear(columns, v)
    features = np.empty((count + (count > 1), columns.codes.shape[1]))
    fill_linear(columns, v, columns.codes[v], features)
    totals = cell_totals(adjustment, features)
    end = _add_bends(adjustment, totals)
    take_out(columns, adjustment, features, totals, end)
    return orthonormal(features[:count]), end


@kernel
def cell_totals(adjustment: Adjustment, features: np.ndarray) -> np.ndarray:
    """Features as the regression takes them: each cell's mean, times its root."""
    cell, roots = adjustment.cell, adjustment.roots
    totals = np.empty((len(features), len(roots)))
    for f in range(len(features)):
        for i in range(len(roots)):
            totals[f, i] = 0.0
        for row in range(len(cell)):
            totals[f, cell[row]] += features[f, row]
        for i in range(len(roots)):
            totals[f, i] /= roots[i]
    return totals


@kernel
def _add_bends(adjustment: Adjustment, totals: np.ndarray) -> int:
    """Put a variable's bends after the shared terms, and return where they end."""
    linear, terms, roots = adjustment.linear, adjustment.terms, adjustment.roots
    start, end = adjustment.shared, adjustment.shared + _BENDS * len(totals)
    if len(linear) < 2 or end - start > adjustment.budget or adjustment.rank == len(roots):
        return start
    factor, sums = np.empty((len(linear), len(linear))), np.empty((len(totals), len(linear)))
    extend_factor(linear, factor, 0)
    cross_products(totals, linear, sums, len(linear))
    indices = fit_from(linear, factor, sums)
    for f in range(len(totals)):
        index, first = indices[f], start + _BENDS * f
        spread = max(1.5 * math.sqrt(dot(index, index) / len(adjustment.cell)), REDUNDANT**0.5)
        _squash(index, roots, spread)
        multiply(index, roots, terms[end])
        for bend in range(first, first + _BENDS):
            multiply(terms[bend - 1 if bend > first else end], index, terms[bend])
    extend_factor(terms[:end], adjustment.factor, start)
    return end


@vector_kernel
def _squash(index: np.ndarray, roots: np.ndarray, spread: float) -> None:
    """Nearly tanh, by way of the series of sinh, which is far quicker."""
    for i in range(len(index)):
        u = index[i] / (roots[i] * spread)
        sinh = u * (1 + u * u * (1 / 6 + u * u * (1 / 120)))
        index[i] = sinh / math.sqrt(1 + sinh * sinh)


@kernel
def take_out(
    columns: Columns, adjustment: Adjustment, features: np.ndarray, totals: np.ndarray, end: int
) -> None:
    """Leave of the features what neither the terms up to `end` nor any steps predict."""
    cell, roots, terms = adjustment.cell, adjustment.roots, adjustment.terms
    most, count = end + min(_MOST_STEPS, adjustment.budget), len(features)
    sums, norms = np.empty((count, len(terms))), np.empty(count)
    cross_products(totals, terms[:end], sums, end)
    while True:
        fitted, start = fit_from(terms[:end], adjustment.factor, sums), end
        # Each round adds the clearest step in each condition.
        is_first = True
        for v in range(FIRST_CONDITION, len(columns.codes)):
            if start >= most or not has_spline(columns, v, adjustment.curves):
                continue
            codes, place, clearest = adjustment.codes[v], -1, _JUMP / math.sqrt(adjustment.curves)
            for f in range(count):
                if is_first:
                    squares = dot(features[f], features[f]) - dot(fitted[f], fitted[f])
                    norms[f] = math.sqrt(squares + REDUNDANT * len(cell))
                size, level = _largest_running_sum(
                    totals[f], fitted[f], roots, codes, columns.n_levels[v]
                )
                if size > clearest * norms[f]:
                    place, clearest = level, size / norms[f]
            is_first = False
            if place >= 0:
                for i in range(len(roots)):
                    terms[end, i] = roots[i] * (codes[i] > place)
                for f in range(count):
                    sums[f, end] = dot(totals[f], terms[end])
                end += 1
        if end == start:
            break
        extend_factor(terms[:end], adjustment.factor, start)
    for f in range(len(features)):
        for i in range(len(roots)):
            fitted[f, i] /= roots[i]
        for row in range(len(cell)):
            features[f, row] -= fitted[f, cell[row]]


@kernel
def _largest_running_sum(
    totals: np.ndarray, fitted: np.ndarray, roots: np.ndarray, codes: np.ndarray, n_levels: int
) -> tuple[float, int]:
    """Of the residuals, and its level. A spline errs both ways around a jump."""
    sums, running, largest, place = np.empty(n_levels), 0.0, 0.0, 0
    for level in range(n_levels):
        sums[level] = 0.0
    for i in range(len(codes)):
        sums[codes[i]] += (totals[i] - fitted[i]) * roots[i]
    for level in range(n_levels):
        running += sums[level]
        if abs(running) > largest:
            largest, place = abs(running), level
    return largest, place
