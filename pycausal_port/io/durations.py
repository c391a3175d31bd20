"""Columns of durations such as 1:05:30, as opposed to the clock that the rows were logged by."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from ..table.clues import holds_dates, is_time_name
from ..table.identifiers import has_many_values
from .header import HEAD_ROWS
from .sheet import ReadOptions, Sheet

_DURATION = re.compile(r"\s*(-?)(?:(\d+):(?=\d\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)\s*")
_DAY, _FIRST_ROWS = 86_400, 1000
# A clock moves on in more of the rows than this, even with three prompts a day.
_RISING = 0.6


def read_durations(sheet: Sheet, options: ReadOptions, roles: Collection[str]) -> None:
    """They become numbers. Other text stays in the column, to be judged like any among numbers."""
    frame = sheet.frame
    for name, column in frame.items():
        if column.dtype.kind != "O" or name in options.categories:
            continue
        first = column.head(_FIRST_ROWS).dropna().astype(str)
        are_times = [bool(_DURATION.fullmatch(cell)) for cell in first.head(HEAD_ROWS).tolist()]
        if 2 * sum(are_times) <= len(are_times):
            continue
        cells = list(filter(_DURATION.fullmatch, first))
        numbers = np.array([*map(_seconds, cells)])
        if has_many_values(column) and not _is_clock(numbers, name, frame, roles):
            known = column.astype(object).mask(column.isin([*map(str, options.na)]))
            frame[name] = known.map(_seconds).infer_objects()
            sheet.notes.append(f"column {name!r} holds durations; {cells[0]} is {numbers[0]:g}")


def _seconds(cell: Any) -> Any:
    """Or minutes, if the cell has hours and minutes."""
    if not (isinstance(cell, str) and (found := _DURATION.fullmatch(cell))):
        return cell
    sign, hours, minutes, seconds = found.groups("0")
    total = 3600 * float(hours) + 60 * float(minutes) + float(seconds.replace(",", "."))
    return -total if sign else total


def _is_clock(numbers: np.ndarray, name: Any, frame: pd.DataFrame, roles: Collection[str]) -> bool:
    """A race's results rise too, but unevenly, and without a date beside them."""
    if len(steps := np.diff(numbers)) < 2:
        return False
    rises = bool(np.mean(steps > 0) > _RISING)
    is_even = np.mean(np.isclose(steps, step := np.median(steps))) > 0.5 and step != 0
    if is_even or (rises and name in roles):
        return True
    may_be = numbers.max() <= _DAY and (rises or is_time_name(name))
    return bool(may_be) and any(holds_dates(one) for _, one in frame.head(_FIRST_ROWS).items())
