"""Finding the sets that meet the adjustment criterion.

If any set does, the *canonical* one does: the possible ancestors of X and Y that are not forbidden.
The minimal ones are the minimal separators of X and Y in the moral graph of those ancestors. They
are listed by Takata's method: grow X's side one node at a time, or decide that the node is in the
separator, so that every branch ends in a new set.
"""

import warnings
from collections.abc import Iterator
from itertools import combinations
from typing import Any, Literal

import numpy as np

from ..errors import InputError, check_choice, listing
from ..graphs.enumeration import refuse_too_many
from ..graphs.graph import Graph
from ..graphs.hidden import with_hidden_variables
from ..graphs.order import as_graph, require_pdag
from ..graphs.reach import ANY_EDGE, COLLIDER, ENTER, FREE, TO_POSSIBLE_PARENTS, closure, reach
from ..graphs.separation import disjoint_sets
from ..graphs.validity import require_valid_pdag
from ..labels import Labels, labels_where
from .criterion import CausalPaths


def adjustment(
    graph: Graph, x: Any, y: Any, set_type: Literal["minimal", "canonical", "all"] = "minimal"
) -> list[Labels]:
    """The sets to adjust for in estimating the total effect of x on y, smallest first.

    ``[]`` means that there is none, and ``[()]`` that no adjustment is needed. The graph is a DAG,
    CPDAG or PDAG or, if its kind is "pag", a MAG or PAG. No set holds an unobserved variable,
    and none leaves a path through a hidden common cause open.
    """
    graph = as_graph(graph)
    check_choice("set_type", set_type, ("minimal", "canonical", "all"))
    causes, outcomes = disjoint_sets(graph.labels, {"x": x, "y": y})
    paths, ends = CausalPaths.of(graph, causes, outcomes), np.concatenate([causes, outcomes])
    allowed = ~(paths.forbidden | paths.unobserved)
    allowed[ends] = False
    canonical = (allowed & paths.possible_ancestors(ends)).nonzero()[0]
    if not (paths.amenable and paths.blocked_by(canonical)):
        return []
    if set_type == "canonical":
        sets = [canonical.tolist()]
    elif set_type == "minimal":
        sets = sorted(_minimal_sets(paths, allowed), key=lambda nodes: (len(nodes), nodes))
    else:
        sets = list(_all_sets(paths, allowed.nonzero()[0].tolist()))
    return [tuple(graph.labels[node] for node in nodes) for nodes in sets]


def opt_adj_set(graph: Graph, x: Any, y: Any) -> Labels:
    """The adjustment set whose estimate has the least asymptotic variance in a linear model."""
    graph = as_graph(graph)
    if graph.kind != "admg":
        require_pdag(graph)
    causes, outcomes = disjoint_sets(graph.labels, {"x": x, "y": y})
    graph = with_hidden_variables(graph)
    paths = CausalPaths(graph.marks, require_valid_pdag(graph), causes, outcomes)
    unaffected = [graph.labels[node] for node in outcomes[~paths.nodes[outcomes]]]
    if len(unaffected) == len(outcomes):
        raise InputError(f"y: {listing(unaffected)} is no descendant of x, so the effect is 0")
    if not paths.amenable or paths.forbidden[causes].any():
        raise InputError("no adjustment set gives the effect of x on y in this graph")
    if unaffected:
        warnings.warn(f"{listing(unaffected)} is no descendant of x and is left out", stacklevel=2)
    best = labels_where(graph.labels, paths.optimal_set())
    if hidden := [str(label) for label in best if label in graph.unobserved]:
        raise InputError(
            f"the optimal set needs {listing(hidden)}, which is unobserved; "
            "adjustment lists the valid sets, if there are any"
        )
    return best


def _all_sets(paths: CausalPaths, allowed: list[int]) -> Iterator[list[int]]:
    refuse_too_many(2 ** len(allowed), "sets", "use set_type='minimal' or 'canonical'")
    for size in range(len(allowed) + 1):
        for chosen in combinations(allowed, size):
            if paths.blocked_by(np.array(chosen, np.int64)):
                yield list(chosen)


def _minimal_sets(paths: CausalPaths, allowed: np.ndarray) -> Iterator[list[int]]:
    marks, adjacency = paths.back_door_graph
    ends = np.concatenate([paths.causes, paths.outcomes])
    ancestors = closure(marks, adjacency, ends, TO_POSSIBLE_PARENTS)
    open_passes = ancestors * np.uint8(FREE)

    def search(sources: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """Go through the moral graph up to `stops`: passing a collider is one of its edges."""
        passes = open_passes.copy()
        passes[stops & ancestors] = ENTER | COLLIDER
        return reach(marks, adjacency, sources, ANY_EDGE, passes, False)

    nobody = np.zeros(len(marks), bool)
    pending, found = [(nobody, nobody)], 0
    while pending:
        side, kept = pending.pop()
        reached = search(paths.causes, allowed & ~side)
        if reached[paths.outcomes].any():
            continue
        border = reached & allowed & ~side
        separator = border & search(paths.outcomes, border)
        if (kept & ~separator).any():
            continue
        side = search(paths.causes, separator) & ~separator
        kept = kept.copy()
        for node in (separator & ~kept).nonzero()[0]:
            pending.append((side.copy(), kept.copy()))
            pending[-1][0][node] = kept[node] = True
        refuse_too_many(found := found + 1, "minimal sets", "use set_type='canonical'")
        yield separator.nonzero()[0].tolist()
