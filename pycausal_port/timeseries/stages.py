"""The two stages of PCMCI (Runge et al. 2019, Science Advances 5, eaau4996).

The first finds a superset of each series' lagged parents. At order q it tests every remaining
candidate once, given the q strongest others, and drops those that are not significant. A
candidate's strength is the smallest that any of its tests has shown.

The second, momentary conditional independence, tests X(t - lag) against Y(t) given the parents of
both. X's parents take out its autocorrelation, which is what keeps the p-values honest.

Variables are columns of a `Window`. Parents are an array with a row per series, strongest first,
padded with NO_COLUMN. Each stage asks its questions in batches, so the loops cost next to nothing.
"""

from collections.abc import Sequence

import numpy as np

from .assumptions import Assumptions
from .link_tests import LinkTest, PartialCorrelation, present
from .window import NO_COLUMN

LINKS_PER_BATCH = 20_000


def select_parents(
    test: LinkTest,
    possible: np.ndarray,
    alpha: float,
    most_conditions: int,
    last: np.ndarray | None = None,
) -> np.ndarray:
    """`last` takes the strength and the p-value of each link's last test, at [column, effect]."""
    window = test.window
    candidates = window.causes(max(window.tau_min, 1))
    # One entry per remaining link, sorted by effect and then by strength.
    effect, candidate = np.nonzero(possible[candidates].T)
    strength = np.full(len(effect), np.inf)
    for order in range(most_conditions + 1):
        cause = candidates[candidate]
        first, rank = _ranks(effect)
        asked = np.flatnonzero(np.bincount(effect)[effect] > order)
        if not len(asked):
            break
        others = np.arange(order) + (np.arange(order) >= rank[asked, None])
        values, p_values = test(cause[asked], effect[asked], cause[first[asked, None] + others])
        if last is not None:
            last[:, cause[asked], effect[asked]] = values, p_values
        strength[asked] = np.fmin(strength[asked], np.abs(values))
        kept = np.ones(len(effect), bool)
        kept[asked[p_values > alpha]] = False
        # A link that could never be tested stays, as the weakest.
        ranking = np.lexsort((candidate, np.where(strength < np.inf, -strength, 0), effect))
        ranking = ranking[kept[ranking]]
        effect, candidate, strength = effect[ranking], candidate[ranking], strength[ranking]
    _, rank = _ranks(effect)
    parents = np.full((window.n_series, rank.max(initial=-1) + 1), NO_COLUMN)
    parents[effect, rank] = candidates[candidate]
    return parents


def select_parents_by_aic(
    test: PartialCorrelation, possible: np.ndarray, alphas: Sequence[float], most_conditions: int
) -> np.ndarray:
    """For each series, the parents from whichever level predicts it best. The first wins a tie."""
    choices = [select_parents(test, possible, alpha, most_conditions) for alpha in alphas]
    parents = np.full((len(choices[0]), max(choice.shape[1] for choice in choices)), NO_COLUMN)
    for effect, row in enumerate(parents):
        sets = [present(choice[effect]) for choice in choices]
        best = sets[np.argmin([test.aic(effect, np.sort(one)) for one in sets])]
        row[: len(best)] = best
    return parents


class MomentaryTest:
    """Tests of links given the parents of both ends, or only the first so many of each."""

    def __init__(
        self,
        test: LinkTest,
        parents: np.ndarray,
        most_of_effect: int | None,
        most_of_cause: int | None,
        most_of_lagged_cause: int | None,
    ) -> None:
        self.window, self._test, self._of_effect = test.window, test, parents[:, :most_of_effect]
        shifts = np.arange(self.window.tau_max + 1)[:, None, None] * self.window.n_series
        shifted = np.where(parents == NO_COLUMN, NO_COLUMN, parents + shifts)
        for rows, most in (shifted[:1], most_of_cause), (shifted[1:], most_of_lagged_cause):
            if most is not None:
                rows[:, :, most:] = NO_COLUMN
        of_cause = np.concatenate(shifted)
        self._of_cause = of_cause[:, (of_cause != NO_COLUMN).any(axis=0)]

    def __call__(
        self, causes: np.ndarray, effects: np.ndarray, also_given: np.ndarray | None = None
    ) -> np.ndarray:
        """Strengths and p-values. `also_given` has a row of further conditions for each link."""
        answers = np.empty((2, len(causes)))
        for start in range(0, len(causes), LINKS_PER_BATCH):
            batch = slice(start, start + LINKS_PER_BATCH)
            cause, effect = causes[batch], effects[batch]
            further = [] if also_given is None else [also_given[batch]]
            answers[:, batch] = self._test(cause, effect, self.conditions(cause, effect, *further))
        return answers

    def conditions(self, causes: np.ndarray, effects: np.ndarray, *more: np.ndarray) -> np.ndarray:
        given = np.sort(np.hstack([self._of_effect[effects], self._of_cause[causes], *more]))
        given[:, 1:][given[:, 1:] == given[:, :-1]] = NO_COLUMN
        given[given == causes[:, None]] = NO_COLUMN
        return given


def momentary_tests(test: MomentaryTest, known: Assumptions) -> tuple[np.ndarray, np.ndarray]:
    """Strengths and p-values of every link, at [cause, effect, lag]."""
    window = test.window
    shape = (window.n_series, window.n_series, window.tau_max + 1)
    values, p_values = np.zeros(shape), np.ones(shape)
    cause, effect, lag = links = np.nonzero(window.by_lag(known.possible))
    values[links], p_values[links] = test(cause + lag * window.n_series, effect)
    keep_weaker_direction(values[:, :, 0], p_values[:, :, 0], known.one_way)
    return values, p_values


def keep_weaker_direction(values: np.ndarray, p_values: np.ndarray, one_way: np.ndarray) -> None:
    """Make lag 0 symmetric, in place. A known direction stands. NaN, for no test, is weaker."""
    p_ranked = np.nan_to_num(p_values, nan=2)
    stronger = np.where(
        p_ranked == p_ranked.T, np.tri(len(values), dtype=bool), p_ranked < p_ranked.T
    )
    stronger = (stronger & ~one_way) | one_way.T
    values[stronger], p_values[stronger] = values.T[stronger], p_values.T[stronger]


def _ranks(effect: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each link, where its effect's links begin, and its place among them."""
    first = np.searchsorted(effect, effect)
    return first, np.arange(len(effect)) - first
