"""The PC algorithm (Spirtes, Glymour and Scheines), with Colombo and Maathuis's stable variants."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

import numpy as np

from ..compiled import quick_start
from ..docstrings import documented
from ..errors import InputError, check_choice
from ..glossaries import BY_TESTS
from ..graphs.graph import Graph
from ..graphs.marks import ARROW, TAIL
from ..graphs.meek import ALL_RULES, STRICT_RULE_4
from ..independence.base import CITest
from ..independence.choose import TestChoice, as_test
from ..independence.missing import Missing
from ..inputs import (
    Pairs,
    TableOrTest,
    Tiers,
)
from ..labels import Label
from ..options import checked
from .closest import FULL_WEIGHT, closest_class
from .disputes import denied_arrowheads
from .knowledge import Knowledge
from .knowledge_checks import disputed_edges, disputed_triples, impose_directions, open_triples
from .orientation import (
    PC_RULES,
    complete_or_randomise,
    complete_with_retries,
    mark_cycles,
    orient_colliders,
    propagate,
    two_headed,
    undirected_marks,
)
from .results import PCResult, SkeletonResult, labelled_rows, labelled_tests
from .skeleton_search import Method, SkeletonSearch, search_skeleton
from .triples import check_one_vote, separate_gaps, unshielded_triples, vote_on_triples

if TYPE_CHECKING:
    from ..rng.stream import Seed

U2pd: TypeAlias = Literal["relaxed", "rand", "retry", "acyclic", "closest"]
_RETRIES = 100


@documented(BY_TESTS)
@checked
def skeleton(
    data: TableOrTest,
    alpha: float,
    *,
    test: TestChoice = None,
    labels: Iterable[Label] | None = None,
    missing: Missing = "error",
    method: Method = "stable",
    m_max: float | None = None,
    fixed_gaps: Pairs | None = None,
    fixed_edges: Pairs | None = None,
    na_delete: bool = True,
    num_cores: int | None = None,
    like_r: bool = False,
) -> SkeletonResult:
    """The undirected graph of the pairs that no set of their neighbours makes independent.

    This is the first stage of `pc`.

    Parameters
    ----------
    method
        "stable" gives a skeleton that does not depend on the order of the columns; "original" does.
        "stable.fast" gives the stable skeleton with the bookkeeping of pcalg's C++ code.

    Returns
    -------
    SkeletonResult
        `graph` is undirected, and `sepsets` has the sets that removed the other edges.

    Raises
    ------
    InputError
        If the table does not suit the test, values are missing and `missing` is "error", the
        knowledge contradicts itself, or the search would take too long.

    References
    ----------
    ``pcalg::skeleton``. Colombo and Maathuis (2014).

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> [str(edge) for edge in skeleton(table, alpha=0.01).graph.edges]
    ['a -- c', 'b -- c']
    """
    ci_test = as_test(data, test, labels, missing=missing, na_delete=na_delete, like_r=like_r)
    knowledge = Knowledge.of(ci_test.labels, fixed_gaps, fixed_edges)
    return run_skeleton(ci_test, alpha, knowledge, method, m_max, num_cores)


def run_skeleton(
    ci_test: CITest,
    alpha: float,
    knowledge: Knowledge,
    method: Method,
    m_max: float | None,
    num_cores: int | None,
) -> SkeletonResult:
    with quick_start(ci_test.is_small()):
        search = search_skeleton(
            ci_test, alpha, knowledge, method=method, m_max=m_max, num_cores=num_cores
        )
    graph = Graph(undirected_marks(search.adjacent), ci_test.labels)
    return SkeletonResult(graph=graph, **search_record(search, ci_test))


@documented(BY_TESTS)
@checked
def pc(
    data: TableOrTest,
    alpha: float,
    *,
    test: TestChoice = None,
    labels: Iterable[Label] | None = None,
    missing: Missing = "error",
    skel_method: Method = "stable",
    m_max: float | None = None,
    conservative: bool = False,
    maj_rule: bool = False,
    vote_max: float | None = None,
    solve_confl: bool = False,
    u2pd: U2pd = "relaxed",
    fixed_gaps: Pairs | None = None,
    fixed_edges: Pairs | None = None,
    forbidden: Pairs | None = None,
    required: Pairs | None = None,
    tiers: Tiers | None = None,
    na_delete: bool = True,
    num_cores: int | None = None,
    rng: Seed = None,
    like_r: bool = False,
) -> PCResult:
    """Estimate the equivalence class of a DAG without hidden variables, by the PC algorithm.

    Parameters
    ----------
    solve_confl
        Mark an edge that is wanted both ways as a <-> b.
    u2pd
        If no DAG fits the colliders: go on ("relaxed"), take a random DAG's class ("rand"), or
        first try reversing conflicting edges ("retry"). Or go on and mark the arrows of directed
        cycles as a <-> b ("acyclic"), or take the class of a DAG that fits as much of the evidence
        as can be found ("closest").
    rng
        A seed or an `RRandom`, for the choices of `u2pd` that draw.
    like_r
        As pcalg does, remove an edge when a G² test has too few rows, and take a fixed gap for
        separated by the empty set.

    Returns
    -------
    PCResult
        `graph` is the estimate: a -- b has no known direction, and a <-> b marks a conflict.
        `sepsets` has the sets that removed the other edges.

    Raises
    ------
    InputError
        If the table does not suit the test, values are missing and `missing` is "error", the
        knowledge contradicts itself, or the search would take too long.

    References
    ----------
    ``pcalg::pc``. Spirtes, Glymour and Scheines (2000); Colombo and Maathuis (2014).

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> [str(edge) for edge in pc(table, alpha=0.01).graph.edges]
    ['a -> c', 'b -> c']
    """
    ci_test = as_test(data, test, labels, missing=missing, na_delete=na_delete, like_r=like_r)
    return run_pc(
        ci_test,
        alpha,
        Knowledge.of(ci_test.labels, fixed_gaps, fixed_edges, forbidden, required, tiers),
        skel_method=skel_method,
        m_max=m_max,
        conservative=conservative,
        maj_rule=maj_rule,
        vote_max=vote_max,
        solve_confl=solve_confl,
        u2pd=u2pd,
        num_cores=num_cores,
        rng=rng,
        like_r=like_r,
    )


def run_pc(
    ci_test: CITest,
    alpha: float,
    knowledge: Knowledge,
    *,
    m_max: float | None,
    conservative: bool,
    maj_rule: bool,
    vote_max: float | None,
    solve_confl: bool,
    num_cores: int | None,
    skel_method: Method = "stable",
    u2pd: U2pd = "relaxed",
    rng: Seed = None,
    like_r: bool = False,
) -> PCResult:
    """The search behind `pc` and `tpc`."""
    names, temporal = ci_test.labels, knowledge.is_temporal
    _check_options(u2pd, conservative, maj_rule, solve_confl, knowledge)
    with quick_start(ci_test.is_small()):
        search = search_skeleton(
            ci_test, alpha, knowledge, method=skel_method, m_max=m_max, num_cores=num_cores
        )
        triples, sets = unshielded_triples(search.adjacent), search.sepsets
        if temporal:
            triples = open_triples(triples, knowledge, like_r)
        ambiguous = inseparable = np.zeros(len(triples), bool)
        votes = None
        if conservative or maj_rule:
            question = ci_test, search.adjacent, sets, alpha, triples, maj_rule
            votes = vote_on_triples(
                *question,
                num_cores=num_cores,
                vote_max=vote_max,
                tier=search.tier,
                temporal=temporal,
            )
            ambiguous, inseparable = votes.ambiguous, ~votes.separable
            search.impossible += votes.impossible
        elif not like_r:
            ambiguous = separate_gaps(ci_test, search, knowledge, alpha, triples, m_max)
            inseparable = ambiguous
        disputes = disputed_edges(ci_test, search, knowledge, alpha, triples[inseparable], m_max)

        decided, undecided = triples[~ambiguous], triples[ambiguous]
        collides = ~(votes.inside[~ambiguous] if votes else sets.holds(*decided.T))
        known, colliders = undirected_marks(search.adjacent), decided[collides]
        if knowledge.forbidden is not None:
            colliders = impose_directions(known, knowledge.forbidden, colliders)
        two_heads = solve_confl or u2pd == "closest"
        # Only directions that come from outside the data can call for the fourth rule.
        rules = PC_RULES if knowledge.forbidden is None else ALL_RULES | STRICT_RULE_4 * temporal
        marks, conflicts = _orient(known, colliders, undecided, rules, u2pd, two_heads, rng)
        if u2pd == "closest":
            lean = votes.lean if votes else (1 - 2 * sets.holds(*triples.T)) * ~ambiguous
            backed, marks = marks, closest_class(known, triples, _weights(lean), names)
            disputed = np.argwhere((marks == ARROW) & ((backed != ARROW) | (backed.T != TAIL)))
        else:
            denied = denied_arrowheads(marks, decided, collides, knowledge.forbidden)
            disputed = np.concatenate([conflicts, denied])
    if knowledge.forbidden is not None:
        disputes += disputed_triples(marks, knowledge.forbidden, decided, collides, names)
    return PCResult(
        graph=Graph(marks, names),
        conflicts=labelled_rows(conflicts, names),
        _disputed_pairs=labelled_rows(disputed, names),
        ambiguous_triples=labelled_rows(undecided, names),
        knowledge_conflicts=tuple(disputes),
        **search_record(search, ci_test),
    )


def _orient(
    known: np.ndarray,
    colliders: np.ndarray,
    ambiguous: np.ndarray,
    rules: int,
    u2pd: U2pd,
    solve_confl: bool,
    rng: Seed,
) -> tuple[np.ndarray, np.ndarray]:
    """The graph's marks, and the pairs that were wanted both ways."""
    marks = known.copy() if u2pd in ("acyclic", "closest") else known
    conflicts = orient_colliders(marks, colliders, solve_confl)
    if u2pd == "rand":
        return complete_or_randomise(marks, ambiguous, rng), conflicts
    if u2pd == "retry":
        return complete_with_retries(marks, conflicts, ambiguous, _RETRIES, rng).marks, conflicts
    propagate(marks, ambiguous, solve_confl, rules)
    if u2pd == "acyclic":
        mark_cycles(marks, known)
    return marks, two_headed(marks) if solve_confl else conflicts


def _weights(lean: np.ndarray) -> np.ndarray:
    """A verdict for a collider counts double, which in simulations reverses the fewest arrows."""
    return np.rint(FULL_WEIGHT * np.where(lean > 0, lean, lean / 2)).astype(np.int64)


def _check_options(
    u2pd: U2pd, conservative: bool, maj_rule: bool, solve_confl: bool, knowledge: Knowledge
) -> None:
    check_choice("u2pd", u2pd, get_args(U2pd))
    check_one_vote(conservative, maj_rule)
    if u2pd == "closest" and solve_confl:
        raise InputError("u2pd='closest' leaves no conflict for solve_confl to mark")
    if u2pd in ("rand", "retry") and (conservative or maj_rule or solve_confl):
        raise InputError("conservative, maj_rule and solve_confl need u2pd='relaxed'")
    if u2pd in ("rand", "retry") and knowledge.forbidden is not None:
        raise InputError("forbidden, required and tiers need u2pd='relaxed'")


def search_record(search: SkeletonSearch, test: CITest) -> dict[str, Any]:
    search.p_max.flags.writeable = False
    return {
        "sepsets": search.sepsets,
        "p_max_array": search.p_max,
        "n_edge_tests": tuple(search.n_edge_tests),
        "max_ord": search.max_ord,
        "impossible_tests": labelled_tests(search.impossible, test.labels),
        "test": repr(test),
        "n_rows": test.n,
    }
