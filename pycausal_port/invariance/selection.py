"""Choosing the few predictors whose subsets are tested, when there are too many for all."""

from collections.abc import Callable
from typing import Literal, TypeAlias, get_args

import numpy as np

from ..errors import InputError
from .lasso import lasso_path
from .moments import centred
from .problem import Problem

Selection: TypeAlias = Literal["all", "lasso", "stability", "boosting"]
SELECTIONS = get_args(Selection)

_BOOSTING_STEPS, _BOOSTING_RATE = 100, 0.1
_STABILITY_RUNS = 20
# A path that has this many variables too many will not come back to the limit.
_OVERSHOOT = 10


def by_boosting(problem: Problem, most: int) -> list[int]:
    """Those that mboost's componentwise least squares picks most often. A tie at the end is cut."""
    x = _standardised(problem.centred[:-1])
    slopes, picks = x @ problem.centred[-1], np.zeros(problem.width, int)
    steps: dict[int, np.ndarray] = {}
    for _ in range(_BOOSTING_STEPS):
        best = int(np.abs(slopes).argmax())
        if best not in steps:
            steps[best] = _BOOSTING_RATE / problem.size * (x @ x[best])
        slopes -= slopes[best] * steps[best]
        picks[best] += 1
    return np.flatnonzero(picks > np.sort(picks)[-most - 1]).tolist()


def by_lasso(problem: Problem, most: int) -> list[int]:
    """The largest union of the smallest models on the path that stays within the limit."""
    unions = _growing_unions(problem, np.arange(problem.size), most)
    return np.flatnonzero(next(u for u in reversed(unions) if u.sum() <= most)).tolist()


def by_stability(problem: Problem, most: int, draw: Callable[[int, int], np.ndarray]) -> list[int]:
    """Those that the lasso picks most often on random halves of the rows, the commonest first."""
    halves = (draw(problem.size, round(problem.size / 2)) for _ in range(_STABILITY_RUNS))
    picks = np.sum([_growing_unions(problem, rows, most)[-1] for rows in halves], axis=0)
    return np.argsort(-picks, kind="stable")[: min(most, np.count_nonzero(picks))].tolist()


def _growing_unions(problem: Problem, rows: np.ndarray, most: int) -> list[np.ndarray]:
    """The union of the path's models of up to 0, 1, 2, ... variables, until it has `most`."""
    y = problem.columns[-1, rows]
    if y.min() == y.max():
        raise InputError(
            f"{problem.target!r} is constant in a random half of the rows; use another selection"
        )
    x = _standardised(centred(problem.columns[:-1], rows)[0])
    by_size: dict[int, np.ndarray] = {}
    for support in lasso_path(x, y, problem.binary):
        size = int(np.count_nonzero(support))
        by_size[size] = support | by_size.get(size, False)
        if size >= most + _OVERSHOOT:
            break
    unions = [np.zeros(problem.width, bool)]
    for size in sorted(by_size):
        if unions[-1].sum() < most:
            unions.append(unions[-1] | by_size[size])
    return unions


def _standardised(centred_columns: np.ndarray) -> np.ndarray:
    spread = np.sqrt(np.vecdot(centred_columns, centred_columns) / centred_columns.shape[1])
    return centred_columns / np.where(spread > 0, spread, 1)[:, None]
