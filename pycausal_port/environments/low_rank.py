"""Guesses at a hidden factor from the variables' precision matrix.

With the factor observed, that matrix would be sparse. Without it, it loses a term of rank one,
whose vector is also the factor's regression on the variables.
"""

from collections.abc import Iterator

import numpy as np

_STARTS, _STEPS = 16, 40
# Residuals count as zero within a squared distance that shrinks from this, by that share per step.
_FIRST_WIDTH, _SHRINK = 0.03, 0.8
_FIRST_SIZE, _LARGEST, _ALIKE = 0.3, 0.9, 0.95


def factor_guesses(covariance: np.ndarray, rows: float) -> Iterator[np.ndarray]:
    """Unlike regressions, up to their scale: first the one that leaves the most entries zero."""
    precision = np.linalg.inv(covariance)
    scale, off = np.sqrt(precision.diagonal()), 1 - np.eye(len(precision))
    partial, noise = -precision / np.outer(scale, scale) * off, 2 / rows
    busiest = np.argsort(-np.abs(partial).sum(axis=1))[:_STARTS]
    guesses = (partial + _FIRST_SIZE * (1 - off))[busiest]
    for step in range(_STEPS):
        misfit = (partial - off * guesses[:, :, None] * guesses[:, None]) ** 2 + noise
        weights = off / (misfit + _FIRST_WIDTH * _SHRINK**step)
        along = (weights * partial) @ guesses[:, :, None]
        best = along / (weights @ guesses[:, :, None] ** 2 + noise**2)
        guesses = (guesses + best[:, :, 0].clip(-_LARGEST, _LARGEST)) / 2
    given: list[np.ndarray] = []
    for guess in guesses[np.argsort(np.log(misfit).sum(axis=(1, 2)))]:
        unit = guess / np.linalg.norm(guess)
        if all(abs(unit @ other) < _ALIKE for other in given):
            given.append(unit)
            yield unit * scale
