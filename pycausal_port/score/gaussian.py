"""The penalised likelihood of a linear Gaussian model, with or without interventions.

A variable with k parents, and a residual sum of squares RSS on the m rows where it was not
intervened on, scores -m/2 (1 + log(RSS / m)) - lambda (1 + k). The default lambda, half the log of
the number of all rows, makes this the BIC.
"""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..data import numeric_table, refuse_proportional
from ..errors import InputError, check_number, listing
from ..graphs.graph import Graph
from ..graphs.marks import marks_from_arcs
from ..labels import Label, as_labels, position, positions
from .base import Score
from .regression import DEPENDENT, factorise, residuals_by_subset, scatter_of, slopes_from
from .targets import membership, row_targets

if TYPE_CHECKING:
    from ..simulate.gauss_pardag import GaussParDAG


class LocalFit(NamedTuple):
    """The maximum likelihood regression of one variable on its parents."""

    error_variance: float
    intercept: float
    slopes: dict[Label, float]


class GaussL0penIntScore(Score):
    """The Gaussian BIC of data in which some variables were set by interventions.

    `targets` gives each row's targets: a label, a collection of labels, or a missing value for
    none. A table of booleans does too. With `target_index`, `targets` lists each intervention
    once, and `target_index` holds each row's 0-based position in that list.
    """

    def __init__(
        self,
        data: Any,
        targets: Any = None,
        target_index: Any = None,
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
        self._family, index = row_targets(targets, target_index, self.labels, self.n)
        self._summarise(values, index)

    def local_score(self, variable: Label, parents: Any = ()) -> float:
        return self._local(*self._positions(variable, parents))

    def local_fit(self, variable: Label, parents: Any = ()) -> LocalFit:
        """Regress a variable on these parents, in the rows where it was not intervened on."""
        node, given = self._positions(variable, parents)
        variance, intercept, slopes = self._fit(node, given)
        named = {self.labels[i]: slope for i, slope in zip(given, slopes.tolist(), strict=True)}
        return LocalFit(variance, intercept, named)

    def global_fit(self, dag: Graph) -> "GaussParDAG":
        """The maximum likelihood model with this DAG."""
        from ..simulate.gauss_pardag import GaussParDAG

        count = len(self.labels)
        variances, intercepts, weights = np.zeros(count), np.zeros(count), np.zeros((count, count))
        for node, given in enumerate(self._parents_in(dag)):
            variances[node], intercepts[node], weights[given, node] = self._fit(node, given)
        graph = Graph(marks_from_arcs(weights), self.labels, weights=weights)
        return GaussParDAG(graph, variances, intercepts)

    def by_subset(self, variable: int) -> np.ndarray:
        others = [other for other in range(len(self.labels)) if other != variable]
        block = self.scatter.block(variable, [*others, variable])
        residuals = residuals_by_subset(block)
        if residuals.min() <= DEPENDENT * block[-1, -1]:
            raise self.dependence(variable, [*others, variable])
        sizes = np.zeros(1, np.int8)
        for _ in others:
            sizes = np.concatenate([sizes, sizes + 1])
        return self._penalised(variable, residuals / self.row_counts[variable], sizes)

    def dependence(self, variable: int, columns: list[int]) -> InputError:
        """The error for columns whose last, in a variable's rows, the others fit exactly."""
        name, rows = self.labels[variable], self.row_counts[variable]
        if len(columns) + self.intercept > rows:
            return InputError(
                f"data: {len(columns) - 1} parents fit the {rows} rows of {name!r} exactly; "
                "with so few rows, limit the search with max_degree or a larger lambda_"
            )
        block = self.scatter.block(variable, columns)
        scales = np.sqrt(np.where(block.diagonal() > 0, block.diagonal(), 1))
        block /= np.outer(scales, scales)
        slopes = np.linalg.lstsq(block[:-1, :-1], block[:-1, -1], rcond=DEPENDENT)[0]
        involved = np.array(columns)[np.append(np.abs(slopes) > 1e-5, True)]
        names = listing(self.labels[i] for i in sorted(involved))
        return InputError(f"data: columns {names} are linearly dependent; leave one out")

    def _summarise(self, values: np.ndarray, target_index: np.ndarray) -> None:
        leaders = np.unique(self.groups, return_index=True)[1]
        hit = membership(self._family, len(self.labels))[leaders][:, target_index]
        self.row_counts = self.n - hit.sum(axis=1)[self.groups]
        self._refuse(self.row_counts < 2, "needs at least two rows without an intervention on it")
        self.scatter, self._means = scatter_of(
            values, self.groups, hit, self.intercept, self.lambda_
        )
        spreads = self.scatter.diagonals[self.groups, np.arange(len(self.labels))]
        self._refuse(spreads <= 0, "is constant in the rows without an intervention on it")
        total = self.scatter.matrices[0]
        scales = np.sqrt(total.diagonal())
        refuse_proportional(total / scales / scales[:, None], self.labels)

    def _refuse(self, faulty: np.ndarray, fault: str) -> None:
        if faulty.any():
            raise InputError(f"targets: column {self.labels[faulty.argmax()]!r} {fault}")

    def _positions(self, variable: Label, parents: Any) -> tuple[int, list[int]]:
        node, given = position(self.labels, variable), positions(self.labels, parents, "parents")
        if len({node, *given}) <= len(given):
            raise InputError(f"parents must differ from each other and from {variable!r}")
        return node, sorted(given)

    def _local(self, variable: int, parents: list[int]) -> float:
        return float(self._penalised(variable, self._fit(variable, parents)[0], len(parents)))

    def _penalised(self, variable: int, variance: Any, size: Any) -> Any:
        likelihood = -0.5 * self.row_counts[variable] * (1 + np.log(variance))
        return likelihood - self.lambda_ * (1.0 + size)

    def _fit(self, variable: int, parents: list[int]) -> tuple[float, float, np.ndarray]:
        columns = np.array([*parents, variable])
        lower = factorise(self.scatter, variable, columns)
        if not (pivots := lower.diagonal()).all():
            first = int(np.argmin(pivots))
            raise self.dependence(variable, columns[: first + 1].tolist())
        slopes = slopes_from(lower)
        means = self._means[self.groups[variable]]
        intercept = float(means[variable] - slopes @ means[columns[:-1]])
        return float(1 / pivots[-1] ** 2 / self.row_counts[variable]), intercept, slopes


class GaussL0penObsScore(GaussL0penIntScore):
    """The Gaussian BIC of observational data. `lambda_` is the penalty per parameter."""

    def __init__(
        self,
        data: Any,
        *,
        lambda_: float | None = None,
        intercept: bool = True,
        labels: Iterable[Label] | None = None,
    ) -> None:
        super().__init__(data, lambda_=lambda_, intercept=intercept, labels=labels)
