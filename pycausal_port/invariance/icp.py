"""Invariant causal prediction (Peters, Bühlmann and Meinshausen 2016).

Regressed on its direct causes, a target has the same residual distribution in every environment
that does not intervene on it. So test each set of predictors for that: with probability 1 - alpha,
the variables that are in every accepted set are causes.
"""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from ..data import is_frame
from ..docstrings import documented
from ..errors import InputError
from ..glossaries import CAUSES, INVARIANCE
from ..inputs import (
    PerRow,
    Table,
    Variables,
)
from ..labels import Labels, positions
from ..options import checked
from ..parallel import one_thread
from .effects import CausalEffects, with_maximin
from .problem import as_problem, split_off
from .regression import Fits, residuals_of
from .residual_tests import TwoSampleTest
from .search import LIMIT_IN_R, Options, TestName, batch_size, fit, search, without_coefficients
from .selection import Selection
from .subsets import members_of, membership
from .tally import DEPARTS, INCOMPLETE, Search

if TYPE_CHECKING:
    import pandas as pd

    from ..rng.stream import Seed


@documented(CAUSES)
@dataclass(frozen=True, eq=False, repr=False)
class ICPResult(CausalEffects):
    """The causes that ICP found, with an interval and a p-value for each predictor.

    Attributes
    ----------
    parents
        The predictors that are in every accepted set.
    model_rejected
        Whether `best_model` does not exceed `gof`. There are then no intervals.
    best_model
        The largest p-value of any set.
    gof
        The level at which the model is rejected.
    used_variables
        The predictors that were selected. The others' p-values and intervals are NaN, or with
        `like_r` 1 and [0, 0].
    binary
        Whether the target was fitted by logistic regression.
    test
        The test that was used; "custom" for a function.
    """

    best_model: float
    gof: float
    used_variables: Labels
    binary: bool
    test: str
    _unlike_r: tuple[str, ...]
    _search: Search

    @cached_property
    def accepted_sets(self) -> tuple[Labels, ...]:
        """In order of size. As in R, a `selection` other than "all" does not list the empty set."""
        return tuple(members_of(mask, self.used_variables) for mask in self._masks.tolist())

    @cached_property
    def accepted_pvalues(self) -> np.ndarray:
        """The p-value of each accepted set."""
        return np.concatenate([np.empty(0), *self._search.tally.accepted_pvalues])

    @cached_property
    def accepted_coefficients(self) -> pd.DataFrame:
        """A row per accepted set, with NaN for the predictors that it lacks."""
        return self._per_set(self._fits.coefficients)

    @cached_property
    def accepted_standard_errors(self) -> pd.DataFrame:
        """The standard errors of the coefficients in each accepted set."""
        return self._per_set(np.sqrt(self._fits.variances))

    def residuals(self, subset: Variables | None = None) -> pd.DataFrame:
        """The `environment`, `fitted` value and `residual` of each row, given these predictors.

        The default is the set with the largest p-value.
        """
        import pandas as pd

        if self.test == "nonlinear":
            raise InputError("the nonlinear test fits no single model, so it has no residuals")
        if subset is None:
            subset = members_of(self._search.tally.best_mask, self.used_variables)
        problem = self._search.problem.select(positions(self.labels, subset, "subset"))
        residuals = residuals_of(problem, fit(problem, np.array([2**problem.width - 1])))[0]
        groups = problem.environments
        rows = np.concatenate(groups.rows)
        columns = {
            "environment": pd.Index(groups.names).repeat([len(part) for part in groups.rows]),
            "fitted": (problem.columns[-1] - residuals)[rows],
            "residual": residuals[rows],
        }
        return pd.DataFrame(columns, rows).sort_index(kind="stable")

    @cached_property
    def _masks(self) -> np.ndarray:
        return np.concatenate([np.empty(0, np.int64), *self._search.tally.accepted])

    @cached_property
    def _fits(self) -> Fits:
        problem, masks = self._search.tally.problem, self._masks
        if self.test == "nonlinear":
            return without_coefficients(problem, masks)
        parts = np.array_split(masks, len(masks) // batch_size(problem.size) + 1)
        fitted = (fit(problem, part)[:3] for part in parts)
        return Fits(*map(np.concatenate, zip(*fitted, strict=True)))

    def _per_set(self, values: np.ndarray) -> pd.DataFrame:
        import pandas as pd

        table = np.full((len(values), len(self.labels)), np.nan)
        present = membership(self._masks, len(self.used_variables))
        table[:, self._search.used] = np.where(present, values, np.nan)
        return pd.DataFrame(table, columns=list(self.labels))

    def findings(self) -> list[str]:
        title = f"Invariant causal {'classification' if self.binary else 'regression'}"
        title += " (nonlinear)" * (self.test == "nonlinear")
        best = f"best p-value {self.best_model:.3g}"
        notes = [f"Unlike R's default (like_r=True), {' and '.join(self._unlike_r)}."]
        notes = notes * bool(self._unlike_r) + [f"{INCOMPLETE}."] * (not self._search.is_complete)
        is_curved = self.test == "nonlinear"
        if self.model_rejected:
            curves = "A" if is_curved else "Effects may be nonlinear (see test='nonlinear'), a"
            return self._summary(
                title,
                f"The model is rejected at level {self.gof:g}: no set is invariant ({best}).",
                f"{curves} variable may be hidden (see hidden_icp),",
                "or an environment may act on the target (see icp_graph's pairs).",
                *notes,
            )
        count = f"Accepted sets: {len(self._masks)}"
        if self._search.has_intervals and not len(self._masks):
            count = "The empty set is accepted"
        return self._summary(title, f"{count} ({best})", *notes, without_intervals=is_curved)


@documented(INVARIANCE)
@checked
@one_thread()
def icp(
    X: Table,
    y: PerRow,
    environments: PerRow,
    alpha: float = 0.01,
    test: TestName | TwoSampleTest | None = None,
    selection: Selection | None = None,
    *,
    max_no_variables: int | None = None,
    max_no_variables_simult: int | None = None,
    max_no_obs: int = 200,
    stop_if_empty: bool = False,
    gof: float | None = None,
    rng: Seed = None,
    like_r: bool = False,
) -> ICPResult:
    """Find the direct causes of `y` among the columns of `X` by invariant causal prediction.

    No environment may act on `y` directly. A `y` with two values is fitted by logistic regression.

    Parameters
    ----------
    alpha
        Bounds the chance of a false cause. The intervals cover with probability 1 - alpha.
    test
        "normal", "robust", "nonlinear", "correlation", "ranks", "ks", "exact", or a function from
        two samples of residuals to a p-value. By default it is "normal", or "robust" if the
        residuals are skewed or heavy-tailed.
    selection
        "all", or pick predictors by "boosting", "lasso" or "stability". By default all subsets of
        up to `max_no_variables` predictors are tested, and more are screened down to that many.
    max_no_variables
        The most predictors to keep: by default 16, or 8 where `selection` picks them.
    max_no_variables_simult
        The largest set to test where `selection` picks the predictors; by default 8.
    max_no_obs
        The rows that the "exact" test samples from larger environments.
    stop_if_empty
        Skip the search if the empty set is accepted.
    gof
        The model is rejected if no set's p-value exceeds this; by default the larger of 0.01 and
        `alpha`.
    rng
        A seed, an `RRandom` or a NumPy `Generator`, for the options that draw.
    like_r
        Restore R's defaults: the normal test, boosting above 8 columns, and a p-value of 1 and the
        interval [0, 0] for a predictor that was not tested.

    Returns
    -------
    ICPResult
        `parents` are the causes found. Each predictor has an interval and a p-value.

    Raises
    ------
    InputError
        If `X`, `y` and `environments` do not fit together, or an option is out of range.

    References
    ----------
    ``InvariantCausalPrediction::ICP``. Peters, Bühlmann and Meinshausen (2016).

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 600))
    >>> site = np.repeat([0, 1], 300)
    >>> table = pd.DataFrame({"x": x + 2 * site, "y": x + 2 * site + noise, "site": site})
    >>> icp(table, "y", "site").parents
    ('x',)
    """
    limits = max_no_variables, max_no_variables_simult, max_no_obs
    options = Options(alpha, test, selection, *limits, stop_if_empty, gof, rng, like_r)
    X, y = split_off(X, y, "y")
    X, environments = split_off(X, environments, "environments")
    problem = as_problem(X, y, environments, classify=True)
    if problem.binary and getattr(y, "dtype", np.asarray(y).dtype).kind in "fiu":
        warnings.warn("y has only two values, so it is fitted by logistic regression", stacklevel=4)
    columns = X.shape[1] if is_frame(X) else problem.width
    found = search(problem, options, columns, in_full=True)
    unlike_r = [DEPARTS] * found.departs
    if not like_r and selection is None and columns > LIMIT_IN_R:
        is_whole = len(found.used) == problem.width
        unlike_r.append("all predictors are tested" if is_whole else "screening replaces boosting")
    tally, bounds = found.tally, None
    if found.has_intervals and test != "nonlinear":
        bounds = with_maximin(found.spread(tally.lower, 0.0), found.spread(tally.upper, 0.0))
    return ICPResult(
        problem.labels,
        problem.target,
        options.alpha,
        tuple(compress(problem.labels, found.found)),
        found.rejected,
        found.pvalues,
        bounds,
        tally.best_pvalue,
        options.model_level,
        tally.problem.labels,
        problem.binary,
        "custom" if callable(test) else test or ("robust" if found.departs else "normal"),
        tuple(unlike_r),
        found,
    )
