"""A test for tables that hold both numbers and categories.

A number's feature is its value, and a category's features are its indicators, so neither the
names nor the order of the categories matter. With no conditions, the test is close to the usual one
for each sort of pair: a correlation, an analysis of variance, or Pearson's chi-squared test.
"""

import numpy as np

from ..data import Table
from ..docstrings import documented
from ..errors import InputError, listing
from ..glossaries import TEST_CLASS
from ..table.dataset import Dataset
from .columns import Columns, columns_of
from .linear_link import LinearLinkTest

# More categories than this are names or identifiers, and would cost their square in every test.
MOST_LEVELS = 100


@documented(TEST_CLASS)
class MixedCITest(LinearLinkTest):
    """A test for continuous and categorical columns together, symmetric in x and y.

    Text, boolean and ``category`` columns are unordered categories, and the rest are numbers. To
    have numeric codes read as categories, give their column the ``category`` type.

    Raises
    ------
    InputError
        If a column is constant, or values are missing and `missing` is "error".

    Examples
    --------
    >>> a, e, f = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": a + e, "c": a + e + f})
    >>> test = MixedCITest(table.assign(c=np.where(table.c > 0, "high", "low")))
    >>> bool(test("a", "c") < 0.01 < test("a", "c", ["b"]))
    True
    """

    def _table(self, data: Dataset) -> Table:
        return coded_table(data)

    def _read(self, data: Dataset, values: np.ndarray) -> Columns:
        return columns_of(values, categorical=[not one.is_numeric for one in data.variables])


@documented(TEST_CLASS)
class CoarseCITest(MixedCITest):
    """The mixed test, where items, 0/1 columns and counts may be coarse readings of traits.

    Raises
    ------
    InputError
        If a column is constant, or values are missing and `missing` is "error".

    Examples
    --------
    >>> a, e, f = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": a + e, "c": a + e + f})
    >>> test = CoarseCITest(table.assign(c=table.c.round().clip(-2, 2)))
    >>> bool(test("a", "c") < 0.01 < test("a", "c", ["b"]))
    True
    """

    def _read(self, data: Dataset, values: np.ndarray) -> Columns:
        kinds = np.array([variable.kind for variable in data.variables])
        self._coarse = frozenset(np.flatnonzero(data.few_valued | (kinds == "ordinal")).tolist())
        return columns_of(values, categorical=kinds == "category", ranked=kinds == "ordinal")


def coded_table(data: Dataset) -> Table:
    """The numbers and codes of a table whose categories are few enough to test."""
    if times := [variable.label for variable in data.variables if variable.holds_times]:
        raise InputError(
            f"data: column {listing(times)} holds times; make it numeric or leave it out"
        )
    most = min(MOST_LEVELS, max(len(data) // 2, 2))
    if many := [label for label in data.not_numeric if data.count_levels(label) > most]:
        raise InputError(
            f"data: column {listing(many)} has more than {most} categories; leave it out, "
            "merge some, or make it numeric"
        )
    return data.coded()
