"""ICP with hidden confounders, for environments that add to the noise of the predictors."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from ..docstrings import documented
from ..errors import InputError, check_level
from ..glossaries import CAUSES, INVARIANCE
from ..inputs import (
    PerRow,
    Table,
)
from ..options import checked
from ..parallel import one_thread
from .effects import CausalEffects
from .hidden_estimators import estimate_by_moments, estimate_like_r
from .problem import as_problem, split_off
from .regression import refuse_dependent_columns

if TYPE_CHECKING:
    import pandas as pd


@documented(CAUSES)
@dataclass(frozen=True, eq=False, repr=False)
class HiddenICPResult(CausalEffects):
    """Causal coefficients under hidden confounding, with their intervals and p-values.

    Attributes
    ----------
    parents
        The predictors with a p-value under `alpha`, after Holm's correction for their number unless
        `like_r`.
    model_rejected
        Whether `model_pvalue` is under 0.01 or, for R's estimator, two environments' intervals are
        disjoint. There are then no parents, and the intervals say nothing.
    model_pvalue
        The test that one set of coefficients fits all environments. R's estimator has none.
    """

    model_pvalue: float | None
    _coefficients: np.ndarray

    @cached_property
    def coefficients(self) -> pd.Series:
        """Each predictor's estimated effect."""
        return self._series(self._coefficients, "coefficient")

    def findings(self) -> list[str]:
        notes = [] if self.model_pvalue is None else [f"Model fit: p-value {self.model_pvalue:.3g}"]
        if self.model_rejected:
            notes.append("The model is rejected: no coefficients fit all the environments.")
        return self._summary("Invariant causal regression with hidden variables", *notes)


@documented(INVARIANCE)
@checked
@one_thread()
def hidden_icp(
    X: Table,
    y: PerRow,
    environments: PerRow,
    alpha: float = 0.1,
    *,
    intercept: bool | None = None,
    like_r: bool = False,
) -> HiddenICPResult:
    """Estimate the causal effects of the columns of `X` on `y`, allowing for hidden confounders.

    The environments must shift or rescale every predictor and leave the equation of `y` alone.

    Parameters
    ----------
    alpha
        The level of the tests and intervals.
    intercept
        With `like_r`, whether to fit an intercept. The default estimator always has one.
    like_r
        Use R's estimator, which depends on where a column's zero lies.

    Returns
    -------
    HiddenICPResult
        Each predictor's coefficient, interval and p-value. `parents` are the significant ones.

    Raises
    ------
    InputError
        If `X`, `y` and `environments` do not fit together, or `intercept` is given without
        `like_r`.

    References
    ----------
    ``InvariantCausalPrediction::hiddenICP``. Peters, Bühlmann and Meinshausen (2016).

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 600))
    >>> site = np.repeat([0, 1], 300)
    >>> table = pd.DataFrame({"x": x + 2 * site, "y": x + 2 * site + noise, "site": site})
    >>> hidden_icp(table, "y", "site").parents
    ('x',)
    """
    alpha = check_level("alpha", alpha)
    if intercept is not None and not like_r:
        raise InputError("intercept is an option of like_r=True; the default always has one")
    X, y = split_off(X, y, "y")
    X, environments = split_off(X, environments, "environments")
    problem = as_problem(X, y, environments, classify=False)
    if like_r:
        refuse_dependent_columns(problem)
        estimate = estimate_like_r(problem, alpha, bool(intercept))
    else:
        estimate = estimate_by_moments(problem, alpha)
    return HiddenICPResult(
        problem.labels,
        problem.target,
        alpha,
        tuple(compress(problem.labels, estimate.found)),
        estimate.rejected,
        estimate.pvalues,
        estimate.bounds,
        estimate.model_pvalue,
        estimate.coefficients,
    )
