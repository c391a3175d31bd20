"""Hidden causes of many variables at once, such as a cell's size or a batch.

Left out, such a factor links all that it acts on. So where the graph has a dense core, a factor is
tried as one more variable without parents, by structural EM (Friedman 1997): the search runs on the
moments that the factor is expected to have, and its DAG then gives better expectations.
"""

from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from ..linalg import as_correlations
from ..progress import progress
from ..score.constraints import Constraints
from ..score.order_search import OrderSearch, parent_limits
from .design import FLAT
from .low_rank import factor_guesses
from .mechanism import Fit
from .score import EnvironmentScore, Hidden
from .shifts import slopes_by_shifts

# A cause of fewer variables cannot be told from edges among them.
_FEWEST_EFFECTS = 4
# In penalties for an edge, the gain of a step at which the fitting ends.
_SETTLED = 0.02
_MORE_STARTS, _MOST_SEARCHES, _MOST_STEPS = 3, 8, 30
# For the progress: the guesses that a factor may get, and roughly the time that they all take.
_MOST_TRIES, _SECONDS = 1 + _MORE_STARTS, 0.1
# The share of a new factor's variance that the variables are first taken to show.
_SHOWN = 0.8
# More variables than this show a factor well enough for one start and no cooling.
_FEW_VARIABLES = 30
# An edge's first cost for each row, and by how much each step divides it.
_FIRST_COST, _COOLING = 0.02, 4
# Cooling ends here at the latest, since it would never reach a penalty of 0.
_LAST_COST = 0.5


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
    """The model, which needs its `bound`, with as many factors as pay for themselves."""
    count = len(model.arcs)
    if not (most and _may_hide_another(model)):
        return model
    with progress("Hidden causes", most * _MOST_TRIES, "possible tries", _SECONDS) as done:
        for number in range(most):
            best = _with_another(model, seed, done)
            done[0] = (number + 1) * _MOST_TRIES
            effects = best.arcs[count:].sum(axis=1).min()
            if best.bound < model.bound + model.score.lambda_ or effects < _FEWEST_EFFECTS:
                break
            if not _may_hide_another(model := best):
                break
    return model


def bound_of(score: EnvironmentScore, fits: list[Fit]) -> float:
    """At most what these equations score on the observed variables."""
    total = sum(fit.score for fit in fits)
    if score.hidden is None:
        return total
    entropies = np.linalg.slogdet(score.hidden.doubt.T)[1] + len(score.hidden.doubt)
    return total + entropies @ score.data.sizes / 2


def _may_hide_another(model: Model) -> bool:
    count = model.score.observed
    return _has_dense_core(model.arcs[:count, :count]) and not _is_singular(model.score)


def _is_singular(score: EnvironmentScore) -> bool:
    """Whether the rows within environments are too few or too alike to show a factor."""
    return np.linalg.eigvalsh(as_correlations(score.data.within.matrices[0]))[0] < FLAT


def _has_dense_core(arcs: np.ndarray) -> bool:
    """Whether in some set each has three neighbours; or two, as a weak factor leaves in a few."""
    linked, left = arcs | arcs.T, np.ones(len(arcs), bool)
    least = 2 + (len(arcs) > _FEW_VARIABLES)
    while (loose := left & (linked[:, left].sum(axis=1) < least)).any():
        left &= ~loose
    return left.sum() >= _FEWEST_EFFECTS


def _with_another(model: Model, seed: int, done: np.ndarray) -> Model:
    """EM has many local optima. More starts are tried only if the first show a gain."""
    data, count = model.score.data, len(model.arcs)
    guesses = factor_guesses(data.within.matrices[0] / data.sizes.sum(), data.sizes.sum())
    tries = [_annealed(_start(model, next(guesses)), seed)]
    done[0] += 1
    if model.score.hidden is None and 2 * len(data.sizes) > count:
        tries.append(_fitted(_start_by_shifts(model), seed))
    if count <= _FEW_VARIABLES and max(one.bound for one in tries) > model.bound:
        for guess in islice(guesses, _MORE_STARTS):
            tries.append(_annealed(_start(model, guess), seed))
            done[0] += 1
    return max(tries, key=lambda one: one.bound)


def _start(model: Model, slopes: np.ndarray) -> Model:
    """With a new factor that has this regression, up to its scale, and acts on every variable."""
    data, observed = model.score.data, model.score.observed
    variance = slopes @ data.within.matrices[0] @ slopes / data.sizes.sum()
    each = np.ones((1, len(data.sizes)))
    slopes = slopes[:, None, None] * np.sqrt(_SHOWN / variance) * each
    # Its mean begins alike everywhere, or each shift of a variable would pass for one of its own.
    levels = -(slopes * data.means[:, None]).sum(axis=0)
    score = model.score.extended(Hidden(slopes, levels, (1 - _SHOWN) * each[None]))
    arcs = np.pad(model.arcs, (0, 1))
    arcs[-1, :observed] = True
    return Model(score, model.known.with_roots(1), arcs)


def _start_by_shifts(model: Model) -> Model:
    """The factor is the first component of the noises that the shifts' DAG leaves."""
    slopes = slopes_by_shifts(model.score.data)
    noises = np.eye(len(slopes)) - slopes
    scatter = noises.T @ model.score.data.within.matrices[0] @ noises
    component = np.linalg.eigh(as_correlations(scatter))[1][:, -1]
    regression = noises @ (component / np.sqrt(scatter.diagonal()))
    return _start(model._replace(arcs=slopes != 0), regression)


def _annealed(model: Model, seed: int) -> Model:
    """Edges begin dear, or they would take the place of a factor that is still poorly known."""
    usual, observed = model.score.lambda_, model.score.observed
    cost = max(_FIRST_COST * model.score.data.sizes.sum(), usual)
    model = Model.searched(model.score.with_edge_cost(cost), model.known, None, 0, seed)
    model.arcs[observed:, :observed] = True
    while cost > max(usual, _LAST_COST) and observed <= _FEW_VARIABLES:
        model = _fitted(model._replace(score=model.score.with_edge_cost(cost)), seed)
        cost /= _COOLING
    return _fitted(model._replace(score=model.score.with_edge_cost(usual)), seed)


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
        score, before = score.extended(_expected(fits, score.observed)), bound
        fits = score.fits(model.arcs)
        bound = bound_of(score, fits)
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
