"""A test for ordered answers, such as the items of a questionnaire.

It is the mixed test on normal scores, with every column taken as a coarse reading of a trait.
"""

import numpy as np

from ..data import Table
from ..docstrings import documented
from ..errors import InputError, listing
from ..glossaries import TEST_CLASS
from ..table.dataset import Dataset
from .columns import Columns, columns_of
from .linear_link import LinearLinkTest


@documented(TEST_CLASS)
class RankCITest(LinearLinkTest):
    """A test of monotone dependence for ordinal items, which uses only the order of the values.

    Columns hold numbers, ordered categories, or any two answers such as "no" and "yes".

    Raises
    ------
    InputError
        If a column is constant or holds unordered categories, or values are missing and `missing`
        is "error".

    Examples
    --------
    >>> a, e, f = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": a + e, "c": a + e + f})
    >>> test = RankCITest(np.exp(table))
    >>> bool(test("a", "c") < 0.01 < test("a", "c", ["b"]))
    True
    """

    def _table(self, data: Dataset) -> Table:
        categories = [variable.label for variable in data.variables if variable.kind == "category"]
        unordered = [label for label in categories if data.count_levels(label) > 2]
        if unordered:
            raise InputError(
                f"data: the answers in column {listing(unordered)} have no order; make it an "
                "ordered pandas Categorical or numbers, or use the mixed test"
            )
        return data.coded()

    def _read(self, data: Dataset, values: np.ndarray) -> Columns:
        self._coarse = frozenset(range(len(data.labels)))
        return columns_of(values, ranked=True)
