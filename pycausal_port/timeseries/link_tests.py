"""The tests that PCMCI asks, in batches, about the columns of a `Window`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from scipy.special import chdtrc, ndtri

from ..compiled import available_cores, kernel, run_shared
from ..errors import InputError, check_choice, listing
from ..independence.base import CITest
from ..independence.choose import as_test
from ..independence.gaussian import GaussCITest, correlation_of
from ..independence.partial_correlation import partial_correlation
from ..independence.records import TESTS
from ..independence.residual_test import ResidualTest
from ..linalg import DEPENDENT, PROPORTIONAL, dependence_error, dependent_columns, has_dependence
from ..tails import two_sided_t
from .adjusted import Features
from .gaps import Gapped, fill_from_own_rows
from .window import LEAST_ROWS, NO_COLUMN, Lagged, Window

ArrayTest: TypeAlias = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[float, float]]
LinkTestChoice: TypeAlias = str | type[CITest] | ArrayTest | None

# Threads share the work in slices of about this many operations, and notice Ctrl-C between them.
_OPERATIONS_PER_SLICE = 3 * 10**7
_OPERATIONS_PER_CELL = 4  # To fetch it from a test's own rows.


class LinkTest(ABC):
    name = "own"

    def __init__(self, window: Window) -> None:
        self.window = window
        # At [column, effect], the links that are taken for granted and so never tested.
        self.required: np.ndarray | None = None
        # In place of an ordered set: a list of levels repeats its questions.
        self.impossible: dict[tuple[Lagged, Lagged, tuple[Lagged, ...]], None] = {}

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> np.ndarray:
        """Strengths and p-values, NaN where impossible. Rows of `given` may hold NO_COLUMN."""
        if self.required is None or not (known := self.required[x, y]).any():
            return self.measure(x, y, given)
        answers = np.stack([np.ones(len(x)), np.zeros(len(x))])
        answers[:, ~known] = self.measure(x[~known], y[~known], given[~known])
        return answers

    def measure(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> np.ndarray:
        """The same, even for a link that is required."""
        answers = self._answers(x, y, given) if len(x) else np.empty((2, 0))
        name = self.window.lagged
        for i in np.flatnonzero(np.isnan(answers[1])):
            answers[0, i] = np.nan
            self.impossible[name(x[i]), name(y[i]), tuple(map(name, present(given[i])))] = None
        return answers

    @abstractmethod
    def _answers(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> np.ndarray: ...


class PartialCorrelation(LinkTest):
    """Student's t test of a partial correlation. Without gaps, one matrix serves every test."""

    name = "partial correlation"

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        if window.has_gaps:
            self._gapped = Gapped.of(window)
        else:
            self._corr = correlation_of(window.usable())
            self._refuse_copies()

    def aic(self, effect: int, parents: np.ndarray) -> float:
        """Akaike's criterion for the regression of a standardised series on these columns."""
        columns = np.append(parents, effect)
        if self.window.has_gaps:
            own = self.window.own_rows(np.append([effect, effect], parents))
            block, rows = self.window.table[own[:, None], columns], len(own)
        else:
            rows = len(self.window.rows)
        if rows <= len(columns):
            return math.inf
        corr = correlation_of(block) if self.window.has_gaps else self._corr[columns][:, columns]
        unexplained = 1 / np.linalg.inv(corr)[-1, -1]
        return rows * math.log(rows * unexplained) + 2 * len(parents)

    def _answers(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> np.ndarray:
        window, width = self.window, given.shape[1] + 2
        questions = np.column_stack([x, y, given])
        values, dof = answers = np.empty((2, len(x)))
        cost = width**3 + window.has_gaps * width * (width + _OPERATIONS_PER_CELL) * len(
            window.rows
        )
        step = max(_OPERATIONS_PER_SLICE // cost, 1)

        def fill(part: int, parts: int, stop: np.ndarray) -> None:
            for start in range(part * step, len(x), parts * step):
                batch = (array[start : start + step] for array in (questions, values, dof))
                if stop[0]:
                    return
                if window.has_gaps:
                    fill_from_own_rows(self._gapped, *batch)
                else:
                    _fill_from_matrix(self._corr, len(window.rows), *batch)

        run_shared(fill, available_cores() if len(x) > 2 * step else 0)
        singular = np.flatnonzero(np.abs(values) > PROPORTIONAL)
        values[singular] = 0
        dof *= 1 - window.spent
        answers[1] = two_sided_t(values * np.sqrt(np.abs(dof) / (1 - values**2)), dof)
        for i in singular:
            answers[:, i] = self._without_repeats(present(questions[i]))
        return answers

    def _without_repeats(self, columns: np.ndarray) -> tuple[float, float]:
        """Gaps can hide every change of a flag. Its shorter lags then stand for the longest."""
        corr = correlation_of(self.window.complete(columns))
        # There may be several dependences, so the conditions come first, then y and then x.
        first = next((i for i in (2, 1) if has_dependence(corr[i:, i:])), 0)
        involved = columns[first:][dependent_columns(corr[first:, first:])]
        if not self.window.has_gaps or len(set(involved % self.window.n_series)) == len(involved):
            raise self._dependent(columns)
        x, y, given = columns[:1], columns[1:2], columns[2:]
        if involved.max() in given and y not in involved:
            return tuple(self._answers(x, y, given[None, given != involved.max()])[:, 0])
        return (1.0, 0.0) if x in involved and y in involved else (0.0, 1.0)

    def _refuse_copies(self) -> None:
        if len(self.window.rows) > LEAST_ROWS:
            perfect = np.abs(self._corr[: self.window.n_series]) > PROPORTIONAL
            np.fill_diagonal(perfect, False)
            if perfect.any():
                raise self._dependent(np.argwhere(perfect)[0])

    def _dependent(self, columns: np.ndarray) -> InputError:
        involved = columns[dependent_columns(correlation_of(self.window.complete(columns)))]
        return dependence_error(
            (str(self.window.lagged(column)) for column in involved),
            advice="leave out a series that is a copy or a sum of others, a time index, or an "
            "exact cycle",
        )


class FunctionOfArrays(LinkTest):
    """A test that is handed the complete rows of x, y and the conditions."""

    def __init__(self, window: Window, function: ArrayTest) -> None:
        super().__init__(window)
        self._function = function

    def _answers(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> np.ndarray:
        answers = np.full((2, len(x)), np.nan)
        for i, question in enumerate(np.column_stack([x, y, given])):
            block = self.window.complete(present(question))
            if len(block) >= LEAST_ROWS:
                answers[:, i] = _checked(self._function(block[:, 0], block[:, 1], block[:, 2:]))
        return answers


class TableTest(LinkTest):
    """One of the tests that PC takes, built on the lagged table.

    One that has a name is built once. Another is built on each question's own rows, if need be.
    """

    def __init__(
        self, window: Window, build: Callable[..., CITest], name: str | None = None
    ) -> None:
        super().__init__(window)
        self._build, self._test, self.name = build, None, name or self.name
        columns = np.arange(window.table.shape[1])
        if not window.has_gaps:
            self._test = build(self._frame(window.usable(), columns))
        elif name and not window.is_masked:
            self._test = build(self._frame(window.usable(), columns), missing="testwise")

    def _answers(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> np.ndarray:
        questions = np.column_stack([x, y, given])
        return np.array([self._answer(present(question)) for question in questions]).T

    def _answer(self, columns: np.ndarray) -> tuple[float, float]:
        if self._test is not None:
            return _measure(self._test, columns.tolist(), len(self.window.rows))
        block = self.window.complete(columns)
        try:
            test = self._build(self._frame(block, columns))
        except InputError:  # Too few rows are left, or a series is flat in them.
            return math.nan, math.nan
        return _measure(test, list(range(len(columns))), len(block))

    def _frame(self, block: np.ndarray, columns: np.ndarray) -> Any:
        import pandas as pd

        window = self.window
        names = {str(window.lagged(column)): column % window.n_series for column in columns}
        kinds = {name: "category" for name, own in names.items() if own in window.categories}
        frame = pd.DataFrame(block, columns=list(names))
        return frame.astype(kinds) if kinds else frame


class Indicators(LinkTest):
    """Pillai's trace, for categories whose indicators have lost their levels, trends or seasons."""

    name = "mixed"

    def __init__(self, window: Window, features: Features) -> None:
        super().__init__(window)
        owned = (features.owners == series for series in range(window.n_series))
        self._grids = [features.values[:, columns] for columns in owned]

    def _answers(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> np.ndarray:
        questions = np.column_stack([x, y, given])
        return np.array([self._answer(present(question)) for question in questions]).T

    def _answer(self, columns: np.ndarray) -> tuple[float, float]:
        places = self.window.own_rows(columns) + 2 * self.window.tau_max
        lagged = zip(*np.divmod(columns, self.window.n_series), strict=True)
        first, second, *others = (self._grids[series][places - lag] for lag, series in lagged)
        if len(places) <= sum(block.shape[1] for block in (first, second, *others)):
            return math.nan, math.nan
        conditions = _span(np.column_stack([np.ones(len(places)), *others]), first[:, :0])
        first, second = _span(first, conditions), _span(second, conditions)
        if not (dof := first.shape[1] * second.shape[1]):
            return math.nan, math.nan
        cosines = first.T @ second
        trace = float(np.sum(cosines**2))
        free = (len(places) - conditions.shape[1]) * (1 - self.window.spent)
        p_value = chdtrc(dof, free * trace)
        return math.sqrt(trace / min(cosines.shape)), p_value


def _span(block: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Orthonormal columns for what `basis` leaves of these."""
    block = block / np.maximum(np.linalg.norm(block, axis=0), 1e-300)
    block -= basis @ (basis.T @ block)
    sizes, axes = np.linalg.eigh(block.T @ block)
    return block @ (axes[:, sizes > DEPENDENT] / np.sqrt(sizes[sizes > DEPENDENT]))


def link_test(window: Window, test: LinkTestChoice) -> LinkTest:
    if window.features is not None and test in (None, "mixed"):
        return Indicators(window, window.features)
    if window.features is not None or (window.is_adjusted and test == "g2"):
        raise InputError(
            "`test`: this one cannot read categories without their subjects' levels, trend or "
            "season; list them under `categories` and leave `test` out, or set remove_levels=False"
        )
    test = "mixed" if test is None and window.categories else test
    if test in (None, "gaussian", GaussCITest):
        if text := [window.labels[series] for series in window.categories]:
            raise InputError(f"data: column {listing(text)} holds categories; leave `test` out")
        return PartialCorrelation(window)
    if isinstance(test, str):
        check_choice("test", test, TESTS)
        return TableTest(window, partial(as_test, test=test), test)
    if isinstance(test, type) and issubclass(test, CITest):
        return TableTest(window, test)
    if isinstance(test, CITest | type) or not callable(test):
        raise InputError(
            "test must be a test's name, its class (not an instance, since it is built on the "
            f"lagged series) or a function of the arrays x, y and z, not {test!r}"
        )
    return FunctionOfArrays(window, test)


def present(columns: np.ndarray) -> np.ndarray:
    return columns[columns != NO_COLUMN]


def _measure(test: CITest, question: list[int], rows: int) -> tuple[float, float]:
    """A test without a strength gets the correlation that would have its p-value."""
    x, y, *given = question
    if isinstance(test, ResidualTest):
        return test.measure(x, y, given)
    p_value = test.p_value(x, y, given)
    return math.tanh(-ndtri(max(p_value, 1e-300) / 2) / math.sqrt(rows)), p_value


def _checked(answer: Any) -> tuple[float, float]:
    try:
        value, p_value = map(float, answer)
    except (TypeError, ValueError):
        raise InputError(f"test must return a strength and a p-value, not {answer!r}") from None
    if not (math.isnan(p_value) or (0 <= p_value <= 1 and math.isfinite(value))):
        raise InputError(f"test must return a finite strength and a p-value in [0, 1]: {answer!r}")
    return value, p_value


@kernel
def _compact(question: np.ndarray, out: np.ndarray) -> int:
    size = 0
    for column in question:
        if column != NO_COLUMN:
            out[size] = column
            size += 1
    return size


@kernel
def _fill_from_matrix(
    corr: np.ndarray, rows: int, questions: np.ndarray, values: np.ndarray, dof: np.ndarray
) -> None:
    columns = np.empty(questions.shape[1], np.int64)
    for i in range(len(questions)):
        size = _compact(questions[i], columns)
        values[i], dof[i] = math.nan, rows - size
        if rows > size:
            values[i] = partial_correlation(corr, columns[0], columns[1], columns[2:size])
