"""Regressions from a covariance matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.linalg.lapack import dposv

from ..data import is_frame, square_matrix
from ..errors import InputError, listing
from ..labels import Labels, positions

# A regressor with less than this share of its variance to itself depends on the others.
_LEAST_OWN_VARIANCE = 1e-14


class Covariance:
    """A covariance matrix in the order of a graph's `labels`, or else in its own.

    A DataFrame is matched by label and may hold further variables; an array is matched by position.
    """

    def __init__(self, mcov: Any, labels: Labels | None = None) -> None:
        self.values, own = square_matrix(mcov, "mcov")
        self.labels = own if labels is None else labels
        if is_frame(mcov) and own != self.labels:
            order = positions(own, self.labels, "mcov")
            self.values = self.values[np.ix_(order, order)]
        elif len(own) != len(self.labels):
            raise InputError(f"mcov has {len(own)} variables, and the graph {len(self.labels)}")

    def slopes(
        self, causes: Sequence[int], adjusted: Sequence[int], targets: np.ndarray
    ) -> np.ndarray:
        """The coefficients of `causes` at [cause, target], when adjusting for other variables."""
        regressors = [*causes, *adjusted]
        rows = self.values[regressors]
        unit = np.eye(len(regressors), len(causes))
        return self.solve(rows[:, regressors], unit, regressors).T @ rows[:, targets]

    def total_effects(self, cause: int, parents: Sequence[int], targets: np.ndarray) -> np.ndarray:
        """The effects of a cause with these parents, on which it has none."""
        effects = self.slopes([cause], parents, targets)[0]
        for parent in parents:
            effects[targets == parent] = 0
        return effects

    def solve(self, block: np.ndarray, right: np.ndarray, variables: Sequence[int]) -> np.ndarray:
        """Solve a system whose matrix is the covariance of `variables`."""
        factor, solution, failed = dposv(block, right)
        variances = block.diagonal()
        if failed or (factor.diagonal() ** 2 < _LEAST_OWN_VARIANCE * variances).any():
            fault = "are linearly dependent, or their block is not positive definite"
        elif ((block - block.T) ** 2 > 1e-12 * variances * variances[:, None]).any():
            fault = "have a block that is not symmetric"
        else:
            return solution
        raise InputError(f"mcov: {listing(self.labels[i] for i in variables)} {fault}")
