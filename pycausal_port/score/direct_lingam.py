"""DirectLiNGAM (Shimizu et al. 2011): a causal order without a search, pruned by the lasso."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..constraint.knowledge import Knowledge
from ..data import numeric_table
from ..docstrings import documented
from ..errors import InputError
from ..glossaries import BY_SCORE, FIT
from ..graphs.graph import Graph
from ..graphs.marks import marks_from_arcs
from ..graphs.order import require_acyclic
from ..inputs import (
    Pairs,
    Table,
    Tiers,
)
from ..labels import Labels, labels_where, name_order
from ..linalg import as_correlations, refuse_proportional
from ..options import checked
from ..parallel import one_thread
from .adaptive_lasso import adaptive_lasso
from .exogenous_order import exogenous_order
from .non_gaussian import OrderedFit, has_gaussian_noise, refuse_dependent, supported_graph

# The time grows with at least the cube of this.
MOST_VARIABLES = 1000


@documented(FIT)
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DirectLingamResult(OrderedFit):
    """A causal `order`, its weighted `dag`, and a `graph` with the arrows that data supports."""


@documented(BY_SCORE)
@checked
@one_thread()
def direct_lingam(
    data: Table,
    *,
    tiers: Tiers | None = None,
    forbidden: Pairs | None = None,
    required: Pairs | None = None,
    like_r: bool = False,
) -> DirectLingamResult:
    """The DAG of a linear model whose noise is not Gaussian, by DirectLiNGAM.

    Tiers and required edges bind the order too.

    Parameters
    ----------
    data
        A table of numbers.
    like_r
        Direct every edge, as the lingam package does, even where the noise is Gaussian.

    Returns
    -------
    DirectLingamResult
        `order` and `dag` are the package's, and `graph` keeps the arrows that the data supports.

    Raises
    ------
    InputError
        If there are no more rows than columns, columns are linearly dependent, or the knowledge
        contradicts itself.

    References
    ----------
    The lingam package's ``DirectLiNGAM``. Shimizu and others (2011).

    Examples
    --------
    >>> cause, noise = np.random.default_rng(0).uniform(size=(2, 1000))
    >>> table = pd.DataFrame({"effect": cause + noise, "cause": cause})
    >>> direct_lingam(table).order
    ('cause', 'effect')
    """
    values, labels = numeric_table(data)
    rows, count = values.shape
    if not 2 <= count <= MOST_VARIABLES:
        raise InputError(f"direct_lingam takes 2 to {MOST_VARIABLES:,} columns, not {count:,}")
    if rows <= count:
        raise InputError(f"data has {rows} rows, but direct_lingam needs more rows than columns")
    knowledge = Knowledge.of(labels, forbidden=forbidden, required=required, tiers=tiers)
    centred = values - values.mean(axis=0)
    covariance = centred.T @ centred / rows
    correlation, scales = as_correlations(covariance), np.sqrt(covariance.diagonal())
    refuse_proportional(correlation, labels)
    refuse_dependent(covariance, labels)
    standard, by_name = centred / scales, name_order(labels)
    before = _precedence(knowledge, labels)[np.ix_(by_name, by_name)]
    order = [by_name[i] for i in exogenous_order(np.ascontiguousarray(standard.T[by_name]), before)]
    weights = _slopes(correlation, rows, order, knowledge) * scales / scales[:, None]
    dag, gaussian = (
        Graph(marks_from_arcs(weights), labels, weights=weights),
        has_gaussian_noise(standard, order),
    )
    known = None if knowledge.forbidden is None else knowledge.forbidden.T
    return DirectLingamResult(
        graph=dag if like_r else supported_graph(dag, gaussian, known),
        dag=dag,
        order=tuple(labels[variable] for variable in order),
        gaussian=labels_where(labels, gaussian),
    )


def _precedence(knowledge: Knowledge, labels: Labels) -> np.ndarray:
    """True at [a, b] if a must come before b."""
    before = np.zeros((len(labels), len(labels)), bool)
    if (tier := knowledge.tier) is not None:
        before |= (tier[:, None] < tier) & (tier[:, None] >= 0)
    if knowledge.required is not None:
        before |= knowledge.required
        graph = Graph(marks_from_arcs(before, "digraph"), labels, "digraph")
        require_acyclic(graph, "required, together with tiers,")
    return before


def _slopes(
    correlation: np.ndarray, rows: int, order: list[int], knowledge: Knowledge
) -> np.ndarray:
    """Least squares on the parents that the lasso picks, at [parent, child]."""
    slopes = np.zeros(correlation.shape)
    for place, child in enumerate(order):
        earlier = np.array(order[:place], int)
        if knowledge.forbidden is not None:
            earlier = earlier[~knowledge.forbidden[earlier, child]]
        if len(earlier):
            chosen = adaptive_lasso(correlation[np.ix_(*2 * [[*earlier, child]])], rows)
            if knowledge.required is not None:
                chosen |= knowledge.required[earlier, child]
            parents = earlier[chosen]
            among = correlation[np.ix_(parents, parents)]
            slopes[parents, child] = np.linalg.solve(among, correlation[parents, child])
    return slopes
