"""Trends and seasons. Series that share one are linked at every lag, whatever else they do."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from .layout import Layout
from .levels import subject_means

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
_FINE, _MOST_STEPS_PER_ROW = 8, 20


class Patterns(NamedTuple):
    """The trend's degree, or 0 for none, and each season's length in steps."""

    trend: int = 0
    seasons: Sequence[float] = ()
    harmonics: int = _MOST_HARMONICS

    def terms(self, layout: Layout) -> np.ndarray:
        """A polynomial in each subject's time since its start, and the harmonics of each season.

        Beside a trend, a season's swing may grow or shrink, as that of sales does.
        """
        columns = [np.empty((len(layout.steps), 0))]
        if self.trend:
            age = layout.steps - layout.steps[layout.starts][layout.subjects]
            powers = np.polynomial.legendre.legvander(2 * age / max(age.max(), 1) - 1, self.trend)
            columns.append(powers[:, 1:])
        for period in self.seasons:
            harmonics = np.arange(1, min(int(period / 2), self.harmonics) + 1)
            angles = np.outer(layout.steps % period, harmonics * 2 * np.pi / period)
            columns += [np.cos(angles), np.sin(angles)]
            if self.trend:
                columns += [one[:, :_GROWING_HARMONICS] * powers[:, 1:2] for one in columns[-2:]]
        return np.hstack(columns)

    def fitted(self, values: np.ndarray, layout: Layout) -> np.ndarray:
        """The part of each series that these explain, within subjects."""
        terms, fits = self.terms(layout), np.zeros(values.shape)
        seen = ~np.isnan(values)
        alike: dict[bytes, list[int]] = {}
        for series, rows in enumerate(seen.T):
            alike.setdefault(rows.tobytes(), []).append(series)
        for group in alike.values():
            rows = seen[:, group[0]]
            design = _within(np.where(rows[:, None], terms, np.nan), layout)[rows]
            slopes = np.linalg.lstsq(design, _within(values[:, group], layout)[rows], 1e-8)[0]
            fits[:, group] = terms @ slopes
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
    if known.trend:
        return found
    # Missing a trend makes false links, and taking one from a random walk makes none.
    if _Search(values, layout).p_value(found, found._replace(trend=CUBIC)) < _LEVEL_FOR_TREND:
        found = found._replace(trend=CUBIC)
    length = np.bincount(layout.subjects).max()
    for degree in _HIGHER_DEGREES:
        without, within = found._replace(trend=found.trend or CUBIC), found._replace(trend=degree)
        if (
            degree * _STEPS_PER_DEGREE <= length
            and search.p_value(without, within, True) < _LEVEL_FOR_TREND
        ):
            found = within
    return found


def _within(values: np.ndarray, layout: Layout) -> np.ndarray:
    return values - subject_means(values, layout.subjects)[layout.subjects]


class _Search:
    """Regressions of each series on its own last steps, which tell a season from a slow swing."""

    def __init__(self, values: np.ndarray, layout: Layout) -> None:
        self._layout, self._values = layout, np.nan_to_num(_within(values, layout))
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
            for series in _within(left, self._layout).T:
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

    def p_value_of_season(self, without: Patterns, within: Patterns) -> float:
        """By all its harmonics, or by the first, which is all that a short series can show."""
        period, length = within.seasons[-1], np.bincount(self._layout.subjects).max()
        is_slow = period > length / _FEW_CYCLES and period not in _YEARS
        smooth = without._replace(harmonics=1), within._replace(harmonics=1)
        by_first = 1.0 if without.seasons else self.p_value(*smooth, is_slow)
        return min(self.p_value(without, within, is_slow), by_first)

    def p_value(self, without: Patterns, within: Patterns, is_slow: bool = False) -> float:
        """For the terms that `within` adds, in the series that shows them second most clearly."""
        (before, plain_before, _, fewer), (after, plain_after, memory, more) = map(
            self._fit, (without, within)
        )
        dof = len(self._rows) - more - _OWN_LAGS - len(self._layout.starts)
        if more <= fewer or dof < more:
            return 1.0
        ratios = np.maximum(before - after, 0) / (more - fewer) / np.maximum(after / dof, 1e-300)
        if is_slow:
            ratios /= 1 + _WANDERING * np.clip(memory, 0, 1) ** 2
        matters = plain_before - plain_after > _LEAST_SHARE * plain_before
        p_values = np.where(matters, fdtrc(more - fewer, dof, ratios), 1)
        return float(np.sort(p_values)[1] * max(len(p_values) / 4, 1)) + 1e-300 * more

    def _fit(self, patterns: Patterns) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
        """Each series' squared residuals with its past and without, its memory, and the rank."""
        if patterns not in self._left:
            terms = _within(patterns.terms(self._layout), self._layout)[self._rows]
            sizes, axes = np.linalg.eigh(terms.T @ terms)
            real = sizes > 1e-8 * len(terms)
            basis = terms @ (axes[:, real] / np.sqrt(sizes[real]))
            along = np.tensordot(basis.T, self._block, 1).transpose(1, 0, 2)
            series = self._block.transpose(1, 0, 2)
            scatter = series.mT @ series - along.mT @ along
            slopes = np.linalg.pinv(scatter[:, 1:, 1:]) @ scatter[:, 1:, :1]
            left = scatter[:, 0, 0] - (scatter[:, :1, 1:] @ slopes)[:, 0, 0]
            self._left[patterns] = left, scatter[:, 0, 0], slopes.sum(axis=(1, 2)), int(real.sum())
        return self._left[patterns]
