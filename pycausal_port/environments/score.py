"""The score of a DAG on rows from several environments."""

import copy
from typing import Any, NamedTuple, Self

import numpy as np

from ..data import numeric_table
from ..errors import InputError, check_number
from ..labels import Label, position, positions
from ..linalg import as_correlations, dependence_error, dependent_columns, refuse_proportional
from ..score.base import Score
from ..score.gains import NOBODY, Gains
from ..score.regression import scatter_with
from ..score.table_score import usual_penalty
from ..table.dataset import Dataset
from .design import FLAT, Design, is_too_large
from .mechanism import (
    CURVES,
    CUT,
    FEWEST_ROWS,
    RESCALED,
    SAME,
    SHIFTED,
    STATES,
    WEAKENED,
    Fit,
    Mechanisms,
    fit,
    noise_of,
    toggles,
)
from .shape import WIDEST_STEP, Histogram, misfit, shape_gain

# A change that was announced costs this share of one that was not.
_LISTED_SHARE = 1 / 3
# Where no environment spares a variable, all count alike.
_LISTED_WEIGHT = 1e-6
# Without parents, a cut is only a rescaling.
_TIE = 1e-3
# Between these shares of changed equations, the cost of a shift falls from an edge's to nothing.
_COMMON, _EVERYWHERE = 0.15, 0.35
_RECENT_SCORES = 2**16


class Hidden(NamedTuple):
    """In each environment e, the regression of hidden variables h on others: the slopes at
    [variable, h, e], the intercepts at [h, e], and the residual covariance at [h, h, e].
    """

    slopes: np.ndarray
    levels: np.ndarray
    doubt: np.ndarray


class _Factor(NamedTuple):
    number: int


class EnvironmentScore(Score):
    """A variable scores the likelihood of its equation, less the cost of each change to it."""

    effort_share = 0.25
    hidden: Hidden | None = None

    def __init__(self, data: Dataset, design: Design, lambda_: float | None) -> None:
        values, labels = numeric_table(data, least_rows=3)
        super().__init__(labels)
        rows, count = values.shape
        _, codes, listed = design
        if is_too_large(count, len(listed.T)):
            raise InputError(
                f"data: {count:,} variables in {len(listed.T):,} environments are too many for "
                "this search; leave columns out, or use knockouts or gies"
            )
        self.lambda_ = check_number(
            "lambda_", usual_penalty(rows, count) if lambda_ is None else lambda_, 0
        )
        self.row_counts, sizes = np.full(count, rows), np.bincount(codes)
        values, order = values - values.mean(axis=0), np.argsort(codes, kind="stable")
        values, centred = values[order], design.centred(values, labels)[order]
        spread = centred.std(axis=0)
        # In units of the spread within environments, which no shift changes.
        values, centred = values / spread, centred / spread
        means, covariances = _moments(values, sizes)
        is_held = covariances.diagonal().T < FLAT**2
        pooled, within = (scatter_with(v.T @ v, rows, self.lambda_) for v in (values, centred))
        refuse_proportional(as_correlations(pooled.matrices[0]), labels)
        self._listed, self._shift = listed, self.lambda_
        self._values, self.observed = values, count
        steps = np.array([np.median(np.diff(np.unique(column))) for column in values.T])
        # The shape of a column with few values, or rounded this much, says nothing of its causes.
        self.shapeless = data.coarse | (steps > WIDEST_STEP)
        self.data = Mechanisms(
            sizes.astype(float),
            means,
            covariances,
            _costs(self.lambda_, sizes, listed),
            np.where(listed | is_held & (sizes > 1), _LISTED_WEIGHT, 1),
            within,
            pooled,
            np.zeros((0, 0)),
            np.zeros((0, 0), bool),
            Histogram.of(rows, steps[~self.shapeless].max(initial=FLAT)),
            np.zeros((1, 2)),
        )
        # A kernel that Python calls before other kernels do is compiled once, and not twice.
        self.fit(0, np.zeros(0, np.int64))

    def relaxed(self, arcs: np.ndarray) -> Self | None:
        """This score with cheaper changes, if they are common under these arcs.

        An equation that happens not to change is then weak evidence for its direction.
        """
        changed = np.array([one.states != SAME for one in self.fits(arcs)]) & ~self._listed
        # One environment can always be the usual one, and each of the others may have a target.
        aimed = max((~self._listed.any(axis=0)).sum() - 1, 0)
        share = (changed.sum() - aimed) / max((~self._listed).sum() - len(arcs) - aimed, 1)
        if share <= _COMMON:
            return None
        cost = self.lambda_ * max(_EVERYWHERE - share, 0) / (_EVERYWHERE - _COMMON)
        other = copy.copy(self)
        other._shift = cost
        other.data = self.data._replace(costs=_costs(cost, self.data.sizes, self._listed))
        return other

    def with_shapes(self, candidates: np.ndarray) -> Self:
        """This score for a few candidate edges, with the gain from noise that is not normal."""
        other = copy.copy(self)
        standard = self._values / self._values.std(axis=0)
        bend = np.sqrt(1 + standard**2)
        sizes, count = self.data.sizes.astype(int), len(self.labels)
        rows = np.zeros((len(standard), 1 + CURVES, count))
        rows[:, :, : self.observed] = np.stack([self._values, bend, standard / bend], axis=1)
        if self.hidden is not None:  # A factor's rows are its expected values, and act straight.
            blocks = np.split(self._values, np.cumsum(sizes)[:-1])
            pieces = zip(blocks, self.hidden.slopes.T, self.hidden.levels.T, strict=True)
            rows[:, 0, self.observed :] = np.vstack([x @ b.T + a for x, b, a in pieces])
        terms = rows.reshape(len(rows), -1)
        means, covariances = _moments(terms, sizes)
        covariances[:count, :count] = self.data.covariances
        other.data = self.data._replace(
            means=means,
            covariances=covariances,
            columns=np.ascontiguousarray(terms.T),
            candidates=candidates,
            recent=np.full((_RECENT_SCORES, 2), np.nan),
        )
        return other

    def with_edge_cost(self, cost: float) -> Self:
        other, (within, pooled) = copy.copy(self), (self.data.within, self.data.pooled)
        other.lambda_ = cost
        other.data = self.data._replace(
            within=within._replace(penalty=cost), pooled=pooled._replace(penalty=cost)
        )
        return other

    def extended(self, hidden: Hidden) -> Self:
        """This score on its first variables, and on hidden ones that regress on those."""
        slopes, levels, doubt = hidden
        (count, added), data = slopes.shape[:2], self.data
        means, covariances = data.means[:count], data.covariances[:count, :count]
        across = np.einsum("abe,bhe->ahe", covariances, slopes)
        among = np.einsum("age,ahe->ghe", slopes, across) + doubt
        means = np.vstack([means, levels + np.einsum("ahe,ae->he", slopes, means)])
        covariances = np.block([[[covariances], [across]], [[across.swapaxes(0, 1)], [among]]])
        within = covariances @ data.sizes
        apart = means - (means @ data.sizes / data.sizes.sum())[:, None]
        other, rows = copy.copy(self), int(data.sizes.sum())
        factors = map(_Factor, range(count, count + added))
        other.labels, other.hidden = (*self.labels[:count], *factors), hidden
        other.row_counts = np.full(count + added, rows)
        other._listed = np.pad(self._listed[:count], ((0, added), (0, 0)))
        other.data = data._replace(
            means=means,
            covariances=np.ascontiguousarray(covariances),
            costs=_costs(self._shift, data.sizes, other._listed),
            unlisted=np.pad(data.unlisted[:count], ((0, added), (0, 0)), constant_values=1),
            within=scatter_with(within, rows, self.lambda_),
            pooled=scatter_with(within + apart * data.sizes @ apart.T, rows, self.lambda_),
        )
        return other

    def shapes(self, fits: list[Fit]) -> float:
        """What the observed variables gain from noise that is not normal."""
        noises = (noise_of(self.data, one) for one in fits[: self.observed])
        return sum(shape_gain(noise, self.data.histogram) for noise in noises)

    def misfits(self, arcs: np.ndarray) -> np.ndarray:
        """At both [a, b] and [b, a] for a -> b: how far b's noise still depends on a."""
        found, none = np.zeros(arcs.shape), np.zeros(0, np.int64)
        for head, one in enumerate(self.fits(arcs)):
            noise = noise_of(self.data, one)
            for tail in np.flatnonzero(arcs[: self.observed, head]).tolist():
                cause = noise_of(self.data, self.fit(tail, none))
                if len(cause) == len(noise) > 0:  # Else an environment holds one of them still.
                    found[tail, head] = misfit(noise, cause)
        return found + found.T

    def fits(self, arcs: np.ndarray) -> list[Fit]:
        return [self.fit(head, np.flatnonzero(parents)) for head, parents in enumerate(arcs.T)]

    def fit(self, variable: int, parents: np.ndarray, change: int = NOBODY) -> Fit:
        return fit(self.data, int(variable), parents, int(change))

    def changes(self, arcs: np.ndarray) -> np.ndarray:
        """True at [variable, environment] for the changes that are worth an edge."""
        found, sizes = [], self.data.sizes.astype(int)
        starts = np.cumsum(sizes) - sizes
        for one in self.fits(arcs):
            fourths = noise_of(self.data, one) ** 4
            # With heavy tails, the variances of samples differ more by chance.
            kurtosis = fourths.sum() / max(len(fourths), 1)
            if len(fourths) == len(self._values):
                kurtosis = np.maximum(kurtosis, np.add.reduceat(fourths, starts) / sizes)
            tails = np.maximum((kurtosis - 1) / 2, 1)
            found.append(one.evidence > self.lambda_ * np.where(one.states < RESCALED, 1, tails))
        return np.array(found)

    def local_score(self, variable: Label, parents: Any = ()) -> float:
        given = np.array(positions(self.labels, parents, "parents"), np.int64)
        return self.fit(position(self.labels, variable), given).score

    def gains(self) -> Gains:
        return super().gains()._replace(data=self.data, toggles=toggles)

    def dependence(self, columns: list[int]) -> InputError:
        involved = dependent_columns(self.data.pooled.block(columns))
        return dependence_error(self.labels[i] for i in np.sort(np.array(columns)[involved]))


def _costs(shift: float, sizes: np.ndarray, listed: np.ndarray) -> np.ndarray:
    """At [variable, state, environment]. Each parameter beyond a shift costs what the BIC asks."""
    costs, further = np.zeros((len(STATES), len(sizes))), 0.5 * np.log(sizes)
    costs[SHIFTED] = shift
    costs[RESCALED] = np.where(sizes < FEWEST_ROWS, np.inf, shift + further)
    costs[CUT], costs[WEAKENED] = costs[RESCALED] + _TIE, costs[RESCALED] + further
    return costs * np.where(listed, _LISTED_SHARE, 1)[:, None]


def _moments(values: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The means and covariances of each block of rows, which is their last axis."""
    blocks = np.split(values, np.cumsum(sizes)[:-1])
    means = np.stack([block.mean(axis=0) for block in blocks], axis=1)
    centred = (block - mean for block, mean in zip(blocks, means.T, strict=True))
    return means, np.stack([one.T @ one / len(one) for one in centred], axis=2)
