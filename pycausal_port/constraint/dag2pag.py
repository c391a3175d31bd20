"""The PAG of a DAG with hidden variables.

If any set of observed variables separates two of them, so do their observed ancestors (Richardson
and Spirtes 2002). One question per pair therefore gives the skeleton and its separating sets.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compiled import available_cores, kernel, run_shared
from ..data import labelled_matrix
from ..docstrings import documented
from ..errors import InputError, check_level
from ..glossaries import GRAPHS, PAG, TEST_RECORD
from ..graphs.graph import Graph
from ..graphs.hidden import with_hidden_variables
from ..graphs.order import as_graph, require_dag
from ..graphs.reach import (
    ANY_EDGE,
    COLLIDER,
    ENTER,
    NON_COLLIDER,
    TO_PARENTS,
    closure,
    connected,
    reach,
)
from ..independence.base import CITest
from ..independence.scan import SINGULAR, Scan
from ..inputs import TableOrTest, Variables
from ..labels import Labels, positions
from ..options import checked
from .fci_search import circle_marks
from .jci import Context
from .pag_rules import ALL_RULES, PagRules, rule_numbers
from .pc_steps import test_for
from .results import Separated
from .sepsets import EMPTY_SET, NO_SET, Sepsets
from .triples import unshielded_triples

if TYPE_CHECKING:
    import pandas as pd


@documented(TEST_RECORD)
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DagPag(Separated):
    """The PAG of a DAG's observed variables, and the ancestors that separate each missing edge."""

    p_max_array: np.ndarray

    @cached_property
    def p_max(self) -> pd.DataFrame:
        """Each pair's p-value given its ancestors; without a test, 1 if separated and else 0."""
        return labelled_matrix(self.p_max_array, self.graph.labels)


@documented(GRAPHS, PAG)
@checked
def dag2pag(
    dag: Graph,
    latent: Variables | None = None,
    data: TableOrTest | None = None,
    alpha: float | None = None,
    *,
    rules: Sequence[bool] = ALL_RULES,
    like_r: bool = False,
) -> DagPag:
    """The PAG that FCI finds with a perfect test when a DAG's `latent` variables are hidden.

    Parameters
    ----------
    latent
        The variables to hide.
    data
        By default d-separation decides each pair. As in pcalg, a test may do so in its place: a
        table, a test or a function ``f(x, y, given)``, for all the DAG's variables in the DAG's
        order.
    alpha
        The level of the tests on `data`.
    like_r
        As pcalg does, remove an edge when a G² test on `data` has too few rows.

    Returns
    -------
    DagPag
        `graph` is the PAG of the observed variables.

    Raises
    ------
    InputError
        If fewer than two variables stay observed, or only one of `data` and `alpha` is given.

    References
    ----------
    ``pcalg::dag2pag``.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> [str(edge) for edge in dag2pag(dag, ["b"]).graph.edges]
    ['a o-o c']
    """
    dag = with_hidden_variables(as_graph(dag, "dag"))
    adjacency, numbers = require_dag(dag, "dag"), rule_numbers(rules)
    seen = np.ones(len(dag.labels), bool)
    seen[positions(dag.labels, latent, "latent")] = False
    seen[positions(dag.labels, list(dag.unobserved))] = False
    if len(observed := np.flatnonzero(seen)) < 2:
        raise InputError("latent must leave at least 2 variables observed")
    if (data is None) != (alpha is None):
        raise InputError("data and alpha go together; leave both out for the exact PAG")
    ancestors = np.array(
        [closure(dag.marks, adjacency, node, TO_PARENTS)[seen] for node in observed[:, None]]
    )
    if data is None:
        p_max, level = _by_d_separation(dag.marks, adjacency, seen, ancestors), 1.0
    else:
        level = check_level("alpha", alpha)
        p_max = _by_test(test_for(dag, data, like_r=like_r), observed, ancestors)
    labels = tuple(dag.labels[node] for node in observed.tolist())
    adjacent = p_max < level
    sepsets = _AncestorSets(labels, ancestors, adjacent)

    marks, triples = circle_marks(adjacent), unshielded_triples(adjacent)
    Context.of(labels).orient_colliders(marks, triples[~sepsets.holds(*triples.T)])
    pag = PagRules(marks, sepsets)
    pag.run(numbers)
    return DagPag(
        graph=Graph(pag.ends.to_marks(), labels, "pag"), sepsets=sepsets, p_max_array=p_max
    )


class _AncestorSets(Sepsets):
    """Sets that are worked out when asked for: all together they take cubic space."""

    def __init__(self, labels: Labels, ancestors: np.ndarray, adjacent: np.ndarray) -> None:
        super().__init__(labels)
        self.rows[np.triu(~adjacent, 1)] = EMPTY_SET
        self._ancestors = ancestors

    def at(self, x: int, y: int) -> tuple[int, ...] | None:
        if self.rows[x, y] == NO_SET:
            return None
        out = np.empty(len(self.labels), np.int64)
        return tuple(out[: _list_ancestors(self._ancestors, x, y, out)].tolist())

    def holds(self, a: Any, b: Any, c: Any) -> Any:
        return self._ancestors[a, b] | self._ancestors[c, b]

    def copy(self) -> Any:
        return Sepsets.of(dict(self), self.labels)


def _by_d_separation(
    marks: np.ndarray, adjacency: np.ndarray, seen: np.ndarray, ancestors: np.ndarray
) -> np.ndarray:
    """Only pairs that a path joins through colliders and hidden variables need a closer look."""
    observed, separated = np.flatnonzero(seen), np.ones(ancestors.shape)
    passes = np.where(seen, ENTER | COLLIDER, ENTER | COLLIDER | NON_COLLIDER).astype(np.uint8)
    given = np.empty(len(observed), np.int64)
    for x, source in enumerate(observed[:, None]):
        near = reach(marks, adjacency, source, ANY_EDGE, passes, False)[observed[:x]]
        for y in np.flatnonzero(near).tolist():
            blockers = observed[given[: _list_ancestors(ancestors, x, y, given)]]
            if connected(marks, adjacency, source, blockers, False)[observed[y]]:
                separated[x, y] = separated[y, x] = 0
    return separated


def _by_test(test: CITest, observed: np.ndarray, ancestors: np.ndarray) -> np.ndarray:
    scanner, p_values = test.scanner(), np.ones(ancestors.shape)
    work = partial(scanner.bind(_test_pairs_with), scanner.data, observed, ancestors, p_values)
    run_shared(work, scanner.threads(100 * p_values.size, available_cores()))
    for x, y in np.argwhere(p_values == SINGULAR)[:1]:
        raise test.singular(observed[ancestors[x] | ancestors[y]].tolist())
    return p_values


@cache
def _test_pairs_with(scan: Scan) -> Callable[..., None]:
    @kernel
    def test_pairs(
        data: Any,
        observed: np.ndarray,
        ancestors: np.ndarray,
        out: np.ndarray,
        part: int,
        parts: int,
        stop: np.ndarray,
    ) -> None:
        count = len(observed)
        subset, given = np.empty(count, np.int64), np.empty(count, np.int64)
        fresh, no_votes = np.ones(count, np.bool_), np.empty(0, np.int64)
        for x in range(part, count, parts):
            for y in range(x + 1, 0 if stop[0] else count):
                size = _list_ancestors(ancestors, x, y, subset)
                for i in range(size):
                    subset[i] = observed[subset[i]]
                a, b = observed[x], observed[y]
                found = scan(data, a, b, subset[:size], fresh, 1.0, given[:size], no_votes, stop)
                out[x, y] = out[y, x] = found[0]

    return test_pairs


@kernel
def _list_ancestors(ancestors: np.ndarray, x: int, y: int, out: np.ndarray) -> int:
    """Write x's ancestors, then y's further ones, without x and y. Returns their number."""
    size = 0
    for of_y in range(2):
        for node in range(len(ancestors)):
            wanted = ancestors[y, node] > ancestors[x, node] if of_y else ancestors[x, node]
            if wanted and node != x and node != y:
                out[size] = node
                size += 1
    return size
