"""The front door's choices for a time series, where its user made none."""

from typing import Any

import numpy as np
from scipy.special import chdtrc

from ..errors import check_count
from ..labels import Label
from ..table.dataset import Dataset
from .adjusted import features_of, trusted_features
from .layout import Layout
from .levels import subject_means
from .steady import Course, upsets_of, without_recorded
from .trends import CUBIC, Patterns, shared_patterns, suppler
from .window import patterns_of

# PCMCI+ has one level for every test. It is set so that chance gives about this many links.
_CHANCE_LINKS, _LEAST_ALPHA, _MOST_ALPHA = 0.5, 1e-4, 0.01
_MOST_CODES, _LEVEL_FOR_CODES = 12, 1e-6


def usual_patterns(data: Dataset, options: dict[str, Any]) -> dict[str, Any]:
    """`detrend`, `season` and `steady`, if the series share what these take out."""
    values, trusted, layout = features_of(data).values, trusted_features(data), Layout.of(data)
    if options.get("test") == "g2" or np.isinf(values).any():  # The method says where.
        return {}
    known = patterns_of(options.get("detrend", False), options.get("season"))

    def search(series: np.ndarray) -> Patterns:
        if "detrend" in options and "season" in options:
            return known
        return shared_patterns(series, layout, known)

    def beside_upsets(start: Patterns) -> tuple[Course, Patterns]:
        # A polynomial of high degree would pass for a jump.
        stiff = start._replace(trend=known.trend or min(start.trend, CUBIC))
        course = upsets_of(values, trusted, layout, stiff)
        return course, search(course.calmed(trusted, layout)) if course.has_upsets else start

    found, steady = search(trusted), False
    # Whoever keeps a trend wants the series' levels as they are.
    if options.get("steady", bool(options.get("detrend", True))):
        tries = [beside_upsets(found)]
        if found.seasons != known.seasons:  # So would a few slow seasons.
            course, rest = beside_upsets(found._replace(seasons=known.seasons))
            tries += [(course, rest)] * bool(course.patterns.n_jumps)
        course, found = min(
            tries, key=lambda one: (len(one[1].seasons), one[0].patterns.seasons != one[1].seasons)
        )
        course = without_recorded(course, trusted, layout)
        steady = course.has_upsets
        if course.sizes is not None and found.trend and not known.trend:
            found = suppler(found, layout, 2 * CUBIC)  # Where the noise is small, a misfit shows.
    chosen = {"detrend": found.trend, "season": list(found.seasons), "steady": steady}
    return {name: value for name, value in chosen.items() if value}


def usual_alpha(data: Dataset, options: dict[str, Any]) -> float:
    count, lags = len(data.labels), check_count("tau_max", options.get("tau_max", 1))
    links = max(count**2 * lags + count * (count - 1) / 2, 1)
    return float(f"{np.clip(_CHANCE_LINKS / links, _LEAST_ALPHA, _MOST_ALPHA):.1g}")


def unordered_codes(data: Dataset) -> list[Label]:
    """Series of a few codes whose links are mostly lost if the codes are read as amounts."""
    if not data.few_valued.any() or np.isinf(data.cells.values).any():
        return []
    layout, values = Layout.of(data), features_of(data).values
    rows = np.flatnonzero(layout.follows)

    def scores(columns: np.ndarray) -> np.ndarray:
        within = np.nan_to_num(columns - subject_means(columns, layout.subjects)[layout.subjects])
        return within / np.maximum(within.std(axis=0), 1e-300)

    others, owners, found = scores(values), features_of(data).owners, []
    for series in np.flatnonzero(data.few_valued):
        codes = data.cells.values[:, series, None]
        levels = np.unique(codes[~np.isnan(codes)])
        if not 2 < len(levels) <= _MOST_CODES or len(rows) < 10 * len(levels):
            continue
        shown = np.where(np.isnan(codes), np.nan, codes == levels[1:-1])
        basis = np.linalg.qr(scores(np.hstack([codes, shown])))[0] * np.sqrt(len(codes))
        rest = others[:, owners != series]
        near = [
            basis[rows].T @ rest[rows - 1],
            basis[rows - 1].T @ rest[rows],
            basis[rows].T @ rest[rows],
        ]
        squares = np.hstack(near) ** 2 / len(rows)
        straight, bent = squares[0], squares[1:].sum(axis=0)
        is_clear = chdtrc(len(levels) - 2, bent) * len(bent) < _LEVEL_FOR_CODES
        if (is_clear & (bent > straight)).any():
            found.append(data.labels[series])
    return found
