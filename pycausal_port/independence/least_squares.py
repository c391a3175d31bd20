"""Least squares for kernels, without BLAS, whose threads would fight those of a search.

Terms are the rows of an array. Their `factor` is the Cholesky factor of their cross-products, with
the reciprocals on its diagonal, and zeros for a term that adds nothing to those before it.
"""

import math

import numpy as np

from ..compiled import vector_kernel
from ..linalg import dot

# A term with less than this share of its sum of squares left adds nothing to the others.
REDUNDANT = 1e-10
# This much of every term stays in the cache together.
_STRETCH = 1024


@vector_kernel
def cross_products(first: np.ndarray, second: np.ndarray, out: np.ndarray, reach: int) -> None:
    """``out[i, j] = first[i] @ second[j]``, at least wherever j is at most i + `reach`."""
    (height, length), width = first.shape, len(second)
    for i in range(height):
        for j in range(width):
            out[i, j] = 0.0
    for start in range(0, length, _STRETCH):
        stretch = range(np.uint64(start), np.uint64(min(start + _STRETCH, length)))
        # Four rows meet four at a time, for fewer loads. At the edges, the last row repeats.
        for a in range(0, height, 4):
            b, c, d = min(a + 1, height - 1), min(a + 2, height - 1), min(a + 3, height - 1)
            for p in range(0, min(width, d + reach + 1), 4):
                q, r, s = min(p + 1, width - 1), min(p + 2, width - 1), min(p + 3, width - 1)
                ap, aq, ar, at = out[a, p], out[a, q], out[a, r], out[a, s]
                bp, bq, br, bt = out[b, p], out[b, q], out[b, r], out[b, s]
                cp, cq, cr, ct = out[c, p], out[c, q], out[c, r], out[c, s]
                dp, dq, dr, dt = out[d, p], out[d, q], out[d, r], out[d, s]
                for i in stretch:
                    w, x, y, z = second[p, i], second[q, i], second[r, i], second[s, i]
                    e, f, g, h = first[a, i], first[b, i], first[c, i], first[d, i]
                    ap, aq, ar, at = ap + e * w, aq + e * x, ar + e * y, at + e * z
                    bp, bq, br, bt = bp + f * w, bq + f * x, br + f * y, bt + f * z
                    cp, cq, cr, ct = cp + g * w, cq + g * x, cr + g * y, ct + g * z
                    dp, dq, dr, dt = dp + h * w, dq + h * x, dr + h * y, dt + h * z
                out[a, p], out[a, q], out[a, r], out[a, s] = ap, aq, ar, at
                out[b, p], out[b, q], out[b, r], out[b, s] = bp, bq, br, bt
                out[c, p], out[c, q], out[c, r], out[c, s] = cp, cq, cr, ct
                out[d, p], out[d, q], out[d, r], out[d, s] = dp, dq, dr, dt


@vector_kernel
def extend_factor(terms: np.ndarray, factor: np.ndarray, start: int) -> int:
    """Fill the factor's rows from `start` on, and return how many of those terms add anything."""
    cross_products(terms[start:], terms, factor[start:], start)
    rank = 0
    for i in range(start, len(terms)):
        whole = left = factor[i, i]
        for j in range(i):
            along = factor[i, j]
            for k in range(j):
                along -= factor[i, k] * factor[j, k]
            factor[i, j] = along * factor[j, j]
            left -= factor[i, j] ** 2
        is_new = left > REDUNDANT * max(whole, 1.0)
        factor[i, i] = 1 / math.sqrt(left) if is_new else 0.0
        rank += is_new
    return rank


def fit(terms: np.ndarray, factor: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Each target's projection on the terms."""
    sums = np.empty((len(targets), len(terms)))
    cross_products(targets, terms, sums, len(terms))
    return fit_from(terms, factor, sums)


@vector_kernel
def fit_from(terms: np.ndarray, factor: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """The same, from each target's cross-products with the terms."""
    count, length = terms.shape
    slopes, fitted = np.empty((len(sums), count + 1)), np.empty((len(sums), length))
    for t in range(len(sums)):
        for i in range(count):
            along = sums[t, i]
            for j in range(i):
                along -= factor[i, j] * slopes[t, j]
            slopes[t, i] = along * factor[i, i]
        for i in range(count - 1, -1, -1):
            slope = slopes[t, i] = slopes[t, i] * factor[i, i]
            for j in range(i):
                slopes[t, j] -= slope * factor[i, j]
        slopes[t, count] = 0.0
        for row in range(length):
            fitted[t, row] = 0.0
    # Four terms at a time. Those past the last one have the slope zero.
    for a in range(0, count, 4):
        b, c, d = min(a + 1, count - 1), min(a + 2, count - 1), min(a + 3, count - 1)
        for t in range(len(sums)):
            p, q = slopes[t, a], slopes[t, min(a + 1, count)]
            r, s = slopes[t, min(a + 2, count)], slopes[t, min(a + 3, count)]
            for i in range(length):
                fitted[t, i] += (
                    p * terms[a, i] + q * terms[b, i] + r * terms[c, i] + s * terms[d, i]
                )
    return fitted


@vector_kernel
def orthonormal(features: np.ndarray) -> np.ndarray:
    """In place and in order, without those that leave next to nothing of a unit variance."""
    kept, rows = 0, features.shape[1]
    for i in range(len(features)):
        feature = features[i]
        for j in range(kept):
            along = dot(feature, features[j])
            for row in range(rows):
                feature[row] -= along * features[j, row]
        squares = dot(feature, feature)
        if squares > REDUNDANT * rows:
            scale = 1 / math.sqrt(squares)
            for row in range(rows):
                feature[row] *= scale
            for row in range(rows if kept < i else 0):
                features[kept, row] = feature[row]
            kept += 1
    return features[:kept]
