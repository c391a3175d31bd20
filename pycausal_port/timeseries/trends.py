"""Trends and seasons. Series that share one are linked at every lag, whatever else they do."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from .layout import Layout
from .levels import subject_means

_DEGREE, _MOST_HARMONICS = 3, 12
# Quarters, working days, days, months, hours, half-hours, weeks and so on.
_USUAL_PERIODS = (4, 5, 7, 12, 24, 48, 52.1775, 96, 168, 260.89, 365.25)
_LEAST_CYCLES, _MOST_SEASONS, _OWN_LAGS = 2, 3, 3
_LEVEL_FOR_TREND, _LEVEL_FOR_SEASON = 1e-3, 1e-5
# A pattern that explains less of a series than this misleads no test of ordinary size.
_LEAST_SHARE = 0.01
_FINE, _MOST_STEPS_PER_ROW = 8, 20


class Patterns(NamedTuple):
    """Whether there is a trend, and each season's length in steps."""

    trend: bool = False
    seasons: Sequence[float] = ()

    def terms(self, layout: Layout) -> np.ndarray:
        """A cubic in each subject's time since its start, and the harmonics of each season."""
        columns = [np.empty((len(layout.steps), 0))]
        if self.trend:
            age = layout.steps - layout.steps[layout.starts][layout.subjects]
            powers = np.polynomial.legendre.legvander(2 * age / max(age.max(), 1) - 1, _DEGREE)
            columns.append(powers[:, 1:])
        for period in self.seasons:
            harmonics = np.arange(1, min(int(period / 2), _MOST_HARMONICS) + 1)
            angles = np.outer(layout.steps % period, harmonics * 2 * np.pi / period)
            columns += [np.cos(angles), np.sin(angles)]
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
    search, found = _Search(values, layout), known
    for _ in range(_MOST_SEASONS):
        base = found._replace(trend=True)
        options = [base._replace(seasons=(*base.seasons, one)) for one in search.periods(base)]
        p_value, best = min(
            ((search.p_value(base, one), one) for one in options), default=(1, base)
        )
        if p_value >= _LEVEL_FOR_SEASON:
            break
        found = found._replace(seasons=best.seasons)
    with_trend = found._replace(trend=True)
    return with_trend if search.p_value(found, with_trend) < _LEVEL_FOR_TREND else found


def _within(values: np.ndarray, layout: Layout) -> np.ndarray:
    return values - subject_means(values, layout.subjects)[layout.subjects]


class _Search:
    """Regressions of each series on its own last steps, which tell a season from a slow swing."""

    def __init__(self, values: np.ndarray, layout: Layout) -> None:
        self._layout, self._values = layout, np.nan_to_num(_within(values, layout))
        self._rows = np.flatnonzero(2 * np.isnan(values).sum(axis=1) <= values.shape[1])
        self._left: dict[Patterns, tuple[np.ndarray, np.ndarray, int]] = {}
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

    def p_value(self, without: Patterns, within: Patterns) -> float:
        """For the terms that `within` adds, in the series that shows them second most clearly."""
        (before, plain_before, fewer), (after, plain_after, more) = map(
            self._fit, (without, within)
        )
        dof = len(self._rows) - more - _OWN_LAGS - len(self._layout.starts)
        if more <= fewer or dof < more:
            return 1.0
        ratios = np.maximum(before - after, 0) / (more - fewer) / np.maximum(after / dof, 1e-300)
        matters = plain_before - plain_after > _LEAST_SHARE * plain_before
        p_values = np.where(matters, fdtrc(more - fewer, dof, ratios), 1)
        return float(np.sort(p_values)[1] * max(len(p_values) / 4, 1)) + 1e-300 * more

    def _fit(self, patterns: Patterns) -> tuple[np.ndarray, np.ndarray, int]:
        """Each series' squared residuals with its own past and without, and the terms' rank."""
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
            self._left[patterns] = left, scatter[:, 0, 0], int(real.sum())
        return self._left[patterns]
