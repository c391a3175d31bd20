"""R's .rds and .RData files, without R.

The `rdata` library parses a file into nodes. They are converted here, and only as far as they are
needed, so the call and the functions that a fit carries along are never looked at, let alone run.
"""

import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rdata.conversion import convert_char
from rdata.parser import RObject, RObjectType, parse_data

from ..errors import InputError
from .packed import DAMAGE, MOST_GB, unpacked
from .r_fits import COUNTERPARTS

_NUMBERS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.CPLX)
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, AssertionError, EOFError)
_UNREADABLE = (*_DAMAGE, *DAMAGE, OSError, RuntimeError, MemoryError, UnboundLocalError)
_NO_INTEGER64 = -(2**63)
_COMPILED = (
    "It holds compiled R code that the rdata library cannot read, as do a glm, a score, and the "
    'result of ges, gies, gds or simy. In R, save the table alone, with saveRDS(d, "table.rds"), '
    "or the graph: "
    'saveRDS(as(fit$essgraph, "graphNEL"), "graph.rds")'
)


def read_r(path: str | os.PathLike[str]) -> Any:
    """The object in an .rds file, or a dict of those in an .RData file. No R code runs.

    Parameters
    ----------
    path
        The file.

    Returns
    -------
    object
        Data frames and matrices with dimnames become DataFrames, named vectors Series, factors
        Categoricals, other vectors arrays or single values, and lists dicts or lists. A graphNEL or
        an "amat" becomes a `Graph`, a fit of `pc` or `fci` a `SavedSearch`, and one of `ICP` or
        `hiddenICP` a `SavedICP`. Functions, formulas and environments become None.

    Raises
    ------
    InputError
        If the file is missing, damaged or too large.

    References
    ----------
    ``base::readRDS`` and ``base::load``.

    Examples
    --------
    >>> import rdata
    >>> rdata.write_rds("table.rds", pd.DataFrame({"a": [1.5, 2.5]}))
    >>> read_r("table.rds")["a"].tolist()
    [1.5, 2.5]
    """
    try:
        return content_of(Path(path), MOST_GB)
    except DAMAGE as error:
        raise InputError(f"cannot read {path}: it is damaged ({error})") from None
    except (InputError, OSError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from None


def content_of(path: Path, max_gb: float) -> Any:
    with unpacked(path, max_gb, by_content=True) as plain:
        content = plain.read_bytes()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # rdata's remarks on the file's extension
            parsed = parse_data(content)
        return _Converter(parsed.extra.encoding or "utf-8").convert(parsed.object)
    except InputError:
        raise
    except _UNREADABLE as error:
        cause = "It is damaged, or was not written by saveRDS or save"
        if "RObjectType" in str(error):
            cause = _COMPILED
        raise InputError(f"{cause} ({error})") from None


def _resolved(node: RObject) -> RObject:
    return node.referenced_object or node


class _Converter:
    def __init__(self, encoding: str) -> None:
        self.encoding = encoding

    def convert(self, node: RObject) -> Any:
        node = _resolved(node)
        if node.info.type is RObjectType.LIST:
            return {name: self.convert(item) for name, item in self._pairs(node)}
        attributes = dict(self._pairs(node.attributes))
        classes = self._labels(attributes.get("class")) or []
        if "data.frame" in classes:
            return self._frame(node, attributes)
        if node.info.type is RObjectType.S4 and ".xData" in attributes:
            raise InputError(_COMPILED)
        value = self._plain(node, attributes, classes)
        if counterpart := next((COUNTERPARTS[c] for c in classes if c in COUNTERPARTS), None):
            return counterpart(value, {n: self.convert(a) for n, a in attributes.items()})
        return value

    def _plain(self, node: RObject, attributes: dict[str, RObject], classes: list[str]) -> Any:
        names = self._labels(attributes.get("names"))
        if node.info.type is RObjectType.S4:
            if classes[0] in COUNTERPARTS:
                return None
            return {name: self.convert(slot) for name, slot in attributes.items()}
        if node.info.type is RObjectType.VEC:
            items = [self.convert(item) for item in node.value]
            if "POSIXlt" in classes:
                return _moments(dict(zip(names or (), items, strict=True)))
            distinct = names and len(set(names)) == len(names)
            return dict(zip(names or (), items, strict=True)) if distinct else items
        if node.info.type not in (*_NUMBERS, RObjectType.STR):
            return None
        values = self._vector(node, attributes, classes)
        if "dim" in attributes and len(shape := _resolved(attributes["dim"]).value) > 1:
            return self._matrix(values, shape, attributes.get("dimnames"))
        if names is not None:
            return pd.Series(_with_gaps(values), names)
        single = isinstance(values, np.ndarray) and len(values) == 1
        return values.item() if single and not np.ma.is_masked(values) else values

    def _vector(self, node: RObject, attributes: dict[str, RObject], classes: list[str]) -> Any:
        if node.info.type is RObjectType.STR:
            texts = [self._text(item) for item in node.value]
            values = np.array([text or "" for text in texts], dtype=str)
            missing = [text is None for text in texts]
            return np.ma.masked_array(values, missing) if any(missing) else values
        values = node.value.astype(int) if node.info.type is RObjectType.INT else node.value
        if "integer64" in classes:  # Its bits are kept in a double.
            return np.ma.masked_equal(
                np.ma.getdata(values).astype(float).view(np.int64), _NO_INTEGER64
            )
        if "na_values" in attributes and node.info.type in _NUMBERS:
            values = np.ma.masked_where(
                np.isin(values, self.convert(attributes["na_values"])), values
            )
        if "na_range" in attributes:
            values = np.ma.masked_inside(values, *self.convert(attributes["na_range"]))
        if "factor" in classes:
            levels = self._labels(attributes["levels"]) or []
            return pd.Categorical.from_codes(
                np.ma.filled(values, 0) - 1, pd.Index(levels), "ordered" in classes
            )
        if "Date" in classes or "POSIXct" in classes:
            moments = np.ma.filled(values.astype(float), np.nan)
            return pd.to_datetime(moments, unit="D" if "Date" in classes else "s")
        return values

    def _matrix(self, values: Any, shape: np.ndarray, dimnames: RObject | None) -> Any:
        values = np.reshape(values, shape, order="F")
        if dimnames is None or values.ndim != 2:
            return values
        rows, columns = map(self._labels, dimnames.value)
        if np.ma.is_masked(values):
            values = values.tolist()
        return pd.DataFrame(values, rows, columns)

    def _frame(self, node: RObject, attributes: dict[str, RObject]) -> pd.DataFrame:
        columns: list[tuple[str, Any]] = []
        value_labels = {}
        for name, item in zip(self._labels(attributes["names"]) or (), node.value, strict=True):
            value = self.convert(item)
            labels = dict(self._pairs(_resolved(item).attributes)).get("labels")  # haven's
            if labels is not None and isinstance(codes := self.convert(labels), pd.Series):
                value_labels[name] = {code: word for word, code in codes.dropna().items()}
            if isinstance(value, list | dict):
                value = pd.Series(
                    [*(value.values() if isinstance(value, dict) else value)], dtype=object
                )
            if getattr(value, "ndim", 1) == 2:  # A matrix in a column, as `scale` leaves one.
                inner = pd.DataFrame(value).items()
                several = value.shape[1] > 1
                columns += [(f"{name}.{key}" if several else name, one.array) for key, one in inner]
            else:
                columns.append((name, _with_gaps([value] if np.isscalar(value) else value)))
        frame = pd.DataFrame({place: column for place, (_, column) in enumerate(columns)})
        frame.columns = pd.Index([name for name, _ in columns])
        if rows := self._labels(attributes["row.names"]):
            frame.index = pd.Index(rows)
        if value_labels:
            frame.attrs["value_labels"] = value_labels
        return frame

    def _pairs(self, node: RObject | None) -> Iterator[tuple[str, RObject]]:
        while node is not None and node.info.type is RObjectType.LIST:
            yield self._text(_resolved(node.tag).value) if node.tag else "", node.value[0]
            node = node.value[1]

    def _labels(self, node: RObject | None) -> list[str] | None:
        if node is None or node.info.type is not RObjectType.STR:
            return None
        return ["NA" if text is None else text for text in map(self._text, node.value)]

    def _text(self, node: RObject) -> Any:
        text = convert_char(node, default_encoding=self.encoding)
        return text.decode(errors="replace") if isinstance(text, bytes) else text


def _moments(parts: dict[str, Any]) -> Any:
    """The times of a POSIXlt, as its clock shows them."""
    names = {"year": "year", "mon": "month", "mday": "day", "hour": "h", "min": "m", "sec": "s"}
    table = pd.DataFrame({new: _with_gaps(np.atleast_1d(parts[old])) for old, new in names.items()})
    return pd.DatetimeIndex(pd.to_datetime(table.astype(float).add([1900, 1, 0, 0, 0, 0])))


def _with_gaps(values: Any) -> Any:
    """Values as a pandas column, in which R's NA is missing."""
    if isinstance(values, pd.Series):
        return values.array
    return pd.array(values.tolist()) if isinstance(values, np.ma.MaskedArray) else values
