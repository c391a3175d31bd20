"""FASK: PC's skeleton, directed by skew (Sanchez-Romero et al. 2019; Ramsey and Andrews 2018).

If x causes y and both are skewed to the right, they go together more closely where x is above its
mean than where y is. Experiments add skew to pooled rows. An indicator for each environment lets
the skeleton lose the links that the experiments alone would make.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..constraint.knowledge import Knowledge
from ..constraint.skeleton_search import search_skeleton
from ..data import labelled_matrix, numeric_table
from ..docstrings import documented
from ..errors import check_level, check_number
from ..glossaries import ROLES, SEARCH
from ..graphs.graph import Graph
from ..graphs.marks import marks_from_arcs
from ..independence.gaussian import GaussCITest
from ..inputs import Pairs, PerRow, Table, Tiers
from ..labels import Label
from ..linalg import as_correlations
from ..parallel import one_thread
from ..result import Result
from ..table.dataset import Dataset
from .design import Design, dataset_of

# In standard errors, the asymmetry that directs an edge.
_LEAST_ASYMMETRY = 2.0
# For normal data it has about the standard error 0.9 (1 - r²)^0.75 / √n, by simulation.
_NORMAL_ERROR, _ERROR_POWER = 0.9, 0.75
# Over the root of the rows: four standard errors of the gap between two halves' correlations.
_CHANCE_GAP = 8.0
# The indicators sum to one, so each gets this share of noise.
_JITTER = 1e-3
# With more indicators than this, no set of conditions is larger than that.
_MANY_INDICATORS, _FEW_CONDITIONS = 12, 3


@dataclass(frozen=True, eq=False, repr=False)
class FaskResult(Result):
    """A `graph`, which may have cycles, and `scores` that rank each [source, target].

    Attributes
    ----------
    graph
        The estimate.
    scores
        At [source, target], a number that ranks that edge.
    """

    graph: Graph
    scores: pd.DataFrame

    def notes(self) -> Iterator[str]:
        if undirected := sum(edge.symbol == "--" for edge in self.graph.edges):
            yield f"{undirected} of the edges show too little skew to be directed."

    def __repr__(self) -> str:
        return "\n  ".join([f"FaskResult: {self.graph!r}", *self.notes()])


@documented(SEARCH, ROLES)
@one_thread()
def fask(
    data: Table,
    environments: PerRow | None = None,
    *,
    labels: Iterable[Label] | None = None,
    alpha: float | None = None,
    extra_edges: float = 0.3,
    tiers: Tiers | None = None,
    forbidden: Pairs | None = None,
    required: Pairs | None = None,
) -> FaskResult:
    """Estimate a graph from skewed data, by Fast Adjacency Skewness.

    Parameters
    ----------
    data
        A table of numbers with roughly linear relations. Take logarithms of concentrations.
    labels
        The variables' names, for an array.
    alpha
        The level of the skeleton's tests. By default, the one that matches the BIC.
    extra_edges
        A pair is also linked if its correlations in the two variables' upper halves differ by this
        much, and significantly.

    Returns
    -------
    FaskResult
        An edge without enough skew stays undirected. Feedback between two variables is not sought.

    Raises
    ------
    InputError
        If a column has gaps or categories, or columns are linearly dependent.

    References
    ----------
    Ramsey and Andrews (2018), arXiv:1805.03108.

    Examples
    --------
    >>> a, noise = np.random.default_rng(0).exponential(size=(2, 2000))
    >>> fask(np.column_stack([a, a + noise]), labels="ab").graph.parents("b")
    ('a',)
    """
    table = Dataset.of(data, labels)
    if environments is not None:
        table = dataset_of(table, environments, None, None, "fask")
    values, names = numeric_table(table, least_rows=5)
    known = Knowledge.of(names, forbidden=forbidden, required=required, tiers=tiers)
    level = chdtrc(1, math.log(len(values))) if alpha is None else check_level("alpha", alpha)
    standard = (values - values.mean(axis=0)) / values.std(axis=0)
    design = Design.of(table) if table.roles else None
    linked = _skeleton(standard, design, names, level, known)

    standard *= np.where((standard**3).mean(axis=0) < 0, -1, 1)
    asymmetry, gap = _asymmetries(standard)
    least = max(check_number("extra_edges", extra_edges, 0), _CHANCE_GAP / math.sqrt(len(values)))
    is_odd = gap > least
    linked |= is_odd if known.gaps is None else is_odd & ~known.gaps
    arcs = linked & (asymmetry > -_LEAST_ASYMMETRY)
    if known.forbidden is not None:
        arcs = np.where(known.forbidden | known.forbidden.T, linked & ~known.forbidden, arcs)
    scores = 2.0 * arcs + (arcs & ~arcs.T) + np.tanh(asymmetry / 20) / 2
    np.fill_diagonal(scores, -1)
    return FaskResult(Graph(marks_from_arcs(arcs), names), labelled_matrix(scores, names))


def _skeleton(
    standard: np.ndarray, design: Design | None, names: Any, level: float, known: Knowledge
) -> np.ndarray:
    """First given all the indicators, and then given any of them."""
    codes = np.zeros(len(standard), int) if design is None else design.codes
    centred = standard if design is None else design.centred(standard, names)
    (rows, count), sizes = standard.shape, np.bincount(codes)
    sums = np.array([np.bincount(codes, column) for column in standard.T])
    pooled = standard.T @ standard
    test = GaussCITest(as_correlations(centred.T @ centred), rows - len(sizes) + 1, names)
    linked = search_skeleton(test, level, known).adjacent
    if len(sizes) == 1:
        return linked
    among = np.diag(sizes) - np.outer(sizes, sizes) / rows
    scatter = np.block([[pooled, sums], [sums.T, among + _JITTER * np.diag(among.diagonal())]])
    gaps = np.pad(~linked, (0, len(sizes)))
    gaps[count:, count:] = True
    fixed = None if known.fixed is None else np.pad(known.fixed, (0, len(sizes)))
    test = GaussCITest(
        as_correlations(scatter), rows, [*names, *(("environment", i) for i in range(len(sizes)))]
    )
    m_max = _FEW_CONDITIONS if len(sizes) > _MANY_INDICATORS else None
    return search_skeleton(test, level, Knowledge(gaps, fixed), m_max=m_max).adjacent[
        :count, :count
    ]


def _asymmetries(standard: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At [x, y], in standard errors, how much closer the two are where x is high than where y is;
    and how far their correlations in those two halves differ.
    """
    rows, high = len(standard), 1.0 * (standard > 0)
    upper, squares = standard * high, standard**2
    own, other, both = (upper**2).sum(axis=0)[:, None], high.T @ squares, upper.T @ standard
    closeness = both / np.sqrt(own * other)
    whole = standard.T @ standard / rows
    difference = np.sign(whole) * (closeness - closeness.T)
    error = _NORMAL_ERROR * np.maximum(1 - whole**2, 1e-12) ** _ERROR_POWER / math.sqrt(rows)
    counts = high.sum(axis=0)[:, None]
    first, second = upper.sum(axis=0)[:, None], high.T @ standard
    with np.errstate(divide="ignore", invalid="ignore"):  # A half may be constant.
        halves = (both - first * second / counts) / np.sqrt(
            (own - first**2 / counts) * (other - second**2 / counts)
        )
    return difference / error, np.nan_to_num(np.abs(halves - halves.T), posinf=0)
