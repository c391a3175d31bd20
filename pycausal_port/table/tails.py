"""Numbers with long tails, such as incomes or typing slips, and their normal scores."""

from dataclasses import replace

import numpy as np

from .cells import NUMBERS, FilledCells
from .dataset import Dataset

# A long tail has this excess kurtosis, and this many of its standard errors under normality.
_LEAST_KURTOSIS, _LEAST_ERRORS = 1.0, 5.0
# A long table is never copied whole.
_BLOCK_ENTRIES, _LEAST_COLUMNS = 2**18, 8


def tail_lengths(data: Dataset) -> np.ndarray:
    """For each variable, its excess kurtosis if it is a fine number with a long tail, or else 0."""
    values, gaps = data.coded().values, data.cells.gaps
    step = max(_BLOCK_ENTRIES // max(len(values), 1), _LEAST_COLUMNS)
    blocks = (np.s_[:, start : start + step] for start in range(0, values.shape[1], step))
    lengths = np.concatenate([_tail_lengths(values[block], gaps[block]) for block in blocks])
    return np.where(_fine(data), lengths, 0)


def _tail_lengths(values: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    counts = len(values) - gaps.sum(axis=0)
    # A column that is constant, empty or beyond floats gives NaN. Its method will refuse it.
    with np.errstate(all="ignore"):
        squares = np.where(gaps, 0, values)
        squares -= squares.sum(axis=0) / counts
        squares[gaps] = 0
        squares *= squares
        squares /= squares.sum(axis=0)
        excess = counts * np.einsum("ij,ij->j", squares, squares) - 3
        least = np.maximum(_LEAST_KURTOSIS, _LEAST_ERRORS * np.sqrt(24 / counts))
    return np.where(excess > least, excess, 0)


def by_normal_scores(data: Dataset) -> Dataset:
    """With each fine number replaced by the normal quantile of its rank. Ties share their ranks."""
    from scipy.special import ndtri

    values = data.coded().values.copy()
    for place in np.flatnonzero(_fine(data)):
        seen = np.isfinite(values[:, place])
        _, codes, counts = np.unique(values[seen, place], return_inverse=True, return_counts=True)
        values[seen, place] = ndtri((np.cumsum(counts) - counts / 2) / len(codes))[codes]
    return replace(data, cells=FilledCells(data.cells, values))


def _fine(data: Dataset) -> np.ndarray:
    return np.array([storage in NUMBERS for storage in data.cells.storage], bool) & ~data.coarse
