"""The skeleton search that PC and the FCI family share.

Starting from the complete graph, order k tests each remaining edge given every k neighbours of
either end, and removes it at the first p-value of at least alpha. The methods differ in detail:

- ``original`` takes the neighbours from the graph as it stands, so the column order matters;
- ``stable`` takes them from the graph as the order began, so edges can be tested in parallel;
- ``stable.fast`` is ``stable``, except that a set which both ends offer is tested once.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from ..compiled import available_cores, inline_kernel, kernel, run_shared
from ..errors import check_choice, check_count, check_level, check_limit
from ..graphs.adjacency import adjacency_of
from ..independence.base import CITest
from ..independence.scan import SINGULAR, Scan
from ..progress import progress
from .knowledge import NO_TIERS, Knowledge, is_too_late
from .sepsets import EMPTY_SET, Sepsets
from .workload import check_skeleton_ends, seconds_for

Method: TypeAlias = Literal["stable", "original", "stable.fast"]
METHODS = get_args(Method)
_STABLE, _ORIGINAL, _FAST = range(3)
# What a sweep reports about an edge, in rows of (event, x, y, *given).
_SEPARATED, _IMPOSSIBLE, _SINGULAR = range(3)
_FIRST_GIVEN = 3
_TILE = 32


@dataclass(eq=False)
class SkeletonSearch:
    """A search's state, by position. Later stages go on changing it."""

    adjacent: np.ndarray
    sepsets: Sepsets
    p_max: np.ndarray
    n_edge_tests: list[int] = field(default_factory=list)
    max_ord: int = -1
    impossible: list[tuple[int, int, tuple[int, ...]]] = field(default_factory=list)
    tier: np.ndarray = field(default_factory=lambda: NO_TIERS)


class _State(NamedTuple):
    """What the kernels share. Until the search ends, `p_max` is kept above the diagonal only."""

    adjacent: np.ndarray
    fixed: np.ndarray
    p_max: np.ndarray
    alpha: float
    method: int
    tier: np.ndarray
    temporal: bool


def check_cores(num_cores: int | None) -> int:
    return available_cores() if num_cores is None else check_count("num_cores", num_cores, 1)


def search_skeleton(
    test: CITest,
    alpha: float,
    knowledge: Knowledge | None = None,
    *,
    method: Method = "stable",
    m_max: float | None = None,
    num_cores: int | None = None,
) -> SkeletonSearch:
    check_choice("the skeleton's method", method, METHODS)
    alpha, largest = check_level("alpha", alpha), check_limit("m_max", m_max)
    cores = check_cores(num_cores)
    knowledge, fast = knowledge or Knowledge(), method == "stable.fast"
    test = test.for_stable_fast() if fast else test
    shape = (len(test.labels), len(test.labels))
    untested = -1.0 if fast else -math.inf

    adjacent = np.ones(shape, bool) if knowledge.gaps is None else ~knowledge.gaps
    np.fill_diagonal(adjacent, False)
    fixed = np.zeros(shape, bool) if knowledge.fixed is None else knowledge.fixed
    marginal = test.marginal_p_values(cores)
    p_max = np.full(shape, untested) if marginal is None else marginal
    tier = NO_TIERS if knowledge.tier is None else knowledge.tier
    state = _State(
        adjacent, fixed, p_max, alpha, METHODS.index(method), tier, knowledge.is_temporal
    )
    search = SkeletonSearch(adjacent, Sepsets(test.labels), p_max, tier=tier)

    edges, go_on = adjacent.any(), True
    if marginal is not None:
        tests, go_on = _order_zero(state, search.sepsets.rows, untested)
        search.n_edge_tests += [tests] if edges else []
    adjacency = adjacency_of(adjacent.view(np.int8))
    share_made = 1.0
    while go_on and (size := len(search.n_edge_tests)) <= largest:
        slots_before = len(adjacency) - shape[0] - 1
        adjacency, most_tests = _remaining(adjacency, adjacent, size)
        if not (slots := len(adjacency) - shape[0] - 1):
            break
        degrees = adjacency[1 : shape[0] + 1] - adjacency[: shape[0]]
        if m_max is None and size > 1:
            check_skeleton_ends(test, degrees, size, share_made * most_tests, slots / slots_before)
        threads = test.scanner().threads(most_tests, 1 if method == "original" else cores)
        title = f"Tests given {size} of up to {int(min(largest, degrees.max() - 1))} variables"
        pieces = slots if method == "original" else slots // 2
        with progress(title, pieces, "edges", seconds_for(test, most_tests), threads) as done:
            tests, go_on = _run_order(test, state, search, adjacency, size, threads, done)
        share_made = tests / max(most_tests, 1)
        if tests or not (fast and size):
            search.n_edge_tests.append(tests)

    search.max_ord = len(search.n_edge_tests) - 1
    search.n_edge_tests = search.n_edge_tests or [0]
    _fill_lower_triangle(p_max, fast)
    return search


def _run_order(
    test: CITest,
    state: _State,
    search: SkeletonSearch,
    adjacency: np.ndarray,
    size: int,
    threads: int,
    done: np.ndarray,
) -> tuple[int, bool]:
    """The number of tests, and whether a higher order is called for."""
    scanner = test.scanner()
    sweep = partial(scanner.bind(_sweep_with), scanner.data, state, adjacency, size, done)
    reports, counts, more = zip(*run_shared(sweep, threads), strict=True)
    events, tests = np.concatenate(reports), sum(counts)
    troubled = events[:, 0] != _SEPARATED
    if troubled.any():
        trouble, events = sorted(events[troubled].tolist()), events[~troubled]
        if singular := [row[1:] for row in trouble if row[0] == _SINGULAR]:
            raise test.singular(singular[0])
        # Both ends of an edge may offer the same set.
        unique = {(min(x, y), max(x, y), tuple(given)) for _, x, y, *given in trouble}
        search.impossible += sorted(unique)
        if not tests:
            return 0, False  # Larger sets need still more rows.
    xs, ys = events[:, 1], events[:, 2]
    if state.method == _FAST:
        xs, ys = np.maximum(xs, ys), np.minimum(xs, ys)
    search.sepsets.put_many(xs, ys, events[:, 3:])
    return tests, any(more)


@cache
def _sweep_with(scan: Scan) -> Callable[..., tuple[np.ndarray, int, bool]]:
    @kernel
    def sweep(
        data: Any,
        state: _State,
        adjacency: np.ndarray,
        size: int,
        done: np.ndarray,
        part: int,
        parts: int,
        stop: np.ndarray,
    ) -> tuple[np.ndarray, int, bool]:
        """Test this thread's share of the edges: what happened, the count, and whether to go on."""
        adjacent, fixed, p_max, alpha, method, _, _ = state
        count = len(adjacent)
        events, used = np.empty((len(adjacency), _FIRST_GIVEN + size), np.int64), 0
        candidates, fresh = np.empty(count, np.int64), np.empty(count, np.bool_)
        given, no_votes = np.empty(size, np.int64), np.empty(0, np.int64)
        tests, more = 0, False
        for node in range(part, count, parts):
            for slot in range(adjacency[node], adjacency[node + 1]):
                x, y = node, adjacency[slot]
                if y < x and method != _ORIGINAL:
                    continue
                done[part] += 1
                if fixed[x, y] or stop[0]:
                    continue
                for turn in range(1 if method == _ORIGINAL else 2):
                    if turn:
                        x, y = y, x
                    if not adjacent[x, y]:
                        break
                    repeat = turn == 1 and method == _FAST
                    found = _list_candidates(
                        state, adjacency, x, y, size, repeat, candidates, fresh
                    )
                    more = more or found > size
                    if found < size or (repeat and size == 0):
                        continue
                    p, made, impossible = scan(
                        data, x, y, candidates[:found], fresh, alpha, given, no_votes, stop
                    )
                    tests += made
                    p_max[min(x, y), max(x, y)] = max(p, p_max[min(x, y), max(x, y)])
                    if p >= alpha:
                        adjacent[x, y] = adjacent[y, x] = False
                        events[used, 0] = _SINGULAR if p == SINGULAR else _SEPARATED
                    elif impossible:
                        events[used, 0] = _IMPOSSIBLE
                    else:
                        continue
                    events[used, 1], events[used, 2] = x, y
                    for i in range(size):
                        events[used, _FIRST_GIVEN + i] = given[i]
                    used += 1
        return events[:used], tests, more

    return sweep


@inline_kernel
def _list_candidates(
    state: _State,
    adjacency: np.ndarray,
    x: int,
    y: int,
    size: int,
    shared_last: bool,
    candidates: np.ndarray,
    fresh: np.ndarray,
) -> int:
    """List x's neighbours other than y. With `shared_last`, those of y go last and are stale."""
    found, shared, theirs = 0, 0, adjacency[y]
    count, live = len(candidates), state.method == _ORIGINAL
    other = x if state.temporal else y
    for slot in range(adjacency[x], adjacency[x + 1]):
        z = adjacency[slot]
        if z == y or (live and not state.adjacent[x, z]) or is_too_late(state.tier, x, other, z):
            continue
        if size == 0:
            return 1  # Order 0 only asks whether there is any.
        if shared_last:
            while theirs < adjacency[y + 1] - 1 and adjacency[theirs] < z:
                theirs += 1
            if adjacency[theirs] == z:
                shared += 1
                candidates[count - shared] = z
                continue
        candidates[found], fresh[found] = z, True
        found += 1
    for i in range(shared // 2):
        low, high = count - shared + i, count - 1 - i
        candidates[low], candidates[high] = candidates[high], candidates[low]
    for i in range(shared):
        candidates[found + i], fresh[found + i] = candidates[count - shared + i], False
    return found + shared


@kernel
def _order_zero(state: _State, sepset_rows: np.ndarray, untested: float) -> tuple[int, bool]:
    """A sweep of order 0 for p-values that are already in `p_max`."""
    adjacent, fixed, p_max, alpha, method, _, _ = state
    count = len(adjacent)
    degree = np.zeros(count, np.int64)
    for x in range(count):
        total = 0
        for y in range(count):
            total += adjacent[x, y] & _offers(state, x, y)
        degree[x] = total
    tests, more = 0, False
    for x in range(count):
        for y in range(x):
            adjacent[x, y] = adjacent[y, x]
            if adjacent[x, y] and not fixed[x, y]:
                tests += method != _FAST
                more = more or degree[x] > _offers(state, x, y)
        for y in range(x + 1, count):
            if fixed[x, y] or not adjacent[x, y]:
                p_max[x, y] = untested
                continue
            tests += 1
            more = more or degree[x] > _offers(state, x, y)
            if p_max[x, y] >= alpha:
                adjacent[x, y] = False
                if method == _FAST:
                    sepset_rows[y, x] = EMPTY_SET
                else:
                    sepset_rows[x, y] = EMPTY_SET
                if method == _ORIGINAL:
                    degree[x] -= _offers(state, x, y)
                    degree[y] -= _offers(state, y, x)
    return tests, more


@inline_kernel
def _offers(state: _State, x: int, z: int) -> bool:
    """Whether temporal PC lets x offer its neighbour z for a set."""
    return not (state.temporal and is_too_late(state.tier, x, x, z))


@kernel
def _remaining(adjacency: np.ndarray, adjacent: np.ndarray, size: int) -> tuple[np.ndarray, float]:
    """The neighbour lists without the removed edges, and a bound on the next order's tests."""
    count = len(adjacent)
    kept, used, most_tests = np.empty(len(adjacency) + 1, np.int64), count + 1, 0.0
    for x in range(count):
        kept[x] = used
        for slot in range(adjacency[x], adjacency[x + 1]):
            kept[used] = adjacency[slot]
            used += adjacent[x, adjacency[slot]]
        degree = used - kept[x]
        tests = float(degree)
        for i in range(size):
            tests *= max(degree - 1 - i, 0) / (i + 1)
        most_tests += tests
    kept[count] = used
    return kept[:used], most_tests


@kernel
def _fill_lower_triangle(p_max: np.ndarray, fast: bool) -> None:
    """pcalg's layout: symmetric with a diagonal of 1, or -1 throughout for ``stable.fast``."""
    for tile in range(0, len(p_max), _TILE):
        for x in range(tile, len(p_max)):
            for y in range(tile, min(tile + _TILE, x)):
                p_max[x, y] = -1.0 if fast else p_max[y, x]
    for x in range(len(p_max)):
        p_max[x, x] = -1.0 if fast else 1.0
