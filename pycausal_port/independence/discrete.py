"""The G² test for categorical variables."""

import copy
import math
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..data import is_frame
from ..docstrings import documented
from ..errors import InputError, check_count, check_number
from ..glossaries import ONE_TEST, TEST_CLASS
from ..inputs import Table, Variables
from ..labels import Label, Labels, as_labels
from ..options import checked
from .base import CITest, check_width, question
from .contingency import MISSING, MOST_BIT_LEVELS, Categories, aligned_words, g_squared_p_value
from .missing import Deletion, rows_to_use
from .scan import Scanner, scan_with

MOST_LEVELS = MISSING
ROWS_PER_DF = 10.0
_NOT_CATEGORIES = "leave it out, group its values, or use test='gaussian', 'rank' or 'mixed'"


@documented(TEST_CLASS)
@checked
class DisCITest(CITest):
    """The G² test for categorical columns, whose levels may be text, booleans or whole numbers.

    A test with too few rows is impossible, and gives NaN.

    Raises
    ------
    InputError
        If a column holds fractions or has more levels than `nlev`, or values are missing and
        `missing` is "error".

    References
    ----------
    ``pcalg::disCItest``.

    Examples
    --------
    >>> a, e, f = np.random.default_rng(0).random((3, 500)) < [[0.5], [0.2], [0.2]]
    >>> table = pd.DataFrame({"a": a, "b": a ^ e, "c": a ^ e ^ f})
    >>> test = DisCITest(table)
    >>> bool(test("a", "c") < 0.01 < test("a", "c", ["b"]))
    True
    """

    needs_levels = True

    def __init__(
        self,
        data: Table,
        nlev: ArrayLike | None = None,
        adapt_df: bool = False,
        *,
        n_min: float | None = None,
        labels: Iterable[Label] | None = None,
        missing: Deletion = "error",
        like_r: bool = False,
    ) -> None:
        columns, self.labels = _columns(data, labels)
        codes = np.array(list(map(_encode, columns, self.labels)))
        if (rows := rows_to_use(codes.T == MISSING, self.labels, missing)) is not None:
            codes = np.array(list(map(_encode, codes[:, rows], self.labels)))
        self.n = codes.shape[1]
        # MISSING wraps round to 0.
        levels = (codes + np.uint8(1)).max(axis=1).astype(np.int64)
        self._data = Categories(
            codes,
            levels,
            self._declared(levels, nlev),
            *_bit_sets(codes, levels),
            adapt_df=bool(adapt_df),
            least_rows=0.0 if n_min is None else check_number("n_min", n_min, low=0),
            rows_per_df=ROWS_PER_DF if n_min is None else 0.0,
            too_few=1.0 if like_r else math.nan,
        )

    def p_value(self, x: int, y: int, given: Sequence[int]) -> float:
        return g_squared_p_value(self._data, x, y, np.array(given, np.int64))

    def scanner(self) -> Scanner:
        return Scanner(scan_with(g_squared_p_value), self._data, 300 + self._data.codes.shape[1])

    def degrees_of_freedom(self, x: int, y: int, given: Sequence[int]) -> float:
        levels = self._data.declared.tolist()
        return (levels[x] - 1) * (levels[y] - 1) * math.prod(levels[z] for z in given)

    def like_r(self) -> Self:
        test = copy.copy(self)
        test._data = self._data._replace(too_few=1.0)
        return test

    def _declared(self, levels: np.ndarray, nlev: ArrayLike | None) -> np.ndarray:
        if nlev is None:
            return levels
        declared = np.array([check_count("nlev", count, 2) for count in np.ravel(nlev)], np.int64)
        if len(declared) != len(levels):
            raise InputError(f"nlev has {len(declared)} entries for {len(levels)} columns")
        if (short := declared < levels).any():
            first = short.argmax()
            raise InputError(
                f"data: column {self.labels[first]!r} has {levels[first]} levels, "
                f"but nlev allows {declared[first]}"
            )
        return declared


@documented(TEST_CLASS)
@checked
class BinCITest(DisCITest):
    """The G² test for columns with two levels each.

    Raises
    ------
    InputError
        If a column has more than two levels, or values are missing and `missing` is "error".

    References
    ----------
    ``pcalg::binCItest``.

    Examples
    --------
    >>> a, e, f = np.random.default_rng(0).random((3, 500)) < [[0.5], [0.2], [0.2]]
    >>> table = pd.DataFrame({"a": a, "b": a ^ e, "c": a ^ e ^ f})
    >>> test = BinCITest(table)
    >>> bool(test("a", "c") < 0.01 < test("a", "c", ["b"]))
    True
    """

    def __init__(
        self,
        data: Table,
        adapt_df: bool = False,
        *,
        n_min: float | None = None,
        labels: Iterable[Label] | None = None,
        missing: Deletion = "error",
        like_r: bool = False,
    ) -> None:
        super().__init__(
            data, None, adapt_df, n_min=n_min, labels=labels, missing=missing, like_r=like_r
        )
        if (many := self._data.levels > 2).any():
            label = self.labels[many.argmax()]
            raise InputError(f"data: column {label!r} has more than two levels; use DisCITest")


@documented(ONE_TEST)
@checked
def g_square_dis(
    x: Label,
    y: Label,
    given: "Variables",
    data: "Table",
    nlev: ArrayLike | None = None,
    adapt_df: bool = False,
    n_min: float | None = None,
    *,
    like_r: bool = False,
) -> float:
    """The p-value of one G² test. For several, build a `DisCITest` once.

    Parameters
    ----------
    data
        A table of categories.
    nlev
        Each column's number of levels; by default, those that occur.

    Returns
    -------
    float
        The p-value.

    Raises
    ------
    InputError
        If a variable is unknown, or has more than 255 levels.

    References
    ----------
    ``pcalg::gSquareDis``.

    Examples
    --------
    >>> table = pd.DataFrame({"a": [0, 1] * 50, "b": [0, 1] * 50})
    >>> g_square_dis("a", "b", [], table) < 0.01
    True
    """
    if nlev is None:
        data, labels = _involved(x, y, given, data)
    else:
        labels = None
    return DisCITest(data, nlev, adapt_df, n_min=n_min, labels=labels, like_r=like_r)(x, y, given)


@documented(ONE_TEST)
@checked
def g_square_bin(
    x: Label,
    y: Label,
    given: "Variables",
    data: "Table",
    adapt_df: bool = False,
    n_min: float | None = None,
    *,
    like_r: bool = False,
) -> float:
    """The p-value of one G² test on binary columns. For several, build a `BinCITest` once.

    Parameters
    ----------
    data
        A table of columns with two values.

    Returns
    -------
    float
        The p-value.

    Raises
    ------
    InputError
        If a variable is unknown, or is not binary.

    References
    ----------
    ``pcalg::gSquareBin``.

    Examples
    --------
    >>> table = pd.DataFrame({"a": [0, 1] * 50, "b": [0, 1] * 50})
    >>> g_square_bin("a", "b", [], table) < 0.01
    True
    """
    data, labels = _involved(x, y, given, data)
    return BinCITest(data, adapt_df, n_min=n_min, labels=labels, like_r=like_r)(x, y, given)


def _involved(x: Label, y: Label, given: Any, data: Any) -> tuple[Any, list[Label]]:
    """The columns that one test reads, and their labels."""
    labels = _labels(data, None)
    asked = question(labels, x, y, given)
    return (data if is_frame(data) else np.asarray(data)).take(asked, 1), [labels[i] for i in asked]


def _labels(data: Any, labels: Iterable[Label] | None) -> Labels:
    try:
        shape = np.shape(data)
    except ValueError:
        raise InputError("data must be a table, but its rows differ in length") from None
    if len(shape) != 2 or 0 in shape:
        raise InputError(f"data must have rows and columns, but its shape is {shape}")
    check_width(shape[1])
    return as_labels(data.columns if labels is None and is_frame(data) else labels, shape[1])


def _columns(data: Any, labels: Iterable[Label] | None) -> tuple[Iterable[Any], Labels]:
    labels = _labels(data, labels)
    if is_frame(data):
        return (column.values for _, column in data.items()), labels
    if np.ma.is_masked(data):
        data = np.where(data.mask, None, data)  # type: ignore[call-overload]
    return np.asarray(data).T, labels


def _encode(column: Any, label: Label) -> np.ndarray:
    """The levels as 0, 1, ... in order of appearance."""
    import pandas as pd

    codes, levels = pd.factorize(column)
    if levels.dtype.kind == "f" and not all(float(level).is_integer() for level in levels):
        raise InputError(f"data: column {label!r} is continuous; {_NOT_CATEGORIES}")
    if len(levels) > MOST_LEVELS:
        raise InputError(
            f"data: column {label!r} has {len(levels):,} levels, and the G² test's limit is "
            f"{MOST_LEVELS}; {_NOT_CATEGORIES}"
        )
    if len(levels) == len(codes) > 10:
        raise InputError(f"data: column {label!r} differs in every row; {_NOT_CATEGORIES}")
    if len(levels) < 2:
        raise InputError(f"data: column {label!r} is constant; leave it out")
    return codes.astype(np.uint8)


def _bit_sets(codes: np.ndarray, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sets = np.where(levels <= MOST_BIT_LEVELS, levels, 0)
    first, rows = sets.cumsum() - sets, codes.shape[1]
    # Whole blocks of 32 words leave no remainder to a vectorised loop.
    block = 32 * 64 if rows > 16 * 64 else 64
    bits = aligned_words(sets.sum(), -(-rows // block) * block // 64).view(np.uint8)
    bits.fill(0)
    for column, start, count in zip(codes, first, sets, strict=True):
        has_level = column == np.arange(count, dtype=np.uint8)[:, None]
        bits[start : start + count, : -(-rows // 8)] = np.packbits(has_level, axis=1)
    return bits.view(np.uint64), np.where(sets > 0, first, -1)
