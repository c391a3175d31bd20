"""Greedy search over equivalence classes (GES, GIES, ARGES) and over DAGs (GDS)."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..errors import InputError, check_choice
from ..graphs.graph import Graph
from ..graphs.marks import marks_from_arcs
from ..labels import Label
from ..options import checked
from .chain import Chain, chain_of, empty_chain, marks_of, representative
from .constraints import Constraints
from .gaussian import GaussL0penIntScore
from .options import ADAPTIVE, PHASES, as_score, degree_limits, phase_numbers
from .results import ScoreResult
from .search import Search
from .ties import GaussianDagSearch


@checked
def ges(
    data: Any,
    *,
    labels: Iterable[Label] | None = None,
    fixed_gaps: Any = None,
    adaptive: str = "none",
    phase: str | Sequence[str] = PHASES,
    iterate: bool | None = None,
    max_degree: Any = None,
    tiers: Any = None,
    forbidden: Any = None,
    required: Any = None,
) -> ScoreResult:
    """Greedy equivalence search: the CPDAG that no single move improves.

    `data` is a table, a `Score`, or a function of a variable and its parents together with
    `labels`. Numbers get the Gaussian BIC, and other columns the score that `boss` would take. Each
    `phase` runs until it gains nothing, and with `iterate` (the default for several phases) they
    repeat until none does.

    `fixed_gaps`, a symmetric matrix or pairs of labels, forbids edges. `adaptive` lifts that ban
    for the ends of each new collider (``"vstructures"``) or unshielded triple (``"triples"``).
    `max_degree` is a whole number, one per variable, or a share of each variable's rows.
    `tiers`, `forbidden` and `required` are as in `boss`.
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


@checked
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
    tiers: Any = None,
    forbidden: Any = None,
    required: Any = None,
) -> ScoreResult:
    """Greedy interventional equivalence search: `ges` for data with known interventions.

    With a table, `targets` gives each row's targets: a label, a collection of labels, or a missing
    value for none. With a function it lists the interventions. A `Score` brings its own.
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


@checked
def gds(
    data: Any,
    targets: Any = None,
    *,
    labels: Iterable[Label] | None = None,
    fixed_gaps: Any = None,
    phase: str | Sequence[str] = PHASES,
    iterate: bool | None = None,
    max_degree: Any = None,
    tiers: Any = None,
    forbidden: Any = None,
    required: Any = None,
) -> ScoreResult:
    """Greedy DAG search: add, delete and reverse single arrows. The arguments are those of `gies`.

    It stops in worse optima than `gies`, but does not need equivalent DAGs to score the same.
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
