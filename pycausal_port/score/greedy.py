"""Greedy search over equivalence classes (GES, GIES, ARGES) and over DAGs (GDS)."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..errors import InputError, check_choice
from ..graphs.graph import Graph
from ..labels import Label
from .chain import empty_chain, marks_of, representative
from .essential import dag2essgraph
from .gaussian import GaussL0penIntScore
from .options import ADAPTIVE, PHASES, as_score, degree_limits, gap_matrix, phase_numbers
from .results import ScoreResult
from .search import Search
from .ties import GaussianDagSearch


def ges(
    data: Any,
    *,
    labels: Iterable[Label] | None = None,
    fixed_gaps: Any = None,
    adaptive: str = "none",
    phase: str | Sequence[str] = PHASES,
    iterate: bool | None = None,
    max_degree: Any = None,
) -> ScoreResult:
    """Greedy equivalence search: the CPDAG that no single move improves.

    `data` is a table, which gets the Gaussian BIC, a `Score`, or a function of a variable and its
    parents together with `labels`. Each `phase` runs until it gains nothing, and with `iterate`
    (the default for several phases) they repeat until none does.

    `fixed_gaps`, a symmetric matrix or pairs of labels, forbids edges. `adaptive` lifts that ban
    for the ends of each new collider (``"vstructures"``) or unshielded triple (``"triples"``).
    `max_degree` is a whole number, one per variable, or a share of each variable's rows.
    """
    return gies(
        data,
        labels=labels,
        fixed_gaps=fixed_gaps,
        adaptive=adaptive,
        phase=phase,
        iterate=iterate,
        max_degree=max_degree,
    )


def gies(
    data: Any,
    targets: Any = None,
    *,
    labels: Iterable[Label] | None = None,
    fixed_gaps: Any = None,
    adaptive: str = "none",
    phase: str | Sequence[str] = PHASES,
    iterate: bool | None = None,
    max_degree: Any = None,
) -> ScoreResult:
    """Greedy interventional equivalence search: `ges` for data with known interventions.

    With a table, `targets` gives each row's targets: a label, a collection of labels, or a missing
    value for none. With a function it lists the interventions. A `Score` brings its own.
    """
    score = as_score(data, targets, labels)
    check_choice("adaptive", adaptive, ADAPTIVE)
    gaps, limits = gap_matrix(fixed_gaps, score.labels), degree_limits(max_degree, score)
    chain = empty_chain(score.groups)
    _climb(Search(score, chain, gaps, limits, adaptive if gaps.any() else "none"), phase, iterate)
    graph, dag = (Graph(marks_of(one), score.labels) for one in (chain, representative(chain)))
    return ScoreResult(graph, dag, score)


def gds(
    data: Any,
    targets: Any = None,
    *,
    labels: Iterable[Label] | None = None,
    fixed_gaps: Any = None,
    phase: str | Sequence[str] = PHASES,
    iterate: bool | None = None,
    max_degree: Any = None,
) -> ScoreResult:
    """Greedy DAG search: add, delete and reverse single arrows. The arguments are those of `gies`.

    It stops in worse optima than `gies`, but does not need equivalent DAGs to score the same.
    """
    score = as_score(data, targets, labels)
    gaps, limits = gap_matrix(fixed_gaps, score.labels), degree_limits(max_degree, score)
    chain = empty_chain(np.arange(len(score.labels)))  # A group each, so no arrow becomes a line.
    if isinstance(score, GaussL0penIntScore):
        _climb(GaussianDagSearch(score, chain, gaps, limits), phase, iterate)
    else:
        _climb(Search(score, chain, gaps, limits), phase, iterate)
    dag = Graph(marks_of(chain), score.labels)
    return ScoreResult(dag2essgraph(dag, score.targets), dag, score)


def _climb(search: Search, phase: str | Sequence[str], iterate: bool | None) -> None:
    phases = phase_numbers(phase)
    if iterate not in (None, True, False):
        raise InputError(f"iterate must be True, False or None, not {iterate!r}")
    repeat = len(phases) > 1 if iterate is None else iterate
    while sum(search.run(number) for number in phases) and repeat:
        pass
