"""Users' tables and square matrices, checked on entry and turned into labelled arrays."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard

import numpy as np

from .errors import InputError, listing
from .labels import Label, Labels, as_labels, labels_where

if TYPE_CHECKING:
    import pandas as pd

# What pandas infers of a column of Python objects, as a dtype's kind.
_INFERRED_KINDS = {
    "floating": "f",
    "mixed-integer-float": "f",
    "decimal": "f",
    "integer": "i",
    "boolean": "b",
}
_FIRST_ROWS = 64
# Beyond these, a column's squares overflow or vanish.
_LARGEST, _LEAST_RANGE = 1e150, 1e-150


class Table(NamedTuple):
    values: np.ndarray
    labels: Labels


class Interpreted:
    """A table that has been read already, and is not converted again."""

    def numbers(self) -> Table:
        raise NotImplementedError


def is_frame(data: object) -> TypeGuard[Any]:
    """Whether `data` is a DataFrame, without paying for the import of pandas to find out."""
    return "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame)


def column_kinds(data: Any) -> list[str]:
    """The kind of each dtype in a DataFrame. A column of objects goes by what it holds."""
    from pandas.api.types import infer_dtype

    return [
        _INFERRED_KINDS.get(infer_dtype(data.iloc[:, i]), "O")
        if dtype.type is np.object_
        else dtype.kind
        for i, dtype in enumerate(data.dtypes.tolist())
    ]


def text_columns(data: Any) -> list[Label]:
    """The columns of a DataFrame that hold neither numbers nor booleans."""
    kinds = zip(data.columns.tolist(), column_kinds(data), strict=True)
    return [label for label, kind in kinds if kind not in "fiub"]


def float_table(data: Any, name: str = "data") -> Table:
    """A two-dimensional float array with column labels. It may share the caller's memory."""
    if isinstance(data, Interpreted):
        return data.numbers()
    if is_frame(data):
        if text := text_columns(data):
            raise InputError(f"{name}: column {listing(text)} does not hold numbers")
        try:
            values = data.to_numpy(dtype=float, na_value=np.nan)
        except TypeError:  # Among objects, pandas converts its NA before it would replace it.
            values = data.to_numpy(dtype=object, na_value=np.nan).astype(float)
        return Table(values, as_labels(data.columns.tolist(), values.shape[1], name))
    try:
        values = np.asarray(data)
        if values.ndim == 0:
            raise TypeError(f"pass a DataFrame or an array, not {type(data).__name__}")
        if values.dtype.kind not in "fiubO":
            raise TypeError(f"it holds values such as {values.flat[:1].tolist()}")
        values = values.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a table of numbers: {error}") from None
    if values.ndim != 2:
        raise InputError(f"{name} must have rows and columns, but its shape is {values.shape}")
    if isinstance(data, np.ma.MaskedArray):
        values = np.where(data.mask, np.nan, values)
    return Table(values, as_labels(None, values.shape[1]))


def numeric_table(
    data: Any,
    name: str = "data",
    *,
    least_rows: int = 2,
    allow_missing: bool = False,
    allow_constant: bool = False,
    missing_advice: str = "drop those rows first",
) -> Table:
    """A table of finite numbers in which every column varies."""
    values, labels = table = data if isinstance(data, Table) else float_table(data, name)
    if not labels:
        raise InputError(f"{name} has no columns")
    if len(values) < least_rows:
        raise InputError(f"{name} has {len(values)} rows; at least {least_rows} are needed")
    if _is_plainly_usable(values):
        return table
    low, high = values.min(axis=0), values.max(axis=0)
    if np.isnan(low).any():
        if not allow_missing:
            gaps = _columns(labels, np.isnan(low))
            raise InputError(f"{name}: column {gaps} has missing values; {missing_advice}")
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if (infinite := np.isinf(low) | np.isinf(high)).any():
        raise InputError(f"{name}: column {_columns(labels, infinite)} has infinite values")
    if not allow_constant and (constant := ~(low < high)).any():
        raise InputError(f"{name}: column {_columns(labels, constant)} is constant; leave it out")
    extreme = (np.maximum(high, -low) > _LARGEST) | ((low < high) & (high < low + _LEAST_RANGE))
    if extreme.any():
        raise InputError(
            f"{name}: column {_columns(labels, extreme)} is too large or too small to square; "
            "rescale it"
        )
    return table


def square_matrix(matrix: Any, name: str, labels: Iterable[Label] | None = None) -> Table:
    """A finite square matrix. Labelled rows are put in the order of the columns."""
    values, found = float_table(matrix, name)
    if values.shape[0] != values.shape[1]:
        raise InputError(f"{name} must be square, but its shape is {values.shape}")
    if is_frame(matrix) and (rows := tuple(matrix.index.tolist())) != found:
        if set(rows) == set(found):
            values = values[matrix.index.get_indexer(matrix.columns)]
        elif rows != tuple(range(len(rows))):
            raise InputError(f"{name}: the rows and the columns must have the same labels")
    if labels is not None:
        found = as_labels(labels, len(values))
    if not (finite := np.isfinite(values)).all():
        gaps = (~finite).sum(axis=0)
        worst = _columns(found, gaps == gaps.max())
        raise InputError(f"{name}: column {worst} has missing or infinite values")
    return Table(values, found)


def labelled_matrix(matrix: np.ndarray, labels: Labels) -> pd.DataFrame:
    """A square matrix as a DataFrame that shares its memory."""
    import pandas as pd

    index = pd.Index(labels)
    return pd.DataFrame(matrix, index, index, copy=False)


def _is_plainly_usable(values: np.ndarray) -> bool:
    """A quick proof, which most tables allow, that no column is at fault."""
    if not np.einsum("ij,ij->", values, values) < _LARGEST**2:
        return False
    return bool((np.abs(values[:_FIRST_ROWS] - values[:1]) > _LEAST_RANGE).any(axis=0).all())


def _columns(labels: Labels, chosen: np.ndarray) -> str:
    return listing(labels_where(labels, chosen))


def refuse_shuffled_index(X: Any, **others: Any) -> None:
    """Rows are matched by position, which is wrong for the same rows in another order."""
    indexed = [
        (name, one.index) for name, one in {"X": X, **others}.items() if hasattr(one, "iloc")
    ]
    for (_, first), (name, index) in pairwise(indexed):
        if not index.equals(first) and set(index) == set(first):
            raise InputError(f"{name} has the table's rows in another order; reindex it first")
