"""The two-sided p-values of R's ``cor.test``, for many pairs of columns at once.

Without ties, Kendall's is exact below 50 rows. Spearman's is exact up to 9 rows, and up to 1,290
follows the Edgeworth series of Best and Roberts (1975). The rest are normal or t approximations.
"""

import math
from functools import cache

import numpy as np
from scipy.special import ndtr, stdtr

from ..compiled import kernel
from ..independence.gaussian import correlation_of

_EXACT_KENDALL, _EXACT_SPEARMAN, _EDGEWORTH = 49, 9, 1290
# Entry [i, j] multiplies x^(2i) / n^j in the series' correction.
_EDGEWORTH_TERMS = (
    (0.2274, 0.2531, 0.1745),
    (-0.0758, 0.1033, 0.3932),
    (0, -0.0879, -0.0151),
    (0, 0.0072, -0.0831),
    (0, 0, 0.0131),
    (0, 0, -0.00046),
)
# Rows counted between two returns to Python, which can then notice Ctrl-C.
_SLICE = 2**21


def pearson(values: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _t_test(correlation_of(values)[first, second], len(values))


def spearman(values: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    n = len(values)
    _, below, equal = _ranks(values)
    rho = correlation_of((below + equal / 2).T)[first, second]
    p_values = _t_test(rho, n)
    if n <= _EDGEWORTH:
        exact = _without_ties(equal, first, second)
        # The sum of squared differences in rank is even, and symmetric about its mean.
        half_sum = np.rint((n**3 - n) * (1 - np.abs(rho[exact])) / 12).astype(int)
        tail = _spearman_law(n)[half_sum] if n <= _EXACT_SPEARMAN else _edgeworth(half_sum, n)
        p_values[exact] = np.clip(2 * tail, 0, 1)
    return p_values


def kendall(values: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    n, step = len(values), _SLICE // len(values) + 1
    order, below, equal = _ranks(values)
    slices = (slice(start, start + step) for start in range(0, len(first), step))
    scores = np.abs(np.concatenate([_scores(order, below, first[s], second[s]) for s in slices]))
    # A group of t ties adds t times what each of its rows adds here.
    others = equal - 1.0
    pairs, triples = others.sum(axis=1), (others * (others - 1)).sum(axis=1)
    spread = 2 * triples + 9 * pairs
    variance = (
        (n * (n - 1) * (2 * n + 5.0) - spread[first] - spread[second]) / 18
        + pairs[first] * pairs[second] / (2.0 * n * (n - 1))
        + triples[first] * triples[second] / (9.0 * n * (n - 1) * (n - 2))
    )
    p_values = 2 * ndtr(-scores / np.sqrt(variance))
    if n <= _EXACT_KENDALL:
        exact = _without_ties(equal, first, second)
        p_values[exact] = np.minimum(2 * _kendall_law(n)[(math.comb(n, 2) - scores[exact]) // 2], 1)
    return p_values


def _t_test(r: np.ndarray, n: int) -> np.ndarray:
    unexplained = np.maximum(1 - r * r, np.finfo(float).tiny * n)
    return 2 * stdtr(n - 2, -np.abs(r) * np.sqrt((n - 2) / unexplained))


def _without_ties(equal: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    distinct = equal.max(axis=1) == 1
    return distinct[first] & distinct[second]


def _ranks(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One row per column: the order that sorts it, and how many values lie below and at each."""
    columns = np.array(values.T, order="C")
    order = np.argsort(columns)
    return order, *_count_ties(columns, order)


@kernel
def _count_ties(columns: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    below, equal, n = np.empty_like(order), np.empty_like(order), order.shape[1]
    for c in range(len(columns)):
        start = 0
        for end in range(1, n + 1):
            if end == n or columns[c, order[c, end]] != columns[c, order[c, start]]:
                for place in range(start, end):
                    below[c, order[c, place]], equal[c, order[c, place]] = start, end - start
                start = end
    return below, equal


@kernel
def _scores(
    order: np.ndarray, below: np.ndarray, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """Concordant minus discordant pairs of rows, with a Fenwick tree of the ranks of y so far."""
    n, out = order.shape[1], np.zeros(len(first), np.int64)
    for pair in range(len(first)):
        rows, x, y = order[first[pair]], below[first[pair]], below[second[pair]]
        tree, same, entered = np.zeros(n + 1, np.int32), np.zeros(n, np.int32), 0
        for row in rows:
            while entered < x[row]:
                same[y[rows[entered]]] += 1
                node = y[rows[entered]] + 1
                while node <= n:
                    tree[node] += 1
                    node += node & -node
                entered += 1
            lower, node = 0, y[row]
            while node:
                lower += tree[node]
                node &= node - 1
            out[pair] += 2 * lower + same[y[row]] - entered
    return out


@cache
def _kendall_law(n: int) -> np.ndarray:
    """The distribution function of the number of discordant pairs."""
    chances = np.ones(1)
    for size in range(2, n + 1):
        chances = np.convolve(chances, np.full(size, 1 / size))
    return chances.cumsum()


@cache
def _spearman_law(n: int) -> np.ndarray:
    """The distribution function of half the sum of squares, by the set of ranks dealt so far."""
    counts = np.zeros((2**n, (n**3 - n) // 3 + 1))
    counts[0, 0] = 1
    for used in range(2**n):
        for rank in range(n):
            if not used >> rank & 1:
                square = (rank - used.bit_count()) ** 2
                counts[used | 1 << rank, square:] += counts[used, : counts.shape[1] - square]
    return counts[-1, ::2].cumsum() / math.factorial(n)


def _edgeworth(half_sum: np.ndarray, n: int) -> np.ndarray:
    x = (6 * (2 * half_sum + 1) / (n**3 - n) - 1) * math.sqrt(n - 1)
    series = np.dot(_EDGEWORTH_TERMS, (1, 1 / n, 1 / n**2))
    return ndtr(x) - x / n * np.polyval(series[::-1], x * x) * np.exp(-x * x / 2)
