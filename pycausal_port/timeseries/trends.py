"""Trends and seasons. Series that share one are linked at every lag, whatever else they do."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc, ndtri

from .evidence import overlap_of, p_value_of_shared
from .layout import Layout
from .levels import subject_means
from .noise import Memory, mean_of, moves_of, ratio

CUBIC, _MOST_HARMONICS, _GROWING_HARMONICS = 3, 12, 2
# Slow cycles and changes of level need more bends than a cubic has.
_HIGHER_DEGREES, _STEPS_PER_DEGREE = (6, 12, 24), 15
# Quarters, working days, days, months, hours, half-hours, weeks and so on.
_USUAL_PERIODS = (4, 5, 7, 12, 24, 48, 52.1775, 96, 168, 260.89, 365.25)
_YEARS = (4, 12, 365.25)
_LEAST_CYCLES, _MOST_SEASONS, _OWN_LAGS = 2, 3, 3
_LEVEL_FOR_TREND, _LEVEL_FOR_SEASON = 1e-3, 1e-5
# A pattern that explains less of a series than this misleads no test of ordinary size.
_LEAST_SHARE = 0.01
# Slow terms fit a random walk about five times as well as F allows, as in Dickey and Fuller's test.
_WANDERING, _FEW_CYCLES = 4, 15
_LEAST_ROWS_PER_TERM, _ROWS_PER_TERM, _LEVEL_FOR_TERMS = 2.5, 10, 0.2
# Terms of each subject's own bias short series, and many of them are slow to fit.
_OWN_HARMONICS, _ROWS_PER_OWN_TERM, _MOST_OWN_TERMS = 2, 10, 400
# Around its own line, a random walk of n steps has a variance of n / 15 squared moves.
_MOVES_OF_A_WALK = 19
_FINE, _MOST_STEPS_PER_ROW = 8, 20


class Patterns(NamedTuple):
    """The trend's degree, or 0 for none, and each season's length, and where new levels begin.

    `jumps` are steps and hold for all subjects. `own_jumps` are rows and hold for their subject.
    Each subject may also have its own first `own_seasons` harmonics, and its own slope.
    """

    trend: int = 0
    seasons: Sequence[float] = ()
    harmonics: int = _MOST_HARMONICS
    grows: bool = True
    jumps: Sequence[int] = ()
    own_jumps: Sequence[int] = ()
    own_seasons: int = 0
    own_slopes: bool = False

    def terms(self, layout: Layout) -> np.ndarray:
        """A polynomial in each subject's time since its start, and the harmonics of each season.

        Beside a trend, a season's swing may grow or shrink, as that of sales does.
        """
        steps, subjects, rows = layout.steps[:, None], layout.subjects, list(self.own_jumps)
        own = (steps >= layout.steps[rows]) & (subjects[:, None] == subjects[rows])
        columns = [(steps >= np.array(self.jumps)).astype(float), own]
        age, apart = layout.steps - layout.steps[layout.starts][layout.subjects], []
        if self.own_slopes:
            apart.append(age[:, None] / max(age.max(), 1))
        if self.trend:
            powers = np.polynomial.legendre.legvander(2 * age / max(age.max(), 1) - 1, self.trend)
            columns.append(powers[:, 1:])
        for period in self.seasons:
            harmonics = np.arange(1, min(int(period / 2), self.harmonics) + 1)
            angles = np.outer(layout.steps % period, harmonics * 2 * np.pi / period)
            columns += [np.cos(angles), np.sin(angles)]
            if self.own_seasons:
                apart += [one[:, : self.own_seasons] for one in columns[-2:]]
            if self.trend and self.grows:
                columns += [one[:, :_GROWING_HARMONICS] * powers[:, 1:2] for one in columns[-2:]]
        if apart:
            is_own = subjects[:, None] == np.arange(len(layout.starts))
            columns += [is_own * term[:, None] for term in np.hstack(apart).T]
        return np.hstack(columns)

    @property
    def n_jumps(self) -> int:
        """They are the first of the terms."""
        return len(self.jumps) + len(self.own_jumps)

    def jumps_in(self, fits: np.ndarray, layout: Layout, which: np.ndarray) -> np.ndarray:
        """The part of `fits` that the jumps at these positions make."""
        if not len(which):
            return np.zeros(fits.shape)
        terms = self.terms(layout)
        return terms[:, which] @ np.linalg.lstsq(terms, fits, 1e-8)[0][which]

    def basis(self, layout: Layout, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Orthonormal columns for the terms, within subjects."""
        terms, counted = self.terms(layout), np.zeros((len(layout.steps), 1))
        counted[rows] = 1
        terms = (terms - means_of(terms, layout, counted))[rows]
        sizes, axes = np.linalg.eigh(terms.T @ terms)
        real = sizes > 1e-8 * len(terms)
        return terms @ (axes[:, real] / np.sqrt(sizes[real]))

    def fitted(
        self, values: np.ndarray, layout: Layout, sizes: np.ndarray | None = None
    ) -> np.ndarray:
        """The part of each series that these explain, within subjects. `sizes` are the noise's."""
        terms, fits = self.terms(layout), np.zeros(values.shape)
        weights = ~np.isnan(values) / (1 if sizes is None else sizes)
        alike: dict[bytes, list[int]] = {}
        for series, own in enumerate(weights.T if terms.size else ()):
            alike.setdefault(own.tobytes(), []).append(series)
        for group in alike.values():
            own = weights[:, group[:1]]
            design, targets = (
                np.nan_to_num(own * (one - means_of(one, layout, own**2)))
                for one in (terms, values[:, group])
            )
            fits[:, group] = terms @ np.linalg.lstsq(design, targets, 1e-8)[0]
        return fits


def shared_patterns(values: np.ndarray, layout: Layout, known: Patterns) -> Patterns:
    """`known`, and whatever else at least two series show beyond their own memory."""
    if values.shape[1] < 2:
        return known
    # Gaps and a subject's start stand at the mean, where a trend would make outliers of them.
    search, found = _Search(values - Patterns(CUBIC).fitted(values, layout), layout), known
    for _ in range(_MOST_SEASONS):
        base = found._replace(trend=known.trend or CUBIC)
        options = [base._replace(seasons=(*base.seasons, one)) for one in search.periods(base)]
        p_value, best = min(
            ((search.p_value_of_season(base, one), one) for one in options), default=(1, base)
        )
        if p_value >= _LEVEL_FOR_SEASON:
            break
        found = found._replace(seasons=best.seasons)
    if not found.seasons and _own_terms(layout) >= 2:
        found = found._replace(seasons=search.unaligned(found._replace(trend=known.trend or CUBIC)))
    if known.trend:
        return found
    # Missing a trend makes false links, and taking one from a random walk makes none.
    whole, line = _Search(values, layout), found._replace(trend=1, grows=False)
    by_line = whole.p_value(found, line, True)  # All that a short series can show.
    if min(whole.p_value(found, found._replace(trend=CUBIC)), by_line) < _LEVEL_FOR_TREND:
        found = found._replace(trend=CUBIC)
    length = np.bincount(layout.subjects).max()
    for degree in _HIGHER_DEGREES:
        without, wider = found._replace(trend=found.trend or CUBIC), found._replace(trend=degree)
        if (
            degree * _STEPS_PER_DEGREE <= length
            and search.p_value(without, wider, True) < _LEVEL_FOR_TREND
        ):
            found = wider
    return found


def with_own_seasons(values: np.ndarray, layout: Layout, known: Patterns) -> Patterns:
    """With harmonics for each subject, if several series show that the subjects differ."""
    spared = _own_terms(layout) // max(2 * len(known.seasons), 1)
    wider = known._replace(own_seasons=min(spared, _OWN_HARMONICS))
    return wider if known.seasons and spared and _differ(values, layout, known, wider) else known


def with_own_slopes(values: np.ndarray, layout: Layout, known: Patterns) -> Patterns:
    """With a slope for each subject, if the subjects differ by more than random walks would."""
    wider = known._replace(own_slopes=True)
    if not (_own_terms(layout) and _differ(values, layout, known, wider)):
        return known
    left = within(values - wider.fitted(values, layout), layout)
    moves = ratio(mean_of(moves_of(left, layout) ** 2), mean_of(left**2))
    length = (~np.isnan(left)).sum(axis=0) / len(layout.starts)
    return known if np.median(moves * length) < _MOVES_OF_A_WALK else wider


def _own_terms(layout: Layout) -> int:
    """How many each subject can be given."""
    most = min(len(layout.steps) // _ROWS_PER_OWN_TERM, _MOST_OWN_TERMS)
    return most // len(layout.starts) if len(layout.starts) > 1 else 0


def _differ(values: np.ndarray, layout: Layout, known: Patterns, wider: Patterns) -> bool:
    return _Search(values, layout).p_value(known, wider, wider.own_slopes) < _LEVEL_FOR_SEASON


def trimmed(patterns: Patterns, values: np.ndarray, layout: Layout) -> Patterns:
    """For short series, which can spare few terms, only those of a season that several show."""
    if not patterns.seasons or values.shape[1] < 2:
        return patterns
    if (
        not _LEAST_ROWS_PER_TERM
        <= len(values) / max(patterns.basis(layout).shape[1], 1)
        < _ROWS_PER_TERM
    ):
        return patterns
    search = _Search(values - Patterns(patterns.trend).fitted(values, layout), layout)
    for harmonics, grows in product(range(1, patterns.harmonics), (False, True)):
        fewer = patterns._replace(harmonics=harmonics, grows=grows)
        if search.p_value(fewer, patterns) > _LEVEL_FOR_TERMS:
            return fewer
    return patterns


def suppler(patterns: Patterns, layout: Layout, most: int) -> Patterns:
    """With a trend of a higher degree, up to `most`, if the series are long enough for that."""
    length = len(np.unique(layout.steps))
    fitting = [one for one in _HIGHER_DEGREES if one <= min(most, length / _STEPS_PER_DEGREE)]
    return patterns._replace(trend=max([patterns.trend, *fitting]))


def within(values: np.ndarray, layout: Layout) -> np.ndarray:
    return values - subject_means(values, layout.subjects)[layout.subjects]


def means_of(values: np.ndarray, layout: Layout, weights: np.ndarray) -> np.ndarray:
    """For each row, its subject's mean. `weights` are zero at gaps."""
    totals = np.add.reduceat(np.nan_to_num(values * weights), layout.starts)
    return ratio(totals, np.add.reduceat(weights, layout.starts))[layout.subjects]


class _Search:
    """Regressions of each series on its own last steps, which tell a season from a slow swing."""

    def __init__(self, values: np.ndarray, layout: Layout) -> None:
        self._layout, self._values = layout, np.nan_to_num(within(values, layout))
        self._noise = Memory.of(within(values, layout), layout).noise
        self._overlap = overlap_of(self._noise)
        self._rows = np.flatnonzero(2 * np.isnan(values).sum(axis=1) <= values.shape[1])
        self._left: dict[Patterns, tuple[np.ndarray, np.ndarray, np.ndarray, int]] = {}
        # The last rows stand in for the last steps. Before a subject's start there is its mean.
        self._block = np.zeros((len(self._rows), values.shape[1], _OWN_LAGS + 1))
        subjects = layout.subjects[self._rows]
        for lag in range(min(_OWN_LAGS + 1, len(subjects))):
            same = subjects[lag:] == subjects[: len(subjects) - lag]
            self._block[lag:, :, lag] = self._values[self._rows[: len(same)]] * same[:, None]

    def periods(self, known: Patterns) -> list[float]:
        """The usual ones that fit into the series, and the highest peak of their spectrum."""
        steps = self._layout.steps - self._layout.steps.min()
        longest = (steps.max() + 1) / _LEAST_CYCLES
        found = [period for period in _USUAL_PERIODS if period <= longest]
        if _OWN_LAGS < steps.max() < _MOST_STEPS_PER_ROW * len(steps):
            left = self._values - known.fitted(self._values, self._layout)
            size, power = _FINE << int(steps.max()).bit_length(), 0.0
            for series in within(left, self._layout).T:
                spectrum = np.abs(np.fft.rfft(np.bincount(steps, series), size)) ** 2
                power = power + spectrum / max(spectrum.sum(), 1e-300)
            slowest = int(np.ceil(2 * size / longest))
            if len(candidates := np.ravel(power)[slowest:]):
                peak = size / (slowest + int(candidates.argmax()))
                # Lengths that drift apart by under a quarter of a cycle cannot be told apart.
                near = peak**2 / (4 * steps.max())
                usual = (one for one in (*found, round(peak)) if abs(one - peak) < near)
                found.append(next(usual, float(f"{peak:.5g}")))
        return [period for period in dict.fromkeys(found) if period not in known.seasons]

    def unaligned(self, known: Patterns) -> tuple[float, ...]:
        """A usual period, if the subjects share it but peak at different times, which cancel."""
        layout = self._layout
        counts = np.add.reduceat(~np.isnan(self._noise), layout.starts, dtype=int)
        noise = np.nan_to_num(ratio(self._noise, np.sqrt(mean_of(self._noise**2))))

        def hint(period: float) -> float:
            turns = np.exp(2j * np.pi * layout.steps / period)[:, None]
            powers = 2 * ratio(np.abs(np.add.reduceat(noise * turns, layout.starts)) ** 2, counts)
            return self._of_shared(chdtrc(2 * len(counts), powers.sum(axis=0)))

        longest = counts.max() / _LEAST_CYCLES
        options = ((hint(period), period) for period in _USUAL_PERIODS if period <= longest)
        p_value, period = min(options, default=(1, 0))
        wider = known._replace(seasons=(period,), harmonics=1, own_seasons=1)
        # The hint is quick, but a slow swing can give one too.
        if p_value < _LEVEL_FOR_SEASON and self.p_value_of_season(known, wider) < _LEVEL_FOR_SEASON:
            return (period,)
        return ()

    def p_value_of_season(self, without: Patterns, wider: Patterns) -> float:
        """By all its harmonics, or by the first, which is all that a short series can show."""
        period, length = wider.seasons[-1], np.bincount(self._layout.subjects).max()
        is_slow = period > length / _FEW_CYCLES and period not in _YEARS
        smooth = without._replace(harmonics=1), wider._replace(harmonics=1)
        by_first = 1.0 if without.seasons else self.p_value(*smooth, is_slow)
        return min(self.p_value(without, wider, is_slow), by_first)

    def p_value(self, without: Patterns, wider: Patterns, is_slow: bool = False) -> float:
        """For the terms that `wider` adds, as far as several series show them."""
        (before, plain_before, _, fewer), (after, plain_after, memory, more) = map(
            self._fit, (without, wider)
        )
        dof = len(self._rows) - more - _OWN_LAGS - len(self._layout.starts)
        if more <= fewer or dof < more:
            return 1.0
        ratios = np.maximum(before - after, 0) / (more - fewer) / np.maximum(after / dof, 1e-300)
        if is_slow:
            ratios /= 1 + _WANDERING * np.clip(memory, 0, 1) ** 2
        matters = plain_before - plain_after > _LEAST_SHARE * plain_before
        p_values = np.where(matters, fdtrc(more - fewer, dof, ratios), 1)
        return self._of_shared(p_values) + 1e-300 * more

    def _of_shared(self, p_values: np.ndarray) -> float:
        squares = ndtri(np.maximum(p_values, 1e-300) / 2) ** 2
        return float(p_value_of_shared(squares, self._overlap))

    def _fit(self, patterns: Patterns) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
        """Each series' squared residuals with its past and without, its memory, and the rank."""
        if patterns not in self._left:
            basis = patterns.basis(self._layout, self._rows)
            along = np.tensordot(basis.T, self._block, 1).transpose(1, 0, 2)
            series = self._block.transpose(1, 0, 2)
            scatter = series.mT @ series - along.mT @ along
            slopes = np.linalg.pinv(scatter[:, 1:, 1:]) @ scatter[:, 1:, :1]
            left = scatter[:, 0, 0] - (scatter[:, :1, 1:] @ slopes)[:, 0, 0]
            self._left[patterns] = left, scatter[:, 0, 0], slopes.sum(axis=(1, 2)), basis.shape[1]
        return self._left[patterns]
