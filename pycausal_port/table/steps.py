"""From each row's time to its step. Months, working days and clock changes are even steps."""

from bisect import bisect
from collections.abc import Iterator
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from .dates import DAY, HOUR, SECOND, Times, readings

# A time may be off by this share of a step, and this share of the times by more.
_SLACK, _STRAYS = 0.25, 0.1
# At least this share of the intervals must be one step long.
_SINGLE_STEPS = 0.2
_WEEKS_TO_SHOW_DAYS_OFF = 3
# The rows follow one reading of their dates if this much larger a share of them is in its order.
_CLEARLY = 0.5
# One zone for each common rule of summer time.
_ZONES = (
    *("Europe/Berlin", "Europe/London", "Europe/Helsinki"),
    *("America/New_York", "Australia/Sydney", "Pacific/Auckland"),
)
_UNITS = {"week": 7 * DAY, "day": DAY, "hour": HOUR, "minute": 60 * SECOND, "second": SECOND}
_TWO_PARTS = r"\s*\d\d?[-/]\d\d?\s*"
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


class RepeatedTimeError(InputError):
    """Two rows of one subject are at the same time."""


class Steps(NamedTuple):
    """Each row's step, a step in words, and how many steps within the series have no row."""

    numbers: np.ndarray
    unit: str
    absent: int
    breaks: int


class _Scale(NamedTuple):
    ticks: np.ndarray
    unit: str = ""


def steps_of(
    column: pd.Series,
    subjects: np.ndarray,
    days: np.ndarray | None = None,
    step: Any = None,
    time_format: str | None = None,
) -> Steps:
    """`subjects` and `days` are codes, the days' in their order. The column has no gaps."""
    name, ways = column.name, readings(column, time_format)
    if not ways and column.astype(str).str.fullmatch(_TWO_PARTS).all():
        cell = str(column.iloc[0]).strip()
        sign = "/" if "/" in cell else "-"
        raise InputError(
            f"`time`: {cell!r} in column {name!r} could be a month with its year, or a day with "
            f"its month in either order; give `time_format`, such as %m{sign}%y or %m{sign}%d"
        )
    if not ways:
        raise InputError(
            f"`time`: column {name!r} does not hold dates, times or step numbers in one spelling "
            f"(it has {_stranger(column)!r}); `time_format` can give it, such as %d.%m.%Y"
        )
    runs = subjects if days is None else subjects * (days.max() + 1) + days
    found = [_best(times, subjects, runs, step) for times in ways]
    if len(found := _likely(column, ways, found)) > 1:
        even = [steps for steps in found if steps and not steps.breaks]
        if len({(steps.numbers.tobytes(), steps.unit) for steps in even}) != 1:
            _refuse_repeats(column, runs)
            raise InputError(
                f"`time`: day and month could be swapped in column {name!r}, or the year, as in "
                f"{column.iloc[len(column) // 2]!r}; give `time_format`, such as %d/%m/%Y or "
                "%m/%d/%Y"
            )
        found = [even[0]]
    if (steps := found[0]) is None:
        _refuse_repeats(column, runs)
        cause = "has no one step" if step is None else f"is closer than {step!r} in places"
        raise InputError(
            f"`time`: the spacing of column {name!r} {cause}; give `step`, such as 1D or 3h, or "
            "step='row' to count each row as one step"
        )
    return steps


def _likely(column: pd.Series, ways: list[Times], found: list[Steps | None]) -> list[Steps | None]:
    """A rare reading counts if the rows follow it, or if it alone is free of gaps."""
    usual = [i for i, times in enumerate(ways) if not times.is_rare]
    if len(usual) in (0, len(ways)):
        return found
    shares = [_share_in_order(times.ticks) for times in ways]
    usual_share = max(shares[i] for i in usual)
    if followed := [found[i] for i, share in enumerate(shares) if share > usual_share + _CLEARLY]:
        text = column.astype(str)
        # Sorting the text of any dates puts them in the order of a reading with the year first.
        is_sorted = text.is_monotonic_increasing or text.is_monotonic_decreasing
        return found if is_sorted else followed
    is_even = [bool(steps and not steps.breaks) for steps in found]
    is_open = usual_share < _CLEARLY and any(is_even) and not any(is_even[i] for i in usual)
    return found if is_open else [found[i] for i in usual]


def _share_in_order(ticks: np.ndarray) -> float:
    """How often a change of time from row to row is to the next or the last."""
    moves = np.abs(np.diff(np.unique(ticks, return_inverse=True)[1]))
    return float((moves == 1).sum() / max((moves > 0).sum(), 1))


def _stranger(column: pd.Series) -> Any:
    """A cell that spoils the reading of the others."""
    if not readings(column.iloc[:1]):
        return column.iloc[0]
    spoilt = bisect(range(1, len(column)), False, key=lambda end: not readings(column.iloc[:end]))
    return column.iloc[spoilt]


def _refuse_repeats(column: pd.Series, runs: np.ndarray) -> None:
    repeats = pd.DataFrame({"run": runs, "time": column.to_numpy()}).duplicated().to_numpy()
    if repeats.any():
        raise RepeatedTimeError(
            f"`time`: column {column.name!r} has {str(column[repeats].iloc[0])!r} more than once "
            f"({repeats.sum():,} rows repeat a time); name the column of people or runs with "
            "`subject`, that of days with `day`, or leave those times out with drop_repeats=True"
        )


def _best(times: Times, subjects: np.ndarray, runs: np.ndarray, step: Any) -> Steps | None:
    """On the scale that leaves the fewest breaks. The first wins a tie."""
    best = None
    for scale, size in _scales(times, runs, step):
        steps = _counted(scale, size, subjects, runs)
        if steps and (best is None or steps.breaks < best.breaks):
            best = steps
        if best and not best.breaks:
            break
    return best


def _scales(times: Times, runs: np.ndarray, step: Any) -> Iterator[tuple[_Scale, float | None]]:
    """Ways to measure the time, each with the size of a step if that was given."""
    elapsed = times.ticks if times.offsets is None else times.ticks - times.offsets
    if step == "row":
        ranks = pd.Series(elapsed).groupby(runs).rank(method="first").to_numpy()
        yield _Scale(ranks, "row"), 1
    elif not times.is_dated:
        if step is not None and not (isinstance(step, Real) and 0 < float(step) < np.inf):
            raise InputError(f"`step` must be a positive number for step numbers, not {step!r}")
        yield _Scale(elapsed), None if step is None else float(step)
    elif step in _MONTHS_IN:
        yield _months(times), _MONTHS_IN[step]
    elif step is not None:
        size = _duration(step)
        yield (_Scale(elapsed, "time"), size) if size % DAY else (_days(times), size // DAY)
    else:
        yield from ((scale, None) for scale in _usual_scales(times, elapsed, runs))


def _usual_scales(times: Times, elapsed: np.ndarray, runs: np.ndarray) -> Iterator[_Scale]:
    intervals = _intervals(elapsed, runs)[1]
    typical = np.median(intervals) if len(intervals) else 0
    if typical > 29 * DAY:
        yield _months(times)
    yield _Scale(elapsed, "time")
    if typical > DAY / 2:
        days = _days(times)
        yield days
        dates = days.ticks.astype("M8[D]")
        worked = np.bincount((days.ticks + 3) % 7, minlength=7) > 0
        if 4 <= worked.sum() < 7 and np.ptp(days.ticks) >= 7 * _WEEKS_TO_SHOW_DAYS_OFF:
            yield _Scale(np.busday_count(dates.min(), dates, worked.tolist()), "working day")
    elif times.offsets is not None:
        yield _Scale(times.ticks, "time")
    elif 0 < typical <= HOUR:
        yield from _in_zones(times.ticks, runs)


def _months(times: Times) -> _Scale:
    return _Scale(times.ticks.astype("M8[us]").astype("M8[M]").view(np.int64), "month")


def _days(times: Times) -> _Scale:
    return _Scale(times.ticks // DAY, "day")


def _in_zones(wall: np.ndarray, runs: np.ndarray) -> Iterator[_Scale]:
    """Clock times without a zone. Only the rows' order tells the repeated hour's two apart."""
    oldest_first = np.median(np.diff(wall)) > 0
    pairs = pd.DataFrame({"run": runs, "wall": wall})
    is_summer = ~pairs.duplicated(keep="first" if oldest_first else "last").to_numpy()
    clock = pd.DatetimeIndex(wall.astype("M8[us]"))
    for zone in _ZONES:
        local = clock.tz_localize(zone, ambiguous=is_summer, nonexistent="NaT")
        if not local.hasnans:
            yield _Scale(local.tz_convert(None).to_numpy("M8[us]").view(np.int64), "time")


def _duration(step: Any) -> int:
    try:
        size = _UNITS.get(step) or pd.Timedelta(step) // pd.Timedelta(microseconds=1)
    except (ValueError, TypeError):
        size = 0
    if isinstance(step, Real) or not size > 0:
        raise InputError(
            f"`step` must be a duration such as 1D, 3h or 15min, or month, quarter, year or row, "
            f"not {step!r}"
        )
    return size


def _intervals(ticks: np.ndarray, runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows in order, and the time from each to the next of its run."""
    order = np.lexsort((ticks, runs))
    return order, np.diff(ticks[order])[np.diff(runs[order]) == 0]


def _counted(
    scale: _Scale, size: float | None, subjects: np.ndarray, runs: np.ndarray
) -> Steps | None:
    order, intervals = _intervals(scale.ticks, runs)
    if not len(intervals) or not intervals.all():
        return None
    if size is None:
        short = np.quantile(intervals, _SINGLE_STEPS, method="lower")
        size = float(np.median(intervals[intervals < 1.5 * short]))
        if np.mean(np.abs(intervals / size - np.rint(intervals / size)) > _SLACK) > _STRAYS:
            return None
    counts = np.rint(intervals / size)
    if counts.min() < 1 or counts.sum() > 2**53:
        return None
    # Each run begins where its time says, so that runs share the phase of a season.
    place = (scale.ticks[order] - scale.ticks.min()) / size
    is_first = np.diff(runs[order], prepend=-1) != 0
    run, moved = np.cumsum(is_first) - 1, np.zeros(len(order))
    moved[~is_first] = counts
    moved = np.cumsum(moved)
    ordered = (moved + (np.rint(place) - moved)[is_first][run]).astype(np.int64)
    same_subject = np.diff(subjects[order]) == 0
    if (np.diff(ordered)[same_subject] <= 0).any():  # The count begins again each day.
        first_run = np.maximum.accumulate(np.where(np.append(False, same_subject), 0, run))
        ordered += (run - first_run) * (ordered.max() + 1)
    numbers = np.empty_like(ordered)
    numbers[order] = ordered
    absent, breaks = int(counts.sum()) - len(counts), int((counts > 1).sum())
    return Steps(numbers, _in_words(size, scale.unit), absent, breaks)


def _in_words(size: float, unit: str) -> str:
    if unit == "time":
        unit = next((name for name, one in _UNITS.items() if size >= 0.95 * one), "second")
        size /= _UNITS[unit]
    return f"{size:.3g} {unit}{'s' * (bool(unit) and f'{size:.3g}' != '1')}".strip()
