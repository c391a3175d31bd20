"""Partial correlations where each test has its own rows, because of gaps or a mask.

A test's rows are the bits that all its columns have set. If it keeps most rows, its sums are those
of the whole table less those of the few that it drops.
"""

import math
from typing import NamedTuple

import numpy as np

from ..compiled import kernel, vector_kernel
from ..independence.partial_correlation import partial_correlation
from .window import NO_COLUMN, Window

_ROWS_PER_BLOCK = 2048
_CHUNK = 256
# Where dropped rows hold nearly all of a column's variance, subtracting them would lose digits.
_LEAST_KEPT = 1e-3
_ONE, _BYTE = np.uint64(1), np.uint64(8)
# For each byte, how many bits are set, and their positions first.
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
_COUNTS = _BITS.sum(axis=1, dtype=np.uint64)
_POSITIONS = np.argsort(1 - _BITS, axis=1, kind="stable").astype(np.uint32)


class Gapped(NamedTuple):
    """`series` has a centred row each, with 0 for gaps. Tests may use `length` places along it.

    `used` has a bit for each of those. `bits` says at [role, column] which of them have a value,
    for x, y and the conditions.
    """

    series: np.ndarray
    length: int
    used: np.ndarray
    bits: np.ndarray
    products: np.ndarray
    totals: np.ndarray

    @classmethod
    def of(cls, window: Window) -> "Gapped":
        grid, reach = window.grid, 2 * window.tau_max
        seen = ~np.isnan(grid)
        filled = np.where(seen, grid, 0)
        filled -= np.ones(len(grid)) @ filled / np.count_nonzero(seen, axis=0)
        filled *= seen
        table, width = window.lagged_view(filled), window.table.shape[1]
        products, totals = np.zeros((width, width)), np.zeros(width)
        for start in range(0, len(window.rows), step := max(_ROWS_PER_BLOCK, width)):
            block = table[window.rows[start : start + step]]
            products += block.T @ block
            totals += np.ones(len(block)) @ block
        steps = -(-len(grid) // 64) * 64
        used = _words(np.bincount(window.rows + reach, minlength=steps) > 0)
        bits = np.empty((3, reach + 1, window.n_series, len(used)), np.uint64)
        for role, hidden in enumerate(window.hidden):
            if role and hidden is window.hidden[role - 1]:
                bits[role] = bits[role - 1]
                continue
            shown = np.zeros((window.n_series, reach + steps), bool)
            shown[:, reach : reach + len(grid)] = ~hidden.T
            for lag in range(reach + 1):
                bits[role, lag] = used & _words(shown[:, reach - lag :][:, :steps])
        series = np.ascontiguousarray(filled.T)
        return cls(series, len(window.rows), used, bits.reshape(3, width, -1), products, totals)


def _words(flags: np.ndarray) -> np.ndarray:
    return np.packbits(flags, axis=-1, bitorder="little").view("<u8")


@kernel
def fill_from_own_rows(
    data: Gapped, questions: np.ndarray, values: np.ndarray, dof: np.ndarray
) -> None:
    width, length = questions.shape[1], data.length
    columns, positions = np.empty(width, np.int64), np.empty(width, np.int64)
    for a in range(width):
        positions[a] = a
    kept, chosen = np.empty(data.bits.shape[2], np.uint64), np.empty(length + 8, np.uint32)
    sums, totals = np.empty((width + 4, width + 4)), np.empty(width)
    block, origins = np.empty((width + 4, _CHUNK)), np.empty(width)
    for i in range(len(questions)):
        size = 0
        for column in questions[i]:
            if column != NO_COLUMN:
                columns[size] = column
                size += 1
        rows = _intersect(data.bits, columns[:size], kept)
        values[i], dof[i] = math.nan, rows - size
        if rows <= size:
            continue
        for attempt in range(0 if 2 * rows > length else 1, 2):
            subtract = attempt == 0
            count = _list_places(kept, subtract, data.used, chosen)
            for a in range(size):
                lag, series = divmod(columns[a], len(data.series))
                # Measuring from the first row keeps a flat column at exactly zero.
                origins[a] = 0.0 if subtract else data.series[series, chosen[0] - lag]
            _sum_rows(data.series, columns[:size], chosen[:count], origins, block, sums, totals)
            if _correlate(data, columns[:size], subtract, rows, sums, totals):
                values[i] = partial_correlation(sums, 0, 1, positions[2:size])
                break


@kernel
def _intersect(bits: np.ndarray, columns: np.ndarray, kept: np.ndarray) -> int:
    for word in range(len(kept)):
        kept[word] = bits[0, columns[0], word]
    for a in range(1, len(columns)):
        own = bits[min(a, 2), columns[a]]
        for word in range(len(kept)):
            kept[word] &= own[word]
    rows = 0
    for left in kept:
        while left:  # The compiler turns this into one instruction.
            left &= left - _ONE
            rows += 1
    return rows


@kernel
def _list_places(kept: np.ndarray, others: bool, used: np.ndarray, out: np.ndarray) -> int:
    """Each byte writes more than its count, since a branch for each bit would cost far more."""
    count = np.uint64(0)
    for word in range(len(kept)):
        left = used[word] ^ kept[word] if others else kept[word]
        for first in range(64 * word, 64 * word + 64, 8):
            byte = left & np.uint64(255)
            for bit in range(4):
                out[count + np.uint64(bit)] = np.uint32(first) + _POSITIONS[byte, bit]
            if _COUNTS[byte] > 4:
                for bit in range(4, 8):
                    out[count + np.uint64(bit)] = np.uint32(first) + _POSITIONS[byte, bit]
            count += _COUNTS[byte]
            left >>= _BYTE
    return np.int64(count)  # type: ignore[return-value]


@vector_kernel
def _sum_rows(
    series: np.ndarray,
    columns: np.ndarray,
    places: np.ndarray,
    origins: np.ndarray,
    block: np.ndarray,
    sums: np.ndarray,
    totals: np.ndarray,
) -> None:
    """The lower triangle of the cross-products, in tiles of 2 by 4 that share their loads."""
    size = len(columns)
    for a in range(size + 4):
        for b in range(size + 4):
            sums[a, b] = 0.0
    for a in range(size):
        totals[a] = 0.0
    for start in range(0, len(places), _CHUNK):
        some = places[start : start + _CHUNK]
        count = np.uint64(len(some))
        for a in range(size):
            lag, own, total = np.uint64(columns[a] // len(series)), columns[a] % len(series), 0.0
            source, target, origin = series[own], block[a], origins[a]
            for row in range(count):
                target[row] = source[np.uint64(some[row]) - lag] - origin
            for row in range(count):
                total += target[row]
            totals[a] += total
        for a in range(0, size, 2):
            for b in range(0, min(a + 2, size), 4):
                # Beyond the last column, the tile repeats it.
                u, v = block[a], block[min(a + 1, size - 1)]
                p, q = block[b], block[min(b + 1, size - 1)]
                r, s = block[min(b + 2, size - 1)], block[min(b + 3, size - 1)]
                up = uq = ur = us = vp = vq = vr = vs = 0.0
                for row in range(count):
                    up, uq = up + u[row] * p[row], uq + u[row] * q[row]
                    ur, us = ur + u[row] * r[row], us + u[row] * s[row]
                    vp, vq = vp + v[row] * p[row], vq + v[row] * q[row]
                    vr, vs = vr + v[row] * r[row], vs + v[row] * s[row]
                for c, (first, second) in enumerate(((up, vp), (uq, vq), (ur, vr), (us, vs))):
                    sums[a, b + c] += first
                    sums[a + 1, b + c] += second


@kernel
def _correlate(
    data: Gapped,
    columns: np.ndarray,
    subtract: bool,
    rows: int,
    sums: np.ndarray,
    totals: np.ndarray,
) -> bool:
    """Turn the sums into correlations. False if a column is flat, or digits would be lost."""
    for a in range(len(columns)):
        if subtract:
            totals[a] = data.totals[columns[a]] - totals[a]
        for b in range(a + 1):
            own = data.products[columns[a], columns[b]] - sums[a, b] if subtract else sums[a, b]
            sums[a, b] = own - totals[a] * totals[b] / rows
        if not sums[a, a] > subtract * _LEAST_KEPT * data.products[columns[a], columns[a]]:
            return False
    for a in range(len(columns)):
        totals[a] = 1 / math.sqrt(sums[a, a])
        for b in range(a + 1):
            sums[a, b] = sums[b, a] = sums[a, b] * totals[a] * totals[b]
    return True
