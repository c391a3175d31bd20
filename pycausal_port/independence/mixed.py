"""A test for tables that hold both numbers and categories.

A number's feature is its value, and a category's features are its indicators, so neither the
names nor the order of the categories matter. With no conditions, the test is close to the usual one
for each sort of pair: a correlation, an analysis of variance, or Pearson's chi-squared test.
"""

from typing import Any

import numpy as np

from ..data import text_columns
from ..errors import InputError, listing
from ..labels import Label
from .columns import Column
from .residual_test import ResidualTest

# More categories than this are names or identifiers, and would cost their square in every test.
MOST_LEVELS = 100


class MixedCITest(ResidualTest):
    """A test for continuous and categorical columns together, symmetric in x and y.

    Text, boolean and ``category`` columns are unordered categories, and the rest are numbers. To
    have numeric codes read as categories, give their column the ``category`` type.
    """

    def _text_columns(self, data: Any) -> list[Label]:
        if times := [label for label, dtype in data.dtypes.items() if dtype.kind in "mM"]:
            raise InputError(
                f"data: column {listing(times)} holds times; make it numeric or leave it out"
            )
        text, most = text_columns(data), min(MOST_LEVELS, max(len(data) // 2, 2))
        if many := [label for label in text if data[label].nunique() > most]:
            raise InputError(
                f"data: column {listing(many)} has more than {most} categories; leave it out, "
                "merge some, or make it numeric"
            )
        return text

    def _column(self, values: np.ndarray, label: Label) -> Column:
        return Column(values, categorical=label in self._categories)
