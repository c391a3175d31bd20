"""The values that are too long to write in the code: files, and the source that loads them."""

import hashlib
import io
import re
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..atomic import write_atomically
from ..expression import Attribute, Call, Expression, Module
from .loops import is_numeric
from .source import Names, Source, affixed, call, collection, is_literal, items_of, literal

FOLDER = "data"
_LONGEST_LITERAL = 64
_NUMPY, _PANDAS = Module("numpy"), Module("pandas")
# What a CSV file keeps, and a spreadsheet does not take for a formula.
_PLAIN_TEXT = re.compile(r"(?!Unnamed: )\w[\w .,:;()/%+-]*")

LOADERS = {
    "read_table": """def read_table(name, **options):
    return pd.read_csv(DATA / name, na_values=[""], keep_default_na=False, **options)""",
    "read_matrix": """def read_matrix(name):
    matrix = read_table(name)
    return matrix.set_axis(matrix.columns)""",
    "read_arrays": """def read_arrays(name):
    with np.load(DATA / name) as arrays:
        distinct = dict(arrays)
    return [distinct[f"arr_{index}"] for index in distinct["order"]]""",
    "read_value": """def read_value(name):
    return ast.literal_eval((DATA / name).read_text(encoding="utf-8"))""",
}


def fingerprint(node: Any) -> Hashable:
    """Equal for equal values, and for expressions that are written alike."""
    match node:
        case Module(name):
            return name
        case Attribute(owner, name):
            return fingerprint(owner), name
        case Call(function, positional, keywords):
            return fingerprint(function), fingerprint(positional), fingerprint(keywords)
        case np.ndarray() if type(node) is np.ndarray and node.dtype != object:
            return node.dtype.str, node.shape, hashlib.sha256(node.tobytes()).digest()
    if is_literal(node):
        return repr(node)
    if isinstance(node, list | tuple | dict):
        return *(node if isinstance(node, dict) else ()), *map(fingerprint, items_of(node))
    return id(node) if callable(node) else fingerprint(from_arrays(node))


def is_plain(value: Any) -> bool:
    """Whether a file holds the value as it is."""
    return is_literal(value) or (type(value) is np.ndarray and value.dtype != object)


def from_arrays(value: Any) -> Expression:
    """An expression that builds a table, a factor or an array with gaps from plain values."""
    match value:
        case pd.DataFrame() if is_numeric(value):
            labels = value.columns.tolist()
            rows = {"index": labels} if value.index.equals(value.columns) else {}
            return _PANDAS.DataFrame(value.to_numpy(), **rows, columns=labels)
        case pd.DataFrame():
            columns = (
                c.to_numpy() if is_numeric(c.to_frame()) else c.array for _, c in value.items()
            )
            return _PANDAS.DataFrame(dict(zip(value.columns, columns, strict=True)))
        case pd.Categorical():
            return _PANDAS.Categorical.from_codes(value.codes, value.categories.tolist())
        case pd.api.extensions.ExtensionArray():
            return _PANDAS.array([None if pd.isna(item) else item for item in value])
        case np.ma.MaskedArray():
            return _NUMPY.ma.masked_array(value.data, np.ma.getmaskarray(value))
        case np.ndarray():
            return _NUMPY.array(value.tolist(), "object")
    return _NUMPY.asarray(np.asarray(value))


def fits_csv(value: Any) -> bool:
    if not isinstance(value, pd.DataFrame) or value.empty or not value.columns.is_unique:
        return False
    texts = value.columns.tolist()
    for dtype in value.dtypes:
        if isinstance(dtype, pd.CategoricalDtype):
            texts += dtype.categories.tolist()
        elif not (isinstance(dtype, np.dtype) and dtype.kind in "fiub"):
            return False
    return all(isinstance(text, str) and _PLAIN_TEXT.fullmatch(text) for text in texts)


def short_source(value: Any) -> Source | None:
    """The value written out, if that is short enough."""
    is_array = isinstance(value, np.ndarray)
    if is_array and not 0 < value.size <= _LONGEST_LITERAL:
        return None
    source = call("np.array", literal(value.tolist())) if is_array else literal(value)
    # A literal in a file cannot name infinity or NaN.
    in_code = not is_array and ("np.inf" in str(source) or "np.nan" in str(source))
    fits = len(str(source)) <= _LONGEST_LITERAL or isinstance(value, str)
    return source if fits or in_code else None


class DataFiles:
    """Writes each distinct value once."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._names = folder / FOLDER, Names()
        self._sources: dict[Hashable, Source] = {}

    def one(self, value: Any, wish: str) -> Source:
        """Source for a plain value, or for a table that fits a CSV file."""
        key = fingerprint(value)
        if key not in self._sources:
            self._sources[key] = self._store(value, wish)
        return self._sources[key]

    def each(self, values: Sequence[Any], wish: str) -> Source:
        """Source for the plain values that a loop goes through."""
        if is_literal(values[0]):
            whole = all(type(value) is int for value in values)
            if whole and list(values) == list(range(values[0], values[0] + len(values))):
                return f"range({values[0]}, {values[-1] + 1})".replace("(0, ", "(")
            return short_source(list(values)) or self.one(list(values), wish)
        keys = list(map(fingerprint, values))
        distinct = dict(zip(keys, values, strict=True))
        places = {key: place for place, key in enumerate(distinct)}
        buffer = io.BytesIO()
        np.savez(buffer, *distinct.values(), order=[places[key] for key in keys])
        return call("read_arrays", self._write(wish, ".npz", buffer.getvalue()))

    def _store(self, value: Any, wish: str) -> Source:
        if isinstance(value, pd.DataFrame):
            return self._store_table(value, wish)
        if is_literal(value):
            return call("read_value", self._write(wish, ".txt", f"{literal(value)}\n"))
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        return call("np.load", f"DATA / {self._write(wish, '.npy', buffer.getvalue())}")

    def _store_table(self, table: pd.DataFrame, wish: str) -> Source:
        name = self._write(wish, ".csv", table.to_csv(index=False, lineterminator="\n"))
        if table.index.equals(table.columns):
            return call("read_matrix", name)
        factors = {
            label: call("pd.CategoricalDtype", literal(column.cat.categories.tolist()))
            for label, column in table.select_dtypes("category").items()
        }
        dtypes = [affixed("dtype=", collection(factors, factors.values()))] if factors else []
        return call("read_table", name, *dtypes)

    def _write(self, wish: str, suffix: str, content: str | bytes) -> str:
        name = self._names.new(wish) + suffix
        write_atomically(self._folder / name, content)
        return f'"{name}"'
