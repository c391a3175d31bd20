"""Testing every set of predictors for invariance, and what the accepted sets have in common."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

import numpy as np

from ..errors import InputError, check_choice, check_count, check_level, check_number
from ..progress import progress
from . import residual_tests, selection
from .moment_tests import correlation_test, exact_test, normal_test
from .normality import robust_if_needed
from .problem import Problem
from .regression import Fits, fit_linear, refuse_dependent_columns, residuals_of
from .residual_tests import TwoSampleTest
from .robust_test import robust_test
from .screening import screened
from .selection import SELECTIONS, Selection
from .subsets import EMPTY_SET, MOST_MEMBERS, batches, count_subsets
from .tally import Search, Tally

if TYPE_CHECKING:
    from ..rng.stream import RRandom, Seed

TestName: TypeAlias = Literal[
    "normal", "correlation", "ranks", "ks", "exact", "robust", "nonlinear"
]
TESTS = get_args(TestName)

MOST_SUBSETS = 2**26
# By default, all subsets of this many predictors are tested, given this many rows for each.
ALL_SUBSETS_UP_TO, _ROWS_PER_PREDICTOR = 16, 2
LIMIT_IN_R = 8
# Batches stay in the cache, and end soon enough for Ctrl-C.
_BATCH_SETS, _BATCH_CELLS = 4096, 2**19
_SECONDS_A_SET = 2e-6


class TooManySubsets(InputError):
    """The search is past its limit, whatever the rows."""


@dataclass
class Options:
    """ICP's options, checked on entry. `icp` documents them."""

    alpha: float
    test: TestName | TwoSampleTest | None = None
    selection: Selection | None = None
    max_no_variables: int | None = None
    max_no_variables_simult: int | None = None
    max_no_obs: int = 200
    stop_if_empty: bool = False
    gof: float | None = None
    rng: "Seed" = None
    like_r: bool = False
    # With `like_r` and no `selection`, all subsets of up to this many columns are tested.
    all_subsets_like_r: int = LIMIT_IN_R

    def __post_init__(self) -> None:
        self.alpha = check_level("alpha", self.alpha)
        if self.gof is not None:
            check_number("gof", self.gof, 0, 1)
        if self.selection is not None:
            check_choice("selection", self.selection, SELECTIONS)
        for name in ("max_no_variables", "max_no_variables_simult"):
            if getattr(self, name) is not None:
                setattr(self, name, check_count(name, getattr(self, name), 1))
        self.max_no_obs = check_count("max_no_obs", self.max_no_obs, 1)
        if self.test is None:
            self.test = "normal" if self.like_r else None
        elif not callable(self.test):
            check_choice("test", self.test, TESTS)
        elif residual_tests.ask(self.test, np.arange(1.5, 11), np.arange(1.0, 11)) > 1:
            raise InputError("test must return a p-value between 0 and 1")

    @property
    def model_level(self) -> float:
        return max(0.01, self.alpha) if self.gof is None else self.gof

    @cached_property
    def stream(self) -> "RRandom":
        from ..rng.stream import as_stream

        return as_stream(self.rng)

    def draw(self, count: int, size: int) -> np.ndarray:
        return self.stream.positions(count, size)


def search(
    problem: Problem, options: Options, columns: int | None = None, in_full: bool = False
) -> Search:
    """Run ICP. `columns` counts the predictors before factors were expanded."""
    method = options.selection
    if method is None and options.like_r:
        method = "all" if (columns or problem.width) <= options.all_subsets_like_r else "boosting"
    limit = options.max_no_variables_simult or (LIMIT_IN_R if method else problem.width)
    lists_empty = method in ("all", None)
    # The random stream is used in R's order: the empty set, the selection, then the sets.
    empty_pvalue = None
    if not (lists_empty and _draws_nothing(problem, options)) or options.stop_if_empty:
        bare = problem.select([])
        empty_pvalue = _tester(bare, options)(fit(bare, EMPTY_SET), 0.0)
    used, is_complete = _select(problem, method, options)
    chosen = problem.select(used)
    empty = Fits(EMPTY_SET, *np.zeros((2, 1, len(used))))
    report = partial(
        Search,
        problem,
        used,
        model_level=options.model_level,
        like_r=options.like_r,
        is_complete=is_complete,
    )
    tally = Tally(chosen, options.alpha, in_full)
    if empty_pvalue is not None:
        tally.add(empty, empty_pvalue, listed=False)
    if options.stop_if_empty and tally.accepts_any:
        tally.best_without[:] = 1
        return report(tally)
    sizes = range(
        int(not lists_empty), (len(used) if method == "all" else min(len(used), limit)) + 1
    )
    by_rows = problem.binary or options.test not in (
        None,
        "normal",
        "correlation",
        "exact",
        "robust",
    )
    cells = problem.size if by_rows else len(problem.environments)
    advice = "use selection='boosting', with a smaller max_no_variables or max_no_variables_simult"
    sets = partial(planned_batches, len(used), sizes, cells, advice)
    if options.test is None and not problem.binary:
        robust, level = (
            Tally(chosen, options.alpha, in_full),
            min(options.alpha, options.model_level),
        )
        if not lists_empty:
            robust.add(empty, robust_test(chosen, empty).pvalues, listed=False)
        if robust_if_needed(robust, sets(), partial(fit, chosen), level, sizes[-1]):
            return report(robust, departs=True)
    test = _tester(chosen, options)
    for masks in sets():
        # A nonlinear model has no coefficients.
        is_linear = options.test != "nonlinear"
        fits = fit(chosen, masks) if is_linear else without_coefficients(chosen, masks)
        if not by_rows and _draws_nothing(problem, options):
            fits = tally.undecided(fits)
        tally.add(fits, test(fits, tally.floor))
    return report(tally)


def default_predictors(problem: Problem, most: int | None) -> tuple[list[int], bool]:
    """All of them, or those that screening keeps; and whether they hold all that matter."""
    affordable = max(min(ALL_SUBSETS_UP_TO, problem.size // _ROWS_PER_PREDICTOR), LIMIT_IN_R)
    return screened(problem, most or affordable)


def planned_batches(
    width: int, sizes: range, cells_per_set: int, advice: str
) -> Iterator[np.ndarray]:
    """The sets to test, unless there are too many; `advice` says how to have fewer."""
    if width > MOST_MEMBERS or count_subsets(width, sizes) > MOST_SUBSETS:
        raise TooManySubsets(
            f"{width} predictors give too many subsets: the limits are {MOST_SUBSETS:,} subsets "
            f"and {MOST_MEMBERS} predictors; {advice}"
        )
    return _shown(batches(width, sizes, batch_size(cells_per_set)), count_subsets(width, sizes))


def _shown(planned: Iterator[np.ndarray], count: int) -> Iterator[np.ndarray]:
    with progress("Testing sets of predictors", count, "sets", count * _SECONDS_A_SET) as done:
        for masks in planned:
            yield masks
            done[0] += len(masks)


def batch_size(cells_per_set: int) -> int:
    return min(_BATCH_SETS, _BATCH_CELLS // cells_per_set + 2)


def fit(problem: Problem, masks: np.ndarray) -> Fits:
    if not problem.binary:
        return fit_linear(problem, masks)
    from .logistic import fit_logistic

    return fit_logistic(problem, masks)


def _draws_nothing(problem: Problem, options: Options) -> bool:
    if problem.binary:
        return options.test in (None, "normal", "nonlinear")
    return options.test != "exact" and not callable(options.test)


def without_coefficients(problem: Problem, masks: np.ndarray) -> Fits:
    return Fits(masks, *np.full((2, len(masks), problem.width), np.nan))


def _select(problem: Problem, method: Selection | None, options: Options) -> tuple[list[int], bool]:
    if method is None:
        used, is_complete = default_predictors(problem, options.max_no_variables)
        if options.test == "nonlinear" and len(used) < problem.width:
            raise TooManySubsets(
                f"{problem.width} predictors are too many for the nonlinear test, since screening "
                "sees only straight lines; leave some out, or name a selection"
            )
        return used, is_complete
    most = options.max_no_variables or LIMIT_IN_R
    if method == "all" or problem.width <= most:
        return list(range(problem.width)), True
    if method == "stability":
        return selection.by_stability(problem, most, options.draw), True
    return (selection.by_lasso if method == "lasso" else selection.by_boosting)(problem, most), True


def _tester(problem: Problem, options: Options) -> Callable[[Fits, float], np.ndarray]:
    """The function from fits and a `Tally.floor` to p-values."""
    if options.test != "nonlinear":
        return partial(_test, problem, options)
    from .nonlinear import nonlinear_test

    if problem.size > problem.width + 1:
        refuse_dependent_columns(problem)
    test = nonlinear_test(problem)
    return lambda fits, floor: test(fits.masks)


def _test(problem: Problem, options: Options, fits: Fits, floor: float) -> np.ndarray:
    test, groups = options.test or "normal", problem.environments
    if not problem.binary:
        if test == "normal":
            return normal_test(problem, fits, floor)
        if test == "robust":
            return robust_test(problem, fits).pvalues
        if test == "correlation":
            return correlation_test(problem, fits)
        if test == "exact":
            return exact_test(problem, fits, options.max_no_obs, options.draw)
    residuals = residuals_of(problem, fits)
    if callable(test):
        pvalues = residual_tests.custom_test(residuals, groups, test)
    elif test == "normal":
        pvalues = residual_tests.welch_test(residuals, groups)
    elif problem.binary:
        pvalues = residual_tests.bootstrap_test(residuals, groups, options.stream.state)
    elif test == "ks":
        pvalues = residual_tests.ks_test(residuals, groups)
    else:
        pvalues = residual_tests.rank_test(residuals, groups)
    return (len(groups) - 1) * pvalues.min(axis=1)
