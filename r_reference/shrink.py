"""Making a failing case small.

The cuts know nothing of any function: they drop an argument, or a position from every axis whose
length is the number of variables or of rows. A cut that spoils the case does no harm, since a
candidate is kept only if it still fails in the same way against the live reference.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .fixture import Case
from .values import Labelled, RObject

_LEAST_VARIABLES, _LEAST_ROWS = 2, 10


def shrink(case: Case, still_fails: Callable[[Case], bool]) -> Case:
    while smaller := next(filter(still_fails, _cuts(case)), None):
        case = smaller
    return case


def size_of(case: Case) -> tuple[int, int]:
    """Variables and rows, read off the largest table or matrix among the arguments."""
    shapes = [value.shape for value in _tables(case.arguments)]
    rows, variables = max(shapes, key=np.prod, default=(0, 0))
    return variables, rows if rows != variables else 0


def _tables(value: Any) -> Iterator[Any]:
    match value:
        case Mapping():
            for item in value.values():
                yield from _tables(item)
        case RObject(_, inner) | Labelled(inner, _):
            yield from _tables(inner)
        case np.ndarray() | pd.DataFrame() if value.ndim == 2:
            yield value


def _cuts(case: Case) -> Iterator[Case]:
    variables, rows = size_of(case)
    kept = []
    if variables > _LEAST_VARIABLES:
        kept += [
            (variables, np.delete(np.arange(variables), i)) for i in reversed(range(variables))
        ]
    if rows >= 2 * _LEAST_ROWS:
        kept += [(rows, np.arange(start, rows, 2)) for start in (0, 1)]
    for length, positions in kept:
        yield replace(case, arguments=_keep(case.arguments, length, positions))
    for name in reversed(list(case.arguments)):
        yield replace(case, arguments={k: v for k, v in case.arguments.items() if k != name})


def _keep(value: Any, length: int, positions: np.ndarray) -> Any:
    match value:
        case Mapping():
            kept = {name: _keep(item, length, positions) for name, item in value.items()}
            return (
                kept | {"p": len(positions)} if np.array_equal(kept.get("p", 0), length) else kept
            )
        case RObject(kind, fields):
            return RObject(kind, _keep(fields, length, positions))
        case Labelled(values, names):
            axes = [axis and _keep(np.array(axis), length, positions).tolist() for axis in names]
            return Labelled(_keep(values, length, positions), axes)
    for axis, size in enumerate(getattr(value, "shape", ())):
        if size == length:
            value = value.take(positions, axis=axis)
    return value
