"""Rousseeuw and Croux's Qn scale: about the first quartile of the distances between values.

Each sorted value has a window of lags whose distances may still be the one sought. The weighted
median of the windows' middles rules out a share of them in each round (Croux and Rousseeuw 1992).
robustbase compares distances in single precision, and returns a rounded one if a round hits it.
We play the same rounds, so that our last eight digits are R's too.
"""

import math

import numpy as np

from ..compiled import kernel

_FOR_NORMAL_DATA = 2.21914
_FOR_TWO_TO_TWELVE = (
    *(0.399356, 0.99365, 0.51321, 0.84401, 0.6122, 0.85877),
    *(0.66993, 0.87344, 0.72014, 0.88906, 0.75743),
)


def qn_scale(rows: np.ndarray) -> np.ndarray:
    """The Qn of each row, which for normal data estimates the standard deviation."""
    size, scales = rows.shape[1], _FOR_NORMAL_DATA * _each_quartile(np.sort(rows))
    if size <= 12:
        return scales * _FOR_TWO_TO_TWELVE[size - 2]
    if size % 2:
        bias = 1.60188 + (-2.1284 - 5.172 / size) / size
    else:
        bias = 3.67561 + (1.9654 + (6.987 - 77 / size) / size) / size
    return scales / (bias / size + 1)


@kernel
def _each_quartile(rows: np.ndarray) -> np.ndarray:
    """The rows are sorted, and are overwritten."""
    size, out = rows.shape[1], np.empty(len(rows))
    for row in range(len(rows)):
        values = rows[row]
        # A power of two changes no digit, and keeps any unit within single precision's range.
        unit = math.ldexp(1.0, -math.frexp(values[3 * size // 4] - values[size // 4])[1])
        for i in range(size):
            values[i] *= unit
        out[row] = _quartile(values) / unit
    return out


@kernel
def _quartile(values: np.ndarray) -> float:
    """The window of value i holds the lags above `floors[i]`, up to `ceilings[i]`."""
    size, half = len(values), len(values) // 2 + 1
    rank, pairs = half * (half - 1) // 2, size * (size - 1) // 2
    under, over = 0, pairs
    floors, ceilings = np.zeros(size, np.int64), np.empty(size, np.int64)
    closer, within = np.zeros(size, np.int64), np.zeros(size, np.int64)
    distances, weights = np.empty(size), np.empty(size, np.int64)
    for i in range(size):
        ceilings[i] = min(i, half)
    while over - under > size:
        count = total = widest = 0
        for i in range(1, size):
            width = max(ceilings[i] - floors[i], 0)
            middle = max(i - floors[i] - 1 - width // 2, 0)
            distances[count], weights[count] = np.float32(values[i] - values[middle]), width
            count, total = count + (width > 0), total + width
            widest = max(widest, width)
        trial = _weighted_select(distances[:count], weights, total // 2 + 1)
        # The first ceilings bound the answer, but not every trial.
        reach = size if over == pairs else widest
        below, up_to = _count_lags(values, np.float32(trial), floors, reach, closer, within)
        if rank <= below:
            ceilings, closer, over = closer, ceilings, below
        elif rank > up_to:
            floors, within, under = within, floors, up_to
        else:
            return trial
    count = 0
    for i in range(1, size):
        for lag in range(floors[i] + 1, ceilings[i] + 1):
            distances[count], weights[count] = values[i] - values[i - lag], 1
            count += 1
    return _weighted_select(distances[:count], weights, rank - under)


@kernel
def _count_lags(
    values: np.ndarray,
    limit: np.float32,
    floors: np.ndarray,
    reach: int,
    closer: np.ndarray,
    within: np.ndarray,
) -> tuple[int, int]:
    """For each value and in all: how many earlier ones are closer than `limit`, and no farther.

    All counts, at most `reach` above their floors, are bisected together and without a branch.
    """
    for i in range(len(values)):
        within[i] = floors[i]
    for bit in range(int(math.log2(reach)), -1, -1):
        step = 1 << bit
        for i in range(len(values)):
            other = i - within[i] - step
            near = np.float32(values[i] - values[np.uint64(max(other, 0))]) <= limit
            within[i] += step * (near & (other >= 0))
    below = up_to = start = 0
    for i in range(len(values)):
        start = max(start, i - within[i])
        while np.float32(values[i] - values[np.uint64(start)]) == limit and start < i:
            start += 1
        closer[i] = i - start
        below, up_to = below + closer[i], up_to + within[i]
    return below, up_to


@kernel
def _weighted_select(items: np.ndarray, weights: np.ndarray, rank: int) -> float:
    """The item of this rank, if each counts as often as its weight. Overwrites both arrays."""
    count = len(items)
    while True:
        # Distances are least in the middle of the sorted values, and typical at their quartiles.
        pivot, below, up_to = items[count // 4], 0, 0
        for i in range(count):
            below += weights[i] * (items[i] < pivot)
            up_to += weights[i] * (items[i] <= pivot)
        if below < rank <= up_to:
            return pivot
        side, kept = 1.0 if rank <= below else -1.0, np.uint64(0)
        for i in range(count):
            item = items[i]
            items[kept], weights[kept] = item, weights[i]
            kept += np.uint64(side * item < side * pivot)
        count, rank = int(np.int64(kept)), rank if rank <= below else rank - up_to
