"""PCMCI, its stages alone, PCMCI+ and lagged correlation. Names and defaults are tigramite's."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, cast, get_args

import numpy as np

from ..errors import InputError, check_choice, check_count, check_level, check_number
from ..independence.missing import Missing
from ..labels import Label, position
from .assumptions import Assumptions, assumptions_of
from .directions import ColliderRule, one_dag, orient
from .link_tests import LinkTest, LinkTestChoice, PartialCorrelation, link_test
from .results import LaggedLinks, OrientedLinks, Parents
from .same_time import Skeleton
from .stages import (
    MomentaryTest,
    keep_weaker_direction,
    momentary_tests,
    select_parents,
    select_parents_by_aic,
)
from .window import NO_COLUMN, Window

_USUAL_PC_ALPHAS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
_USUAL_PLUS_ALPHAS = (0.001, 0.005, 0.01, 0.025, 0.05)
_FDR_METHODS = ("none", "fdr_bh", "fdr_all")
_KNOWLEDGE = ("tiers", "forbidden", "required", "link_assumptions")


class _Problem(NamedTuple):
    """`measured` are the required links whose strengths the result still reports."""

    test: LinkTest
    known: Assumptions
    measured: np.ndarray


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
    mask: Any = None,
    mask_type: str = "y",
    remove_levels: bool = True,
    detrend: bool = False,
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
        Each a column's name or a value per row: dates, times or step numbers; people or runs; and
        the days of a diary. No lag reaches across two subjects or days. An index, or an obvious
        column, is used without being named; ``subject=False`` says that there is none. Steps
        without a row are gaps.
    step, time_format
        The length of a step, such as "3h", "month" or "row", and the dates' spelling for
        `strptime`, where the data leaves them open.
    mask, mask_type
        True for the rows or cells to leave out, or the name of such a column; and where that
        holds: for a test's effect ("y"), cause ("x"), conditions ("z"), or several, as in "xyz".
    remove_levels, detrend, season
        What is taken out of every series: each subject's own level, a cubic trend, and a season of
        this many steps, or several.
    tiers, forbidden, required
        Groups of series, of which none acts on an earlier one; and lists of (cause, effect, lag).
        Without a lag, a link is forbidden at every lag, and required at its strongest.
    link_assumptions
        The possible links in tigramite's form: ``{effect: {(cause, -lag): "-?>"}}``.
    """
    _check_decision(alpha_level, fdr_method)
    most = _limit("max_conds_px", max_conds_px), _limit("max_conds_py", max_conds_py)
    problem = _problem(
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
    parents = _first_stage(problem, pc_alpha, max_conds_dim)
    return _second_stage("PCMCI", problem, parents, alpha_level, fdr_method, *most)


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
    mask: Any = None,
    mask_type: str = "y",
    remove_levels: bool = True,
    detrend: bool = False,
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
    problem = _problem(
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
    most = _most_conditions(max_conds_dim, problem.test.window)
    rules = contemp_collider_rule, conflict_resolution
    results = [
        _plus(problem, alpha, most, limits, reset_lagged_links, rules, fdr_method)
        for alpha in _levels(pc_alpha, _USUAL_PLUS_ALPHAS, problem.test)
    ]
    return results[0] if len(results) == 1 else min(results, key=partial(_aic, problem.test))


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
    problem = _problem(
        data, 0 if tau_min == 1 and tau_max else tau_min, tau_max, missing, test, **options
    )
    return _labelled(_first_stage(problem, pc_alpha, max_conds_dim), problem.test.window)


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
    problem = _problem(data, tau_min, tau_max, missing, test, **options)
    columns = _columns(parents, problem.test.window)
    return _second_stage("MCI", problem, columns, alpha_level, fdr_method, *most)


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
    problem = _problem(data, tau_min, tau_max, missing, test, **options)
    no_parents = _columns({}, problem.test.window)
    return _second_stage("Lagged correlation", problem, no_parents, alpha_level, fdr_method)


def _problem(
    data: Any, tau_min: int, tau_max: int, missing: Missing, test: LinkTestChoice, **options: Any
) -> _Problem:
    knowledge = {name: options.pop(name, None) for name in _KNOWLEDGE}
    window = Window(data, tau_min, tau_max, missing, **options)
    tester = link_test(window, test)

    def strength(columns: np.ndarray, effect: int) -> np.ndarray:
        memory = effect + window.n_series if window.tau_max else NO_COLUMN
        given = np.where(columns == memory, NO_COLUMN, memory)[:, None]
        return np.abs(tester(columns, np.full(len(columns), effect), given)[0])

    known = assumptions_of(window, strength, **knowledge)
    tester.required = known.required if known.required.any() else None
    # For the links that it is given, tigramite reports a strength of 1 and a p-value of 0.
    measured = known.required & known.possible & (knowledge["link_assumptions"] is None)
    return _Problem(tester, known, measured)


def _levels(pc_alpha: Any, usual: Sequence[float], test: LinkTest) -> list[float]:
    levels = np.ravel(usual if pc_alpha is None else pc_alpha).tolist()
    alphas = [check_number("pc_alpha", level, 0, 1) for level in levels]
    if not alphas:
        raise InputError("pc_alpha must hold at least one level")
    if len(alphas) > 1 and not isinstance(test, PartialCorrelation):
        raise InputError(
            "pc_alpha: a choice among levels rests on a linear model, so it needs the default "
            "test and series of numbers; give one level"
        )
    return alphas


def _first_stage(problem: _Problem, pc_alpha: Any, max_conds_dim: int | None) -> np.ndarray:
    test, possible = problem.test, problem.known.possible
    most = _most_conditions(max_conds_dim, test.window)
    alphas = _levels(pc_alpha, _USUAL_PC_ALPHAS, test)
    if len(alphas) == 1:
        return select_parents(test, possible, alphas[0], most)
    return select_parents_by_aic(cast(PartialCorrelation, test), possible, alphas, most)


def _second_stage(
    method: str,
    problem: _Problem,
    parents: np.ndarray,
    alpha_level: float,
    fdr_method: str,
    most_of_cause: int | None = None,
    most_of_effect: int | None = None,
) -> LaggedLinks:
    momentary = MomentaryTest(problem.test, parents, most_of_effect, most_of_cause, most_of_cause)
    values, p_values = momentary_tests(momentary, problem.known)
    fields = _record(problem, momentary, parents, values, p_values, fdr_method)
    return LaggedLinks(method, alpha_level=float(alpha_level), **fields)


def _plus(
    problem: _Problem,
    alpha: float,
    most: int,
    limits: tuple[int | None, int | None, int | None],
    every_lag: bool,
    rules: tuple[ColliderRule, bool],
    fdr_method: str,
) -> OrientedLinks:
    test, known, window = problem.test, problem.known, problem.test.window
    answers = np.stack([np.zeros(known.possible.shape), np.ones(known.possible.shape)])
    parents = select_parents(test, known.possible, alpha, most, answers)
    candidates = known.either_way
    candidates[window.n_series :] &= every_lag
    effects, ranks = np.nonzero(parents != NO_COLUMN)
    candidates[parents[effects, ranks], effects] = True
    momentary = MomentaryTest(test, parents, *limits)
    skeleton = Skeleton(momentary, alpha, candidates)
    skeleton.thin(most)
    marks, ambiguous = orient(skeleton, *rules, known.one_way)

    answers[:, candidates] = skeleton.values[candidates], skeleton.p_values[candidates]
    # A link that was removed from its other end has a p-value, and no strength of its own.
    answers[0, np.isnan(answers[0]) & ~np.isnan(answers[1])] = 0
    values, p_values = map(window.by_lag, answers)
    keep_weaker_direction(values[:, :, 0], p_values[:, :, 0], known.one_way)
    labels, lagged = window.labels, window.lagged
    return OrientedLinks(
        "PCMCI+",
        alpha_level=alpha,
        marks=window.by_lag(marks),
        sepsets={
            (lagged(cause), labels[effect]): tuple(labels[z] for z in sorted(given))
            for (cause, effect), given in skeleton.sepsets.items()
            if given
        },
        ambiguous=tuple((lagged(x), labels[z], labels[y]) for x, z, y in ambiguous),
        **_record(problem, momentary, parents, values, p_values, fdr_method),
    )


def _aic(test: Any, result: OrientedLinks) -> float:
    """Summed over the series, in one of the graphs that the marks allow."""
    strongest_first = np.abs(result.values).sum(axis=(0, 2)).argsort()[::-1].tolist()
    arrows = one_dag(np.concatenate(result.marks.transpose(2, 0, 1)), strongest_first)
    return sum(test.aic(effect, np.flatnonzero(column)) for effect, column in enumerate(arrows.T))


def _record(
    problem: _Problem,
    momentary: MomentaryTest,
    parents: np.ndarray,
    values: np.ndarray,
    p_values: np.ndarray,
    fdr_method: str,
) -> dict[str, Any]:
    """What every result says of its search."""
    test, known, window = problem.test, problem.known, problem.test.window
    if problem.measured.any():
        columns, effects = np.nonzero(problem.measured)
        lags, causes = np.divmod(columns, window.n_series)
        found = test.measure(columns, effects, momentary.conditions(columns, effects))
        values[causes, effects, lags], p_values[causes, effects, lags] = found
        keep_weaker_direction(values[:, :, 0], p_values[:, :, 0], known.one_way)
    if fdr_method != "none":
        _adjust(p_values, window.by_lag(known.either_way), fdr_method == "fdr_all")
    return {
        "labels": window.labels,
        "values": values,
        "p_values": p_values,
        "parents": _labelled(parents, window),
        "tau_min": window.tau_min,
        "tau_max": window.tau_max,
        "n_rows": len(window.rows),
        "impossible": tuple(test.impossible),
        "one_way": known.one_way,
        "required": window.by_lag(known.required),
        "adjustments": window.notes,
        "test_name": test.name,
    }


def _adjust(p_values: np.ndarray, possible: np.ndarray, lag_zero_too: bool) -> None:
    from scipy.stats import false_discovery_control

    tested = possible & ~np.isnan(p_values)
    tested[:, :, 0] = now = np.triu(tested[:, :, 0]) & lag_zero_too
    # Nearly every series has a memory. Counted as discoveries, those would let false links in.
    own = np.eye(len(tested), dtype=bool)[:, :, None] & lag_zero_too
    for family in tested & own, tested & ~own:
        p_values[family] = false_discovery_control(p_values[family])
    p_values[:, :, 0].T[now] = p_values[:, :, 0][now]


def _check_decision(alpha_level: float, fdr_method: str) -> None:
    check_level("alpha_level", alpha_level)
    check_choice("fdr_method", fdr_method, _FDR_METHODS)


def _limit(name: str, value: int | None) -> int | None:
    return None if value is None else check_count(name, value)


def _most_conditions(max_conds_dim: int | None, window: Window) -> int:
    most = _limit("max_conds_dim", max_conds_dim)
    return window.table.shape[1] if most is None else most


def _labelled(parents: np.ndarray, window: Window) -> Parents:
    return {
        label: tuple(window.lagged(column) for column in row if column != NO_COLUMN)
        for label, row in zip(window.labels, parents.tolist(), strict=True)
    }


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
