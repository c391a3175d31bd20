"""What a likelihood gains if the noise need not be normal: its entropy, from a histogram.

Approximations by a few moments understate skew, and then a curve in the wrong direction wins.
"""

import math
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..compiled import kernel

# The bins are even in u / (_REACH + |u|), so they are wider in the tails. Each value is shared
# between two, which smooths over rounding.
_REACH = 4.0
# Few bins blur a sharp edge. More rows bear more of them: this many times their root.
_FEWEST_BINS, _MOST_BINS, _BINS_PER_ROOT = 25, 121, 2.0
WIDEST_STEP = 2 * _REACH / _FEWEST_BINS
# In nats for each bin: what normal noise gains by chance, at most once in about fifty times.
_CHANCE = 0.32
_NORMAL_ROWS = 20_000
# Dependence is sought between polynomials of the ranks. Chance passes that misfit once in 100.
_DEGREE, _CHANCE_MISFIT = 3, 10.8


class Histogram(NamedTuple):
    """The number of bins, and the entropy of normal noise in them."""

    bins: int
    normal: float

    @classmethod
    def of(cls, rows: int, step: float) -> Self:
        """No bin is narrower than the `step` that the values are rounded to."""
        most = min(_BINS_PER_ROOT * math.sqrt(rows), 2 * _REACH / step, _MOST_BINS)
        bins = max(int(most), _FEWEST_BINS)
        return cls(bins, _entropy(ndtri((np.arange(_NORMAL_ROWS) + 0.5) / _NORMAL_ROWS), bins))


@kernel
def _entropy(noise: np.ndarray, bins: int) -> float:
    counts, log_stretch = np.zeros(bins + 1), 0.0
    for start in range(0, len(noise), 64):
        product = 1.0
        for value in noise[start : start + 64]:
            size = _REACH + abs(value)
            place = (value / size + 1) * (bins - 1) / 2
            below = int(place)
            counts[below] += 1 - place + below
            counts[below + 1] += place - below
            product *= size
        log_stretch += 2 * math.log(product)
    total = log_stretch / len(noise)
    for count in counts:
        if count > 0:
            total -= count / len(noise) * math.log(count / len(noise))
    return total


@kernel
def shape_gain(noise: np.ndarray, histogram: Histogram) -> float:
    """For standardised noise, in nats."""
    if not len(noise):
        return 0.0
    gain = len(noise) * (histogram.normal - _entropy(noise, histogram.bins))
    return max(gain - _CHANCE * histogram.bins, 0.0)


def misfit(noise: np.ndarray, cause: np.ndarray) -> float:
    """In nats beyond chance, how far the noise depends on a cause that it should be free of."""
    bases = []
    for one in (noise, cause):
        ranks = 2 * pd.Series(one).rank(pct=True).to_numpy() - 1
        bases.append(np.linalg.qr(np.vander(ranks, _DEGREE + 1, increasing=True))[0][:, 1:])
    return max(len(noise) * ((bases[0].T @ bases[1]) ** 2).sum() / 2 - _CHANCE_MISFIT, 0.0)
