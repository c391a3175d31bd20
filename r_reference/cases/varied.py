"""Fresh cases from recorded ones: other values, sizes, gaps, ties, order and scale."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from ..fixture import Case
from ..rows import change_arrays, keep_positions, row_count
from ..values import NA_REAL
from .draw import Draw

Arguments: TypeAlias = Mapping[str, Any]
_MOST_ROWS = 2000


def varied_case(recorded: Case, draw: Draw) -> Case:
    """Options stay as they are, and so do fitted objects. A hard draw has gaps, ties or a scale."""
    arguments = recorded.arguments
    changes = [change for change in (_resized, _reordered) if draw.chance(0.4)]
    changes += [_other_values] if not changes or draw.chance(0.8) else []
    changes += [draw.choice([_with_gaps, _with_ties, _rescaled])] if draw.hard else []
    with np.errstate(invalid="ignore"):  # R's NA is a NaN that signals.
        for change in changes:
            arguments = change(arguments, draw)
    return replace(recorded, arguments=arguments, random_state=draw.integer(1, 10**9))


def _resized(arguments: Arguments, draw: Draw) -> Arguments:
    """Rows stay together across arguments. More rows are drawn with replacement."""
    if not (rows := row_count(arguments)):
        return arguments
    size = draw.integer(max(2, rows // 3), min(2 * rows, max(rows, _MOST_ROWS)))
    return keep_positions(arguments, rows, np.sort(draw.rng.choice(rows, size, size > rows)))


def _reordered(arguments: Arguments, draw: Draw) -> Arguments:
    rows = row_count(arguments)
    return keep_positions(arguments, rows, draw.rng.permutation(rows)) if rows else arguments


def _on_numbers(arguments: Arguments, change: Callable[[np.ndarray], np.ndarray]) -> Arguments:
    def changed(values: np.ndarray) -> np.ndarray:
        is_data = values.dtype.kind in "fi" and values.size > 2 and not np.ma.is_masked(values)
        return change(np.array(values)) if is_data and np.isfinite(values).any() else values

    return change_arrays(arguments, changed)


def _is_whole(values: np.ndarray) -> bool:
    finite = values[np.isfinite(values)]
    return bool((finite == np.round(finite)).all())


def _is_symmetric(values: np.ndarray) -> bool:
    return values.ndim == 2 and values.shape[0] == values.shape[1] and np.allclose(values, values.T)


def _other_values(arguments: Arguments, draw: Draw) -> Arguments:
    """Codes stay codes, counts counts, shares shares, and a covariance matrix stays one."""

    def moved(values: np.ndarray) -> np.ndarray:
        finite = np.isfinite(values)
        known = values[finite]
        if _is_symmetric(values):
            if _is_whole(values):
                return values
            weight = draw.rng.uniform(0.5, 1)
            return np.where(np.eye(len(values), dtype=bool), values, weight * values)
        if values.ndim == 2 and len(values) > 2:
            return np.column_stack([moved(column.copy()) for column in values.T])
        if not known.size:
            return values
        if _is_whole(values) and (len(np.unique(known)) <= 5 or np.all(np.diff(known) == 1)):
            swapped = draw.rng.random(known.size) < (0.2 if known.size > 5 else 0)
            known[swapped] = draw.rng.permutation(known[swapped])
            values[finite] = known
            return values
        fresh = known + draw.rng.normal(0, 0.3 * known.std(), known.size)
        fresh = np.round(fresh) if _is_whole(values) else fresh
        in_range = (fresh > 0) | (known.min() < 0)
        in_range &= (fresh < 1) | (known.max() > 1) | (known.min() < 0)
        values[finite] = np.where(in_range, fresh, known)
        return values

    return _on_numbers(arguments, moved)


def _with_gaps(arguments: Arguments, draw: Draw) -> Arguments:
    def punched(values: np.ndarray) -> np.ndarray:
        if _is_symmetric(values) or draw.chance(0.3):
            return values
        gaps = draw.rng.random(values.shape) < max(0.05, 1 / values.size)
        is_real = values.dtype.kind == "f"
        return np.where(gaps, NA_REAL, values) if is_real else np.ma.masked_array(values, gaps)

    return _on_numbers(arguments, punched)


def _with_ties(arguments: Arguments, draw: Draw) -> Arguments:
    def tied(values: np.ndarray) -> np.ndarray:
        if not _is_symmetric(values):
            copies = draw.rng.random(len(values)) < 0.4
            values[copies] = values[draw.rng.integers(0, min(3, len(values)), copies.sum())]
        return values

    return _on_numbers(arguments, tied)


def _rescaled(arguments: Arguments, draw: Draw) -> Arguments:
    factor = 10.0 ** draw.choice([-9, -6, -3, 3, 6, 9])
    return _on_numbers(arguments, lambda values: values if _is_whole(values) else values * factor)
