"""A graph's variables in a table, as terms for regressions."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.dummies import with_dummies_joined
from ..errors import InputError, listing
from ..graphs.graph import Graph
from ..independence.gaussian import correlation_of
from ..labels import Label, labels_where
from ..table.dataset import Dataset
from ..table.interpret import interpret

# More categories than this are names, and a term for each would swamp a regression.
MOST_LEVELS = 300
_FEW_VALUES, _KNOTS = 7, (0.05, 0.275, 0.5, 0.725, 0.95)
_SPARE_ROWS, _FLAT = 3, 1e-4


class Variables:
    """The observed variables of a graph in `data`, and the rows' `environment` if that varies."""

    def __init__(
        self, data: Any, graph: Graph, environments: Any = None, perturbed: Any = None
    ) -> None:
        observed = [label for label in graph.labels if label not in graph.unobserved]
        present = {*Dataset.of(data).labels}
        if not (isinstance(data, Dataset) or present.issuperset(observed)):
            data = with_dummies_joined(Dataset.of(data), observed).frame  # As `discover` read it.
            present = {*data}
        if absent := [label for label in observed if label not in present]:
            raise InputError(
                f"the graph has {listing(absent)}, but the data has no such column; if it was not "
                "measured, list it in the graph's `unobserved`"
            )
        if not isinstance(data, Dataset):
            data = interpret(data, environments, perturbed, columns=observed)
        if taken := {*observed} - {*data.labels}:
            raise InputError(f"{listing(taken)} is a variable, so it cannot tell the rows apart")
        self.perturbed, cells = data.roles.get("perturbed"), data.cells.only(observed)
        self.data, self.environment = Dataset(cells), None
        if (role := data.role("environments")) is not None and len(role.names) > 1:
            self.environment = "the environment"
            while self.environment in present:
                self.environment += "_"
            frame = cells.frame.copy(deep=False)
            frame[self.environment] = pd.Categorical(role.codes)
            self.data = Dataset.of(frame, [*observed, self.environment])
        self.values = self.data.coded().values
        self.place = {label: i for i, label in enumerate(self.data.labels)}
        self._terms: dict[Label, np.ndarray] = {}
        self._levels: dict[Label, np.ndarray] = {}
        self._pairs: dict[tuple[Label, Label], np.ndarray] = {}
        self._has_gaps = np.asarray(self.data.cells.gaps.any(axis=0))
        if endless := labels_where(self.data.labels, np.isinf(self.values).any(axis=0)):
            raise InputError(f"data: column {listing(endless)} has infinite values")

    @property
    def context(self) -> list[Label]:
        """What every regression allows for, as it may act on any variable."""
        return [] if self.environment is None else [self.environment]

    def column(self, label: Label) -> np.ndarray:
        return self.values[:, self.place[label]]

    def kind(self, label: Label) -> str:
        return self.data.variables[self.place[label]].kind

    def levels(self, label: Label) -> np.ndarray:
        """The distinct values or codes."""
        if label not in self._levels:
            column = self.column(label)
            self._levels[label] = np.unique(column[~np.isnan(column)])
        return self._levels[label]

    def is_number(self, label: Label) -> bool:
        """Whether it is a number with more than two values."""
        return self.kind(label) == "number" and len(self.levels(label)) > 2

    def is_unordered(self, label: Label) -> bool:
        return self.kind(label) == "category" and len(self.levels(label)) > 2

    def name_of(self, label: Label, level: float) -> str:
        """What the table calls this value or code."""
        cell = self.data.frame.iloc[np.argmax(self.column(label) == level), self.place[label]]
        return f"{cell:.12g}" if isinstance(cell, float) else str(cell)

    def rows(self, labels: Iterable[Label], spared: Iterable[Label] = ()) -> np.ndarray:
        """True where these variables have no gap, and no experiment acts on those `spared`."""
        places = np.array([self.place[label] for label in labels], int)
        gaps = self.data.cells.gaps[:, places[self._has_gaps[places]]]
        return np.asarray(~gaps.any(axis=1)) & self.spares(spared)

    def spares(self, labels: Iterable[Label]) -> np.ndarray:
        if self.perturbed is None:
            return np.ones(len(self.values), bool)
        return self.perturbed.where(set(labels).isdisjoint)

    def terms(self, label: Label) -> np.ndarray:
        """Centred: a column for each category but the first, or else the standardised value."""
        if label not in self._terms:
            column, is_set = np.ascontiguousarray(self.column(label)), self.is_unordered(label)
            if is_set and len(self.levels(label)) > MOST_LEVELS:
                raise InputError(
                    f"data: column {label!r} has more than {MOST_LEVELS} categories; merge some"
                )
            terms = indicators(column) if is_set else standardised(column)[:, None]
            self._terms[label] = terms - terms.mean(axis=0) if is_set else terms
        return self._terms[label]

    def design(self, labels: Iterable[Label], rows: np.ndarray) -> np.ndarray:
        """A constant, and the terms of these variables."""
        return np.hstack([np.ones((rows.sum(), 1)), *(self.terms(one)[rows] for one in labels)])

    def correlation(
        self, a: Label, b: Label, given: Sequence[Label], spared: Iterable[Label] = ()
    ) -> float:
        """The partial correlation; with unordered categories the canonical one, without a sign."""
        labels = [a, b, *given, *self.context]
        rows = self.rows(labels, spared)
        if rows.sum() < sum(map(self.width, labels)) + _SPARE_ROWS:
            return np.nan
        # A root of the terms' products has the same angles as they, in few rows.
        sizes, axes = np.linalg.eigh(self._products(labels, rows))
        root = np.sqrt(np.maximum(sizes, 0))[:, None] * axes.T
        x, y, rest = np.hsplit(root, np.cumsum([self.width(a), self.width(b)]))
        first, second = (basis(terms, basis(rest)) for terms in (x, y))
        if not (first.size and second.size) or min(map(np.linalg.norm, (x, y))) < _FLAT:
            return np.nan
        if self.is_unordered(a) or self.is_unordered(b):
            return float(np.linalg.norm(first.T @ second, 2))
        return float((np.sign(first.T @ x) * np.sign(second.T @ y) * (first.T @ second)).item())

    def width(self, label: Label) -> int:
        return self.terms(label).shape[1] if self.is_unordered(label) else 1

    @cached_property
    def _all_products(self) -> np.ndarray:
        """Of the standardised columns, without a copy of them. Only complete ones are asked for."""
        with np.errstate(all="ignore"):
            return len(self.values) * np.nan_to_num(correlation_of(self.values))

    def _products(self, labels: list[Label], rows: np.ndarray) -> np.ndarray:
        """Those of the centred terms. In all the rows, each pair's are worked out once."""
        if not rows.all():
            terms = self.design(labels, rows)[:, 1:]
            terms -= terms.mean(axis=0)
            return np.asarray(terms.T @ terms)
        if len(self.values) > len(self.place) and not any(map(self.is_unordered, labels)):
            places = [self.place[label] for label in labels]
            return self._all_products[np.ix_(places, places)]
        for a, b in combinations_with_replacement(labels, 2):
            if (a, b) not in self._pairs:
                self._pairs[a, b] = self.terms(a).T @ self.terms(b)
                self._pairs[b, a] = self._pairs[a, b].T
        return np.block([[self._pairs[a, b] for b in labels] for a in labels])


def standardised(column: np.ndarray) -> np.ndarray:
    seen = column[~np.isnan(column)]
    return (column - seen.mean()) / (seen.std() or 1) if len(seen) else column


def indicators(column: np.ndarray) -> np.ndarray:
    return 1.0 * (column[:, None] == np.unique(column[~np.isnan(column)])[1:])


def curves(column: np.ndarray, shares: Sequence[float] = _KNOTS) -> np.ndarray:
    """What bends a line: a step for each of a few values, or else a natural cubic spline."""
    if len(np.unique(column)) <= _FEW_VALUES:
        return indicators(column)
    column = standardised(column)
    knots = np.unique(np.quantile(column, shares))
    cubes = np.maximum(column[:, None] - knots, 0) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.asarray(slopes[:, :-1] - slopes[:, -1:])


def basis(terms: np.ndarray, known: np.ndarray | None = None) -> np.ndarray:
    """Orthonormal columns for what these terms add to the orthonormal `known`."""
    if not terms.size:
        return terms[:, :0]
    size = np.linalg.norm(terms)
    if known is not None:
        terms = terms - known @ (known.T @ terms)
    axes, lengths, _ = np.linalg.svd(terms, full_matrices=False)
    return axes[:, lengths > 1e-6 * size]
