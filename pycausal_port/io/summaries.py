"""Whether a row of numbers holds statistics of other rows, and how likely that is by chance."""

import math
from decimal import Decimal

import numpy as np

# A coincidence that is less likely than this is none.
CERTAIN = 1e-5
# The share of a row's numbers that may be something else, such as a count under the row numbers.
_OTHERS, _WAYS = 0.25, 10
# The chance of a value more than its column's range outside it; squared beyond so many ranges.
_FAR, _VERY_FAR = 1e-3, 4
# The share by which a total may be out of date.
_STALE = 0.3
_FEWEST_ROWS, _MOST_ROWS = 5, 20_000


def chance_of_summary(columns: list[np.ndarray], rows: int, place: int) -> float | None:
    """That the row at `place` would match the first `rows` so well. None if it does not match."""
    filled = [column for column in columns if np.isfinite(column[place])]
    matched, kinds, misses = [], [], 0
    for column in filled:
        if found := _statistics_like(float(column[place]), column[:rows]):
            matched.append(column)
            kinds.append(found)
        elif (misses := misses + 1) > _OTHERS * len(filled):
            return None
    # A miss, or another statistic in each column, can come about in many more ways.
    is_mixed = bool(kinds) and not set.intersection(*kinds)
    return min(_chance(matched, rows, place) * _WAYS ** (misses + is_mixed * len(kinds)), 1)


def may_stand_out(columns: list[np.ndarray], place: int) -> bool:
    """In a long table, a row that is not far from the first ones is not worth a closer look."""
    if place <= _MOST_ROWS:
        return True
    sizes = [(abs(one[place]), np.fmax.reduce(np.abs(one[:_MOST_ROWS]))) for one in columns]
    return (
        2 * sum(size > 2 * largest for size, largest in sizes)
        >= sum(size > 0 for size, _ in sizes)
        > 0
    )


def subtotal(columns: list[np.ndarray]) -> int | None:
    """The first row that holds the sums of all before it, or of all after it; or nearly so."""
    if len(columns) < 2 or len(columns[0]) <= _FEWEST_ROWS:
        return None
    heads = np.nan_to_num([column[:_MOST_ROWS] for column in columns], nan=0, posinf=0, neginf=0)
    is_near = np.abs(heads.cumsum(axis=1) - 2 * heads) <= 0.5
    places = np.flatnonzero(is_near.sum(axis=0) >= 2)
    for place in places[places >= _FEWEST_ROWS][:_FEWEST_ROWS].tolist():
        if _holds_sums([column[: place + 1] for column in columns]):
            return place
    backwards = [column[::-1] for column in columns]
    if may_stand_out(backwards, len(columns[0]) - 1) and _holds_sums(backwards):
        return 0
    return len(columns[0]) - 1 if _ends_in_stale_sums(columns) else None


def _ends_in_stale_sums(columns: list[np.ndarray]) -> bool:
    """A total that was typed or pasted stays as it is when rows change."""
    filled = [one for one in columns if np.isfinite(one[-1])]
    return len(filled) > 1 and all(
        one[-1] > _FEWEST_ROWS * np.fmax.reduce(one[:-1][:_MOST_ROWS])
        and abs(np.nansum(one[:-1]) - one[-1]) < _STALE * one[-1]
        for one in filled
    )


def _holds_sums(columns: list[np.ndarray]) -> bool:
    """Whether the last row does."""
    filled = [one for one in columns if np.isfinite(one[-1]) and one[-1] != 0]
    matched = []
    for number, one in enumerate(filled, 1):
        if abs(np.nansum(one[:-1]) - one[-1]) <= _slack(one[-1]):
            matched.append(one)
        elif number - len(matched) > _OTHERS * len(filled):
            return False
    return _chance(matched, len(columns[0]) - 1, -1) < CERTAIN


def _slack(value: float) -> float:
    """How far rounding to the digits that it shows may have moved it."""
    exponent = int(Decimal(f"{value:.12g}").as_tuple().exponent)
    return 0.5000001 * 10.0 ** min(exponent, 0) + 1e-9 * abs(value)


def _statistics_like(value: float, column: np.ndarray) -> set[int]:
    """The places, in a fixed list of the column's statistics, of those that round to the value."""
    body, slack = column[np.isfinite(column)].astype(float, copy=False), _slack(value)
    if (count := len(body)) < 2:
        return set()
    total, low, high = body.sum(), body.min(), body.max()
    found = [total, total / count, count, len(column) - count, low, high, high - low]
    squares = max(body @ body - total**2 / count, 0)
    for variance in squares / (count - 1), squares / count:
        found += [variance, math.sqrt(variance), math.sqrt(variance / count)]
    # To count is much quicker than to sort, and mostly rules the quartiles out.
    below, above = (body < value - slack).sum(), (body > value + slack).sum()
    for share in 0.25, 0.5, 0.75:
        may_be = below <= share * count + 1 and above <= (1 - share) * count + 1
        found.append(np.quantile(body, share) if may_be else math.nan)
    return {place for place, one in enumerate(found) if abs(one - value) <= slack}


def _chance(columns: list[np.ndarray], rows: int, place: int) -> float:
    """That an observation would have these values. It is 1 if an earlier row has them all."""
    chance, alike = 1.0, np.ones(rows, bool)
    for column in columns:
        body, value = column[:rows], column[place]
        alike &= (near := np.abs(body - value) <= _slack(value))
        low, high = np.nanmin(body), np.nanmax(body)
        distinct = len(np.unique(body[:_MOST_ROWS]))
        if value == 0 or high == low:
            continue
        width, gap = 2 * _slack(value), max(low - value, value - high)
        if (distance := gap / (high - low)) > 1:
            # A match that rests on rounding says little, unless the digits are many.
            is_exact = abs(np.nansum(body) - value) <= 1e-9 * abs(value)
            rounded = 0 if is_exact else min(width / gap, 1) ** 4
            chance *= max(_FAR ** (1 + (distance > _VERY_FAR)), rounded)
        elif not near.any() or distinct > rows / 2:
            chance *= min(max(near.mean(), 4 * width / (high - low + width)), 1)
    return 1.0 if alike.any() else chance
