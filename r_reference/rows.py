"""The data inside any arguments, for varying a case and for shrinking one."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .values import Labelled, RCode, RObject, Structure, from_tree, to_tree, vector

_LEAST_DATA = 3


def _is_data(value: Structure) -> bool:
    """A table or a vector. A fitted object would no longer be one after a change."""
    return "data.frame" in value.classes or isinstance(value.value, np.ndarray)


def arrays_in(value: Any) -> Iterator[Any]:
    """Every vector, matrix and table. Of a table with attributes, the columns."""
    match value:
        case Mapping():
            for item in value.values():
                yield from arrays_in(item)
        case list():
            yield from arrays_in(dict(enumerate(value)))
        case Structure(inner, _) if _is_data(value):
            yield from arrays_in(inner)
        case RObject(_, inner) | Labelled(inner, _) | RCode(_, inner):
            yield from arrays_in(inner)
        case np.ndarray() | pd.DataFrame() | pd.Categorical():
            yield value


def row_count(arguments: Mapping[str, Any]) -> int:
    """The length that most of the data has, or 0 if there is none."""
    sizes: Counter[int] = Counter()
    for values in arrays_in(arguments):
        sizes[len(values)] += values.size
    return max((n for n in sizes if n >= _LEAST_DATA), key=sizes.__getitem__, default=0)


def keep_positions(value: Any, length: int, positions: np.ndarray) -> Any:
    """Only these positions, on every axis of that length."""

    def kept(part: Any) -> Any:
        return keep_positions(part, length, positions)

    match value:
        case Mapping():
            return {name: kept(item) for name, item in value.items()}
        case list():
            return list(map(kept, value))
        case RObject(kind, fields):
            return RObject(kind, kept(fields))
        case RCode(_, variables):
            return replace(value, variables=kept(variables))
        case Labelled(values, names):
            axes = [axis and kept(np.array(axis)).tolist() for axis in names]
            return Labelled(kept(values), axes)
        case Structure(inner, attributes) if _is_data(value):
            return Structure(kept(inner), _kept_attributes(attributes, inner, length, positions))
    for axis, size in enumerate(getattr(value, "shape", ())):
        if size == length and not (axis and isinstance(value, pd.DataFrame) and len(value) == size):
            value = value.take(positions, axis=axis)
    return value.reset_index(drop=True) if isinstance(value, pd.DataFrame) else value


def _kept_attributes(
    attributes: Mapping[str, Any], inner: Any, length: int, positions: np.ndarray
) -> dict[str, Any]:
    kept, is_table = dict(attributes), not isinstance(inner, np.ndarray)
    if is_table:
        if len(vector(attributes.get("row.names"))) == length:
            kept["row.names"] = np.arange(1, len(positions) + 1)
        return kept
    for name in {"names", "dimnames"} & kept.keys():
        kept[name] = keep_positions(kept[name], length, positions)
    if len(inner) == length and "dim" in kept:
        kept["dim"] = len(positions)
    if len(inner) == length and "tsp" in kept:
        start, _, frequency = kept["tsp"]
        kept["tsp"] = np.array([start, start + (len(positions) - 1) / frequency, frequency])
    return kept


def change_arrays(value: Any, change: Callable[[np.ndarray], np.ndarray]) -> Any:
    """With `change` applied to every vector, matrix and column that is not a factor."""

    def changed(part: Any) -> Any:
        return change_arrays(part, change)

    match value:
        case Mapping():
            return {name: changed(item) for name, item in value.items()}
        case list():
            return list(map(changed, value))
        case RCode(_, variables):
            return replace(value, variables=changed(variables))
        case Labelled(values, names):
            return Labelled(change(values), names)
        case Structure(inner, attributes) if _is_data(value) and "factor" not in value.classes:
            return Structure(changed(inner), attributes)
        case pd.DataFrame():
            tree = to_tree(value)
            columns = [change(c) if isinstance(c, np.ndarray) else c for c in tree["columns"]]
            return from_tree(tree | {"columns": columns})
        case np.ndarray():
            return change(value)
    return value
