"""The invariance tests that need only moments, so their cost does not grow with the rows.

Each compares every environment with all other rows, and corrects the smallest p-value for the
number of environments. The results are not yet capped at 1.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from ..compiled import kernel
from .moments import joined, moments_of
from .problem import Problem
from .regression import Fits, least_squares
from .subsets import largest_omitting, list_members, membership, reaches_bar


def two_sided_t(statistic: np.ndarray, df: np.ndarray | float) -> np.ndarray:
    return 2 * special.stdtr(df, -np.abs(statistic))


def normal_test(problem: Problem, fits: Fits, alpha: float) -> np.ndarray:
    """Welch's test of equal means and the F test of equal variances.

    Tail areas cost more than the fits, so a set gets 0 where a cheap bound shows that it is neither
    accepted at `alpha` nor the best of the sets that omit some variable.
    """
    masks, width = fits.masks, problem.width
    statistics, bounds = _statistics(problem, fits, len(problem.environments.contrasts))
    correction = len(problem.environments) - 1
    bounds *= correction
    pvalues = np.zeros(len(masks))
    likely = reaches_bar(masks, bounds, np.minimum(largest_omitting(masks, bounds, width), alpha))
    pvalues[likely] = correction * _tail_areas(problem, statistics[likely]).min(axis=1)
    rivals = reaches_bar(masks, bounds, largest_omitting(masks, pvalues, width)) & ~likely
    if rivals.any():
        pvalues[rivals] = correction * _tail_areas(problem, statistics[rivals]).min(axis=1)
    return pvalues


def correlation_test(problem: Problem, fits: Fits) -> np.ndarray:
    """The normal test, and that residuals are uncorrelated with predictors in each environment."""
    count = len(problem.environments)
    pvalues = _tail_areas(problem, _statistics(problem, fits, count)[0])
    weights = np.column_stack([-fits.coefficients, np.ones(len(fits.masks))])
    members = membership(fits.masks, problem.width)
    for group, (size, _, scatter) in enumerate(zip(*problem.inside, strict=True)):
        spreads = scatter.diagonal()[:-1]
        products = weights @ scatter
        squares = (products * weights).sum(axis=1)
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
    places = [f" outside the environment {name!r}" for name in groups.names]
    alone = np.column_stack(
        [
            least_squares(problem, o, masks, place)[1]
            for o, place in zip(others, places, strict=True)
        ]
    )
    together = np.tile(least_squares(problem, problem.pooled, masks)[1][:, None], len(groups))
    large = [(group, rows) for group, rows in enumerate(groups.rows) if len(rows) > most_rows]
    for s in range(len(masks)):
        for group, rows in large:
            sample = moments_of(problem.columns, rows[draw(len(rows), most_rows)])
            both = joined(others[group], sample)
            together[s, group] = least_squares(problem, both, masks[s : s + 1])[1][0]
    tested, trained = np.minimum(problem.inside.size, most_rows), problem.outside.size
    df = trained - 1 - np.bitwise_count(masks)[:, None]
    # R's variance is too large by this factor, which errs on the safe side.
    noise = alone / df * trained / (trained - 1)
    ratios = np.maximum(together - alone, 0) / tested / noise
    return len(groups) * special.fdtrc(tested, df, ratios).min(axis=1)


def _statistics(problem: Problem, fits: Fits, contrasts: int) -> tuple[np.ndarray, np.ndarray]:
    statistics, bounds = np.empty((len(fits.masks), contrasts, 3)), np.empty(len(fits.masks))
    _compare(*problem.inside, *problem.outside, fits.masks, fits.coefficients, statistics, bounds)
    return statistics, bounds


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
def _compare(
    sizes: np.ndarray,
    means: np.ndarray,
    scatters: np.ndarray,
    other_sizes: np.ndarray,
    other_means: np.ndarray,
    other_scatters: np.ndarray,
    masks: np.ndarray,
    coefficients: np.ndarray,
    statistics: np.ndarray,
    bounds: np.ndarray,
) -> None:
    """Welch's t, its degrees of freedom and the variance ratio; and a bound on the p-value."""
    width = coefficients.shape[1]
    members, weights = np.empty(width + 1, np.int64), np.empty(width + 1)
    for s in range(len(masks)):
        count = list_members(masks[s], width, members)
        for j in range(count):
            weights[j] = -coefficients[s, members[j]]
        members[count], weights[count] = width, 1.0
        log_bound = 0.0
        for e in range(statistics.shape[1]):
            gap = squares = other_squares = 0.0
            for i in range(count + 1):
                a = members[i]
                here, there = weights[i] * scatters[e, a, a], weights[i] * other_scatters[e, a, a]
                for j in range(i):
                    here += 2 * weights[j] * scatters[e, a, members[j]]
                    there += 2 * weights[j] * other_scatters[e, a, members[j]]
                gap += weights[i] * (means[e, a] - other_means[e, a])
                squares += weights[i] * here
                other_squares += weights[i] * there
            m, n = sizes[e] - 1, other_sizes[e] - 1
            variance, other = max(squares, 0.0) / m, max(other_squares, 0.0) / n
            if variance == 0 or other == 0:
                statistics[s, e, 0], statistics[s, e, 1], statistics[s, e, 2] = 0.0, 1.0, 0.0
                log_bound = -np.inf
                continue
            u, v = variance / (m + 1), other / (n + 1)
            t, df = gap / np.sqrt(u + v), (u + v) ** 2 / (u * u / m + v * v / n)
            ratio = variance / other
            statistics[s, e, 0], statistics[s, e, 1], statistics[s, e, 2] = t, df, ratio
            # Chernoff's bounds on the tails of t and F.
            of_means = -df / 2 * np.log(1 + t * t / df)
            of_variances = (m * np.log(ratio) - (m + n) * np.log((m * ratio + n) / (m + n))) / 2
            log_bound = min(log_bound, of_means, of_variances)
        bounds[s] = 4 * np.exp(log_bound)
