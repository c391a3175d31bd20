"""Greedy search over equivalence classes (GES, GIES, ARGES) and over DAGs (GDS)."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ..docstrings import documented
from ..errors import InputError, check_choice
from ..glossaries import BY_SCORE
from ..graphs.graph import Graph
from ..graphs.marks import marks_from_arcs
from ..inputs import (
    Pairs,
    PerRow,
    Table,
    Tiers,
)
from ..labels import Label
from ..options import checked
from .base import Score
from .chain import Chain, chain_of, empty_chain, marks_of, representative
from .constraints import Constraints
from .gaussian import GaussL0penIntScore
from .options import ADAPTIVE, PHASES, as_score, degree_limits, phase_numbers
from .results import ScoreResult
from .search import Search
from .ties import GaussianDagSearch


@documented(BY_SCORE)
@checked
def ges(
    data: Score | Table | Callable[..., float],
    *,
    labels: Iterable[Label] | None = None,
    fixed_gaps: Pairs | None = None,
    adaptive: str = "none",
    phase: str | Sequence[str] = PHASES,
    iterate: bool | None = None,
    max_degree: float | Sequence[float] | None = None,
    tiers: Tiers | None = None,
    forbidden: Pairs | None = None,
    required: Pairs | None = None,
) -> ScoreResult:
    """Greedy equivalence search: the CPDAG that no single move improves.

    Returns
    -------
    ScoreResult
        `graph` is the essential graph or, with knowledge, a maximally oriented PDAG. `dag` is one
        DAG of it, and `score` is that DAG's.

    Raises
    ------
    InputError
        If columns are constant or linearly dependent, or the knowledge contradicts itself.

    References
    ----------
    ``pcalg::ges``. Chickering (2002).

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> [str(edge) for edge in ges(table).graph.edges]
    ['a -> c', 'b -> c']
    """
    return gies(
        data,
        labels=labels,
        fixed_gaps=fixed_gaps,
        adaptive=adaptive,
        phase=phase,
        iterate=iterate,
        max_degree=max_degree,
        tiers=tiers,
        forbidden=forbidden,
        required=required,
    )


@documented(BY_SCORE)
@checked
def gies(
    data: Score | Table | Callable[..., float],
    targets: PerRow | None = None,
    *,
    labels: Iterable[Label] | None = None,
    fixed_gaps: Pairs | None = None,
    adaptive: str = "none",
    phase: str | Sequence[str] = PHASES,
    iterate: bool | None = None,
    max_degree: float | Sequence[float] | None = None,
    tiers: Tiers | None = None,
    forbidden: Pairs | None = None,
    required: Pairs | None = None,
) -> ScoreResult:
    """Greedy interventional equivalence search: `ges` for data with known interventions.

    Returns
    -------
    ScoreResult
        `graph` is the essential graph or, with knowledge, a maximally oriented PDAG. `dag` is one
        DAG of it, and `score` is that DAG's.

    Raises
    ------
    InputError
        If columns are constant or linearly dependent, or the knowledge contradicts itself.

    References
    ----------
    ``pcalg::gies``. Hauser and Bühlmann (2012).

    Examples
    --------
    >>> a, noise = np.random.default_rng(0).normal(size=(2, 500))
    >>> b = np.where(np.arange(500) < 250, a + noise, noise)
    >>> gies(pd.DataFrame({"a": a, "b": b}), [None] * 250 + ["b"] * 250).graph.parents("b")
    ('a',)
    """
    score = as_score(data, targets, labels)
    check_choice("adaptive", adaptive, ADAPTIVE)
    known = Constraints.of(score.labels, fixed_gaps, forbidden, required, tiers)
    if adaptive != "none" and any(one is not None for one in (tiers, forbidden, required)):
        raise InputError("forbidden, required and tiers need adaptive='none'")
    chain, limits = _start(known, known.refine(score.groups)), degree_limits(max_degree, score)
    adaptive = adaptive if known.frozen.any() else "none"
    _climb(Search(score, chain, known.frozen, limits, adaptive), phase, iterate)
    dag = Graph(marks_of(representative(chain)), score.labels)
    if known.one_way.any():
        return ScoreResult(known.equivalents(dag, score.groups), dag, score)
    return ScoreResult(Graph(marks_of(chain), score.labels), dag, score)


@documented(BY_SCORE)
@checked
def gds(
    data: Score | Table | Callable[..., float],
    targets: PerRow | None = None,
    *,
    labels: Iterable[Label] | None = None,
    fixed_gaps: Pairs | None = None,
    phase: str | Sequence[str] = PHASES,
    iterate: bool | None = None,
    max_degree: float | Sequence[float] | None = None,
    tiers: Tiers | None = None,
    forbidden: Pairs | None = None,
    required: Pairs | None = None,
) -> ScoreResult:
    """Greedy DAG search: add, delete and reverse single arrows.

    It stops in worse optima than `gies`, but does not need equivalent DAGs to score the same.

    Returns
    -------
    ScoreResult
        `graph` is the essential graph or, with knowledge, a maximally oriented PDAG. `dag` is one
        DAG of it, and `score` is that DAG's.

    Raises
    ------
    InputError
        If columns are constant or linearly dependent, or the knowledge contradicts itself.

    References
    ----------
    ``pcalg::gds``. Hauser and Bühlmann (2012).

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> [str(edge) for edge in gds(table, tiers=[["a", "b"], ["c"]]).graph.edges]
    ['a -> c', 'b -> c']
    """
    score = as_score(data, targets, labels)
    known = Constraints.of(score.labels, fixed_gaps, forbidden, required, tiers)
    chain = _start(known, np.arange(len(score.labels)))  # A group each, so no arrow becomes a line.
    search: Any = GaussianDagSearch if isinstance(score, GaussL0penIntScore) else Search
    _climb(search(score, chain, known.frozen, degree_limits(max_degree, score)), phase, iterate)
    dag = Graph(marks_of(chain), score.labels)
    return ScoreResult(known.equivalents(dag, score.groups), dag, score)


def _start(known: Constraints, groups: np.ndarray) -> Chain:
    if not known.required.any():
        return empty_chain(groups)
    return chain_of(marks_from_arcs(known.required))._replace(groups=groups)


def _climb(search: Search, phase: str | Sequence[str], iterate: bool | None) -> None:
    phases = phase_numbers(phase)
    if iterate not in (None, True, False):
        raise InputError(f"iterate must be True, False or None, not {iterate!r}")
    repeat = len(phases) > 1 if iterate is None else iterate
    while sum(search.run(number) for number in phases) and repeat:
        pass
