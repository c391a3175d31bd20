"""Tests that correlate what is left of x and of y once the conditions are regressed out.

If x and y are independent given Z, the product of a residual of x and a residual of y has mean
zero. Its bias is the product of the two regressions' errors, so one good regression is enough
(the generalised covariance measure of Shah and Peters 2020). With several features on each side,
the standardised means of the products give a chi-squared statistic.

Two variances of those means are at hand: the pooled one, which is too small if the spread of both
residuals moves with Z, and the products' own, which is too small if a rare cell happens to be
empty. The larger of the two p-values counts.
"""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import inputs
from ..data import Table, numeric_table
from ..errors import InputError
from ..table.cells import FilledCells
from ..table.dataset import Dataset
from .adjustment import Adjustment, adjustment_for
from .base import CITest, check_width
from .columns import Columns, columns_of, complete_part
from .gaussian import GaussCITest, correlation_of
from .least_squares import extend_factor, fit
from .missing import Deletion, rows_to_use
from .scan import Scanner, scan_lazily
from .terms import Flexibility

IMPOSSIBLE = math.nan, math.nan
# A test needs this many rows beyond the terms of its regression.
_LEAST_DOF = 5
_NANOSECONDS_PER_ROW = 30
# A search asks many questions twice, and returns to a variable given the same conditions.
_KEPT_ANSWERS, _KEPT_VALUES = 10**5, 2 * 10**7
# The tests of a table's completed copies are held at once, so each keeps less.
_KEPT_BY_A_COPY = _KEPT_VALUES // 10


class Question:
    """The columns of x, y and then the conditions, in their complete rows."""

    def __init__(self, test: "ResidualTest", asked: tuple[int, ...]) -> None:
        self.asked, self._flexibility = asked, test.flexibility
        self.columns = complete_part(test.columns, np.array(asked, np.int64))
        self.levels: list[int] = self.columns.n_levels.tolist()
        self._adjustment: Adjustment | None = None

    @property
    def adjustment(self) -> Adjustment:
        # Not a cached_property, which before Python 3.12 lets one thread in at a time.
        if self._adjustment is None:
            self._adjustment = adjustment_for(self.columns, *self._flexibility)
        return self._adjustment


class ResidualTest(CITest):
    """Subclasses say how the columns are read, what their features are, and which pairs count.

    `missing` is "error", "drop" for the complete rows, or "testwise" for each test's complete rows.
    """

    n: int
    flexibility = Flexibility(knots=1.0, degree=4, most_terms=64)

    def __init__(self, data: "inputs.Table", *, missing: Deletion = "error") -> None:
        data = Dataset.of(data)
        values, self.labels = numeric_table(self._table(data), least_rows=3, allow_missing=True)
        check_width(len(self.labels))
        if (rows := rows_to_use(np.isnan(values), self.labels, missing)) is not None:
            values = values[rows]
        if (flat := values.min(axis=0) == values.max(axis=0)).any():
            label = self.labels[flat.argmax()]
            raise InputError(f"data: column {label!r} is constant; leave it out")
        self.n, self.columns = len(values), self._read(data, values)
        self._gaps = set(np.flatnonzero(self.columns.has_gaps).tolist())
        whole = np.flatnonzero(~self.columns.has_gaps)
        self._numbers = set(whole[~self.columns.categorical[whole]].tolist())
        corr = np.eye(len(self.labels))
        if len(whole):
            read = self.columns.values[whole[:, None], self.columns.codes[whole]]
            corr[np.ix_(whole, whole)] = correlation_of(read.T)
        # Only there to refuse linear dependence, in the same words as for Gaussian data.
        self._gaussian = GaussCITest(corr, self.n, self.labels)
        self._answers: dict[tuple[int, ...], tuple[float, float]] = {}
        self._residuals: dict[tuple[int, ...], tuple[Any, int]] = {}
        self._kept_values = 0
        self._room = _KEPT_BY_A_COPY if isinstance(data.cells, FilledCells) else _KEPT_VALUES

    def p_value(self, x: int, y: int, given: Sequence[int]) -> float:
        return self.measure(x, y, given)[1]

    def measure(self, x: int, y: int, given: Sequence[int]) -> tuple[float, float]:
        """A strength without a sign, on the scale of a correlation, and the p-value."""
        return self._answer(x, y, given, math.inf)

    def lazy_p_value(self, x: int, y: int, given: Sequence[int], enough: float) -> float:
        return self._answer(x, y, given, enough)[1]

    def scanner(self) -> Scanner:
        # Beside the kernels' work the loop is cheap, and compiling it would compile them all again.
        return Scanner(scan_lazily, self.lazy_p_value, _NANOSECONDS_PER_ROW * self.n)

    def _table(self, data: Dataset) -> Table:
        """The columns as numbers, if they are of the kinds that the test takes."""
        return data.numbers()

    def _read(self, data: Dataset, values: np.ndarray) -> Columns:
        return columns_of(values)

    @abstractmethod
    def _features(self, question: Question, side: int) -> np.ndarray:
        """What the conditions leave of x or y, in rows; none if they determine it."""

    @abstractmethod
    def _compare(
        self, question: Question, first: np.ndarray, second: np.ndarray, dof: int
    ) -> tuple[float, float]:
        """The strength and the p-value."""

    def _least_p_value(self, question: Question) -> float:
        """That of another reading of the question, which must show the link too."""
        return 0.0

    def _answer(self, x: int, y: int, given: Sequence[int], enough: float) -> tuple[float, float]:
        asked = (min(x, y), max(x, y), *sorted(given))
        if answer := self._answers.get(asked):
            return answer
        question = Question(self, asked)
        if min(question.levels) < 2 or question.columns.codes.shape[1] <= len(given) + _LEAST_DOF:
            return IMPOSSIBLE
        if len(numbers := [v for v in asked if v in self._numbers]) > 2:
            self._gaussian.partial_correlation(numbers[0], numbers[1], numbers[2:])
        if (least := self._least_p_value(question)) >= enough:
            return math.nan, least
        (first, dof), (second, _) = self._side(question, 0), self._side(question, 1)
        if dof < _LEAST_DOF or not (len(first) and len(second)):
            return IMPOSSIBLE
        strength, p_value = self._compare(question, first, second, dof)
        if len(self._answers) >= _KEPT_ANSWERS:
            self._answers.clear()
        answer = self._answers[asked] = strength, max(p_value, least)
        return answer

    def _side(self, question: Question, side: int) -> tuple[np.ndarray, int]:
        """The features of x or y, and their degrees of freedom."""
        key = (question.asked[side], *question.asked[2:])
        # Gaps in the other side change the rows.
        is_shared = question.asked[1 - side] not in self._gaps
        if is_shared and (found := self._residuals.get(key)):
            return found
        features = self._features(question, side)
        found = features, features.shape[1] - question.adjustment.rank
        if is_shared:
            if self._kept_values >= self._room:
                self._residuals, self._kept_values = {}, 0
            self._residuals[key] = found
            self._kept_values += features.size
        return found

    def __getstate__(self) -> dict[str, Any]:
        """Copies and pickles start their own caches."""
        return vars(self) | {"_answers": {}, "_residuals": {}, "_kept_values": 0}


def hotelling(products: np.ndarray) -> float:
    """The statistic per row with the products' own covariances: their fit to a constant."""
    count, rows = products.shape
    scaled, factor = rows * products, np.empty((count, count))
    extend_factor(scaled, factor, 0)
    return max(float(fit(scaled, factor, np.ones((1, rows))).mean()), 0)
