"""Unshielded triples a - b - c, and the evidence on whether b is a collider.

Plain PC asks whether b is in the one set that separated a and c. The conservative and majority
rules test every subset of a's neighbours and of c's, and let those that separate vote.
"""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ..compiled import kernel, run_shared
from ..errors import InputError, check_limit
from ..graphs.adjacency import adjacency_of
from ..independence.base import CITest
from ..independence.scan import SINGULAR, Scan
from ..independence.subsets import find_separator
from ..progress import progress
from .knowledge import NO_TIERS, Knowledge, is_too_late, usable
from .sepsets import Sepsets
from .skeleton_search import SkeletonSearch, check_cores
from .workload import MOST_SECONDS, count_subsets, seconds_for

# A vote takes 2 ** neighbours tests for each end of a triple.
_MOST_VOTING_NEIGHBOURS = 30
# Above every p-value, and below SINGULAR.
_NEVER = 1.5
# Enough for the recorded set to break a tie, and no more.
_OWN_SHARE = 0.3


class Votes(NamedTuple):
    """By triple: whether it is `ambiguous`, its middle is voted `inside`, and any set separates.

    `lean` runs from -1, for many sets that all hold the middle, to 1 for many of which none does.
    `spared` marks the triples that only their recorded set kept from being colliders.
    """

    ambiguous: np.ndarray
    inside: np.ndarray
    separable: np.ndarray
    lean: np.ndarray
    spared: np.ndarray
    impossible: list[tuple[int, int, tuple[int, ...]]]


def unshielded_triples(adjacent: np.ndarray) -> np.ndarray:
    """Rows (a, b, c) with a < c, ordered by b, then a, then c."""
    return _list_triples(adjacent, adjacency_of(adjacent.view(np.int8)))


def check_one_vote(conservative: bool, maj_rule: bool) -> None:
    if conservative and maj_rule:
        raise InputError("choose either conservative or maj_rule")


def vote_on_triples(
    test: CITest,
    adjacent: np.ndarray,
    sepsets: Sepsets,
    alpha: float,
    triples: np.ndarray,
    maj_rule: bool = False,
    version_unf: tuple[int, int] = (2, 1),
    num_cores: int | None = None,
    *,
    vote_max: float | None = None,
    tier: np.ndarray = NO_TIERS,
    temporal: bool = False,
    trust_recorded: bool = False,
) -> Votes:
    """Decide each triple by vote, and put b into or out of the sets of a and c to match.

    A 2 in `version_unf` means, in its first place, that a triple which no set separates is
    ambiguous, and in its second, that the skeleton's own set has a vote. With `trust_recorded`,
    that set decides where no other separates. With `temporal`, each end offers only its neighbours
    up to its own tier, and has no vote if there are none; the sets then stay as they are.
    """
    triples = np.array(triples, np.int64).reshape(-1, 3)
    limits = check_limit("vote_max", vote_max), tier, temporal, check_cores(num_cores)
    with_middle, total, impossible = _tally(test, adjacent, alpha, triples, *limits)
    separable, recorded = total > 0, sepsets.holds(*triples.T)
    lean = (total - 2 * with_middle + _OWN_SHARE * (1 - 2 * recorded)) / (total + 1)
    spared = recorded & ~separable & trust_recorded
    own_vote = spared | (version_unf[1] == 2)
    with_middle, total = with_middle + (recorded & own_vote), total + own_vote
    if maj_rule:
        inside, outside = 2 * with_middle > total, (2 * with_middle < total) | (total == 0)
    else:
        inside, outside = (with_middle == total) & (total > 0), with_middle == 0
    if not temporal:
        _match_sets(sepsets, triples, inside, outside)
    ambiguous = ~(inside | outside) | (~separable & (version_unf[0] == 2))
    return Votes(ambiguous, inside, separable, lean, spared & ~ambiguous, impossible)


def _match_sets(
    sepsets: Sepsets, triples: np.ndarray, inside: np.ndarray, outside: np.ndarray
) -> None:
    sets: dict[tuple[int, int], list[int]] = {}
    for (a, b, c), add, remove in zip(triples.tolist(), inside, outside, strict=True):
        for pair in (a, c), (c, a):
            if (members := sets.get(pair)) is None:
                members = sets[pair] = list(sepsets.at(*pair) or ())
            if add and b not in members:
                members.append(b)
            elif remove and b in members:
                members.remove(b)
    for pair, members in sets.items():
        sepsets.put(*pair, members)


def separate_gaps(
    test: CITest,
    search: SkeletonSearch,
    knowledge: Knowledge,
    alpha: float,
    triples: np.ndarray,
    m_max: float | None = None,
) -> np.ndarray:
    """Seek sets for the triples whose ends were never tested. True where there is none."""
    unresolved = np.zeros(len(triples), bool)
    if knowledge.gaps is None:
        return unresolved
    found: dict[tuple[int, int], tuple[int, ...] | None] = {}
    for row in np.flatnonzero(knowledge.gaps[triples[:, 0], triples[:, 2]]):
        a, _, c = triples[row].tolist()
        if (a, c) not in found:
            found[a, c] = smallest_separator(test, search, alpha, a, c, m_max)
            search.sepsets.put(a, c, found[a, c])
        unresolved[row] = found[a, c] is None
    return unresolved


def smallest_separator(
    test: CITest, search: SkeletonSearch, alpha: float, a: int, c: int, m_max: float | None
) -> tuple[int, ...] | None:
    """A smallest set of a's neighbours, or of c's, that separates them."""
    near = (usable(search.tier, a, c, np.flatnonzero(search.adjacent[end])) for end in (a, c))
    of_a, of_c = (np.array(found, np.int64) for found in near)
    of_a, of_c = of_a[of_a != c], of_c[of_c != a]
    sides = [(of_a, None), (of_c, ~search.adjacent[a, of_c])]
    for size in range(int(min(max(len(of_a), len(of_c)), check_limit("m_max", m_max))) + 1):
        tests = 0
        for candidates, fresh in sides if size else sides[:1]:
            found = find_separator(test, a, c, candidates, [size], alpha, fresh)
            if found.given is not None:
                return found.given
            if found.impossible is not None:
                search.impossible.append((a, c, found.impossible))
            tests += found.n_tests
        if not tests:
            break
    return None


def _tally(
    test: CITest,
    adjacent: np.ndarray,
    alpha: float,
    triples: np.ndarray,
    largest: float,
    tier: np.ndarray,
    temporal: bool,
    cores: int,
) -> tuple[np.ndarray, np.ndarray, list[tuple[int, int, tuple[int, ...]]]]:
    """By triple, the separating sets that hold its middle and all of them; and impossible tests."""
    adjacency = adjacency_of(adjacent.view(np.int8))
    pairs, pair_of = np.unique(triples[:, 0] * len(adjacent) + triples[:, 2], return_inverse=True)
    ends = np.column_stack(np.divmod(pairs, len(adjacent)))
    degrees = np.diff(adjacency[: len(adjacent) + 1])[ends]
    largest = int(min(most := degrees.max(initial=0), largest))
    if temporal:
        degrees = (adjacent & ((tier <= tier[:, None]) | (tier[:, None] < 0))).sum(axis=1)[ends]
    n_tests = _check_vote_ends(test, adjacent, ends, degrees, largest)
    # For each pair and side, the votes of each neighbour, and in the last place their total.
    votes = np.zeros((*ends.shape, most + 1), np.int64)
    troubled = np.zeros(ends.shape, bool)
    scanner = test.scanner()
    tally = scanner.bind(_tally_with)
    threads, seconds = scanner.threads(n_tests, cores), seconds_for(test, n_tests)
    question = scanner.data, adjacency, ends, float(alpha), largest, tier, temporal
    with progress("Votes on colliders", len(ends), "pairs", seconds, threads) as done:
        run_shared(partial(tally, *question, votes, troubled, done), threads)
    impossible = set()
    for pair, side in np.argwhere(troubled):
        # Going through the subsets again finds the one at fault.
        a, c = ends[pair].tolist()
        end = ends[pair, side]
        near = usable(tier, *((end, end) if temporal else (a, c)), np.flatnonzero(adjacent[end]))
        given = find_separator(test, a, c, near, range(largest + 1), _NEVER).impossible
        impossible.add((a, c, given or ()))
    with_middle = _votes_for_middle(adjacency, triples, pair_of, votes)
    return with_middle, votes[:, :, -1].sum(axis=1)[pair_of], sorted(impossible)


def _check_vote_ends(
    test: CITest, adjacent: np.ndarray, ends: np.ndarray, degrees: np.ndarray, largest: int
) -> float:
    """The most tests that the votes take, unless that is too many."""
    repeats = np.bincount(degrees.ravel(), minlength=1).tolist()
    n_tests = sum(n * count_subsets(degree, largest) for degree, n in enumerate(repeats) if n)
    most = len(repeats) - 1
    is_long = seconds_for(test, n_tests) > MOST_SECONDS
    if is_long or count_subsets(most, largest) > 2**_MOST_VOTING_NEIGHBOURS:
        pair, side = divmod(int(degrees.argmax()), 2)
        (a, c), near = ends[pair].tolist(), np.flatnonzero(adjacent[ends[pair, side]]).tolist()
        # Where the rows cannot support large sets, the votes end with the small ones.
        if not math.isnan(test.p_value(a, c, near[: min(largest, most // 4)])):
            too_many = most > _MOST_VOTING_NEIGHBOURS
            limit = f"the limit is {_MOST_VOTING_NEIGHBOURS}" if too_many else "they would not end"
            raise InputError(
                "conservative and maj_rule test every subset of a variable's neighbours, but "
                f"{test.labels[ends[pair, side]]!r} has {most} and {limit}; "
                "lower alpha, or limit the subsets with vote_max"
            )
    return float(min(n_tests, 10**18))


@cache
def _tally_with(scan: Scan) -> Callable[..., None]:
    @kernel
    def tally(
        data: Any,
        adjacency: np.ndarray,
        ends: np.ndarray,
        alpha: float,
        largest: int,
        tier: np.ndarray,
        temporal: bool,
        votes: np.ndarray,
        troubled: np.ndarray,
        done: np.ndarray,
        part: int,
        parts: int,
        stop: np.ndarray,
    ) -> None:
        given, fresh = np.empty(votes.shape[2], np.int64), np.empty(votes.shape[2], np.bool_)
        for i in range(len(fresh)):
            fresh[i] = True
        near, counted = np.empty(votes.shape[2], np.int64), np.empty(votes.shape[2], np.int64)
        for pair in range(part, len(ends), parts):
            a, c = ends[pair, 0], ends[pair, 1]
            for side in range(2):
                end = ends[pair, side]
                every = adjacency[adjacency[end] : adjacency[end + 1]]
                first, second = (end, end) if temporal else (a, c)
                found, counted[-1] = 0, 0
                for z in every:
                    near[found], counted[found] = z, 0
                    found += not is_too_late(tier, first, second, z)
                if temporal and not found:
                    continue
                for size in range(min(found, largest) + 1):
                    p, tests, impossible = scan(
                        data, a, c, near[:found], fresh, alpha, given[:size], counted, stop
                    )
                    troubled[pair, side] |= impossible or p == SINGULAR
                    if not tests or p == SINGULAR:
                        break
                found, votes[pair, side, -1] = 0, counted[-1]
                for i in range(len(every)):
                    if not is_too_late(tier, first, second, every[i]):
                        votes[pair, side, i] = counted[found]
                        found += 1
            done[part] += 1

    return tally


@kernel
def _votes_for_middle(
    adjacency: np.ndarray, triples: np.ndarray, pair_of: np.ndarray, votes: np.ndarray
) -> np.ndarray:
    found = np.zeros(len(triples), np.int64)
    for row in range(len(triples)):
        for side in range(2):
            end = triples[row, 2 * side]
            for slot in range(adjacency[end], adjacency[end + 1]):
                if adjacency[slot] == triples[row, 1]:
                    found[row] += votes[pair_of[row], side, slot - adjacency[end]]
    return found


@kernel
def _list_triples(adjacent: np.ndarray, adjacency: np.ndarray) -> np.ndarray:
    """The first pass counts, and the second fills."""
    triples, used = np.empty((0, 3), np.int64), 0
    for filling in range(2):
        triples, used = np.empty((used, 3), np.int64), 0
        for b in range(len(adjacent)):
            for first in range(adjacency[b], adjacency[b + 1]):
                for second in range(first + 1, adjacency[b + 1]):
                    a, c = adjacency[first], adjacency[second]
                    if not adjacent[a, c]:
                        if filling:
                            triples[used, 0], triples[used, 1], triples[used, 2] = a, b, c
                        used += 1
    return triples
