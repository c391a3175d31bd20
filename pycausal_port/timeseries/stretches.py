"""Means of stretches of rows, and the changes from one to another."""

from typing import NamedTuple

import numpy as np

from .layout import Layout
from .noise import ratio

_LEAST_ROWS = 4


class Stretch(NamedTuple):
    """For each series, the rows with a value, their mean, and their squares around it."""

    rows: np.ndarray
    mean: np.ndarray
    squares: np.ndarray

    def to(self, later: "Stretch") -> tuple[np.ndarray, np.ndarray]:
        """The change of the mean, which is 0 if there are too few rows, and its standard error."""
        share = ratio(self.rows + later.rows, self.rows * later.rows)
        is_long = np.minimum(self.rows, later.rows) >= _LEAST_ROWS
        return (later.mean - self.mean) * is_long, self.spread_with(later) * np.sqrt(share) + 1e-6

    def spread_with(self, other: "Stretch") -> np.ndarray:
        spare = np.maximum(self.rows + other.rows - 2, 0)
        return np.sqrt(ratio(self.squares + other.squares, spare))


class Sums:
    """Running totals, from which any stretch of a subject's rows is summed at once."""

    def __init__(self, values: np.ndarray, layout: Layout) -> None:
        self.firsts = layout.starts[layout.subjects]
        self.ends = layout.ends[layout.subjects]
        known = np.nan_to_num(values)
        self._totals = np.zeros((3, len(values) + 1, values.shape[1]))
        np.cumsum([~np.isnan(values), known, known**2], axis=1, out=self._totals[:, 1:])

    def between(self, first: np.ndarray, end: np.ndarray) -> Stretch:
        """The bounds hold for all series, or have a column for each."""
        series = np.arange(self._totals.shape[2])
        count, total, squares = self._totals[:, end, series] - self._totals[:, first, series]
        mean = ratio(total, count)
        return Stretch(count, mean, np.maximum(squares - total * mean, 0))

    def before(self, rows: np.ndarray, width: int | np.ndarray) -> Stretch:
        return self.between(np.maximum(rows - width, self.firsts[rows])[:, None], rows[:, None])

    def up_to(self, last: np.ndarray, width: int) -> Stretch:
        """For each cell, the stretch that ends with the row `last`, so that it skips a gap."""
        firsts = self.firsts[:, None]
        return self.between(np.maximum(last + 1 - width, firsts), np.maximum(last + 1, firsts))

    def after(self, rows: np.ndarray, width: int | np.ndarray, skip: int = 0) -> Stretch:
        return self.between(
            rows[:, None] + skip, np.minimum(rows + width, self.ends[rows])[:, None]
        )
