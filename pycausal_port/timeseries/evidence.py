"""Whether several series show a thing. What one series does alone links it to no other."""

import numpy as np
from scipy.special import chdtrc


def p_value_of_shared(squares: np.ndarray, overlap: float) -> np.ndarray:
    """From a squared z-score for each series, along the last axis. The largest does not count.

    Either one more series shows it clearly, or many show it faintly.
    """
    rest = np.sort(np.nan_to_num(squares), axis=-1)[..., :-1]
    count = rest.shape[-1]
    together = chdtrc(max(count / overlap, 1), rest.sum(axis=-1) / min(overlap, count))
    return np.minimum(together, max((count + 1) / 4, 1) * chdtrc(1, rest[..., -1]))


def overlap_of(noise: np.ndarray) -> float:
    """How many series count as one, because they move together (Satterthwaite's factor)."""
    signs = np.nan_to_num(np.sign(noise))  # A shared spike must not hide itself.
    signs /= np.maximum(np.linalg.norm(signs, axis=0), 1)
    squares = np.sin(np.pi / 2 * signs.T @ signs) ** 2
    return max(float(squares.sum(axis=1).mean() - 2 * len(squares) / len(noise)), 1.0)
