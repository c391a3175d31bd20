"""IDA: the total effects that are possible when only the class of the DAG is known.

In a linear model, the effect of x on y is the coefficient of x in the regression of y on x and its
parents, or 0 if y is one of them. Each DAG of the class gives one value, and so does each parent
set that x can have, which takes only a look at its neighbours (Maathuis, Kalisch and Bühlmann). The
optimal method adjusts, for each parent set, by the set of least variance instead (Witte, Henckel,
Maathuis and Didelez).
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np

from ..docstrings import documented
from ..errors import InputError, check_choice, listing
from ..glossaries import EFFECTS
from ..graphs.adjacency import adjacency_of, parents_and_siblings, undirect_conflicts
from ..graphs.distance import in_one_order
from ..graphs.graph import Graph
from ..graphs.marks import ARROW, TAIL
from ..graphs.order import as_graph, require_acyclic, require_dag, require_pdag
from ..graphs.reach import TO_POSSIBLE_CHILDREN
from ..graphs.separation import relatives
from ..graphs.validity import invalid_pdag, is_valid, warn_unless_valid
from ..inputs import (
    Matrix,
    Variables,
)
from ..labels import Label, Labels, is_collection, positions
from ..options import checked
from .covariance import Covariance
from .criterion import CausalPaths
from .parent_sets import (
    Parents,
    global_parent_sets,
    local_parent_sets,
    orientations,
    semi_local_parent_sets,
)

if TYPE_CHECKING:
    import pandas as pd


class Pdag(NamedTuple):
    """A graph without a directed cycle, whose conflicts count as undirected edges."""

    marks: np.ndarray
    adjacency: np.ndarray

    @classmethod
    def of(cls, graph: Graph) -> Self:
        require_pdag(graph)
        if graph.unobserved:
            raise InputError(
                f"IDA needs every variable observed, but {listing(graph.unobserved)} is not; "
                "adjustment says whether the effect can be had without"
            )
        pdag = cls(graph.marks.copy(), require_acyclic(graph))
        undirect_conflicts(*pdag)
        return pdag

    def can_orient(self, causes: Sequence[int], barred: int = -1) -> bool:
        """Whether Meek's rules can be trusted around the causes, or have nothing to do there."""
        siblings = {node for x in causes for node in parents_and_siblings(*self, x)[1]}
        return not siblings - {barred} or is_valid(*self, "pdag")


@documented(EFFECTS)
@checked
def ida(
    x: Variables,
    y: Variables,
    mcov: Matrix,
    graph: Graph,
    method: Literal["local", "optimal", "global"] = "local",
    y_notparent: bool = False,
    all_dags: Iterable[Graph] | None = None,
    type: Literal["cpdag", "pdag"] = "cpdag",
) -> np.ndarray | dict[Label, np.ndarray]:
    """The possible total effects of x on y, from a covariance matrix and a CPDAG or PDAG.

    Parameters
    ----------
    x
        The cause. The "optimal" method also takes a collection.
    method
        "local" adjusts for each possible parent set of x, "global" for its parents in each DAG, and
        "optimal" for the optimal adjustment set.
    y_notparent
        Rule out y -> x. Not for the "optimal" method.
    all_dags
        The DAGs for the "global" method; by default all that fit the graph.
    type
        "cpdag", or "pdag" for a graph with background knowledge.

    Returns
    -------
    numpy.ndarray or dict
        A value for each parent set of x, or with the "global" method for each DAG. A collection as
        y gives a dict of arrays. A collection as x gives a row of joint effects for each cause;
        they are NaN where no adjustment set exists.

    Raises
    ------
    InputError
        If a variable is unknown, `mcov` does not fit the graph, or an option does not go with
        `method`.

    References
    ----------
    ``pcalg::ida``. Maathuis, Kalisch and Bühlmann (2009).

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> graph = pc(table, alpha=0.01).graph
    >>> ida("a", "c", table.cov(), graph).round().tolist()
    [1.0]
    """
    graph = as_graph(graph)
    check_choice("method", method, ("local", "optimal", "global"))
    check_choice("type", type, ("cpdag", "pdag"))
    causes, targets = causes_and_targets(graph.labels, x, y)
    if method == "optimal" and y_notparent:
        raise InputError("y_notparent is for the methods 'local' and 'global'")
    if method != "optimal" and len(causes) > 1:
        raise InputError("several variables as x need method='optimal', or joint_ida")
    if method != "global" and all_dags is not None:
        raise InputError("all_dags is for method='global'")
    covariance, pdag, cause = Covariance(mcov, graph.labels), Pdag.of(graph), causes[0]
    warn_unless_valid(*pdag, type)
    if method == "optimal":
        effects = _optimal_effects(covariance, pdag, causes, targets)
        effects = effects if is_collection(graph.labels, x) else effects[:, 0]
        return by_target(graph.labels, y, targets, effects)
    listed = None if all_dags is None else [_parents_in(dag, graph, cause) for dag in all_dags]

    def effects_on(chosen: np.ndarray, barred: int = -1) -> list[np.ndarray]:
        if method == "local":
            return _local_effects(covariance, pdag, cause, chosen, barred, type)
        sets = _each_dags_parents(pdag, cause, barred) if listed is None else listed
        if not (sets := [parents for parents in sets if barred not in parents]):
            raise InputError("no DAG fits the graph and the options; method='local' needs none")
        return list(_effects(covariance, cause, sets, chosen))

    # Ruling out y -> x gives each neighbour of x a graph of its own.
    apart = (pdag.marks[cause, targets] == TAIL) & bool(y_notparent)
    together = iter([] if apart.all() else effects_on(targets[~apart]))
    found = [
        effects_on(np.array([target]), target)[0] if is_apart else next(together)
        for target, is_apart in zip(targets.tolist(), apart.tolist(), strict=True)
    ]
    return by_target(graph.labels, y, targets, found)


@documented(EFFECTS)
def ida_fast(x: Label, y: Variables, mcov: Matrix, graph: Graph) -> pd.DataFrame:
    """Local IDA from one cause on many targets: a row for each, and a column per parent set.

    Parameters
    ----------
    x
        The cause.

    Returns
    -------
    pandas.DataFrame
        The possible total effects, with a row for each target and a column for each parent set of
        x.

    Raises
    ------
    InputError
        If a variable is unknown, `mcov` does not fit the graph, or x has no possible parent set.

    References
    ----------
    ``pcalg::idaFast``. Maathuis, Kalisch and Bühlmann (2009).

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> graph = pc(table, alpha=0.01).graph
    >>> ida_fast("a", ["b", "c"], table.cov(), graph).loc["c"].round().tolist()
    [1.0]
    """
    import pandas as pd

    graph = as_graph(graph)
    (cause,), targets = causes_and_targets(graph.labels, [x], y)
    covariance, pdag = Covariance(mcov, graph.labels), Pdag.of(graph)
    if not (sets := local_parent_sets(*pdag, cause)):
        raise invalid_pdag(*pdag)
    index = [graph.labels[target] for target in targets.tolist()]
    return pd.DataFrame(_effects(covariance, cause, sets, targets), index, copy=False)


def causes_and_targets(labels: Labels, x: Any, y: Any) -> tuple[list[int], np.ndarray]:
    causes, targets = positions(labels, x, "x"), positions(labels, y, "y")
    if not (causes and targets):
        raise InputError("x and y must each name at least one variable")
    if len(set(causes)) < len(causes):
        raise InputError("x names a variable twice")
    return causes, np.array(targets)


def by_target(labels: Labels, y: Any, targets: np.ndarray, effects: Any) -> Any:
    """The effects on y, or a dict of them if y is a collection."""
    if not is_collection(labels, y):
        return effects[0]
    return {labels[target]: found for target, found in zip(targets.tolist(), effects, strict=True)}


def _effects(
    covariance: Covariance, cause: int, sets: Sequence[Parents], targets: np.ndarray
) -> np.ndarray:
    """The effects at [target, parent set], with one regression for each distinct set."""
    column = {parents: i for i, parents in enumerate(dict.fromkeys(sets))}
    distinct = covariance.slopes([(*parents, cause) for parents in column], targets)
    return distinct.T[:, [column[parents] for parents in sets]]


def _local_effects(
    covariance: Covariance, pdag: Pdag, cause: int, targets: np.ndarray, barred: int, type: str
) -> list[np.ndarray]:
    """As in pcalg, a sure parent gets a single 0, and the rest a NaN if no parent set is valid."""
    sure = set(parents_and_siblings(*pdag, cause)[0]) - {barred}
    if type == "cpdag":
        sets = local_parent_sets(*pdag, cause, barred)
    elif pdag.can_orient([cause], barred):
        sets = [parents for (parents,) in semi_local_parent_sets(*pdag, [cause], barred)]
    else:
        sets = []
    effects = (
        _effects(covariance, cause, sets, targets) if sets else np.full((len(targets), 1), np.nan)
    )
    return [
        np.zeros(1) if target in sure else row
        for target, row in zip(targets.tolist(), effects, strict=True)
    ]


def _each_dags_parents(pdag: Pdag, cause: int, barred: int) -> list[Parents]:
    marks, adjacency = pdag
    if barred >= 0:
        # As in pcalg, an edge that points the wrong way is dropped.
        marks = marks.copy()
        is_open = marks[barred, cause] == TAIL
        marks[cause, barred], marks[barred, cause] = (ARROW, TAIL) if is_open else (0, 0)
        adjacency = adjacency_of(marks)
    advice = "method='local' gives the same distinct values"
    return [parents for (parents,) in global_parent_sets(marks, adjacency, [cause], advice)]


def _parents_in(dag: Graph, graph: Graph, cause: int) -> Parents:
    _, dag = in_one_order(graph, dag, ("graph", "a DAG in all_dags"))
    return tuple(parents_and_siblings(dag.marks, require_dag(dag, "all_dags"), cause)[0])


def _optimal_effects(
    covariance: Covariance, pdag: Pdag, causes: list[int], targets: np.ndarray
) -> np.ndarray:
    """The effects at [target, cause, parent set]."""
    valid, sources = is_valid(*pdag, "pdag"), np.array(causes)
    if not (valid or pdag.can_orient(causes)):
        raise invalid_pdag(*pdag)
    is_cause, found = (targets[:, None] == sources).any(axis=1), []
    for key, marks in orientations(*pdag, causes):
        paths_to = partial(CausalPaths, marks, pdag.adjacency, sources)
        affected = relatives(
            marks, pdag.adjacency, sources, TO_POSSIBLE_CHILDREN, [], definite=True, is_pdag=True
        )[targets]
        effects = np.zeros((len(targets), len(causes)))
        effects[affected] = np.nan
        identified = affected & ~is_cause
        if identified.any():
            if not valid:
                raise invalid_pdag(*pdag)
            paths = paths_to(targets[identified])
            if paths.forbidden[sources].any():
                for i in identified.nonzero()[0]:
                    identified[i] = not paths_to(targets[[i]]).forbidden[sources].any()
                paths = paths_to(targets[identified])
            adjusted = paths.optimal_set().nonzero()[0].tolist()
            regressions = [[*adjusted, *causes[i:], *causes[:i]] for i in range(1, len(causes) + 1)]
            effects[identified] = covariance.slopes(regressions, targets[identified]).T
        found.append((key, effects))
    return np.stack([effects for _, effects in sorted(found, key=lambda pair: pair[0])], axis=-1)
