"""The steps of FCI and RFCI after the skeleton, one at a time, as pcalg offers them.

Each takes the result of an earlier step, or a Graph and a mapping of `sepsets`.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data import float_table
from ..docstrings import documented
from ..errors import InputError, check_level, check_limit
from ..glossaries import BY_TESTS, PAG, STEPS, TEST_RECORD
from ..graphs.graph import Graph
from ..graphs.order import as_graph
from ..independence.choose import TestChoice
from ..independence.missing import Missing
from ..inputs import GraphOrResult, Matrix, Pairs, TableOrTest, Variables
from ..labels import Label, Labels
from ..options import checked
from .fci_search import FCISearch, circle_marks
from .jci import Context, Jci
from .knowledge import Knowledge
from .pag_rules import ALL_RULES, SELECTION_RULES, PagRules, rule_numbers
from .pc import search_record
from .pc_steps import (
    Sets,
    Triples,
    ambiguous_of,
    colliders_of,
    sepsets_of,
    skeleton_and_sets,
    test_for,
)
from .possible_d_sep import PossibleDSepSearch
from .results import Separated, SkeletonResult
from .rfci import RFCIRules
from .sepsets import Sepsets
from .skeleton_search import SkeletonSearch


@documented(TEST_RECORD)
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PdsepResult(SkeletonResult):
    """A skeleton after the search of `possible_d_sep`; the counts of tests are of that search."""

    possible_d_sep: Mapping[Label, Labels]


@documented(TEST_RECORD)
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RFCIOrientation(Separated):
    """A PAG from RFCI's rules, and the separating sets, also of the edges that they removed."""


@documented(BY_TESTS, STEPS)
@checked
def pdsep(
    skeleton: "GraphOrResult",
    data: "TableOrTest",
    alpha: float,
    *,
    sepsets: Sets = None,
    p_max: "Matrix | None" = None,
    m_max: float | None = None,
    pdsep_max: float | None = None,
    unf_vect: Triples = None,
    bi_cc: bool = False,
    fixed_edges: "Pairs | None" = None,
    test: TestChoice = None,
    missing: Missing = "error",
    na_delete: bool = True,
    like_r: bool = False,
) -> PdsepResult:
    """Remove the edges of a skeleton whose ends a subset of Possible-D-SEP separates.

    Parameters
    ----------
    p_max
        Each pair's largest p-value so far; by default, those of `skeleton` if it has them.
    m_max
        The most variables to condition on.
    pdsep_max
        Keep an edge without a search if it has more candidates than this.
    bi_cc
        Search only within the edge's biconnected component.

    Returns
    -------
    PdsepResult
        The thinner skeleton, its separating sets, and a record of the tests.

    Raises
    ------
    InputError
        If the separating sets are missing or do not fit the graph.

    References
    ----------
    ``pcalg::pdsep``.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> found = skeleton(table, alpha=0.01)
    >>> pdsep(found, table, 0.01).graph == found.graph
    True
    """
    graph, sets = skeleton_and_sets(skeleton, sepsets)
    ci_test = test_for(graph, data, test, missing, na_delete, like_r)
    p_max = getattr(skeleton, "p_max_array", None) if p_max is None else p_max
    state = SkeletonSearch(graph.marks != 0, sets, _p_values_so_far(p_max, graph))
    search = PossibleDSepSearch(
        ci_test, state, check_level("alpha", alpha), check_limit("m_max", m_max)
    )
    colliders = colliders_of(graph, sets, ambiguous_of(skeleton, unf_vect, graph.labels))
    fixed = Knowledge.of(graph.labels, fixed_edges=fixed_edges).fixed
    search.run(colliders, fixed, check_limit("pdsep_max", pdsep_max), bi_cc, m_max is None)
    state.n_edge_tests, state.max_ord = list(search.n_tests), len(search.n_tests) - 1
    return PdsepResult(
        graph=Graph(graph.marks * state.adjacent, graph.labels),
        possible_d_sep=search.labelled_sets(),
        **search_record(state, ci_test),
    )


@documented(PAG, STEPS)
@checked
def udag2pag(
    skeleton: "GraphOrResult",
    sepsets: Sets = None,
    *,
    rules: Sequence[bool] = ALL_RULES,
    unf_vect: Triples = None,
    jci: Jci = "0",
    context_vars: "Variables | None" = None,
    orient_collider: bool = True,
) -> Graph:
    """Turn a skeleton into a PAG, by its colliders and Zhang's ten rules.

    Parameters
    ----------
    skeleton
        An undirected graph, or the result of `skeleton`. A graph of kind "pag" keeps the marks that
        it has.

    Returns
    -------
    Graph
        The PAG.

    Raises
    ------
    InputError
        If the separating sets are missing or do not fit the graph.

    References
    ----------
    ``pcalg::udag2pag``. Zhang (2008).

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> found = skeleton(table, alpha=0.01)
    >>> [str(edge) for edge in udag2pag(found).edges]
    ['a o-> c', 'b o-> c']
    """
    marks, sets = _marks_and_sets(skeleton, sepsets)
    labels, numbers = sets.labels, rule_numbers(rules)
    context = Context.of(labels, jci, context_vars)
    ambiguous = ambiguous_of(skeleton, unf_vect, labels)
    if jci != "0" and numbers & SELECTION_RULES:
        warnings.warn("jci assumes no selection bias; switch off rules 5 to 7", stacklevel=3)
    context.orient(marks)
    if orient_collider:
        context.orient_colliders(marks, colliders_of(Graph(marks, labels, "pag"), sets, ambiguous))
    pag = PagRules(marks, sets, keep_tails=jci != "0")
    pag.add_ambiguous(ambiguous.tolist())
    pag.run(numbers)
    return Graph(pag.ends.to_marks(), labels, "pag")


@documented(BY_TESTS, PAG, STEPS)
@checked
def udag2apag(
    graph: "GraphOrResult",
    data: "TableOrTest",
    alpha: float,
    *,
    sepsets: Sets = None,
    rules: Sequence[bool] = ALL_RULES,
    unf_vect: Triples = None,
    test: TestChoice = None,
    missing: Missing = "error",
    like_r: bool = False,
) -> RFCIOrientation:
    """Apply RFCI's ten rules, which may remove edges, to a PAG whose colliders are oriented.

    Parameters
    ----------
    graph
        The PAG, or a result with one.

    Returns
    -------
    RFCIOrientation
        The `graph`, and `sepsets` with those of the edges that were removed.

    Raises
    ------
    InputError
        If the separating sets are missing or do not fit the graph.

    References
    ----------
    ``pcalg::udag2apag``.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> [str(edge) for edge in udag2apag(rfci(table, 0.01), table, 0.01).graph.edges]
    ['a o-> c', 'b o-> c']
    """
    marks, sets = _marks_and_sets(graph, sepsets)
    ci_test = test_for(as_graph(graph), data, test, missing, like_r=like_r)
    state = SkeletonSearch(marks != 0, sets, np.empty((0, 0)))
    pag = RFCIRules(marks, FCISearch(ci_test, check_level("alpha", alpha), state))
    pag.add_ambiguous(ambiguous_of(graph, unf_vect, sets.labels).tolist())
    pag.voting = bool(pag.ambiguous)
    pag.run(rule_numbers(rules))
    return RFCIOrientation(graph=Graph(pag.ends.to_marks(), sets.labels, "pag"), sepsets=sets)


def _marks_and_sets(given: Any, sepsets: Sets) -> tuple[np.ndarray, Sepsets]:
    graph = as_graph(given, "skeleton")
    if graph.kind != "pag":
        graph, sets = skeleton_and_sets(given, sepsets)
        return circle_marks(graph.marks != 0), sets
    return graph.marks.copy(), sepsets_of(given, sepsets, graph.labels)


def _p_values_so_far(p_max: Any, graph: Graph) -> np.ndarray:
    if p_max is None:
        return np.where(np.eye(len(graph.labels)), 1, -np.inf)
    values, labels = float_table(p_max, "p_max")
    if values.shape != graph.marks.shape or np.isnan(values).any():
        raise InputError("p_max must hold a p-value, or -inf, for each pair of variables")
    if labels not in (graph.labels, tuple(range(len(labels)))):
        raise InputError("p_max must have the skeleton's variables in the same order")
    return values.copy()
