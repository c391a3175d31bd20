"""Least squares on many sets of predictors, from one scatter matrix.

A fit keeps W, the inverse of the Cholesky factor of its predictors' scatter. Row d of W depends
only on the first d + 1 predictors, and consecutive sets share most of theirs, so a new set usually
costs one or two rows. The coefficients are W'W times the target's cross-products.
"""

from typing import NamedTuple, NoReturn

import numpy as np

from ..compiled import kernel
from ..errors import InputError, listing
from .moments import Moments
from .problem import Problem
from .subsets import list_members, members_of

# A column is a combination of others when they leave less than this share of its variance.
DEPENDENT = 1e-12


class Fits(NamedTuple):
    """Coefficients and their variances at [set, predictor]; zero where the set lacks it."""

    masks: np.ndarray
    coefficients: np.ndarray
    variances: np.ndarray
    residuals: np.ndarray | None = None


def fit_linear(problem: Problem, masks: np.ndarray) -> Fits:
    return least_squares(problem, problem.pooled, masks)[0]


def least_squares(
    problem: Problem, moments: Moments, masks: np.ndarray, where: str = ""
) -> tuple[Fits, np.ndarray]:
    """The fits and their residual sums of squares. `where` names the rows in messages."""
    coefficients, variances = np.zeros((2, len(masks), problem.width))
    squares = np.empty(len(masks))
    done = _fit_sets(moments.scatter, float(moments.size), masks, coefficients, variances, squares)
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
    used = np.arange(problem.width + 1)
    root = np.empty((len(used), len(used)))
    if not all(
        extend_inverse_root(problem.pooled.scatter, used, j, root) for j in range(len(used))
    ):
        _refuse_dependence(problem, problem.pooled, 2**problem.width - 1, "")


def _refuse_dependence(problem: Problem, moments: Moments, mask: int, where: str) -> NoReturn:
    used = [*members_of(mask, range(problem.width)), problem.width]
    if len(used) >= moments.size:
        raise InputError(
            f"{moments.size:.0f} rows{where} are too few to fit {len(used) - 1} predictors; "
            "use fewer at a time"
        )
    scatter = moments.scatter[np.ix_(used, used)]
    scale = np.sqrt(np.maximum(scatter.diagonal(), np.finfo(float).tiny))
    loadings = np.abs(np.linalg.eigh(scatter / scale / scale[:, None]).eigenvectors[:, 0])
    involved = loadings > 1e-5
    names = listing(problem.labels[j] for j in np.compress(involved[:-1], used[:-1]))
    if involved[-1]:
        raise InputError(f"the target {problem.target!r} has no noise{where}, given [{names}]")
    raise InputError(f"columns {names} are linearly dependent{where}; leave one out")


@kernel
def extend_inverse_root(
    scatter: np.ndarray, members: np.ndarray, depth: int, root: np.ndarray
) -> bool:
    """Fill row `depth` of W. False if that member is a combination of those before it."""
    new = members[depth]
    left = scatter[new, new]
    for j in range(depth):
        root[depth, j] = 0.0
    for i in range(depth):
        along = 0.0
        for j in range(i + 1):
            along += root[i, j] * scatter[new, members[j]]
        left -= along * along
        for j in range(i + 1):
            root[depth, j] -= along * root[i, j]
    if not left > DEPENDENT * scatter[new, new]:
        return False
    scale = 1 / np.sqrt(left)
    for j in range(depth):
        root[depth, j] *= scale
    root[depth, depth] = scale
    return True


@kernel
def _fit_sets(
    scatter: np.ndarray,
    size: float,
    masks: np.ndarray,
    coefficients: np.ndarray,
    variances: np.ndarray,
    squares: np.ndarray,
) -> int:
    """Returns the number of sets fitted before one that is singular."""
    width = len(scatter) - 1
    members, fitted = np.empty(width + 1, np.int64), np.empty(width + 1, np.int64)
    root = np.empty((width, width))
    # Row d of these describes the fit on the first d members.
    slopes, spreads = np.zeros((width + 1, width)), np.zeros((width + 1, width))
    left = np.empty(width + 1)
    left[0], count = scatter[width, width], 0
    for s in range(len(masks)):
        previous, count = count, list_members(masks[s], width, members)
        shared = 0
        while shared < min(previous, count) and members[shared] == fitted[shared]:
            shared += 1
        for d in range(shared, count):
            if not extend_inverse_root(scatter, members, d, root):
                return s
            fitted[d], along = members[d], 0.0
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
