"""The penalised likelihood of a linear Gaussian model, with or without interventions.

A variable with k parents, and a residual sum of squares RSS on the m rows where it was not
intervened on, scores -m/2 (1 + log(RSS / m)) - lambda (1 + k). The default lambda, half the log of
the number of all rows, makes this the BIC.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..compiled import uncompiled
from ..data import numeric_table
from ..docstrings import documented
from ..errors import InputError, check_number
from ..glossaries import GAUSSIAN_SCORE
from ..graphs.graph import Graph
from ..graphs.order import require_dag
from ..inputs import PerRow, Table, Variables
from ..labels import Label, as_labels, position, positions
from ..linalg import (
    DEPENDENT,
    as_correlations,
    dependence_error,
    dependent_columns,
    refuse_proportional,
)
from ..options import checked
from .base import Score
from .gains import ROUNDING, Gains
from .regression import (
    best_addition,
    gain,
    penalised,
    regress,
    regress_all,
    residuals_by_subset,
    scatter_of,
    toggles,
)
from .targets import membership, refuse_reordered, row_targets


class LocalFit(NamedTuple):
    """The maximum likelihood regression of one variable on its parents.

    Attributes
    ----------
    error_variance
        The variance of the residuals.
    intercept
        The intercept.
    slopes
        The parents' coefficients.
    """

    error_variance: float
    intercept: float
    slopes: dict[Label, float]


class GlobalFit(NamedTuple):
    """A DAG's parameters, in the order of the score's labels. `weights[a, b]` is for a -> b.

    Attributes
    ----------
    error_variances
        Each variable's residual variance.
    intercepts
        Each variable's intercept.
    weights
        At [a, b], the coefficient of a -> b.
    """

    error_variances: np.ndarray
    intercepts: np.ndarray
    weights: np.ndarray


@documented(GAUSSIAN_SCORE)
@checked
class GaussL0penIntScore(Score):
    """The Gaussian BIC of data in which some variables were set by interventions.

    Raises
    ------
    InputError
        If a column is not numeric, is constant or has gaps, or the targets do not fit the table.

    References
    ----------
    ``pcalg::GaussL0penIntScore``. Hauser and Bühlmann (2012).

    Examples
    --------
    >>> a, e = np.random.default_rng(0).normal(size=(2, 500))
    >>> table = pd.DataFrame({"a": a, "b": a + e})
    >>> score = GaussL0penIntScore(table, [None, "a"] * 250)
    >>> [str(edge) for edge in gies(score).graph.edges]
    ['a -> b']
    """

    def __init__(
        self,
        data: Table,
        targets: "PerRow | None" = None,
        target_index: ArrayLike | None = None,
        *,
        lambda_: float | None = None,
        intercept: bool = True,
        labels: Iterable[Label] | None = None,
    ) -> None:
        values, found = numeric_table(data)
        super().__init__(found if labels is None else as_labels(labels, len(found)))
        self.n, self.intercept = len(values), bool(intercept)
        default = 0.5 * math.log(self.n)
        self.lambda_ = default if lambda_ is None else check_number("lambda_", lambda_, 0)
        refuse_reordered(targets, data)
        self._family, self.target_index = row_targets(targets, target_index, self.labels, self.n)
        self.values = values
        self._summarise()

    def local_score(self, variable: Label, parents: Variables = ()) -> float:
        columns = self._columns(variable, parents)
        variance = self._fit(columns)[0]
        return float(self._penalised(columns[-1], variance, len(columns) - 1))

    def local_fit(self, variable: Label, parents: Variables = ()) -> LocalFit:
        """Regress a `variable` on these `parents`, in the rows where it was not intervened on."""
        columns = self._columns(variable, parents)
        variance, intercept, slopes = self._fit(columns)
        return LocalFit(variance, intercept, {self.labels[i]: slopes.item(i) for i in columns[:-1]})

    def global_score(self, dag: Graph) -> float:
        return self._fit_all(dag, np.empty((1, len(self.labels))))[0]

    def global_fit(self, dag: Graph) -> GlobalFit:
        """Regress each variable on its parents in a `dag`."""
        slopes = np.zeros((len(self.labels), len(self.labels)))
        fits = self._fit_all(dag, slopes)[1]
        return GlobalFit(fits[0], fits[1], slopes.T)

    def gains(self) -> Gains:
        return Gains(gain, best_addition, self.scatter, ROUNDING, toggles)

    def by_subset(self, variable: int) -> np.ndarray:
        others = [other for other in range(len(self.labels)) if other != variable]
        block = self.scatter.block([*others, variable])
        residuals = residuals_by_subset(block)
        if residuals.min() <= DEPENDENT * block[-1, -1]:
            raise self.dependence([*others, variable])
        sizes = np.zeros(1, np.int8)
        for _ in others:
            sizes = np.concatenate([sizes, sizes + 1])
        return self._penalised(variable, residuals / self.row_counts[variable], sizes)

    def dependence(self, columns: list[int]) -> InputError:
        """The error for columns that are linearly dependent in the rows of the last one."""
        name, rows = self.labels[columns[-1]], self.row_counts[columns[-1]]
        involved = dependent_columns(self.scatter.block(columns))
        # Picked from more variables than rows, fewer parents than rows can leave no residual.
        overfitted = len(self.labels) >= rows and involved.sum() > max(rows / 4, 4)
        if overfitted or len(columns) + self.intercept > rows:
            return InputError(
                f"data: {len(columns) - 1} parents fit the {rows} rows of {name!r} exactly; "
                "with so few rows, limit the search with max_degree or a larger lambda_ "
                "(boss has max_parents)"
            )
        return dependence_error(self.labels[i] for i in np.sort(np.array(columns)[involved]))

    def _summarise(self) -> None:
        leaders = np.unique(self.groups, return_index=True)[1]
        self.spared = ~membership(self._family, len(self.labels))[leaders]  # At [group, target].
        hit = ~self.spared[:, self.target_index]
        self.row_counts = self.n - hit.sum(axis=1)[self.groups]
        self._refuse(self.row_counts < 2, "needs at least two rows without an intervention on it")
        self.scatter = scatter_of(self.values, self.groups, hit, self.intercept, self.lambda_)
        spreads = self.scatter.diagonals[self.groups, np.arange(len(self.labels))]
        self._refuse(spreads <= 0, "is constant in the rows without an intervention on it")
        refuse_proportional(as_correlations(self.scatter.matrices[0]), self.labels)

    def _refuse(self, faulty: np.ndarray, fault: str) -> None:
        if faulty.any():
            raise InputError(f"targets: column {self.labels[faulty.argmax()]!r} {fault}")

    def _columns(self, variable: Label, parents: Any) -> list[int]:
        columns = sorted(positions(self.labels, parents, "parents"))
        columns.append(position(self.labels, variable))
        if len(set(columns)) < len(columns):
            raise InputError(f"parents must differ from each other and from {variable!r}")
        return columns

    def _penalised(self, variable: int, variance: Any, parents: Any) -> Any:
        return uncompiled(penalised)(self.row_counts[variable], variance, self.lambda_, parents)

    def _fit(self, columns: list[int]) -> tuple[float, float, np.ndarray]:
        slopes = np.empty(len(self.labels))
        variance, intercept = regress(self.scatter, np.array(columns), slopes)
        if not variance:
            raise self.dependence(columns)
        return variance, intercept, slopes

    def _fit_all(self, dag: Graph, slopes: np.ndarray) -> tuple[float, np.ndarray]:
        dag, fits = self._aligned(dag), np.empty((2, len(self.labels)))
        total = regress_all(self.scatter, dag.marks, require_dag(dag, "dag"), fits, slopes)
        if total == math.inf:
            variable = int(fits[0].argmin())
            raise self.dependence([*np.flatnonzero(dag.directed[:, variable]), variable])
        return total, fits


@documented(GAUSSIAN_SCORE)
@checked
class GaussL0penObsScore(GaussL0penIntScore):
    """The Gaussian BIC of observational data.

    Raises
    ------
    InputError
        If a column is not numeric, is constant or has gaps.

    References
    ----------
    ``pcalg::GaussL0penObsScore``.

    Examples
    --------
    >>> a, e, f = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": a + e, "c": a + e + f})
    >>> [str(edge) for edge in boss(GaussL0penObsScore(table)).graph.edges]
    ['a -- b', 'b -- c']
    """

    def __init__(
        self,
        data: Table,
        *,
        lambda_: float | None = None,
        intercept: bool = True,
        labels: Iterable[Label] | None = None,
    ) -> None:
        super().__init__(data, lambda_=lambda_, intercept=intercept, labels=labels)
