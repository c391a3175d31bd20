"""A search over orders in progress: its start, its rounds, and when it ends.

Every choice goes by the scores, or by lot among places in the order, and scores that differ only by
rounding are equal. So the order of the columns matters only where the data ties, and names decide.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..errors import InputError
from ..labels import name_order
from ..progress import progress
from .base import Score
from .constraints import Constraints
from .families import (
    FAULT,
    FAULT_SOURCE,
    FAULT_VARIABLE,
    NO_FAMILY,
    WORK,
    Families,
    fitting_with,
    is_crowded,
    scrambled,
)
from .gains import toggles_with
from .order_moves import Ordering, choose, moves_with

# Sums of gains that are equal in theory differ by less than this, for each row.
_SLACK_PER_ROW = 1e-9
# In penalties for an edge, how far a journey may fall behind its best place.
_PATIENCE, _LEAST_PENALTY = 6, 3.0
# The search ends after this many kicks in a row without gain, and at least two for each variable.
# With few variables, kicks are cheap enough for twice as many.
_IDLE_KICKS, _IDLE_KICKS_PER_VARIABLE, _FEW_VARIABLES = 250, 2, 30
# It also ends after this many times those kicks, or after this much work and as much again as the
# first descent took.
_MOST_KICKS_PER_IDLE, _MOST_WORK = 10, 10**9
# With more variables than this, a closer look at them for the first order saves more than it costs.
_MANY_VARIABLES = 200
_MOST_ROUNDS, _VARIABLES_PER_SECOND = 20, 500
# About the share of the time that the first descent takes.
_FIRST_SHARE = 0.5
# Few enough that Ctrl-C is noticed.
_JOURNEYS_PER_CALL, _KICKS_PER_CALL = 64, 25


def quick_arcs(score: Score) -> np.ndarray:
    """The arcs at the first order that no journey improves."""
    search = OrderSearch(score, Constraints.of(score.labels), parent_limits(score), 0)
    search.run(0)
    return search.arcs


def parent_limits(score: Score) -> np.ndarray:
    """With more parents than this, chosen from many, a variable would be fitted to its noise."""
    if score.row_counts is None:
        return np.full(len(score.labels), len(score.labels))
    return (score.row_counts / np.log(score.row_counts + 1)).astype(np.int64)


class OrderSearch:
    """It begins at the order `start`, if given. Its generators tell about what share is done."""

    def __init__(
        self,
        score: Score,
        known: Constraints,
        most_parents: np.ndarray,
        seed: int,
        start: np.ndarray | None = None,
    ) -> None:
        self.score, gains = score, score.gains()
        self._toggles, self._data = gains.toggles or toggles_with(gains.gain), gains.data
        self._learn, _, self._settle = fitting_with(self._toggles)
        self._improve = moves_with(self._toggles)
        rows = 1000 if score.row_counts is None else max(score.row_counts.max(), 1000)
        self.families = Families.empty(known.frozen, most_parents, _SLACK_PER_ROW * rows)
        order, cheapest = self._first_order(known)
        self.ordering = Ordering.of(
            order if start is None else start.copy(),
            _PATIENCE * cheapest,
            scrambled(seed % 2**62) // 2,
        )
        self._adopt([np.flatnonzero(column) for column in known.required.T])
        self._step(0, 0)  # Any compiling ends before the progress is shown.

    @property
    def arcs(self) -> np.ndarray:
        """True at [a, b] for a -> b."""
        arcs = np.zeros(self.ordering.ties.shape, bool)
        for variable, family in enumerate(self.ordering.chosen):
            arcs[self.families.parents(family), variable] = True
        return arcs

    def run(self, effort: float) -> None:
        seconds = len(self.score.labels) / _VARIABLES_PER_SECOND
        with progress("Order search", 100, "percent", seconds) as done:
            for share in self._steps(effort * self.score.effort_share):
                done[0] = 100 * share

    def _steps(self, effort: float) -> Iterator[float]:
        yield from (_FIRST_SHARE * share for share in self._descend())
        count, slack, work = len(self.score.labels), self.families.slack, self._work
        least = _IDLE_KICKS if count > _FEW_VARIABLES else min(2 * _IDLE_KICKS, count**3)
        most_idle = effort * max(least, _IDLE_KICKS_PER_VARIABLE * count)
        most_work = effort * (_MOST_WORK + work)
        kicks, idle, shown = 0, 0, 0.0
        while idle < most_idle:
            spent = max(kicks / _MOST_KICKS_PER_IDLE / most_idle, (self._work - work) / most_work)
            if spent >= 1:
                break
            shown = max(shown, spent, idle / most_idle)
            yield _FIRST_SHARE + (1 - _FIRST_SHARE) * shown
            gained = self._step(0, _KICKS_PER_CALL) > _KICKS_PER_CALL * slack
            kicks, idle = kicks + _KICKS_PER_CALL, 0 if gained else idle + _KICKS_PER_CALL
        if kicks:
            yield from (1.0 for _ in self._descend())

    @property
    def _work(self) -> int:
        return self.families.counts.item(WORK)

    def _descend(self) -> Iterator[float]:
        """Let every variable travel, round after round, until none gains."""
        count = len(self.score.labels)
        journeys = 0
        for _ in range(_MOST_ROUNDS):
            self.ordering.wake_all()
            gain = 0.0
            for _ in range(math.ceil(_MOST_ROUNDS * count / _JOURNEYS_PER_CALL)):
                gain += self._step(_JOURNEYS_PER_CALL, 0)
                journeys += _JOURNEYS_PER_CALL
                yield journeys / (journeys + 2 * count)
                if self.ordering.is_at_rest:
                    break
            if gain <= self.families.slack:
                return

    def _step(self, journeys: int, kicks: int) -> float:
        families = self.families
        gain = self._improve(families, self.ordering, self._data, journeys, kicks)
        self._refuse_fault()
        if is_crowded(families):
            parents = [families.parents(family) for family in self.ordering.chosen]
            families.forget()
            self._adopt(parents)
        return gain

    def _adopt(self, parents: list[np.ndarray]) -> None:
        """Start each variable from these parents, and fit it to the variables before it."""
        families, ordering = self.families, self.ordering
        ordering.chosen[:], ordering.ties[:] = NO_FAMILY, 0
        for variable, (given, place) in enumerate(zip(parents, ordering.places, strict=True)):
            family = self._learn(families, self._data, variable, given)
            family = self._settle(families, self._data, variable, family, ordering.places, place)
            self._refuse_fault()
            if family == NO_FAMILY:
                raise InputError(
                    f"{self.score.labels[variable]!r} has no score with its required parents, "
                    "or too many candidates to hold; give max_parents or a larger lambda_"
                )
            choose(families, ordering, variable, family, False)

    def _refuse_fault(self) -> None:
        family, variable, source = self.families.counts[[FAULT, FAULT_VARIABLE, FAULT_SOURCE]]
        if family != NO_FAMILY:
            columns = [*self.families.parents(family).tolist(), int(source), int(variable)]
            name = self.score.labels[variable]
            raise self.score.dependence(columns) or InputError(f"{name!r} has an infinite score")

    def _explained(self) -> np.ndarray:
        """What each variable gains from its best parents among all the others."""
        families, count = self.families, len(self.score.labels)
        places, gains = np.argsort(name_order(self.score.labels)), np.zeros(count)
        for variable in range(count):
            alone = self._learn(families, self._data, variable, np.zeros(0, np.int64))
            fitted = self._settle(families, self._data, variable, alone, places, count)
            self._refuse_fault()
            if fitted != NO_FAMILY:
                gains[variable] = families.scores[fitted] - families.scores[alone]
        families.forget()
        return gains

    def _first_order(self, known: Constraints) -> tuple[np.ndarray, float]:
        """Variables that depend least on the others first, and what a useless edge costs."""
        labels = self.score.labels
        sums, losses = np.zeros((2, len(labels)))
        for variable in range(len(labels)):
            gains = np.zeros(len(labels))
            self._toggles(self._data, variable, np.zeros(0, np.int64), gains)
            gains[variable] = 0
            gains = gains[np.isfinite(gains)]
            sums[variable], losses[variable] = gains.sum(), -gains.min()
        if len(labels) > _MANY_VARIABLES:
            sums = self._explained()
        by_sum = np.argsort(sums)
        steps = np.diff(sums[by_sum], prepend=-np.inf) > self.families.slack * len(labels)
        levels = np.cumsum(steps)[np.argsort(by_sum)]
        by_name = np.argsort(name_order(labels)).tolist()
        keys = list(zip(known.tier.tolist(), levels.tolist(), by_name, strict=True))
        order = sorted(range(len(labels)), key=keys.__getitem__)
        if known.required.any():
            import networkx as nx

            needed = nx.from_numpy_array(known.required, create_using=nx.DiGraph)
            order = list(nx.lexicographical_topological_sort(needed, keys.__getitem__))
        return np.array(order, np.int64), max(losses.max(), math.log(len(labels)) + _LEAST_PENALTY)
