"""The link that the mixed and rank tests measure: between values, and indicators of categories.

"Given the item z" can mean two things. The answer itself may be what acts on x and y, in steps of
any size. Or the answer is a coarse reading of a trait, and the trait acts: then x and y stay
dependent among people who gave the same answer, and a regression on it finds links that are not
there. The data can hardly tell the two apart, and a test for one is wrong under the other.

So given a coarse column we test both: the residuals given the answers, and the partial polychoric
correlation. The larger p-value counts, which holds the level whichever is true.
"""

import math
from collections.abc import Sequence
from itertools import compress

import numpy as np

from ..compiled import kernel
from ..linalg import dot
from .adjustment import Adjustment, cell_totals, linear_residuals
from .chi_squared import chi_squared_tail, t_tail
from .least_squares import REDUNDANT, cross_products, fit
from .polychoric import latent_covariance
from .residual_test import Question, ResidualTest, hotelling
from .terms import FIRST_CONDITION, multiply

# With more products than this, their covariance matrix is too noisy, and only its trace is used.
_MOST_DIRECTIONS = 36
# A rare category and a heavy tail stretch the law's far end more than its variance shows.
_CAUTION = 3


class LinearLinkTest(ResidualTest):
    """`_coarse` are the positions of the columns that may be readings of traits."""

    _coarse: frozenset[int] = frozenset()

    def degrees_of_freedom(self, x: int, y: int, given: Sequence[int]) -> float:
        categories = (v for v in (x, y) if self.columns.categorical[v])
        return math.prod(int(self.columns.n_levels[v]) - 1 for v in categories)

    def _features(self, question: Question, side: int) -> np.ndarray:
        return linear_residuals(question.columns, question.adjustment, side)[0]

    def _compare(
        self, question: Question, first: np.ndarray, second: np.ndarray, dof: int
    ) -> tuple[float, float]:
        categorical, levels = question.columns.categorical, question.levels
        x_groups, y_groups = categorical[0] or levels[0] == 2, categorical[1] or levels[1] == 2
        if y_groups:
            first, second = second, first
        spread, tails = second, 0.0
        if x_groups != y_groups:
            spread = _spread(question.adjustment, second)
            tails = _CAUTION * max(_excess(first) * _excess(second), 0.0) / first.shape[1]
        count = float(len(first) * len(second))
        share, mean, scale = _moments(first, second, spread, tails)
        statistic = dof * share
        if x_groups != y_groups:
            # Bartlett's form, whose tail is that of an F test even in few rows.
            statistic = -(dof - count / 2 - 1) * math.log(max(1 - share, REDUNDANT))
        own_p_value = chi_squared_tail(statistic / scale, mean / scale)
        if x_groups and y_groups and 1 < count <= _MOST_DIRECTIONS:
            # One rare cell can widen the moments' law so far that it hides a link in the others.
            own = hotelling((first[:, None] * second).reshape(int(count), -1))
            own_p_value = min(own_p_value, chi_squared_tail(dof * own, count))
        p_value = max(chi_squared_tail(statistic, count), own_p_value)
        return math.sqrt(min(share / max(mean / count, 1), 1)), p_value

    def _least_p_value(self, question: Question) -> float:
        """Wald's test of the latent covariance, given a coarse column and no unordered one."""
        if self._coarse.isdisjoint(question.asked[FIRST_CONDITION:]):
            return 0.0
        if max(compress(question.levels, question.columns.categorical.tolist()), default=0) > 2:
            return 0.0
        size, rows = question.columns.codes.shape
        covariance, variance = latent_covariance(question.columns)
        dof = float(rows - size)
        return t_tail(covariance**2 / max(variance * rows / dof, 1e-300), dof)


def _spread(adjustment: Adjustment, residual: np.ndarray) -> np.ndarray:
    """The size of a number's residual, as the conditions predict it.

    Its own size would count a small category's very difference as noise, and hide it.
    """
    terms = adjustment.terms[: adjustment.shared]
    variances = fit(terms, adjustment.factor, cell_totals(adjustment, residual**2))
    return np.sqrt(np.maximum(variances, 0) / adjustment.roots).take(adjustment.cell, axis=1)


@kernel
def _squared_lengths(features: np.ndarray) -> np.ndarray:
    lengths = np.empty(features.shape[1])
    multiply(features[0], features[0], lengths)
    for f in range(1, len(features)):
        for row in range(len(lengths)):
            lengths[row] += features[f, row] ** 2
    return lengths


@kernel
def _excess(features: np.ndarray) -> float:
    """Mardia's kurtosis of orthonormal rows, less that of normal ones."""
    lengths = _squared_lengths(features)
    return len(lengths) * dot(lengths, lengths) - len(features) * (len(features) + 2)


@kernel
def _moments(
    first: np.ndarray, second: np.ndarray, spread: np.ndarray, tails: float
) -> tuple[float, float, float]:
    """The statistic per row; the mean of its own law, and half that law's variance over its mean.

    `spread` stands in for `second` in the law, and `tails` is what heavy ones add to the variance.
    """
    count, rows = len(first) * len(second), first.shape[1]
    sums = np.empty((len(first), len(second)))
    cross_products(first, second, sums, len(second))
    share = 0.0
    for a in range(len(first)):
        share += dot(sums[a], sums[a])
    mean = rows * dot(_squared_lengths(first), _squared_lengths(spread))
    half_variance = mean * mean / count
    if 1 < count <= _MOST_DIRECTIONS:
        products, covariances = np.empty((count, rows)), np.empty((count, count))
        for i in range(count):
            multiply(first[i // len(second)], spread[i % len(second)], products[i])
        cross_products(products, products, covariances, 0)
        half_variance = 0.0
        for i in range(count):
            for j in range(i + 1):
                half_variance += (1 + (j < i)) * (rows * covariances[i, j]) ** 2
    if not min(mean, half_variance) > REDUNDANT:
        return share, float(count), 1.0
    return share, mean, half_variance / mean + tails * mean / (2 * count * count)
