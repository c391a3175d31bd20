"""PCMCI, its stages alone, PCMCI+ and lagged correlation. Names and defaults are tigramite's."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, get_args

import numpy as np

from ..errors import InputError, check_choice, check_count, check_level
from ..independence.missing import Missing
from ..labels import Label, position
from ..options import checked
from .directions import ColliderRule
from .link_tests import LinkTestChoice
from .results import LaggedLinks, OrientedLinks, Parents
from .search import (
    aic_of,
    checked_levels,
    first_stage,
    labelled,
    most_conditions,
    problem_of,
    search_plus,
    second_stage,
)
from .window import NO_COLUMN, Window

_USUAL_PLUS_ALPHAS = (0.001, 0.005, 0.01, 0.025, 0.05)
_FDR_METHODS = ("none", "fdr_bh", "fdr_all")


@checked
def pcmci(
    data: Any,
    tau_max: int = 1,
    *,
    tau_min: int = 0,
    pc_alpha: float | Sequence[float] | None = 0.2,
    alpha_level: float = 0.05,
    fdr_method: str = "none",
    test: LinkTestChoice = None,
    missing: Missing = "error",
    max_conds_dim: int | None = None,
    max_conds_py: int | None = None,
    max_conds_px: int | None = None,
    time: Any = None,
    subject: Any = None,
    day: Any = None,
    step: Any = None,
    time_format: str | None = None,
    drop_repeats: bool = False,
    mask: Any = None,
    mask_type: str = "y",
    remove_levels: bool = True,
    detrend: bool | int = False,
    season: float | Sequence[float] | None = None,
    tiers: Any = None,
    forbidden: Any = None,
    required: Any = None,
    link_assumptions: Any = None,
) -> LaggedLinks:
    """Find the causal links between time series, at lags from `tau_min` to `tau_max`.

    This is `lagged_parents` followed by `mci`, which describe the options of the search.

    Parameters
    ----------
    data
        A column per series, of numbers or categories, and a row per time. Without a time, the rows
        are oldest first and evenly spaced. A list or dict of tables has one for each subject.
    time, subject, day
        Each a column, several, or a value per row: dates, times or steps; people or runs;
        and the days of a diary. No lag reaches across two subjects or days. An index, or an obvious
        column, is used without being named; ``subject=False`` says that there is none. Steps
        without a row are gaps.
    step, time_format
        The length of a step, such as "3h", "month" or "row", and the dates' spelling for
        `strptime`, where the data leaves them open.
    drop_repeats
        Whether a time that has several rows becomes a gap. Otherwise it is an error.
    mask, mask_type
        True for the rows or cells to leave out, or the name of such a column; and where that
        holds: for a test's effect ("y"), cause ("x"), conditions ("z"), or several, as in "xyz".
    remove_levels, detrend, season
        What is taken out of every series: each subject's own level, a trend (a cubic, or of this
        degree), and a season of this many steps, or several.
    tiers, forbidden, required
        Groups of series, of which none acts on an earlier one; and lists of (cause, effect, lag).
        Without a lag, a link is forbidden at every lag, and required at its strongest.
    link_assumptions
        The possible links in tigramite's form: ``{effect: {(cause, -lag): "-?>"}}``.
    """
    _check_decision(alpha_level, fdr_method)
    most = _limit("max_conds_px", max_conds_px), _limit("max_conds_py", max_conds_py)
    problem = problem_of(
        data,
        tau_min,
        tau_max,
        missing,
        test,
        time=time,
        subject=subject,
        day=day,
        step=step,
        time_format=time_format,
        drop_repeats=drop_repeats,
        mask=mask,
        mask_type=mask_type,
        remove_levels=remove_levels,
        detrend=detrend,
        season=season,
        tiers=tiers,
        forbidden=forbidden,
        required=required,
        link_assumptions=link_assumptions,
    )
    parents = first_stage(problem, pc_alpha, max_conds_dim)
    return second_stage("PCMCI", problem, parents, alpha_level, fdr_method, *most)


@checked
def pcmci_plus(
    data: Any,
    tau_max: int = 1,
    *,
    tau_min: int = 0,
    pc_alpha: float | Sequence[float] | None = 0.01,
    contemp_collider_rule: ColliderRule = "majority",
    conflict_resolution: bool = True,
    reset_lagged_links: bool = False,
    fdr_method: str = "none",
    test: LinkTestChoice = None,
    missing: Missing = "error",
    max_conds_dim: int | None = None,
    max_conds_py: int | None = None,
    max_conds_px: int | None = None,
    max_conds_px_lagged: int | None = None,
    time: Any = None,
    subject: Any = None,
    day: Any = None,
    step: Any = None,
    time_format: str | None = None,
    drop_repeats: bool = False,
    mask: Any = None,
    mask_type: str = "y",
    remove_levels: bool = True,
    detrend: bool | int = False,
    season: float | Sequence[float] | None = None,
    tiers: Any = None,
    forbidden: Any = None,
    required: Any = None,
    link_assumptions: Any = None,
) -> OrientedLinks:
    """Find the causal links between time series, with directions for those at lag 0 (PCMCI+).

    Parameters
    ----------
    data, tau_max, tau_min, test, missing, max_conds_py, max_conds_px, time and those after it
        As in `pcmci`.
    pc_alpha
        The level of every test. From a list, or from 0.001 to 0.05 for None, the one whose graph
        has the best AIC; the result has it as `alpha_level`.
    contemp_collider_rule
        "majority" and "conservative" let all sets of neighbours that separate a triple's ends vote
        on whether it is a collider, and need most or all to agree. "none" trusts the first found.
    conflict_resolution
        Whether a link that is wanted both ways is marked "x-x". If not, the first claim stands,
        which depends on the order of the columns.
    reset_lagged_links
        Whether the lagged links that the first stage removed are tested again.
    fdr_method
        "fdr_bh" adjusts the p-values of lags from 1 up, and "fdr_all" all. It changes no link.
    max_conds_dim
        The most conditions in the first stage, and the most at lag 0 in the search that follows.
    max_conds_px_lagged
        Stands in for `max_conds_px` where the cause is lagged.
    """
    check_choice("contemp_collider_rule", contemp_collider_rule, get_args(ColliderRule))
    check_choice("fdr_method", fdr_method, _FDR_METHODS)
    of_effect, of_cause = _limit("max_conds_py", max_conds_py), _limit("max_conds_px", max_conds_px)
    of_lagged = _limit("max_conds_px_lagged", max_conds_px_lagged)
    problem = problem_of(
        data,
        tau_min,
        tau_max,
        missing,
        test,
        time=time,
        subject=subject,
        day=day,
        step=step,
        time_format=time_format,
        drop_repeats=drop_repeats,
        mask=mask,
        mask_type=mask_type,
        remove_levels=remove_levels,
        detrend=detrend,
        season=season,
        tiers=tiers,
        forbidden=forbidden,
        required=required,
        link_assumptions=link_assumptions,
    )
    limits = of_effect, of_cause, of_cause if of_lagged is None else of_lagged
    most = most_conditions(max_conds_dim, problem.test.window)
    rules = contemp_collider_rule, conflict_resolution
    results = [
        search_plus(problem, alpha, most, limits, reset_lagged_links, rules, fdr_method)
        for alpha in checked_levels(pc_alpha, _USUAL_PLUS_ALPHAS, problem.test)
    ]
    return results[0] if len(results) == 1 else min(results, key=partial(aic_of, problem.test))


def lagged_parents(
    data: Any,
    tau_max: int = 1,
    *,
    tau_min: int = 1,
    pc_alpha: float | Sequence[float] | None = 0.2,
    test: LinkTestChoice = None,
    missing: Missing = "error",
    max_conds_dim: int | None = None,
    **options: Any,
) -> Parents:
    """PCMCI's first stage: each series' candidate parents as (series, lag), strongest first.

    A candidate goes once its p-value exceeds `pc_alpha`, given at most `max_conds_dim` others.
    From a list of levels, or from 0.05 to 0.5 for None, each series takes the best by AIC.

    `test` is None for partial correlation, a test's name as in `pc` ("nonlinear") or its class, or
    a function of the arrays x, y and z (a column per condition) that gives a strength and p-value.
    `missing` is "error", "drop" (leave out every time with a gap in the 2 * tau_max steps up to it)
    or "testwise" (leave out only the times at which a test's own variables are missing).
    `options` are those of `pcmci` from `time` on.
    """
    # This stage never tests lag 0, but the assumptions may speak of it.
    problem = problem_of(
        data, 0 if tau_min == 1 and tau_max else tau_min, tau_max, missing, test, **options
    )
    return labelled(first_stage(problem, pc_alpha, max_conds_dim), problem.test.window)


def mci(
    data: Any,
    parents: Mapping[Label, Iterable[tuple[Label, int]]],
    tau_max: int = 1,
    *,
    tau_min: int = 0,
    alpha_level: float = 0.05,
    fdr_method: str = "none",
    test: LinkTestChoice = None,
    missing: Missing = "error",
    max_conds_py: int | None = None,
    max_conds_px: int | None = None,
    **options: Any,
) -> LaggedLinks:
    """PCMCI's second stage: test every link given the parents of both its ends.

    `parents` maps a series to (series, lag) pairs with lags from 1 to `tau_max`. Only the first
    `max_conds_py` of the effect's parents count, and the first `max_conds_px` of the cause's.
    ``fdr_method="fdr_bh"`` adjusts the p-values of lags from 1 up, by Benjamini and Hochberg's
    method. "fdr_all" adjusts those of lag 0 too, and each series' links to itself apart from the
    rest. Links with a p-value of at most `alpha_level` are significant.
    `options` are those of `pcmci` from `time` on.
    """
    _check_decision(alpha_level, fdr_method)
    most = _limit("max_conds_px", max_conds_px), _limit("max_conds_py", max_conds_py)
    problem = problem_of(data, tau_min, tau_max, missing, test, **options)
    columns = _columns(parents, problem.test.window)
    return second_stage("MCI", problem, columns, alpha_level, fdr_method, *most)


def lagged_correlation(
    data: Any,
    tau_max: int = 1,
    *,
    tau_min: int = 0,
    alpha_level: float = 0.05,
    fdr_method: str = "none",
    test: LinkTestChoice = None,
    missing: Missing = "error",
    **options: Any,
) -> LaggedLinks:
    """Test every lagged pair with no conditions: a baseline, which also links indirect causes."""
    _check_decision(alpha_level, fdr_method)
    problem = problem_of(data, tau_min, tau_max, missing, test, **options)
    no_parents = _columns({}, problem.test.window)
    return second_stage("Lagged correlation", problem, no_parents, alpha_level, fdr_method)


def _check_decision(alpha_level: float, fdr_method: str) -> None:
    check_level("alpha_level", alpha_level)
    check_choice("fdr_method", fdr_method, _FDR_METHODS)


def _limit(name: str, value: int | None) -> int | None:
    return None if value is None else check_count(name, value)


def _columns(parents: Any, window: Window) -> np.ndarray:
    try:
        pairs = {effect: [(cause, lag) for cause, lag in row] for effect, row in parents.items()}
    except (AttributeError, TypeError, ValueError):
        raise InputError("parents must map each series to a list of (series, lag) pairs") from None
    columns = np.full((window.n_series, max(map(len, pairs.values()), default=0)), NO_COLUMN)
    for effect, row in pairs.items():
        target = position(window.labels, effect, "parents")
        for rank, (cause, lag) in enumerate(row):
            if lag not in range(1, window.tau_max + 1):
                raise InputError(
                    f"parents: the lag of {cause!r} must be from 1 to tau_max "
                    f"({window.tau_max}), not {lag!r}"
                )
            columns[target, rank] = lag * window.n_series + position(
                window.labels, cause, "parents"
            )
    return columns
