"""TRANSWESD: transitive reduction of weighted signed digraphs (Klamt, Flassig, Sundmacher 2010).

Each effect has a sign, and a weight 1 - abs(rho) that is low when it is certain. A path has the
product of its signs and the largest of its weights. An edge of weight w is explained by a
cycle-free path that avoids it, has its sign and weighs less than alpha * w. From the heaviest edge
down, an explained edge goes if all that went before it stay explained.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from ..docstrings import documented
from ..errors import InputError, check_choice, check_count, check_number, listing
from ..glossaries import RESPONSES, SCREENS
from ..graphs.graph import Graph
from ..inputs import PerRow, Table
from .responses import Responses, responses_from_table
from .result import PerturbationResult, digraph, pair_frame
from .signed_paths import reduce_signed
from .thresholds import find_effects

if TYPE_CHECKING:
    import pandas as pd

# A weight carries its edge's sign, so it cannot be 0; below this it is rounding error anyway.
LEAST_WEIGHT = 1e-12


@documented(RESPONSES)
@dataclass(frozen=True, eq=False, repr=False)
class TranswesdResult(PerturbationResult):
    """TRANSWESD's graph and the steps behind it. Its graphs' weights are `signs` * `weights`.

    Attributes
    ----------
    perturbation_graph
        An edge for every effect, direct or not.
    ranking
        Every ordered pair, likeliest first.
    signs
        1 or -1 at each edge of the perturbation graph.
    weights
        1 - abs(rho) for every pair. Low means certain.
    """

    @cached_property
    def signs(self) -> pd.DataFrame:
        """1 or -1 at each edge of the perturbation graph, and 0 elsewhere."""
        return pair_frame(np.sign(self._effects).astype(np.int8), self.graph.labels)

    @cached_property
    def weights(self) -> pd.DataFrame:
        """1 - abs(rho) for every pair, [source, target]. Low means certain."""
        return pair_frame(1 - np.abs(self._responses.correlations), self.graph.labels)


@overload
def transwesd(data: Graph, *, alpha: float = ..., max_path_length: int | None = ...) -> Graph: ...
@overload
def transwesd(
    data: Any,
    perturbed: Any,
    beta: float | str | None = ...,
    gamma: float = ...,
    *,
    fdr: float | None = ...,
    alpha: float = ...,
    sign: str = ...,
    max_path_length: int | None = ...,
) -> TranswesdResult: ...
@documented(SCREENS)
def transwesd(
    data: Table | Graph,
    perturbed: PerRow | None = None,
    beta: float | str | None = None,
    gamma: float = 0.0,
    *,
    fdr: float | None = None,
    alpha: float = 0.95,
    sign: str = "effect",
    max_path_length: int | None = None,
) -> TranswesdResult | Graph:
    """A signed directed graph, cycles allowed, from one experiment per variable.

    Parameters
    ----------
    data
        A table with a column per variable. Or a `Graph` with signed weights, to be reduced.
    gamma
        An effect must also change the mean by more than this.
    alpha
        An edge of weight w is explained by a path of its sign that weighs less than alpha * w.
        Lower values remove less.
    sign
        That of the "effect", the response relative to the direction of the push, or that of the
        "change" alone.
    max_path_length
        The most edges in an explaining path.

    Returns
    -------
    TranswesdResult or Graph
        The result with its `graph`; for a graph, its reduction.

    Raises
    ------
    InputError
        If a graph lacks weights, or comes with options other than `alpha` and `max_path_length`.

    References
    ----------
    Klamt, Flassig and Sundmacher (2010).

    Examples
    --------
    >>> a, b = np.random.default_rng(0).normal(size=(2, 60))
    >>> hit = np.repeat([None, "a", "b"], 20)
    >>> a -= 5 * (hit == "a")
    >>> table = pd.DataFrame({"a": a, "b": a + b - 5 * (hit == "b")})
    >>> [str(edge) for edge in transwesd(table, hit).graph.edges]
    ['a -> b']
    """
    if not isinstance(data, Graph):
        return transwesd_on(
            responses_from_table(data, perturbed), beta, gamma, fdr, alpha, sign, max_path_length
        )
    if any(option is not None for option in (perturbed, beta, fdr)) or gamma or sign != "effect":
        raise InputError("with a graph, the only options are alpha and max_path_length")
    if data.weights is None and data.marks.any():
        raise InputError("the graph needs weights: their signs, and sizes that are low if certain")
    if not np.array_equal(data.marks != 0, data.directed | data.directed.T):
        raise InputError("every edge of the graph must be directed; for cycles, use kind='digraph'")
    return digraph(_reduced(data.to_array("from_to"), alpha, max_path_length), data.labels)


def transwesd_on(
    responses: Responses,
    beta: float | str | None = None,
    gamma: float = 0.0,
    fdr: float | None = None,
    alpha: float = 0.95,
    sign: str = "effect",
    max_path_length: int | None = None,
) -> TranswesdResult:
    check_choice("sign", sign, ("effect", "change"))
    weights = np.maximum(1 - np.abs(responses.correlations), LEAST_WEIGHT)
    effects, cut = find_effects(responses, beta, fdr)
    effects &= np.abs(responses.changes) > check_number("gamma", gamma, 0)
    np.copysign(weights, responses.changes, out=weights)
    if sign == "effect":
        push = np.sign(responses.changes.diagonal())
        if (still := np.flatnonzero((push == 0) & effects.any(axis=1))).size:
            raise InputError(
                f"the experiment for {listing(responses.labels[i] for i in still)} leaves its own "
                "mean unchanged, so its effects have no sign; pass sign='change'"
            )
        weights *= push[:, None]
    weights *= effects
    graph = digraph(_reduced(weights, alpha, max_path_length), responses.labels)
    return TranswesdResult(graph, cut, responses, weights)


def _reduced(weights: np.ndarray, alpha: float, max_path_length: int | None) -> np.ndarray:
    alpha = check_number("alpha", alpha, 0)
    if max_path_length is not None:
        max_path_length = min(check_count("max_path_length", max_path_length, 2), len(weights))
    return weights * reduce_signed(weights, alpha, max_path_length)
