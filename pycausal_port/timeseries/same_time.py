"""The tests of PCMCI+ (Runge 2020, UAI), which add series at the effect's time to the conditions.

The search is PC's stable one, but `search_skeleton` cannot give tigramite's answers: here only
neighbours at lag 0 are conditions, the strongest are tried first, and strengths are kept.

A link is a column of the `Window` and the series that it acts on. Arrays are [column, effect], so
their first rows, those of lag 0, make a square.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice
from typing import TypeAlias

import numpy as np

from ..errors import InputError
from .stages import LINKS_PER_BATCH, MomentaryTest
from .window import NO_COLUMN

Link: TypeAlias = tuple[int, int]
Subset: TypeAlias = tuple[int, ...]
MOST_TESTS = 10**7


class Skeleton:
    """The links that are left, and for each tested link its largest p-value, with the strength."""

    def __init__(self, test: MomentaryTest, alpha: float, adjacent: np.ndarray) -> None:
        self.test, self.alpha, self.adjacent = test, alpha, adjacent.copy()
        self.n_series = adjacent.shape[1]
        self.values, self.p_values = np.full((2, *adjacent.shape), np.nan)
        self.sepsets: dict[Link, Subset] = {}
        self._weakest = np.full(adjacent.shape, np.inf)

    def thin(self, most_conditions: int) -> None:
        """Remove each link that some of its effect's neighbours at lag 0 make insignificant."""
        for size in range(most_conditions + 1):
            near = self._neighbours()
            causes, effects = np.nonzero(self.adjacent)
            if size > 1:
                choices = self.adjacent[: self.n_series].sum(0)[effects] - (causes < self.n_series)
                most_tests = sum(math.comb(count, size) for count in choices.tolist())
                self._check_ends(most_tests, f"set `max_conds_dim` to {size - 1} or less")
            answered = False
            # A pair at lag 0 is tested from its second end only if it outlasts the first.
            first = (causes < effects) | (causes >= self.n_series)
            for turn in first, ~first:
                left = turn & self.adjacent[causes, effects]
                answered |= self._separate(causes[left], effects[left], near, size)
            if not answered:
                return

    def votes(self, pairs: Sequence[Link]) -> tuple[Counter[Link], Counter[tuple[int, int, int]]]:
        """How many sets of neighbours separate each pair, and how many of them hold each series."""
        near = self._neighbours()
        pools = [(near[y], near[x] if x < self.n_series else []) for x, y in pairs]
        most_tests = sum(1 << len(pool) for both in pools for pool in both)
        self._check_ends(most_tests, "set `contemp_collider_rule` to 'none'")
        questions = (
            (pair, subset)
            for pair, both in zip(pairs, pools, strict=True)
            for subset in _subsets_of_either(*both)
        )
        separating: Counter[Link] = Counter()
        holding: Counter[tuple[int, int, int]] = Counter()
        while batch := list(islice(questions, LINKS_PER_BATCH)):
            links, subsets = zip(*batch, strict=True)
            sizes = np.fromiter(map(len, subsets), int)
            given = np.full((len(batch), sizes.max()), NO_COLUMN)
            given[np.arange(sizes.max()) < sizes[:, None]] = list(chain.from_iterable(subsets))
            causes, effects = np.array(links).T
            found = np.flatnonzero(self.test(causes, effects, given)[1] > self.alpha).tolist()
            separating.update(links[i] for i in found)
            holding.update((*links[i], series) for i in found for series in subsets[i])
        return separating, holding

    def _separate(
        self, causes: np.ndarray, effects: np.ndarray, near: list[list[int]], size: int
    ) -> bool:
        """Try each link's next set, in one batch, until none is left. Whether any test answered."""
        untried = [
            combinations([z for z in near[y] if z != x] if size else (), size)
            for x, y in zip(causes.tolist(), effects.tolist(), strict=True)
        ]
        left, answered = np.arange(len(causes)), False
        while asked := {
            i: one for i in left.tolist() if (one := next(untried[i], None)) is not None
        }:
            left, given = np.fromiter(asked, int), np.array(list(asked.values()), int)
            x, y = causes[left], effects[left]
            values, p_values = self.test(x, y, given)
            self._weakest[x, y] = np.fmin(self._weakest[x, y], np.abs(values))
            tested = ~np.isnan(p_values)
            answered |= bool(tested.any())
            larger = tested & ~(p_values < self.p_values[x, y])
            at = x[larger], y[larger]
            self.values[at], self.p_values[at] = values[larger], p_values[larger]
            gone = p_values > self.alpha
            self._remove(x[gone], y[gone], given[gone])
            left = left[~gone]
        return answered

    def _remove(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> None:
        now = x < self.n_series
        self.adjacent[x, y] = self.adjacent[y[now], x[now]] = False
        # As in tigramite, the other direction takes the p-value and keeps its own strength.
        self.p_values[y[now], x[now]] = self.p_values[x[now], y[now]]
        if given.size:
            for cause, effect, subset in zip(x.tolist(), y.tolist(), given.tolist(), strict=True):
                self.set_sepset(cause, effect, tuple(subset))

    def set_sepset(self, cause: int, effect: int, subset: Subset) -> None:
        self.sepsets[cause, effect] = subset
        if cause < self.n_series:
            self.sepsets[effect, cause] = subset

    def _neighbours(self) -> list[list[int]]:
        """Each series' neighbours at lag 0, strongest first."""
        linked = self.adjacent[: self.n_series].T
        ranks = np.where(linked, -self._weakest[: self.n_series].T, np.inf).argsort(kind="stable")
        return [row[:count].tolist() for row, count in zip(ranks, linked.sum(axis=1), strict=True)]

    def _check_ends(self, most_tests: int, advice: str) -> None:
        if most_tests > MOST_TESTS:
            degrees = self.adjacent[: self.n_series].sum(axis=0)
            raise InputError(
                f"{self.test.window.labels[degrees.argmax()]!r} is linked to {degrees.max()} "
                f"series at lag 0, so the next step could take more than {MOST_TESTS:,} tests; a "
                f"hidden common cause of many series does this. Lower `pc_alpha`, or {advice}"
            )


def _subsets_of_either(first: list[int], second: list[int]) -> Iterator[Subset]:
    for size in range(len(first) + 1):
        yield from combinations(first, size)
    is_repeat = set(first).issuperset
    for size in range(1, len(second) + 1):
        yield from (subset for subset in combinations(second, size) if not is_repeat(subset))
