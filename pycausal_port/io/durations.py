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
# Times of night leave half of the day empty, and less than this around midnight.
_GAP_AT_MIDNIGHT = 1 / 12
# So many times avoid the first ten seconds of every minute less than once in 1,000 columns.
_LEAST_SCORES = 40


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
        may_be_scores = _may_be_scores(numbers)
        if may_be_scores and len(np.unique(numbers)) >= _LEAST_SCORES:
            continue
        if has_many_values(column) and not _is_clock(numbers, name, frame, roles):
            known = column.astype(object).mask(column.isin([*map(str, options.na)]))
            read, kind = _reading([*filter(_DURATION.fullmatch, map(str, known.unique()))])
            frame[name] = known.map(lambda cell, read=read: read.get(cell, cell)).infer_objects()
            advice = "; if they are scores, list it under `categories`" * may_be_scores
            sheet.notes += [
                f"column {name!r} holds {kind}; {c} is {read[c]:g}{advice}" for c in [*read][:1]
            ]


def _reading(cells: list[str]) -> tuple[dict[str, float], str]:
    """The number for each of a column's distinct times, and what they are."""
    numbers, kind = np.array([*map(_seconds, cells)]), "durations"
    is_short = np.array([cell.count(":") == 1 for cell in cells], bool)
    day = _DAY / 60 if is_short.all() else _DAY
    # Beside 1:02:10, 59:30 has minutes and seconds. Beside 7:02:10, 6:30 has hours and minutes.
    if day == _DAY and numbers[~is_short].min() >= 7200 and (numbers[is_short] < _DAY / 60).all():
        numbers[is_short] *= 60
    if (is_next_day := _after_midnight(numbers / day)).any():
        numbers, kind = numbers + day * is_next_day, "times of night, counted on past midnight"
    return dict(zip(cells, numbers.tolist(), strict=True)), kind


def _after_midnight(days: np.ndarray) -> np.ndarray:
    """Going to bed at 0:10 is later than at 23:50."""
    ordered = np.sort(days)
    if len(days) > 1 and ordered[0] >= 0 and ordered[-1] <= 1:
        last = int((gaps := np.diff(ordered)).argmax())
        is_night = gaps[last] > 0.5 and 1 + ordered[0] - ordered[-1] < _GAP_AT_MIDNIGHT
        if is_night and len(gaps) - last > 1:  # One long duration among short ones is no evening.
            return days <= ordered[last]
    return np.zeros(len(days), bool)


def _seconds(cell: str) -> float:
    """Or minutes, if the cell has hours and minutes."""
    sign, hours, minutes, seconds = _DURATION.findall(cell)[0]
    total = 3600 * float(hours or 0) + 60 * float(minutes) + float(seconds.replace(",", "."))
    return -total if sign else total


def _may_be_scores(numbers: np.ndarray) -> bool:
    """Such as 35:17. Times over several minutes would also end in :00 to :09, or be rounded."""
    before, after = np.divmod(numbers, 60)
    return bool(np.ptp(before) > 3 and after.min() >= 10 and (after % 5).any())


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
