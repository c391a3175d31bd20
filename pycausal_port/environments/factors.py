"""Hidden causes of many variables at once, such as a cell's size or a batch.

Left out, such a factor links all that it acts on. So where the graph has a dense core, a factor is
tried as one more variable without parents, by structural EM (Friedman 1997): the search runs on the
moments that the factor is expected to have, and its DAG then gives better expectations.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from ..score.constraints import Constraints
from ..score.order_search import OrderSearch, parent_limits
from .mechanism import Fit
from .score import EnvironmentScore, Hidden
from .shifts import slopes_by_shifts

# A cause of fewer variables cannot be told from edges among them.
_FEWEST_EFFECTS = 4
# In penalties for an edge: what a factor must gain, and the step at which its fitting ends.
_LEAST_GAIN, _SETTLED = 1.0, 0.02
_MOST_SEARCHES, _MOST_STEPS = 8, 30
# The share of a new factor's variance that the variables are first taken to show.
_SHOWN = 0.8
# Few variables show a factor poorly, and edges soon take its place. So edges begin at this cost for
# each row, which falls in steps.
_FEW_VARIABLES, _FIRST_COST, _COOLING = 30, 0.02, 4


class Model(NamedTuple):
    """A DAG whose last variables may be factors, and a lower bound on the score that it earns."""

    score: EnvironmentScore
    known: Constraints
    arcs: np.ndarray
    order: np.ndarray | None = None
    bound: float = -np.inf

    @classmethod
    def searched(
        cls,
        score: EnvironmentScore,
        known: Constraints,
        start: np.ndarray | None,
        effort: float,
        seed: int,
    ) -> Self:
        search = OrderSearch(score, known, parent_limits(score), seed, start)
        search.run(effort)
        return cls(score, known, search.arcs, search.ordering.order)


def with_factors(model: Model, most: int, seed: int) -> Model:
    """The model with as many factors as pay for themselves."""
    count = len(model.arcs)
    model = model._replace(bound=sum(fit.score for fit in model.score.fits(model.arcs)))
    for _ in range(most):
        core = np.flatnonzero(_densest_core(model.arcs[:count, :count]))
        if len(core) < _FEWEST_EFFECTS:
            break
        tries = (_fitted(start, seed) for start in _starts(model, core, seed))
        best = max(tries, key=lambda one: one.bound)
        effects = best.arcs[count:].sum(axis=1).min()
        if best.bound < model.bound + _LEAST_GAIN * model.score.lambda_ or effects < _FEWEST_EFFECTS:
            break
        model = best
    return model


def _densest_core(arcs: np.ndarray) -> np.ndarray:
    """The set in which each member has the most neighbours, and at least two."""
    linked, core = arcs | arcs.T, np.zeros(len(arcs), bool)
    left, least = np.ones(len(arcs), bool), 2
    while left.any():
        if (loose := left & (linked[:, left].sum(axis=1) < least)).any():
            left &= ~loose
        else:
            core, least = left.copy(), least + 1
    return core


def _starts(model: Model, core: np.ndarray, seed: int) -> Iterator[Model]:
    data, count = model.score.data, len(model.arcs)
    arcs = model.arcs.copy()
    arcs[np.ix_(core, core)] = False
    start = _with_component(model, np.eye(count)[:, core], arcs, core)
    cost = _FIRST_COST * data.sizes.sum() * (count <= _FEW_VARIABLES)
    while cost > model.score.lambda_:
        start = _fitted(start._replace(score=start.score.with_edge_cost(cost)), seed)
        cost /= _COOLING
    yield start._replace(score=start.score.with_edge_cost(model.score.lambda_))
    if model.score.hidden is None and 2 * len(data.sizes) > count:
        slopes = slopes_by_shifts(data)
        yield _with_component(model, np.eye(count) - slopes, slopes != 0, np.arange(count))


def _with_component(
    model: Model, noises: np.ndarray, arcs: np.ndarray, effects: np.ndarray
) -> Model:
    """With a new factor: the first component of the sums of variables that `noises` holds."""
    data = model.score.data
    within = noises.T @ (data.covariances @ data.sizes) @ noises / data.sizes.sum()
    spread = np.sqrt(within.diagonal())
    sizes, vectors = np.linalg.eigh(within / np.outer(spread, spread))
    slopes = noises @ (vectors[:, -1] / spread) * np.sqrt(_SHOWN / sizes[-1])
    each = np.ones((1, len(data.sizes)))
    hidden = Hidden(slopes[:, None, None] * each, 0 * each, (1 - _SHOWN) * each[None])
    known, arcs = model.known.with_roots(1), np.pad(arcs, (0, 1))
    arcs[-1, effects] = True
    return Model(model.score.extended(hidden), known, arcs)


def _fitted(model: Model, seed: int) -> Model:
    """Search and EM in turns. The first DAG only serves the EM, as it need not obey knowledge."""
    best = _settled(model)._replace(bound=-np.inf)
    for _ in range(_MOST_SEARCHES):
        found = _settled(Model.searched(best.score, best.known, best.order, 0, seed))
        if found.bound <= best.bound:
            break
        best, before = found, best
        if np.array_equal(best.arcs, before.arcs):
            break
    return best


def _settled(model: Model) -> Model:
    """Steps of EM with the DAG as it is."""
    score, fits, bound = model.score, model.score.fits(model.arcs), -np.inf
    for _ in range(_MOST_STEPS):
        hidden = _expected(fits, score.observed)
        score, before = score.extended(hidden), bound
        fits = score.fits(model.arcs)
        entropies = np.linalg.slogdet(hidden.doubt.T)[1] + len(hidden.doubt)
        bound = sum(fit.score for fit in fits) + entropies @ score.data.sizes / 2
        if bound - before < _SETTLED * score.lambda_:
            break
    return model._replace(score=score, bound=bound)


def _expected(fits: list[Fit], observed: int) -> Hidden:
    """What these equations imply for the factors, given the observed variables."""
    noises = np.zeros((len(fits[0].states), len(fits), len(fits)))
    for row, fit in enumerate(fits):
        noises[:, row, fit.members[:-1]] = -np.outer(fit.strengths, fit.slopes)
        noises[:, row, row] = 1
    seen, unseen = noises[:, :, :observed], noises[:, :, observed:]
    weighted = unseen.swapaxes(1, 2) / np.array([fit.variances for fit in fits]).T[:, None]
    doubt = np.linalg.inv(weighted @ unseen)
    solved, centres = doubt @ weighted, np.array([fit.centres for fit in fits])
    return Hidden(-(solved @ seen).T, np.einsum("ehv,ve->he", solved, centres), doubt.T)
