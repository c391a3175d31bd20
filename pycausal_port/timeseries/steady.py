"""Making series steady. Like a trend, a shared jump, spike or change of noise links them all."""

from typing import NamedTuple

import numpy as np

from .evidence import overlap_of, p_value_of_shared
from .layout import Layout
from .noise import Memory, last_seen, noise_sizes, ratio, scatter_of
from .shocks import own_jumps, shared_jumps, shared_spikes
from .trends import Patterns, means_of, trimmed, within

_LEAST_ROWS, _LEVEL_FOR_LOGARITHMS = 20, 0.01
# An event explains the upsets within this many steps, if they follow this share of its changes.
_DELAY, _LEAST_FOLLOWED = 3, 1 / 3
# A setting, such as a price or a dose, changes in at most this share of the steps.
_MOST_CHANGES = 0.1


class Course(NamedTuple):
    """What series do that is no link: their `patterns`, and their upsets, which may be None.

    `logged` marks series, `spikes` marks rows, and `sizes` has the noise's factor in each cell.
    """

    patterns: Patterns
    logged: np.ndarray | None = None
    spikes: np.ndarray | None = None
    sizes: np.ndarray | None = None

    @property
    def has_upsets(self) -> bool:
        return bool(self.patterns.n_jumps) or any(one is not None for one in self[1:])

    def without_spikes(self, values: np.ndarray) -> np.ndarray:
        return values if self.spikes is None else np.where(self.spikes[:, None], np.nan, values)

    def prepared(self, values: np.ndarray) -> np.ndarray:
        if self.logged is not None:
            values = np.log(values, out=values.copy(), where=self.logged)
        return self.without_spikes(values)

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
        if self.sizes is None:
            return values - fits
        level = self.level(trusted, layout)
        even = Memory.of(trusted - level, layout).rescaled(trusted - level, self.sizes)
        return level - fits + np.where(np.isnan(trusted), (values - level) / self.sizes, even)

    def calmed(self, trusted: np.ndarray, layout: Layout) -> np.ndarray:
        """Without the upsets, but with the trend and the seasons."""
        fits = self.patterns.fitted(self.prepared(trusted), layout, self.sizes)
        if count := self.patterns.n_jumps:
            terms = self.patterns.terms(layout)
            fits -= terms[:, :count] @ np.linalg.lstsq(terms, fits, 1e-8)[0][:count]
        return fits + self.removed(trusted, trusted, layout)


def course_of(
    values: np.ndarray, trusted: np.ndarray, layout: Layout, patterns: Patterns
) -> Course:
    """The upsets that several series share, beside these patterns."""
    course = Course(patterns)
    if values.shape[1] < 2 or len(values) < _LEAST_ROWS:
        return course
    course = course._replace(logged=_grows_with_level(values, trusted, layout, patterns))
    amounts = _are_amounts(trusted, layout)
    course = _with_noise(course, trusted, amounts, layout)
    if len(layout.starts) > 1:
        # The common trend may be no more than these jumps, and would bend each subject's series.
        flat = course._replace(patterns=patterns._replace(trend=0))
        own = own_jumps(flat.removed(trusted, trusted, layout), layout, bool(patterns.trend))
        course = course._replace(patterns=(patterns := patterns._replace(own_jumps=own)))
    jumps = shared_jumps(course.removed(trusted, trusted, layout), layout, patterns)
    course = course._replace(patterns=patterns._replace(jumps=jumps))
    if course.has_upsets:
        course = _with_noise(course, trusted, amounts, layout)
    return _without_recorded(course, trusted[:, ~amounts], layout)


def _without_recorded(course: Course, events: np.ndarray, layout: Layout) -> Course:
    """Jumps and spikes that follow a recorded event, such as a flag for holidays, are its links."""
    spikes = np.zeros(len(events), bool) if course.spikes is None else course.spikes
    upsets = spikes | np.isin(layout.steps, course.patterns.jumps)
    upsets[list(course.patterns.own_jumps)] = True
    recorded = np.zeros(len(events), bool)
    for own in _changes(events, layout).T:
        soon = np.minimum(np.flatnonzero(own)[:, None] + np.arange(_DELAY + 1), len(own) - 1)
        if upsets[soon].any(axis=1).sum() >= _LEAST_FOLLOWED * len(soon):
            recorded[soon] = True
    if not (recorded & upsets).any():
        return course
    jumps = tuple(step for step in course.patterns.jumps if step not in layout.steps[recorded])
    spikes = spikes & ~recorded
    own_rows = tuple(row for row in course.patterns.own_jumps if not recorded[row])
    patterns = course.patterns._replace(jumps=jumps, own_jumps=own_rows)
    return Course(patterns, course.logged, spikes if spikes.any() else None)


def _with_noise(course: Course, trusted: np.ndarray, amounts: np.ndarray, layout: Layout) -> Course:
    """With sizes and spikes found anew. The old ones make for a better fit to start from."""
    whole = course._replace(spikes=None).prepared(trusted)
    left = whole - course.level(course.without_spikes(whole), layout)
    noise = np.where(amounts, Memory.of(left, layout).noise, np.nan)
    sizes = noise_sizes(course.without_spikes(noise), layout, course.patterns.seasons)
    spikes = shared_spikes(noise / sizes)
    return course._replace(
        spikes=spikes if spikes.any() else None, sizes=sizes if (sizes != 1).any() else None
    )


def _changes(values: np.ndarray, layout: Layout) -> np.ndarray:
    last = last_seen(values, layout)
    return (last >= 0) & (np.abs(values - np.take_along_axis(values, last, 0)) > 0)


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
