"""The terms of the regression on a question's conditions, which are its columns from the third on.

There is a spline for each number and an indicator for each category. Products of different
variables follow, degree by degree, for as long as a whole degree fits the budget of terms, so the
order of the variables never matters.

Rows that agree in all the conditions form a cell. They have the same terms, so the regression is on
the cells, each weighted by its rows. Categories and items leave few cells, however many the rows.
"""

import math
from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from ..rng.continuous import fill_quantiles
from .columns import Columns, count_linear, fill_indicators, fill_linear

FIRST_CONDITION = 2
# Beyond this many possible cells for each row, each row is taken as its own.
_MOST_CELLS_PER_ROW = 32
_CUBIC = 3


class Flexibility(NamedTuple):
    """A spline's knots, per cube root of the rows; the degree of products; the budget of terms."""

    knots: float
    degree: int
    most_terms: int


@kernel
def find_cells(columns: Columns) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's cell, the cells' codes in each column, and the square roots of their sizes."""
    size, rows = columns.codes.shape
    cell, count = np.empty(rows, np.uint32), 1
    for row in range(rows):
        cell[row] = 0
    member, sizes = np.empty(rows, np.uint32), np.empty(rows, np.uint32)
    for v in range(FIRST_CONDITION, size):
        levels = columns.n_levels[v]
        if count * levels > _MOST_CELLS_PER_ROW * rows:
            count = _close_up(cell, count, member, sizes)
        if count * levels > _MOST_CELLS_PER_ROW * rows:
            for row in range(rows):
                cell[row] = row
            count = rows
            break
        for row in range(rows):
            cell[row] = cell[row] * levels + columns.codes[v, row]
        count *= levels
    count = _close_up(cell, count, member, sizes)
    codes, roots = np.empty((size, count), np.uint32), np.empty(count)
    for v in range(FIRST_CONDITION, size):
        for i in range(count):
            codes[v, i] = columns.codes[v, member[i]]
    for i in range(count):
        roots[i] = math.sqrt(sizes[i])
    return cell, codes, roots


@kernel
def _close_up(cell: np.ndarray, count: int, member: np.ndarray, sizes: np.ndarray) -> int:
    """Number the cells that occur, note a row and the size of each, and return how many do."""
    number, used = np.empty(count, np.uint32), np.uint64(0)
    for i in range(count):
        number[i] = 0
    for row in range(len(cell)):
        number[cell[row]] += 1
    for i in range(count):
        size, number[i] = number[i], used
        if size:
            sizes[used] = size
            used += np.uint64(1)
    for row in range(len(cell)):
        found = cell[row] = number[cell[row]]
        member[found] = row
    return np.int64(used)  # type: ignore[return-value]


@kernel
def count_curves(columns: Columns, knots: float, budget: int) -> int:
    """How many terms a spline gets."""
    numbers, spare = 0, budget
    for v in range(FIRST_CONDITION, len(columns.codes)):
        numbers += not columns.categorical[v]
        spare -= columns.n_levels[v] - 1 if columns.categorical[v] else 0
    # A spline's error must fall faster than the test's noise, so its knots grow with the rows.
    wanted = _CUBIC + int(knots * columns.codes.shape[1] ** (1 / 3) + 0.5)
    # Half of the budget is for products, but not at the price of less than a cubic each.
    share = spare // max(numbers, 1)
    return max(min(wanted, max(share // 2, _CUBIC), share), 1)


@kernel
def has_spline(columns: Columns, v: int, curves: int) -> bool:
    """A number with few values gets indicators instead, which span every function of it."""
    return not columns.categorical[v] and columns.n_levels[v] > curves + 1


@kernel
def linear_terms(columns: Columns, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The conditions' values and indicators in each cell, and the column behind each."""
    count = 0
    for v in range(FIRST_CONDITION, len(codes)):
        count += count_linear(columns, v)
    terms, owners, used = np.empty((count, codes.shape[1])), np.empty(count, np.int64), 0
    for v in range(FIRST_CONDITION, len(codes)):
        end = used + count_linear(columns, v)
        fill_linear(columns, v, codes[v], terms[used:end])
        for i in range(used, end):
            owners[i] = v
        used = end
    return terms, owners


@kernel
def fill_main_effects(columns: Columns, codes: np.ndarray, curves: int, out: np.ndarray) -> int:
    """The splines and indicators. Returns their number."""
    used, rows = 0, columns.codes.shape[1]
    for v in range(FIRST_CONDITION, len(codes)):
        levels, is_curved = columns.n_levels[v], has_spline(columns, v, curves)
        terms = out[used : used + (curves if is_curved else levels - 1)]
        used += len(terms)
        if not is_curved:
            fill_indicators(codes[v], columns.counts[v], float(rows), terms)
        elif curves > _CUBIC:
            knots = _knots(columns.values[v], columns.counts[v], rows, curves - 1)
            _fill_spline(columns.values[v, :levels], codes[v], knots, terms)
        else:
            for power in range(curves):
                for i in range(codes.shape[1]):
                    lower = terms[power - 1, i] if power else 1.0
                    terms[power, i] = lower * columns.values[v, codes[v, i]]
    return used


@kernel
def _knots(values: np.ndarray, counts: np.ndarray, rows: int, count: int) -> np.ndarray:
    """At most `count` distinct quantiles, with the outer two repeated as a cubic spline needs."""
    shares, normal = np.empty(count), np.empty(count)
    for i in range(count):
        shares[i] = i / (count - 1)
    fill_quantiles(shares[1:-1], normal[1:-1])
    normal[0], normal[-1] = -math.inf, math.inf
    knots, used, level, through = np.empty(count + 2 * _CUBIC), 0, 0, counts[0]
    for i in range(count):
        # Plain quantiles would leave each tail to a single cubic.
        place = (rows - 1) * math.erfc(-1.5 * normal[i] / math.sqrt(2)) / 2
        while through <= place:
            level += 1
            through += counts[level]
        knot = values[level]
        if place > through - 1:
            knot += (place - through + 1) * (values[level + 1] - knot)
        if i == 0 or knot > knots[used - 1]:
            for _ in range(1 if i else 1 + _CUBIC):
                knots[used] = knot
                used += 1
    for i in range(_CUBIC):
        knots[used + i] = knots[used - 1]
    return knots[: used + _CUBIC]


@kernel
def _fill_spline(values: np.ndarray, codes: np.ndarray, knots: np.ndarray, out: np.ndarray) -> None:
    """All the cubic B-splines but the first, by de Boor's recursion. Spare terms are zero."""
    pieces, piece = np.empty(len(values), np.int64), _CUBIC
    for level in range(len(values)):
        while piece < len(knots) - _CUBIC - 2 and values[level] >= knots[piece + 1]:
            piece += 1
        pieces[level] = piece
    for term in range(len(out)):
        for i in range(len(codes)):
            out[term, i] = 0.0
    for i in range(len(codes)):
        x, k = values[codes[i]], pieces[codes[i]]
        l1, l2, l3 = x - knots[k], x - knots[k - 1], x - knots[k - 2]
        r1, r2, r3 = knots[k + 1] - x, knots[k + 2] - x, knots[k + 3] - x
        a, b = r1 / ((r1 + l1) * (r1 + l2)), l1 / ((r1 + l1) * (r2 + l1))
        p, q, r = r1 * a / (r1 + l3), (l2 * a + r2 * b) / (r2 + l2), l1 * b / (r3 + l1)
        if k > _CUBIC:
            out[k - 4, i] = r1 * p
        out[k - 3, i], out[k - 2, i], out[k - 1, i] = l3 * p + r2 * q, l2 * q + r3 * r, l1 * r


@kernel
def fill_products(
    columns: Columns, linear: np.ndarray, owners: np.ndarray, degree: int, out: np.ndarray
) -> int:
    """The products of each whole degree that `out` has room for. Returns their number."""
    # A monomial is a row of linear terms that never descend. Those of one degree follow each other.
    factors = np.empty((degree * len(linear) + len(out), degree), np.int64)
    for i in range(len(linear)):
        factors[i, 0] = i
    start, end, used = 0, len(linear), 0
    for last in range(1, degree):
        listed, mixed = end, used
        for lower in range(start, end):
            term, power = factors[lower, last - 1], 0
            for i in range(last):
                power += factors[lower, i] == term
            # Higher powers of a category, or of a number with few values, would be nothing new.
            v = owners[term]
            can_repeat = not columns.categorical[v] and power < columns.n_levels[v] - 1
            for other in range(term, len(linear)):
                if owners[other] == v and not can_repeat:
                    continue
                mixed += owners[factors[lower, 0]] != owners[other]
                if mixed > len(out):
                    return used
                for i in range(last):
                    factors[listed, i] = factors[lower, i]
                factors[listed, last] = other
                listed += 1
        start, end = end, listed
        for monomial in range(start, end):
            if owners[factors[monomial, 0]] != owners[factors[monomial, last]]:
                multiply(linear[factors[monomial, 0]], linear[factors[monomial, 1]], out[used])
                for i in range(2, last + 1):
                    scale_rows(out[used : used + 1], linear[factors[monomial, i]])
                used += 1
    return used


@kernel
def multiply(first: np.ndarray, second: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] = first[i] * second[i]


@kernel
def scale_rows(terms: np.ndarray, by: np.ndarray) -> None:
    for t in range(len(terms)):
        for i in range(len(by)):
            terms[t, i] *= by[i]
