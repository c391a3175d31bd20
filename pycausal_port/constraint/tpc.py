"""Temporal PC (Witte, Foraita and Didelez): PC for variables in tiers, as in R's tpc."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from numbers import Real
from typing import Any, Literal

import numpy as np

from ..errors import InputError, check_choice, check_number, listing
from ..independence.choose import TestChoice, as_test
from ..independence.missing import Missing
from ..labels import Label, Labels, labels_where, positions
from ..options import checked
from .knowledge import Knowledge, directed_pairs
from .pc import run_pc, run_skeleton
from .results import PCResult, SkeletonResult


@checked
def tskeleton(
    data: Any,
    alpha: float,
    *,
    tiers: Any = None,
    test: TestChoice = None,
    labels: Iterable[Label] | None = None,
    missing: Missing = "error",
    method: Literal["stable", "original"] = "stable",
    m_max: float | None = None,
    fixed_gaps: Any = None,
    fixed_edges: Any = None,
    na_delete: bool = True,
    num_cores: int | None = None,
    like_r: bool = False,
) -> SkeletonResult:
    """The skeleton, where each end of an edge offers only its neighbours up to its own tier.

    This is the first stage of `tpc`. The other options are those of `skeleton`.
    """
    check_choice("method", method, ("stable", "original"))
    ci_test = as_test(data, test, labels, missing=missing, na_delete=na_delete, like_r=like_r)
    names = ci_test.labels
    known = Knowledge.of(names, fixed_gaps, fixed_edges, tiers=_groups(tiers, names))
    knowledge = replace(known, context=np.zeros(len(names), bool))
    return run_skeleton(ci_test, alpha, knowledge, method, m_max, num_cores)


@checked
def tpc(
    data: Any,
    alpha: float,
    *,
    tiers: Any = None,
    context_all: Any = None,
    context_tier: Any = None,
    forbidden: Any = None,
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
    `pc` describes the options that are not listed here.

    Args:
        tiers: Groups of variables, earliest first, or a mapping from variables to numbers. No edge
            points into an earlier tier. A variable in no tier may be anywhere in time.
        context_all: Variables of the first tier that cause all others, such as sex or cohort.
        context_tier: Variables that cause all others of their own tier, and no more, such as the
            age at a visit. No two context variables of either sort are adjacent.
        forbidden: Pairs (a, b) for which a -> b is ruled out, or a matrix that is true there.
            It overrules the context variables.
        conservative: Orient a triple only if all separating sets agree.
        maj_rule: Orient it by their majority, which is the default.
        like_r: Also, where `forbidden` takes the edge from a context variable a to c, take any
            triple a -> b - c for a -> b -> c without a test.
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
    times = {label: check_number(f"the tier of {label!r}", time) for label, time in tiers.items()}
    return [[label for label in times if times[label] == one] for one in sorted({*times.values()})]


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
