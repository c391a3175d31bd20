"""Ordered answers as cuts through normal traits."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr, ndtri

from ..compiled import quick_start
from ..independence.polychoric import normal_scores, to_latent

_ROWS_PER_TERM, _LEAST_VARIANCE, _LEAST_MASS = 10, 0.01, 1e-12
# Up to this many levels or columns, plain Python ends long before the compiler would.
_FEW = 50


class Item(NamedTuple):
    """Each row's normal score, and the series of the standardised score in its trait."""

    scores: np.ndarray
    series: np.ndarray
    levels: int

    @classmethod
    def of(cls, column: np.ndarray) -> Self:
        seen, scores = ~np.isnan(column), column.copy()
        _, codes, counts = np.unique(column[seen], return_inverse=True, return_counts=True)
        with quick_start(len(counts) <= _FEW):
            means, series = normal_scores(counts / len(codes))
        scores[seen] = means[codes]
        return cls(scores, series / np.sqrt(series[0]), len(counts))

    @property
    def reliability(self) -> float:
        """The share of the trait's variance that the answer tells."""
        return self.series[0] ** 2


def latent_matrix(correlations: np.ndarray, items: dict[int, Item]) -> np.ndarray:
    """The correlations with the traits in place of the scores of these columns."""
    known = np.array([item.series for item in items.values()])
    series, latent = np.zeros((len(correlations), known.shape[1])), correlations.copy()
    series[:, 0] = 1
    series[list(items)] = known
    with quick_start(len(latent) <= _FEW):
        to_latent(latent, series)
    return latent


def evidence_for_answer(
    item: Item, outcome: np.ndarray, others: np.ndarray, latent: np.ndarray
) -> float:
    """In nats, how much better the answer itself predicts `outcome` than its trait would.

    Correlations cannot tell a step from a slope, but the rows can. `others` are standardised, and
    `latent` has their correlations and, last, those of the trait.
    """
    rows = ~np.isnan(item.scores + outcome + others.sum(axis=1))
    answers, outcome, others = item.scores[rows], outcome[rows], others[rows]
    if len(answers) < _ROWS_PER_TERM * (len(latent) + 1):
        return 0.0
    slopes = np.linalg.lstsq(latent[:-1, :-1], latent[-1, :-1])[0]
    spread = np.sqrt(max(1 - slopes @ latent[-1, :-1], _LEAST_VARIANCE))
    levels, counts = np.unique(item.scores[~np.isnan(item.scores)], return_counts=True)
    cuts, codes = ndtri(np.append(0, counts.cumsum()) / counts.sum()), levels.searchsorted(answers)
    low, high = (cuts[[codes, codes + 1]] - others @ slopes) / spread
    # The mean of the trait's own noise between the answer's cuts. Far out, that is the nearer cut.
    mass, drop = ndtr(high) - ndtr(low), np.exp(-(low**2) / 2) - np.exp(-(high**2) / 2)
    noise = np.clip(drop / np.sqrt(2 * np.pi) / np.maximum(mass, _LEAST_MASS), low, high)
    left = []
    for cause in noise, answers:
        terms = np.column_stack([np.ones(len(cause)), others, cause])
        left.append(np.sum((outcome - terms @ np.linalg.lstsq(terms, outcome)[0]) ** 2))
    return float(len(answers) / 2 * np.log(left[0] / left[1])) if min(left) > 0 else 0.0
