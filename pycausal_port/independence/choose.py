"""From a search's first argument to the test that it runs."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

import pycausal_port

from ..data import Table, column_kinds, is_frame, numeric_table, text_columns
from ..errors import InputError, check_choice, listing
from ..labels import Label, as_labels
from .base import CITest, check_width
from .function import FunctionTest
from .gaussian import GaussCITest, correlation_of
from .missing import Missing, rows_to_use
from .testwise import TestwiseGaussCITest

TestName: TypeAlias = Literal["gaussian", "g2", "mixed", "rank", "nonlinear"]
_CLASS_NAMES = {
    "g2": "DisCITest",
    "mixed": "MixedCITest",
    "rank": "RankCITest",
    "nonlinear": "NonlinearCITest",
}


def as_test(
    data: Any,
    test: TestName | None = None,
    labels: Iterable[Label] | None = None,
    *,
    missing: Missing = "error",
    na_delete: bool = True,
    like_r: bool = False,
) -> CITest:
    """The test for a table, a test itself, or a function ``f(x, y, given)`` of `labels`."""
    if not callable(data):
        found = _test_for_table(data, test, labels, missing)
    elif test is not None or missing != "error":
        raise InputError("test and missing are options for a table, but a test was given")
    elif isinstance(data, CITest):
        if labels is not None and tuple(labels) != data.labels:
            raise InputError("labels: a test has its own labels; give these when building it")
        found = data
    elif labels is None:
        raise InputError("a test that is given as a function needs labels, the variables' names")
    else:
        found = FunctionTest(data, labels, na_delete)
    if len(found.labels) < 2:
        raise InputError(f"a search needs at least 2 variables, not {len(found.labels)}")
    check_width(len(found.labels))
    return found.like_r() if like_r else found


def _test_for_table(
    data: Any, test: TestName | None, labels: Iterable[Label] | None, missing: Missing
) -> CITest:
    test = _usual_test(data) if test is None else test
    check_choice("test", test, get_args(TestName))
    if test == "gaussian":
        return _gaussian_test(data, labels, missing)
    if labels is not None:
        import pandas as pd

        frame = pd.DataFrame(data)
        data = frame.set_axis(as_labels(labels, frame.shape[1]), axis="columns")
    return getattr(pycausal_port, _CLASS_NAMES[test])(data, missing=missing)


def _usual_test(data: Any) -> TestName:
    """Booleans go with either sort of column, and by themselves are categories."""
    if isinstance(data, np.ndarray) and data.dtype != object:
        return "g2" if data.dtype.kind in "bUST" else "gaussian"
    if not is_frame(data):
        import pandas as pd

        if (cells := np.asarray(data, object)).ndim != 2:
            return "gaussian"  # which says what is wrong
        data = pd.DataFrame(cells)
    kinds = zip(data.columns.tolist(), column_kinds(data), strict=True)
    numbers = [label for label, kind in kinds if kind in "fiu"]
    if numbers and (text := text_columns(data)):
        raise InputError(
            f"data: column {listing(text)} does not hold numbers, but {listing(numbers, 3)} does; "
            "pass test='mixed' for the mixed test, or test='g2' if all are categories"
        )
    return "gaussian" if numbers else "g2"


def _gaussian_test(data: Any, labels: Iterable[Label] | None, missing: Missing) -> CITest:
    values, found = numeric_table(data, least_rows=3, allow_missing=True)
    check_width(len(found))
    found = found if labels is None else as_labels(labels, len(found))
    _refuse_summary(values)
    check_choice("missing", missing, get_args(Missing))
    if not np.isnan(values.min()):
        return GaussCITest(correlation_of(values), len(values), found)
    if (rows := rows_to_use(np.isnan(values), found, missing)) is not None:
        import pandas as pd

        return GaussCITest.from_data(pd.DataFrame(values[rows], columns=found, copy=False))
    return TestwiseGaussCITest(Table(values, found))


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
