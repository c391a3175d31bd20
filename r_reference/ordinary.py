"""R's values as ordinary NumPy and pandas values and back, for functions without a spec."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .values import Labelled, RCode, Structure, to_tree, vector

_FORMULA = re.compile(r"(?!function\b)[\w\s.,()`'\"+*/^|:$=<>!&\[\]-]*~\s*[\w(.`-]")
_SECONDS_IN = {"Date": 86400, "POSIXct": 1}


class Code(str):
    """The text of a formula or other R code. `variables` holds the data that it names."""

    variables: Mapping[str, Any] = {}

    @property
    def name(self) -> str:
        """``poisson`` for ``stats::poisson`` and ``poisson()``; any other code as it is."""
        found = re.fullmatch(r"(?:[\w.]+::)?([\w.]+)(?:\(\))?", self)
        return found[1] if found else str(self)

    @property
    def is_formula(self) -> bool:
        return bool(_FORMULA.match(self))


class OrdinaryFields(Mapping[str, Any]):
    """An answer's fields as ordinary values. `stored` keeps them as R gave them."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self.stored = stored

    def __getitem__(self, name: str) -> Any:
        return ordinary(self.stored[name])

    def __contains__(self, name: object) -> bool:
        return name in self.stored

    def __iter__(self) -> Iterator[str]:
        return iter(self.stored)

    def __len__(self) -> int:
        return len(self.stored)

    def __repr__(self) -> str:
        return repr(dict(self))


def stored_fields(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    return fields.stored if isinstance(fields, OrdinaryFields) else fields


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|\.", "_", name).lower()


def spelling(name: Any) -> str:
    """What ``p.value``, ``p_value``, ``pValue`` and ``pvalue`` have in common."""
    return re.sub(r"[._]", "", str(name)).lower()


def ordinary(value: Any) -> Any:
    """Names make a Series, dimnames a DataFrame, a list or an object a dict; NA is NaN or None.

    Arrays and tables are copies, so a port that changes its input leaves the case as it was.
    """
    match value:
        case Labelled(values, names):
            return _labelled(values, list(names))
        case Structure():
            return _structure(value)
        case RCode(text, variables):
            code = Code(text)
            data = {name: one for name, one in variables.items() if not isinstance(one, RCode)}
            code.variables = ordinary(data)
            return code
        case np.ma.MaskedArray() if np.ma.is_masked(value):
            is_text = value.dtype.kind == "U"
            values = np.array(value.tolist(), object if is_text else float)
            return values.item() if values.shape == (1,) else values
        case np.ndarray():
            return np.array(value)
        case pd.DataFrame() | pd.Categorical():
            return value.copy()
        case dict():
            return {name: ordinary(item) for name, item in value.items()}
        case list():
            return [ordinary(item) for item in value]
    return value


def _labelled(values: Any, names: list[Any]) -> Any:
    values = vector(ordinary(values))
    if values.shape == (1,):
        return values.item()
    axes = [None if axis is None else vector(ordinary(axis)).tolist() for axis in names]
    if values.ndim > 2 or not any(axes):
        return values
    return (pd.Series if values.ndim == 1 else pd.DataFrame)(values, *(a or None for a in axes))


def _structure(whole: Structure) -> Any:
    value, attributes, classes = whole.value, whole.attributes, whole.classes
    if "data.frame" in classes:
        return _frame(whole)
    if value is None:
        return ordinary({name: slot for name, slot in attributes.items() if name != "class"})
    if isinstance(value, list | dict | RCode):
        return ordinary(value)
    if "factor" in classes:
        levels = [str(level) for level in vector(attributes.get("levels")).tolist()]
        codes = np.ma.filled(vector(value), 0).ravel() - 1
        return pd.Categorical.from_codes(codes, pd.Index(levels), "ordered" in classes)
    if unit := next((_SECONDS_IN[name] for name in classes if name in _SECONDS_IN), None):
        seconds = vector(ordinary(value)).astype(float).ravel() * unit
        moments = pd.to_datetime(np.where(np.isfinite(seconds), seconds, np.nan), unit="s")
        return moments[0] if len(moments) == 1 else moments.to_numpy()
    return _labelled(value, _axes(attributes.get("dimnames", [attributes.get("names")])))


def _axes(dimnames: Any) -> list[Any]:
    dimnames = dimnames.value if isinstance(dimnames, Structure) else dimnames
    axes = dimnames.values() if isinstance(dimnames, dict) else dimnames
    return [axis.value if isinstance(axis, Structure) else axis for axis in axes]


def _frame(whole: Structure) -> pd.DataFrame:
    rows = vector(ordinary(whole.attributes.get("row.names")))
    items = whole.value
    if not isinstance(items, dict):
        items = dict(zip(vector(whole.attributes.get("names")).tolist(), items, strict=True))
    columns: dict[str, Any] = {}
    for name, column in ordinary(items).items():
        if np.ndim(column if hasattr(column, "ndim") else 0) == 2:
            columns |= {f"{name}.{key}": one.array for key, one in pd.DataFrame(column).items()}
        elif isinstance(column, dict | list) or np.ndim(column) > 2:
            cells = column.values() if isinstance(column, dict) else column
            columns[name] = pd.Series(list(cells), dtype=object).array
        else:
            columns[name] = column.array if isinstance(column, pd.Series) else column
    is_named = rows.dtype.kind == "U" and not all(map(str.isdecimal, rows))
    return pd.DataFrame(columns, rows if is_named else range(len(rows)))


def r_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Arguments as a user means them: text such as ``y ~ x`` is a formula, a list of numbers is a
    vector, and labels, the order of categories and dates carry over."""
    return {
        name: RCode(value) if isinstance(value, str) and _FORMULA.match(value) else _for_r(value)
        for name, value in arguments.items()
    }


def _for_r(value: Any) -> Any:
    match value:
        case Mapping():
            return {str(name): _for_r(item) for name, item in value.items()}
        case list() | tuple() | range():
            if pd.api.types.infer_dtype(value) in _SCALAR_KINDS:
                return _column(pd.Series(value))
            return [_for_r(item) for item in value]
        case pd.DataFrame():
            columns = [_column(column) for _, column in value.items()]
            if not _has_labels(value) and not any(isinstance(c, Structure) for c in columns):
                return value.infer_objects()
            rows = value.index if _has_labels(value) else range(1, len(value) + 1)
            names = np.array(value.columns, str)
            attributes = {"names": names, "class": "data.frame", "row.names": np.array(list(rows))}
            return Structure(columns, attributes)
        case pd.Series():
            column = _column(value)
            is_named = _has_labels(value) and isinstance(column, np.ndarray)
            return Labelled(column, [list(value.index)]) if is_named else column
        case pd.Index() | pd.api.extensions.ExtensionArray():
            return _column(pd.Series(value))
        case np.ndarray() if value.dtype.kind in "OM" and value.ndim == 1:
            return _column(pd.Series(value))
        case RCode(text, variables, home):
            return RCode(text, _for_r(variables), home)
    return value


_SCALAR_KINDS = ("integer", "floating", "mixed-integer-float", "boolean", "string", "complex")


def _has_labels(table: pd.Series | pd.DataFrame) -> bool:
    return table.index.inferred_type == "string" and table.index.is_unique


def _column(column: pd.Series) -> Any:
    if isinstance(column.dtype, pd.CategoricalDtype):
        if not column.cat.ordered:
            return column.array
        codes = np.ma.masked_equal(column.cat.codes.to_numpy(int) + 1, 0)
        levels = np.array(column.cat.categories, str)
        return Structure(codes, {"levels": levels, "class": np.array(["ordered", "factor"])})
    if column.dtype.kind == "M":
        since = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
        seconds = since.dt.total_seconds().to_numpy()
        return Structure(seconds, {"class": np.array(["POSIXct", "POSIXt"]), "tzone": "UTC"})
    if column.dtype.kind == "c":
        return column.to_numpy()
    return to_tree(
        column.convert_dtypes(convert_integer=False) if column.dtype == object else column
    )
