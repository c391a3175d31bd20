"""The front door's choices for a time series, where its user made none."""

from typing import Any

import numpy as np
from scipy.special import chdtrc

from ..errors import check_count
from ..labels import Label
from ..table.dataset import Dataset
from .adjusted import features_of, masked_cells
from .layout import Layout
from .levels import subject_means
from .trends import shared_patterns
from .window import patterns_of

# PCMCI+ has one level for every test. It is set so that chance gives about this many links.
_CHANCE_LINKS, _LEAST_ALPHA, _MOST_ALPHA = 0.5, 1e-4, 0.01
_MOST_CODES, _LEVEL_FOR_CODES = 12, 1e-6


def usual_patterns(data: Dataset, options: dict[str, Any]) -> dict[str, Any]:
    """`detrend` and `season`, if the series share a trend or a season."""
    if ("detrend" in options and "season" in options) or options.get("test") == "g2":
        return {}
    known = patterns_of(options.get("detrend", False), options.get("season"))
    values, owners = features_of(data)
    if (masked := masked_cells(data)) is not None:
        values = np.where(masked[:, owners], np.nan, values)
    if np.isinf(values).any():
        return {}  # The method says where.
    found = shared_patterns(values, Layout.of(data), known)
    chosen = {"detrend": found.trend, "season": list(found.seasons)}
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
