"""Joint IDA: the effect of each of several causes while the others are held fixed.

Both techniques of Nandy, Maathuis and Richardson need only the parents of the causes.

- RRC starts from the effects of single interventions, and takes out the part that runs through
  each other cause in turn.
- MCD builds the covariance after the intervention, in which each cause is cut off from its parents,
  and reads the effects from it.
"""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any, Literal

import numpy as np

from ..errors import InputError, check_choice
from ..graphs.graph import Graph
from ..graphs.order import as_graph
from ..graphs.validity import GRAPH_TYPES, GraphType, invalid_pdag, warn_unless_valid
from ..labels import Labels, positions
from .covariance import Covariance
from .ida import Pdag, by_target, causes_and_targets
from .parent_sets import JointParents, Parents, piecewise_parent_sets, semi_local_parent_sets


def joint_ida(
    x: Any,
    y: Any,
    mcov: Any,
    graph: Graph | None = None,
    all_pasets: Iterable[Iterable[Any]] | None = None,
    technique: Literal["RRC", "MCD"] = "RRC",
    type: GraphType = "pdag",
) -> Any:
    """The possible joint effects of the variables x on y, at [cause, possibility].

    The possibilities are the causes' parent sets: those of `all_pasets` (each a list with the
    parents of every cause) or of the graph. With ``type="cpdag"``, a set is repeated in proportion
    to its DAGs. A collection as y gives a dict of arrays.
    """
    check_choice("technique", technique, ("RRC", "MCD"))
    check_choice("type", type, GRAPH_TYPES)
    if (graph is None) == (all_pasets is None):
        raise InputError("give either graph or all_pasets")
    covariance = Covariance(mcov, None if graph is None else as_graph(graph).labels)
    causes, targets = causes_and_targets(covariance.labels, x, y)
    if all_pasets is not None:
        sets = _given_parent_sets(covariance.labels, causes, all_pasets)
    else:
        pdag = Pdag.of(as_graph(graph))
        warn_unless_valid(*pdag, type)
        sets = _parent_sets(pdag, causes, type)
    variables = np.concatenate([causes, targets])
    if technique == "RRC":
        single = cache(partial(covariance.total_effects, targets=variables))
        estimate = partial(_recursive_regressions, single, causes)
    else:
        estimate = partial(_modified_covariance, covariance, causes, variables)

    @cache
    def effects_given(joint: JointParents) -> np.ndarray:
        effects = estimate(joint)
        for row, parents in zip(effects, joint, strict=True):
            for unmoved in (*parents, *causes):
                row[targets == unmoved] = 0
        return effects

    effects = np.array([effects_given(joint) for joint in sets]).T
    return by_target(covariance.labels, y, targets, effects)


def _parent_sets(pdag: Pdag, causes: list[int], type: GraphType) -> list[JointParents]:
    if type != "pdag" and (sets := piecewise_parent_sets(*pdag, causes)):
        return sets
    if not pdag.can_orient(causes):
        raise invalid_pdag(*pdag)
    return semi_local_parent_sets(*pdag, causes)


def _given_parent_sets(
    labels: Labels, causes: list[int], all_pasets: Iterable[Iterable[Any]]
) -> list[JointParents]:
    sets = [
        tuple(tuple(positions(labels, parents, "all_pasets")) for parents in joint)
        for joint in all_pasets
    ]
    if not sets or any(len(joint) != len(causes) for joint in sets):
        raise InputError(f"all_pasets must hold lists of {len(causes)} parent sets, one for each x")
    return sets


def _recursive_regressions(
    single: Callable[[int, Parents], np.ndarray], causes: list[int], joint: JointParents
) -> np.ndarray:
    """`single` gives one cause's effects on the causes and then on the targets."""
    count = len(causes)
    alone = np.array([single(x, parents) for x, parents in zip(causes, joint, strict=True)])
    effects = np.empty((count, alone.shape[1] - count))
    for i in range(count):
        left = alone.copy()
        for held in range(count):
            if held != i:
                left -= left[:, held, None] * left[held]
        effects[i] = left[i, count:]
    return effects


def _modified_covariance(
    covariance: Covariance, causes: list[int], variables: np.ndarray, joint: JointParents
) -> np.ndarray:
    """`variables` are the causes and then the targets. Only the rows that matter are kept."""
    rows = list(dict.fromkeys([*causes, *(node for parents in joint for node in parents)]))
    count, place = len(causes), {node: i for i, node in enumerate(rows)}
    block = covariance.values[rows][:, np.concatenate([rows, variables[count:]])]
    for x, parents in zip(causes, joint, strict=True):
        if not parents:
            continue
        family = [place[node] for node in (x, *parents)]
        own = block[family]
        first = covariance.solve(own[:, family], np.eye(len(family), 1), (x, *parents))[:, 0]
        # Every variable loses the part of x that its parents explain, times its slope on x.
        slope, explained = first @ own, -first[1:] / first[0]
        shared = explained @ own[1:]
        shared -= slope * (explained @ shared[family[1:]]) / 2
        block -= slope[: len(rows), None] * shared + shared[: len(rows), None] * slope
    return block[:count, len(rows) :] / block.diagonal()[:count, None]
