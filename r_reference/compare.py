"""The ways in which a spec may compare a field. Lists and dicts are compared item by item."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .values import vector

ABSENT = "(no such field)"


class Difference(NamedTuple):
    field: str
    expected: Any
    actual: Any


@dataclass(frozen=True)
class Comparison:
    """`convention` is set for a graph's matrix, so that reports can draw and explain it."""

    same_numbers: Callable[[np.ndarray, np.ndarray], Any]
    in_any_order: bool = False
    convention: str | None = None

    def agrees(self, expected: Any, actual: Any) -> bool:
        if self.in_any_order and expected is not None:
            return self._agrees_in_any_order(expected, actual)
        return self._agrees(expected, actual)

    def _agrees(self, expected: Any, actual: Any) -> bool:
        if expected is None or actual is None:
            return expected is actual
        if isinstance(expected, Mapping):
            return (
                isinstance(actual, Mapping)
                and expected.keys() == actual.keys()
                and all(self._agrees(expected[key], actual[key]) for key in expected)
            )
        if isinstance(expected, list):
            return (
                isinstance(actual, list | tuple | np.ndarray)
                and len(expected) == len(actual)
                and all(map(self._agrees, expected, actual))
            )
        try:
            wanted, given = _plain(expected), _plain(actual)
        except (TypeError, ValueError):
            return False
        if wanted.shape != given.shape or wanted.size == 0:
            return wanted.size == given.size == 0
        if wanted.dtype.kind != "f" or given.dtype.kind != "f":
            return wanted.tolist() == given.tolist()
        finite = np.isfinite(wanted)
        return (
            np.array_equal(wanted[~finite], given[~finite], equal_nan=True)
            and bool(np.isfinite(given[finite]).all())
            and bool(np.all(self.same_numbers(wanted[finite], given[finite])))
        )

    def _agrees_in_any_order(self, expected: Any, actual: Any) -> bool:
        if not isinstance(actual, list | tuple):
            actual = vector(actual)
        unmatched = list(actual)
        for item in expected if isinstance(expected, list) else vector(expected):
            found = next((i for i, one in enumerate(unmatched) if self._agrees(item, one)), None)
            if found is None:
                return False
            del unmatched[found]
        return not unmatched


def _plain(value: Any) -> np.ndarray:
    """Numbers as floats, with NaN for NA, which Python ports cannot tell apart."""
    values = vector(value)
    return np.ma.filled(values.astype(float), np.nan) if values.dtype.kind in "fiub" else values


def close(
    relative: float = 1e-8, absolute: float | np.ndarray = 0.0, of_largest: float = 1e-12
) -> Comparison:
    """Floats. `of_largest` allows for rounding in entries that cancel to almost nothing.

    `absolute` may have a value for each entry. A part of the entries then gets the smallest.
    """

    def same(expected: np.ndarray, actual: np.ndarray) -> np.ndarray:
        least = absolute if np.shape(absolute) == expected.shape else np.min(absolute)
        floor = least + of_largest * np.abs(expected).max(initial=0)
        return np.abs(actual - expected) <= floor + relative * np.abs(expected)

    return Comparison(same)


def p_value(relative: float = 1e-8, absolute: float = 1e-300) -> Comparison:
    """A relative error e in a statistic moves its p-value by about e * |log p| of itself."""

    def same(expected: np.ndarray, actual: np.ndarray) -> np.ndarray:
        size = np.abs(expected)
        growth = np.maximum(1, -np.log(np.maximum(size, 1e-300)))
        return np.abs(actual - expected) <= absolute + relative * growth * size

    return Comparison(same)


def graph(convention: str) -> Comparison:
    """A graph's matrix, exactly, in "from_to", "amat.cpdag" or "amat.pag"."""
    return Comparison(np.equal, convention=convention)


def unordered(comparison: Comparison) -> Comparison:
    """A multiset: the items of a list, the entries of a vector or the rows of a matrix."""
    return Comparison(comparison.same_numbers, in_any_order=True)


EXACT = Comparison(np.equal)
CLOSE = close()
P_VALUE = p_value()
