"""The score for numbers and categories together, with or without gaps."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, chdtri

from ..docstrings import documented
from ..errors import InputError
from ..glossaries import SCORE_CLASS
from ..incomplete import dependent_despite_gaps, expected_covariance
from ..labels import labels_where
from ..linalg import as_correlations, dependence_error, dependent_columns, refuse_proportional
from ..table.dataset import Dataset
from . import blocks
from .gains import gains_from
from .regression import Scatter
from .table_score import TableScore

_MOST_ENTRIES = 2**29
# The smallest tail whose chi-squared quantile can be computed.
_LEAST_TAIL = 1e-300
# The noise of traits is only estimated, and if it were overstated, they would hide any misfit.
_DOUBT = 0.5


class Reading(NamedTuple):
    """For each group, the correlations of the features, of which each variable has its `widths`.

    `noise` is their variance as a multiple of that in a normal sample.
    """

    matrices: np.ndarray
    widths: np.ndarray
    noise: float = 1.0


@documented(SCORE_CLASS)
class MixedScore(TableScore):
    """The extended BIC of a linear model in numbers and in the indicators of categories.

    Gaps are allowed, and may be missing at random. An edge between two numbers costs `lambda_`.
    One with more parameters costs what pure noise is as unlikely to pay, and one between columns
    with gaps costs more, by the rows that they lack.

    Parameters
    ----------
    data
        A table. Text, booleans and unordered ``category`` columns are categories.

    Raises
    ------
    InputError
        If a column holds times or more than 100 categories, or the targets do not fit the table.

    References
    ----------
    Foygel and Drton (2010), on the extended BIC.

    Examples
    --------
    >>> a, e, f = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": a + e, "c": a + e + f})
    >>> [str(edge) for edge in boss(MixedScore(table)).graph.edges]
    ['a -- b', 'b -- c']
    """

    def _summarise(self, table: Dataset, values: np.ndarray, spared: np.ndarray) -> None:
        self._spared = spared
        self._categories = np.array([variable.kind == "category" for variable in table.variables])
        seen = (~np.isnan(values)).astype(np.float32)
        self._gap_noise = self.n / np.maximum(seen.T @ seen, 1).astype(float)
        features = [
            self._indicators(column, i) if self._categories[i] else column[:, None]
            for i, column in enumerate(values.T)
        ]
        self._adopt(self._best_reading(table, features))

    def _best_reading(self, table: Dataset, features: list[np.ndarray]) -> Reading:
        return self._read(features)

    def _indicators(self, column: np.ndarray, variable: int) -> np.ndarray:
        indicators = column[:, None] == self._levels(column, variable)
        return np.where(np.isnan(column)[:, None], np.nan, indicators)[:, 1:]

    def _read(self, features: list[np.ndarray]) -> Reading:
        widths = np.array([one.shape[1] for one in features])
        if len(self._spared) * widths.sum() ** 2 > _MOST_ENTRIES:
            raise InputError(
                f"data: {widths.sum():,} columns and indicators, in {len(self._spared):,} sets of "
                "rows, are too many for this score; leave columns out, or merge categories"
            )
        joined, plain = np.hstack(features), (widths == 1) & ~self._categories
        matrices = np.array([_correlations(joined[rows]) for rows in self._spared])
        numbers = np.repeat(plain, widths)
        refuse_proportional(matrices[0][numbers][:, numbers], labels_where(self.labels, plain))
        if (rows := joined[self._spared[0]][:, numbers]).size and np.isnan(rows).any():
            involved = dependent_despite_gaps(rows, matrices[0][numbers][:, numbers])
            if involved.any():
                raise dependence_error(labels_where(labels_where(self.labels, plain), involved))
        # A category may well follow from another, as a region does from a state.
        return Reading(matrices + np.diag(~numbers / self.n), widths)

    def _adopt(self, reading: Reading) -> None:
        matrices, widths, noise = self._reading = reading
        count, width = matrices.shape[:2]
        scatter = Scatter(
            groups=np.repeat(self.groups, widths),
            counts=self._spared.sum(axis=1),
            means=np.zeros((count, width)),
            diagonals=matrices.diagonal(axis1=1, axis2=2).copy(),
            matrices=np.ascontiguousarray(matrices),
            slots=np.arange(count),
            left_out=np.zeros((0, width)),
            ends=np.zeros(count + 1, np.int64),
            penalty=self.lambda_,
        )
        sizes, which = np.unique(np.outer(widths, widths), return_inverse=True)
        tail = max(chdtrc(1, 2 * self.lambda_), _LEAST_TAIL)
        costs = self.lambda_ + (chdtri(sizes, tail) - chdtri(1, tail)) / 2
        penalties = costs[which].reshape(len(widths), -1) * self._gap_noise * noise
        starts = np.append(0, np.cumsum(widths))
        self._gains = gains_from(blocks.toggles, blocks.Blocks(scatter, starts, penalties))

    def misfit(self, arcs: np.ndarray) -> float:
        """The cost of a DAG's edges, and the evidence that is left for those that it lacks."""
        reading = self._reading
        data, gains = self._gains.data, np.empty(arcs.shape)
        for variable, parents in enumerate(arcs.T):
            blocks.toggles(data, variable, np.flatnonzero(parents), gains[variable])
        evidence = np.minimum(gains, gains.T) + data.penalties
        evidence /= reading.noise**_DOUBT * self._gap_noise
        # Noise alone gives a half for each parameter.
        halves = np.outer(reading.widths, reading.widths) / 2
        lacking = np.triu(~(arcs | arcs.T), 1)
        return float((self.lambda_ + halves)[arcs].sum() + (evidence - halves)[lacking].sum())

    def dependence(self, columns: list[int]) -> InputError:
        scatter, starts, _ = self._gains.data
        owners = np.repeat(np.arange(len(self.labels)), np.diff(starts))
        features = np.flatnonzero(np.isin(owners, columns))
        matrix = scatter.matrices[self.groups[columns[-1]]][np.ix_(features, features)]
        involved = np.unique(owners[features[dependent_columns(matrix)]])
        return dependence_error(self.labels[i] for i in involved)


def _correlations(features: np.ndarray) -> np.ndarray:
    """A feature that does not vary in these rows is correlated with none."""
    varies = np.fmax.reduce(features) > np.fmin.reduce(features)
    found, kept = np.eye(len(varies)), features[:, varies]
    covariance = expected_covariance(kept) if np.isnan(kept).any() else np.cov(kept.T)
    found[np.ix_(varies, varies)] = as_correlations(np.atleast_2d(covariance))
    return found
