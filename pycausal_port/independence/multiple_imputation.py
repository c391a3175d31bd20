"""micd's tests on multiply imputed data (Witte, Foraita and Didelez 2022).

Fisher's z is pooled by Rubin's rules. A likelihood ratio is pooled by Meng and Rubin's (1992),
which compares its mean over the copies with its mean at their average parameters.
"""

import copy
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import betainc, betaincc, chdtrc, xlogy

from ..data import is_frame
from ..docstrings import documented
from ..errors import InputError, listing
from ..glossaries import TEST_CLASS
from ..inputs import Matrix, Table
from ..labels import Label, labels_where
from ..linalg import DEPENDENT, as_correlations
from ..options import checked
from ..table.dataset import Dataset
from .base import CITest
from .conditional_gaussian import SPARE_ROWS, cells_of, moments_of
from .flex import cross_counts, degrees_of_freedom, mixed_columns
from .gaussian import GaussCITest, correlation_of
from .imputed import pooled_z
from .partial_correlation import LOST_ROWS

# Beyond this many degrees of freedom in the denominator, F is chi-squared up to rounding.
_COUNTLESS = 1e17


@documented(TEST_CLASS)
class GaussMITest(CITest):
    """micd's gaussMItest: Fisher's z, pooled over the correlation matrices of completed copies.

    Parameters
    ----------
    correlations
        A correlation matrix for each copy.
    n
        The number of rows in a copy.

    Raises
    ------
    InputError
        If there are fewer than two matrices, or their variables differ.

    References
    ----------
    ``micd::gaussMItest``.

    Examples
    --------
    >>> a, e, f = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": a + e, "c": a + e + f})
    >>> test = GaussMITest([table.corr(), table.round(1).corr()], 500)
    >>> bool(test("a", "c") < 0.01 < test("a", "c", ["b"]))
    True
    """

    n: float

    def __init__(
        self, correlations: Iterable[Matrix], n: float, labels: Iterable[Label] | None = None
    ) -> None:
        labels = None if labels is None else list(labels)
        tests = [GaussCITest(one, n, labels) for one in _several(correlations, "correlations")]
        self.labels, self.n = tests[0].labels, tests[0].n
        if any(test.labels != self.labels for test in tests):
            raise InputError("correlations: all must have the same variables in the same order")
        self._matrices = np.array([test.corr for test in tests])

    def p_value(self, x: int, y: int, given: Sequence[int]) -> float:
        if (dof := self.n - len(given) - LOST_ROWS) <= 0:
            return math.nan
        mean, between = pooled_z(self._matrices, x, y, np.array(given, np.int64))
        if math.isnan(mean):
            raise self.singular([x, y, *given])
        variance = 1 / dof + between
        return _f_tail(mean**2 / variance, 1, (len(self._matrices) - 1) * (variance / between) ** 2)


@documented(TEST_CLASS)
@checked
class FlexMITest(GaussMITest):
    """micd's flexMItest, mixMItest and disMItest, on a list of completed copies of one table.

    Parameters
    ----------
    copies
        The tables. Text and ``category`` columns are categories; numbers and booleans are numbers.
    like_r
        Take a cell's parameters for 0 in the copies in which it has no rows, so that the origin
        matters. By default they are averaged over the other copies.

    Raises
    ------
    InputError
        If there are fewer than two copies, their columns or lengths differ, or one has gaps.

    References
    ----------
    ``micd::flexMItest``.

    Examples
    --------
    >>> a, e, f = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": a + e, "c": a + e + f})
    >>> test = FlexMITest([table, table.round(1)])
    >>> bool(test("a", "c") < 0.01 < test("a", "c", ["b"]))
    True
    """

    def __init__(
        self,
        copies: Iterable[Table],
        *,
        labels: Iterable[Label] | None = None,
        like_r: bool = False,
    ) -> None:
        frames = [Dataset.of(one).frame for one in _several(copies, "copies")]
        if any(len(one) != len(frames[0]) or [*one] != [*frames[0]] for one in frames):
            raise InputError("copies: all must have the same columns and number of rows")
        data = Dataset.of(pd.concat(frames, ignore_index=True), labels)
        self.labels, self.n, self._like_r = data.labels, len(frames[0]), like_r
        if data.cells.has_gaps:
            gappy = listing(labels_where(data.labels, np.asarray(data.cells.gaps.any(axis=0))))
            raise InputError(f"copies: column {gappy} has missing values; impute them first")
        self._columns, self._origins = mixed_columns(data)
        self._rows = np.arange(len(data))
        self._copy, self._copies = self._rows // len(frames[0]), len(frames)
        # A category may be constant in a copy, and its correlations are never read.
        with np.errstate(divide="ignore", invalid="ignore"):
            parts = np.split(self._columns.values.T, self._copies)
            self._matrices = np.array(list(map(correlation_of, parts)))

    def p_value(self, x: int, y: int, given: Sequence[int]) -> float:
        levels = self._columns.levels
        if not levels[[x, y, *given]].any():
            return super().p_value(x, y, given)
        if levels[[x, y, *given]].all():
            own, pooled = self._g_squared(x, y, given)
        else:
            both, first, second, neither = (
                self._log_likelihoods([*ends, *given]) for ends in ([x, y], [x], [y], [])
            )
            own, pooled = 2 * (both - first - second + neither)
        df, copies = degrees_of_freedom(levels, x, y, given), self._copies
        increase, t = (copies + 1) / (copies - 1) / df * (own - pooled), df * (copies - 1)
        share = 1 / increase if increase else math.inf
        other_df = (
            4 + (t - 4) * (1 + (1 - 2 / t) * share) ** 2
            if t > 4
            else t * (1 + 1 / df) * (1 + share) ** 2 / 2
        )
        return _f_tail(pooled / (df * (1 + increase)), df, other_df)

    def like_r(self) -> Self:
        test = copy.copy(self)
        test._like_r = True
        return test

    def _cells(self, variables: Sequence[int]) -> tuple[np.ndarray, int]:
        """Each row's pair of cell and copy as one number, and how many such numbers there are."""
        cell, count = cells_of(self._columns, np.array(variables, np.int64), self._rows)
        return cell * self._copies + self._copy, count * self._copies

    def _g_squared(self, x: int, y: int, given: Sequence[int]) -> tuple[float, float]:
        """The mean G² at each copy's own expected counts, and at their averages."""
        counts = cross_counts(self._columns, x, y, self._rows, *self._cells(given))
        seen = counts.reshape(-1, self._copies, *counts.shape[1:])
        sizes = seen.sum(axis=(2, 3), keepdims=True)
        expected = seen.sum(axis=3, keepdims=True) * seen.sum(axis=2, keepdims=True)
        expected = expected / np.maximum(sizes, 1)
        own = _deviance(seen, expected) / self._copies
        # R leaves out a stratum that is empty in any copy.
        kept = sizes.all(axis=1) if self._like_r else 1
        return own, _deviance(seen.mean(axis=1) * kept, expected.mean(axis=1))

    def _log_likelihoods(self, variables: list[int]) -> np.ndarray:
        """The copies' mean at their own parameters, and at the average ones; without 2π."""
        numbers = np.array([v for v in variables if not self._columns.levels[v]], np.int64)
        lower = moments_of(self._columns, numbers, self._rows, *self._cells(variables))
        moments = (lower + np.tril(lower, -1).swapaxes(1, 2)).reshape(
            len(lower) // self._copies, self._copies, *lower.shape[1:]
        )
        rows = moments[..., -1, -1]
        means, spreads = _normal_fit(moments)
        overall = _normal_fit(moments.sum(axis=0))[1]
        if not _is_regular(overall).all():
            return np.full(2, np.nan)
        filled = np.where(np.eye(len(numbers), dtype=bool) & (spreads == 0), overall, spreads)
        is_own = (rows > len(numbers) + SPARE_ROWS) & _is_regular(filled)
        covariances = np.where(is_own[..., None, None], filled, overall)
        log_shares = np.log(np.maximum(rows, 1) / self.n)
        present = rows > 0
        weights = present / (self._copies if self._like_r else present.sum(axis=1, keepdims=True))
        origin = self._origins[numbers]

        def average(parameters: np.ndarray) -> np.ndarray:
            return np.einsum("cm,cm...->c...", weights, parameters)[:, None]

        def at(log_share: np.ndarray, mean: np.ndarray, covariance: np.ndarray) -> float:
            off = means - mean
            scatter = spreads + off[..., None] * off[..., None, :]
            misfit = (np.linalg.inv(covariance) * scatter).sum(axis=(-2, -1))
            return np.sum(rows * (log_share - (np.linalg.slogdet(covariance)[1] + misfit) / 2))

        centres = average(means) + origin * (1 - weights.sum(axis=1))[:, None, None] * self._like_r
        pooled = at(average(log_shares), centres, average(covariances))
        return np.array([at(log_shares, means, covariances), pooled]) / self._copies


def _several(given: Any, name: str) -> list[Any]:
    given = given.values() if isinstance(given, Mapping) else given
    is_list = isinstance(given, Iterable) and not (is_frame(given) or isinstance(given, str))
    if not is_list or len(found := list(given)) < 2:
        raise InputError(f"{name} must be a list with one item for each of 2 or more imputations")
    return found


def _deviance(seen: np.ndarray, expected: np.ndarray) -> float:
    return 2 * xlogy(seen, seen / np.where(seen > 0, expected, 1)).sum()


def _normal_fit(moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Means and covariances. A number that is constant has no covariance, rounding or not."""
    scaled = moments / np.maximum(moments[..., -1:, -1:], 1)
    means, squares = scaled[..., -1, :-1], scaled[..., :-1, :-1]
    spreads = squares - means[..., None] * means[..., None, :]
    varies = np.einsum("...ii->...i", spreads) > DEPENDENT * np.einsum("...ii->...i", squares)
    return means, spreads * varies[..., None] * varies[..., None, :]


def _is_regular(covariances: np.ndarray) -> np.ndarray:
    return np.asarray((np.linalg.eigvalsh(as_correlations(covariances)) > DEPENDENT).all(axis=-1))


def _f_tail(statistic: float, df: float, other_df: float) -> float:
    if statistic <= 0:
        return 1.0
    if other_df > _COUNTLESS:
        return float(chdtrc(df, df * statistic))
    total = df * statistic + other_df
    if df * statistic < other_df:
        return float(betaincc(df / 2, other_df / 2, df * statistic / total))
    return float(betainc(other_df / 2, df / 2, other_df / total))
