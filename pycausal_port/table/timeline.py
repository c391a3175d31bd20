"""Which columns say when each row was recorded, and of whom; and the rows in that order."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError, listing
from ..labels import Label
from .clues import (
    ask_about_blocks,
    calendar_dates,
    counts_on,
    counts_within,
    groupings,
    holds_dates,
    is_time_name,
    may_be_counts,
    may_count_steps,
    named_subjects,
)
from .dataset import Dataset, Role, Timing
from .dates import readings
from .masks import read_mask
from .roles import read_role
from .steps import RepeatedTimeError, Steps, steps_of

_FILE = "<file>"
_MOST_REPEATS = 0.25


class Timeline(NamedTuple):
    """`rows` are the table's in order, and `roles` are theirs. `taken` columns are no series."""

    rows: np.ndarray
    roles: dict[str, Role]
    taken: list[Label]
    spacing: str
    notes: list[str]

    def ordered(self, data: Dataset) -> Dataset:
        if not np.array_equal(self.rows, np.arange(len(data))):
            data = data.take(self.rows)
        notes = (*self.notes, *data.notes)
        return replace(data, roles={**data.roles, **self.roles}, notes=notes, spacing=self.spacing)


def read_timeline(
    frame: pd.DataFrame, timing: Timing, series: Collection[Label] = (), files: Any = None
) -> Timeline:
    """What `timing` leaves open is sought among the columns other than `series`.

    `files` has each row's file. They are the subjects unless a column or the times say otherwise.
    """
    table, from_index = _with_index(frame)
    if len(from_index) == frame.index.nlevels == 2 and timing.time is timing.subject is None:
        timing = _by_levels(table, from_index, timing)
    given = {
        name: _column(table, value, name, frame)
        for name in ("subject", "day", "time")
        if (value := getattr(timing, name)) is not None and value is not False
    }
    named = [column.name for column in given.values()]
    named += [name for value in timing[:3] for name in _several(table, value)]
    if isinstance(timing.mask, str):
        named.append(timing.mask)
    free = table.drop(columns=[name for name in table if name in series or name in named])
    calendar, parts = ([], []) if "time" in given else calendar_dates(free)
    free = free.drop(columns=parts)
    dated = [name for name in free if holds_dates(free[name])]
    counters = [name for name in free if name not in dated and may_count_steps(free[name])]
    clocks = [*calendar, *(free[name] for name in dated + counters)]
    others = free[[]] if timing.subject is False else free.drop(columns=dated + counters)

    chosen, steps = _settled(given, clocks, others, timing, files)
    if steps and "day" in chosen and not given.keys() & {"day", "time"}:
        halves = [chosen["day"].name, chosen["time"].name]
        if whole := _through_the_night(chosen, steps, timing):
            (chosen, steps), parts = whole, [*parts, *halves]
    if steps is None and (timing.step is not None or timing.time_format is not None):
        raise InputError("`step` and `time_format` need `time`")
    notes = [
        f"took column {column.name!r} as the {name}; `{name}` can name another"
        for name, column in chosen.items()
        if name not in given and column.name not in (*from_index, _FILE)
    ]
    rows, roles = _roles(chosen, steps, len(table), timing)
    if len(rows) < len(table):
        why = ", or at a repeated time" * timing.drop_repeats
        notes.append(f"left out {len(table) - len(rows):,} rows without a time or a subject{why}")
    used = [*named, *parts, *(column.name for column in chosen.values())]
    spare = [
        name
        for name in dated + counters
        if name not in used and chosen and (name in dated or counts_on(free[name].iloc[rows]))
    ]
    notes += [
        f"left out {name!r}, which also tells the time; `columns` can keep it"
        for name in spare
        if name not in from_index
    ]
    taken = [name for name in frame if name in used or name in spare]
    if timing.mask is not None:
        roles["mask"] = read_mask(frame, timing.mask, taken).take(rows)
    return Timeline(rows, roles, taken, _spacing(chosen, steps), notes)


def _with_index(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Label]]:
    """The table with the levels of its index as columns. Plain row numbers say nothing."""
    index, levels = frame.index, {}
    for place, name in enumerate(index.names):
        level = pd.Series(index.get_level_values(place))
        if name is None and index.nlevels == 2:
            is_subject = (place == 0) != holds_dates(pd.Series(index.get_level_values(0)))
            name = "subject" if is_subject else "time"
        elif name is None and (level.dtype.kind == "m" or holds_dates(level)):
            name = "time"
        if name is not None and name not in frame.columns:
            levels[name] = level
    table = frame.reset_index(drop=True)
    if levels:
        table = pd.concat([pd.DataFrame(levels), table], axis="columns")
    return table, list(levels)


def _by_levels(table: pd.DataFrame, levels: list[Label], timing: Timing) -> Timing:
    """An index of two levels has the subject and the time, unless both are times."""
    first, second = (is_time_name(name) or holds_dates(table[name]) for name in levels)
    if first and second:
        return timing
    subject, time = levels[::-1] if first else levels
    return timing._replace(subject=subject, time=time)


def _several(table: pd.DataFrame, given: Any) -> list[Label]:
    """The names in a list of columns, as opposed to a list of values."""
    is_short = isinstance(given, list | tuple) and len(given) < min(len(table), table.shape[1] + 1)
    return list(given) if is_short and all(name in table.columns for name in given) else []


def _column(table: pd.DataFrame, given: Any, name: str, frame: pd.DataFrame) -> pd.Series:
    if isinstance(given, str | int):
        if given not in table.columns:
            raise InputError(f"`{name}`: there is no column {given!r}, only {listing(table, 30)}")
        return table[given]
    if names := _several(table, given):
        calendar, parts = calendar_dates(table[names])
        if name == "time" and len(parts) == len(names):
            return calendar[0]
        return _joined(table[names])
    read_role(frame, given, name)  # It says what is wrong.
    column = pd.Series(given).reset_index(drop=True).infer_objects()
    is_own = column.name in table.columns and column.equals(table[column.name])
    return column if is_own else column.rename(f"<{name}>")


def _settled(
    given: dict[str, pd.Series],
    clocks: list[pd.Series],
    others: pd.DataFrame,
    timing: Timing,
    files: Any,
) -> tuple[dict[str, pd.Series], Steps | None]:
    """The columns of subjects, days and times, and the steps."""

    def explained_by(subjects: Iterable[pd.Series]) -> tuple[dict[str, pd.Series], Steps] | None:
        fits = []
        for column in subjects:
            with suppress(InputError):
                roles, steps = _with_time(given | {"subject": column}, clocks, timing)
                if steps and 2 * steps.breaks < len(others):
                    fits.append((roles, steps))
        return min(fits, key=lambda fit: fit[1].breaks, default=None)

    in_files = [] if files is None else [pd.Series(files, name=_FILE)]
    chosen = dict(given)
    named = [] if "subject" in given else named_subjects(others)
    if sure := [column for column in named if not may_be_counts(column)]:
        chosen["subject"] = sure[0]
    try:
        chosen, steps = _with_time(chosen, clocks, timing)
    except InputError as error:
        is_open = isinstance(error, RepeatedTimeError) and "subject" not in given
        if fit := explained_by([*groupings(others), *in_files] if is_open else named):
            return fit
        raise
    if "subject" not in chosen:
        # In a shuffled panel, only its subjects show that a column counts the time.
        if steps is None and clocks and (fit := explained_by(groupings(others))):
            return fit
        if steps is None and in_files:
            return chosen | {"subject": in_files[0]}, None
        ask_about_blocks(others, steps is not None)
    return chosen, steps


def _through_the_night(
    chosen: dict[str, pd.Series], steps: Steps, timing: Timing
) -> tuple[dict[str, pd.Series], Steps] | None:
    """A date and a time of day as one, if most days run on into the next, as a logger's do."""
    rest = {name: column for name, column in chosen.items() if name != "day"}
    halves = pd.concat([chosen["day"], chosen["time"]], axis="columns")
    if not holds_dates(chosen["day"]):
        return None
    fits, _ = _fits([rest | {"time": _joined(halves)}], timing)
    days = len(pd.DataFrame(chosen).drop(columns="time").drop_duplicates())
    return fits[0] if fits and fits[0][1].breaks < steps.breaks + (days - 1) / 2 else None


def _joined(columns: pd.DataFrame) -> pd.Series:
    first, *rest = (one.convert_dtypes().astype("string") for _, one in columns.items())
    return (first.str.cat(rest, " ") if rest else first).rename(", ".join(map(str, columns)))


def _with_time(
    chosen: dict[str, pd.Series], clocks: list[pd.Series], timing: Timing
) -> tuple[dict[str, pd.Series], Steps | None]:
    """The most even of the clocks. Where each repeats, one may count within another."""
    tries = [chosen] if "time" in chosen else [chosen | {"time": one} for one in clocks]
    fits, errors = _fits(tries, timing)
    if not fits and "day" not in chosen:
        pairs = [(day, chosen["time"]) for day in clocks] if "time" in chosen else None
        nested = [
            chosen | {"day": day, "time": time}
            for day, time in pairs or permutations(clocks, 2)
            if counts_within(day, time)
        ]
        repeats = any(isinstance(error, RepeatedTimeError) for _, error in errors)
        fits, closer = _fits(nested if repeats else [], timing)
        errors = closer + errors
    if fits:
        return min(fits, key=lambda fit: fit[1].breaks)
    for time, error in errors:
        # A column that is only named like a time may be a measurement, such as a reaction time.
        if "time" in chosen or holds_dates(time) or counts_on(time) or counts_on(time[::-1]):
            raise error
    return chosen, None


def _fits(
    tries: list[dict[str, pd.Series]], timing: Timing
) -> tuple[list[tuple[dict[str, pd.Series], Steps]], list[tuple[pd.Series, InputError]]]:
    fits, errors = [], []
    for chosen in tries:
        rows, codes = _known_rows(chosen, len(chosen["time"]), timing)
        try:
            if 2 * len(rows) <= len(chosen["time"]):
                raise InputError(f"most rows have no value in {listing(_names(chosen))}")
            how = codes["subject"], codes.get("day"), timing.step, timing.time_format
            fits.append((chosen, steps_of(chosen["time"].iloc[rows], *how)))
        except InputError as error:
            errors.append((chosen["time"], error))
    return fits, errors


def _names(chosen: Mapping[str, pd.Series]) -> list[Label]:
    return [column.name for column in chosen.values()]


def _known_rows(
    chosen: Mapping[str, pd.Series], length: int, timing: Timing
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The rows that have every role, and their codes, which do not depend on the rows' order."""
    known = np.ones(length, bool)
    for column in chosen.values():
        known &= column.notna().to_numpy()
    if timing.drop_repeats and "time" in chosen:
        repeats = pd.DataFrame(chosen).duplicated(keep=False).to_numpy() & known
        # More than a few repeats are a sign of subjects or days.
        known &= ~repeats | (repeats.mean() > _MOST_REPEATS)
    rows = np.flatnonzero(known)
    codes = {"subject": np.zeros(len(rows), np.intp)}
    if "subject" in chosen:
        codes["subject"] = pd.factorize(chosen["subject"].iloc[rows], sort=True)[0]
    if "day" in chosen and len(rows):
        days = chosen["day"].iloc[rows]
        ways = readings(days)
        codes["day"] = pd.factorize(ways[0].ticks if ways else days, sort=bool(ways))[0]
    return rows, codes


def _roles(
    chosen: Mapping[str, pd.Series], steps: Steps | None, length: int, timing: Timing
) -> tuple[np.ndarray, dict[str, Role]]:
    rows, codes = _known_rows(chosen, length, timing)
    order = np.lexsort((rows if steps is None else steps.numbers, codes["subject"]))
    items = {name: codes[name] for name in chosen if name == "day"}
    if "subject" in chosen:
        items["subject"] = chosen["subject"].to_numpy()[rows]
    if steps is not None:
        items["time"] = steps.numbers
    return rows[order], {name: Role.of(item[order]) for name, item in items.items()}


def _spacing(chosen: Mapping[str, pd.Series], steps: Steps | None) -> str:
    parts = []
    if steps is not None:
        parts.append(f"in the order of {chosen['time'].name!r}, in steps of {steps.unit}")
        if steps.absent:
            parts.append(f"steps without a row, which are gaps: {steps.absent:,}")
    if "day" in chosen:
        parts.append(f"no lag spans a change of {chosen['day'].name!r}")
    return "; ".join(parts)
