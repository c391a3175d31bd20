"""PC-simple (Bühlmann, Kalisch and Maathuis, 2010): the PC search around one response.

Order by order, a predictor is dropped as soon as some set of the remaining ones makes it
independent of the response. Order zero needs only the response's correlations, so those among the
predictors are estimated for its survivors alone, and the cost grows linearly with the columns.

The subset scans report p-values, which underflow for a strong predictor. They are therefore run as
if with one degree of freedom, at the matching level, and the statistic is scaled back.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

from ..correlation.matrix import (
    METHODS,
    ORTHOGONALISED,
    PAIRWISE_QN,
    Method,
    correlation_matrix,
    correlations_with_first,
)
from ..data import Table, is_frame, numeric_table
from ..docstrings import documented
from ..errors import InputError, check_choice, check_level, listing
from ..glossaries import SELECTION
from ..graphs.graph import Graph, around
from ..independence.base import CITest
from ..independence.correlation_scan import scan_correlations
from ..independence.partial_correlation import CUT, Correlations, fisher_p_value
from ..independence.scan import Scanner
from ..independence.subsets import find_separator
from ..inputs import Matrix, PerRow
from ..labels import Labels, labels_where
from ..result import Result

if TYPE_CHECKING:
    import pandas as pd

_NORMAL = NormalDist()


@dataclass(frozen=True, eq=False, repr=False)
class PCSelectResult(Result):
    """The predictors that no set of others makes independent of the response.

    Attributes
    ----------
    labels
        The predictors.
    kept
        Whether each was selected; the array behind `g`.
    weakest
        Each one's smallest test statistic; the array behind `z_min`.
    too_few_rows
        Whether the search ended because the rows allow no larger test.
    x_new
        The preselected columns, if any preselection was made.
    """

    labels: Labels
    kept: np.ndarray
    weakest: np.ndarray
    too_few_rows: bool
    x_new: Matrix | None = None

    @property
    def selected(self) -> Labels:
        """The columns that were kept."""
        return labels_where(self.labels, self.kept)

    @property
    def graph(self) -> Graph:
        """The predictors and the response y, with an undirected edge for each selected one."""
        return around("y", self.labels, self.selected, "--", "pdag")

    @property
    def g(self) -> pd.Series:
        """Whether each predictor was selected."""
        return self._series(self.kept)

    @property
    def z_min(self) -> pd.Series:
        """The smallest absolute z statistic among each predictor's tests."""
        return self._series(self.weakest)

    def _series(self, values: np.ndarray) -> pd.Series:
        import pandas as pd

        return pd.Series(values, list(self.labels))

    def __repr__(self) -> str:
        size = f"{len(self.selected)} of {len(self.labels)} selected"
        ending = "; too few rows to finish" if self.too_few_rows else ""
        return f"PCSelectResult({size}: [{listing(self.selected, 20)}]{ending})"


@documented(SELECTION)
def pc_select(
    y: PerRow, dm: Matrix, alpha: float, cor_method: Method = "standard"
) -> PCSelectResult:
    """Select the columns of `dm` that influence `y`, by tests of partial correlation.

    The result can depend on the order of the columns.

    Returns
    -------
    PCSelectResult
        The columns that were selected, and each one's weakest test statistic.

    Raises
    ------
    InputError
        If `y` and `dm` are not complete numbers with the same rows.

    References
    ----------
    ``pcalg::pcSelect``.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> pc_select(a + noise, np.column_stack([a, b]), 0.001).kept.tolist()
    [True, False]
    """
    return _select(_with_response(y, dm, cor_method), check_level("alpha", alpha), cor_method)


@documented(SELECTION)
def pc_select_presel(
    y: PerRow, dm: Matrix, alpha: float, alphapre: float, cor_method: Method = "standard"
) -> PCSelectResult:
    """`pc_select` at the level `alpha`, among the columns that it selects at `alphapre`.

    Parameters
    ----------
    alphapre
        The level of the first selection.

    Returns
    -------
    PCSelectResult
        The columns that were selected, and each one's weakest test statistic.

    Raises
    ------
    InputError
        If `y` and `dm` are not complete numbers with the same rows.

    References
    ----------
    ``pcalg::pcSelect.presel``.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> pc_select_presel(a + noise, np.column_stack([a, b]), 0.001, 0.05).kept.tolist()
    [True, False]
    """
    table, alpha = _with_response(y, dm, cor_method), check_level("alpha", alpha)
    first = _select(table, check_level("alphapre", alphapre), cor_method)
    chosen = np.flatnonzero(first.kept)
    second = _select(_narrowed(table, chosen), alpha, cor_method)
    first.kept[chosen], first.weakest[chosen] = second.kept, second.weakest
    x_new = dm.iloc[:, chosen] if is_frame(dm) else table.values[:, chosen + 1]
    return replace(first, too_few_rows=first.too_few_rows or second.too_few_rows, x_new=x_new)


def _with_response(y: Any, dm: Any, method: str) -> Table:
    check_choice("cor_method", method, METHODS)
    values, labels = numeric_table(dm, "dm", least_rows=4)
    if np.shape(y) not in ((len(values),), (len(values), 1)):
        raise InputError(f"y must have one value for each of the {len(values)} rows of dm")
    if is_frame(dm) and hasattr(y, "iloc") and not y.index.equals(dm.index):
        raise InputError("y and dm must have the same index")
    response, _ = numeric_table(np.asanyarray(y).reshape(-1, 1), "y")
    return Table(np.concatenate([response, values], axis=1), ("y", *labels))


def _narrowed(table: Table, predictors: np.ndarray) -> Table:
    columns = [0, *(predictors + 1).tolist()]
    return Table(table.values[:, columns], tuple(table.labels[i] for i in columns))


def _select(table: Table, alpha: float, method: str) -> PCSelectResult:
    rows, cutoff = len(table.values), -_NORMAL.inv_cdf(alpha / 2)
    whole = correlation_matrix(table, method) if method in ORTHOGONALISED else None
    marginal = correlations_with_first(table, method) if whole is None else whole[0, 1:]
    weakest = math.sqrt(rows - 3) * np.arctanh(np.minimum(np.abs(marginal), CUT))
    survivors = np.flatnonzero(weakest > cutoff)
    narrow = _narrowed(table, survivors)
    if whole is None:
        corr = correlation_matrix(narrow, method)
        corr[0, 1:] = corr[1:, 0] = marginal[survivors]
    else:
        corr = whole[np.ix_(*2 * [[0, *survivors + 1]])]
    corr.flags.writeable = False

    remaining, order = list(range(1, len(corr))), 1
    while order < min(len(remaining), rows - 3):
        root = math.sqrt(rows - order - 3)
        level = math.erfc(cutoff / root / math.sqrt(2))
        for x in remaining.copy():
            others = [other for other in remaining if other != x]
            if len(others) < order:
                break
            p = _largest_p_value(corr, narrow.labels, x, others, order, level, method)
            column = survivors[x - 1]
            weakest[column] = min(weakest[column], root * abs(_NORMAL.inv_cdf(p / 2)))
            if p >= level:
                remaining = others
        order += 1
    kept = np.zeros(len(marginal), bool)
    kept[survivors[np.array(remaining, int) - 1]] = True
    return PCSelectResult(table.labels[1:], kept, weakest, order < len(remaining))


def _largest_p_value(
    corr: np.ndarray,
    labels: Labels,
    x: int,
    others: list[int],
    order: int,
    level: float,
    method: str,
) -> float:
    try:
        return find_separator(_Scanned(corr, labels, order), x, 0, others, [order], level).p_max
    except InputError:
        # Qn's estimates are clipped to 1, so a singular block does not mean dependent columns.
        if method not in PAIRWISE_QN:
            raise
        return find_separator(_Inverted(corr, labels, order), x, 0, others, [order], level).p_max


class _Inverted(CITest):
    """The test of one order with one degree of freedom, with R's answer for a singular block."""

    def __init__(self, corr: np.ndarray, labels: Labels, order: int) -> None:
        # Beside a correlation clipped to 1, R divides by zero at order 1 and clips the result.
        self.data = Correlations(corr, order + 4.0, CUT * CUT if order == 1 else 0.0)
        self.labels = labels

    def p_value(self, x: int, y: int, given: Sequence[int]) -> float:
        block = self.data.matrix[np.ix_(*2 * [[x, y, *given]])]
        if len(given) == 1:
            pair = block[:2, :2] - np.outer(block[2, :2], block[2, :2])
        else:
            pair = np.linalg.pinv(block, len(block) * np.finfo(float).eps, hermitian=True)
        with np.errstate(divide="ignore", invalid="ignore"):
            r = pair[0, 1] / np.sqrt(pair[0, 0] * pair[1, 1])
        return 1.0 if math.isnan(r) else fisher_p_value(r, 1.0)


class _Scanned(_Inverted):
    """The same test, compiled. It refuses a singular block."""

    def scanner(self) -> Scanner:
        return Scanner(scan_correlations, self.data, 5)
