"""Fisher's z test with test-wise deletion: each test uses the rows complete in its variables."""

import math
from collections.abc import Sequence

import numpy as np

from ..compiled import kernel
from ..data import Table, numeric_table
from ..errors import InputError
from ..linalg import PROPORTIONAL, dot
from ..table.dataset import Dataset
from .base import CITest
from .gaussian import GaussCITest, correlation_of
from .missing import Deletion, rows_to_use
from .partial_correlation import LOST_ROWS, fisher_p_value, partial_correlation
from .scan import SINGULAR, Scanner, scan_with

# In fewer rows than this, rounded measurements can be linearly dependent by chance.
_ROWS_TO_PROVE_DEPENDENCE = 30


class TestwiseGaussCITest(CITest):
    """The Gaussian test on a table with missing values."""

    def __init__(self, table: Table) -> None:
        self.labels, self.n = table.labels, len(table.values)
        self._columns = np.array(table.values.T, order="C")

    def p_value(self, x: int, y: int, given: Sequence[int]) -> float:
        p = testwise_p_value(self._columns, x, y, np.array(given, np.int64))
        if p == SINGULAR:
            raise self.singular([x, y, *given])
        return p

    def scanner(self) -> Scanner:
        return Scanner(scan_with(testwise_p_value), self._columns, 3 * self._columns.shape[1])

    def scatter(self, variables: Sequence[int]) -> np.ndarray:
        columns = self._columns[list(variables)]
        return np.cov(columns[:, ~np.isnan(columns).any(axis=0)])

    def __repr__(self) -> str:
        return f"GaussCITest({len(self.labels)} variables, n={self.n}) with test-wise deletion"


def gaussian_test(data: Dataset, missing: Deletion) -> CITest:
    """The Gaussian test for a table, which deletes test by test only if it must."""
    values, labels = table = numeric_table(data, least_rows=3, allow_missing=True)
    _refuse_summary(values)
    if not np.isnan(values.min()):
        return GaussCITest(correlation_of(values), len(values), labels)
    if (rows := rows_to_use(np.isnan(values), labels, missing)) is not None:
        return GaussCITest.from_data(Table(values[rows], labels))
    return TestwiseGaussCITest(table)


def _refuse_summary(values: np.ndarray) -> None:
    """A search would take the rows of a correlation or covariance matrix for observations."""
    if values.shape[0] != values.shape[1] or not (values.diagonal() > 0).all():
        return
    if np.allclose(values, values.T, atol=1e-9 * values.diagonal().min(), equal_nan=True):
        sort = "correlation" if np.allclose(values.diagonal(), 1) else "covariance"
        raise InputError(
            f"data is a {sort} matrix; pass the observations, or GaussCITest(corr, n) with their "
            "correlation matrix and their number"
        )


@kernel
def testwise_p_value(columns: np.ndarray, x: int, y: int, given: np.ndarray) -> float:
    size, length = len(given), columns.shape[1]
    complete = np.empty(length)
    for row in range(length):
        complete[row] = not math.isnan(columns[x, row] + columns[y, row])
    for z in given:
        for row in range(length):
            complete[row] *= not math.isnan(columns[z, row])
    rows = dot(complete, complete)
    if rows <= size + LOST_ROWS:
        return math.nan
    block, scales = np.empty((size + 2, length)), np.empty(size + 2)
    corr, first = np.empty((size + 2, size + 2)), np.empty(size, np.int64)
    for i in range(size + 2):
        _centre(
            columns[given[i] if i < size else (x if i == size else y)], complete, rows, block[i]
        )
        scales[i] = math.sqrt(dot(block[i], block[i]))
        if scales[i] == 0:
            return math.nan
        corr[i, i] = 1.0
        for j in range(i):
            corr[i, j] = corr[j, i] = dot(block[i], block[j]) / (scales[i] * scales[j])
        if i < size:
            first[i] = i
    r = partial_correlation(corr, size, size + 1, first)
    if abs(r) <= PROPORTIONAL:
        return fisher_p_value(r, rows - size - LOST_ROWS)
    return SINGULAR if rows >= _ROWS_TO_PROVE_DEPENDENCE else math.nan


@kernel
def _centre(values: np.ndarray, complete: np.ndarray, rows: float, out: np.ndarray) -> None:
    """Deviations from the mean in the complete rows, and 0 in the others."""
    first = 0
    while not complete[first]:
        first += 1
    # Going by way of one of the values leaves exact zeros if they are all the same.
    origin = values[first]
    for row in range(len(out)):
        deviation = values[row] - origin
        out[row] = deviation if complete[row] else 0.0
    mean = dot(out, complete) / rows
    for row in range(len(out)):
        out[row] -= mean * complete[row]
