"""Finding the sets that meet the adjustment criterion.

If any set does, the *canonical* one does: the possible ancestors of X and Y that are not forbidden.
The minimal ones are the minimal separators of X and Y once the first causal edges are gone.
"""

import warnings
from collections.abc import Iterator
from itertools import combinations
from typing import Literal

import numpy as np

from ..docstrings import documented
from ..errors import InputError, check_choice, listing
from ..glossaries import ADJUSTMENT
from ..graphs.enumeration import refuse_too_many
from ..graphs.graph import Graph
from ..graphs.hidden import with_hidden_variables
from ..graphs.order import as_graph, require_pdag
from ..graphs.separation import disjoint_sets
from ..graphs.validity import require_valid_pdag
from ..inputs import Variables
from ..labels import Labels, labels_where
from .criterion import CausalPaths
from .separators import minimal_separators


@documented(ADJUSTMENT)
def adjustment(
    graph: Graph,
    x: "Variables",
    y: "Variables",
    set_type: Literal["minimal", "canonical", "all"] = "minimal",
) -> list[Labels]:
    """The sets to adjust for in estimating the total effect of x on y, smallest first.

    No set holds an unobserved variable, and none leaves a path through a hidden common cause open.

    Parameters
    ----------
    set_type
        "minimal" for the sets from which nothing can be left out, "canonical" for the one of all
        allowed possible ancestors, or "all".

    Returns
    -------
    list of tuple
        ``[]`` means that there is no set, and ``[()]`` that no adjustment is needed.

    Raises
    ------
    InputError
        If a variable is unknown, or `x` and `y` overlap.

    References
    ----------
    ``pcalg::adjustment``.

    Examples
    --------
    >>> dag = Graph.from_edges([("z", "x"), ("z", "y"), ("x", "y")])
    >>> adjustment(dag, "x", "y")
    [('z',)]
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


@documented(ADJUSTMENT)
def opt_adj_set(graph: Graph, x: "Variables", y: "Variables") -> Labels:
    """The adjustment set whose estimate has the least asymptotic variance in a linear model.

    Parameters
    ----------
    graph
        A DAG, CPDAG or maximally oriented PDAG.

    Returns
    -------
    tuple
        The variables to adjust for.

    Raises
    ------
    InputError
        If `y` is no descendant of `x`, or no adjustment set exists.

    References
    ----------
    ``pcalg::optAdjSet``.

    Examples
    --------
    >>> dag = Graph.from_edges([("z", "x"), ("z", "y"), ("x", "y")])
    >>> opt_adj_set(dag, "x", "y")
    ('z',)
    """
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
    sets = minimal_separators(*paths.back_door_graph, paths.causes, paths.outcomes, allowed)
    for found, nodes in enumerate(sets, 1):
        refuse_too_many(found, "minimal sets", "use set_type='canonical'")
        yield nodes
