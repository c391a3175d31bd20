"""Kernels for the conditional Gaussian model (Andrews, Ramsey and Cooper 2018).

Each combination of categories is a *cell*, with a probability and a normal distribution of the
numbers. The rows are read once, into the moments of the finest cells, and the moments of every
coarser model are sums of those.

A number that is constant in a cell, as a dose is among the untreated, takes its variance in all
rows there. The cell then says nothing about its links to the other numbers.
"""

import math
from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from ..linalg import DEPENDENT, dot, extend_inverse_root
from .contingency import renumber

# A cell needs more rows than its numbers and these, or it takes the covariance of all rows.
SPARE_ROWS = 5


class MixedColumns(NamedTuple):
    """`values[v]` holds standardised numbers, or codes below `levels[v]`, and NaN for gaps.

    A number has 0 levels. `gappy` marks the variables that have gaps.
    """

    values: np.ndarray
    levels: np.ndarray
    gappy: np.ndarray


@kernel
def complete_rows(columns: MixedColumns, variables: np.ndarray) -> np.ndarray:
    count = columns.values.shape[1]
    rows = np.empty(count, np.int64)
    for row in range(count):
        rows[row] = row
    for v in variables:
        if columns.gappy[v]:
            values, kept = columns.values[v], 0
            for i in range(count):
                rows[kept] = rows[i]
                kept += not math.isnan(values[rows[i]])
            count = kept
    return rows[:count]


@kernel
def cells_of(
    columns: MixedColumns, variables: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, int]:
    """Each row's cell by the categories among the variables, and the number of cells that occur."""
    cell, count = np.zeros(len(rows), np.int64), 1
    for v in variables:
        levels = columns.levels[v]
        if levels:
            values = columns.values[v]
            for i in range(len(rows)):
                cell[i] = cell[i] * levels + int(values[rows[i]])
            count *= levels
            if count > len(rows):
                count = renumber(cell, count)
    return cell, renumber(cell, count)


@kernel
def moments_of(
    columns: MixedColumns, numbers: np.ndarray, rows: np.ndarray, cell: np.ndarray, count: int
) -> np.ndarray:
    """By cell, the lower triangle of the cross-products of the numbers and a last column of 1."""
    size = len(numbers)
    moments = np.zeros((count, size + 1, size + 1))
    # Sorted by cell, each sum is a dot product of two stretches of memory.
    ends, place = np.zeros(count + 1, np.int64), np.empty(len(rows), np.uint64)
    for i in range(len(rows)):
        place[i] = ends[np.uint64(cell[i] + 1)]
        ends[np.uint64(cell[i] + 1)] += 1
    for c in range(count):
        moments[c, size, size] = ends[c + 1]
        ends[c + 1] += ends[c]
    block = np.empty((size + 1, len(rows)))
    for i in range(len(rows)):
        place[i] += np.uint64(ends[np.uint64(cell[i])])
        block[size, i] = 1.0
    for j in range(size):
        values = columns.values[numbers[j]]
        for i in range(len(rows)):
            block[j, place[i]] = values[np.uint64(rows[i])]
    for c in range(count):
        for k in range(size):
            for j in range(k, size + 1):
                moments[c, j, k] = dot(
                    block[j, ends[c] : ends[c + 1]], block[k, ends[c] : ends[c + 1]]
                )
    return moments


@kernel
def parameter_count(levels: np.ndarray, variables: np.ndarray) -> float:
    """Of the joint model, and one more. Cells count whether or not they occur."""
    cells, numbers = 1.0, 0
    for v in variables:
        cells *= max(levels[v], 1)
        numbers += levels[v] == 0
    return cells * (numbers + 1) * (numbers + 2) / 2


@kernel
def likelihood_ratio(
    columns: MixedColumns, asked: np.ndarray, rows: np.ndarray
) -> tuple[float, float]:
    """The statistic and its degrees of freedom, for `asked` in the order x, the given ones, y.

    The statistic is NaN if the numbers are constant or linearly dependent in these rows.
    """
    numbers, before = np.empty(len(asked), np.int64), np.zeros(len(asked) + 1, np.int64)
    for i in range(len(asked)):
        numbers[before[i]] = asked[i]
        before[i + 1] = before[i] + (columns.levels[asked[i]] == 0)
    cell, count = cells_of(columns, asked, rows)
    moments = moments_of(columns, numbers[: before[-1]], rows, cell, count)
    examples = np.empty(count, np.int64)
    for i in range(len(rows)):
        examples[cell[i]] = rows[i]
    statistic = df = 0.0
    for start in range(2):
        for short in range(2):
            end, sign = len(asked) - short, 1 if start == short else -1
            group, groups = cells_of(columns, asked[start:end], examples)
            summed = _summed(moments, group, groups, before[start], before[end])
            statistic += 2 * sign * _log_likelihood(summed)
            df += sign * parameter_count(columns.levels, asked[start:end])
    return statistic, max(df, 1.0)


@kernel
def _summed(moments: np.ndarray, group: np.ndarray, groups: int, low: int, high: int) -> np.ndarray:
    """The moments of the numbers from `low` below `high` by group, and lastly of all rows."""
    size, last = high - low, moments.shape[1] - 1
    summed = np.zeros((groups + 1, size + 1, size + 1))
    for cell in range(len(moments)):
        for j in range(size + 1):
            for k in range(j + 1):
                term = moments[cell, low + j if j < size else last, low + k if k < size else last]
                summed[group[cell], j, k] += term
                summed[groups, j, k] += term
    return summed


@kernel
def _log_likelihood(moments: np.ndarray) -> float:
    """Without the terms in 2π, which cancel in the ratio. The last moments are of all rows."""
    size, whole = moments.shape[1] - 1, len(moments) - 1
    overall, shared = np.empty((size, size)), np.empty((size, size))
    covariance, own = np.empty((size, size)), np.empty((size, size))
    members, flat = np.empty(size, np.int64), np.empty(size, np.bool_)
    _fill_covariance(moments[whole], overall)
    for j in range(size):
        members[j] = j
        if not extend_inverse_root(overall, members, j, shared):
            return math.nan
    total = 0.0
    for cell in range(whole):
        rows = moments[cell, size, size]
        _fill_covariance(moments[cell], covariance)
        is_own = rows > size + SPARE_ROWS
        for j in range(size):
            flat[j] = covariance[j, j] == 0
            covariance[j, j] = overall[j, j] if flat[j] else covariance[j, j]
            is_own = is_own and extend_inverse_root(covariance, members, j, own)
        root = own if is_own else shared
        mean = math.log(rows / moments[whole, size, size])
        for i in range(size):
            mean += math.log(root[i, i])
            for j in range(i + 1):
                for k in range(0 if flat[j] else i + 1):
                    mean -= root[i, j] * covariance[j, k] * root[i, k] / 2
        total += rows * mean
    return total


@kernel
def _fill_covariance(moments: np.ndarray, out: np.ndarray) -> None:
    """One cell's covariance by maximum likelihood. A constant number has a variance of just 0."""
    size = len(out)
    rows = moments[size, size]
    for j in range(size):
        for k in range(j + 1):
            centred = moments[j, k] - moments[size, j] * moments[size, k] / rows
            out[j, k] = out[k, j] = centred / rows
        if out[j, j] * rows <= DEPENDENT * moments[j, j]:
            out[j, j] = 0.0
