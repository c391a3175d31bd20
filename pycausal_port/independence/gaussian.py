"""Fisher's z test of a partial correlation, and pcalg's functions for a single such test."""

import copy
import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Self

import numpy as np

from ..compiled import kernel, quick_start, run_shared
from ..data import numeric_table, square_matrix
from ..docstrings import documented
from ..errors import InputError, check_number
from ..glossaries import BY_POSITION, ONE_TEST, TEST_CLASS
from ..inputs import Matrix, Table, Variables
from ..labels import Label, Labels
from ..linalg import PROPORTIONAL, refuse_proportional
from .base import FEW_VARIABLES, CITest, check_width, question
from .correlation_scan import scan_correlations
from .missing import MISSING_ADVICE
from .partial_correlation import (
    CUT,
    LOST_ROWS,
    Correlations,
    fill_marginal_p_values,
    fisher_p_value,
    partial_correlation,
)
from .scan import Scanner

# Room for a matrix that was computed or stored in single precision.
_ROUNDING = 1e-6
_BLOCK_ENTRIES = 2**18
_TILE = 32


@documented(TEST_CLASS)
class GaussCITest(CITest):
    """Fisher's z test for Gaussian data, from a correlation matrix and its sample size.

    The matrix may be a labelled DataFrame, and need not be positive definite; `n` need not be
    whole. A test given n - 3 variables or more is impossible.

    Raises
    ------
    InputError
        If `corr` is no correlation matrix.

    References
    ----------
    ``pcalg::gaussCItest``.

    Examples
    --------
    >>> a, e, f = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": a + e, "c": a + e + f})
    >>> test = GaussCITest(table.corr(), 500)
    >>> bool(test("a", "c") < 0.01 < test("a", "c", ["b"]))
    True
    """

    n: float

    def __init__(self, corr: Matrix, n: float, labels: Iterable[Label] | None = None) -> None:
        values, self.labels = square_matrix(corr, "corr", labels)
        self.n = check_number("n", n, low=1)
        # Read-only and in rows, whatever was given, so that the kernels compile once.
        self.corr = np.ascontiguousarray(values.T if values.flags.f_contiguous else values).view()
        self.corr.flags.writeable = False
        self._data = Correlations(self.corr, self.n, 0.0)
        _check_correlations(self.corr, self.labels)

    @classmethod
    @documented(TEST_CLASS)
    def from_data(cls, data: Table) -> Self:
        """The test for a table of numbers."""
        values, labels = numeric_table(data, least_rows=3, missing_advice=MISSING_ADVICE)
        check_width(len(labels))
        return cls(correlation_of(values), len(values), labels)

    def p_value(self, x: int, y: int, given: Sequence[int]) -> float:
        dof = self.n - len(given) - LOST_ROWS
        return fisher_p_value(self.partial_correlation(x, y, given), dof) if dof > 0 else math.nan

    @documented(BY_POSITION)
    @documented(BY_POSITION)
    def partial_correlation(self, x: int, y: int, given: Sequence[int]) -> float:
        """The correlation of x and y that remains given the others."""
        r = partial_correlation(self.corr, x, y, np.array(given, np.int64))
        if math.isinf(r):
            raise self.singular([x, y, *given])
        return _clamped(r)

    def scanner(self) -> Scanner:
        return Scanner(scan_correlations, self._data, 5)

    def is_small(self) -> bool:
        return len(self.labels) <= FEW_VARIABLES

    def marginal_p_values(self, cores: int) -> np.ndarray | None:
        if self.n <= LOST_ROWS:
            return None
        out = np.empty(self.corr.shape)
        threads = self.scanner().threads(2 * out.size, cores)
        run_shared(partial(fill_marginal_p_values, self._data, out), threads)
        return out

    def for_stable_fast(self) -> Self:
        """pcalg's C++ test rounds n down, and takes an undefined correlation for a perfect one."""
        test = copy.copy(self)
        test.n = float(math.floor(self.n))
        test._data = Correlations(self.corr, test.n, CUT * CUT)
        return test

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy's matrix would be writable, for which the kernels would compile again."""
        vars(self).update(state)
        self.corr.flags.writeable = False

    def scatter(self, variables: Sequence[int]) -> np.ndarray:
        return self.corr[np.ix_(variables, variables)]


@documented(ONE_TEST)
def pcor_order(
    x: Label, y: Label, given: "Variables", corr: "Matrix", cut_at: float = CUT
) -> float:
    """The partial correlation of x and y given other variables, at most `cut_at` in size.

    Parameters
    ----------
    cut_at
        The largest size that is returned.

    Returns
    -------
    float
        The partial correlation.

    Raises
    ------
    InputError
        If a variable is unknown, or `corr` is no correlation matrix.

    References
    ----------
    ``pcalg::pcorOrder``.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> pcor_order("a", "b", ["c"], table.corr()) < -0.4
    True
    """
    cut = CUT if cut_at == CUT else check_number("cut_at", cut_at, 0, 1)
    return _clamped(_one_correlation(x, y, given, corr)[0], cut)


@documented(ONE_TEST)
def z_stat(x: Label, y: Label, given: "Variables", corr: "Matrix", n: float) -> float:
    """Fisher's z statistic for a partial correlation; NaN if n is too small for the test.

    Returns
    -------
    float
        Standard normal under independence.

    Raises
    ------
    InputError
        If a variable is unknown, or `corr` is no correlation matrix.

    References
    ----------
    ``pcalg::zStat``.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> z_stat("a", "c", [], table.corr(), 500) > 10
    True
    """
    r, size = _one_correlation(x, y, given, corr)
    return _fisher_z(_clamped(r), check_number("n", n, low=1) - size - LOST_ROWS)


@documented(ONE_TEST)
def cond_ind_fisher_z(
    x: Label, y: Label, given: "Variables", corr: "Matrix", n: float, cutoff: float
) -> bool:
    """Whether Fisher's z statistic is at most `cutoff` in size, which accepts independence.

    Parameters
    ----------
    cutoff
        A quantile of the standard normal distribution, such as 1.96.

    Returns
    -------
    bool
        Whether independence is accepted.

    Raises
    ------
    InputError
        If a variable is unknown, or `corr` is no correlation matrix.

    References
    ----------
    ``pcalg::condIndFisherZ``.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> cond_ind_fisher_z("a", "c", [], table.corr(), 500, 1.96)
    False
    """
    return abs(z_stat(x, y, given, corr, n)) <= check_number("cutoff", cutoff, low=0)


def correlation_of(values: np.ndarray) -> np.ndarray:
    """Pearson correlations, from blocks of rows so that a long table is never copied."""
    rows, count = values.shape
    step = max(_BLOCK_ENTRIES // count, count)
    # The first block's mean is near enough to all rows', and saves reading the table twice.
    origin = np.add.reduce(values[:step]) / min(step, rows)
    block = values[:step] - origin
    total = block.T @ block
    if rows > step:
        sums = block.sum(axis=0)
        for start in range(step, rows, step):
            block = values[start : start + step] - origin
            total += block.T @ block
            sums += block.sum(axis=0)
        total -= np.outer(sums, sums / rows)
    scale = 1 / np.sqrt(total.diagonal())
    total *= scale
    total *= scale[:, None]
    return total


def _clamped(r: float, cut: float = CUT) -> float:
    return 0.0 if math.isnan(r) else max(-cut, min(cut, r))


def _fisher_z(r: float, dof: float) -> float:
    return math.sqrt(dof) * math.atanh(r) if dof > 0 else math.nan


def _one_correlation(x: Label, y: Label, given: Any, corr: Any) -> tuple[float, int]:
    """A partial correlation and its order. Of an array, only the entries used are checked."""
    labels: Sequence[Label]
    if type(corr) is np.ndarray and corr.dtype == float and corr.shape == 2 * corr.shape[:1] != ():
        labels = range(len(corr))
    else:
        corr, labels = square_matrix(corr, "corr")
    asked = question(labels, x, y, given)
    if math.isinf(r := _checked_correlation(corr, np.array(asked, np.int64))):
        # Building the test names what is wrong with the entries, if anything is.
        test = GaussCITest(corr[np.ix_(asked, asked)], 1, [labels[i] for i in asked])
        raise test.singular(range(len(asked)))
    return r, len(asked) - 2


@kernel
def _checked_correlation(corr: np.ndarray, asked: np.ndarray) -> float:
    block, places = np.empty((len(asked), len(asked))), np.empty(len(asked), np.int64)
    for i in range(len(asked)):
        places[i] = i
        for j in range(len(asked)):
            block[i, j] = corr[asked[i], asked[j]]
            if not math.isfinite(block[i, j]):
                return math.inf
    if _first_oddity(block)[0] >= 0:
        return math.inf
    return partial_correlation(block, 0, 1, places[2:])


def _check_correlations(corr: np.ndarray, labels: Labels) -> None:
    with quick_start(len(corr) <= FEW_VARIABLES):
        a, b = _first_oddity(corr)
    if a < 0:
        return
    if (wrong := np.abs(corr.diagonal() - 1) > _ROUNDING).any():
        raise InputError(
            f"corr must be a correlation matrix, not a covariance matrix, but its diagonal has "
            f"{corr.diagonal()[wrong][0]:g} for {labels[wrong.argmax()]!r}"
        )
    pair = f"{labels[a]!r} and {labels[b]!r}"
    if abs(corr[a, b] - corr[b, a]) > _ROUNDING:
        raise InputError(f"corr must be symmetric, but its two entries for {pair} differ")
    if abs(corr[a, b]) > 1 + _ROUNDING:
        raise InputError(f"corr: the correlation of {pair} is {corr[a, b]:g}, outside [-1, 1]")
    refuse_proportional(corr, labels)


@kernel
def _first_oddity(corr: np.ndarray) -> tuple[int, int]:
    """An entry that no usable correlation matrix has, or -1. Tiles keep the transpose in cache."""
    for tile in range(0, len(corr), _TILE):
        for a in range(tile, len(corr)):
            for b in range(tile, min(tile + _TILE, a)):
                if abs(corr[a, b] - corr[b, a]) > _ROUNDING or abs(corr[b, a]) > PROPORTIONAL:
                    return b, a
    for a in range(len(corr)):
        if abs(corr[a, a] - 1) > _ROUNDING:
            return a, a
    return -1, -1
