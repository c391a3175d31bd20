"""Kernels for the G² statistic: twice the sum of observed * log(observed / expected) over a table
of x against y in each stratum of the given variables.

A small table is counted from one bit set per level, 64 rows to an operation. A large one is counted
row by row. Either way, rows with a missing value drop out.
"""

import math
from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from .chi_squared import chi_squared_tail

MISSING = 255
MOST_BIT_LEVELS = 16
# About where the two ways of counting take the same time.
_MOST_BIT_CELLS = 512
_WORD_BYTES, _LINE_WORDS = 8, 8


class Categories(NamedTuple):
    """`codes[v]` runs below `levels[v]`; `declared[v]` also counts levels that do not occur.

    `bits[first_bits[v] + level]` marks that level's rows, unless `first_bits[v]` is negative.
    A test needs `least_rows` plus `rows_per_df` for each degree of freedom, or gives `too_few`.
    """

    codes: np.ndarray
    levels: np.ndarray
    declared: np.ndarray
    bits: np.ndarray
    first_bits: np.ndarray
    adapt_df: bool
    least_rows: float
    rows_per_df: float
    too_few: float


@kernel
def g_squared_p_value(data: Categories, x: int, y: int, given: np.ndarray) -> float:
    strata, cells = 1.0, float(data.levels[x] * data.levels[y])
    has_bits = data.first_bits[x] >= 0 and data.first_bits[y] >= 0
    for z in given:
        strata *= data.declared[z]
        cells *= data.levels[z]
        has_bits = has_bits and data.first_bits[z] >= 0
    df = (data.declared[x] - 1) * (data.declared[y] - 1) * strata
    needed = data.least_rows + data.rows_per_df * df
    if data.codes.shape[1] < needed:
        return data.too_few
    if has_bits and cells <= _MOST_BIT_CELLS:
        counts = _count_bits(data, x, y, given)
    else:
        counts = _count_rows(data, x, y, given)
    statistic, rows, filled = g_squared(counts, len(given) > 0)
    if rows < needed:
        return data.too_few
    if data.adapt_df and len(given):
        df = max(1.0, df - (data.declared[x] * data.declared[y] * strata - filled))
    return chi_squared_tail(statistic, df)


@kernel
def _count_bits(data: Categories, x: int, y: int, given: np.ndarray) -> np.ndarray:
    bits, levels, size = data.bits, data.levels, len(given)
    words, strata = bits.shape[1], 1
    for z in given:
        strata *= levels[z]
    counts = np.empty((strata, levels[x], levels[y]), np.int64)
    # within[d] marks the rows that agree with the cell on the first d of the given variables and x.
    within = aligned_words(size + 2, words)
    for word in range(words):
        within[0, word] = ~np.uint64(0)
    for stratum in range(strata):
        period = strata
        for d in range(size):
            period //= levels[given[d]]
            if stratum % period == 0:
                level = stratum // period % levels[given[d]]
                _narrow(within, d, bits[data.first_bits[given[d]] + level])
        for i in range(levels[x]):
            _narrow(within, size, bits[data.first_bits[x] + i])
            for j in range(levels[y]):
                of_y, total = data.first_bits[y] + j, np.uint64(0)
                for word in range(words):
                    total += _ones(within[size + 1, word] & bits[of_y, word])
                counts[stratum, i, j] = total
    return counts


@kernel
def aligned_words(rows: int, words: int) -> np.ndarray:
    """An empty array that begins on a cache line, so that no vector load spans two."""
    memory = np.empty(rows * words + _LINE_WORDS, np.uint64)
    start = _LINE_WORDS - np.int64(memory.ctypes.data) // _WORD_BYTES % _LINE_WORDS
    return memory[start : start + rows * words].reshape(rows, words)


@kernel
def _narrow(within: np.ndarray, depth: int, rows: np.ndarray) -> None:
    for word in range(len(rows)):
        within[depth + 1, word] = within[depth, word] & rows[word]


@kernel
def _ones(word: np.uint64) -> np.uint64:
    """The number of set bits, in the form that LLVM turns into one instruction."""
    pairs = np.uint64(0x3333_3333_3333_3333)
    word -= (word >> np.uint64(1)) & np.uint64(0x5555_5555_5555_5555)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F_0F0F_0F0F_0F0F)
    return (word * np.uint64(0x0101_0101_0101_0101)) >> np.uint64(56)


@kernel
def _count_rows(data: Categories, x: int, y: int, given: np.ndarray) -> np.ndarray:
    codes, rows = data.codes, data.codes.shape[1]
    stratum, strata = np.zeros(rows, np.int64), 1
    for z in given:
        levels = data.levels[z]
        for row in range(rows):
            # A negative number stays negative, since codes are below `levels`.
            stratum[row] = -1 if codes[z, row] == MISSING else stratum[row] * levels + codes[z, row]
        strata *= levels
        if strata > rows:
            strata = renumber(stratum, strata)
    counts = np.zeros((strata, data.levels[x], data.levels[y]), np.int64)
    for row in range(rows):
        if stratum[row] >= 0 and codes[x, row] != MISSING and codes[y, row] != MISSING:
            counts[stratum[row], codes[x, row], codes[y, row]] += 1
    return counts


@kernel
def renumber(stratum: np.ndarray, strata: int) -> int:
    """Number only the strata that occur, and return how many do."""
    number, used = np.zeros(strata, np.int64), 0
    for row in range(len(stratum)):
        if stratum[row] < 0:
            stratum[row] = -1
            continue
        if number[stratum[row]] == 0:
            used += 1
            number[stratum[row]] = used
        stratum[row] = number[stratum[row]] - 1
    return used


@kernel
def g_squared(counts: np.ndarray, conditional: bool) -> tuple[float, int, int]:
    """G², the number of rows and the number of cells that are not empty."""
    strata, height, width = counts.shape
    margins = np.empty(height + width, np.int64)
    statistic, rows, filled = 0.0, 0, 0
    for k in range(strata):
        total = 0
        for i in range(height + width):
            margins[i] = 0
        for i in range(height):
            for j in range(width):
                margins[i] += counts[k, i, j]
                margins[height + j] += counts[k, i, j]
            total += margins[i]
        rows += total
        for i in range(height):
            for j in range(width):
                count = counts[k, i, j]
                if count > 0:
                    # Rounded as in pcalg: with one degree of freedom, a G² of 1e-14 shows in p.
                    both = margins[i] * margins[height + j]
                    ratio = count * (total / both) if conditional else total * (count / both)
                    statistic += 2 * count * math.log(ratio)
                    filled += 1
    return statistic, rows, filled
