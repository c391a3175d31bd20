"""Fisher's z test with test-wise deletion: each test uses the rows complete in its variables."""

import math
from collections.abc import Sequence

import numpy as np

from ..compiled import kernel
from ..data import PROPORTIONAL, Table
from .base import CITest
from .partial_correlation import fisher_p_value, partial_correlation
from .scan import SINGULAR, Scanner, scan_with

# In fewer rows than this, rounded measurements can be linearly dependent by chance.
_ROWS_TO_PROVE_DEPENDENCE = 30


class TestwiseGaussCITest(CITest):
    """The Gaussian test on a table with missing values."""

    def __init__(self, table: Table) -> None:
        self.labels, self.n = table.labels, len(table.values)
        self._columns = np.array(table.values.T, order="C")

    def p_value(self, x: int, y: int, given: Sequence[int]) -> float:
        p = _p_value(self._columns, x, y, np.array(given, np.int64))
        if p == SINGULAR:
            raise self.singular([x, y, *given])
        return p

    def scanner(self) -> Scanner:
        return Scanner(scan_with(_p_value), self._columns, 10 * self._columns.shape[1])

    def __repr__(self) -> str:
        return f"GaussCITest({len(self.labels)} variables, n={self.n}) with test-wise deletion"


@kernel
def _p_value(columns: np.ndarray, x: int, y: int, given: np.ndarray) -> float:
    size, length = len(given), columns.shape[1]
    block, rows = np.empty((size + 2, length)), 0
    for row in range(length):
        block[size, rows], block[size + 1, rows] = columns[x, row], columns[y, row]
        total = columns[x, row] + columns[y, row]
        for i in range(size):
            block[i, rows] = columns[given[i], row]
            total += block[i, rows]
        rows += not math.isnan(total)
    if rows <= size + 3:
        return math.nan
    corr, first = np.empty((size + 2, size + 2)), np.empty(size, np.int64)
    for i in range(size + 2):
        if not _standardise(block[i, :rows]):
            return math.nan
        for j in range(i + 1):
            total = 0.0
            for row in range(rows):
                total += block[i, row] * block[j, row]
            corr[i, j] = corr[j, i] = total
        if i < size:
            first[i] = i
    r = partial_correlation(corr, size, size + 1, first)
    if abs(r) <= PROPORTIONAL:
        return fisher_p_value(r, rows - size - 3.0)
    return SINGULAR if rows >= _ROWS_TO_PROVE_DEPENDENCE else math.nan


@kernel
def _standardise(values: np.ndarray) -> bool:
    """Give the values mean 0 and length 1, unless they are all the same."""
    origin, mean, squares = values[0], 0.0, 0.0
    for value in values:
        mean += value - origin
    mean /= len(values)
    for i in range(len(values)):
        values[i] = values[i] - origin - mean
        squares += values[i] * values[i]
    scale = 1 / math.sqrt(squares)
    for i in range(len(values)):
        values[i] *= scale
    return squares > 0
