"""The steps of PC after the skeleton, one at a time, as pcalg offers them.

Each takes the result of `skeleton` or `pc_cons_intern`, or a Graph and a mapping of `sepsets`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from ..data import is_frame
from ..docstrings import documented
from ..errors import InputError, check_count, check_level
from ..glossaries import BY_TESTS, STEPS
from ..graphs.graph import Graph
from ..graphs.marks import TAIL
from ..graphs.meek import RULE_1, RULE_2, RULE_3, RULE_4, STRICT_RULE_4
from ..graphs.order import as_graph, require_pdag
from ..independence.base import CITest
from ..independence.choose import TestChoice, as_test
from ..independence.missing import Missing
from ..inputs import GraphOrResult, TableOrTest
from ..labels import Label, Labels, positions
from ..options import checked
from .orientation import (
    NO_TRIPLES,
    complete_or_randomise,
    complete_with_retries,
    orient_colliders,
    propagate,
    two_headed,
)
from .results import Orientation, RetriedOrientation, TripleVotes, labelled_rows, labelled_tests
from .sepsets import Sepsets
from .triples import unshielded_triples, vote_on_triples

if TYPE_CHECKING:
    from ..rng.stream import Seed

Sets = Mapping[Any, Iterable[Label]] | None
Triples = Iterable[Sequence[Label]] | None


@documented(BY_TESTS, STEPS)
@checked
def pc_cons_intern(
    skeleton: GraphOrResult,
    data: TableOrTest,
    alpha: float,
    *,
    sepsets: Sets = None,
    version_unf: Sequence[int] = (2, 1),
    maj_rule: bool = False,
    test: TestChoice = None,
    missing: Missing = "error",
    like_r: bool = False,
) -> TripleVotes:
    """Decide a skeleton's unshielded triples by the conservative or the majority rule.

    Parameters
    ----------
    alpha
        A set separates a pair if its p-value is at least this large.
    version_unf
        Two numbers, each 1 or 2. A 2 in the first place makes a triple ambiguous when no set
        separates its ends; in the second place, it gives the skeleton's own set a vote.
    maj_rule
        Decide by the majority of the separating sets. Otherwise all must agree.

    Returns
    -------
    TripleVotes
        The skeleton with its ambiguous triples, which `udag2pdag_relaxed` takes.

    Raises
    ------
    InputError
        If the separating sets are missing or do not fit the graph.

    References
    ----------
    ``pcalg::pc.cons.intern``.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> found = skeleton(table, alpha=0.01)
    >>> pc_cons_intern(found, table, 0.01).ambiguous_triples
    ()
    """
    graph, sets = skeleton_and_sets(skeleton, sepsets)
    if np.shape(version_unf) != (2,) or not set(version_unf) <= {1, 2}:
        raise InputError(f"version_unf must be two numbers, each 1 or 2, not {version_unf!r}")
    labels, ci_test = graph.labels, test_for(graph, data, test, missing, like_r=like_r)
    adjacent = graph.marks != 0
    triples = unshielded_triples(adjacent)
    alpha, (first, second) = check_level("alpha", alpha), version_unf
    votes = vote_on_triples(ci_test, adjacent, sets, alpha, triples, maj_rule, (first, second))
    return TripleVotes(
        graph=graph,
        sepsets=sets,
        ambiguous_triples=labelled_rows(triples[votes.ambiguous], labels),
        inseparable_triples=labelled_rows(triples[votes.ambiguous & ~votes.separable], labels),
        impossible_tests=labelled_tests(votes.impossible, labels),
    )


@documented(STEPS)
@checked
def udag2pdag_relaxed(
    skeleton: GraphOrResult,
    sepsets: Sets = None,
    *,
    unf_vect: Triples = None,
    solve_confl: bool = False,
    orient_collider: bool = True,
    rules: Sequence[bool] = (True, True, True),
) -> Orientation:
    """Orient a skeleton's colliders and apply Meek's rules 1 to 3, whether or not a DAG fits.

    Parameters
    ----------
    rules
        Three booleans, one for each of Meek's rules.

    Returns
    -------
    Orientation
        The `graph`, and the edges that were wanted both ways.

    Raises
    ------
    InputError
        If the separating sets are missing or do not fit the graph.

    References
    ----------
    ``pcalg::udag2pdagRelaxed``.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> found = skeleton(table, alpha=0.01)
    >>> [str(edge) for edge in udag2pdag_relaxed(found).graph.edges]
    ['a -> c', 'b -> c']
    """
    graph, sets = skeleton_and_sets(skeleton, sepsets, undirected=orient_collider)
    if np.shape(rules) != (3,):
        raise InputError(f"rules must hold three booleans, not {rules!r}")
    ambiguous = ambiguous_of(skeleton, unf_vect, graph.labels)
    marks, conflicts = graph.marks.copy(), NO_TRIPLES[:, :2]
    if orient_collider:
        conflicts = orient_colliders(marks, colliders_of(graph, sets, ambiguous), solve_confl)
    chosen = sum(compress((RULE_1, RULE_2, RULE_3), rules))
    propagate(marks, ambiguous, solve_confl, chosen)
    return Orientation(**_fields(marks, sets, two_headed(marks) if solve_confl else conflicts))


@documented(STEPS)
@checked
def meek_rules(
    graph: GraphOrResult,
    sepsets: Sets = None,
    *,
    unf_vect: Triples = None,
    solve_confl: bool = False,
    rules: Sequence[bool] = (True, True, True, True),
) -> Orientation:
    """Apply Meek's four rules to a partly directed graph or a result, as tpc's MeekRules does.

    Parameters
    ----------
    graph
        A partly directed graph, or a result with one.
    rules
        Four booleans, one for each of Meek's rules.

    Returns
    -------
    Orientation
        The `graph`, and the edges that were wanted both ways.

    Raises
    ------
    InputError
        If `rules` does not hold four booleans.

    References
    ----------
    ``tpc::MeekRules``. Meek (1995).

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> [str(edge) for edge in meek_rules(pc(table, alpha=0.01)).graph.edges]
    ['a -> c', 'b -> c']
    """
    pdag, sets = skeleton_and_sets(graph, sepsets, undirected=False)
    if np.shape(rules) != (4,):
        raise InputError(f"rules must hold four booleans, not {rules!r}")
    chosen = sum(compress((RULE_1, RULE_2, RULE_3, RULE_4), rules)) | STRICT_RULE_4
    marks = pdag.marks.copy()
    propagate(marks, ambiguous_of(graph, unf_vect, pdag.labels), solve_confl, chosen)
    return Orientation(**_fields(marks, sets, two_headed(marks)))


@documented(STEPS)
def udag2pdag(skeleton: GraphOrResult, sepsets: Sets = None, *, rng: Seed = None) -> Orientation:
    """Orient a skeleton; if no DAG has its colliders, give the CPDAG of a random DAG on it.

    Returns
    -------
    Orientation
        The `graph`, and the edges that were wanted both ways.

    Raises
    ------
    InputError
        If the separating sets are missing or do not fit the graph.

    References
    ----------
    ``pcalg::udag2pdag``.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> found = skeleton(table, alpha=0.01)
    >>> [str(edge) for edge in udag2pdag(found).graph.edges]
    ['a -> c', 'b -> c']
    """
    pattern, sets, conflicts = _pattern(skeleton, sepsets)
    return Orientation(**_fields(complete_or_randomise(pattern, NO_TRIPLES, rng), sets, conflicts))


@documented(STEPS)
def udag2pdag_special(
    skeleton: GraphOrResult, sepsets: Sets = None, *, n_max: int = 100, rng: Seed = None
) -> RetriedOrientation:
    """Orient a skeleton, trying up to `n_max` reversals of conflicting edges until a DAG fits.

    Parameters
    ----------
    n_max
        The most reversals to try.

    Returns
    -------
    RetriedOrientation
        The `graph`, the first and last pattern tried, and how the search ended.

    Raises
    ------
    InputError
        If the separating sets are missing or do not fit the graph.

    References
    ----------
    ``pcalg::udag2pdagSpecial``.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> found = skeleton(table, alpha=0.01)
    >>> [str(edge) for edge in udag2pdag_special(found).graph.edges]
    ['a -> c', 'b -> c']
    """
    pattern, sets, conflicts = _pattern(skeleton, sepsets)
    found = complete_with_retries(pattern, conflicts, NO_TRIPLES, check_count("n_max", n_max), rng)
    return RetriedOrientation(
        **_fields(found.marks, sets, conflicts),
        first_pattern=Graph(pattern, sets.labels),
        last_pattern=Graph(found.pattern, sets.labels),
        retries=found.retries,
        status=found.status,
    )


def test_for(
    graph: Graph,
    data: Any,
    test: TestChoice = None,
    missing: Missing = "error",
    na_delete: bool = True,
    like_r: bool = False,
) -> CITest:
    """The test for a graph's variables. A function or an array takes the graph's labels."""
    labels = None if isinstance(data, CITest) or is_frame(data) else graph.labels
    found = as_test(data, test, labels, missing=missing, na_delete=na_delete, like_r=like_r)
    if found.labels != graph.labels:
        raise InputError("the graph and the data must have the same variables in the same order")
    return found


def skeleton_and_sets(
    skeleton: Any, sepsets: Sets, undirected: bool = True
) -> tuple[Graph, Sepsets]:
    graph = as_graph(skeleton, "skeleton")
    require_pdag(graph, "skeleton")
    sets = sepsets_of(skeleton, sepsets, graph.labels, needed=undirected)
    if undirected and ((graph.marks != 0) & (graph.marks != TAIL)).any():
        edge = next(edge for edge in graph.edges if edge.symbol != "--")
        raise InputError(f"skeleton must be undirected, but it has the edge {edge}")
    return graph, sets


def sepsets_of(result: Any, sepsets: Sets, labels: Labels, needed: bool = True) -> Sepsets:
    """A copy of `sepsets`, or else of the result's."""
    sepsets = getattr(result, "sepsets", None) if sepsets is None else sepsets
    if needed and sepsets is None:
        raise InputError("a skeleton that is given as a Graph needs sepsets")
    return Sepsets.of({} if sepsets is None else sepsets, labels)


def _pattern(skeleton: Any, sepsets: Sets) -> tuple[np.ndarray, Sepsets, np.ndarray]:
    """The marks with the colliders oriented, the sets, and the conflicting pairs."""
    graph, sets = skeleton_and_sets(skeleton, sepsets)
    marks = graph.marks.copy()
    return marks, sets, orient_colliders(marks, colliders_of(graph, sets, NO_TRIPLES), False)


def colliders_of(graph: Graph, sets: Sepsets, ambiguous: np.ndarray) -> np.ndarray:
    triples = unshielded_triples(graph.marks != 0)
    triples = triples[~sets.holds(*triples.T)]
    if not len(ambiguous):
        return triples
    places = len(graph.labels) ** np.arange(3)
    return triples[~np.isin(triples @ places, ambiguous @ places)]


def ambiguous_of(result: Any, unf_vect: Triples, labels: Labels) -> np.ndarray:
    """The positions of the triples in `unf_vect`, or else of the result's ambiguous ones."""
    triples = list(getattr(result, "ambiguous_triples", ()) if unf_vect is None else unf_vect)
    if not all(isinstance(triple, tuple | list) and len(triple) == 3 for triple in triples):
        raise InputError("unf_vect must list triples of labels, such as [('a', 'b', 'c')]")
    flat = positions(labels, [label for triple in triples for label in triple], "unf_vect")
    found = np.array(flat, np.int64).reshape(-1, 3)
    found[:, ::2].sort(axis=1)
    return found


def _fields(marks: np.ndarray, sets: Sepsets, conflicts: np.ndarray) -> dict[str, Any]:
    labels, pairs = sets.labels, labelled_rows(conflicts, sets.labels)
    return {
        "graph": Graph(marks, labels),
        "sepsets": sets,
        "conflicts": pairs,
        "_disputed_pairs": pairs,
    }
