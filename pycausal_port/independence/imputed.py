"""Tests that stay right when values are missing at random, for reasons that other columns show.

Test-wise deletion selects rows by those reasons, and so can link variables that are independent.
These tests pool their answers over completed copies of the table instead.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Self

import numpy as np
from scipy.special import chdtri, fdtrc

from ..compiled import is_kernel, kernel
from ..parallel import one_thread
from ..table.cells import FilledCells
from ..table.dataset import Dataset
from .base import CITest
from .chi_squared import t_tail
from .gaussian import correlation_of
from .imputation import ROWS_PER_SLOPE, Imputer
from .missing import Deletion
from .partial_correlation import CUT, LOST_ROWS, partial_correlation
from .scan import SINGULAR, Scanner, scan_lazily, scan_with
from .testwise import TestwiseGaussCITest

# A further copy costs the Gaussian test next to nothing, and the others a whole test.
_GAUSSIAN_COPIES, _COPIES = 40, 10
# The further copies are spared where the first ones leave no doubt.
_FIRST_COPIES, _BEYOND_DOUBT = 3, 1e-6
# Multiplications in one sweep of regressions, each with other work worth this many more columns.
_MOST_WORK, _OVERHEAD = 10**9, 20


def imputed_test(data: Dataset, build: Callable[[Dataset, Deletion], CITest]) -> CITest:
    """The test that `build` makes, mended wherever deleting rows could mislead it."""
    testwise, values = build(data, "testwise"), data.coded().values
    # A column that is empty or constant has no test to mend, and predicts nothing.
    if not data.cells.has_gaps or not _vary(values):
        return testwise
    # The regressions are many and small, so BLAS's threads would only wait for each other.
    with one_thread():
        return _mended(testwise, data, build)


def _mended(
    testwise: CITest, data: Dataset, build: Callable[[Dataset, Deletion], CITest]
) -> CITest:
    imputer, seen = Imputer(data), np.sum(~data.cells.gaps, axis=0)
    incomplete, width = np.flatnonzero(seen < len(data)).tolist(), len(seen)
    is_affordable = len(incomplete) * len(data) * (width + _OVERHEAD) ** 2 <= _MOST_WORK
    has_rows = seen.min() >= ROWS_PER_SLOPE * width
    if isinstance(testwise, TestwiseGaussCITest) and is_affordable and has_rows:
        copies = imputer.copies(_GAUSSIAN_COPIES, incomplete, np.zeros(width, bool))
        return ImputedGaussCITest(data, np.array(list(map(correlation_of, copies))))
    if not (drivers := imputer.drivers()):
        return testwise
    copies = imputer.copies(_COPIES, drivers, data.coarse | testwise.needs_levels)
    tests = [build(Dataset(FilledCells(data.cells, copy)), "testwise") for copy in copies]
    values, gaps = data.coded().values, data.cells.gaps
    pairs = ((v, w) for v, causes in drivers.items() for w in causes)
    blind = [(v, w) for v, w in pairs if not _vary(values[~gaps[:, v], w])]
    return ImputedCITest(testwise, tests, drivers, blind)


def _vary(values: np.ndarray) -> bool:
    return bool(np.all(np.fmin.reduce(values) < np.fmax.reduce(values)))


class ImputedGaussCITest(CITest):
    """Fisher's z, pooled by Rubin's rules over the correlation matrices of the copies."""

    def __init__(self, data: Dataset, matrices: np.ndarray) -> None:
        self.labels, self.n = data.labels, len(data)
        seen = 1.0 * ~data.cells.gaps
        self._data = matrices, seen.T @ seen, float(self.n)

    def p_value(self, x: int, y: int, given: Sequence[int]) -> float:
        p = _pooled_p_value(self._data, x, y, np.array(given, np.int64))
        if p == SINGULAR:
            raise self.singular([x, y, *given])
        return p

    def scanner(self) -> Scanner:
        return Scanner(scan_with(_pooled_p_value), self._data, 60 * _GAUSSIAN_COPIES)

    def scatter(self, variables: Sequence[int]) -> np.ndarray:
        return self._data[0][0][np.ix_(variables, variables)]

    def __repr__(self) -> str:
        return f"GaussCITest({len(self.labels)} variables, n={self.n}) with imputation"


@kernel
def _pooled_p_value(
    data: tuple[np.ndarray, np.ndarray, float], x: int, y: int, given: np.ndarray
) -> float:
    matrices, pairs, rows = data
    copies, lost = len(matrices), len(given) + LOST_ROWS
    if pairs[x, y] <= lost:
        return math.nan
    mean, between = pooled_z(matrices, x, y, given)
    if math.isnan(mean):
        return SINGULAR
    # The copies are slow to wander where x and y are seldom seen together.
    variance = max(1 / (rows - lost) + between, 1 / (pairs[x, y] - lost))
    return t_tail(mean**2 / variance, (copies - 1) * (variance / between) ** 2)


@kernel
def pooled_z(matrices: np.ndarray, x: int, y: int, given: np.ndarray) -> tuple[float, float]:
    """The copies' mean Fisher's z, or NaN if one has none, and the variance that they add."""
    copies = len(matrices)
    total = squares = 0.0
    for copy in range(copies):
        r = partial_correlation(matrices[copy], x, y, given)
        if not math.isfinite(r):
            return math.nan, math.nan
        r = max(-CUT, min(r, CUT))
        z = math.log((1 + r) / (1 - r)) / 2
        total, squares = total + z, squares + z * z
    between = (1 + 1 / copies) * max(squares - total * total / copies, 1e-30) / (copies - 1)
    return total / copies, between


class ImputedCITest(CITest):
    """Test-wise deletion, with a second opinion from the copies where the rows may be selected.

    The larger p-value counts, so a link is never made by the regressions that filled the gaps.
    `drivers` gives the columns that the gaps of each filled column depend on. In a `blind` pair,
    the first is recorded at a single value of the second, whose links those rows cannot test.
    """

    def __init__(
        self,
        testwise: CITest,
        copies: list[CITest],
        drivers: Mapping[int, frozenset[int]],
        blind: list[tuple[int, int]],
    ) -> None:
        self.labels, self.n = testwise.labels, testwise.n
        self._testwise, self._copies, self._drivers = testwise, copies, drivers
        self._blind = blind

    def p_value(self, x: int, y: int, given: Sequence[int]) -> float:
        return self.lazy_p_value(x, y, given, math.inf)

    def lazy_p_value(self, x: int, y: int, given: Sequence[int], enough: float) -> float:
        asked = {x, y, *given}
        if any(v in asked and w in (x, y) for v, w in self._blind):
            return math.nan
        p = self._testwise.lazy_p_value(x, y, given, enough)
        # Selection by the conditions, or by them and one of x and y, keeps an independence.
        causes = (self._drivers[v] for v in asked.intersection(self._drivers))
        if not p < enough or all(one <= asked and not {x, y} <= one for one in causes):
            return p
        df, found = self._testwise.degrees_of_freedom(x, y, given), []
        for copy in self._copies:
            found.append(copy.p_value(x, y, given))
            if len(found) == _FIRST_COPIES and max(p, *found, _pooled(found, df)) < _BEYOND_DOUBT:
                break
        pooled = _pooled(found, df)
        return pooled if pooled > p else p

    def scanner(self) -> Scanner:
        scan, _, cost = self._testwise.scanner()
        # Threads would only wait for each other's Python around a test as quick as a compiled one.
        return Scanner(scan_lazily, self.lazy_p_value, None if is_kernel(scan) else cost)

    def like_r(self) -> Self:
        return type(self)(self._testwise.like_r(), self._copies, self._drivers, self._blind)

    def __repr__(self) -> str:
        return f"{self._testwise!r}, and imputation"


def _pooled(p_values: list[float], df: float) -> float:
    """The rule of Li, Meng, Raghunathan and Rubin (1991) for chi-squared statistics."""
    count, statistics = len(p_values), chdtri(df, np.maximum(p_values, 1e-300))
    increase = (1 + 1 / count) * np.sqrt(statistics).var(ddof=1) + 1e-12
    pooled = (statistics.mean() / df - increase * (count + 1) / (count - 1)) / (1 + increase)
    other_df = df ** (-3 / count) * (count - 1) * (1 + 1 / increase) ** 2
    return float(fdtrc(df, min(other_df, 1e6), np.maximum(pooled, 0)))
