"""One target's causes without checks or tables, for callers that make very many calls.

Each result has `found`, `pvalues` and `rejected`, over the columns other than the target.
"""

import numpy as np

from .environments import Environments
from .hidden_estimators import Estimate, estimate_by_moments, estimate_like_r
from .problem import Problem
from .search import Options, Search, search
from .subset_hidden import subset_hidden_causes

__all__ = ["hidden_causes", "icp_causes", "subset_hidden_causes", "two_environments"]


def two_environments(first: np.ndarray, second: np.ndarray, target: int) -> Problem:
    """From two tables with the same columns, one of which is the target."""
    size, others = len(first) + len(second), [j for j in range(first.shape[1]) if j != target]
    columns = np.empty((first.shape[1], size))
    for place, j in enumerate([*others, target]):
        np.concatenate([first[:, j], second[:, j]], out=columns[place])
    rows = np.arange(len(first)), np.arange(len(first), size)
    return Problem(columns, tuple(others), target, Environments((0, 1), rows, size))


def icp_causes(problem: Problem, alpha: float) -> Search:
    """ICP on all subsets, with the normal test."""
    return search(problem, Options(alpha, selection="all"))


def hidden_causes(problem: Problem, alpha: float, like_r: bool = False) -> Estimate:
    return estimate_like_r(problem, alpha) if like_r else estimate_by_moments(problem, alpha)
