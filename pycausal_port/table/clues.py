"""What the name and the values of a column suggest: a time, a count of steps, or subjects."""

import re
from collections.abc import Iterator
from itertools import takewhile

import numpy as np
import pandas as pd

from ..errors import InputError
from ..labels import Label
from .dates import month_named, readings
from .identifiers import LEAST_YEAR_MONTH_DAY, is_identifier_name

_COUNT = r"[ _.-]?(n|no|nr|num|number|id|index|var|count)?"
_TIME_NAME = re.compile(
    r"(study[ _.-]?)?(t|time([ _.-]?(stamp|point|step))?|date([ _.-]?time)?|day|week|month|quarter"
    r"|year|hour|minute|step|wave|beep|prompt|period|occasion|obs|visit|tag|jahr|zeit|datum|ts)"
    rf"{_COUNT}|time[\W_]+(m?s|sec|min|h|utc)\W?",
    re.IGNORECASE,
)
_SUBJECT_NAME = re.compile(
    r"(subj(ect)?|sub|participant|person|patient|user|respondent|individual|animal|mouse|pp|ppn"
    rf"|pid|sid|uid|vp|name|run|trial|replicate|series){_COUNT}",
    re.IGNORECASE,
)
_MAY_HOLD_TIMES = re.compile(r"time|dat[eu]|sched|stamp|fecha", re.IGNORECASE)
_DATE_PARTS = ("year", "month", "day", "hour", "minute")
_SHORT_PARTS = {"yr": "year", "mo": "month", "dy": "day", "qtr": "quarter"}
# A subject has at least this many rows on average, and an unnamed one stands out by this many.
_ROWS_PER_SUBJECT, _ROWS_PER_BLOCK = 3, 5
# Fewer blocks than this may well be the phases of one series.
_MANY_BLOCKS = 5


def role_by_name(name: Label) -> str:
    """What a column of this name may well hold: "time", "subject" or nothing."""
    if _is_subject_name(name):
        return "subject"
    return "time" if is_time_name(name) or _MAY_HOLD_TIMES.search(str(name)) else ""


def holds_dates(column: pd.Series) -> bool:
    cells, is_named = column.dropna(), role_by_name(column.name) == "time"
    if column.dtype.kind in "fiub":
        may_be = len(cells) > 0 and (is_named or cells.min() >= LEAST_YEAR_MONTH_DAY)
        return may_be and any(times.is_dated for times in readings(cells))
    samples = (cells.iloc[[i]] for i in ((0, len(cells) // 2, -1) if len(cells) else ()))
    first_ways = (times for one in samples for times in readings(one)[:1])
    return sum(times.is_dated and (is_named or not times.is_rare) for times in first_ways) > 1


def calendar_dates(table: pd.DataFrame) -> tuple[list[pd.Series], list[Label]]:
    """The dates that columns of years, months and so on make together, if any, and their names."""
    columns = {_part_named(name): name for name in table}
    names = [columns[part] for part in takewhile(columns.__contains__, _DATE_PARTS)]
    if len(names) == 1 and "quarter" in columns:
        names.append(columns["quarter"])
    if len(names) < 2:
        return [], []
    parts = table[names].set_axis(_DATE_PARTS[: len(names)], axis="columns")
    if "month" not in columns:
        number = parts["month"].astype("string").str.extract(r"^\D*([1-4])\b", expand=False)
        parts = parts.assign(month=3 * number.astype(float) - 2)
    elif parts["month"].dtype.kind not in "fiu":
        parts = parts.assign(month=parts["month"].astype(str).map(month_named).astype(float))
    parts = parts[list(takewhile(lambda part: parts[part].dtype.kind in "fiu", parts))]
    if len(names := names[: parts.shape[1]]) < 2:
        return [], []
    dates = pd.to_datetime(parts if "day" in parts else parts.assign(day=1), errors="coerce")
    if dates.count() < len(table[names].dropna()):
        return [], []
    return [dates.rename(", ".join(map(str, names)))], names


def _part_named(name: Label) -> str:
    return _SHORT_PARTS.get(str(name).lower(), str(name).lower())


def is_time_name(name: Label) -> bool:
    return bool(_TIME_NAME.fullmatch(str(name)))


def _is_subject_name(name: Label) -> bool:
    is_named = is_identifier_name(name) or bool(_SUBJECT_NAME.fullmatch(str(name)))
    return is_named and not is_time_name(name)


def may_count_steps(column: pd.Series) -> bool:
    if not is_time_name(column.name) or column.dtype.kind == "b":
        return False
    return column.nunique() > 1 and bool(readings(column.dropna()))


def counts_on(column: pd.Series) -> bool:
    """Whether a column named like a time mostly stays or counts on, as no measurement does."""
    moves = np.diff(readings(column.dropna())[0].ticks)
    return bool(np.mean(moves >= 0) > 0.9 or np.mean(moves == 1) > 0.6)


def groupings(table: pd.DataFrame) -> Iterator[pd.Series]:
    for _, column in table.items():
        is_whole = column.dtype.kind != "f" or not (column.to_numpy(float) % 1 > 0).any()
        if is_whole and 1 < column.nunique() <= len(column) / _ROWS_PER_SUBJECT:
            yield column


def named_subjects(table: pd.DataFrame) -> list[pd.Series]:
    """Of those that are named so, the finest first."""
    named = groupings(table[[name for name in table if _is_subject_name(name)]])
    return sorted(named, key=lambda column: -column.nunique())


def may_be_counts(column: pd.Series) -> bool:
    """Whether numbers come neither in blocks nor equally often, as subjects' would."""
    sizes = column.value_counts()
    changes = int(np.count_nonzero(np.diff(pd.factorize(column)[0])))
    return column.dtype.kind in "fiu" and changes > 2 * len(sizes) and sizes.nunique() > 1


def ask_about_blocks(table: pd.DataFrame, has_time: bool) -> None:
    """A column that comes in one block for each value may name subjects, or be a series."""
    for column in groupings(table):
        codes = pd.factorize(column.dropna())[0]
        blocks, is_text = codes.max() + 1, column.dtype.kind not in "fiub"
        is_likely = blocks >= _MANY_BLOCKS or (is_text and not has_time)
        if is_likely and (np.diff(codes) >= 0).all() and len(codes) >= _ROWS_PER_BLOCK * blocks:
            raise InputError(
                f"column {column.name!r} has one block of rows for each value; if those are people "
                "or runs, name it with `subject`, and otherwise give subject=False"
            )


def counts_within(day: pd.Series, time: pd.Series) -> bool:
    """Whether the day stays the same from row to row more often than the time does."""
    return bool(day.eq(day.shift()).sum() > time.eq(time.shift()).sum())
