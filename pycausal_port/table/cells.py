"""The cells of a table's variables. Each form of them is made when first needed, and only once."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..data import column_kinds, float_table, is_frame
from ..errors import InputError
from ..labels import Label, Labels, as_labels, positions

if TYPE_CHECKING:
    import pandas as pd

# How columns are stored, as NumPy's kinds of dtype, with one more for ordered categories.
NUMBERS, BOOLEANS, TIMES, ORDERED = "fiu", "b", "mM", "<"
NUMERIC = NUMBERS + BOOLEANS


class Cells:
    """A DataFrame or an array with its `labels`, and a letter per column for its `storage`."""

    def __init__(self, given: Any, labels: Labels, storage: str) -> None:
        self._given, self.labels, self.storage = given, labels, storage

    @classmethod
    def of(cls, data: Any, labels: Any = None) -> Cells:
        data = data if is_frame(data) else _rectangular(data)
        count = data.shape[1]
        if not is_frame(data):
            return cls(data, as_labels(labels, count), data.dtype.kind * count)
        if labels is None:
            labels = as_labels(data.columns.tolist(), count, "data")
        else:
            data = data.set_axis(labels := as_labels(labels, count), axis="columns")
        storage = "".join(column_kinds(data))
        if "O" in storage:
            pairs = zip(storage, data.dtypes, strict=True)
            storage = "".join(ORDERED if getattr(t, "ordered", False) else k for k, t in pairs)
        return cls(data, labels, storage)

    def only(self, labels: list[Label]) -> Cells:
        """These columns, in this order."""
        if tuple(labels) == self.labels:
            return self
        places = positions(self.labels, labels)
        storage = "".join(self.storage[place] for place in places)
        return Cells(self.frame.iloc[:, places], tuple(labels), storage)

    def __len__(self) -> int:
        return len(self._given)

    @property
    def given(self) -> Any:
        return self._given

    @property
    def comparable(self) -> Any:
        """The cheapest form in which equal cells are equal, for counting categories."""
        return self.given

    @property
    def is_numeric(self) -> bool:
        return not self.storage.strip(NUMERIC)

    @cached_property
    def frame(self) -> pd.DataFrame:
        import pandas as pd

        given = self.given
        return (
            given
            if is_frame(given)
            else pd.DataFrame(given, columns=pd.Index(self.labels), copy=False)
        )

    @cached_property
    def values(self) -> np.ndarray:
        """Floats: numbers, or the codes of categories in their order, and NaN for the gaps."""
        if self.is_numeric:
            return float_table(self.given).values
        coded = self.frame.copy(deep=False)
        for place, (label, kind) in enumerate(zip(self.labels, self.storage, strict=True)):
            if kind not in NUMERIC:
                coded.isetitem(place, _codes(coded.iloc[:, place], label))
        return float_table(coded).values

    @cached_property
    def gaps(self) -> np.ndarray:
        return np.isnan(self.values) if self.is_numeric else self.frame.isna().to_numpy()

    @cached_property
    def has_gaps(self) -> bool:
        return bool(self.gaps.any())

    @cached_property
    def row_by_row(self) -> np.ndarray:
        """`values` in the layout from which rows are quickest to take."""
        return np.ascontiguousarray(self.values)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker is sent one form of the cells, and makes the others."""
        return Cells, (self.given, self.labels, self.storage)


class ChosenRows(Cells):
    """Some rows of other cells, whose conversions they share."""

    def __init__(self, whole: Cells, rows: np.ndarray) -> None:
        self._whole, self._rows, self.labels, self.storage = (
            whole,
            rows,
            whole.labels,
            whole.storage,
        )

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def given(self) -> Any:
        return self._whole.given.take(self._rows, axis=0)

    @property
    def comparable(self) -> Any:
        return self.values

    @cached_property
    def values(self) -> np.ndarray:
        return self._whole.row_by_row.take(self._rows, axis=0)


class FilledCells(Cells):
    """Columns like those of other cells, with new `values`. Categories are there as their codes."""

    def __init__(self, like: Cells, values: np.ndarray) -> None:
        super().__init__(values, like.labels, like.storage)
        self.values, self.gaps = values, np.isnan(values)


def _rectangular(data: Any) -> Any:
    """An array of one type, or else a DataFrame, whose columns can each have their own."""
    try:
        array = data if isinstance(data, np.ma.MaskedArray) else np.asarray(data)
    except ValueError:
        array = None
    if array is None or array.ndim != 2:
        return float_table(data).values  # which says what is wrong
    if array.dtype.kind in NUMERIC or (array is data and array.dtype != object):
        return array
    import pandas as pd

    return pd.DataFrame(np.asanyarray(data, object))


def _codes(column: pd.Series, label: Any) -> np.ndarray:
    try:
        codes = column.astype("category").cat.codes.to_numpy()
    except TypeError:
        raise InputError(f"data: column {label!r} holds neither numbers nor categories") from None
    return np.where(codes < 0, np.nan, codes)
