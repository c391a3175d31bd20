"""Joint IDA: the effect of each of several causes while the others are held fixed.

Both techniques of Nandy, Maathuis and Richardson need only the parents of the causes.

- RRC starts from the effects of single interventions, and takes out the part that runs through
  each other cause in turn.
- MCD builds the covariance after the intervention, in which each cause is cut off from its parents,
  and reads the effects from it.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from itertools import chain
from typing import Any, Literal

import numpy as np

from ..docstrings import documented
from ..errors import InputError, check_choice
from ..glossaries import EFFECTS
from ..graphs.graph import Graph
from ..graphs.order import as_graph
from ..graphs.validity import GRAPH_TYPES, GraphType, invalid_pdag, warn_unless_valid
from ..inputs import (
    Matrix,
    Variables,
)
from ..labels import Label, Labels, positions
from .covariance import Covariance, slope_weights
from .ida import Pdag, by_target, causes_and_targets
from .parent_sets import JointParents, piecewise_parent_sets, semi_local_parent_sets


@documented(EFFECTS)
def joint_ida(
    x: Variables,
    y: Variables,
    mcov: Matrix,
    graph: Graph | None = None,
    all_pasets: Iterable[Iterable[Any]] | None = None,
    technique: Literal["RRC", "MCD"] = "RRC",
    type: GraphType = "pdag",
) -> np.ndarray | dict[Label, np.ndarray]:
    """The possible joint effects of the variables x on y, at [cause, possibility].

    Parameters
    ----------
    x
        The causes, which are set together.
    all_pasets
        In place of `graph`, the possibilities: each a list with the parents of every cause.
    technique
        "RRC" (recursive regressions) or "MCD" (modified Cholesky decompositions).
    type
        The kind of `graph`. With "cpdag", a parent set is repeated in proportion to its DAGs.

    Returns
    -------
    numpy.ndarray or dict
        The effects at [cause, possibility], where the possibilities are the causes' parent sets. A
        collection as y gives a dict of arrays.

    Raises
    ------
    InputError
        Unless exactly one of `graph` and `all_pasets` is given, or if a variable is unknown.

    References
    ----------
    ``pcalg::jointIda``. Nandy, Maathuis and Richardson (2017).

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> graph = pc(table, alpha=0.01).graph
    >>> joint_ida(["a", "b"], "c", table.cov(), graph).round().tolist()
    [[1.0], [1.0]]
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
    estimate = _recursive_regressions if technique == "RRC" else _modified_covariance
    is_cause = (targets[:, None] == causes).any(axis=1)

    @cache
    def effects_given(joint: JointParents) -> np.ndarray:
        effects = estimate(covariance, causes, joint, targets)
        effects[:, is_cause] = 0
        for row, parents in zip(effects, joint, strict=True):
            for parent in parents:
                row[targets == parent] = 0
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
    covariance: Covariance, causes: list[int], joint: JointParents, targets: np.ndarray
) -> np.ndarray:
    regressions = [(*parents, x) for x, parents in zip(causes, joint, strict=True)]
    count, alone = len(causes), covariance.slopes(regressions, np.concatenate([causes, targets]))
    effects = np.empty((count, len(targets)))
    for i in range(count):
        left = alone.copy()
        for held in range(count):
            if held != i:
                left -= left[:, held, None] * left[held]
        effects[i] = left[i, count:]
    return effects


def _modified_covariance(
    covariance: Covariance, causes: list[int], joint: JointParents, targets: np.ndarray
) -> np.ndarray:
    """Only the rows of the causes and their parents are needed."""
    rows = list(dict.fromkeys(chain(causes, *joint)))
    block = covariance.values[rows].take(np.concatenate([rows, targets]), axis=1)
    for x, parents in zip(causes, joint, strict=True):
        family = np.array([rows.index(node) for node in (*parents, x)])
        if not len(weights := slope_weights(block, family)):
            raise covariance.unusable((*parents, x))
        # Every variable loses the part of x that its parents explain, times its slope on x.
        slope, explained = weights @ block[family], -weights[:-1] / weights[-1]
        shared = explained @ block[family[:-1]]
        shared -= slope * (explained @ shared[family[:-1]]) / 2
        block -= slope[: len(rows), None] * shared + shared[: len(rows), None] * slope
    return block[: len(causes), len(rows) :] / block.diagonal()[: len(causes), None]
