"""The tests that can be asked for by name. A new one is its own module, and a record here.

The command's help reads this, so a record imports its test only when it builds one.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ..table.dataset import Dataset
    from .base import CITest
    from .missing import Deletion


class CITestRecord(NamedTuple):
    """`title` names the test in reports. It is built on what `read` makes of a table."""

    title: str
    build: Callable[[Dataset, Deletion], CITest]
    read: Callable[[Dataset], Dataset] = lambda data: data


def _gaussian(data: Dataset, missing: Deletion) -> CITest:
    from .testwise import gaussian_test

    return gaussian_test(data, missing)


def _normal_scores(data: Dataset) -> Dataset:
    from ..table.tails import by_normal_scores

    return by_normal_scores(data)


def _g2(data: Dataset, missing: Deletion) -> CITest:
    from .discrete import DisCITest

    return DisCITest(data.cells.comparable, labels=data.labels, missing=missing)


def _mixed(data: Dataset, missing: Deletion) -> CITest:
    from .mixed import MixedCITest

    return MixedCITest(data, missing=missing)


def _coarse(data: Dataset, missing: Deletion) -> CITest:
    from .mixed import CoarseCITest

    return CoarseCITest(data, missing=missing)


def _flex(data: Dataset, missing: Deletion) -> CITest:
    from .flex import FlexCITest

    return FlexCITest(data, missing=missing)


def _rank(data: Dataset, missing: Deletion) -> CITest:
    from .rank import RankCITest

    return RankCITest(data, missing=missing)


def _nonlinear(data: Dataset, missing: Deletion) -> CITest:
    from .nonlinear import NonlinearCITest

    return NonlinearCITest(data, missing=missing)


TESTS = {
    "gaussian": CITestRecord("Gaussian test (Fisher's z)", _gaussian),
    "normal_scores": CITestRecord("Gaussian test of normal scores", _gaussian, _normal_scores),
    "g2": CITestRecord("G-squared test for categories", _g2),
    "mixed": CITestRecord("mixed test for numbers and categories", _mixed),
    "coarse": CITestRecord("mixed test that allows for coarse values", _coarse),
    "flex": CITestRecord("conditional Gaussian test (micd's flexCItest)", _flex),
    "rank": CITestRecord("rank test for ordered values", _rank),
    "nonlinear": CITestRecord("nonlinear test", _nonlinear),
}


def usual_test(data: Dataset) -> str:
    """The front door's choice, by what the columns hold."""
    if data.kinds == {"category"}:
        return "g2" if _fills_cells(data) else "mixed"
    if data.coarse.all():
        return "rank"
    if data.few_valued.any() or "ordinal" in data.kinds:
        return "coarse"
    return "gaussian" if data.cells.is_numeric else "mixed"


def _fills_cells(data: Dataset) -> bool:
    """Whether G² has twice the rows that it needs to test any pair given two more variables."""
    from .discrete import ROWS_PER_DF

    x, y, *given = *sorted(map(data.count_levels, data.labels), reverse=True)[:4], 1
    return len(data) >= 2 * ROWS_PER_DF * (x - 1) * (y - 1) * math.prod(given)
