"""PCMCI, its stages alone, PCMCI+ and lagged correlation. Names and defaults are tigramite's."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from functools import partial
from typing import Any, get_args

import numpy as np

from ..docstrings import documented
from ..errors import InputError, check_choice, check_count, check_level
from ..glossaries import SERIES
from ..independence.missing import Missing
from ..inputs import (
    LinkAssumptions,
    Links,
    PerRow,
    Tables,
    Tiers,
)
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
    problem_in,
    problem_of,
    search_plus,
    second_stage,
)
from .window import NO_COLUMN, Window

_USUAL_PLUS_ALPHAS = (0.001, 0.005, 0.01, 0.025, 0.05)
_FDR_METHODS = ("none", "fdr_bh", "fdr_all")
_STEADY = """
steady
    Look for jumps in level, spikes and changes in the size of the noise that several series share,
    and take them out. The result's `adjustments` say what was found.
"""


@documented(SERIES, _STEADY)
@checked
def pcmci(
    data: Tables,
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
    time: PerRow | None = None,
    subject: PerRow | None = None,
    day: PerRow | None = None,
    step: str | float | timedelta | None = None,
    time_format: str | None = None,
    drop_repeats: bool = False,
    mask: PerRow | None = None,
    mask_type: str = "y",
    remove_levels: bool = True,
    detrend: bool | int = False,
    season: float | Sequence[float] | None = None,
    steady: bool = False,
    tiers: Tiers | None = None,
    forbidden: Links | None = None,
    required: Links | None = None,
    link_assumptions: LinkAssumptions | None = None,
) -> LaggedLinks:
    """Find the causal links between time series, at lags from `tau_min` to `tau_max`.

    This is `lagged_parents` followed by `mci`.

    Returns
    -------
    LaggedLinks
        The strength and p-value of every link, at [cause, effect, lag], and the `graph` of the
        significant ones.

    Raises
    ------
    InputError
        If values are missing and `missing` is "error", a time has several rows, or the series are
        too short for the lags.

    References
    ----------
    tigramite's ``run_pcmci``. Runge, Nowack, Kretschmer, Flaxman and Sejdinovic (2019).

    Examples
    --------
    >>> rain, noise = np.random.default_rng(0).normal(size=(2, 300))
    >>> table = pd.DataFrame({"rain": rain, "river": np.roll(rain, 1) + noise})
    >>> "rain" in pcmci(table, tau_max=2).graph.parents("river")
    True
    """
    _check_decision(alpha_level, fdr_method)
    most = _limit("max_conds_px", max_conds_px), _limit("max_conds_py", max_conds_py)
    problem = problem_in(locals())
    parents = first_stage(problem, pc_alpha, max_conds_dim)
    return second_stage("PCMCI", problem, parents, alpha_level, fdr_method, *most)


@documented(SERIES, _STEADY)
@checked
def pcmci_plus(
    data: Tables,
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
    time: PerRow | None = None,
    subject: PerRow | None = None,
    day: PerRow | None = None,
    step: str | float | timedelta | None = None,
    time_format: str | None = None,
    drop_repeats: bool = False,
    mask: PerRow | None = None,
    mask_type: str = "y",
    remove_levels: bool = True,
    detrend: bool | int = False,
    season: float | Sequence[float] | None = None,
    steady: bool = False,
    tiers: Tiers | None = None,
    forbidden: Links | None = None,
    required: Links | None = None,
    link_assumptions: LinkAssumptions | None = None,
) -> OrientedLinks:
    """Find the causal links between time series, with directions for those at lag 0 (PCMCI+).

    Parameters
    ----------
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

    Returns
    -------
    OrientedLinks
        The links' strengths, p-values and `marks`, at [cause, effect, lag].

    Raises
    ------
    InputError
        If values are missing and `missing` is "error", a time has several rows, or the series are
        too short for the lags.

    References
    ----------
    tigramite's ``run_pcmciplus``. Runge (2020).

    Examples
    --------
    >>> rain, noise = np.random.default_rng(0).normal(size=(2, 300))
    >>> table = pd.DataFrame({"rain": rain, "river": np.roll(rain, 1) + noise})
    >>> "rain" in pcmci_plus(table, tau_max=2).graph.parents("river")
    True
    """
    check_choice("contemp_collider_rule", contemp_collider_rule, get_args(ColliderRule))
    check_choice("fdr_method", fdr_method, _FDR_METHODS)
    of_effect, of_cause = _limit("max_conds_py", max_conds_py), _limit("max_conds_px", max_conds_px)
    of_lagged = _limit("max_conds_px_lagged", max_conds_px_lagged)
    problem = problem_in(locals())
    limits = of_effect, of_cause, of_cause if of_lagged is None else of_lagged
    most = most_conditions(max_conds_dim, problem.test.window)
    rules = contemp_collider_rule, conflict_resolution
    results = [
        search_plus(problem, alpha, most, limits, reset_lagged_links, rules, fdr_method)
        for alpha in checked_levels(pc_alpha, _USUAL_PLUS_ALPHAS, problem.test)
    ]
    return results[0] if len(results) == 1 else min(results, key=partial(aic_of, problem.test))


@documented(SERIES)
def lagged_parents(
    data: Tables,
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

    Returns
    -------
    dict
        For each series, its candidates as (series, lag).

    Raises
    ------
    InputError
        If values are missing and `missing` is "error", a time has several rows, or the series are
        too short for the lags.

    References
    ----------
    tigramite's ``run_pc_stable``. Runge, Nowack, Kretschmer, Flaxman and Sejdinovic (2019).

    Examples
    --------
    >>> rain, noise = np.random.default_rng(0).normal(size=(2, 300))
    >>> table = pd.DataFrame({"rain": rain, "river": np.roll(rain, 1) + noise})
    >>> lagged_parents(table, tau_max=2)["river"][0]
    Lagged(series='rain', lag=1)
    """
    # This stage never tests lag 0, but the assumptions may speak of it.
    problem = problem_of(
        data, 0 if tau_min == 1 and tau_max else tau_min, tau_max, missing, test, **options
    )
    return labelled(first_stage(problem, pc_alpha, max_conds_dim), problem.test.window)


@documented(SERIES)
def mci(
    data: Tables,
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

    Parameters
    ----------
    parents
        Maps a series to (series, lag) pairs, strongest first, with lags from 1 to `tau_max`.

    Returns
    -------
    LaggedLinks
        The strength and p-value of every link, at [cause, effect, lag], and the `graph` of the
        significant ones.

    Raises
    ------
    InputError
        If values are missing and `missing` is "error", a time has several rows, or the series are
        too short for the lags.

    References
    ----------
    tigramite's ``run_mci``. Runge, Nowack, Kretschmer, Flaxman and Sejdinovic (2019).

    Examples
    --------
    >>> rain, noise = np.random.default_rng(0).normal(size=(2, 300))
    >>> table = pd.DataFrame({"rain": rain, "river": np.roll(rain, 1) + noise})
    >>> "rain" in mci(table, lagged_parents(table)).graph.parents("river")
    True
    """
    _check_decision(alpha_level, fdr_method)
    most = _limit("max_conds_px", max_conds_px), _limit("max_conds_py", max_conds_py)
    problem = problem_of(data, tau_min, tau_max, missing, test, **options)
    columns = _columns(parents, problem.test.window)
    return second_stage("MCI", problem, columns, alpha_level, fdr_method, *most)


@documented(SERIES)
def lagged_correlation(
    data: Tables,
    tau_max: int = 1,
    *,
    tau_min: int = 0,
    alpha_level: float = 0.05,
    fdr_method: str = "none",
    test: LinkTestChoice = None,
    missing: Missing = "error",
    **options: Any,
) -> LaggedLinks:
    """Test every lagged pair with no conditions: a baseline, which also links indirect causes.

    Returns
    -------
    LaggedLinks
        The strength and p-value of every pair, at [cause, effect, lag].

    Raises
    ------
    InputError
        If values are missing and `missing` is "error", or the series are too short for the lags.

    References
    ----------
    tigramite's ``get_lagged_dependencies``.

    Examples
    --------
    >>> rain, noise = np.random.default_rng(0).normal(size=(2, 300))
    >>> table = pd.DataFrame({"rain": rain, "river": np.roll(rain, 1) + noise})
    >>> "rain" in lagged_correlation(table).graph.parents("river")
    True
    """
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
