"""The generalized adjustment criterion (Perković, Textor, Kalisch and Maathuis).

A path from X is *proper* if only its first node is in X, and *possibly causal* if it could be
directed from X to Y in some graph of the class. Adjusting for Z gives the total effect of X on Y
in every one of them exactly if

1. the graph is *amenable*: each proper possibly causal path starts with a directed edge, which in
   a MAG or PAG must be visible;
2. Z holds no *forbidden* node: a possible descendant of a node, other than X, on such a path;
3. Z blocks the other paths, which is to say that it separates X from Y once the first edges of
   those paths are gone (the *proper back-door graph*).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..docstrings import documented
from ..glossaries import ADJUSTMENT
from ..graphs.adjacency import adjacency_of, neighbours, parents_and_siblings
from ..graphs.equivalence import extend
from ..graphs.graph import Graph
from ..graphs.hidden import with_hidden_variables
from ..graphs.marks import ARROW, TAIL
from ..graphs.order import as_graph, require_acyclic
from ..graphs.pag_paths import Ends, is_visible
from ..graphs.reach import TO_POSSIBLE_CHILDREN, TO_POSSIBLE_PARENTS, connected
from ..graphs.separation import disjoint_sets, relatives
from ..graphs.validity import require_valid_pdag
from ..inputs import Variables
from ..labels import Labels, labels_where, positions


@dataclass(frozen=True)
class AdjustmentCheck:
    """Whether a set is `valid` for adjustment, and the three conditions that make it so.

    Attributes
    ----------
    valid
        Whether all three conditions hold.
    amenable
        Whether the graph allows adjustment for this effect at all.
    avoids_forbidden
        Whether the set holds no forbidden variable.
    blocks_paths
        Whether it blocks every non-causal path.
    forbidden
        The variables that may not be adjusted for.
    """

    valid: bool
    amenable: bool
    avoids_forbidden: bool
    blocks_paths: bool
    forbidden: Labels

    def __bool__(self) -> bool:
        return self.valid


@documented(ADJUSTMENT)
def gac(
    graph: Graph, x: "Variables", y: "Variables", z: "Variables | None" = None
) -> AdjustmentCheck:
    """Check whether adjusting for z gives the total effect of x on y.

    Parameters
    ----------
    z
        The variables to adjust for. Unobserved ones count as forbidden.

    Returns
    -------
    AdjustmentCheck
        The verdict, each of the criterion's three conditions, and the forbidden variables.

    Raises
    ------
    InputError
        If a variable is unknown, or `x` and `y` overlap.

    References
    ----------
    ``pcalg::gac``.

    Examples
    --------
    >>> dag = Graph.from_edges([("z", "x"), ("z", "y"), ("x", "y")])
    >>> gac(dag, "x", "y", ["z"]).valid
    True
    """
    graph = as_graph(graph)
    causes, outcomes, adjusted = disjoint_sets(graph.labels, {"x": x, "y": y}, z=z)
    paths = CausalPaths.of(graph, causes, outcomes)
    forbidden = (paths.forbidden | paths.unobserved)[: len(graph.labels)]
    conditions = paths.amenable, not forbidden[adjusted].any(), paths.blocked_by(adjusted)
    return AdjustmentCheck(all(conditions), *conditions, labels_where(graph.labels, forbidden))


class CausalPaths:
    """The proper possibly causal paths from `causes` to `outcomes`.

    `nodes` is a mask of their nodes without the causes, and `first_edges` are pairs of positions.
    """

    def __init__(
        self,
        marks: np.ndarray,
        adjacency: np.ndarray,
        causes: np.ndarray,
        outcomes: np.ndarray,
        is_pdag: bool = True,
    ) -> None:
        self.marks, self.adjacency, self.is_pdag = marks, adjacency, is_pdag
        self.causes, self.outcomes = causes, outcomes
        self.nodes = np.zeros(len(marks), bool)
        self.unobserved = np.zeros(len(marks), bool)
        self.first_edges: list[tuple[int, int]] = []
        for x in causes.tolist():
            around = neighbours(adjacency, x)
            inwards = marks[around, x] == ARROW
            # With background knowledge, undirected edges may lead round to a parent of x.
            avoid = np.zeros(len(marks), bool)
            avoid[causes] = avoid[around[inwards & is_pdag]] = True
            leads_on = self.possible_ancestors(outcomes[~avoid[outcomes]], avoid)
            self.nodes |= leads_on & self.possible_descendants(np.array([x]), avoid)
            self.first_edges += [(x, node) for node in around[leads_on[around] & ~inwards].tolist()]

    @classmethod
    def of(cls, graph: Graph, causes: np.ndarray, outcomes: np.ndarray) -> Self:
        """The hidden common causes of an ADMG are unobserved nodes after the graph's own."""
        graph, is_pdag = with_hidden_variables(graph), graph.kind != "pag"
        adjacency = require_valid_pdag(graph) if is_pdag else require_acyclic(graph)
        paths = cls(graph.marks, adjacency, causes, outcomes, is_pdag)
        if graph.unobserved:
            paths.unobserved[positions(graph.labels, list(graph.unobserved))] = True
        return paths

    def possible_ancestors(self, nodes: np.ndarray, avoid: Any = False) -> np.ndarray:
        return self._relatives(nodes, TO_POSSIBLE_PARENTS, avoid)

    def possible_descendants(self, nodes: np.ndarray, avoid: Any = False) -> np.ndarray:
        return self._relatives(nodes, TO_POSSIBLE_CHILDREN, avoid)

    @property
    def amenable(self) -> bool:
        marks, edges = self.marks, self.first_edges
        if not all(marks[x, node] == ARROW and marks[node, x] == TAIL for x, node in edges):
            return False
        if self.is_pdag:
            return True
        ends = Ends(marks)
        return all(is_visible(ends, x, node) for x, node in edges)

    @cached_property
    def forbidden(self) -> np.ndarray:
        return self.possible_descendants(self.nodes.nonzero()[0])

    @cached_property
    def back_door_graph(self) -> tuple[np.ndarray, np.ndarray]:
        """Marks and adjacency lists. For a PDAG they are those of one DAG, which speaks for all.

        Only the lists lose the first edges, as these still shield the triples that they are in.
        """
        marks, edges = self.marks.copy(), self.first_edges
        if self.is_pdag:
            extend(marks, self.adjacency, True)
            edges = CausalPaths(marks, self.adjacency, self.causes, self.outcomes).first_edges
        left = marks.copy()
        for x, node in edges:
            left[x, node] = left[node, x] = 0
        return marks, adjacency_of(left)

    def blocked_by(self, adjusted: np.ndarray) -> bool:
        reached = connected(*self.back_door_graph, self.causes, adjusted, False)
        return not reached[self.outcomes].any()

    def optimal_set(self) -> np.ndarray:
        """A mask of the parents of the paths' nodes, without the causes and forbidden nodes."""
        parents = np.zeros(len(self.marks), bool)
        for node in self.nodes.nonzero()[0].tolist():
            parents[parents_and_siblings(self.marks, self.adjacency, node)[0]] = True
        parents[self.causes] = False
        return parents & ~self.forbidden

    def _relatives(self, nodes: np.ndarray, steps: int, avoid: Any) -> np.ndarray:
        pdag = self.is_pdag
        return relatives(
            self.marks, self.adjacency, nodes, steps, avoid, definite=pdag, is_pdag=pdag
        )
