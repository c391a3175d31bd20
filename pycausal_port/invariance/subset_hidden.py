"""Subset hidden ICP, as proposed by Kossakowski, Waldorp and van der Maas (2021).

Each set of predictors gets its hidden-ICP coefficients, and is accepted if their residuals pass
ICP's default test. A set whose coefficients are not identified cannot be rejected.
"""

from functools import partial

import numpy as np

from ..compiled import kernel, vector_kernel
from ..linalg import DEPENDENT, extend_inverse_root
from .hidden_estimators import contrasted_products
from .moment_tests import normal_test
from .normality import robust_if_needed
from .problem import Problem
from .regression import Fits, refuse_dependent_columns
from .search import planned_batches
from .subsets import count_shared, list_members
from .tally import Search, Tally

_LANES = 8


def subset_hidden_causes(problem: Problem, alpha: float, like_r: bool = False) -> Search:
    """Without `like_r`, the coefficients solve the moment equations with their first weights."""
    width, count = problem.width, len(problem.environments)
    sets = partial(planned_batches, width, range(width + 1), count, "use method='hidden_icp'")
    planned = sets()
    refuse_dependent_columns(problem)
    solve, level = _like_r if like_r else _by_moments, max(0.01, alpha)
    unidentified: set[int] = set()

    def fit(masks: np.ndarray) -> Fits:
        coefficients = solve(problem, masks)
        unidentified.update(masks[np.isnan(coefficients.sum(axis=1))].tolist())
        return Fits(masks, coefficients, np.zeros(coefficients.shape))

    tally = Tally(problem, alpha)
    if not (departs := not like_r and robust_if_needed(tally, sets(), fit, alpha, width)):
        tally = Tally(problem, alpha)
        for fits in map(tally.undecided, map(fit, planned)):
            known, pvalues = ~np.isnan(fits.coefficients.sum(axis=1)), np.ones(len(fits.masks))
            pvalues[known] = normal_test(problem, fits.only(known), tally.floor)
            tally.add(fits, pvalues)
    used = list(range(width))
    return Search(problem, used, tally, level, like_r, departs, unidentified=len(unidentified))


def _like_r(problem: Problem, masks: np.ndarray) -> np.ndarray:
    products = contrasted_products(problem)
    differences = products[:, 0] - products[:, 1]
    scale = np.sqrt(problem.pooled.about_zero().diagonal())
    return _solve_differences(differences / np.outer(scale, scale), masks) * scale[-1] / scale[:-1]


def _by_moments(problem: Problem, masks: np.ndarray) -> np.ndarray:
    (sizes, means, scatters), pooled = problem.inside, problem.pooled
    scale = np.sqrt(pooled.scatter.diagonal() / problem.size)
    scales, shares = np.outer(scale, scale), sizes / sizes.sum()
    means, covariances = means / scale, scatters / (sizes - 1)[:, None, None] / scales
    means, covariances = means - shares @ means, covariances - np.tensordot(shares, covariances, 1)
    if len(sizes) == 2:  # The second environment's gaps are a multiple of the first's.
        means, covariances = means[:1], covariances[:1]
    correlation = pooled.scatter / problem.size / scales
    return _solve_moments(correlation, shares, means, covariances, masks) * scale[-1] / scale[:-1]


@kernel
def _solve_differences(differences: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The mean over the contrasts of each set's solution."""
    width = differences.shape[1] - 1
    coefficients = np.zeros((len(masks), width))
    members, system = np.empty(width + 1, np.int64), np.empty((width, width + 1))
    for s in range(len(masks)):
        count = list_members(masks[s], width, members)
        members[count] = width
        for e in range(len(differences)):
            for i in range(count):
                for j in range(count + 1):
                    system[i, j] = differences[e, members[i], members[j]]
            _eliminate(system, count)
            for i in range(count):
                coefficients[s, members[i]] += system[i, count] / len(differences)
    return coefficients


@vector_kernel
def _solve_moments(
    correlation: np.ndarray,
    shares: np.ndarray,
    means: np.ndarray,
    covariances: np.ndarray,
    masks: np.ndarray,
) -> np.ndarray:
    """Least squares on how the residual's mean and whitened covariances vary by environment.

    Each member adds one equation for each environment, which depends only on the members before
    it. So `sums[d]`, the normal equations of the first d in all columns, also serves the next sets.
    """
    width, groups = len(correlation) - 1, len(means)
    coefficients = np.zeros((len(masks), width))
    members, system = np.empty(width + 1, np.int64), np.empty((width, width + 1))
    # Whole vector registers, with the columns side by side.
    span = (width + _LANES) // _LANES * _LANES
    root, sums = np.empty((width, width)), np.zeros((width + 1, width + 1, span))
    gaps, equations = np.zeros((width + 1, groups * span)), np.empty(groups * span)
    for e in range(groups):
        for i in range(width + 1):
            for j in range(width + 1):
                sums[0, i, j] += shares[e] * means[e, i] * means[e, j]
                gaps[i, e * span + j] = np.sqrt(shares[e]) * covariances[e, j, i]
    for s in range(len(masks)):
        count = list_members(masks[s], width, members)
        members[count] = width
        for d in range(count_shared(masks, s, width), count):
            extend_inverse_root(correlation, members, d, root)
            for j in range(len(equations)):
                equations[j] = 0.0
            for k in range(d + 1):
                weight, gap = root[d, k], gaps[members[k]]
                for j in range(len(equations)):
                    equations[j] += weight * gap[j]
            # The rows of the members so far, and of the lower columns that may follow them.
            for k in range(d + 1 + members[d]):
                i = members[k] if k <= d else k - d - 1
                for j in range(span):
                    sums[d + 1, i, j] = sums[d, i, j]
                row = sums[d + 1, i]
                for e in range(groups):
                    equation = equations[e * span : (e + 1) * span]
                    weight = equation[i]
                    for j in range(span):
                        row[j] += weight * equation[j]
        for i in range(count):
            for j in range(count + 1):
                system[i, j] = sums[count, members[i], members[j]]
        _eliminate(system, count)
        for i in range(count):
            coefficients[s, members[i]] = system[i, count]
    return coefficients


@kernel
def _eliminate(system: np.ndarray, count: int) -> None:
    """Solve `count` equations in place, into the column after them: NaN if they are singular."""
    for k in range(count):
        best = k
        for i in range(k + 1, count):
            if abs(system[i, k]) > abs(system[best, k]):
                best = i
        pivot = system[best, k]
        scale = 1 / pivot if abs(pivot) > DEPENDENT else np.nan
        for j in range(k, count + 1):
            system[best, j], system[k, j] = system[k, j], system[best, j] * scale
        for i in range(k + 1, count):
            for j in range(k + 1, count + 1):
                system[i, j] -= system[i, k] * system[k, j]
    for k in range(count - 2, -1, -1):
        for j in range(k + 1, count):
            system[k, count] -= system[k, j] * system[j, count]
