"""Regressions from a covariance matrix.

The slope of x in a regression on x and other variables is the same weighted sum of covariances for
every target. The weights are x's row in the inverse of the regressors' covariance.
"""

import math
from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any

import numpy as np

from ..compiled import kernel
from ..data import is_frame, square_matrix
from ..errors import InputError, listing
from ..labels import Labels, positions

# A regressor with less than this share of its variance to itself depends on the others.
_LEAST_OWN_VARIANCE = 1e-14
# Mirrored entries may differ by this much, as correlations.
_ASYMMETRY = 1e-6
_REGRESSIONS_PER_CALL = 4096


class Covariance:
    """A covariance matrix in the order of a graph's `labels`, or else in its own.

    A DataFrame is matched by label and may hold further variables; an array is matched by position.
    """

    def __init__(self, mcov: Any, labels: Labels | None = None) -> None:
        values, own = square_matrix(mcov, "mcov")
        self.labels = own if labels is None else labels
        if is_frame(mcov) and own != self.labels:
            order = positions(own, self.labels, "mcov")
            values = values[np.ix_(order, order)]
        elif len(own) != len(self.labels):
            raise InputError(f"mcov has {len(own)} variables, and the graph {len(self.labels)}")
        self.values = np.ascontiguousarray(values.T if values.flags.f_contiguous else values)

    def slopes(self, regressions: Sequence[Sequence[int]], targets: np.ndarray) -> np.ndarray:
        """At [regression, target], the slope of the last of that regression's variables."""
        slopes = np.zeros((len(regressions), len(targets)))
        for first in range(0, len(regressions), _REGRESSIONS_PER_CALL):
            batch = regressions[first : first + _REGRESSIONS_PER_CALL]
            members = np.fromiter(chain.from_iterable(batch), np.int64)
            starts = np.array([0, *accumulate(map(len, batch))])
            done = _fill_slopes(self.values, members, starts, targets, slopes[first:])
            if done < len(batch):
                raise self.unusable(batch[done])
        return slopes

    def unusable(self, variables: Sequence[int]) -> InputError:
        return InputError(
            f"mcov: {listing(self.labels[i] for i in variables)} are linearly dependent, "
            "or their block is not symmetric and positive definite"
        )


@kernel
def slope_weights(covariance: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The last row of the inverse of a block, by Cholesky. Empty if the block is no covariance."""
    size = len(members)
    factor, weights = np.empty((size, size)), np.empty(size)
    for i in range(size):
        variance = covariance[members[i], members[i]]
        for j in range(i + 1):
            rest = covariance[members[i], members[j]]
            gap = rest - covariance[members[j], members[i]]
            if gap * gap > _ASYMMETRY**2 * variance * covariance[members[j], members[j]]:
                return weights[:0]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            if j == i and not rest > _LEAST_OWN_VARIANCE * abs(variance):
                return weights[:0]
            factor[i, j] = math.sqrt(rest) if j == i else rest / factor[j, j]
    for i in range(size - 1, -1, -1):
        rest = 1 / factor[i, i] if i == size - 1 else 0.0
        for k in range(i + 1, size):
            rest -= factor[k, i] * weights[k]
        weights[i] = rest / factor[i, i]
    return weights


@kernel
def _fill_slopes(
    covariance: np.ndarray,
    members: np.ndarray,
    starts: np.ndarray,
    targets: np.ndarray,
    slopes: np.ndarray,
) -> int:
    """Returns the number of regressions done, which stops short at an unusable one."""
    for row in range(len(starts) - 1):
        regressors = members[starts[row] : starts[row + 1]]
        weights = slope_weights(covariance, regressors)
        if len(weights) == 0:
            return row
        for column in range(len(targets)):
            for i in range(len(regressors)):
                if regressors[i] == targets[column]:
                    slopes[row, column] = 1.0 if i == len(regressors) - 1 else 0.0
                    break
                slopes[row, column] += weights[i] * covariance[regressors[i], targets[column]]
    return len(starts) - 1
