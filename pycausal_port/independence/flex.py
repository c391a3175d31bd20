"""micd's tests for numbers and categories, on complete rows or with test-wise deletion.

The variables of each question choose the test: Fisher's z for numbers, G² for categories, and the
conditional Gaussian likelihood ratio for both together.
"""

import copy
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from ..compiled import kernel, uncompiled
from ..docstrings import documented
from ..errors import InputError, listing
from ..glossaries import TEST_CLASS
from ..inputs import Table
from ..labels import Label, labels_where
from ..options import checked
from ..table.dataset import Dataset
from .base import CITest, check_width
from .chi_squared import chi_squared_tail
from .conditional_gaussian import (
    MixedColumns,
    cells_of,
    complete_rows,
    likelihood_ratio,
    parameter_count,
)
from .contingency import g_squared
from .discrete import ROWS_PER_DF
from .missing import Deletion, rows_to_use
from .mixed import coded_table
from .scan import SINGULAR, Scanner, scan_with
from .testwise import testwise_p_value

# Given more variables, pcalg's G² test has no usable answer to restore.
_MOST_GIVEN_LIKE_R = 4


class _Settings(NamedTuple):
    """G² counts the levels that occur in its rows, unless they are `declared`.

    A test gives `too_few` if its rows cannot support it. Where R has no answer at all it gives
    `undefined`, and for Fisher's z of a number that is constant in the rows, `constant`.
    """

    columns: MixedColumns
    declared: bool
    rows_per_df: float
    adapt_df: bool
    like_r: bool
    too_few: float
    constant: float
    undefined: float


@documented(TEST_CLASS)
@checked
class MixCITest(CITest):
    """micd's mixCItest, and with ``missing="testwise"`` its mixCItwd.

    Text and ``category`` columns are categories; numbers and booleans are numbers. Categories
    alone get the G² test, with a degree of freedom less for each empty cell.

    Parameters
    ----------
    like_r
        Give 1 in place of NaN for too few rows, and count empty cells as pcalg does.

    Raises
    ------
    InputError
        If values are missing and `missing` is "error".

    References
    ----------
    ``micd::mixCItest``.

    Examples
    --------
    >>> a, e, f = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": a + e, "c": a + e + f})
    >>> test = MixCITest(table)
    >>> bool(test("a", "c") < 0.01 < test("a", "c", ["b"]))
    True
    """

    def __init__(
        self,
        data: Table,
        *,
        labels: Iterable[Label] | None = None,
        missing: Deletion = "error",
        like_r: bool = False,
    ) -> None:
        table = Dataset.of(data, labels)
        if (rows := rows_to_use(table.cells.gaps, table.labels, missing)) is not None:
            table = table.take(np.flatnonzero(rows))
        self.labels, self.n = table.labels, len(table)
        columns, too_few = mixed_columns(table)[0], 1.0 if like_r else math.nan
        self._data = _Settings(
            columns, False, ROWS_PER_DF, True, bool(like_r), too_few, too_few, math.nan
        )

    def p_value(self, x: int, y: int, given: Sequence[int]) -> float:
        p = _p_value(self._data, x, y, np.array(given, np.int64))
        if p == SINGULAR:
            raise self.singular([x, y, *given])
        return p

    def scanner(self) -> Scanner:
        return Scanner(scan_with(_p_value), self._data, 2000 + 5 * self._data.columns[0].shape[1])

    def degrees_of_freedom(self, x: int, y: int, given: Sequence[int]) -> float:
        return degrees_of_freedom(self._data.columns.levels, x, y, given)

    def like_r(self) -> Self:
        """R's searches take a test without an answer for independence."""
        test = copy.copy(self)
        test._data = self._data._replace(like_r=True, too_few=1.0, constant=1.0, undefined=1.0)
        return test


@documented(TEST_CLASS)
@checked
class FlexCITest(MixCITest):
    """micd's flexCItest, and with ``missing="testwise"`` its flexCItwd, gaussCItwd and disCItwd.

    Only G² differs from `MixCITest`: it counts a ``category`` column's unused levels too, or with
    test-wise deletion needs no least number of rows.

    Parameters
    ----------
    like_r
        Give 1 in place of NaN for too few rows, and count empty cells as pcalg does.

    Raises
    ------
    InputError
        If values are missing and `missing` is "error".

    References
    ----------
    ``micd::flexCItest``.

    Examples
    --------
    >>> a, e, f = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": a + e, "c": a + e + f})
    >>> test = FlexCITest(table)
    >>> bool(test("a", "c") < 0.01 < test("a", "c", ["b"]))
    True
    """

    def __init__(
        self,
        data: Table,
        adapt_df: bool = True,
        *,
        labels: Iterable[Label] | None = None,
        missing: Deletion = "error",
        like_r: bool = False,
    ) -> None:
        super().__init__(data, labels=labels, missing=missing, like_r=like_r)
        self._data = self._data._replace(declared=missing != "testwise", adapt_df=bool(adapt_df))
        if missing == "testwise":
            self._data = self._data._replace(rows_per_df=0.0, constant=math.nan)


def mixed_columns(data: Dataset) -> tuple[MixedColumns, np.ndarray]:
    """The columns for the kernels, and where each number's zero lies once it is standardised."""
    check_width(len(data.labels))
    values = np.array(coded_table(data).values.T, order="C")
    low, high = (end.reduce(values, axis=1, initial=np.nan) for end in (np.fmin, np.fmax))
    for wrong, fault in (
        (np.isinf(high - low), "has an infinite value"),
        (~(low < high), "is constant"),
    ):
        if wrong.any():
            named = listing(labels_where(data.labels, wrong))
            raise InputError(f"data: column {named} {fault}; leave it out")
    levels, origins = np.zeros(len(values), np.int64), np.zeros(len(values))
    gaps, dtypes = np.isnan(values), data.frame.dtypes.tolist()
    for v, variable in enumerate(data.variables):
        if variable.is_numeric:
            seen = values[v, ~gaps[v]]
            centre, scale = seen.mean(), seen.std()
            values[v], origins[v] = (values[v] - centre) / scale, -centre / scale
        else:
            levels[v] = len(getattr(dtypes[v], "categories", ())) or high[v] + 1
    return MixedColumns(values, levels, gaps.any(axis=1)), origins


def degrees_of_freedom(levels: np.ndarray, x: int, y: int, given: Sequence[int]) -> float:
    """Those of the likelihood ratio, which for one sort of variable are those of its own test."""
    both, first, second, neither = (
        uncompiled(parameter_count)(levels, np.array([*ends, *given], int))
        for ends in ([x, y], [x], [y], [])
    )
    return max(both - first - second + neither, 1)


@kernel
def _p_value(data: _Settings, x: int, y: int, given: np.ndarray) -> float:
    columns, asked = data.columns, np.empty(len(given) + 2, np.int64)
    asked[0], asked[-1] = x, y
    for i in range(len(given)):
        asked[i + 1] = given[i]
    numbers = 0
    for v in asked:
        numbers += columns.levels[v] == 0
    if numbers == len(asked):
        p = testwise_p_value(columns.values, x, y, given)
        if not math.isnan(p):
            return p
    rows = complete_rows(columns, asked)
    if len(rows) < 2:
        return data.undefined
    if numbers == len(asked):
        return data.too_few if _vary(columns.values, asked, rows) else data.constant
    if numbers == 0:
        return _g_squared_p_value(data, asked, rows)
    statistic, df = likelihood_ratio(columns, asked, rows)
    return data.too_few if math.isnan(statistic) else chi_squared_tail(statistic, df)


@kernel
def _vary(values: np.ndarray, variables: np.ndarray, rows: np.ndarray) -> bool:
    for v in variables:
        same = 1
        while same < len(rows) and values[v, rows[same]] == values[v, rows[0]]:
            same += 1
        if same == len(rows):
            return False
    return True


@kernel
def _g_squared_p_value(data: _Settings, asked: np.ndarray, rows: np.ndarray) -> float:
    columns, strata, given, height, width = data.columns, 1.0, 0, 0, 0
    for i in range(len(asked)):
        levels = columns.levels[asked[i]]
        if not data.declared:
            levels = _occurring(columns.values[asked[i]], levels, rows)
        if i == 0:
            height = levels
        elif i == len(asked) - 1:
            width = levels
        else:
            strata, given = strata * levels, given + (levels > 1)
    df = (height - 1) * (width - 1) * strata
    if df == 0:
        return data.undefined
    if len(rows) < data.rows_per_df * df:
        return data.too_few
    stratum, count = cells_of(columns, asked[1:-1], rows)
    counts = cross_counts(columns, asked[0], asked[-1], rows, stratum, count)
    statistic, _, filled = g_squared(counts, given > 0)
    if data.adapt_df and given:
        empty = height * width * strata - filled
        if data.like_r and given <= _MOST_GIVEN_LIKE_R:
            empty -= 4 * (strata - 2**given)
        df = max(1.0, df - empty)
    return chi_squared_tail(statistic, df)


@kernel
def _occurring(codes: np.ndarray, levels: int, rows: np.ndarray) -> int:
    seen, found = np.zeros(levels, np.bool_), 0
    for row in rows:
        found += not seen[int(codes[row])]
        seen[int(codes[row])] = True
        if found == levels:
            break
    return found


@kernel
def cross_counts(
    columns: MixedColumns, x: int, y: int, rows: np.ndarray, stratum: np.ndarray, strata: int
) -> np.ndarray:
    counts = np.zeros((strata, columns.levels[x], columns.levels[y]), np.int64)
    for i in range(len(rows)):
        counts[stratum[i], int(columns.values[x, rows[i]]), int(columns.values[y, rows[i]])] += 1
    return counts
