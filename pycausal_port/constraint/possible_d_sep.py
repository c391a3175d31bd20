"""FCI's second search for separating sets.

With hidden variables, two variables may be separable only by a set that reaches beyond their
neighbours. It then lies in Possible-D-SEP of one of them: the variables at the end of a path on
which every inner node is a collider or has its two neighbours adjacent (Spirtes et al. 2000).
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np

from ..compiled import kernel
from ..errors import InputError
from ..graphs.adjacency import adjacency_of
from ..independence.base import CITest
from ..independence.correlation_scan import scan_correlations
from ..independence.partial_correlation import LOST_ROWS
from ..independence.subsets import find_separator
from ..labels import Label, Labels
from ..progress import progress
from .branch_and_bound import best_subset
from .knowledge import usable
from .skeleton_search import SkeletonSearch
from .workload import MOST_SECONDS, count_subsets, seconds_for

# For one edge: the subsets that may be tested one by one, and the candidates for branch and bound.
MOST_SUBSETS = 10**9
MOST_CANDIDATES = 64
# Up to this size of subset, testing them all is quicker than bounding.
_SMALL_SUBSETS = 4
_QUICK_SECONDS = 30


@dataclass(eq=False)
class PossibleDSepSearch:
    """Removes edges from `state`. `sets` holds the candidates for each variable's last edge."""

    test: CITest
    state: SkeletonSearch
    alpha: float
    m_max: float
    cores: int = 1
    sets: dict[int, list[int]] = field(default_factory=dict)
    _tests: Counter[int] = field(default_factory=Counter)

    @property
    def n_tests(self) -> tuple[int, ...]:
        """By the size of the subset. Those that a bound rules out count as tested."""
        return tuple(self._tests[size] for size in range(max(self._tests, default=0) + 1))

    def labelled_sets(self) -> dict[Label, Labels]:
        labels = self.test.labels
        return {labels[x]: tuple([labels[v] for v in found]) for x, found in self.sets.items()}

    def run(
        self,
        colliders: np.ndarray,
        fixed: np.ndarray | None,
        most_candidates: float,
        bi_cc: bool,
        must_end: bool = True,
    ) -> None:
        """With `must_end`, refuse a search that would take too long over all the edges."""
        adjacent = self.state.adjacent
        reached = _possible_d_seps(adjacent, colliders)
        free = adjacent if fixed is None else adjacent & ~fixed
        blocks = _blocks(adjacent) if bi_cc else None

        def candidates(x: int, y: int) -> list[int]:
            found = (v for v in reached[x] if v != y and (blocks is None or v in blocks[x, y]))
            return usable(self.state.tier, x, y, found)

        # A refusal should not have to wait for the easier edges.
        edges = np.argwhere(free).tolist()
        for x, y in edges:
            if len(reached[x]) > max(MOST_CANDIDATES, int(np.count_nonzero(adjacent[x]))):
                found = candidates(x, y)
                if MOST_CANDIDATES < len(found) <= most_candidates:
                    self._check_limit(x, y, found)
        most_tests = sum(count_subsets(len(reached[x]), self.m_max) for x, _ in edges)
        seconds = seconds_for(self.test, most_tests)
        if must_end and seconds > MOST_SECONDS:
            # An edge without a distant candidate is not searched.
            listed = [(x, y, candidates(x, y)) for x, y in edges]
            self._check_total(
                [
                    (x, y, found)
                    for x, y, found in listed
                    if len(found) <= most_candidates and not adjacent[x, found].all()
                ]
            )
        with progress("Possible-D-SEP", len(edges), "edge ends", seconds) as done:
            for x in range(len(adjacent)):
                distant = [v for v in reached[x] if not adjacent[x, v]]
                for y in np.flatnonzero(adjacent[x] & free[x]).tolist():
                    found = candidates(x, y)
                    self.sets[x] = sorted([*found, y])
                    far = usable(self.state.tier, x, y, distant)
                    if far and len(found) <= most_candidates:
                        self._try_edge(x, y, found, far)
                    done[0] += 1 if adjacent[x, y] or y < x else 2

    def _try_edge(self, x: int, y: int, candidates: list[int], distant: list[int]) -> None:
        """Sets of x's neighbours alone were tried for the skeleton, and are skipped."""
        largest = int(min(len(candidates), self.m_max))
        if largest < 1 or not self._try_size(x, y, distant, None, 1):
            return
        fresh = list(map(set(distant).__contains__, candidates))
        if not self._try_bounds(x, y, candidates, fresh, largest):
            self._check_limit(x, y, candidates)
            for size in range(2, largest + 1):
                if not self._try_size(x, y, candidates, fresh, size):
                    break

    def _try_size(
        self, x: int, y: int, candidates: list[int], fresh: list[bool] | None, size: int
    ) -> bool:
        """Test the subsets of one size. Returns whether larger ones are called for."""
        found = find_separator(self.test, x, y, candidates, [size], self.alpha, fresh, self.cores)
        self._tests[size] += found.n_tests
        self._record(x, y, found.p_max, found.given)
        if found.given is None and found.impossible is not None:
            self.state.impossible.append((x, y, found.impossible))
        return found.given is None and (found.n_tests > 0 or found.impossible is None)

    def _try_bounds(
        self, x: int, y: int, candidates: list[int], fresh: list[bool], largest: int
    ) -> bool:
        """Settle the sizes from 2 up by branch and bound. Returns whether that was possible."""
        if not self._can_bound(len(candidates), largest):
            return False
        data, to_beat = self.test.scanner().data, self.state.p_max[x, y]
        best = best_subset(data, x, y, candidates, fresh, largest, self.alpha, min(to_beat, 1))
        if best is None:
            return False
        p = self.test.p_value(x, y, best) if best else 0.0
        self._record(x, y, p, best if p >= self.alpha else None)
        near = [v for v, is_fresh in zip(candidates, fresh, strict=True) if not is_fresh]
        if p >= self.alpha:
            self._tests[len(best)] += _rank(best, candidates) - _rank(best, near) + 1
            largest = len(best) - 1
        for size in range(2, largest + 1):
            self._tests[size] += math.comb(len(candidates), size) - math.comb(len(near), size)
        return True

    def _can_bound(self, count: int, largest: float) -> bool:
        scan, data, _ = self.test.scanner()
        suited = scan is scan_correlations and _SMALL_SUBSETS < largest < data.n - LOST_ROWS
        return suited and count <= MOST_CANDIDATES

    def _check_total(self, edges: list[tuple[int, int, list[int]]]) -> None:
        """Refuse if the edges that must go through their subsets one by one have too many."""
        slow = [one for one in edges if not self._can_bound(n := len(one[2]), min(n, self.m_max))]
        counts = Counter(len(found) for _, _, found in slow)

        def seconds(largest: float) -> float:
            subsets = sum(n * count_subsets(count, largest) for count, n in counts.items())
            return seconds_for(self.test, subsets)

        if seconds(self.m_max) <= MOST_SECONDS:
            return
        size = next(size for size in range(max(counts) + 1) if seconds(size) > MOST_SECONDS)
        x, y, found = max(slow, key=lambda edge: len(edge[2]))
        # A test that the rows cannot support ends the search by itself.
        if not math.isnan(self.test.p_value(x, y, found[:size])):
            quick = max(one for one in range(size + 1) if one < 2 or seconds(one) < _QUICK_SECONDS)
            raise InputError(
                f"Possible-D-SEP of {self.test.labels[x]!r} has {len(found) + 1} variables, and "
                f"the search of its subsets would not end; use boss_fci, rfci or fci_plus, or "
                f"limit the search with m_max (at most {quick}), pdsep_max or type='adaptive'"
            )

    def _record(self, x: int, y: int, p: float, separator: Sequence[int] | None) -> None:
        state = self.state
        state.p_max[x, y] = max(state.p_max[x, y], p)
        if separator is not None:
            for pair in (x, y), (y, x):
                state.adjacent[pair] = False
                state.sepsets.put(*pair, separator)

    def _check_limit(self, x: int, y: int, candidates: list[int]) -> None:
        """Refuse a search that would not end, unless one trial shows that it ends in time."""
        largest = int(min(len(candidates), self.m_max))
        totals = accumulate(math.comb(len(candidates), size) for size in range(largest + 1))
        size = next((size for size, total in enumerate(totals) if total > MOST_SUBSETS), None)
        if size is not None and self.test.p_value(x, y, candidates[:size]) < self.alpha:
            labels = self.test.labels
            raise InputError(
                f"Possible-D-SEP of {labels[x]!r} has {len(candidates) + 1} variables, which gives "
                f"over {MOST_SUBSETS:,} tests for its edge to {labels[y]!r}; use rfci or fci_plus, "
                f"or limit the search with m_max (at most {size - 1}), pdsep_max or type='adaptive'"
            )


def _rank(subset: list[int], pool: list[int]) -> int:
    """How many subsets of the ascending `pool` precede this one and have its size."""
    before, placed = 0, 0
    for passed, member in enumerate(pool, 1):
        if placed == len(subset) or member > subset[placed]:
            break
        if member == subset[placed]:
            placed += 1
        else:
            before += math.comb(len(pool) - passed, len(subset) - placed - 1)
    return before


def _blocks(adjacent: np.ndarray) -> dict[tuple[int, int], set[int]]:
    """For each edge, the nodes of its biconnected component."""
    import networkx as nx

    blocks = {}
    for edges in nx.biconnected_component_edges(nx.Graph(np.argwhere(adjacent).tolist())):
        nodes = {node for edge in edges for node in edge}
        for a, b in edges:
            blocks[a, b] = blocks[b, a] = nodes
    return blocks


def _possible_d_seps(adjacent: np.ndarray, colliders: np.ndarray) -> list[list[int]]:
    adjacency, heads = adjacency_of(adjacent.view(np.int8)), np.zeros_like(adjacent)
    heads[colliders[:, ::2], colliders[:, 1:2]] = True
    masks = (_possible_d_sep(adjacent, heads, adjacency, x) for x in range(len(adjacent)))
    return [np.flatnonzero(mask).tolist() for mask in masks]


@kernel
def _possible_d_sep(
    adjacent: np.ndarray, heads: np.ndarray, adjacency: np.ndarray, x: int
) -> np.ndarray:
    """A mask of Possible-D-SEP. Unlike a walk in `reach`, a path here may not turn back."""
    reached, taken = np.zeros(len(adjacent), np.bool_), np.zeros(len(adjacency), np.bool_)
    queue = np.empty((len(adjacency), 2), np.int64)
    queue[0, 0], queue[0, 1] = x, x
    head, end = 0, 1
    while head < end:
        a, b = queue[head, 0], queue[head, 1]
        head += 1
        for slot in range(adjacency[b], adjacency[b + 1]):
            c = adjacency[slot]
            if not taken[slot] and c != a and (adjacent[a, c] or (heads[a, b] and heads[c, b])):
                taken[slot] = reached[c] = True
                queue[end, 0], queue[end, 1] = b, c
                end += 1
    reached[x] = False
    return reached
