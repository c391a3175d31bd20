"""What is new in each step of a series, and how its size changes with time, season and subject."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from scipy.linalg import solve_banded
from scipy.sparse import csr_array

from .evidence import overlap_of, p_value_of_shared
from .layout import Layout

# Gives the weighted totals around each row, in which the row itself has a weight of 1.
Pool: TypeAlias = Callable[[np.ndarray], np.ndarray]

_LEVEL = 1e-3
# Each estimate of a size leans towards the usual one, with the weight of this many rows.
_PRIOR_ROWS, _ROUNDS = 2, 3
_NARROWEST, _MOST_PHASES, _USUAL_PERIODS = 4, 24, (7, 12, 24)
# Noise that would add less than this to the variance of a test's statistic is left alone.
_LEAST_INFLATION = 0.1
# Windows follow a sudden change of size by less than this factor well enough.
_SHARP_FACTOR = 5


def last_seen(values: np.ndarray, layout: Layout) -> np.ndarray:
    """For each cell, the last row before it in which its subject has that series, or -1."""
    rows = np.where(np.isnan(values), -1, np.arange(len(values))[:, None])
    last = np.maximum.accumulate(np.vstack([np.full_like(rows[:1], -1), rows[:-1]]))
    return np.where(last >= layout.starts[layout.subjects, None], last, -1)


def moves_of(values: np.ndarray, layout: Layout) -> np.ndarray:
    """Each cell less the last one seen. A gap where there is none."""
    last = last_seen(values, layout)
    return np.where(last < 0, np.nan, values - np.take_along_axis(values, last, 0))


class Memory(NamedTuple):
    """Each cell `carries` a share of the `last` one seen. The rest, on one scale, is `noise`."""

    last: np.ndarray
    carries: np.ndarray
    noise: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, layout: Layout) -> Self:
        """For series around zero."""
        last = last_seen(values, layout)
        before = np.where(last < 0, 0, np.take_along_axis(values, last, 0))
        since = layout.steps[:, None] - layout.steps[last]
        is_next = (since == 1) & (last >= 0) & ~np.isnan(values)
        now, then = np.where(is_next, values, 0), np.where(is_next, before, 0)
        slope = np.clip(ratio((now * then).sum(axis=0), (then**2).sum(axis=0)), -1, 1)
        carries = np.where(last < 0, 0, slope)
        np.power(carries, since, out=carries, where=(since > 1) & (last >= 0))
        # More is new after a gap, and all of it at a subject's start.
        widening = ratio((now**2).sum(axis=0), ((now - slope * then) ** 2).sum(axis=0))
        spread = 1 + np.maximum(widening - 1, 0) * (1 - ratio(carries, slope) ** 2)
        return cls(last, carries, (values - carries * before) / np.sqrt(spread))

    def rescaled(self, values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """The series as they would have run with their noise divided by `sizes`.

        Dividing the values themselves would make a shared jump out of each change of size.
        """
        result = values.copy()
        for series in np.flatnonzero((sizes != 1).any(axis=0)):
            rows = np.flatnonzero(~np.isnan(values[:, series]))
            own, carries = values[rows, series], self.carries[rows, series]
            new = (own - carries * np.roll(own, 1)) / sizes[rows, series]
            bands = np.stack([np.ones(len(rows)), -np.roll(carries, -1)])
            result[rows, series] = solve_banded((1, 0), bands, new)
        return result


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Zero where there is nothing to divide by."""
    return above / np.where(below == 0, np.inf, below)


def mean_of(values: np.ndarray) -> np.ndarray:
    """For each series, without its gaps. Zero if it has nothing else."""
    return ratio(np.nansum(values, axis=0), (~np.isnan(values)).sum(axis=0))


def scatter_of(sizes: np.ndarray) -> np.ndarray:
    """Variance over squared mean. Twice a gain in log-likelihood, over this, is a chi-square."""
    squares, totals = np.nansum(sizes**2, axis=0), np.nansum(sizes, axis=0)
    return np.maximum((~np.isnan(sizes)).sum(axis=0) * ratio(squares, totals**2) - 1, 0)


def noise_sizes(noise: np.ndarray, layout: Layout, seasons: Sequence[float]) -> np.ndarray:
    """A factor for each cell, which is 1 unless the noise of several series changes in size."""
    sizes, seen, overlap = np.ones(noise.shape), ~np.isnan(noise), overlap_of(noise)
    counts = np.maximum(seen.sum(axis=0), 1)
    for pools in _pools(noise, layout, seasons):
        found = np.nan_to_num(np.abs(noise)) / sizes
        found = ratio(found, found.sum(axis=0) / counts)
        best, factors = np.zeros(len(counts)), np.ones(noise.shape)
        for pool in pools:
            totals, weights = pool(found) + _PRIOR_ROWS, pool(seen) + _PRIOR_ROWS
            # A size is judged by how well it foretells the rows that it was not estimated from.
            foretold = (totals - found) / (weights - seen)
            gain = (seen * (1 - np.log(foretold)) - found / foretold).sum(axis=0)
            better = gain > best
            best[better], factors[:, better] = gain[better], (totals / weights)[:, better]
        squares = seen * factors**2
        inflation = counts * ratio((squares**2).sum(axis=0), squares.sum(axis=0) ** 2) - 1
        evidence = ratio(2 * best, scatter_of(np.abs(noise) / sizes)) * (
            inflation > _LEAST_INFLATION
        )
        if p_value_of_shared(evidence, overlap) < _LEVEL:
            sizes *= factors
    return sizes


def _pools(noise: np.ndarray, layout: Layout, seasons: Sequence[float]) -> Iterator[Sequence[Pool]]:
    """For each thing that the size may follow, the ways to pool rows that are alike in it."""
    if len(layout.starts) > 1:
        # A subject in another unit sets the usual size, so the others need further rounds.
        yield from [[partial(_nearby, layout.subjects, 1, "constant")]] * _ROUNDS
    moments = np.unique(layout.steps, return_inverse=True)[1]
    if (cut := _sharp_change(noise, moments)) is not None:
        # The first rows after it stand apart: they still carry a share of those before.
        yield [partial(_nearby, np.digitize(moments, [cut, cut + _NARROWEST]), 1, "constant")]
    widths = _NARROWEST * 2 ** np.arange(int(np.log2(max(moments.max() / _NARROWEST, 1))))
    yield [partial(_nearby, moments, int(width), "constant") for width in widths]
    # The noise may have a season that the level lacks.
    for period in seasons or [one for one in _USUAL_PERIODS if 2 * one < moments.max()]:
        phases = min(round(period), _MOST_PHASES)
        phase = np.rint(layout.steps % period * phases / period).astype(int) % phases
        yield [partial(_nearby, phase, width, "wrap") for width in (1, 2, 4) if width < phases]


def _sharp_change(noise: np.ndarray, moments: np.ndarray) -> int | None:
    """The moment from which the noise has quite another size, as after a change of unit.

    A window would blur it, and leave a burst beside it in every series.
    """
    sizes = totals_by(moments, np.nan_to_num(np.abs(noise))).cumsum(axis=0)
    counts = totals_by(moments, ~np.isnan(noise)).cumsum(axis=0)
    rows = np.stack([counts, counts[-1] - counts])
    means = ratio(np.stack([sizes, sizes[-1] - sizes]), rows)
    logs = np.log(means, out=np.zeros_like(means), where=means > 0)
    last = int((rows * logs).sum(axis=(0, 2)).argmin())
    is_sharp = np.abs(logs[0, last] - logs[1, last]) > np.log(_SHARP_FACTOR)
    is_long = rows[:, last].min(axis=0) >= _NARROWEST
    return last + 1 if (is_sharp & is_long).sum() > 1 else None


def _nearby(places: np.ndarray, width: int, ends: Any, values: np.ndarray) -> np.ndarray:
    """With weights that fall in a line from 1 to 0 over `width` places."""
    totals = np.pad(totals_by(places, values), [(width + 1, width - 1), (0, 0)], ends)
    for _ in range(2):
        running = totals.cumsum(axis=0)
        totals = running[width:] - running[:-width]
    return totals[places] / width


def totals_by(places: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The sum of the rows at each place."""
    return csr_array((np.ones(len(places)), (places, np.arange(len(places))))) @ values
