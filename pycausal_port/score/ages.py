"""Aggregated GES (Eigenmann, Nandy and Maathuis 2017).

Weak edges can hide colliders that a larger penalty brings out. So the orientations of the sparser
CPDAGs on GES's solution path are added, where they fit, to the CPDAG of the smallest penalty. One
forward phase gives the whole path: with a penalty, GES stops at the first edge that is worth less.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..docstrings import documented
from ..errors import check_choice, check_number
from ..glossaries import BY_SCORE
from ..graphs.adjacency import adjacency_of
from ..graphs.equivalence import extend, pdag2dag
from ..graphs.graph import Graph
from ..graphs.marks import ARROW, NONE, TAIL
from ..graphs.meek import apply_meek
from ..inputs import (
    Matrix,
    Pairs,
    Table,
)
from ..labels import Label, Labels
from ..result import Result
from .chain import APART, MARK_OF, Chain, copy_of, empty_chain, marks_of
from .constraints import Constraints
from .gaussian import GaussL0penObsScore
from .moves import BACKWARD, FORWARD
from .options import ADAPTIVE, degree_limits
from .search import Search

# Penalties closer than this are one point of the path.
_SAME_PENALTY = 1e-8


class _Point(NamedTuple):
    """A penalty and its CPDAG, as the flat positions and values of the marks.

    The path has about as many points as the graph has edges, too many to keep a matrix for each.
    """

    penalty: float
    places: np.ndarray
    marks: np.ndarray

    @classmethod
    def at(cls, penalty: float, chain: Chain) -> _Point:
        places = np.flatnonzero(chain.relations != APART)
        return cls(penalty, places, MARK_OF[chain.relations.take(places)])

    def graph(self, labels: Labels) -> Graph:
        marks = np.zeros((len(labels), len(labels)), np.int8)
        marks.put(self.places, self.marks)
        return Graph(marks, labels)


@dataclass(frozen=True, eq=False, repr=False)
class AgesResult(Result):
    """The aggregated PDAG, a DAG that extends it, and the solution path from sparse to dense.

    Attributes
    ----------
    graph
        The aggregated PDAG.
    dag
        A DAG that extends it.
    lambdas
        The penalties along the path.
    cpdags
        At i, what forward and backward GES finds with the penalty ``lambdas[i]``.
    """

    graph: Graph
    dag: Graph
    _path: list[_Point]

    @cached_property
    def cpdags(self) -> tuple[Graph, ...]:
        return tuple(point.graph(self.graph.labels) for point in self._path)

    @property
    def lambdas(self) -> np.ndarray:
        return np.array([point.penalty for point in self._path])

    def __repr__(self) -> str:
        return f"AgesResult(graph={self.graph!r}, from {len(self._path)} CPDAGs)"


@documented(BY_SCORE)
def ages(
    data: Table,
    lambda_min: float | None = None,
    *,
    labels: Iterable[Label] | None = None,
    fixed_gaps: Pairs | None = None,
    adaptive: str = "none",
    max_degree: Matrix | None = None,
) -> AgesResult:
    """GES, with more edges directed by what larger penalties find.

    Parameters
    ----------
    data
        A table of numbers.
    labels
        The variables' names, for an array.
    lambda_min
        The smallest penalty, by default the BIC's.

    Returns
    -------
    AgesResult
        `graph` is the aggregated PDAG, and `cpdags` the graphs for the penalties `lambdas`.

    Raises
    ------
    InputError
        If columns are constant or linearly dependent, or `lambda_min` is negative.

    References
    ----------
    ``pcalg::ages``. Eigenmann, Nandy and Maathuis (2017).

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> [str(edge) for edge in ages(table).graph.edges]
    ['a -> c', 'b -> c']
    """
    check_choice("adaptive", adaptive, ADAPTIVE)
    penalty = None if lambda_min is None else check_number("lambda_min", lambda_min, 0)
    score = GaussL0penObsScore(data, lambda_=penalty, labels=labels)
    gaps, limits = Constraints.of(score.labels, fixed_gaps).frozen, degree_limits(max_degree, score)
    search = Search(score, empty_chain(score.groups), gaps, limits, adaptive)
    path = list(_solution_path(search, score.lambda_))
    graph = Graph(_aggregate(marks_of(search.chain), path[-2:0:-1]), score.labels)
    return AgesResult(graph, pdag2dag(graph).graph, path)


def _solution_path(search: Search, least: float) -> Iterator[_Point]:
    """Falling penalties, each with its CPDAG. As in pcalg, the first is the one-edge graph."""
    upper = search.step(FORWARD) + least
    yield _Point.at(upper, search.chain)
    gain = upper - least
    while gain:
        before = copy_of(search.chain)
        gain = search.step(FORWARD)
        if gain + least < upper - _SAME_PENALTY:
            yield from reversed(list(_prunings(search, before, gain + least, upper)))
            upper = gain + least
    search.run(BACKWARD)
    yield _Point.at(least, search.chain)


def _prunings(forward: Search, chain: Chain, penalty: float, upper: float) -> Iterator[_Point]:
    """What the backward phase leaves of a graph as the penalty rises to `upper`."""
    search = Search(forward.score, chain, forward.gaps, forward.board.max_degrees)
    while True:
        search.set_penalty(penalty)
        search.run(BACKWARD)
        yield _Point.at(penalty, chain)
        search.set_penalty(upper)
        if not (gain := search.step(BACKWARD)):
            return
        penalty = upper - gain


def _aggregate(marks: np.ndarray, sparser: list[_Point]) -> np.ndarray:
    """Add the arrows of each CPDAG that has no foreign edge, if some DAG can have them all."""
    adjacency = adjacency_of(marks)
    for point in sparser:
        a, b = np.divmod(point.places, len(marks))
        new = (point.marks == ARROW) & (marks[a, b] == TAIL) & (marks[b, a] == TAIL)
        if new.any() and (marks[a, b] != NONE).all():
            proposal = marks.copy()
            proposal[a[new], b[new]] = ARROW
            if extend(proposal.copy(), adjacency, True):
                apply_meek(proposal, adjacency)
                marks = proposal
    return marks
