"""Making series steady. Like a trend, a shared jump, spike or change of noise links them all."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from .evidence import overlap_of, p_value_of_shared
from .layout import Layout
from .noise import Memory, mean_of, moves_of, noise_sizes, ratio, scatter_of
from .shocks import MOST_OWN_JUMPS, own_jumps, shared_jumps, shared_spikes
from .trends import Patterns, means_of, trimmed, with_own_seasons, with_own_slopes, within
from .units import Units, units_of

_LEAST_ROWS, _LEVEL_FOR_LOGARITHMS = 20, 0.01
# An event explains the upsets within this many steps, if they follow this share of its changes.
_DELAY, _LEAST_FOLLOWED = 3, 1 / 3
# A setting, such as a price or a dose, changes in at most this share of the steps.
_MOST_CHANGES = 0.1
# A spike is wild at this many times the least that counts as one.
_WILD = 8
# Recorded jumps whose root sum of squares is more usual moves than this would drown other links.
_HIGHEST_JUMP = 8
# Cells with this many times the noise settle only what the others leave open.
_FAINT = 1000


class Course(NamedTuple):
    """What series do that is no link: their `patterns`, and their upsets, which may be None.

    `logged` marks series, `spikes` marks rows, and `sizes` has the noise's factor in each cell.
    `effects` are added to the series, to give the jumps that follow recorded events their size.
    """

    patterns: Patterns
    logged: np.ndarray | None = None
    spikes: np.ndarray | None = None
    sizes: np.ndarray | None = None
    units: Units | None = None
    effects: np.ndarray | None = None

    @property
    def has_upsets(self) -> bool:
        own = self.patterns.n_jumps or self.patterns.own_seasons or self.patterns.own_slopes
        return bool(own) or any(one is not None for one in self[1:])

    def without_spikes(self, values: np.ndarray) -> np.ndarray:
        return values if self.spikes is None else np.where(self.spikes[:, None], np.nan, values)

    def prepared(self, values: np.ndarray) -> np.ndarray:
        if self.units is not None:
            values = values / self.units.divisors
        if self.logged is not None:
            values = np.log(values, out=values.copy(), where=self.logged)
        return self.without_spikes(values if self.effects is None else values + self.effects)

    def trimmed(self, trusted: np.ndarray, layout: Layout) -> "Course":
        return self._replace(patterns=trimmed(self.patterns, self.prepared(trusted), layout))

    def level(self, trusted: np.ndarray, layout: Layout) -> np.ndarray:
        """Where the patterns and its subject's mean put each cell of these prepared series."""
        fits = self.patterns.fitted(trusted, layout, self.sizes)
        weights = ~np.isnan(trusted) / (1 if self.sizes is None else self.sizes**2)
        return fits + means_of(trusted - fits, layout, weights)

    def removed(self, values: np.ndarray, trusted: np.ndarray, layout: Layout) -> np.ndarray:
        """The series without all this, as the `trusted` cells show it. Subjects keep levels."""
        values, trusted = self.prepared(values), self.prepared(trusted)
        fits = self.patterns.fitted(trusted, layout, self.sizes)
        if self.patterns.seasons and (masked := np.isnan(trusted) & ~np.isnan(values)).any():
            # Where a mask hides a part of every cycle, only the masked cells show the season.
            sizes = np.where(masked, _FAINT, 1) * (1 if self.sizes is None else self.sizes)
            missed = self._replace(sizes=sizes).level(values, layout) - self.level(trusted, layout)
            values = values - masked * missed
        if self.sizes is None:
            return values - fits
        level = self.level(trusted, layout)
        even = Memory.of(trusted - level, layout).rescaled(trusted - level, self.sizes)
        return level - fits + np.where(np.isnan(trusted), (values - level) / self.sizes, even)

    def calmed(self, trusted: np.ndarray, layout: Layout) -> np.ndarray:
        """Without the upsets, but with the trend and the seasons."""
        fits = self.patterns.fitted(self.prepared(trusted), layout, self.sizes)
        fits -= self.patterns.jumps_in(fits, layout, np.arange(self.patterns.n_jumps))
        return fits + self.removed(trusted, trusted, layout)


def course_of(
    values: np.ndarray, trusted: np.ndarray, layout: Layout, patterns: Patterns
) -> Course:
    """The upsets to take out, beside these patterns."""
    return without_recorded(upsets_of(values, trusted, layout, patterns), trusted, layout)


def upsets_of(
    values: np.ndarray, trusted: np.ndarray, layout: Layout, patterns: Patterns
) -> Course:
    """All that the series show, recorded or not."""
    course = Course(patterns)
    if values.shape[1] < 2 or len(values) < _LEAST_ROWS:
        return course
    amounts = _are_amounts(trusted, layout)
    if (units := units_of(np.where(amounts, trusted, np.nan), values, layout)) is not None:
        # A factor is an estimate, and its error leaves a jump.
        if len(units.rows) <= MOST_OWN_JUMPS:
            patterns = patterns._replace(own_jumps=tuple(units.rows.tolist()))
        course = Course(patterns, units=units)
    logged = _grows_with_level(course.prepared(values), course.prepared(trusted), layout, patterns)
    course = course._replace(logged=logged)
    patterns = with_own_seasons(course.prepared(trusted), layout, patterns)
    course = course._replace(patterns=patterns)
    course = _with_noise(course, trusted, amounts, layout)
    for _ in range(2):
        was_uneven, course = (
            course.sizes is not None,
            _with_jumps(course, trusted, layout, patterns),
        )
        if course.has_upsets:
            course = _with_noise(course, trusted, amounts, layout)
        # A jump passes for a burst of noise at first, and evening that out bends it into several.
        if not (was_uneven and course.patterns.n_jumps > patterns.n_jumps + 1):
            break
    patterns = with_own_slopes(course.prepared(trusted), layout, course.patterns)
    if patterns.own_slopes:
        course = _with_noise(course._replace(patterns=patterns), trusted, amounts, layout)
    return course


def _with_jumps(course: Course, trusted: np.ndarray, layout: Layout, known: Patterns) -> Course:
    """With the jumps beside those `known` found anew."""

    def left_by(patterns: Patterns) -> np.ndarray:
        return course._replace(patterns=patterns).removed(trusted, trusted, layout)

    if len(layout.starts) > 1:
        # The common trend may be no more than these jumps, and would bend each subject's series.
        own = own_jumps(left_by(known._replace(trend=0)), layout, bool(known.trend))
        known = known._replace(own_jumps=tuple(dict.fromkeys([*known.own_jumps, *own])))
    return course._replace(
        patterns=known._replace(jumps=shared_jumps(left_by(known), layout, known))
    )


def without_recorded(course: Course, trusted: np.ndarray, layout: Layout) -> Course:
    """Jumps and spikes that follow a recorded event, such as a flag for holidays, are its links."""
    if not course.has_upsets:
        return course
    events = trusted[:, ~_are_amounts(trusted, layout)]
    spikes = np.zeros(len(events), bool) if course.spikes is None else course.spikes
    upsets = spikes | np.isin(layout.steps, course.patterns.jumps)
    upsets[list(course.patterns.own_jumps)] = True
    if course.units is not None:
        upsets[course.units.rows] = True
    recorded, always = np.zeros(len(events), bool), True
    for own in _changes(events, layout).T:
        soon = np.minimum(np.flatnonzero(own)[:, None] + np.arange(_DELAY + 1), len(own) - 1)
        if (followed := upsets[soon].any(axis=1)).sum() >= _LEAST_FOLLOWED * len(soon):
            recorded[soon], always = True, always and bool(followed.all())
    if not (recorded & upsets).any():
        return course
    shared, own_rows = course.patterns.jumps, course.patterns.own_jumps
    stays = np.append(np.isin(shared, layout.steps[recorded]), recorded[list(own_rows)])
    patterns = course.patterns._replace(
        jumps=tuple(compress(shared, ~stays)),
        own_jumps=tuple(compress(own_rows, ~stays[len(shared) :])),
    )
    # Only jumps that are all of an event's effect can be lowered. Spikes show one that builds up.
    are_whole = always and not (spikes & recorded).any()
    effects = _effects(course, trusted, recorded, stays & are_whole, layout)
    spikes = spikes & ~recorded
    left = spikes if spikes.any() else None
    return Course(patterns, course.logged, left, None, course.units, effects)


def _effects(
    course: Course, trusted: np.ndarray, recorded: np.ndarray, jumps: np.ndarray, layout: Layout
) -> np.ndarray | None:
    """They lower these `jumps` if they are vast, and restore those of recorded changes of unit."""
    values = course.prepared(trusted)
    fits = course.patterns.fitted(values, layout, course.sizes)
    wanted = present = course.patterns.jumps_in(fits, layout, np.flatnonzero(jumps))
    if (units := course.units) is not None:
        wanted = present + units.jumps(recorded[units.rows], values, course.logged, layout)
    usual = mean_of(np.abs(moves_of(values - present, layout)))
    total = np.sqrt(np.nansum(moves_of(wanted, layout) ** 2, axis=0))
    share = np.minimum(ratio(_HIGHEST_JUMP * usual, total), 1)
    effects = (share * wanted - present) * _are_amounts(trusted, layout)
    return effects if effects.any() else None


def _with_noise(course: Course, trusted: np.ndarray, amounts: np.ndarray, layout: Layout) -> Course:
    """With sizes and spikes found anew. The old ones make for a better fit to start from."""
    whole = course._replace(spikes=None).prepared(trusted)
    left = whole - course.level(course.without_spikes(whole), layout)
    noise = np.where(amounts, Memory.of(left, layout).noise, np.nan)
    # A few rows that are wildly out would pass for a burst of noise, and spoil those around them.
    calm = np.where(shared_spikes(noise, _WILD)[:, None], np.nan, course.without_spikes(noise))
    sizes = noise_sizes(calm, layout, course.patterns.seasons)
    spikes = shared_spikes(noise / sizes)
    return course._replace(
        spikes=spikes if spikes.any() else None, sizes=sizes if (sizes != 1).any() else None
    )


def _changes(values: np.ndarray, layout: Layout) -> np.ndarray:
    return np.abs(moves_of(values, layout)) > 0


def _are_amounts(values: np.ndarray, layout: Layout) -> np.ndarray:
    """False for a series that mostly has one value, or its last. The rest are events, not noise."""
    ordered, counts = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)
    low, middle, high = np.take_along_axis(ordered, np.outer([0, 1, 2], counts - 1) // 2, 0)
    is_binary = ~((low < values) & (values < high)).any(axis=0)
    is_setting = _changes(values, layout).sum(axis=0) <= _MOST_CHANGES * counts
    return ~is_binary & ~is_setting & (2 * (values == middle).sum(axis=0) < counts)


def _grows_with_level(
    values: np.ndarray, trusted: np.ndarray, layout: Layout, patterns: Patterns
) -> np.ndarray | None:
    """The positive series whose noise is nearer to a share of their level than to a constant."""
    positive = ~(values <= 0).any(axis=0)
    if positive.sum() < 2 or not (patterns.trend or patterns.seasons):
        return None
    logs = np.log(trusted, out=np.full(values.shape, np.nan), where=positive)
    fits = patterns.fitted(logs, layout)
    noise = Memory.of(within(logs - fits, layout), layout).noise
    sizes, counts = np.nan_to_num(np.abs(noise)), (~np.isnan(noise)).sum(axis=0)
    # Constant noise would shrink in the logarithms as the level grows. This undoes that.
    undone = sizes * np.exp(np.nan_to_num(within(np.where(np.isnan(noise), np.nan, fits), layout)))
    gain = counts * np.log(np.maximum(ratio(undone.sum(axis=0), sizes.sum(axis=0)), 1))
    evidence = ratio(2 * gain, scatter_of(np.abs(noise)))
    is_shared = p_value_of_shared(evidence, overlap_of(noise)) < _LEVEL_FOR_LOGARITHMS
    return gain > 0 if is_shared else None
