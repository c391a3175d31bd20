"""Symmetric FastICA with the log cosh contrast (Hyvärinen 1999).

scikit-learn's version whitens with other signs, so the same start would not lead it where R goes.
"""

import numpy as np

_TOLERANCE, _MOST_ITERATIONS = 1e-14, 199
# Rounding, or a slow approach, can keep a run that has found its optimum above the tolerance.
_SETTLED = 1e-6


def unmixing_matrix(
    centred: np.ndarray, covariance: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, bool]:
    """The matrix that turns an observation into independent components, and whether it settled."""
    axes, variances, _ = np.linalg.svd(covariance)
    whitening = axes.T / np.sqrt(variances)[:, None]
    white, rows = whitening @ centred.T, len(centred)
    rotation, squashed = _nearest_rotation(start), np.empty_like(white)
    for _ in range(_MOST_ITERATIONS):
        np.tanh(np.matmul(rotation, white, out=squashed), out=squashed)
        slopes = rows - np.einsum("ij,ij->i", squashed, squashed)
        previous = rotation
        rotation = _nearest_rotation(squashed @ white.T - slopes[:, None] * previous)
        change = np.abs(np.abs((rotation * previous).sum(axis=1)) - 1).max()
        if change <= _TOLERANCE:
            break
    return rotation @ whitening, bool(change < _SETTLED)


def _nearest_rotation(matrix: np.ndarray) -> np.ndarray:
    left, _, right = np.linalg.svd(matrix)
    return left @ right
