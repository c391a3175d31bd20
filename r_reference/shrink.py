"""Making a failing case small.

The cuts know nothing of any function: they drop an argument, or a position from every axis whose
length is the number of variables or of rows. A cut that spoils the case does no harm, since a
candidate is kept only if it still fails in the same way against the live reference.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .fixture import Case
from .rows import arrays_in, keep_positions, row_count
from .specs import spec_for
from .values import RObject

_LEAST_VARIABLES, _LEAST_ROWS = 2, 10


def shrink(case: Case, still_fails: Callable[[Case], bool]) -> Case:
    while smaller := next(filter(still_fails, _cuts(case)), None):
        case = smaller
    return case


def size_of(case: Case) -> tuple[int, int]:
    """Variables and rows, read off the largest table or matrix among the arguments."""
    shapes = [value.shape for value in arrays_in(case.arguments) if value.ndim == 2]
    rows, variables = max(shapes, key=np.prod, default=(0, 0))
    return variables, rows if rows != variables else 0


def _cuts(case: Case) -> Iterator[Case]:
    variables, rows = size_of(case)
    kept = _without_each(variables) if variables > _LEAST_VARIABLES else []
    by_structure = spec_for(case.function).by_structure
    rows = row_count(case.arguments) if by_structure else rows
    if rows >= 2 * _LEAST_ROWS:
        kept += [(rows, np.arange(start, rows, 2)) for start in (0, 1)]
    if by_structure and rows:
        parts = np.array_split(np.arange(rows), min(rows, _LEAST_ROWS))
        kept += [(rows, np.delete(np.arange(rows), part)) for part in parts]
    for length, positions in kept:
        arguments = keep_positions(case.arguments, length, positions)
        yield replace(
            case, arguments=arguments if by_structure else _with_p(arguments, length, positions)
        )
    for name in reversed(list(case.arguments)):
        yield replace(case, arguments={k: v for k, v in case.arguments.items() if k != name})


def _without_each(length: int) -> list[tuple[int, np.ndarray]]:
    return [(length, np.delete(np.arange(length), i)) for i in reversed(range(length))]


def _with_p(value: Any, length: int, positions: np.ndarray) -> Any:
    """The searches also take the number of variables, as `p`."""
    if isinstance(value, RObject):
        return RObject(value.kind, _with_p(value.fields, length, positions))
    if not isinstance(value, Mapping):
        return value
    kept = {name: _with_p(item, length, positions) for name, item in value.items()}
    return kept | {"p": len(positions)} if np.array_equal(kept.get("p", 0), length) else kept
