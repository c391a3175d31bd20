"""Symmetric FastICA with the log cosh contrast (Hyvärinen 1999).

scikit-learn's version whitens with other signs, so the same start would not lead it where R goes.
"""

import numpy as np

_TOLERANCE, _MOST_ITERATIONS = 1e-14, 199


def unmixing_matrix(centred: np.ndarray, covariance: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The matrix whose rows turn an observation into independent components."""
    axes, variances, _ = np.linalg.svd(covariance)
    whitening = axes.T / np.sqrt(variances)[:, None]
    white, rows = whitening @ centred.T, len(centred)
    rotation, squashed = _nearest_rotation(start), np.empty_like(white)
    for _ in range(_MOST_ITERATIONS):
        np.tanh(np.matmul(rotation, white, out=squashed), out=squashed)
        slopes = rows - np.einsum("ij,ij->i", squashed, squashed)
        previous = rotation
        rotation = _nearest_rotation(squashed @ white.T - slopes[:, None] * previous)
        if np.abs(np.abs((rotation * previous).sum(axis=1)) - 1).max() <= _TOLERANCE:
            break
    return rotation @ whitening


def _nearest_rotation(matrix: np.ndarray) -> np.ndarray:
    left, _, right = np.linalg.svd(matrix)
    return left @ right
