"""Square roots of scatter matrices.

The fast way to a regression is W, the inverse of the Cholesky factor of the predictors' scatter.
It loses as many digits as the columns' variance inflation has. A root from the rows themselves
loses half as many, and stands in for them when columns are nearly dependent.
"""

import numpy as np

from ..compiled import kernel
from .moments import centred

# A column is a combination of others when they leave less than this share of its variance.
DEPENDENT = 1e-12


def root_of(columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each column, a short vector that has the inner products of its centred rows."""
    return np.transpose(np.linalg.qr(centred(columns, rows)[0].T, mode="r")).copy()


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
def largest_inflation(scatter: np.ndarray) -> float:
    """The most that any column's variance exceeds what the others leave of it; may be infinite."""
    count = len(scatter)
    members, root = np.empty(count, np.int64), np.empty((count, count))
    for depth in range(count):
        members[depth] = depth
        if not extend_inverse_root(scatter, members, depth, root):
            return np.inf
    largest = 1.0
    for j in range(count):
        precision = 0.0
        for i in range(j, count):
            precision += root[i, j] * root[i, j]
        largest = max(largest, precision * scatter[j, j])
    return largest
