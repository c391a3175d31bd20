"""A test for tables that hold both numbers and categories.

A number's feature is its value, and a category's features are its indicators, so neither the
names nor the order of the categories matter. With no conditions, the test is close to the usual one
for each sort of pair: a correlation, an analysis of variance, or Pearson's chi-squared test.
"""

from typing import Any

from ..data import is_frame, text_columns
from ..errors import InputError, listing
from ..labels import as_labels
from .columns import Column, checked_numbers, coded, refuse_many_levels
from .residual_test import ResidualTest


class MixedCITest(ResidualTest):
    """A test for continuous and categorical columns together, symmetric in x and y.

    Text, boolean and ``category`` columns are unordered categories, and the rest are numbers. To
    have numeric codes read as categories, give their column the ``category`` type.
    """

    def __init__(self, data: Any) -> None:
        categories = []
        if is_frame(data):
            as_labels(data.columns.tolist(), data.shape[1], "data")
            if dates := [label for label, dtype in data.dtypes.items() if dtype.kind in "mM"]:
                raise InputError(
                    f"data: column {listing(dates)} holds times; make it numeric or leave it out"
                )
            categories = text_columns(data)
        values, labels = checked_numbers(coded(data, categories))
        columns = [
            Column(one, label in categories) for label, one in zip(labels, values.T, strict=True)
        ]
        refuse_many_levels(columns, labels)
        super().__init__(columns, labels)
