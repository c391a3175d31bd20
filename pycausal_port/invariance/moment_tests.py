"""The invariance tests that need only moments, so their cost does not grow with the rows.

Each compares every environment with all other rows, and corrects the smallest p-value for the
number of environments. The results are not yet capped at 1.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from ..compiled import kernel
from ..tails import two_sided_t
from .moments import joined, moments_of
from .problem import Problem
from .regression import Fits, least_squares
from .subsets import largest_omitting, list_members, membership, reaches_bar


def normal_test(problem: Problem, fits: Fits, floor: float) -> np.ndarray:
    """Welch's test of equal means and the F test of equal variances.

    Tail areas cost more than the fits, so a set gets 0 where a cheap bound shows that it is neither
    above `floor` nor the best of the sets that omit some variable.
    """
    masks, width = fits.masks, problem.width
    statistics, bounds = _statistics(problem, fits, len(problem.environments.contrasts))
    correction = len(problem.environments) - 1
    bounds *= correction
    pvalues = np.zeros(len(masks))
    likely = reaches_bar(masks, bounds, np.minimum(largest_omitting(masks, bounds, width), floor))
    pvalues[likely] = correction * _tail_areas(problem, statistics[likely]).min(axis=1)
    bars = largest_omitting(masks, pvalues, width)
    # P-values are capped, so one of 1 cannot be beaten.
    rivals = reaches_bar(masks, bounds, np.where(bars < 1, bars, np.inf)) & ~likely
    if rivals.any():
        pvalues[rivals] = correction * _tail_areas(problem, statistics[rivals]).min(axis=1)
    return pvalues


def correlation_test(problem: Problem, fits: Fits) -> np.ndarray:
    """The normal test, and that residuals are uncorrelated with predictors in each environment."""
    count = len(problem.environments)
    pvalues = _tail_areas(problem, _statistics(problem, fits, count)[0])
    weights, residual_squares = _weights(fits), _residual_squares(problem, fits, count)
    members = membership(fits.masks, problem.width)
    for group, (size, _, scatter) in enumerate(zip(*problem.inside, strict=True)):
        spreads = scatter.diagonal()[:-1]
        products, squares = weights @ scatter, residual_squares[:, group, 0]
        tested = members & (spreads > 0) & (squares > 0)[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            shares = products[:, :-1] ** 2 / spreads / squares[:, None]
            largest = np.minimum(shares.max(axis=1, where=tested, initial=0), 1)
            strongest = two_sided_t(np.sqrt((size - 2) * largest / (1 - largest)), size - 2)
        combined = 2 * np.minimum(pvalues[:, group], tested.sum(axis=1) * strongest)
        pvalues[:, group] = np.where(tested.any(axis=1), combined, pvalues[:, group])
    return (count - 1) * pvalues.min(axis=1)


def exact_test(
    problem: Problem, fits: Fits, most_rows: int, draw: Callable[[int, int], np.ndarray]
) -> np.ndarray:
    """Chow's test that a fit on all other rows predicts each environment, or a sample of it."""
    masks, groups = fits.masks, problem.environments
    others = [problem.outside.group(group) for group in range(len(groups))]
    alone, together = np.empty((2, len(masks), len(groups)))
    for group, name in enumerate(groups.names):
        rest, where = groups.others(group), f" outside the environment {name!r}"
        alone[:, group] = least_squares(problem, others[group], rest, masks, where)[1]
    together.T[:] = least_squares(problem, problem.pooled, np.arange(problem.size), masks)[1]
    large = [(group, rows) for group, rows in enumerate(groups.rows) if len(rows) > most_rows]
    for s in range(len(masks)):
        for group, rows in large:
            sample = rows[draw(len(rows), most_rows)]
            both = joined(others[group], moments_of(problem.columns, sample))
            used = np.concatenate([groups.others(group), sample])
            together[s, group] = least_squares(problem, both, used, masks[s : s + 1])[1][0]
    tested, trained = np.minimum(problem.inside.size, most_rows), problem.outside.size
    df = trained - 1 - np.bitwise_count(masks)[:, None]
    # R's variance is too large by this factor, which errs on the safe side.
    noise = alone / df * trained / (trained - 1)
    ratios = np.maximum(together - alone, 0) / tested / noise
    return len(groups) * special.fdtrc(tested, df, ratios).min(axis=1)


def _statistics(problem: Problem, fits: Fits, contrasts: int) -> tuple[np.ndarray, np.ndarray]:
    inside, outside = problem.inside, problem.outside
    squares = _residual_squares(problem, fits, contrasts)
    shifts = (inside.mean - outside.mean)[:contrasts]
    gaps = shifts[:, -1] - fits.coefficients @ shifts[:, :-1].T
    return _compare(inside.size, outside.size, gaps, squares)


def _weights(fits: Fits) -> np.ndarray:
    """At [set, column], the combination that is the residual."""
    return np.column_stack([-fits.coefficients, np.ones(len(fits.masks))])


def _residual_squares(problem: Problem, fits: Fits, contrasts: int) -> np.ndarray:
    """Centred sums of squares at [set, contrast, side]: inside the environment, then outside."""
    squares = np.empty((len(fits.masks), contrasts, 2))
    if problem.is_delicate:
        weights = _weights(fits)
        for contrast, side in np.ndindex(contrasts, 2):
            residuals = weights @ problem.roots[contrast][side]
            squares[:, contrast, side] = np.vecdot(residuals, residuals)
    else:
        scatters = problem.inside.scatter, problem.outside.scatter
        _fill_squares(*scatters, fits.masks, fits.coefficients, squares)
    return squares


def _tail_areas(problem: Problem, statistics: np.ndarray) -> np.ndarray:
    """The normal test's p-value at [set, contrast]."""
    t, df, ratio = statistics.transpose(2, 0, 1)
    inside, outside = (side.size[: t.shape[1]] - 1 for side in (problem.inside, problem.outside))
    # The upper tail is the lower tail of the inverse ratio, which keeps tiny areas accurate.
    small = ratio < 1
    degrees = np.where(small, inside, outside)
    tail = special.fdtr(
        degrees, inside + outside - degrees, np.minimum(ratio, 1 / (ratio + 1e-300))
    )
    return 2 * np.minimum(two_sided_t(t, df), 2 * np.minimum(tail, 1 - tail))


@kernel
def _fill_squares(
    scatters: np.ndarray,
    other_scatters: np.ndarray,
    masks: np.ndarray,
    coefficients: np.ndarray,
    squares: np.ndarray,
) -> None:
    width = coefficients.shape[1]
    members, weights = np.empty(width + 1, np.int64), np.empty(width + 1)
    for s in range(len(masks)):
        count = list_members(masks[s], width, members)
        for j in range(count):
            weights[j] = -coefficients[s, members[j]]
        members[count], weights[count] = width, 1.0
        for e in range(squares.shape[1]):
            inside = outside = 0.0
            for i in range(count + 1):
                a = members[i]
                here, there = weights[i] * scatters[e, a, a], weights[i] * other_scatters[e, a, a]
                for j in range(i):
                    here += 2 * weights[j] * scatters[e, a, members[j]]
                    there += 2 * weights[j] * other_scatters[e, a, members[j]]
                inside += weights[i] * here
                outside += weights[i] * there
            squares[s, e, 0], squares[s, e, 1] = inside, outside


@kernel
def _compare(
    sizes: np.ndarray, other_sizes: np.ndarray, gaps: np.ndarray, squares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Welch's t, its degrees of freedom and the variance ratio; and a bound on the p-value."""
    statistics, bounds = np.empty((len(gaps), gaps.shape[1], 3)), np.empty(len(gaps))
    for s in range(len(gaps)):
        # Half the squared normal deviates whose tails bound those of t (Wallace) and F (Chernoff).
        of_means = of_variances = 0.0
        for e in range(gaps.shape[1]):
            m, n = sizes[e] - 1, other_sizes[e] - 1
            variance, other = squares[s, e, 0] / m, squares[s, e, 1] / n
            if variance <= 0 or other <= 0:
                statistics[s, e, 0], statistics[s, e, 1], statistics[s, e, 2] = 0.0, 1.0, 0.0
                of_variances = np.inf
                continue
            error = variance / (m + 1) + other / (n + 1)
            share = variance / (m + 1) / error
            t, df = gaps[s, e] / np.sqrt(error), 1 / (share**2 / m + (1 - share) ** 2 / n)
            ratio = variance / other
            statistics[s, e, 0], statistics[s, e, 1], statistics[s, e, 2] = t, df, ratio
            of_means = max(of_means, (df - 0.5) * np.log(1 + t * t / df) / 2)
            deviance = (m + n) * np.log((m * ratio + n) / (m + n)) - m * np.log(ratio)
            of_variances = max(of_variances, deviance / 2)
        bounds[s] = 2 * min(math.erfc(np.sqrt(of_means)), 2 * np.exp(-of_variances))
    return statistics, bounds
