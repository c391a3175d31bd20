"""The links that a time series method found."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ..docstrings import documented
from ..glossaries import LINKS
from ..graphs.edges import Link
from ..graphs.graph import Edge, Graph
from ..labels import Label, Labels
from ..result import Result
from .window import Lagged

if TYPE_CHECKING:
    import pandas as pd

Parents: TypeAlias = Mapping[Label, tuple[Lagged, ...]]
FORWARD, BACKWARD, UNDIRECTED, CONFLICT = "-->", "<--", "o-o", "x-x"
_LINKS_SHOWN = 20


@documented(LINKS)
@dataclass(frozen=True, eq=False, repr=False)
class LaggedLinks(Result):
    """The strength and p-value of every link between time series, at every lag.

    Lag 0 is symmetric, and has a direction only where `one_way` assumed it.
    """

    method: str
    labels: Labels
    values: np.ndarray
    p_values: np.ndarray
    parents: Parents
    tau_min: int
    tau_max: int
    alpha_level: float
    n_rows: int
    impossible: tuple[tuple[Lagged, Lagged, tuple[Lagged, ...]], ...]
    one_way: np.ndarray
    required: np.ndarray
    adjustments: tuple[str, ...]
    test_name: str

    @cached_property
    def significant(self) -> np.ndarray:
        """A boolean array [cause, effect, lag] of the links that no test has ruled out."""
        return ~(self.p_values > self.alpha_level) | self.required

    @cached_property
    def directed(self) -> np.ndarray:
        """Those of the significant links that are known to run from cause to effect."""
        found = self.significant.copy()
        found[:, :, 0] &= self.one_way
        return found

    @cached_property
    def undirected(self) -> np.ndarray:
        """A symmetric boolean matrix of the links at lag 0 that have no direction."""
        return self.significant[:, :, 0] & ~(self.directed[:, :, 0] | self.directed[:, :, 0].T)

    @cached_property
    def conflicts(self) -> np.ndarray:
        """Those of the undirected links that the tests want to direct both ways."""
        return np.zeros_like(self.undirected)

    @property
    def has_signs(self) -> bool:
        """Whether a value's sign says if the cause raises or lowers its effect."""
        return self.test_name == "partial correlation" or bool((self.values < 0).any())

    @cached_property
    def links(self) -> pd.DataFrame:
        """A row for each significant link, strongest first, with the link in words."""
        import pandas as pd

        rows = [
            (self.labels[a], self.labels[b], lag, self.values[a, b, lag], self.p_values[a, b, lag])
            for a, b, lag in self._ranked
        ]
        table = pd.DataFrame(rows, columns=["cause", "effect", "lag", "value", "p_value"])
        return table.assign(link=[self._in_words(*link) for link in self._ranked])

    @cached_property
    def graph(self) -> Graph:
        """A digraph with a -> b where a has a directed link to another series b.

        An edge's weight is the value at its strongest lag. Its `lagged` has every link.
        """
        links = []
        for a, b, lag in self._ranked:
            symbol = "->" if self.directed[a, b, lag] else "<->" if self.conflicts[a, b] else "--"
            links.append(Link(self.labels[a], symbol, self.labels[b], self.values[a, b, lag], lag))
        return Graph.from_lagged(links, self.labels)

    def findings(self) -> Iterator[str]:
        lags = f"{self.tau_min} to {self.tau_max}"
        yield f"{len(self._ranked)} links at lags {lags}, strongest first:"
        yield from map(self._line, self._ranked)

    def notes(self) -> Iterator[str]:
        yield from self.adjustments
        if not self.has_signs:
            yield "This test's strengths have no sign: a cause may raise or lower its effect"
        if self.impossible:
            yield f"{len(self.impossible):,} tests had too few rows; their links stay"

    def edge_details(self) -> dict[str, dict[Edge, str]]:
        index, lags = self.graph.index, {}
        for edge in self.graph.edges:
            at = np.flatnonzero(self.directed[index(edge.source), index(edge.target)])
            lags[edge] = " ".join(map(str, at))
        return {"lags": lags}

    def _line(self, link: list[int]) -> str:
        value, p_value = self.values[*link], self.p_values[*link]
        return f"  {self._in_words(*link)}: {value:.3f}, p = {p_value:.2g}"

    @cached_property
    def _ranked(self) -> list[list[int]]:
        found = self.directed.copy()
        found[:, :, 0] |= np.triu(self.undirected)
        return np.argwhere(found)[np.argsort(-np.abs(self.values[found]), kind="stable")].tolist()

    def _in_words(self, a: int, b: int, lag: int) -> str:
        cause, effect = self.labels[a], self.labels[b]
        words = f"{cause} {'->' if self.directed[a, b, lag] else '--'} {effect} at lag {lag}"
        if self.required[a, b, lag]:
            return f"{words} (required)"
        if not lag and self.conflicts[a, b]:
            return f"{words} (conflicting directions)"
        return f"{words} (could not be tested)" if np.isnan(self.p_values[a, b, lag]) else words

    def __repr__(self) -> str:
        lines = [
            f"{self.method}: {len(self.labels)} series, {self.n_rows} time points, lags "
            f"{self.tau_min} to {self.tau_max}; {len(self._ranked)} links at level "
            f"{self.alpha_level:g}"
        ]
        lines += map(self._line, self._ranked[:_LINKS_SHOWN])
        if len(self._ranked) > _LINKS_SHOWN:
            lines.append("  ... (all are in .links)")
        lines += self.adjustments
        if self.impossible:
            lines.append(f"{len(self.impossible)} tests had too few rows (see .impossible)")
        return "\n".join(lines)


@documented(LINKS)
@dataclass(frozen=True, eq=False, repr=False)
class OrientedLinks(LaggedLinks):
    """The links between time series, with directions at lag 0 where the data gives them.

    A link's p-value is the largest of its tests.

    Attributes
    ----------
    marks
        tigramite's `graph`: "-->" or "" at [cause, effect, lag], and at lag 0 also "<--", "o-o" (no
        direction) and "x-x" (a conflict).
    sepsets
        Maps ((cause, lag), effect) to the series at lag 0 that separate the two, beside their
        parents, if any are needed.
    ambiguous
        The triples ((cause, lag), middle, end) that the votes left open.
    """

    marks: np.ndarray
    sepsets: Mapping[tuple[Lagged, Label], Labels]
    ambiguous: tuple[tuple[Lagged, Label, Label], ...]

    @cached_property
    def significant(self) -> np.ndarray:
        """A boolean array [cause, effect, lag] of the links that no test has ruled out."""
        return self.marks != ""

    @cached_property
    def directed(self) -> np.ndarray:
        """Those of the significant links that are known to run from cause to effect."""
        return self.marks == FORWARD

    @cached_property
    def conflicts(self) -> np.ndarray:
        """Those of the undirected links that the tests want to direct both ways."""
        return self.marks[:, :, 0] == CONFLICT
