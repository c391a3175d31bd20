"""Jumps in level and spikes that several series share, beyond what their own memory explains."""

from itertools import pairwise

import numpy as np

from .evidence import overlap_of, p_value_of_shared
from .layout import Layout
from .noise import last_seen, ratio, totals_by
from .trends import Patterns, suppler, within

_LEVEL_FOR_JUMP, _LEVEL_FOR_SHARPNESS, _LEVEL_FOR_SPIKES = 1e-4, 1e-3, 0.01
_SUPPLE, _LEAST_FREE = 12, 0.5
_OWN_LAGS, _LEAST_STEPS, _MOST_JUMPS, _LEAST_OWN_ROWS = 3, 3, 8, 30
# Each is a term of every fit, so beyond this many, one jump has to serve all subjects.
MOST_OWN_JUMPS = 200
# More rows than this are no exceptions, but what the series usually do.
_MOST_SPIKES = 0.1
# A share of the sizes of normal noise, and the standard deviations that hold it.
_MIDDLE, _TAIL = (0.5, 0.6745), (0.98, 2.326)


def shared_spikes(noise: np.ndarray, times: float = 1) -> np.ndarray:
    """True for the rows in which several series are far out, or so many `times` as far."""
    spikes, overlap, sizes = np.zeros(len(noise), bool), overlap_of(noise), np.abs(noise)
    units = np.zeros(noise.shape[1])
    # The second look is by the tails of the other rows, since some series are often far out.
    for share, deviations in _MIDDLE, _TAIL:
        ordered = np.sort(sizes[~spikes], axis=0)
        ranks = (share * (~np.isnan(ordered)).sum(axis=0)).astype(int)
        units = np.fmax(units, times * ordered[ranks, np.arange(len(units))] / deviations)
        spikes = p_value_of_shared(ratio(sizes, units) ** 2, overlap) < _LEVEL_FOR_SPIKES / len(
            noise
        )
        if not spikes.any() or spikes.all():
            break
    return spikes & (spikes.mean() <= _MOST_SPIKES)


def own_jumps(values: np.ndarray, layout: Layout, may_slope: bool) -> tuple[int, ...]:
    """The rows at which the series of just one of several subjects begin new levels."""
    found: list[int] = []
    for first, end in pairwise([*layout.starts, len(values)]):
        if _LEAST_OWN_ROWS <= end - first < len(values):
            steps, begins = layout.steps[first:end], layout.begins[first:end]
            alone = Layout(np.zeros(end - first, int), steps, np.zeros(1, int), begins)
            level = _LEVEL_FOR_JUMP / len(layout.starts)
            jumps = shared_jumps(values[first:end], alone, Patterns(int(may_slope)), level)
            found += (first + np.searchsorted(steps, jumps)).tolist()
    steps, counts = np.unique(layout.steps[found], return_counts=True)
    is_common = np.isin(layout.steps, steps[counts > max(len(layout.starts) / 2, 1)])
    is_common[layout.starts] = False
    rows = [row for row in found if not is_common[row]]
    # Where most subjects jump at once, each of them does, by a height of its own.
    if is_common.sum() <= MOST_OWN_JUMPS:
        rows += np.flatnonzero(is_common).tolist()
    return tuple(rows)


def shared_jumps(
    values: np.ndarray, layout: Layout, patterns: Patterns, level: float = _LEVEL_FOR_JUMP
) -> tuple[int, ...]:
    """The steps at which new levels begin."""
    search = _JumpSearch(values, layout, patterns)
    jumps: list[int] = []
    while len(jumps) < _MOST_JUMPS:
        p_value, step = search.best(jumps)
        more = [step]
        if p_value >= level:
            # A level that soon returns shows only once one of its ends is known.
            p_value, end = search.best([*jumps, step])
            if p_value >= level:
                break
            more.append(end)
        jumps += more
    for _ in range(len(jumps)):  # Each was placed without knowing the later ones.
        p_value, step = search.best(jumps := jumps[1:])
        jumps += [step] * (p_value < level)
    if not jumps:
        return ()
    # What a supple curve explains as well is a bend in the trend.
    search = _JumpSearch(values, layout, suppler(patterns, layout, _SUPPLE))
    return tuple(
        step
        for step in sorted(jumps)
        if search.best([one for one in jumps if one != step], step)[0] < _LEVEL_FOR_SHARPNESS
    )


class _JumpSearch:
    """Tests a jump at every step at once, by running totals of what each series' past leaves."""

    def __init__(self, values: np.ndarray, layout: Layout, patterns: Patterns) -> None:
        self._values, self._layout, self._patterns = values, layout, patterns
        self._seen, self._last = ~np.isnan(values), last_seen(values, layout)
        self._steps, self._moments = np.unique(layout.steps, return_inverse=True)
        self._counts = totals_by(self._moments, self._seen)
        # What each row adds to the sum of squares, within its subject, of a jump that it follows.
        lengths = np.bincount(layout.subjects)[layout.subjects]
        ahead = layout.starts[layout.subjects] + lengths - np.arange(len(values))
        self._squares = self._onwards((1 - (2 * ahead - 1) / lengths)[:, None])

    def best(self, jumps: list[int], at: int | None = None) -> tuple[float, int]:
        """The p-value and the step of the clearest further jump, or of the one `at` a step."""
        patterns = self._patterns._replace(jumps=jumps)
        left = within(self._values - patterns.fitted(self._values, self._layout), self._layout)
        noise, memory = self._beyond_memory(np.nan_to_num(left))
        basis = patterns.basis(self._layout)
        free = self._squares[:, 0] - (self._onwards(basis) ** 2).sum(axis=1)
        # A series' memory soon expects the new level, but the first step comes as a surprise.
        lasting = 1 - memory
        found = lasting * self._onwards(noise) + memory * totals_by(self._moments, noise)
        chance = lasting**2 * np.outer(free, self._seen.mean(axis=0))
        chance += (1 - lasting**2) * self._counts
        spare = self._seen.sum(axis=0) - basis.shape[1] - len(self._layout.starts) - _OWN_LAGS
        squares = ratio(found**2 * np.maximum(spare, 0), chance * (noise**2).sum(axis=0))
        present = np.flatnonzero(self._counts.any(axis=1))
        places = np.arange(_LEAST_STEPS, len(present) - _LEAST_STEPS + 1)
        # The jump itself may have been left out as a spike, so it goes to the start of a gap.
        steps = self._steps[present[places - 1] + 1]
        is_open = (free[present[places]] > _LEAST_FREE) & (at is None or steps == at)
        places, steps = places[is_open], steps[is_open]
        if not len(places):
            return 1.0, 0
        squares = squares[present[places]]
        best = (squares.sum(axis=1) - squares.max(axis=1)).argmax()
        p_value = float(p_value_of_shared(squares[best], overlap_of(noise)))
        return p_value, int(steps[best])

    def _onwards(self, values: np.ndarray) -> np.ndarray:
        return totals_by(self._moments, values)[::-1].cumsum(axis=0)[::-1]

    def _beyond_memory(self, left: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The residuals of each series on its last values, and the sum of their slopes."""
        lags = [left]
        for _ in range(_OWN_LAGS):
            before = np.take_along_axis(lags[-1], self._last, 0)
            lags.append(before * (self._seen & (self._last >= 0)))
        past = np.stack([lag.T for lag in lags[1:]], axis=1)
        slopes = np.linalg.pinv(past @ past.mT) @ (past @ left.T[:, :, None])
        return left - (slopes.mT @ past)[:, 0].T, np.clip(slopes.sum(axis=(1, 2)), 0, 1)
