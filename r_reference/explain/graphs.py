"""Where two graphs differ: in the skeleton, a collider or an orientation rule."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..specs import spec_for
from ..values import Labelled, RObject, vector
from ..verdict import Outcome
from .finding import Explanation, at_alpha, both, both_arrays, differs, named, sepsets_in

# The codes of amat.pag, where [a, b] is the mark at b.
_CIRCLE, _ARROW, _TAIL = 1, 2, 3
_LEFT, _RIGHT = " o<-", " o>-"


class GraphPair(NamedTuple):
    labels: list[str]
    expected: np.ndarray
    actual: np.ndarray
    is_pag: bool

    def contrast(self, a: int, b: int) -> str:
        return (
            f"The reference has {self._edge(self.expected, a, b)}; "
            f"the port has {self._edge(self.actual, a, b)}."
        )

    def _edge(self, marks: np.ndarray, a: int, b: int) -> str:
        first, second = self.labels[a], self.labels[b]
        if not marks[a, b]:
            return f"no edge between {first} and {second}"
        return f"{first} {_LEFT[marks[b, a]]}-{_RIGHT[marks[a, b]]} {second}"


def graph_pair(outcome: Outcome) -> GraphPair | None:
    """Both sides' marks for a graph field; a differing one if there is one."""
    case = outcome.fixture.case
    fields = spec_for(case.function).fields
    for field in sorted(fields, key=lambda field: not differs(outcome, field)):
        convention, arrays = fields[field].convention, both_arrays(outcome, field)
        if convention and arrays and arrays[0].shape == 2 * (len(arrays[0]),):
            expected, actual = (_marks(matrix, convention) for matrix in arrays)
            labels = variable_names(case.arguments, len(expected))
            return GraphPair(labels, expected, actual, convention == "amat.pag")
    return None


def _marks(matrix: np.ndarray, convention: str) -> np.ndarray:
    if convention == "amat.pag":
        return np.clip(np.nan_to_num(matrix), 0, _TAIL).astype(int)
    arcs = matrix if convention == "from_to" else matrix.T
    heads = ((arcs != 0) & (arcs.T == 0)) | ((arcs == 2) & (arcs.T == 2))
    return np.where(heads, _ARROW, _TAIL * ((arcs != 0) | (arcs.T != 0)))


def variable_names(arguments: Mapping[str, Any], count: int) -> list[str]:
    """The labels among a case's arguments, or else R's indices."""
    found = _names_in(arguments, count)
    return [str(name) for name in (range(1, count + 1) if found is None else found)]


def _names_in(value: Any, count: int) -> list[Any] | None:
    names = None
    if isinstance(value, RObject):
        return _names_in(value.fields, count)
    if isinstance(value, Mapping):
        given = [vector(value[key]).tolist() for key in ("labels", "nodes") if key in value]
        names = next(filter(None, [*given, *(_names_in(v, count) for v in value.values())]), None)
    elif isinstance(value, pd.DataFrame):
        names = list(value.columns)
    elif isinstance(value, Labelled):
        names = list(value.names[-1] or ())
    return names if names and len(names) == count else None


def skeleton(outcome: Outcome) -> Explanation | None:
    if (pair := graph_pair(outcome)) is None:
        return None
    changed = np.argwhere(np.triu((pair.expected != 0) != (pair.actual != 0), 1))
    if not len(changed):
        return None
    causes = _score_tie(outcome)
    if (p_max := outcome.fixture.answer.fields.get("p_max")) is not None:
        largest = np.maximum(vector(p_max), vector(p_max).T)[tuple(changed.T)]
        causes += at_alpha(largest, outcome.fixture.case.arguments.get("alpha"))
    ends = tuple(changed[0].tolist())
    detail = pair.contrast(*ends)
    for side, answer in ("reference", outcome.fixture.answer), ("port", outcome.answer):
        if answer and (given := sepsets_in(answer.fields).get(ends)) is not None:
            detail += f" The {side} separates them by {named(given, pair.labels)}."
    return Explanation("the skeleton", detail + _scores(outcome), causes)


def orientation(outcome: Outcome) -> Explanation | None:
    if (pair := graph_pair(outcome)) is None or np.array_equal(pair.expected, pair.actual):
        return None
    wanted, found = _colliders(pair.expected), _colliders(pair.actual)
    # On samples a rule can complete a collider whose middle lies in the separating set.
    sepsets = sepsets_in(outcome.fixture.answer.fields)
    by_rule = {(a, middle, c) for (a, c), given in sepsets.items() for middle in given}
    # Under a voting rule, the stored sets do not say which triples are colliders.
    voted = any(outcome.fixture.case.arguments.get(rule) for rule in ("conservative", "maj.rule"))
    contested = _contested_edges(pair, {} if voted else sepsets)
    if voted:
        by_rule |= _closing_a_path(pair.expected) | _closing_a_path(pair.actual)
    conflict = ("conflicting colliders",) if len(contested) else ()
    if disputed := (wanted ^ found) - by_rule:
        a, b, c = triple = min(disputed)
        side = "reference" if triple in wanted else "port"
        detail = f"Only the {side} has {pair.labels[a]} -> {pair.labels[b]} <- {pair.labels[c]}."
        return Explanation("a collider", detail + _scores(outcome), _score_tie(outcome) + conflict)
    if conflict:
        return Explanation("a collider", pair.contrast(*contested[0]), conflict)
    causes = ("an equivalent DAG",) if _is_equivalent_dag(pair) else ()
    first = np.argwhere(np.triu((pair.expected != pair.actual) | (pair.expected != pair.actual).T))
    return Explanation("an orientation rule", pair.contrast(*first[0]), causes)


def _colliders(marks: np.ndarray) -> set[tuple[int, int, int]]:
    return {
        (a, b, c)
        for b in range(len(marks))
        for a, c in combinations(np.flatnonzero(marks[:, b] == _ARROW).tolist(), 2)
        if not marks[a, c]
    }


def _closing_a_path(marks: np.ndarray) -> set[tuple[int, int, int]]:
    """The colliders with an arrow that the rule against cycles would have drawn anyway."""
    arcs = (marks == _ARROW) & (marks.T == _TAIL)
    two_steps = arcs @ arcs
    return {(a, b, c) for a, b, c in _colliders(marks) if two_steps[a, b] or two_steps[c, b]}


def _contested_edges(
    pair: GraphPair, sepsets: Mapping[tuple[int, ...], frozenset[int]]
) -> np.ndarray:
    """The differing edges of colliders that claim an edge which another claims the other way."""
    triples = [
        ([a, c], middle)
        for (a, c), given in sepsets.items()
        for middle in set(np.flatnonzero(pair.expected[a] * pair.expected[c])) - given
    ]
    heads, contested = np.zeros((2, *pair.expected.shape), bool)
    for ends, middle in triples:
        heads[ends, middle] = True
    for ends, middle in triples:
        # A PAG has room for both arrowheads.
        contested[ends, middle] |= heads[middle, ends].any() and not pair.is_pag
    # A retry can set the stored sets aside, and leave such an edge undirected.
    directed = (pair.expected == _ARROW) | (pair.expected.T == _ARROW)
    return np.argwhere(contested & directed & (pair.expected != pair.actual))


def _is_equivalent_dag(pair: GraphPair) -> bool:
    """Whether the port's graph is a DAG with the reference's colliders."""
    import networkx as nx

    arcs = (pair.actual == _ARROW) & (pair.actual.T == _TAIL)
    return (
        np.array_equal(arcs | arcs.T, pair.actual != 0)
        and _colliders(pair.actual) == _colliders(pair.expected)
        and nx.is_directed_acyclic_graph(nx.DiGraph(arcs))
    )


def _scores(outcome: Outcome) -> str:
    if not differs(outcome, "score") or not (scores := both_arrays(outcome, "score")):
        return ""
    expected, actual = (score[0] for score in scores)
    return f" The reference's graph scores {expected:.10g}, the port's {actual:.10g}."


def _score_tie(outcome: Outcome) -> tuple[str, ...]:
    return ("a score tie",) if both(outcome, "score") and not differs(outcome, "score") else ()
