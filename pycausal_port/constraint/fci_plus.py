"""FCI+ (Claassen, Mooij and Heskes 2013), which needs polynomially many tests on sparse graphs.

If adding z to a set that separates x and y makes them dependent, z is no ancestor of x, y or the
set. That puts arrowheads on the skeleton. An edge that only a distant set can remove shows up in
this *augmented* skeleton as the middle of u <-> x <-> y <-> v, and its separating set is the
*hierarchy* of some neighbours of x and y: those, with the sets that separate any two members.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import chain, combinations, product
from typing import Any

import numpy as np

from ..compiled import kernel, quick_start, run_shared
from ..docstrings import documented
from ..errors import InputError
from ..glossaries import BY_TESTS, PAG
from ..graphs.adjacency import adjacency_of
from ..graphs.marks import ARROW, CIRCLE, NONE, TAIL
from ..graphs.reach import closure, step_set
from ..independence.choose import TestChoice, as_test
from ..independence.missing import Missing
from ..independence.scan import SINGULAR, Scan
from ..independence.subsets import find_separator
from ..inputs import (
    Pairs,
    TableOrTest,
    Tiers,
    Variables,
)
from ..labels import Label
from ..options import checked
from ..progress import progress
from .fci_search import FCIResult, FCISearch, circle_marks, rules_to_apply
from .jci import Context, Jci
from .knowledge import Knowledge, is_too_late, usable
from .pag_rules import ALL_RULES
from .sepsets import EMPTY_SET, Sepsets
from .skeleton_search import search_skeleton

# The search for one edge takes 2 ** neighbours steps.
MOST_NEIGHBOURS = 24
_SECONDS_A_SET = 2e-5
_NO_ARROW_AHEAD = step_set((CIRCLE, ARROW, TAIL), (CIRCLE, TAIL))


@documented(BY_TESTS, PAG)
@checked
def fci_plus(
    data: TableOrTest,
    alpha: float,
    *,
    test: TestChoice = None,
    labels: Iterable[Label] | None = None,
    missing: Missing = "error",
    selection_bias: bool = True,
    jci: Jci = "0",
    context_vars: Variables | None = None,
    forbidden: Pairs | None = None,
    required: Pairs | None = None,
    tiers: Tiers | None = None,
    num_cores: int | None = None,
    like_r: bool = False,
) -> FCIResult:
    """Estimate a PAG by FCI+, which looks beyond an edge's neighbours only where that may help.

    A PAG allows for hidden and selection variables.

    Returns
    -------
    FCIResult
        `graph` is the PAG, and `sepsets` has the sets that removed the other edges.

    Raises
    ------
    InputError
        If the table does not suit the test, values are missing and `missing` is "error", the
        knowledge contradicts itself, or the search would take too long.

    References
    ----------
    ``pcalg::fciPlus``. Claassen, Mooij and Heskes (2013).

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> [str(edge) for edge in fci_plus(table, alpha=0.01).graph.edges]
    ['a o-> c', 'b o-> c']
    """
    ci_test = as_test(data, test, labels, missing=missing, like_r=like_r)
    context = Context.of(ci_test.labels, jci, context_vars)
    numbers = rules_to_apply(ALL_RULES, selection_bias, context)
    knowledge = Knowledge.of(ci_test.labels, forbidden=forbidden, required=required, tiers=tiers)
    knowledge = context.fixing_edges(knowledge)
    with quick_start(ci_test.is_small()):
        state = search_skeleton(ci_test, alpha, knowledge, num_cores=num_cores)
        search = FCISearch(ci_test, alpha, state, knowledge, None, num_cores, like_r)
        _remove_links(search)
        return search.finish(search.start_pag(context), numbers)


def _remove_links(search: FCISearch) -> None:
    """Each removal gives a new set, with which the earlier candidates deserve another try."""
    state = search.state
    marks, pairs = circle_marks(state.adjacent), np.argwhere(state.sepsets.rows)
    refuted: set[tuple[int, int, frozenset[int]]] = set()
    while True:
        _augment(search, marks, np.ascontiguousarray(pairs))
        for x, y in _possible_links(marks, search.knowledge.fixed):
            if given := _distant_separator(search, x, y, refuted):
                break
        else:
            return
        state.sepsets.put(x, y, given)
        marks[x, y] = marks[y, x] = state.adjacent[x, y] = state.adjacent[y, x] = NONE
        pairs = np.array([[x, y]])


def _augment(search: FCISearch, marks: np.ndarray, pairs: np.ndarray) -> None:
    """Add the arrowheads that follow from the separating sets of these pairs."""
    scanner, sepsets = search.test.scanner(), search.state.sepsets
    sets = pairs, sepsets.rows, sepsets.members
    graph = marks, adjacency_of(marks), search.state.tier
    work = partial(scanner.bind(_augment_with), scanner.data, *sets, *graph, float(search.alpha))
    threads = scanner.threads(30 * len(pairs), 1)
    [singular] = run_shared(lambda part, parts, stop: work(stop), threads)
    if len(singular):
        raise search.test.singular(singular.tolist())


@cache
def _augment_with(scan: Scan) -> Callable[..., np.ndarray]:
    @kernel
    def augment(
        data: Any,
        pairs: np.ndarray,
        rows: np.ndarray,
        members: np.ndarray,
        marks: np.ndarray,
        adjacency: np.ndarray,
        tier: np.ndarray,
        alpha: float,
        stop: np.ndarray,
    ) -> np.ndarray:
        """Returns the variables of a test that met a linear dependence, if one did."""
        width = 2 + members.shape[1] + 1  # The pair, its separating set, and one more.
        nodes, given = np.empty(width, np.int64), np.empty(width, np.int64)
        fresh, no_votes = np.ones(width, np.bool_), np.empty(0, np.int64)
        last_seen = np.zeros(len(marks), np.int64)
        for pair in range(1, len(pairs) + 1):
            x, y = pairs[pair - 1, 0], pairs[pair - 1, 1]
            nodes[0], nodes[1], size = x, y, 2
            for member in members[rows[x, y]]:
                nodes[size] = member
                size += member >= 0
            for node in nodes[:size]:
                last_seen[node] = pair
            for node in nodes[:size]:
                for z in adjacency[adjacency[node] : adjacency[node + 1]]:
                    if marks[node, z] != CIRCLE or last_seen[z] == pair:
                        continue
                    last_seen[z], nodes[size] = pair, z
                    subset = nodes[2 : size + 1]
                    p, tests = 0.0, 1  # A later variable is known to be no ancestor.
                    if not is_too_late(tier, x, y, z):
                        p, tests, _ = scan(
                            data, x, y, subset, fresh, alpha, given[: size - 1], no_votes, stop
                        )
                    if p == SINGULAR:
                        return nodes[: size + 1]
                    for other in nodes[: size if tests and p < alpha else 0]:
                        if marks[other, z] != NONE:
                            marks[other, z] = ARROW
        return nodes[:0]

    return augment


def _possible_links(marks: np.ndarray, fixed: np.ndarray | None) -> Iterator[tuple[int, int]]:
    """The edges in u <-> x <-> y <-> v, u and v not adjacent, where u may cause y and v may x."""
    adjacency, bidirected = adjacency_of(marks), (marks == ARROW) & (marks.T == ARROW)

    @cache
    def possible_ancestors(node: int) -> np.ndarray:
        parents = np.flatnonzero((marks[:, node] == ARROW) & (marks[node] == CIRCLE))
        return closure(marks, adjacency, parents, _NO_ARROW_AHEAD)

    def sides(x: int, y: int) -> list[int]:
        return [u for u in np.flatnonzero(bidirected[x] & possible_ancestors(y)).tolist() if u != y]

    for x, y in np.argwhere(bidirected if fixed is None else bidirected & ~fixed).tolist():
        if y < x and any(u != v and not marks[u, v] for u, v in product(sides(x, y), sides(y, x))):
            yield x, y


def _distant_separator(
    search: FCISearch, x: int, y: int, refuted: set[tuple[int, int, frozenset[int]]]
) -> tuple[int, ...] | None:
    """A smallest part of the first hierarchy that separates x and y."""
    test, adjacent = search.test, search.state.adjacent
    allowed = partial(usable, search.state.tier, x, y)
    of_x, of_y = (
        allowed(v for v in np.flatnonzero(adjacent[a]).tolist() if v != b)
        for a, b in [(x, y), (y, x)]
    )
    neighbours = list(dict.fromkeys(of_x + of_y))
    if len(neighbours) > MOST_NEIGHBOURS:
        raise InputError(
            f"fci_plus tests every subset of the neighbours of {test.labels[x]!r} and "
            f"{test.labels[y]!r}, but they have {len(neighbours)} and the limit is "
            f"{MOST_NEIGHBOURS}; lower alpha, or use rfci"
        )
    stored = cache(partial(_stored_sets, search.state.sepsets))
    impossible: list[tuple[int, int, tuple[int, ...]]] = []
    bases = chain.from_iterable(
        combinations(neighbours, size + 1) for size in range(len(neighbours))
    )
    title, count = f"The edge {test.labels[x]} - {test.labels[y]}", 2 ** len(neighbours) - 1
    with progress(title, count, "sets of neighbours", count * _SECONDS_A_SET) as done:
        for base in bases:
            done[0] += 1
            if set(base).isdisjoint(of_x) or set(base).isdisjoint(of_y):
                continue
            given = allowed(_hierarchy([x, y, *base], stored)[2:])
            if (question := (x, y, frozenset(given))) in refuted:
                continue
            if math.isnan(p := test.p_value(x, y, given)):
                impossible = impossible or [(x, y, tuple(given))]
            elif p > search.alpha:
                sizes = range(1, len(given) + 1)
                return find_separator(test, x, y, given, sizes, search.alpha).given
            refuted.add(question)
    search.state.impossible += impossible
    return None


def _stored_sets(sepsets: Sepsets, x: int) -> dict[int, tuple[int, ...]]:
    """The sets on x's side that are not empty, by the other variable."""
    others = np.flatnonzero(sepsets.rows[x] > EMPTY_SET).tolist()
    return {y: sepsets.at(x, y) or () for y in others}


def _hierarchy(nodes: list[int], stored: Callable[[int], dict[int, tuple[int, ...]]]) -> list[int]:
    """Add separating sets until none is missing. Their order decides ties later on."""
    held = set(nodes)
    while True:
        sets = (of_x[y] for of_x in map(stored, nodes) for y in nodes if y in of_x)
        if (members := next((one for one in sets if not held.issuperset(one)), None)) is None:
            return nodes
        nodes += [member for member in members if member not in held]
        held.update(members)
