"""What the skeleton search, the orientation steps and PC return."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self, TypeAlias

import numpy as np

from ..compiled import quick_start
from ..data import labelled_matrix
from ..docstrings import documented
from ..glossaries import TEST_RECORD
from ..graphs.adjacency import adjacency_of
from ..graphs.equivalence import is_cpdag
from ..graphs.graph import Edge, Graph
from ..graphs.order import find_cycle
from ..graphs.validity import is_valid
from ..independence.base import FEW_VARIABLES
from ..labels import Label, Labels
from ..result import Result
from .disputes import edges_between
from .knowledge import KnowledgeConflict
from .sepsets import Sepsets

if TYPE_CHECKING:
    import pandas as pd

Pair: TypeAlias = tuple[Label, Label]
Triple: TypeAlias = tuple[Label, Label, Label]
_EDGES_SHOWN = 20


class ImpossibleTest(NamedTuple):
    """A test for which the data has too few rows.

    Attributes
    ----------
    x
        The first variable.
    y
        The second variable.
    given
        The variables conditioned on.
    """

    x: Label
    y: Label
    given: Labels

    def __str__(self) -> str:
        given = f" given {', '.join(map(str, self.given))}" if self.given else ""
        return f"{self.x} and {self.y}{given}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Separated(Result):
    """A graph with the separating sets of its missing edges."""

    graph: Graph
    sepsets: Sepsets
    _disputed_pairs: tuple[Pair, ...] = ()

    @cached_property
    def disputed(self) -> tuple[Edge, ...]:
        """The edges whose direction some tests speak against."""
        return edges_between(self.graph, self._disputed_pairs)

    def __repr__(self) -> str:
        edges, disputed = self.graph.edges, set(self.disputed)
        shown = [f"{edge}{' (disputed)' * (edge in disputed)}" for edge in edges[:_EDGES_SHOWN]]
        listed = ", ".join(shown + ["..."] * (len(edges) > _EDGES_SHOWN))
        size = f"{len(self.graph.labels)} variables, {len(edges)} edges"
        graph = f"Graph({size}: {listed})" if disputed else repr(self.graph)
        return "\n  ".join([f"{type(self).__name__}: {graph}", *self.notes()])


@documented(TEST_RECORD)
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SkeletonResult(Separated):
    """An undirected graph, the sets that removed the other edges, and a record of the tests.

    Attributes
    ----------
    graph
        The undirected graph.
    p_max
        `p_max_array` as a DataFrame.
    """

    p_max_array: np.ndarray
    n_edge_tests: tuple[int, ...]
    max_ord: int
    impossible_tests: tuple[ImpossibleTest, ...]
    test: str
    n_rows: float | None

    @cached_property
    def p_max(self) -> pd.DataFrame:
        """Each pair's largest p-value, and -inf for a pair that was never tested."""
        return labelled_matrix(self.p_max_array, self.graph.labels)

    def reordered(self, places: np.ndarray) -> Self:
        """The same result, with the variables at these positions in this order."""
        sepsets, p_max = self.sepsets.reordered(places), self.p_max_array[np.ix_(places, places)]
        p_max.flags.writeable = False
        graph = self.graph.subgraph(sepsets.labels)
        return replace(self, graph=graph, sepsets=sepsets, p_max_array=p_max)

    def notes(self) -> Iterator[str]:
        name = re.sub(r"\(\d+ variables.*?\)", "", self.test)
        yield f"{sum(self.n_edge_tests):,} tests by {name}"
        yield from listed_note("Too few rows to test", self.impossible_tests)
        yield from super().notes()


@documented(TEST_RECORD)
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TripleVotes(Separated):
    """A skeleton whose separating sets agree with a vote on each unshielded triple.

    Attributes
    ----------
    graph
        The skeleton.
    inseparable_triples
        Those of the `ambiguous_triples` whose ends no set separated.
    """

    ambiguous_triples: tuple[Triple, ...]
    inseparable_triples: tuple[Triple, ...]
    impossible_tests: tuple[ImpossibleTest, ...]

    def notes(self) -> Iterator[str]:
        yield from listed_note("Ambiguous triples", map(joined, self.ambiguous_triples))
        yield from listed_note("Too few rows to test", self.impossible_tests)


@documented(TEST_RECORD)
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Orientation(Separated):
    """An oriented skeleton. `conflicts` are the edges that the data asked to orient both ways."""

    conflicts: tuple[Pair, ...]

    @cached_property
    def is_valid_cpdag(self) -> bool:
        """Whether the graph is the CPDAG of some DAG. On a sample it often is not."""
        with quick_start(len(self.graph.labels) <= FEW_VARIABLES):
            return bool(is_cpdag(self.graph.marks, adjacency_of(self.graph.marks)))

    @cached_property
    def cycle(self) -> Labels:
        """The variables of one directed cycle in their order; empty if there is none."""
        with quick_start(len(self.graph.labels) <= FEW_VARIABLES):
            nodes = find_cycle(self.graph.marks, adjacency_of(self.graph.marks))
        return tuple(self.graph.labels[node] for node in nodes)

    def notes(self) -> Iterator[str]:
        marks = self.graph.marks
        with quick_start(len(marks) <= FEW_VARIABLES):
            is_pdag = self.is_valid_cpdag or is_valid(marks, adjacency_of(marks), "pdag")
        if self.is_valid_cpdag:
            yield "A valid CPDAG"
        else:
            yield "Not a valid CPDAG" + ", but a maximally oriented PDAG" * is_pdag
        if self.cycle:
            yield "Directed cycle: " + " -> ".join(map(str, [*self.cycle, self.cycle[0]]))
        yield from listed_note("Conflicting orientations", map(joined, self.conflicts))
        yield from listed_note("Disputed directions", self.disputed)


@documented(TEST_RECORD)
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RetriedOrientation(Orientation):
    """An orientation that may have reversed conflicting edges to find a graph that a DAG extends.

    Attributes
    ----------
    first_pattern
        The colliders before any reversal.
    last_pattern
        The colliders after the last.
    retries
        The number of attempts.
    status
        0 if the first pattern was extendable, 1 if a later one was, and 2 for a random DAG's CPDAG.
    """

    first_pattern: Graph
    last_pattern: Graph
    retries: int
    status: int


@documented(TEST_RECORD)
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PCResult(SkeletonResult, Orientation):
    """The graph that PC found, the record of its tests, and what the data left in doubt.

    Attributes
    ----------
    graph
        The estimate. a -- b has no known direction, and a <-> b marks a conflict.
    is_valid_cpdag
        Whether the graph is some DAG's CPDAG.
    cycle
        One directed cycle, if the graph has any.
    disputed
        The edges whose direction some tests speak against.
    p_max
        `p_max_array` as a DataFrame.
    """

    ambiguous_triples: tuple[Triple, ...]
    knowledge_conflicts: tuple[KnowledgeConflict, ...]

    def notes(self) -> Iterator[str]:
        yield from super().notes()
        yield from listed_note("Ambiguous triples", map(joined, self.ambiguous_triples))
        yield from listed_note("Against the background knowledge", self.knowledge_conflicts)


def labelled_tests(
    tests: Iterable[tuple[int, int, Iterable[int]]], labels: Labels
) -> tuple[ImpossibleTest, ...]:
    return tuple(
        ImpossibleTest(labels[x], labels[y], tuple(labels[i] for i in given))
        for x, y, given in tests
    )


def labelled_rows(rows: np.ndarray, labels: Labels) -> tuple:
    """Pairs or triples of positions as tuples of labels."""
    if not len(rows):
        return ()
    return tuple(zip(*(map(labels.__getitem__, one) for one in rows.T.tolist()), strict=True))


def joined(variables: Labels) -> str:
    return " - ".join(map(str, variables))


def listed_note(heading: str, items: Iterable[object], most: int = 5) -> Iterator[str]:
    if found := list(items):
        rest = f"; and {len(found) - most:,} more" if len(found) > most else ""
        yield f"{heading}: {'; '.join(map(str, found[:most]))}{rest}"
