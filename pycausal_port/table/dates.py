"""Dates, times and step numbers, in the ways that people write them."""

import re
import unicodedata
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError

SECOND, HOUR, DAY = 10**6, 3600 * 10**6, 86_400 * 10**6
# How the months begin in English, German, French, Spanish, Italian, Dutch and Portuguese.
_MONTHS = [
    re.compile(start)
    for start in (
        *("jan|ene|gen", "fe[bv]", "mar|mrz|mrt|maa", "a[pvb]r", "ma[yi]|mei|mag", "jun|juin|giu"),
        *("jul|juil|lug", "aug|aou|ago", "se[pt]", "o[ckut]t", "nov", "d[ei][czs]"),
    )
]
_CLOCK = re.compile(
    r"(?<!\d)(\d{1,3}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?\s?m\b\.?)?"
    r"\s*(?:gmt|utc)?(?:([+-])(\d\d):?(\d\d)?\b)?"
)
# After a date in numbers: 14, 2 pm, 14h30, 14.30 and 14-30-00.
_CLOCK_WITHOUT_COLON = re.compile(
    r"(\d+[-./]\d+[-./]\d+)[ t_]+(\d\d?)(?:[-.h](\d\d))?(?:[-.](\d\d))?h?(\s*[ap]\.?\s?m\.?)?"
)
_DOTTED_CLOCK = re.compile(r"[0-2]?\d\.[0-5]\d\.[0-5]\d")
_MINUTES_AND_SECONDS = re.compile(r"\d\d?:\d\d[.,]\d+")
_YEAR = r"(?:1[5-9]|2[01])\d\d"
_PART_OF_YEAR = re.compile(
    rf"(?P<year>{_YEAR})\W*(?P<unit>[qwm])(?P<count>\d\d?)"
    rf"|(?P<unit_>[qw])(?P<count_>\d\d?)\W+(?P<year_>{_YEAR})"
)
_COMPACT = re.compile(rf"({_YEAR})(0[1-9]|1[0-2])([0-3]\d)?(?:t?([0-2]\d)(\d\d)?(\d\d)?z?)?")
_COMPACT_YEAR_LAST = re.compile(rf"([0-3]?\d)([0-3]\d)({_YEAR})")
_DAY_AND_MONTH = re.compile(r"\d\d?\.\s?\d\d?\.|\D*[a-z]{3}\D*\d\d?\D*|\d\d?\D*[a-z]{3}\D*")
_DURATION = re.compile(r"-?\d+ days?,? \+?\d\d?:\d\d:\d\d(?:\.\d+)?")
_DAY_OF_YEAR = re.compile(rf"({_YEAR})-(\d{{3}})")
_NUMBERED = re.compile(r"(\D*?)(\d+(?:\.\d+)?)(\D*)")
_LAST_YEAR_OF_TWO_DIGITS = 68


class Times(NamedTuple):
    """Step numbers, or if `is_dated` the microseconds on the wall clock, `offsets` ahead of UTC.

    A reading `is_rare` if it needs evidence: two digits as a year in front, or no year at all.
    """

    ticks: np.ndarray
    is_dated: bool = False
    offsets: np.ndarray | None = None
    is_rare: bool = False


def readings(column: pd.Series, time_format: str | None = None) -> list[Times]:
    """Each way to read a column without gaps as times. Day, month and year may be swapped."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "M":
        return [_of_stamps(column)]
    if column.dtype.kind == "m":
        return [Times(column.dt.total_seconds().to_numpy(float))]
    if time_format is not None:
        return [_in_format(column, time_format)]
    if column.dtype.kind in "fiu":
        return _of_numbers(column.to_numpy(float))
    codes, cells = pd.factorize(column.astype(str))
    found = _of_text([_plain(cell) for cell in cells.tolist()])
    if not found and getattr(column.dtype, "ordered", False):
        return [Times(column.cat.codes.to_numpy(float))]
    return [
        Times(ticks[codes], is_dated, None if offsets is None else offsets[codes], is_rare)
        for ticks, is_dated, offsets, is_rare in found
    ]


def _of_stamps(column: pd.Series) -> Times:
    wall = column.dt.tz_localize(None).to_numpy("M8[us]").view(np.int64)
    if column.dt.tz is None:
        return Times(wall, True)
    return Times(wall, True, wall - column.dt.tz_convert(None).to_numpy("M8[us]").view(np.int64))


def _in_format(column: pd.Series, time_format: str) -> Times:
    text = (column.astype(np.int64) if column.dtype.kind == "f" else column).astype(str)
    try:
        stamps = pd.to_datetime(text, format=time_format, errors="coerce", utc="%z" in time_format)
    except (ValueError, TypeError, re.error) as error:
        raise InputError(f"`time_format`: {error}") from None
    if stamps.hasnans:
        cell = text[stamps.isna()].iloc[0]
        raise InputError(f"`time_format`: {cell!r} is not written as {time_format!r}")
    return _of_stamps(stamps)


def _of_numbers(numbers: np.ndarray) -> list[Times]:
    """Numbers such as 202103, 20210305 and 5032021 are dates."""
    if not np.isfinite(numbers).all():
        return []
    for form in _COMPACT, _COMPACT_YEAR_LAST:
        if len(numbers) and form.fullmatch(f"{numbers[0]:.0f}") and not (numbers % 1).any():
            digits = pd.Series(numbers.astype(np.int64)).astype(str)
            if digits.str.fullmatch(form.pattern).all() and (found := readings(digits)):
                return found
    return [Times(numbers)]


def _plain(cell: str) -> str:
    if not cell.isascii():
        cell = "".join(
            c for c in unicodedata.normalize("NFKD", cell) if not unicodedata.combining(c)
        )
    return cell.strip().lower()


def _of_text(cells: list[str]) -> list[Times]:
    if all(map(_DURATION.fullmatch, cells)):
        return [Times(pd.to_timedelta(cells).total_seconds().to_numpy())]
    spelt = cells
    if all(map(_COMPACT_YEAR_LAST.fullmatch, cells)) and not all(map(_COMPACT.fullmatch, cells)):
        spelt = [_COMPACT_YEAR_LAST.sub(r"\1/\2/\3", cell) for cell in cells]
    days, clocks, offsets = zip(*map(_split, spelt), strict=True)
    codes, distinct = pd.factorize(np.array(days, object))
    if distinct.tolist() == [""]:
        return [Times(np.array(clocks) / SECOND)]
    zone = None if None in offsets else np.array(offsets)
    ways = _calendar_days(distinct.tolist())
    dated = [Times(one[codes] + clocks, True, zone, is_rare) for one, is_rare in ways]
    if not dated and all(map(_DOTTED_CLOCK.fullmatch, cells)):
        return _of_text([cell.replace(".", ":") for cell in cells])
    return dated or _numbered(cells)


def _split(cell: str) -> tuple[str, int, int | None]:
    """The date as text, the time of day, and its offset from UTC."""
    if compact := _COMPACT.fullmatch(cell):
        year, month, day, *clock = compact.groups()
        seconds = sum(int(n or 0) * size for n, size in zip(clock, (3600, 60, 1), strict=True))
        return f"{year}-{month}-{day or 1}", seconds * SECOND, None
    if bare := _CLOCK_WITHOUT_COLON.fullmatch(cell):
        cell = f"{bare[1]} {bare[2]}:{bare[3] or '00'}:{bare[4] or '00'}{bare[5] or ''}"
    elif _MINUTES_AND_SECONDS.fullmatch(cell):
        cell = f"0:{cell}" if cell[2] == ":" else f"0:0{cell}"
    if not (found := _CLOCK.search(cell)):
        return cell or "?", 0, None
    hour, minute, second, half, sign, zone_hours, zone_minutes = found.groups()
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    ticks = round(
        (3600 * hours + 60 * int(minute) + float((second or "0").replace(",", "."))) * 1e6
    )
    offset = int(f"{sign}1") * (int(zone_hours) * 60 + int(zone_minutes or 0)) if sign else None
    rest = (cell[: found.start()] + " " + cell[found.end() :]).strip()
    return rest, ticks, None if offset is None else offset * 60 * SECOND


def _calendar_days(cells: list[str]) -> list[tuple[np.ndarray, bool]]:
    """Each reading, and whether it is rare."""
    orders = ["dmy", "mdy"]
    if re.search(r"\d\.\s?\d+\.", cells[0]):
        orders = ["dmy"]
    elif re.search(r"\d\d-\d\d-\d\d", cells[0]):
        orders.append("ymd")
    found = [days for order in orders if (days := _in_order(cells, order)) is not None]
    for order in "mdy", "ymd":
        if not found and (days := _in_order(cells, order)) is not None:
            found = [days]
    rare = [_in_order(cells, "ymd"), _without_year(cells)]
    ways = {days.tobytes(): (days, True) for days in rare if days is not None}
    ways |= {days.tobytes(): (days, False) for days in found}
    return sorted(ways.values(), key=lambda way: way[1])


def _without_year(cells: list[str]) -> np.ndarray | None:
    """Such as 5 Mar and 05.03., in a leap year only if they need one."""
    if all(map(_DAY_AND_MONTH.fullmatch, cells)):
        for year in 2001, 2000:
            if (days := _in_order([f"{cell} {year}" for cell in cells], "dmy")) is not None:
                return days
    return None


def _in_order(cells: list[str], order: str) -> np.ndarray | None:
    try:
        return np.array([_day(cell, order) for cell in cells], "M8[us]").view(np.int64)
    except ValueError:
        return None


@lru_cache(maxsize=256)
def month_named(word: str) -> int | None:
    return next((n for n, month in enumerate(_MONTHS, 1) if month.match(_plain(word))), None)


def _day(cell: str, order: str) -> date:
    """`order` settles what neither a month's name nor a year of four digits does."""
    if (ordinal := _DAY_OF_YEAR.fullmatch(cell)) and int(ordinal[2]):
        day = date.fromordinal(date(int(ordinal[1]), 1, 1).toordinal() + int(ordinal[2]) - 1)
        if day.year != int(ordinal[1]):
            raise ValueError(cell)
        return day
    if part := _PART_OF_YEAR.fullmatch(cell):
        year, count = (int(part[name] or part[f"{name}_"]) for name in ("year", "count"))
        if (unit := part["unit"] or part["unit_"]) == "w":
            return date.fromisocalendar(year, count, 1)
        return date(year, 3 * count - 2 if unit == "q" else count, 1)
    numbers, words = re.findall(r"\d+", cell), re.findall(r"[a-z]{3,}", cell)
    named = [month for word in words if (month := month_named(word))]
    has_full_year = any(len(number) == 4 for number in numbers)
    if any(len(number) not in (1, 2, 4) for number in numbers):
        raise ValueError(cell)
    if named and len(numbers) in (1, 2):
        # The last such word, since "mardi" and "martes" are days of the week.
        numbers.sort(key=len)
        numbers.insert(-1, str(named[-1]))
        order = "dmy"[-len(numbers) :]
    elif len(numbers) == 2 and has_full_year and not words:
        numbers, order = sorted(numbers, key=len), "my"
    elif numbers and len(numbers[0]) == 4:
        order = "ymd"
    parts = dict(zip(order, numbers, strict=True))
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        year += 2000 if year <= _LAST_YEAR_OF_TWO_DIGITS else 1900
    elif len(parts["y"]) != 4:
        raise ValueError(cell)
    return date(year, int(parts["m"]), int(parts.get("d", 1)))


def _numbered(cells: list[str]) -> list[Times]:
    """Such as "Day 1", "Day 2": one number in the same words."""
    parts = [found.groups() for cell in cells if (found := _NUMBERED.fullmatch(cell))]
    if len(parts) < len(cells) or len({(before, after) for before, _, after in parts}) > 1:
        return []
    return [Times(np.array([float(number) for _, number, _ in parts]))]
