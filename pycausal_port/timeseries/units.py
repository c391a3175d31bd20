"""Changes of unit: from one step on, a series' values and their moves grow by the same factor."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from .layout import Layout
from .noise import last_seen, mean_of, moves_of, ratio
from .stretches import Stretch, Sums

# Rows on each side of a change: to notice it, and at the least.
_WINDOW, _LEAST_ROWS = 12, 5
# In standard errors.
_CLEAR, _LIKELY, _AGREEING = 4.0, 2.0, 3.5
# Logarithms of factors. A real event seldom scales a series by a large one.
_LEAST, _LARGE = np.log(1.5), np.log(7)
# More changes than this in a subject's series are its rhythm, such as day and night.
_MOST_CHANGES = 6
# A share of the subjects.
_MANY = 0.25


class Units(NamedTuple):
    """From each of `rows` to its subject's end, the series are larger by its `factors`.

    Dividing each cell by its `divisors` undoes that, and brings the subjects to one unit.
    """

    rows: np.ndarray
    factors: np.ndarray
    divisors: np.ndarray

    def jumps(
        self, chosen: np.ndarray, values: np.ndarray, logged: np.ndarray | None, layout: Layout
    ) -> np.ndarray:
        """What the `chosen` changes did to the level of these series, which are now converted."""
        rows, factors = self.rows[chosen], self.factors[chosen]
        levels = Sums(values, layout).after(rows, _WINDOW).mean
        sizes = levels * (factors - 1) / np.maximum(factors, 1)
        if logged is not None:
            sizes = np.where(logged, np.log(factors), sizes)
        return _onwards(rows, sizes, layout)


def units_of(values: np.ndarray, whole: np.ndarray, layout: Layout) -> Units | None:
    """None if each series has one unit throughout. `whole` also has the cells that are masked."""
    sizes, moves = _logarithms(values), _logarithms(moves_of(values, layout))
    rows, powers = _changes(sizes, moves, layout)
    totals = _onwards(rows, powers, layout)
    own = np.zeros((1, values.shape[1]))
    if len(layout.starts) > 1:
        moves[rows] = np.nan
        own = _subjects_powers(Sums(sizes - totals, layout), Sums(moves - totals, layout), layout)
        # Around zero, values are only as large as their noise, and are no further evidence.
        has_signs = (values < 0).any(axis=0) & (values > 0).any(axis=0)
        own *= ~has_signs | (np.abs(own) > _LARGE)
    if not len(rows) and not own.any():
        return None
    # Masked cells just before a change may have either unit, and still serve as the past of others.
    later, last = Sums(sizes, layout).after(rows, _WINDOW).mean, last_seen(values, layout)
    for row, power, level in zip(rows, powers, later, strict=True):
        first = max(last[row].min() + 1, layout.starts[layout.subjects[row]])
        is_later = ratio(level - _logarithms(whole[first:row]), power) < 0.5
        totals[first:row] += power * is_later * (np.arange(first, row)[:, None] > last[row])
    return Units(rows, np.exp(powers), np.exp(totals + own[layout.subjects]))


def _changes(sizes: np.ndarray, moves: np.ndarray, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """The rows at which units change, and for each series the logarithm of the factor, or 0."""
    rises = moves_of(sizes, layout)
    rows, scores = _sudden_changes(sizes, rises, layout)
    sums = Sums(rises, layout), Sums(moves, layout)
    jitter = mean_of(moves_of(moves, layout) ** 2)
    is_rhythm = np.zeros((len(layout.starts), sizes.shape[1]), bool)
    while True:
        powers, subjects = _powers_at(rows, *sums, jitter), layout.subjects[rows]
        counts = np.zeros(is_rhythm.shape)
        np.add.at(counts, subjects, powers != 0)
        is_rhythm |= counts > _MOST_CHANGES
        powers[is_rhythm[subjects]] = 0
        if not (fails := ~powers.any(axis=1)).any():
            return _with_followers(rows, powers, rises, layout)
        # The clearer of two neighbours is tried again, on the longer stretch that the other leaves.
        rivals = np.pad(np.where(fails, scores, np.inf), 1, constant_values=np.inf)
        kept = ~fails | (scores > np.minimum(rivals[:-2], rivals[2:]))
        kept &= ~fails | (scores >= maximum_filter1d(scores * fails, 3))
        rows, scores = rows[kept], scores[kept]


def _with_followers(
    rows: np.ndarray, powers: np.ndarray, rises: np.ndarray, layout: Layout
) -> tuple[np.ndarray, np.ndarray]:
    """A change that many subjects show at one step also holds for the others who rise with it."""
    steps, counts = np.unique(layout.steps[rows], return_counts=True)
    changes = np.zeros(rises.shape)
    changes[rows] = powers
    for step in steps[counts > max(_MANY * len(layout.starts), 1)]:
        common = np.median(powers[layout.steps[rows] == step], axis=0)
        at = layout.steps == step
        follows = (changes[at] == 0) & (ratio(rises[at], common) > 0.5)
        changes[at] += follows * common
    rows = np.flatnonzero(changes.any(axis=1))
    return rows, changes[rows]


def _sudden_changes(
    sizes: np.ndarray, rises: np.ndarray, layout: Layout
) -> tuple[np.ndarray, np.ndarray]:
    """The rows at which some series' size changes, mostly within one step, and how clearly."""
    rows, levels = np.arange(len(sizes)), Sums(sizes, layout)
    change, error = levels.up_to(last_seen(sizes, layout), _WINDOW).to(levels.after(rows, _WINDOW))
    clarity = np.abs(change) / error
    counts = (np.abs(change) > _LEAST) & (clarity > _CLEAR) & (ratio(rises, change) > 0.5)
    scores = (np.log1p(clarity) * counts).sum(axis=1)
    peaks = (scores > 0) & (scores == maximum_filter1d(scores, 2 * _LEAST_ROWS - 1))
    return rows[peaks], scores[peaks]


def _powers_at(rows: np.ndarray, rises: Sums, moves: Sums, jitter: np.ndarray) -> np.ndarray:
    """`jitter` is the mean square by which the logarithm of a move differs from the last."""
    back, ahead = np.diff(rows, prepend=0) - 1, np.diff(rows, append=len(moves.ends))
    before, after = moves.before(rows, back), moves.after(rows, ahead, 1)
    by_moves, moves_error = before.to(after)
    # Moves that swell and ebb, as a river's do, hold less evidence than their number says.
    moves_error *= np.sqrt(np.maximum(ratio(4 * before.spread_with(after) ** 2, jitter) - 1, 1))
    # Only the step itself shows the level's factor, since a trend or season changes it too.
    step, (back, ahead) = rises.after(rows, 1), np.minimum(_WINDOW, [back, ahead])
    error = rises.before(rows, back).spread_with(rises.after(rows, ahead, 1))
    by_level = np.where(step.rows, step.mean, by_moves)
    powers, found = _agreed(by_moves, moves_error, by_level, error)
    return powers * found


def _subjects_powers(sizes: Sums, moves: Sums, layout: Layout) -> np.ndarray:
    """Each subject beside the middle one, which is found for each series by its moves."""
    stretches = [one.after(layout.starts, len(layout.steps)) for one in (moves, sizes)]
    is_long = stretches[0].rows >= _LEAST_ROWS
    order = np.argsort(np.where(is_long, stretches[0].mean, np.inf), axis=0, kind="stable")
    middle = np.take_along_axis(order, is_long.sum(axis=0, keepdims=True) // 2, 0)
    by_moves, by_level = (
        Stretch(*(np.take_along_axis(part, middle, 0) for part in one)).to(one) for one in stretches
    )
    powers, found = _agreed(*by_moves, *by_level)
    # Where many subjects have a scale of their own, as shops do, so have the rest.
    return powers * (found | (found.sum(axis=0) > max(_MANY * len(found), 1)))


def _agreed(
    by_moves: np.ndarray,
    moves_error: np.ndarray,
    by_level: np.ndarray,
    level_error: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The logarithm of each factor, and whether both the moves and the level show it clearly.

    A jump in level leaves the moves as they were, and a storm leaves the level.
    """
    error = np.hypot(moves_error, level_error)
    agrees = np.abs(by_moves - by_level) < np.maximum(_AGREEING * error, np.abs(by_level) / 3)
    powers = by_moves + (by_level - by_moves) * (moves_error / error) ** 2 * agrees
    is_large = np.abs(powers) > _LARGE
    is_sure = (
        agrees
        & (np.abs(by_moves) > _CLEAR * moves_error)
        & (np.abs(powers) > _LEAST)
        & (ratio(by_level, by_moves) > 0.5)
        & (is_large | (np.abs(by_level) > _LIKELY * level_error))
    )
    # Where several series change, less evidence is needed of the others.
    is_shared = is_sure.sum(axis=1, keepdims=True) > 1
    own_error = moves_error * np.where(agrees, level_error / error, 1)
    found = np.where(
        is_shared,
        (agrees | is_large) & (np.abs(by_moves) > _LIKELY * moves_error),
        is_sure & (np.abs(powers) - _LIKELY * own_error > _LARGE),
    )
    decimal = np.rint(powers / np.log(10)) * np.log(10)
    is_decimal = np.abs(powers - decimal) < _AGREEING * own_error
    return np.where(is_decimal & (decimal != 0), decimal, powers), found


def _onwards(rows: np.ndarray, amounts: np.ndarray, layout: Layout) -> np.ndarray:
    """For each cell, the total of the amounts at its subject's rows so far."""
    totals = np.zeros((len(layout.steps), amounts.shape[1]))
    for row, amount, end in zip(rows, amounts, layout.ends[layout.subjects[rows]], strict=True):
        totals[row:end] += amount
    return totals


def _logarithms(values: np.ndarray) -> np.ndarray:
    """Of the sizes. A zero is the same in every unit, and counts as a gap."""
    return np.log(np.abs(values), out=np.full(values.shape, np.nan), where=values != 0)
