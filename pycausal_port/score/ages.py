"""Aggregated GES (Eigenmann, Nandy and Maathuis 2017).

Weak edges can hide colliders that a larger penalty brings out. So the orientations of the sparser
CPDAGs on GES's solution path are added, where they fit, to the CPDAG of the smallest penalty. One
forward phase gives the whole path: with a penalty, GES stops at the first edge that is worth less.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import check_choice, check_number
from ..graphs.adjacency import adjacency_of
from ..graphs.equivalence import extend, pdag2dag
from ..graphs.graph import Graph
from ..graphs.marks import ARROW, NONE, TAIL
from ..graphs.meek import apply_meek
from ..labels import Label
from ..result import Result
from .chain import Chain, copy_of, empty_chain, marks_of
from .gaussian import GaussL0penObsScore
from .moves import BACKWARD, FORWARD
from .options import ADAPTIVE, degree_limits, gap_matrix
from .search import Search

# Penalties closer than this are one point of the path.
_SAME_PENALTY = 1e-8


@dataclass(frozen=True, eq=False, repr=False)
class AgesResult(Result):
    """The aggregated PDAG, a DAG that extends it, and the solution path from sparse to dense.

    Forward and backward GES with the penalty `lambdas[i]` finds `cpdags[i]`.
    """

    graph: Graph
    dag: Graph
    cpdags: tuple[Graph, ...]
    lambdas: np.ndarray

    def __repr__(self) -> str:
        return f"AgesResult(graph={self.graph!r}, from {len(self.cpdags)} CPDAGs)"


def ages(
    data: Any,
    lambda_min: float | None = None,
    *,
    labels: Iterable[Label] | None = None,
    fixed_gaps: Any = None,
    adaptive: str = "none",
    max_degree: Any = None,
) -> AgesResult:
    """GES, with more edges directed by what larger penalties find.

    `lambda_min` is the smallest penalty, by default the BIC's. The rest is as in `ges`.
    """
    check_choice("adaptive", adaptive, ADAPTIVE)
    penalty = None if lambda_min is None else check_number("lambda_min", lambda_min, 0)
    score = GaussL0penObsScore(data, lambda_=penalty, labels=labels)
    gaps, limits = gap_matrix(fixed_gaps, score.labels), degree_limits(max_degree, score)
    search = Search(score, empty_chain(score.groups), gaps, limits, adaptive)
    path = [(at, Graph(marks, score.labels)) for at, marks in _path(search, score.lambda_)]
    lambdas, cpdags = zip(*path, strict=True)
    graph = _aggregate(cpdags)
    return AgesResult(graph, pdag2dag(graph).graph, cpdags, np.array(lambdas))


def _path(search: Search, least: float) -> Iterator[tuple[float, np.ndarray]]:
    """Falling penalties, each with its CPDAG. As in pcalg, the first is the one-edge graph."""
    upper = search.step(FORWARD) + least
    yield upper, marks_of(search.chain)
    gain = upper - least
    while gain:
        before = copy_of(search.chain)
        gain = search.step(FORWARD)
        if gain + least < upper - _SAME_PENALTY:
            yield from reversed(list(_prunings(search, before, gain + least, upper)))
            upper = gain + least
    search.run(BACKWARD)
    yield least, marks_of(search.chain)


def _prunings(
    forward: Search, chain: Chain, penalty: float, upper: float
) -> Iterator[tuple[float, np.ndarray]]:
    """What the backward phase leaves of a graph as the penalty rises to `upper`."""
    search = Search(forward.score, chain, forward.gaps, forward.board.max_degrees)
    while True:
        search.set_penalty(penalty)
        search.run(BACKWARD)
        yield penalty, marks_of(chain)
        search.set_penalty(upper)
        if not (gain := search.step(BACKWARD)):
            return
        penalty = upper - gain


def _aggregate(cpdags: tuple[Graph, ...]) -> Graph:
    marks = cpdags[-1].marks
    adjacency, gaps = adjacency_of(marks), marks == NONE
    lines = np.nonzero((marks == TAIL) & (marks.T == TAIL))
    for sparser in cpdags[-2:0:-1]:
        new = (sparser.marks[lines] == ARROW) & (marks.T[lines] == TAIL) & (marks[lines] == TAIL)
        if new.any() and not sparser.marks[gaps].any():
            proposal = marks.copy()
            proposal[lines[0][new], lines[1][new]] = ARROW
            if extend(proposal.copy(), adjacency, True):
                apply_meek(proposal, adjacency)
                marks = proposal
    return Graph(marks, cpdags[-1].labels)
