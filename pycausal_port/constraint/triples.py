"""Unshielded triples a - b - c, and the evidence on whether b is a collider.

Plain PC asks whether b is in the one set that separated a and c. The conservative and majority
rules test every subset of a's neighbours and of c's, and let those that separate vote.
"""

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
from .knowledge import Knowledge
from .sepsets import Sepsets
from .skeleton_search import SkeletonSearch, check_cores

# A vote takes 2 ** neighbours tests for each end of a triple.
MOST_VOTING_NEIGHBOURS = 30
# Above every p-value, and below SINGULAR.
_NEVER = 1.5


class Votes(NamedTuple):
    """By triple: whether it is `ambiguous`, and whether any set separated its ends."""

    ambiguous: np.ndarray
    separable: np.ndarray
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
) -> Votes:
    """Decide each triple by vote, and put b into or out of the sets of a and c to match.

    A 2 in `version_unf` means, in its first place, that a triple which no set separates is
    ambiguous, and in its second, that the skeleton's own set has a vote.
    """
    triples = np.array(triples, np.int64).reshape(-1, 3)
    with_middle, total, impossible = _tally(test, adjacent, alpha, triples, check_cores(num_cores))
    separable = total > 0
    if version_unf[1] == 2:
        with_middle, total = with_middle + sepsets.holds(*triples.T), total + 1
    if maj_rule:
        inside, outside = 2 * with_middle > total, (2 * with_middle < total) | (total == 0)
    else:
        inside, outside = (with_middle == total) & (total > 0), with_middle == 0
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
    ambiguous = ~(inside | outside) | (~separable & (version_unf[0] == 2))
    return Votes(ambiguous, separable, impossible)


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
    of_a, of_c = (np.flatnonzero(search.adjacent[end]) for end in (a, c))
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
    test: CITest, adjacent: np.ndarray, alpha: float, triples: np.ndarray, cores: int
) -> tuple[np.ndarray, np.ndarray, list[tuple[int, int, tuple[int, ...]]]]:
    """By triple, the separating sets that hold its middle and all of them; and impossible tests."""
    adjacency = adjacency_of(adjacent.view(np.int8))
    pairs, pair_of = np.unique(triples[:, 0] * len(adjacent) + triples[:, 2], return_inverse=True)
    ends = np.column_stack(np.divmod(pairs, len(adjacent)))
    degrees = np.diff(adjacency[: len(adjacent) + 1])[ends]
    if (most := degrees.max(initial=0)) > MOST_VOTING_NEIGHBOURS:
        raise InputError(
            f"conservative and maj_rule test every subset of a variable's neighbours, but "
            f"{test.labels[ends.flat[degrees.argmax()]]!r} has {most} and the limit is "
            f"{MOST_VOTING_NEIGHBOURS}; lower alpha, or leave these options out"
        )
    # For each pair and side, the votes of each neighbour, and in the last place their total.
    votes = np.zeros((*ends.shape, most + 1), np.int64)
    troubled = np.zeros(ends.shape, bool)
    scanner = test.scanner()
    tally = scanner.bind(_tally_with)
    run_shared(
        partial(tally, scanner.data, adjacency, ends, float(alpha), votes, troubled),
        scanner.threads((2.0**degrees).sum(), cores),
    )
    impossible = set()
    for pair, side in np.argwhere(troubled):
        # Going through the subsets again finds the one at fault.
        a, c = ends[pair].tolist()
        near = np.flatnonzero(adjacent[ends[pair, side]])
        given = find_separator(test, a, c, near, range(len(near) + 1), _NEVER).impossible
        impossible.add((a, c, given or ()))
    with_middle = _votes_for_middle(adjacency, triples, pair_of, votes)
    return with_middle, votes[:, :, -1].sum(axis=1)[pair_of], sorted(impossible)


@cache
def _tally_with(scan: Scan) -> Callable[..., None]:
    @kernel
    def tally(
        data: Any,
        adjacency: np.ndarray,
        ends: np.ndarray,
        alpha: float,
        votes: np.ndarray,
        troubled: np.ndarray,
        part: int,
        parts: int,
        stop: np.ndarray,
    ) -> None:
        given, fresh = np.empty(votes.shape[2], np.int64), np.empty(votes.shape[2], np.bool_)
        for i in range(len(fresh)):
            fresh[i] = True
        for pair in range(part, len(ends), parts):
            a, c = ends[pair, 0], ends[pair, 1]
            for side in range(2):
                near = adjacency[adjacency[ends[pair, side]] : adjacency[ends[pair, side] + 1]]
                for size in range(len(near) + 1 if len(near) else 0):
                    p, tests, impossible = scan(
                        data, a, c, near, fresh, alpha, given[:size], votes[pair, side], stop
                    )
                    troubled[pair, side] |= impossible or p == SINGULAR
                    if not tests or p == SINGULAR:
                        break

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
