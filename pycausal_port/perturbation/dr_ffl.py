"""DR-FFL: down-ranking of feed-forward loops (Pinna, Soranzo and de la Fuente 2010).

An experiment moves all the descendants of its variable, so the perturbation graph holds indirect
effects too. Its strongly connected components are contracted, and the edges between two components
go when a longer path joins them. Inside a component nothing can be told apart, so all edges stay.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..compiled import kernel
from ..errors import InputError
from ..graphs.adjacency import adjacency_of
from ..graphs.graph import Graph
from ..graphs.marks import ARROW, TAIL, marks_from_arcs
from ..graphs.order import sort_topologically
from ..labels import Label, Labels
from .responses import Responses, responses_from_knockouts, responses_from_table
from .result import PerturbationResult
from .thresholds import find_effects


@dataclass(frozen=True, eq=False, repr=False)
class DRFFLResult(PerturbationResult):
    """DR-FFL's graph, with the z-scores, perturbation graph and components behind it."""

    _component: np.ndarray

    @cached_property
    def components(self) -> tuple[Labels, ...]:
        """The strongly connected components of the perturbation graph."""
        members: dict[int, list[Label]] = {}
        for label, component in zip(self.graph.labels, self._component.tolist(), strict=True):
            members.setdefault(component, []).append(label)
        return tuple(map(tuple, members.values()))


def dr_ffl(
    wild_type: Any,
    knockouts: Any = None,
    beta: float | str | None = None,
    *,
    fdr: float | None = None,
    perturbed: Any = None,
) -> DRFFLResult:
    """A directed graph, cycles allowed, from one experiment per variable.

    `wild_type` is a row of means, or replicated rows. Row i of `knockouts` is the experiment for
    variable i. For replicates, pass a DataFrame whose index names the variable that each row
    perturbs, or an array [experiment, replicate, variable]. Or pass all rows as one table, with
    `perturbed` as in `transwesd`.

    A response is an effect if its z-score exceeds `beta`: a number, or ``"likelihood"``, which fits
    the cut to the scores. With replicates, `fdr` tests each change instead, and controls the false
    discovery rate at that level. The default is ``fdr=0.05`` where the wild type and every
    experiment are replicated, and ``beta="likelihood"`` otherwise.
    """
    if (knockouts is None) == (perturbed is None):
        raise InputError("give either wild_type and knockouts, or one table and perturbed")
    if knockouts is None:
        return dr_ffl_on(responses_from_table(wild_type, perturbed), beta, fdr)
    return dr_ffl_on(responses_from_knockouts(wild_type, knockouts), beta, fdr)


def dr_ffl_on(
    responses: Responses, beta: float | str | None = None, fdr: float | None = None
) -> DRFFLResult:
    effects, cut = find_effects(responses, beta, fdr)
    kept, component = drop_feed_forward(effects)
    graph, perturbation_graph = (
        Graph(marks_from_arcs(arcs, "digraph"), responses.labels, "digraph")
        for arcs in (kept, effects)
    )
    return DRFFLResult(graph, perturbation_graph, cut, responses, component)


def drop_feed_forward(arcs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The arcs that stay, and the number of each node's component."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    flat = np.flatnonzero(arcs)
    starts = flat.searchsorted(np.arange(len(arcs) + 1) * len(arcs)).astype(np.int32)
    heads = (flat % len(arcs)).astype(np.int32)
    sparse = csr_array((np.ones(len(flat)), heads, starts), arcs.shape)
    count, component = connected_components(sparse, connection="strong")

    contracted = np.zeros((count, count), np.int8)
    _contract(starts, heads, component, contracted)
    adjacency = adjacency_of(contracted)
    bypassed = _bypassed(contracted, adjacency, sort_topologically(contracted, adjacency))
    return arcs & ~bypassed[component].take(component, axis=1), component


@kernel
def _contract(
    starts: np.ndarray, heads: np.ndarray, component: np.ndarray, marks: np.ndarray
) -> None:
    for node in range(len(component)):
        for arc in range(starts[node], starts[node + 1]):
            a, b = component[node], component[heads[arc]]
            if a != b:
                marks[a, b], marks[b, a] = ARROW, TAIL


@kernel
def _bypassed(marks: np.ndarray, adjacency: np.ndarray, order: np.ndarray) -> np.ndarray:
    """True at the edges of a DAG whose ends a longer path joins. Descendants are bit sets."""
    count = len(marks)
    bypassed = np.zeros((count, count), np.bool_)
    descendants = np.zeros((count, count // 64 + 1), np.int64)
    for a in order[::-1]:
        neighbours, below = adjacency[adjacency[a] : adjacency[a + 1]], descendants[a]
        for b in neighbours:
            if marks[a, b] == ARROW:
                for word in range(len(below)):
                    below[word] |= descendants[b, word]
        for b in neighbours:
            if marks[a, b] == ARROW:
                bypassed[a, b] = below[b >> 6] >> (b & 63) & 1
                below[b >> 6] |= 1 << (b & 63)
    return bypassed
