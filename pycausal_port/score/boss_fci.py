"""A PAG from the search over orders and a few tests.

Whatever a DAG of the observed variables separates is independent, hidden causes or not. Where the
truth is a -> x <-> y, such a DAG needs an edge too many, and that edge lies in a triangle. So only
edges in triangles are tested, given some of the head's parents and of the triangles' third corners.
The other separating sets are read from the DAG, and FCI's rules do the rest.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from ..constraint.by_name import in_name_order
from ..constraint.fci_search import FCIResult, FCISearch
from ..constraint.jci import Context
from ..constraint.knowledge import NO_TIERS, Knowledge, usable
from ..constraint.pag_rules import ALL_RULES, SELECTION_RULES, rule_numbers
from ..constraint.sepsets import NO_SET, Sepsets
from ..constraint.skeleton_search import SkeletonSearch
from ..constraint.workload import seconds_for
from ..docstrings import documented
from ..errors import InputError, check_level
from ..glossaries import BY_ORDER, PAG, SUITED_TEST
from ..graphs.graph import Graph
from ..graphs.order import topological_order
from ..independence.base import CITest
from ..independence.choose import TestChoice, as_test
from ..independence.missing import Missing, rows_to_use
from ..inputs import Pairs, TableOrTest, Tiers
from ..labels import Label
from ..progress import progress
from ..table.dataset import Dataset
from .boss import boss
from .by_test import FewestEdges
from .options import ScoreChoice, best_score
from .records import usual_test_with_trial

if TYPE_CHECKING:
    from ..rng.stream import Seed

# For one edge. That is every subset of 12 candidates.
_MOST_SUBSETS = 2**12
# A test is asked in Python, at some hundred times the cost of a compiled score.
_EFFORT_BY_TEST = 0.1


@documented(BY_ORDER, PAG, SUITED_TEST)
def boss_fci(
    data: TableOrTest,
    alpha: float = 0.05,
    *,
    score: ScoreChoice = None,
    lambda_: float | None = None,
    test: TestChoice = None,
    labels: Iterable[Label] | None = None,
    missing: Missing = "at_random",
    tiers: Tiers | None = None,
    forbidden: Pairs | None = None,
    required: Pairs | None = None,
    fixed_gaps: Pairs | None = None,
    rng: Seed = 0,
) -> FCIResult:
    """Estimate a PAG, which allows for hidden causes, from `boss` and a few independence tests.

    It assumes that the rows were not selected by the variables.

    Parameters
    ----------
    data
        A table. Or a `CITest`, or a function ``f(x, y, given)`` with `labels`, which then guides
        the search over orders too.
    alpha
        An edge of the DAG is removed at the first p-value that is at least this large.
    missing
        "at_random", "testwise", "drop" (rows) or "error".

    Returns
    -------
    FCIResult
        `graph` is the PAG, and `sepsets` has a separating set for each pair without an edge.

    Raises
    ------
    InputError
        If columns are constant or linearly dependent, or the knowledge contradicts itself.

    References
    ----------
    Ramsey, Andrews and Spirtes (2025), on BOSS-FCI and FCIT; Zhang (2008), on the rules.

    Examples
    --------
    >>> a, b, hidden, e, f = np.random.default_rng(0).normal(size=(5, 2000))
    >>> table = np.column_stack([a, a + hidden + e, b + hidden + f, b])
    >>> [str(edge) for edge in boss_fci(table, labels="axyb").graph.edges]
    ['a o-> x', 'x <-> y', 'b o-> y']
    """
    known: dict[str, Any] = {
        "tiers": tiers,
        "forbidden": forbidden,
        "required": required,
        "fixed_gaps": fixed_gaps,
    }
    search = partial(_search, alpha=check_level("alpha", alpha), rng=rng)
    if callable(data):
        if score is not None or lambda_ is not None:
            raise InputError("score and lambda_ are options for a table, but a test was given")
        ci_test = as_test(data, test, labels)
        return search(FewestEdges(ci_test, alpha), ci_test, _EFFORT_BY_TEST, **known)

    def on_table(table: Dataset, **known: Any) -> FCIResult:
        chosen = usual_test_with_trial(table) if test is None else test
        ci_test = as_test(table, chosen, missing=missing)
        return search(best_score(table, None, None, score, lambda_), ci_test, 1, **known)

    table = Dataset.of(data, labels)
    deletion = "testwise" if missing == "at_random" else missing
    if (rows := rows_to_use(table.cells.gaps, table.labels, deletion)) is not None:
        table = table.take(np.flatnonzero(rows))
    found: Any = in_name_order(on_table, table, **known)
    return found


def _search(
    score: Any, test: CITest, effort: float, alpha: float, rng: Seed, **known: Any
) -> FCIResult:
    knowledge = Knowledge.of(test.labels, **known)
    # A hidden cause may link a forbidden pair, and the DAG must be free to show that.
    dag = boss(score, tiers=known["tiers"], required=known["required"], effort=effort, rng=rng).dag
    state = _separated_by(dag, knowledge)
    _thin_triangles(state, dag, test, alpha, knowledge)
    search = FCISearch(test, alpha, state, knowledge)
    rules = rule_numbers(ALL_RULES) - SELECTION_RULES
    return search.finish(search.start_pag(Context.of(test.labels)), rules)


def _separated_by(dag: Graph, knowledge: Knowledge) -> SkeletonSearch:
    """A variable's parents separate it from all others that come earlier."""
    adjacent, sepsets = dag.marks != 0, Sepsets(dag.labels)
    earlier = np.zeros(len(adjacent), bool)
    for variable in topological_order(dag).tolist():
        sepsets.put(variable, variable, np.flatnonzero(dag.directed[:, variable]))
        row, sepsets.rows[variable, variable] = sepsets.rows[variable, variable], NO_SET
        sepsets.rows[variable, earlier & ~adjacent[variable]] = row
        earlier[variable] = True
    if knowledge.gaps is not None:
        adjacent &= ~knowledge.gaps
    tier = NO_TIERS if knowledge.tier is None else knowledge.tier
    return SkeletonSearch(adjacent, sepsets, np.full(adjacent.shape, -math.inf), [0], 0, tier=tier)


def _thin_triangles(
    state: SkeletonSearch, dag: Graph, test: CITest, alpha: float, knowledge: Knowledge
) -> None:
    arcs, causes = dag.directed, _sure_causes(dag, test, alpha)
    linked, free = arcs | arcs.T, arcs & state.adjacent
    edges = np.argwhere(free if knowledge.fixed is None else free & ~knowledge.fixed).tolist()
    seconds = seconds_for(test, len(edges) * 2 ** min(arcs.sum(axis=0).max(), 12))
    with progress("Edges in triangles", len(edges), "edges", seconds) as done:
        for x, y in edges:
            done[0] += 1
            corners, sure = linked[x] & linked[y], causes[:, x] | causes[:, y]
            if not (corners & ~sure).any():
                continue
            pool = [one for one in np.flatnonzero(corners | arcs[:, y]).tolist() if one != x]
            pool = usable(state.tier, x, y, pool)
            always = [one for one in pool if sure[one]]
            for some in _subsets([one for one in pool if not sure[one]]):
                given = sorted([*always, *some])
                p = test.p_value(x, y, given)
                state.p_max[x, y] = state.p_max[y, x] = np.fmax(state.p_max[x, y], p)
                state.n_edge_tests += [0] * (len(given) + 1 - len(state.n_edge_tests))
                state.n_edge_tests[len(given)] += 1
                if p >= alpha:
                    state.adjacent[x, y] = state.adjacent[y, x] = False
                    state.sepsets.put(y, x, given)
                    break
    state.max_ord = len(state.n_edge_tests) - 1


def _sure_causes(dag: Graph, test: CITest, alpha: float) -> np.ndarray:
    """True at [c, y] where tests show that the parent c is a cause of y.

    If c makes its parents w and u dependent, it is no cause of w. If it is in a minimal set that
    separates w from y, it is therefore a cause of y. A separating set may as well hold such causes,
    and leaving one out would only let two paths cancel.
    """
    arcs, apart = dag.directed, (dag.marks == 0) & ~np.eye(len(dag.labels), dtype=bool)
    sure = np.zeros(arcs.shape, bool)
    colliding, rank = np.zeros(arcs.shape, bool), np.argsort(topological_order(dag))
    for c, parents in enumerate(arcs.T):
        for w, u in combinations(np.flatnonzero(parents).tolist(), 2):
            if apart[w, u] and not (colliding[w, c] and colliding[u, c]):
                given = np.flatnonzero(arcs[:, w if rank[w] > rank[u] else u]).tolist()
                colliding[[w, u], c] |= test.p_value(w, u, [*given, c]) < alpha
    for y, parents in enumerate(arcs.T):
        for w in np.flatnonzero(apart[y] & colliding[:, parents].any(axis=1)).tolist():
            if (colliding[w] & parents & ~sure[:, y]).any():
                needed = _minimal(test, w, y, np.flatnonzero(parents).tolist(), alpha)
                sure[needed, y] |= colliding[w, needed]
    return sure


def _minimal(test: CITest, x: int, y: int, given: list[int], alpha: float) -> list[int]:
    """What is left of a separating set when no member can go."""
    for one in given:
        rest = [other for other in given if other != one]
        if not test.p_value(x, y, rest) < alpha:
            return _minimal(test, x, y, rest, alpha)
    return given


def _subsets(pool: list[int]) -> Iterator[tuple[int, ...]]:
    """From the largest down, without the middle sizes if those have too many."""
    count = len(pool)
    depth = total = 0
    while depth <= count // 2 and total <= _MOST_SUBSETS:
        total += math.comb(count, depth) * (1 if 2 * depth == count else 2)
        depth += total <= _MOST_SUBSETS
    for size in range(count, -1, -1):
        if min(size, count - size) < depth:
            yield from combinations(pool, size)
