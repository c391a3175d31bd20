"""Linear Gaussian models on a DAG, and their data under interventions."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..compiled import kernel
from ..data import labelled_matrix
from ..docstrings import documented
from ..errors import InputError, check_count, check_number
from ..glossaries import DRAWS
from ..graphs.graph import Graph
from ..graphs.order import as_graph, topological_order
from ..inputs import Matrix, PerVariable, Variables
from ..labels import Label, Labels, positions
from ..options import checked
from ..rng.binomial import binomial
from ..rng.sampling import without_replacement
from ..rng.stream import Seed, as_stream
from ..rng.twister import fill_uniform, index_below
from .edges import Edges, check_bounds, check_nodes

if TYPE_CHECKING:
    import pandas as pd

_TILE = 32


@dataclass(frozen=True, eq=False, repr=False, init=False)
class GaussParDAG:
    """A linear Gaussian model: each node is its intercept, plus its weighted parents, plus noise.

    Parameters
    ----------
    graph
        A DAG in any order. Without weights, each is 1.
    error_variances, intercepts
        One number for all nodes, or one for each: a Series or dict by label, or else in the graph's
        order.

    Raises
    ------
    InputError
        If the graph is no DAG, or a variance is negative.

    References
    ----------
    ``pcalg::GaussParDAG``.

    Examples
    --------
    >>> model = GaussParDAG(Graph.from_edges([("a", "b")], weights=[2]))
    >>> float(model.covariance().loc["b", "b"])
    5.0
    """

    graph: Graph
    error_variances: np.ndarray
    intercepts: np.ndarray
    _ranks: np.ndarray

    def __init__(
        self, graph: Graph, error_variances: PerVariable = 1.0, intercepts: PerVariable = 0.0
    ) -> None:
        graph = as_graph(graph)
        variances = _per_node("error_variances", error_variances, graph.labels, least=0)
        intercepts = _per_node("intercepts", intercepts, graph.labels)
        ranks = np.argsort(topological_order(graph))
        vars(self).update(
            graph=graph, error_variances=variances, intercepts=intercepts, _ranks=ranks
        )

    @property
    def weights(self) -> pd.DataFrame:
        """The weight of a -> b at [a, b]."""
        return self.graph.to_matrix("from_to").astype(float)

    def covariance(self, target: Variables = (), ivent_var: ArrayLike = 0.0) -> pd.DataFrame:
        """The covariance matrix.

        Parameters
        ----------
        target
            The variables that an intervention cuts off from their parents.
        ivent_var
            The variances that it gives them.
        """
        targets, variances = self._targets(target), self.error_variances.copy()
        variances[targets] = _per_node("ivent_var", ivent_var, self._labels_at(targets), least=0)
        loadings = _loadings(self._edges_without(targets), variances)
        return labelled_matrix(loadings @ loadings.T, self.graph.labels)

    @documented(DRAWS)
    def simulate(
        self, n: int, target: Variables = (), target_value: ArrayLike = (), *, rng: Seed = None
    ) -> pd.DataFrame:
        """Draw a table from the model.

        Parameters
        ----------
        n
            The number of rows.
        target
            The variables that an intervention cuts off from their parents.
        target_value
            The values at which it holds them.
        """
        import pandas as pd

        rows, targets = check_count("n", n), self._targets(target)
        levels = _levels(target_value, rows, self._labels_at(targets))
        # R draws observation by observation, for targets too, but not for a node without noise.
        noisy = np.flatnonzero(self.error_variances)
        noise = as_stream(rng).rnorm(rows * len(noisy)).reshape(rows, len(noisy))
        values = np.empty((len(self.intercepts), rows))
        _scale_noise(values, noise, np.sqrt(self.error_variances), self.intercepts)
        values[targets] = levels.T
        self._edges_without(targets).propagate(values)
        return pd.DataFrame(values.T, columns=list(self.graph.labels), copy=False)

    def _targets(self, target: Any) -> list[int]:
        targets = positions(self.graph.labels, target, "target")
        if len(set(targets)) < len(targets):
            raise InputError(f"target: each variable must occur once, but it is {target!r}")
        return targets

    def _labels_at(self, nodes: list[int]) -> Labels:
        return tuple(self.graph.labels[node] for node in nodes)

    def _edges_without(self, targets: list[int]) -> Edges:
        """The edges that survive an intervention, from the top of the graph down."""
        edges, free = Edges.of(self.graph), np.ones(len(self.intercepts), bool)
        free[targets] = False
        edges = edges.take(free[edges.targets])
        return edges.take(np.argsort(self._ranks[edges.targets], kind="stable"))

    def __repr__(self) -> str:
        return f"GaussParDAG({self.graph!r})"


@documented(DRAWS)
def rmvnorm_ivent(
    n: int,
    model: GaussParDAG,
    target: Variables = (),
    target_value: Matrix = (),
    *,
    rng: Seed = None,
) -> pd.DataFrame:
    """`n` rows from a linear Gaussian model, observed or with targets held at given values.

    Parameters
    ----------
    n
        The number of rows.
    model
        The model to draw from.
    target
        The variables to hold.
    target_value
        One value per target, or a matrix whose row i holds those of sample i.

    Returns
    -------
    pandas.DataFrame
        A column for each variable.

    Raises
    ------
    InputError
        If `model` is no `GaussParDAG`, or the values do not fit the targets.

    References
    ----------
    ``pcalg::rmvnorm.ivent``.

    Examples
    --------
    >>> model = r_gauss_pardag(3, 0.5, labels="abc", rng=1)
    >>> rmvnorm_ivent(2, model, ["a"], [5], rng=1)["a"].tolist()
    [5.0, 5.0]
    """
    if not isinstance(model, GaussParDAG):
        raise InputError(f"model must be a GaussParDAG, not a {type(model).__name__}")
    return model.simulate(n, target, target_value, rng=rng)


@documented(DRAWS)
@checked
def r_gauss_pardag(
    p: int,
    prob: float,
    top_sort: bool = False,
    normalize: bool = False,
    lbe: float = 0.1,
    ube: float = 1.0,
    neg_coef: bool = True,
    labels: Iterable[Label] | None = None,
    lbv: float = 0.5,
    ubv: float = 1.0,
    *,
    rng: Seed = None,
) -> GaussParDAG:
    """A random linear Gaussian model on `p` nodes, each pair joined with probability `prob`.

    Parameters
    ----------
    p
        The number of nodes.
    prob
        The chance that a pair is joined.
    top_sort
        Leave the nodes in topological order.
    normalize
        Rescale the model so that every variable has variance 1.
    lbe
        The lower bound of the uniform weights.
    ube
        Their upper bound.
    neg_coef
        Whether the weights get random signs.
    labels
        The nodes' names.
    lbv
        The lower bound of the uniform error variances.
    ubv
        Their upper bound.

    Returns
    -------
    GaussParDAG
        The model, from which `rmvnorm_ivent` draws.

    Raises
    ------
    InputError
        If a number is out of its range.

    References
    ----------
    ``pcalg::r.gauss.pardag``.

    Examples
    --------
    >>> r_gauss_pardag(4, 0.5, rng=1).simulate(10, rng=1).shape
    (10, 4)
    """
    count, prob = check_nodes("p", p), check_number("prob", prob, 0, 1)
    low, high = check_bounds("lbe", lbe, "ube", ube)
    variance_bounds = check_bounds("lbv", check_number("lbv", lbv, 0), "ubv", ubv)
    if normalize and ubv == 0:
        raise InputError("normalize: a model without noise (ubv=0) has no variance to rescale")
    stream = as_stream(rng)
    variances = stream.runif(count, *variance_bounds)
    order = np.arange(count) if top_sort else stream.positions(count)
    draws = (
        _draw_parents(stream.state, i, prob, low, high, bool(neg_coef)) for i in range(1, count)
    )
    parents, drawn = zip(*draws, strict=True)
    sources, weights = order[np.concatenate(parents)], np.concatenate(drawn)
    targets = np.repeat(order[1:], [len(some) for some in parents])
    if normalize:
        loadings = _loadings(Edges(sources, targets, weights), variances)
        totals = np.einsum("ij,ij->i", loadings, loadings)
        variances, weights = (
            variances / totals,
            weights * np.sqrt(totals[sources] / totals[targets]),
        )
    return GaussParDAG(Edges(sources, targets, weights).to_graph(count, labels), variances)


@kernel
def _draw_parents(
    state: np.ndarray, earlier: int, prob: float, low: float, high: float, signed: bool
) -> tuple[np.ndarray, np.ndarray]:
    parents = without_replacement(state, earlier, binomial(state, earlier, prob))
    weights = np.empty(len(parents))
    fill_uniform(state, weights, low, high)
    if signed:
        for i in range(len(weights)):
            weights[i] *= 2 * index_below(state, 2) - 1
    return parents, weights


@kernel
def _scale_noise(out: np.ndarray, noise: np.ndarray, sds: np.ndarray, means: np.ndarray) -> None:
    """Transposed, a few observations at a time so that both sides stay in the cache."""
    for start in range(0, len(noise), _TILE):
        column = 0
        for node in range(len(out)):
            for row in range(start, min(start + _TILE, len(noise))):
                out[node, row] = means[node] + (sds[node] * noise[row, column] if sds[node] else 0)
            column += sds[node] > 0


def _loadings(edges: Edges, variances: np.ndarray) -> np.ndarray:
    """Each node's coefficients on the standardised errors, one row per node."""
    loadings = np.diag(np.sqrt(variances))
    edges.propagate(loadings)
    return loadings


def _levels(target_value: Any, rows: int, targets: Labels) -> np.ndarray:
    if np.size(target_value) and not targets:
        raise InputError("target_value needs a target")
    if np.ndim(target_value) < 2:
        return _per_node("target_value", target_value, targets)[None]
    if set(getattr(target_value, "columns", ())) == set(targets) and targets:
        target_value = target_value[list(targets)]
    return _finite("target_value", target_value, (rows, len(targets)))


def _per_node(name: str, given: Any, labels: Labels, least: float = -np.inf) -> np.ndarray:
    if hasattr(given, "keys"):
        if set(given.keys()) != set(labels):
            raise InputError(f"{name} must be labelled with exactly the variables it is for")
        given = [given[label] for label in labels]
    values = _finite(name, [given] * len(labels) if np.ndim(given) == 0 else given, (len(labels),))
    if (values < least).any():
        raise InputError(f"{name} must be at least {least:g}")
    values.flags.writeable = False
    return values


def _finite(name: str, given: Any, shape: tuple[int, ...]) -> np.ndarray:
    values = np.asarray(given)
    if values.shape != shape:
        raise InputError(f"{name} must have the shape {shape}, not {values.shape}")
    if values.dtype.kind not in "fiub" or not np.isfinite(values).all():
        raise InputError(f"{name} must hold finite numbers")
    return values.astype(float)
