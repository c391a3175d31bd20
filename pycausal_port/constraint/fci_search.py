"""What FCI, RFCI and FCI+ share: the state after the skeleton, orientation and the result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..docstrings import documented
from ..errors import InputError
from ..glossaries import TEST_RECORD
from ..graphs.graph import Graph
from ..graphs.marks import ARROW, CIRCLE, TAIL
from ..independence.base import CITest
from ..labels import Label, Labels
from .disputes import denied_arrowheads
from .jci import Context
from .knowledge import Knowledge, KnowledgeConflict
from .knowledge_checks import disputed_edges
from .pag_rules import SELECTION_RULES, PagRules, rule_numbers
from .pc import search_record
from .possible_d_sep import PossibleDSepSearch
from .results import SkeletonResult, Triple, joined, labelled_rows, listed_note
from .skeleton_search import SkeletonSearch
from .triples import separate_gaps, unshielded_triples, vote_on_triples


@documented(TEST_RECORD)
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FCIResult(SkeletonResult):
    """A PAG, the sets that removed its missing edges, and a record of the tests.

    `n_edge_tests` and `max_ord` describe the skeleton search.

    Attributes
    ----------
    graph
        The PAG.
    n_edge_tests_pdsep
        At k, the number of tests given k variables in the search of Possible-D-SEP.
    max_ord_pdsep
        The most variables that a test of that search was given.
    spared_triples
        Triples that are no colliders by their recorded set, where pcalg's vote finds no separating
        set and takes them for colliders.
    """

    n_edge_tests_pdsep: tuple[int, ...]
    max_ord_pdsep: int
    possible_d_sep: Mapping[Label, Labels]
    ambiguous_triples: tuple[Triple, ...]
    knowledge_conflicts: tuple[KnowledgeConflict, ...]
    spared_triples: tuple[Triple, ...] = ()

    def notes(self) -> Iterator[str]:
        yield from super().notes()
        if subsets := sum(self.n_edge_tests_pdsep):
            yield f"{subsets:,} subsets of Possible-D-SEP searched"
        yield from listed_note("Ambiguous triples", map(joined, self.ambiguous_triples))
        yield from listed_note("Disputed directions", self.disputed)
        heading = (
            "Unlike in R (like_r=True), no colliders, by the set that removed their third edge"
        )
        yield from listed_note(heading, map(joined, self.spared_triples))
        yield from listed_note("Against the background knowledge", self.knowledge_conflicts)


def rules_to_apply(rules: Sequence[bool], selection_bias: bool, context: Context) -> frozenset[int]:
    if selection_bias and context.assumptions != "0":
        raise InputError("jci assumes that there is no selection bias; pass selection_bias=False")
    return rule_numbers(rules) if selection_bias else rule_numbers(rules) - SELECTION_RULES


def circle_marks(adjacent: np.ndarray) -> np.ndarray:
    return adjacent * np.int8(CIRCLE)


@dataclass(eq=False)
class FCISearch:
    """A search from the end of its skeleton stage on, by position."""

    test: CITest
    alpha: float
    state: SkeletonSearch
    knowledge: Knowledge = field(default_factory=Knowledge)
    m_max: float | None = None
    num_cores: int | None = None
    like_r: bool = False
    vote_max: float | None = None

    def __post_init__(self) -> None:
        self._sought, self._inseparable = np.zeros((2, *self.state.adjacent.shape), bool)
        self._spared: list[list[int]] = []

    def undecided(self, triples: np.ndarray) -> np.ndarray:
        """True for the triples whose ends are a fixed gap that no set is found to separate."""
        if self.like_r or self.knowledge.gaps is None:
            return np.zeros(len(triples), bool)
        a, c = triples[:, 0], triples[:, 2]
        new = ~self._sought[a, c]
        self._inseparable[a[new], c[new]] = separate_gaps(
            self.test, self.state, self.knowledge, self.alpha, triples[new], self.m_max
        )
        self._sought[a, c] = True
        return self._inseparable[a, c]

    def is_undecided(self, a: int, b: int, c: int) -> bool:
        return bool(self.undecided(np.array([[min(a, c), b, max(a, c)]]))[0])

    def classify(
        self, triples: np.ndarray, votes: tuple[int, int] | None = None, maj_rule: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The colliders and the ambiguous ones among triples. `votes` is pcalg's version.unf."""
        state, ambiguous = self.state, self.undecided(triples)
        if votes is not None:
            counted = vote_on_triples(
                *(self.test, state.adjacent, state.sepsets, self.alpha, triples, maj_rule, votes),
                self.num_cores,
                vote_max=self.vote_max,
                tier=state.tier,
                trust_recorded=not self.like_r,
            )
            self._spared += triples[counted.spared].tolist()
            state.impossible += counted.impossible
            ambiguous = counted.ambiguous | (ambiguous & ~counted.separable)
        return triples[~(ambiguous | state.sepsets.holds(*triples.T))], triples[ambiguous]

    def start_pag(
        self, context: Context, votes: tuple[int, int] | None = None, maj_rule: bool = False
    ) -> PagRules:
        """The skeleton with its colliders."""
        adjacent = self.state.adjacent
        colliders, ambiguous = self.classify(unshielded_triples(adjacent), votes, maj_rule)
        marks = circle_marks(adjacent)
        context.orient(marks)
        context.orient_colliders(marks, colliders)
        pag = PagRules(marks, self.state.sepsets, self.is_undecided, context.assumptions != "0")
        pag.add_ambiguous(ambiguous.tolist())
        return pag

    def finish(
        self, pag: PagRules, rules: frozenset[int], pdsep: PossibleDSepSearch | None = None
    ) -> FCIResult:
        """Add the background knowledge, and apply the rules."""
        labels = self.test.labels
        pag.impose(self._known_marks())
        pag.run(rules)
        marks = pag.ends.to_marks()
        ambiguous = [(a, b, c) for a, b, c in sorted(pag.ambiguous) if a < c]
        conflicts = tuple(self._conflicts(pag, marks))
        n_tests = pdsep.n_tests if pdsep else (0,)
        return FCIResult(
            graph=Graph(marks, labels, "pag"),
            n_edge_tests_pdsep=n_tests,
            max_ord_pdsep=len(n_tests) - 1,
            possible_d_sep=pdsep.labelled_sets() if pdsep else {},
            ambiguous_triples=labelled_rows(np.array(ambiguous), labels),
            knowledge_conflicts=conflicts,
            spared_triples=labelled_rows(np.array(self._spared), labels),
            _disputed_pairs=labelled_rows(self._disputed(pag, marks), labels),
            **search_record(self.state, self.test),
        )

    def _disputed(self, pag: PagRules, marks: np.ndarray) -> np.ndarray:
        triples = unshielded_triples(self.state.adjacent)
        if pag.ambiguous:
            triples = triples[[tuple(triple) not in pag.ambiguous for triple in triples.tolist()]]
        collides = ~self.state.sepsets.holds(*triples.T)
        denied = denied_arrowheads(marks, triples, collides, self.knowledge.forbidden)
        return np.array([*denied.tolist(), *pag.overturned])

    def _known_marks(self) -> dict[tuple[int, int], int]:
        """Ruling out a -> b puts an arrowhead at a, which leaves room for a hidden common cause."""
        known: dict[tuple[int, int], int] = {}
        for pairs, mark in (self.knowledge.forbidden, ARROW), (self.knowledge.required, TAIL):
            if pairs is not None:
                known |= {
                    (b, a): mark for a, b in np.argwhere(pairs & self.state.adjacent).tolist()
                }
        return known

    def _conflicts(self, pag: PagRules, marks: np.ndarray) -> Iterator[KnowledgeConflict]:
        knowledge, labels = self.knowledge, self.test.labels
        if knowledge.gaps is None and knowledge.forbidden is None:
            return
        triples = unshielded_triples(self.state.adjacent)
        inseparable = triples[self._inseparable[triples[:, 0], triples[:, 2]]]
        yield from disputed_edges(
            self.test, self.state, knowledge, self.alpha, inseparable, self.m_max
        )
        for other, node in sorted(pag.overruled):
            a, b = labels[node], labels[other]
            verb = "is no cause" if pag.known[other, node] == TAIL else "is a cause"
            reason = f"the data suggests that {a} {verb} of {b}, against the knowledge"
            yield KnowledgeConflict((a, b), reason)
        for a, b, c in triples[self.state.sepsets.holds(*triples.T)].tolist() if pag.known else ():
            imposed = (a, b) in pag.known or (c, b) in pag.known
            if imposed and marks[a, b] == marks[c, b] == ARROW and (a, b, c) not in pag.ambiguous:
                triple = labels[a], labels[b], labels[c]
                reason = "the knowledge gives {} *-> {} <-* {}, but the data suggests no collider"
                yield KnowledgeConflict(triple, reason.format(*triple))
