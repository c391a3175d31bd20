"""The searches behind the public functions, from a checked problem to a result."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from ..errors import InputError, check_count, check_number
from ..independence.missing import Missing
from ..table.dataset import Timing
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
_KNOWLEDGE = ("tiers", "forbidden", "required", "link_assumptions")
_OPTIONS = (*Timing._fields, *(Window.__init__.__kwdefaults__ or ()), *_KNOWLEDGE)


class Problem(NamedTuple):
    """`measured` are the required links whose strengths the result still reports."""

    test: LinkTest
    known: Assumptions
    measured: np.ndarray


def problem_of(
    data: Any, tau_min: int, tau_max: int, missing: Missing, test: LinkTestChoice, **options: Any
) -> Problem:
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
    return Problem(tester, known, measured)


def problem_in(arguments: Mapping[str, Any]) -> Problem:
    """From all the arguments of a function that spells out every option of a problem."""
    names = ("data", "tau_min", "tau_max", "missing", "test", *_OPTIONS)
    return problem_of(**{name: arguments[name] for name in names})


def checked_levels(pc_alpha: Any, usual: Sequence[float], test: LinkTest) -> list[float]:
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


def first_stage(problem: Problem, pc_alpha: Any, max_conds_dim: int | None) -> np.ndarray:
    test, possible = problem.test, problem.known.possible
    most = most_conditions(max_conds_dim, test.window)
    alphas = checked_levels(pc_alpha, _USUAL_PC_ALPHAS, test)
    if len(alphas) == 1:
        return select_parents(test, possible, alphas[0], most)
    return select_parents_by_aic(cast(PartialCorrelation, test), possible, alphas, most)


def second_stage(
    method: str,
    problem: Problem,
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


def search_plus(
    problem: Problem,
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


def aic_of(test: Any, result: OrientedLinks) -> float:
    """Summed over the series, in one of the graphs that the marks allow."""
    strongest_first = np.abs(result.values).sum(axis=(0, 2)).argsort()[::-1].tolist()
    arrows = one_dag(np.concatenate(result.marks.transpose(2, 0, 1)), strongest_first)
    return sum(test.aic(effect, np.flatnonzero(column)) for effect, column in enumerate(arrows.T))


def _record(
    problem: Problem,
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
        "parents": labelled(parents, window),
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


def most_conditions(max_conds_dim: int | None, window: Window) -> int:
    if max_conds_dim is None:
        return window.table.shape[1]
    return check_count("max_conds_dim", max_conds_dim)


def labelled(parents: np.ndarray, window: Window) -> Parents:
    return {
        label: tuple(window.lagged(column) for column in row if column != NO_COLUMN)
        for label, row in zip(window.labels, parents.tolist(), strict=True)
    }
