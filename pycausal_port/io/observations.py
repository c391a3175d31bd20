"""Which rows of a table are observations. Only their values tell, so any language will do."""

import math
import re
from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from .cells import NO_NUMBER, cleaned, readings
from .header import HEAD_COLUMNS, span
from .sheet import Sheet
from .summaries import CERTAIN, chance_of_summary, may_stand_out, subtotal

# The most rows of descriptions above the data, and of summaries and notes below it.
_MOST_ABOVE, _MOST_BELOW = 3, 16
_FEWEST_ROWS = 4
# So many rows and columns are enough to judge by.
_SAMPLE_ROWS, _SAMPLE_COLUMNS = 200, 12
# A column in which each value occurs this often, on average, holds categories.
_REPEATS = 3
# How likely an observation is to stand below an empty row, or to have a label unlike the others.
_BY_ACCIDENT = 0.01
_BOUND = re.compile(r"\s*[<>≤≥]=?\s*[\d.,]+\s*$")


class _Column(NamedTuple):
    """Its `cells`, as `numbers` too if most are, and whether they come from a short list."""

    cells: pd.Series
    missing: Collection[str]
    numbers: np.ndarray | None = None
    repeats: bool = False

    def is_filled(self, cell: Any) -> bool:
        if pd.isna(cell) or (text := cleaned(cell)) in self.missing:
            return False
        return not (isinstance(text, str) and NO_NUMBER.fullmatch(text))

    def is_strange(self, place: int, body: slice) -> bool | None:
        """Whether this cell is text unlike those in `body`. None if it cannot tell."""
        if self.numbers is not None and self.cells.dtype.kind != "O":
            return None if math.isnan(self.numbers[place]) else False
        if not self.is_filled(cell := self.cells.iloc[place]):
            return None
        if self.numbers is not None:
            # "<0.1" is a measurement below a limit of detection.
            return bool(np.isnan(self.numbers[place])) and not _BOUND.match(str(cell))
        if not self.repeats:
            return None
        others = self.cells.array[body]
        return not any((part == cell).any() for part in (others[:_SAMPLE_ROWS], others))


def keep_observations(sheet: Sheet, missing: Collection[str]) -> None:
    """Leave out empty rows, further header rows, and closing summaries and notes."""
    frame = without_empty_rows(_without_repeated_header(sheet))
    if len(frame) > _FEWEST_ROWS:
        columns = [
            _column(one, sheet.decimal, missing) for _, one in frame.iloc[:, :HEAD_COLUMNS].items()
        ]
        start = _descriptions(columns)
        notes = _closing_notes(columns, start)
        numbers = [one.numbers[start:notes] for one in columns if one.numbers is not None]
        numbers = numbers[:_SAMPLE_COLUMNS]
        end = start + _first_summary(numbers, frame.index[start:notes], columns, start)
        if (total := subtotal([one[: end - start] for one in numbers])) is not None:
            raise InputError(
                f"row {frame.index[start + total]} seems to hold the sums of other rows; leave "
                "such rows out with `skip_rows`, or give `all_rows`"
            )
        for rows, reason in (
            (frame.index[:start], "descriptions of the columns"),
            (frame.index[end:notes], "summaries of the rows above"),
            (frame.index[notes:], "notes"),
        ):
            sheet.notes += [f"left out {span(rows.tolist())}: {reason}"] if len(rows) else []
        frame = frame.iloc[start:end]
    sheet.frame = frame


def without_empty_rows(frame: pd.DataFrame) -> pd.DataFrame:
    empty = np.ones(len(frame), bool)
    for _, column in frame.items():
        empty &= column.isna().to_numpy()
        if not empty.any():
            return frame
    return frame[~empty]


def _without_repeated_header(sheet: Sheet) -> pd.DataFrame:
    """Files that were joined have one for each."""
    frame = sheet.frame
    if frame.shape[1] < 2 or any(dtype.kind != "O" for dtype in frame.dtypes):
        return frame
    rows = frame
    for place, name in enumerate(frame.columns):
        rows = rows[(rows.iloc[:, place] == name).to_numpy(bool, na_value=name == "")]
    if rows.empty:
        return frame
    sheet.notes.append(f"left out {len(rows)} of the rows: the header again")
    return frame.drop(index=rows.index)


def _column(cells: pd.Series, decimal: str | None, missing: Collection[str]) -> _Column:
    column = _Column(cells, missing)
    if cells.dtype.kind in "fiu":
        is_plain = isinstance(cells.dtype, np.dtype)
        return column._replace(numbers=(cells if is_plain else cells.astype(float)).to_numpy())
    first = Counter(cells.iloc[:_SAMPLE_ROWS].tolist())
    sample = Counter({cell: count for cell, count in first.items() if column.is_filled(cell)})
    if 2 * sum(sample[cell] for cell in sample if readings(cleaned(cell))) <= sample.total():
        return column._replace(repeats=0 < _REPEATS * len(sample) <= sample.total())
    codes, distinct = pd.factorize(cells)
    found = (readings(cleaned(cell)) for cell in distinct.tolist())
    values = [one.get(decimal or ".", min(one.values(), default=np.nan)) for one in found]
    return column._replace(numbers=np.array([*values, np.nan])[codes])


def _descriptions(columns: list[_Column]) -> int:
    """How many of the first rows hold questions, units or codes, in place of values."""
    for place in range(min(_MOST_ABOVE, len(columns[0].cells) - _FEWEST_ROWS)):
        verdicts = [one.is_strange(place, slice(place + 1, None)) for one in columns]
        if False in verdicts or verdicts.count(True) < 2:
            return place
    return place + 1


def _closing_notes(columns: list[_Column], start: int) -> int:
    """Where the last rows begin that have text in a cell or two, and no value."""
    end = count = len(columns[0].cells)
    while end > max(start + _FEWEST_ROWS, count - _MOST_BELOW):
        filled = [one for one in columns if one.is_filled(one.cells.iloc[end - 1])]
        is_sparse = len(filled) <= 1 + (len(columns) > 3) and len(columns) > 1
        verdicts = [one.is_strange(end - 1, slice(start, end - 1)) for one in filled]
        if not is_sparse or False in verdicts:
            break
        # Questions share their answers, so one that is new to its column may be known from another.
        cells = [one.cells.iloc[end - 1] for one in filled]
        words = (one.cells.iloc[start : end - 1] for one in columns if one.numbers is None)
        if any(column.head(_SAMPLE_ROWS).isin(cells).any() for column in words):
            break
        end -= 1
    return end


def _first_summary(
    numbers: list[np.ndarray], rows: pd.Index, columns: list[_Column], start: int
) -> int:
    """Where the closing rows begin that hold sums, means and the like of all rows before them."""
    if not numbers:
        return len(rows)
    for first in range(max(_FEWEST_ROWS, len(rows) // 2, len(rows) - _MOST_BELOW), len(rows)):
        body = slice(start, start + first)
        is_set_apart = rows[first] > rows[first - 1] + 1 or any(
            one.is_strange(start + first, body) for one in columns
        )
        if not (is_set_apart or may_stand_out(numbers, first)):
            continue
        if (chance := chance_of_summary(numbers, first, first)) is None:
            continue
        chance *= _BY_ACCIDENT if is_set_apart else 1
        if chance > _BY_ACCIDENT:
            continue
        later = [chance_of_summary(numbers, first, place) for place in range(first + 1, len(rows))]
        if None not in later and chance * math.prod(filter(None, later)) <= CERTAIN:
            return first
        if None in later and chance <= CERTAIN * _BY_ACCIDENT:
            raise InputError(
                f"row {rows[first]} sums up the rows above it, yet other rows follow; leave out "
                "those that are no observations with `skip_rows`, or give `all_rows`"
            )
    return len(rows)
