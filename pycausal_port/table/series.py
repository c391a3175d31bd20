"""A table as time series: several tables as one, and what shows that rows are a series."""

import warnings
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..labels import Label
from .clues import holds_dates
from .dataset import Dataset, Timing
from .timeline import read_timeline

# Rows are serially dependent if a series correlates this much with a last value, beyond chance.
_LEAST_MEMORY, _STANDARD_ERRORS = 0.15, 4.5
_MOST_SERIES = 30
_CYCLES, _ROWS_TO_SHOW_A_CYCLE = (24, 12, 7, 5), 20


def as_series(data: Any, timing: Timing) -> Dataset:
    """Every column as a series, but those of times and subjects. A guess is a warning."""
    data, timing = stacked(data, timing)
    whole = Dataset.of(data)
    timeline = read_timeline(whole.frame, timing)
    for note in timeline.notes:
        warnings.warn(note.replace("; `columns` can keep it", ""), stacklevel=4)
    kept = [label for label in whole.labels if label not in timeline.taken]
    return timeline.ordered(Dataset(whole.cells.only(kept)))


def stacked(data: Any, timing: Timing) -> tuple[Any, Timing]:
    """A list or dict of tables, or an array of three dimensions, has a table for each subject."""
    if isinstance(data, pd.Series):
        return data.to_frame(), timing
    if (tables := _tables(data)) is None:
        return data, timing
    if timing.subject is not None:
        raise InputError("`subject` is for one table; each of several tables is a subject")
    first = next(iter(tables.values()))
    for name, table in tables.items():
        if set(table.columns) != set(first.columns):
            raise InputError(f"data: table {name!r} has other columns than the first")
    subject = [name for name, table in tables.items() for _ in range(len(table))]
    mask = timing.mask
    if (masks := _tables(mask)) is not None:
        if [len(masks.get(name, ())) for name in tables] != [len(one) for one in tables.values()]:
            raise InputError("`mask` must have a table like each of the data's")
        mask = np.concatenate([masks[name] for name in tables])
    return pd.concat(tables.values()), timing._replace(subject=subject, mask=mask)


def _tables(data: Any) -> dict[Any, pd.DataFrame] | None:
    if isinstance(data, list | tuple) or getattr(data, "ndim", 0) == 3:
        data = dict(enumerate(data))
    if isinstance(data, Mapping) and {getattr(one, "ndim", 0) for one in data.values()} == {2}:
        return {name: pd.DataFrame(table) for name, table in data.items()}
    return None


def only_series(data: Dataset, doubtful: Collection[Label]) -> Dataset:
    """Without the columns that the subject or the calendar fixes, such as age and weekday."""
    values, reasons = data.cells.values, dict[np.intp, str]()
    if "time" in data.roles:
        steps = data.roles["time"].numbers()
        for period in _CYCLES:
            rows = np.flatnonzero(steps[period:] - steps[:-period] == period)
            if len(rows) > _ROWS_TO_SHOW_A_CYCLE + period:
                repeats = (values[rows] == values[rows + period]).all(axis=0)
                repeats &= (values[rows] != values[rows + 1]).sum(axis=0) >= len(rows) / period
                reasons |= dict.fromkeys(np.flatnonzero(repeats), f"repeats every {period} steps")
    if "subject" in data.roles and len(data):
        starts = np.flatnonzero(np.diff(data.roles["subject"].codes, prepend=-1))
        varies = np.fmax.reduceat(values, starts) > np.fmin.reduceat(values, starts)
        reasons |= dict.fromkeys(np.flatnonzero(~varies.any(axis=0)), "is fixed for each subject")
    aside = {data.labels[i]: why for i, why in reasons.items() if data.labels[i] in doubtful}
    if not aside:
        return data
    notes = [f"left out {label!r}, which {why}" for label, why in aside.items()]
    cells = data.cells.only([label for label in data.labels if label not in aside])
    return replace(data, cells=cells, notes=(*data.notes, *notes))


def notes_on_time(frame: pd.DataFrame, data: Dataset, aside: Collection[Label]) -> list[str]:
    """A survey with dates stays a survey, unless its user says otherwise."""
    dates = [name for name in aside if holds_dates(frame[name])]
    if not dates and not isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex):
        return []
    try:
        timeline = read_timeline(frame, Timing(), data.labels)
    except InputError:
        return []
    if "time" not in timeline.roles:
        return []
    numbers = np.flatnonzero([variable.is_numeric for variable in data.variables])[:_MOST_SERIES]
    values = pd.DataFrame(data.cells.values[:, numbers][timeline.rows])
    rows = np.flatnonzero(np.diff(timeline.roles["time"].numbers(), prepend=np.nan) == 1)
    with np.errstate(all="ignore"):
        scores = np.nan_to_num((values - values.mean()) / values.std())
    memory = np.abs(scores[rows].T @ scores[rows - 1]).max(initial=0)
    if memory <= max(_LEAST_MEMORY * len(rows), _STANDARD_ERRORS * np.sqrt(len(rows))):
        return []
    where = f"column {dates[0]!r}" if dates else "the index"
    return [
        f"the rows are evenly spaced in {where} and each depends on the last, which this method "
        "ignores; give `time` to analyse them as a time series"
    ]
