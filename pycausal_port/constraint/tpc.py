"""Temporal PC (Witte, Foraita and Didelez): PC for variables in tiers, as in R's tpc."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import replace
from numbers import Real
from typing import Any, Literal

import numpy as np

from ..docstrings import documented
from ..errors import InputError, check_choice, check_number, listing
from ..glossaries import BY_TESTS
from ..independence.choose import TestChoice, as_test
from ..independence.missing import Missing
from ..inputs import (
    Pairs,
    TableOrTest,
    Tiers,
    Variables,
)
from ..labels import Label, Labels, labels_where, positions
from ..options import checked
from .knowledge import Knowledge, directed_pairs
from .pc import run_pc, run_skeleton
from .results import PCResult, SkeletonResult


@documented(BY_TESTS)
@checked
def tskeleton(
    data: TableOrTest,
    alpha: float,
    *,
    tiers: Tiers | None = None,
    test: TestChoice = None,
    labels: Iterable[Label] | None = None,
    missing: Missing = "error",
    method: Literal["stable", "original"] = "stable",
    m_max: float | None = None,
    fixed_gaps: Pairs | None = None,
    fixed_edges: Pairs | None = None,
    na_delete: bool = True,
    num_cores: int | None = None,
    like_r: bool = False,
) -> SkeletonResult:
    """The skeleton, where each end of an edge offers only its neighbours up to its own tier.

    This is the first stage of `tpc`.

    Parameters
    ----------
    tiers
        Groups of variables, earliest first, or a mapping from variables to numbers. A variable in
        no tier may be anywhere in time.
    method
        "stable" gives a skeleton that does not depend on the order of the columns; "original" does.

    Returns
    -------
    SkeletonResult
        `graph` is undirected, and `sepsets` has the sets that removed the other edges.

    Raises
    ------
    InputError
        If the table does not suit the test, values are missing and `missing` is "error", the
        knowledge contradicts itself, or the search would take too long.

    References
    ----------
    ``tpc::tskeleton``.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> [str(edge) for edge in tskeleton(table, 0.01, tiers=[["a", "b"], ["c"]]).graph.edges]
    ['a -- c', 'b -- c']
    """
    check_choice("method", method, ("stable", "original"))
    ci_test = as_test(data, test, labels, missing=missing, na_delete=na_delete, like_r=like_r)
    names = ci_test.labels
    known = Knowledge.of(names, fixed_gaps, fixed_edges, tiers=_groups(tiers, names))
    knowledge = replace(known, context=np.zeros(len(names), bool))
    return run_skeleton(ci_test, alpha, knowledge, method, m_max, num_cores)


@documented(BY_TESTS)
@checked
def tpc(
    data: TableOrTest,
    alpha: float,
    *,
    tiers: Tiers | None = None,
    context_all: Variables | None = None,
    context_tier: Variables | None = None,
    forbidden: Pairs | None = None,
    test: TestChoice = None,
    labels: Iterable[Label] | None = None,
    missing: Missing = "error",
    m_max: float | None = None,
    conservative: bool = False,
    maj_rule: bool | None = None,
    vote_max: float | None = None,
    num_cores: int | None = None,
    like_r: bool = False,
) -> PCResult:
    """Estimate a DAG's class from variables that are partly ordered in time, by temporal PC.

    It is `pc` with a vote on each collider, and a <-> b for an edge that is wanted both ways.

    Parameters
    ----------
    tiers
        Groups of variables, earliest first, or a mapping from variables to numbers. A variable in
        no tier may be anywhere in time. No edge points into an earlier tier.
    context_all
        Variables of the first tier that cause all others, such as sex or cohort.
    context_tier
        Variables that cause all others of their own tier, and no more, such as the age at a visit.
        No two context variables of either sort are adjacent.
    forbidden
        Pairs (a, b) for which a -> b is ruled out, or a matrix that is true there. It overrules the
        context variables.
    maj_rule
        Orient a triple by the majority of the separating sets; the default unless `conservative`.
    like_r
        As R does, remove an edge when a G² test has too few rows. Also, where `forbidden` takes the
        edge from a context variable a to c, take any triple a -> b - c for a -> b -> c without a
        test.

    Returns
    -------
    PCResult
        `graph` is the estimate: a -- b has no known direction, and a <-> b marks a conflict.
        `sepsets` has the sets that removed the other edges.

    Raises
    ------
    InputError
        If the table does not suit the test, values are missing and `missing` is "error", the
        knowledge contradicts itself, or the search would take too long.

    References
    ----------
    ``tpc::tpc``.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> [str(edge) for edge in tpc(table, 0.01, tiers=[["a", "b"], ["c"]]).graph.edges]
    ['a -> c', 'b -> c']
    """
    if maj_rule is not None and not (maj_rule or conservative):
        raise InputError("choose one of conservative and maj_rule")
    ci_test = as_test(data, test, labels, missing=missing, like_r=like_r)
    return run_pc(
        ci_test,
        alpha,
        _knowledge(ci_test.labels, tiers, context_all, context_tier, forbidden, like_r),
        m_max=m_max,
        conservative=conservative,
        maj_rule=not conservative if maj_rule is None else maj_rule,
        vote_max=vote_max,
        solve_confl=True,
        num_cores=num_cores,
        like_r=like_r,
    )


def _groups(tiers: Any, labels: Labels) -> Any:
    if tiers is None:
        return [list(labels)]
    if not hasattr(tiers, "items"):
        is_flat = isinstance(tiers, Collection) and all(isinstance(one, Real) for one in tiers)
        if is_flat and len(tiers) != len({*tiers} & {*labels}):
            raise InputError("tiers: give each variable's number as dict(zip(labels, numbers))")
        return tiers
    groups: dict[Any, list[Label]] = defaultdict(list)
    for label, time in tiers.items():
        # What cannot be a key is no number, and is refused by its text.
        groups[time if isinstance(time, Hashable) else str(time)].append(label)
    for time, members in groups.items():
        check_number(f"the tier of {members[0]!r}", time)
    return [groups[time] for time in sorted(groups)]


def _knowledge(
    labels: Labels, tiers: Any, context_all: Any, context_tier: Any, forbidden: Any, like_r: bool
) -> Knowledge:
    timed = Knowledge.of(labels, tiers=_groups(tiers, labels))
    tier, backwards = timed.tier, timed.forbidden
    assert tier is not None and backwards is not None
    of_all = _chosen(context_all, labels, "context_all")
    of_tier = _chosen(context_tier, labels, "context_tier")
    for wrong, reason in (
        (of_all & of_tier, "is in both context_all and context_tier"),
        (of_all & backwards.any(axis=1), "is in context_all, so it must be in the first tier"),
        (of_tier & (tier < 0), "is in context_tier, so it needs a tier"),
    ):
        if wrong.any():
            raise InputError(f"{listing(labels_where(labels, wrong))} {reason}")
    context, same_tier = of_all | of_tier, tier[:, None] == tier
    banned = directed_pairs(forbidden, labels, "forbidden")
    banned = np.zeros_like(backwards) if banned is None else banned
    gaps = (context[:, None] & context) | (of_tier[:, None] & ~same_tier) | (banned & banned.T)
    fixed = of_all[:, None] | (of_tier[:, None] & same_tier)
    if not like_r:
        gaps |= fixed & banned
    gaps, fixed = gaps | gaps.T, fixed | fixed.T
    return Knowledge(gaps, fixed & ~gaps, banned | backwards | context, None, tier, context)


def _chosen(variables: Any, labels: Labels, name: str) -> np.ndarray:
    chosen = np.zeros(len(labels), bool)
    chosen[[] if variables is None else positions(labels, variables, name)] = True
    return chosen
