"""What the tested sets of predictors show."""

from dataclasses import dataclass, field

import numpy as np
from scipy import special

from .problem import Problem
from .regression import Fits
from .subsets import largest_omitting

DEPARTS = "the robust test is used, as the residuals are skewed or heavy-tailed"
INCOMPLETE = (
    "More predictors matter than were tested, so a cause may be false; raise max_no_variables"
)


@dataclass
class Tally:
    """What the sets tested so far show about the predictors of `problem`.

    The intervals and the lists of accepted sets are kept only `in_full`; a graph needs neither.
    """

    problem: Problem
    alpha: float
    in_full: bool = False
    best_pvalue: float = 0.0
    best_mask: int = 0
    accepted: list[np.ndarray] = field(default_factory=list)
    accepted_pvalues: list[np.ndarray] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.best_without = np.zeros(self.problem.width)
        self.lower, self.upper = np.full((2, self.problem.width), [[np.inf], [-np.inf]])

    @property
    def accepts_any(self) -> bool:
        return self.best_pvalue > self.alpha

    @property
    def floor(self) -> float:
        """Under this level, a set's p-value matters only if it is the best without a variable."""
        return self.alpha if self.in_full else np.inf

    def undecided(self, fits: Fits) -> Fits:
        """The sets that can still change the tally. P-values are capped, so 1 cannot be beaten."""
        if self.in_full or self.best_pvalue < 1:
            return fits
        beatable = sum(1 << j for j in np.flatnonzero(self.best_without < 1).tolist())
        return fits.only(~fits.masks & beatable != 0)

    def add(self, fits: Fits, pvalues: np.ndarray, listed: bool = True) -> None:
        pvalues = np.minimum(pvalues, 1)
        largest = largest_omitting(fits.masks, pvalues, self.problem.width)
        np.maximum(self.best_without, largest[:-1], out=self.best_without)
        if largest[-1] > self.best_pvalue:
            self.best_pvalue, self.best_mask = float(largest[-1]), int(fits.masks[pvalues.argmax()])
        if largest[-1] <= self.floor:
            return
        passed = pvalues > self.alpha
        centres = fits.coefficients[passed]
        margins = -special.ndtri(self.alpha / 4) * np.sqrt(fits.variances[passed])
        np.minimum(self.lower, (centres - margins).min(axis=0), out=self.lower)
        np.maximum(self.upper, (centres + margins).max(axis=0), out=self.upper)
        if listed:
            self.accepted.append(fits.masks[passed])
            self.accepted_pvalues.append(pvalues[passed])


@dataclass(frozen=True, eq=False)
class Search:
    """The tally over the `used` predictors of a problem, read in terms of all of them.

    `like_r`, the others count as tested. The search `departs` if it gave up the normal test, and
    `is_complete` unless screening had to leave out predictors that matter.
    """

    problem: Problem
    used: list[int]
    tally: Tally
    model_level: float
    like_r: bool = False
    departs: bool = False
    is_complete: bool = True
    unidentified: int = 0

    @property
    def rejected(self) -> bool:
        return self.tally.best_pvalue <= self.model_level

    @property
    def has_intervals(self) -> bool:
        return not self.rejected and self.tally.accepts_any

    @property
    def found(self) -> np.ndarray:
        """True for the predictors that are in every accepted set."""
        return (self.pvalues <= self.tally.alpha) & self.has_intervals

    @property
    def pvalues(self) -> np.ndarray:
        return self.spread(1.0 if self.rejected else self.tally.best_without, 1.0)

    def spread(self, values: np.ndarray | float, fill: float) -> np.ndarray:
        full = np.full(self.problem.width, fill if self.like_r else np.nan)
        full[self.used] = values
        return full
