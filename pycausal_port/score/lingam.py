"""LiNGAM: a linear model with non-Gaussian noise identifies its DAG (Shimizu et al. 2006).

Independent component analysis finds the rows of I - B up to order and scale. The rows are matched
to variables, and the variables put in the order that makes B most nearly triangular. Each is then
regressed on its forerunners in ten blocks of rows, and a slope stays if its mean over the blocks
is at least its standard deviation.
"""

from __future__ import annotations

import warnings
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from ..data import numeric_table
from ..docstrings import documented
from ..errors import InputError
from ..glossaries import FIT
from ..graphs.graph import Graph
from ..graphs.marks import marks_from_arcs
from ..inputs import (
    Table,
)
from ..labels import Labels, labels_where, name_order
from ..linalg import as_correlations, refuse_proportional
from ..options import checked
from ..parallel import one_thread
from ..rng.stream import Seed, as_stream
from .best_order import best_order
from .ica import unmixing_matrix
from .non_gaussian import OrderedFit, has_gaussian_noise, refuse_dependent, supported_graph

BLOCKS = 10
_MOST_FOR_EXACT_ORDER = 8
# A search that does not settle turns the rounding of a change of units into another order.
_DECIMALS = 7


@documented(FIT)
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LingamResult(OrderedFit):
    """A causal `order`, its weighted `dag`, and the `graph` of the arrows that the data supports.

    Attributes
    ----------
    stde
        Each variable's noise spread.
    ci
        Each variable's intercept.
    converged
        If false, no independent components were found and the order is arbitrary.
    """

    stde: np.ndarray
    ci: np.ndarray
    converged: bool


@checked
@one_thread()
def lingam(data: Table, *, rng: Seed = None, like_r: bool = False) -> LingamResult:
    """The DAG of a linear model whose noise is not Gaussian, by independent components.

    Parameters
    ----------
    data
        A table of numbers. Neither its units nor the order of its rows or columns matter.
    rng
        Draws the search's start.
    like_r
        As pcalg does, take the data as it stands, and direct every edge even if the noise is
        Gaussian.

    Returns
    -------
    LingamResult
        The order and its weighted DAG, and the graph of the arrows that the data supports.

    Raises
    ------
    InputError
        If there are fewer than two columns or too few rows, or columns are linearly dependent.

    References
    ----------
    ``pcalg::lingam``. Shimizu, Hoyer, Hyvärinen and Kerminen (2006).

    Examples
    --------
    >>> cause, noise = np.random.default_rng(0).uniform(size=(2, 1000))
    >>> table = pd.DataFrame({"effect": cause + noise, "cause": cause})
    >>> lingam(table).order
    ('cause', 'effect')
    """
    values, labels = numeric_table(data)
    rows, count = values.shape
    if count < 2:
        raise InputError("data: lingam needs at least two columns")
    if rows < BLOCKS * (count + 1):
        raise InputError(
            f"data has {rows} rows, but lingam fits {count} variables in each of {BLOCKS} blocks "
            f"and needs at least {BLOCKS * (count + 1)}"
        )
    columns = list(range(count)) if like_r else name_order(labels)
    # Sums round by the layout.
    values = np.asfortranarray(values if like_r else _shuffled(values, columns))
    centred = values - values.mean(axis=0)
    covariance = centred.T @ centred / rows
    refuse_proportional(as_correlations(covariance), labels)
    refuse_dependent(covariance, labels)
    standard = centred / np.sqrt(covariance.diagonal())
    mixed = centred if like_r else np.asfortranarray(standard[:, columns].round(_DECIMALS))
    start = as_stream(rng).rnorm(count**2).reshape(count, count).T
    unmixing, converged = unmixing_matrix(mixed, mixed.T @ mixed / rows, start)
    order = [columns[place] for place in _causal_order(unmixing)]
    if not converged:
        warnings.warn(
            "lingam found no independent components, so its order is arbitrary; "
            "use direct_lingam or, if the noise is close to Gaussian, boss",
            stacklevel=4,
        )
    blocks = values[: rows // BLOCKS * BLOCKS].reshape(BLOCKS, -1, count)
    advice = "shuffle them" if like_r else "use direct_lingam"
    slopes, spreads, intercepts = _fit_blocks(blocks, order, labels, advice)
    back = np.argsort(order)
    mean = slopes.mean(axis=0)
    weights = np.where(np.abs(mean) < slopes.std(axis=0, ddof=1), 0, mean)[np.ix_(back, back)].T
    dag = Graph(marks_from_arcs(weights), labels, weights=weights)
    gaussian = has_gaussian_noise(standard, order)
    return LingamResult(
        graph=dag if like_r else supported_graph(dag, gaussian),
        dag=dag,
        order=tuple(labels[variable] for variable in order),
        gaussian=labels_where(labels, gaussian),
        stde=spreads.mean(axis=0)[back],
        ci=intercepts.mean(axis=0)[back],
        converged=converged,
    )


def _shuffled(values: np.ndarray, columns: list[int]) -> np.ndarray:
    """The rows in a random order that does not depend on the order in which they came."""
    leading = values[:, columns[0]]
    ranked = leading.argsort()
    if not np.diff(leading[ranked]).all():
        ranked = np.lexsort(values.T[columns[::-1]])
    return values[ranked[np.random.default_rng(0).permutation(len(values))]]


def _causal_order(unmixing: np.ndarray) -> list[int]:
    from scipy.optimize import linear_sum_assignment

    with np.errstate(divide="ignore"):
        matched = unmixing[linear_sum_assignment(1 / np.abs(unmixing.T))[1]]
    slopes = np.eye(len(matched)) - matched / matched.diagonal()[:, None]
    return (_exact_order if len(slopes) <= _MOST_FOR_EXACT_ORDER else _pruned_order)(slopes)


def _exact_order(slopes: np.ndarray) -> list[int]:
    """The order with the least sum of squared slopes against it."""
    count = len(slopes)
    squares = (slopes**2)[~np.eye(count, dtype=bool)].reshape(count, count - 1)
    is_later = 1 - (np.arange(2 ** (count - 1)) >> np.arange(count - 1)[:, None] & 1)
    return best_order(-squares @ is_later)


def _pruned_order(slopes: np.ndarray) -> list[int]:
    """An order of the DAG that is left once enough of the smallest slopes are dropped."""
    count = len(slopes)
    ranks = np.abs(slopes).argsort(axis=None).argsort().reshape(count, count)
    cuts = range(count * (count + 1) // 2, count**2 + 1)
    first = bisect_left(cuts, True, key=lambda cut: len(_sources_first(ranks >= cut)) == count)
    return _sources_first(ranks >= cuts[first])


def _sources_first(is_parent: np.ndarray) -> list[int]:
    """Keep taking the first node without a parent left, which is pcalg's topological order."""
    waiting, order = is_parent.sum(axis=1), []
    while waiting[node := int(waiting.argmin())] == 0:
        order.append(node)
        waiting -= is_parent[:, node]
        waiting[node] = 1
    return order


def _fit_blocks(
    blocks: np.ndarray, order: list[int], labels: Labels, advice: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each block's slopes, noise spreads and intercepts, with the variables in causal order."""
    means = blocks.mean(axis=1, keepdims=True)
    centred = blocks - means
    covariances = centred.transpose(0, 2, 1) @ centred / blocks.shape[1]
    refuse_dependent(covariances, labels, " or constant in a tenth of the rows", advice)
    lower = np.linalg.cholesky(covariances[:, order][:, :, order])
    spreads = lower.diagonal(axis1=1, axis2=2)
    unmixing = np.linalg.inv(lower / spreads[:, None, :])
    return -np.tril(unmixing, -1), spreads, np.einsum("bij,bj->bi", unmixing, means[:, 0, order])
