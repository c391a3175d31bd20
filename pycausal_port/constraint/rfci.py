"""Really Fast Causal Inference (Colombo, Maathuis, Kalisch and Richardson 2012).

RFCI does without Possible-D-SEP. Instead, before it trusts an unshielded triple or a discriminating
path, it checks that the edges on it survive the set that separates its ends. Its marks mean what
FCI's do, but an edge may stay that FCI would remove.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from ..compiled import quick_start
from ..docstrings import documented
from ..glossaries import BY_TESTS, PAG, PAG_VOTES
from ..graphs.marks import ARROW
from ..graphs.pag_paths import discriminating_start
from ..independence.choose import TestChoice, as_test
from ..independence.missing import Missing
from ..independence.subsets import find_separator
from ..inputs import (
    Pairs,
    TableOrTest,
    Tiers,
)
from ..labels import Label
from ..options import checked
from .fci_search import FCIResult, FCISearch, circle_marks
from .knowledge import Knowledge, usable
from .pag_rules import ALL_RULES, PagRules, rule_numbers
from .skeleton_search import Method, search_skeleton
from .triples import check_one_vote, unshielded_triples


@documented(BY_TESTS, PAG, PAG_VOTES)
@checked
def rfci(
    data: TableOrTest,
    alpha: float,
    *,
    test: TestChoice = None,
    labels: Iterable[Label] | None = None,
    missing: Missing = "error",
    skel_method: Method = "stable",
    m_max: float | None = None,
    rules: Sequence[bool] = ALL_RULES,
    conservative: bool = False,
    maj_rule: bool = False,
    vote_max: float | None = None,
    fixed_gaps: Pairs | None = None,
    fixed_edges: Pairs | None = None,
    forbidden: Pairs | None = None,
    required: Pairs | None = None,
    tiers: Tiers | None = None,
    na_delete: bool = True,
    num_cores: int | None = None,
    like_r: bool = False,
) -> FCIResult:
    """Estimate a PAG by RFCI, which scales as PC does but may keep edges that FCI removes.

    A PAG allows for hidden and selection variables.

    Returns
    -------
    FCIResult
        `graph` is the PAG, and `sepsets` has the sets that removed the other edges.

    Raises
    ------
    InputError
        If the table does not suit the test, values are missing and `missing` is "error", the
        knowledge contradicts itself, or the search would take too long.

    References
    ----------
    ``pcalg::rfci``. Colombo, Maathuis, Kalisch and Richardson (2012).

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> [str(edge) for edge in rfci(table, alpha=0.01).graph.edges]
    ['a o-> c', 'b o-> c']
    """
    ci_test = as_test(data, test, labels, missing=missing, na_delete=na_delete, like_r=like_r)
    check_one_vote(conservative, maj_rule)
    numbers = rule_numbers(rules)
    knowledge = Knowledge.of(ci_test.labels, fixed_gaps, fixed_edges, forbidden, required, tiers)
    with quick_start(ci_test.is_small()):
        state = search_skeleton(
            ci_test, alpha, knowledge, method=skel_method, m_max=m_max, num_cores=num_cores
        )
        search = FCISearch(ci_test, alpha, state, knowledge, m_max, num_cores, like_r, vote_max)
        pag = RFCIRules(circle_marks(state.adjacent), search)
        votes = (1, 1) if conservative or maj_rule else None
        pag.orient_triples(unshielded_triples(state.adjacent), votes, maj_rule)
        return search.finish(pag, numbers)


class RFCIRules(PagRules):
    """The rules with RFCI's checks, which may remove edges. So all ten make one phase."""

    phases = (range(1, 11),)
    single_edge_paths = False

    def __init__(self, marks: np.ndarray, search: FCISearch) -> None:
        super().__init__(marks, search.state.sepsets, search.is_undecided)
        self.search = search
        # Once a vote has left a triple in doubt, new triples are put to the vote as well.
        self.voting = False

    def orient_triples(
        self, triples: np.ndarray, votes: tuple[int, int] | None, maj_rule: bool = False
    ) -> None:
        """Check the edges of unshielded triples, and orient the colliders among those left."""
        self.search.undecided(triples)
        listed = triples.tolist()
        for a, b, c in listed[:]:
            if a in self.ends[b] and c in self.ends[b] and (given := self._separator(a, c, b)):
                listed += self._check_edge(a, b, given) + self._check_edge(c, b, given)
        left = [(a, b, c) for a, b, c in listed if a in self.ends[b] and c in self.ends[b]]
        triples = np.array(left, np.int64).reshape(-1, 3)
        colliders, ambiguous = self.search.classify(triples, votes, maj_rule)
        self.add_ambiguous(ambiguous.tolist())
        self.voting |= votes is not None and len(ambiguous) > 0
        for a, b, c in colliders.tolist():
            self.mark(a, b, ARROW)
            self.mark(c, b, ARROW)

    def far_end(self, a: int, b: int, c: int) -> int | None:
        ends = self.ends
        while b in ends[a] and c in ends[a] and c in ends[b]:
            if (start := discriminating_start(ends, a, b, c)) is None:
                break
            if self.undecided(start[0], b, c) or not self._break_path((*start, b, c)):
                return start[0]
        return None

    def _break_path(self, path: tuple[int, ...]) -> bool:
        """Try to separate each pair along a path by part of the set that separates its ends.

        As in pcalg, the path is cut down to its first two and last two nodes. The middle pair may
        then have no edge to lose, and its new set counts only if it changes the graph.
        """
        for x, y in pairwise(path):
            before = self.changes
            if self._separate(x, y, self._separator(path[0], path[-1], x, y)):
                middles = sorted(self.ends[x].keys() & self.ends[y].keys())
                triples = np.array(_triples(x, y, middles), np.int64).reshape(-1, 3)
                self.orient_triples(triples, (2, 1) if self.voting else None)
            if self.changes > before:
                return True
        return False

    def _check_edge(self, x: int, y: int, given: list[int]) -> list[list[int]]:
        """Remove the edge if `given` separates its ends. Returns the o-o triples so opened."""
        ends, search = self.ends, self.search
        if self._is_fixed(x, y):
            return []
        is_usable = usable(search.state.tier, x, y, given) == given
        if is_usable and not search.test.p_value(x, y, given) >= search.alpha:
            return []
        if not self._separate(x, y, given):
            return []
        return _triples(x, y, sorted({*ends.circle_neighbours(x)} & {*ends.circle_neighbours(y)}))

    def _separate(self, x: int, y: int, candidates: list[int]) -> bool:
        """Remove the edge if some of the candidates separate its ends, keeping a smallest set."""
        search, candidates = self.search, usable(self.search.state.tier, x, y, candidates)
        sizes = range(1, len(candidates) + 1)
        if self._is_fixed(x, y):
            return False
        given = find_separator(search.test, x, y, candidates, sizes, search.alpha).given
        if given is not None:
            self.changes += y in self.ends[x]
            for a, b in (x, y), (y, x):
                self.ends[a].pop(b, None)
                search.state.adjacent[a, b] = False
                self.sepsets.put(a, b, given)
        return given is not None

    def _separator(self, a: int, c: int, *without: int) -> list[int]:
        both = (self.sepsets.at(a, c) or ()) + (self.sepsets.at(c, a) or ())
        return [node for node in dict.fromkeys(both) if node not in without]

    def _is_fixed(self, x: int, y: int) -> bool:
        fixed = self.search.knowledge.fixed
        return fixed is not None and fixed[x, y]


def _triples(x: int, y: int, middles: list[int]) -> list[list[int]]:
    return [[min(x, y), middle, max(x, y)] for middle in middles]
