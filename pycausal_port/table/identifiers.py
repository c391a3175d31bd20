"""Columns that name or number the rows, and so are not variables."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from .dates import readings

MAY_BE_MEASURED = "whole numbers that never repeat, as those of rows would"
_SURE_NAME = re.compile(
    r"(?i:(.*[ _.-])?id|id[ _.-].*|(subject|participant|patient|respondent|case)id"
    r"|row[ _.]?(names?|num(ber)?)?|unnamed: 0)|.*[a-z](ID|Id)"
)
# These may also be a school subject, or a count of cases.
_LIKELY_NAME = re.compile(r"subject|participant|patient|respondent|case", re.IGNORECASE)
_COUNTER = re.compile(r"n|no\.?|nr\.?|num(ber)?|index|idx|obs|#|(?-i:X)|\.\.\.1", re.IGNORECASE)
# Doses and ages may count from 0 or 1 too, and then only the name tells.
_SCALE = re.compile(
    r"(?<![^\W_])([aâ]ge|alter|edad|et[aà]|idade|leeftijd|dos(e|is|age)|years?|jahr|ann[eé]e|a[nñ]n?o"
    r"|temp(erature?)?)(?![^\W_])",
    re.IGNORECASE,
)
_MOST_STEPS, _YEARS = 200, range(1500, 2100)
# A number with any separators, and perhaps a currency, a bound or a unit: "< 1,5 kg".
_NUMBER = r"(\d+([.,' ]\d{3})*([.,]\d+)?|[.,]\d+)([eE][+-]?\d+)?"
_MEASUREMENT = re.compile(
    rf"[\s(<>≤≥~$€£+-]*{_NUMBER}[\s)*]*(%|(?![A-Z]$|st|nd|rd|th)[^\W\d]{{1,3}}| \S{{1,6}})?\s*"
)
_NUMBERED = r"^(\D+)\d\d?$"
LEAST_YEAR_MONTH_DAY = 15_000_101
_LEAST_ROWS, _FIRST_ROWS = 5, 20
# Whole numbers that would tie this often by chance, and never do, were handed out.
_EXPECTED_TIES = 10
# So many dates or people, each in several rows, may be waves or groups.
_MOST_GROUPS = 10
# Names and remarks are alike in at most this share of the rows.
_ALIKE = 0.1


def is_identifier_name(name: object) -> bool:
    return bool(_SURE_NAME.fullmatch(str(name)) or _LIKELY_NAME.fullmatch(str(name)))


def looks_measured(cell: str) -> bool:
    return bool(_MEASUREMENT.fullmatch(cell))


def identifier_kind(column: pd.Series, names: Collection[object]) -> str | None:
    """What the column holds if it is no variable, or MAY_BE_MEASURED if that does not show.

    `names` are those of the table's columns, in their order.
    """
    if column.dtype.kind in "bm":
        return None
    if (
        column.dtype.kind == "f"
        and (np.modf(column.array[: _FIRST_ROWS**2].to_numpy(float, na_value=0))[0]).any()
    ):
        return None
    values = column.head(_FIRST_ROWS**3).dropna()
    # The first rows are enough to tell most dates and text, and what is plainly no identifier.
    if len(values) < _FIRST_ROWS**2 or is_identifier_name(column.name):
        values = column.dropna()
    if column.dtype.kind == "M" or _are_dates(values):
        return "dates" if has_many_values(column) else None
    if len(values) < _LEAST_ROWS:
        return None
    if column.dtype.kind in "iuf":
        head = values.head(_FIRST_ROWS**2)
        if not is_identifier_name(column.name) and head.nunique() < (1 - _ALIKE) * len(head):
            return None
        return _kind_of_numbers(column.dropna(), column.name == next(iter(names)))
    if values.head(_FIRST_ROWS**2).isin(names).mean() > 0.5:
        return None
    head = values.head(_FIRST_ROWS**3)
    is_distinct = head.nunique() >= (1 - _ALIKE) * len(head)
    return "identifiers" if is_distinct or _names_groups(values) else None


def has_many_values(column: pd.Series) -> bool:
    """More than waves or groups would have."""
    few = min(_MOST_GROUPS, column.count() / 3)
    return column.head(_FIRST_ROWS**2).nunique() > few or column.nunique() > few


def _are_dates(cells: pd.Series) -> bool:
    if (first := cells.head(_FIRST_ROWS)).empty:
        return False
    if cells.dtype.kind in "fiu":
        return first.min() >= LEAST_YEAR_MONTH_DAY and any(one.is_dated for one in readings(first))
    if not any(times.is_dated for times in readings(first.astype(str))):
        return False
    # "Marker 3" and "Set 12" begin as months do, but dates would go on to another word.
    words = cells.head(_FIRST_ROWS**2).astype(str).str.extract(_NUMBERED, expand=False)
    return words.hasnans or words.nunique() > 1


def _names_groups(values: pd.Series) -> bool:
    """Whether its name says so, and for a name with other meanings its values too."""
    if not is_identifier_name(values.name):
        return False
    counts = values.value_counts()
    in_blocks = (values != values.shift()).sum() == len(counts) <= len(values) / 2
    is_even = counts.min() == counts.max() > 1
    if _SURE_NAME.fullmatch(name := str(values.name)):
        # A few values all over the table are a scale, such as `party_id`, or a treatment's codes.
        is_scale = len(counts) <= min(_MOST_GROUPS, len(values) / 3) and not (in_blocks or is_even)
        of_people = name.lower() == "id" or _LIKELY_NAME.search(name)
        return len(counts) > 2 and bool(of_people or not is_scale)
    are_many = values.dtype.kind == "O" and len(counts) > _MOST_GROUPS
    return are_many or (len(counts) >= _LEAST_ROWS and (in_blocks or is_even))


def _kind_of_numbers(values: pd.Series, is_first: bool) -> str | None:
    is_named = is_identifier_name(values.name)
    numbers = values.to_numpy(float)
    if not np.isfinite(numbers).all() or (values.dtype.kind == "f" and (numbers % 1).any()):
        return None
    steps, span, count = np.diff(numbers), np.ptp(numbers) + 1, len(numbers)
    name, least = str(values.name), numbers.min()
    counts = max(np.mean(steps == 1), np.mean(steps == -1)) > 0.9
    if not counts:
        if _names_groups(values):
            return "identifiers"
        is_crowded = span == count > 2 * _LEAST_ROWS or count**2 > 2 * _EXPECTED_TIES * span
        if not (is_crowded or (is_first and is_named)) or not values.is_unique:
            return None
    # Numbers are handed out from 0, 1, 101 or the like. Ages and years begin anywhere.
    is_scale = count <= _MOST_STEPS and (least % 100 > 1 or int(least) in _YEARS)
    is_placed = (is_first and not is_scale) or (counts and least == 1)
    if (
        is_named
        or ((counts or is_first) and _COUNTER.fullmatch(name))
        or (is_placed and not _SCALE.search(name))
    ):
        return "row numbers" if counts else "identifiers"
    return MAY_BE_MEASURED
