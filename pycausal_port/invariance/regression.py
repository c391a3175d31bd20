"""Least squares on many sets of predictors, from one scatter matrix.

A fit keeps W, the inverse of the Cholesky factor of its predictors' scatter. Row d of W depends
only on the first d + 1 predictors, and consecutive sets share most of theirs, so a new set usually
costs one or two rows. The coefficients are W'W times the target's cross-products.
Nearly dependent columns take a slower way: Gram-Schmidt on a root of the rows.
"""

from typing import NamedTuple, NoReturn

import numpy as np

from ..compiled import kernel
from ..errors import InputError, listing
from ..linalg import DEPENDENT, dependence_error, dependent_columns, extend_inverse_root
from .moments import Moments, root_of
from .problem import Problem
from .subsets import count_shared, list_members, members_of


class Fits(NamedTuple):
    """Coefficients and their variances at [set, predictor]; zero where the set lacks it."""

    masks: np.ndarray
    coefficients: np.ndarray
    variances: np.ndarray
    residuals: np.ndarray | None = None

    def only(self, chosen: np.ndarray) -> "Fits":
        return Fits(self.masks[chosen], self.coefficients[chosen], self.variances[chosen])


def fit_linear(problem: Problem, masks: np.ndarray) -> Fits:
    return least_squares(problem, problem.pooled, np.arange(problem.size), masks)[0]


def least_squares(
    problem: Problem, moments: Moments, rows: np.ndarray, masks: np.ndarray, where: str = ""
) -> tuple[Fits, np.ndarray]:
    """The fits on `rows`, which have these moments, and their residual sums of squares.

    `where` names the rows in messages.
    """
    coefficients, variances = np.zeros((2, len(masks), problem.width))
    squares = np.empty(len(masks))
    outputs = coefficients, variances, squares
    if problem.is_delicate:
        done = _fit_sets_carefully(root_of(problem.columns, rows), len(rows), masks, *outputs)
    else:
        done = _fit_sets(moments.scatter, len(rows), masks, *outputs)
    if done < len(masks):
        _refuse_dependence(problem, moments, int(masks[done]), where)
    return Fits(masks, coefficients, variances), squares


def residuals_of(problem: Problem, fits: Fits) -> np.ndarray:
    """Residuals at [set, row]."""
    if fits.residuals is not None:
        return fits.residuals
    return _residuals(problem.centred, fits.coefficients)


def refuse_dependent_columns(problem: Problem) -> None:
    """Refuse data in which the target or a predictor is a combination of the others."""
    if problem.inflation == np.inf:
        _refuse_dependence(problem, problem.pooled, 2**problem.width - 1, "")


def _refuse_dependence(problem: Problem, moments: Moments, mask: int, where: str) -> NoReturn:
    used = [*members_of(mask, range(problem.width)), problem.width]
    if len(used) >= moments.size:
        raise InputError(
            f"{moments.size:.0f} rows{where} are too few to fit {len(used) - 1} predictors; "
            "use fewer at a time"
        )
    involved = dependent_columns(moments.scatter[np.ix_(used, used)])
    names = [problem.labels[j] for j in np.compress(involved[:-1], used[:-1])]
    if involved[-1]:
        raise InputError(
            f"the target {problem.target!r} has no noise{where}, given [{listing(names)}]"
        )
    raise dependence_error(names, where)


@kernel
def _fit_sets(
    scatter: np.ndarray,
    size: int,
    masks: np.ndarray,
    coefficients: np.ndarray,
    variances: np.ndarray,
    squares: np.ndarray,
) -> int:
    """Returns the number of sets fitted before one that is singular."""
    width = len(scatter) - 1
    members = np.empty(width + 1, np.int64)
    root = np.empty((width, width))
    # Row d of these describes the fit on the first d members.
    slopes, spreads = np.zeros((width + 1, width)), np.zeros((width + 1, width))
    left = np.empty(width + 1)
    left[0] = scatter[width, width]
    for s in range(len(masks)):
        count = list_members(masks[s], width, members)
        for d in range(count_shared(masks, s, width), count):
            if not extend_inverse_root(scatter, members, d, root):
                return s
            along = 0.0
            for j in range(d + 1):
                along += root[d, j] * scatter[width, members[j]]
            left[d + 1] = left[d] - along * along
            for j in range(d + 1):
                slopes[d + 1, j] = slopes[d, j] + along * root[d, j]
                spreads[d + 1, j] = spreads[d, j] + root[d, j] * root[d, j]
        if not left[count] > DEPENDENT * left[0] or size < count + 2:
            return s
        squares[s] = left[count]
        noise = left[count] / (size - count - 1)
        for j in range(count):
            coefficients[s, members[j]] = slopes[count, j]
            variances[s, members[j]] = noise * spreads[count, j]
    return len(masks)


@kernel
def _fit_sets_carefully(
    root: np.ndarray,
    size: int,
    masks: np.ndarray,
    coefficients: np.ndarray,
    variances: np.ndarray,
    squares: np.ndarray,
) -> int:
    """As `_fit_sets`. Row d of `mix` combines the members, and last the target, into `basis`."""
    width, length = len(root) - 1, root.shape[1]
    members = np.empty(width + 1, np.int64)
    basis, mix = np.empty((width + 1, length)), np.empty((width + 1, width + 1))
    lefts = np.empty(width + 1)
    for s in range(len(masks)):
        count = list_members(masks[s], width, members)
        members[count] = width
        for d in range(count + 1):
            whole = left = 0.0
            for k in range(length):
                basis[d, k] = root[members[d], k]
                whole += basis[d, k] * basis[d, k]
            for j in range(d + 1):
                mix[d, j] = j == d
            for i in range(d):
                along = 0.0
                for k in range(length):
                    along += basis[i, k] * basis[d, k]
                along /= lefts[i]
                for k in range(length):
                    basis[d, k] -= along * basis[i, k]
                for j in range(i + 1):
                    mix[d, j] -= along * mix[i, j]
            for k in range(length):
                left += basis[d, k] * basis[d, k]
            if not left > DEPENDENT * whole or size < count + 2:
                return s
            lefts[d] = left
        squares[s] = lefts[count]
        noise = squares[s] / (size - count - 1)
        for j in range(count):
            coefficients[s, members[j]] = -mix[count, j]
            for i in range(j, count):
                variances[s, members[j]] += noise * mix[i, j] * mix[i, j] / lefts[i]
    return len(masks)


@kernel
def _residuals(centred: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """Unlike a matrix product, this rounds equal rows alike, so rank tests see their ties."""
    residuals = np.empty((len(coefficients), centred.shape[1]))
    for s in range(len(coefficients)):
        row = residuals[s]
        for i in range(len(row)):
            row[i] = centred[-1, i]
        for j in range(len(centred) - 1):
            slope = coefficients[s, j]
            if slope != 0:
                for i in range(len(row)):
                    row[i] -= slope * centred[j, i]
    return residuals
