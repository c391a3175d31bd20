"""Where our functions on graphs and effects depart from pcalg's."""

import re
from typing import Any

import numpy as np

from ...cases.graph_classes import is_maximal
from ...fixture import Answer, Fixture
from ...port import OUTCOME, KnownDifference
from ...values import RObject, vector
from . import convert

_GRAPH_ARGUMENTS = ("g", "dag", "gInput", "graphEst", "amat", "m", "g1", "gl")
ANCESTRAL = ("mag", "pag")


def _graph(fixture: Fixture) -> Any:
    arguments = fixture.case.arguments
    arguments = arguments.get("suffStat", arguments)
    return next((arguments[name] for name in _GRAPH_ARGUMENTS if name in arguments), None)


def _matrix(fixture: Fixture) -> np.ndarray:
    """The graph's matrix: at [from, to] for an object, and otherwise as it was passed."""
    graph = _graph(fixture)
    return vector(graph["from_to"] if isinstance(graph, RObject) else graph)


def _positions(fixture: Fixture, name: str) -> np.ndarray:
    return vector(fixture.case.arguments.get(name)).astype(int) - 1


def _arcs(fixture: Fixture) -> np.ndarray:
    """True at [a, b] for a -> b, of a graph object or an amat.cpdag."""
    arcs = _matrix(fixture) != 0
    return arcs if isinstance(_graph(fixture), RObject) else arcs.T


def _paths(arcs: np.ndarray) -> np.ndarray:
    """True at [a, b] if one or more arcs lead from a to b."""
    paths = arcs.copy()
    for via in range(len(arcs)):
        paths |= paths[:, [via]] & paths[via]
    return paths


def _refused(answer: Answer, words: str) -> bool:
    return words in (answer.error or "")


def _has_cycle(fixture: Fixture, answer: Answer) -> bool:
    if not _refused(answer, "directed cycle"):
        return False
    matrix = _matrix(fixture)
    directed = ((matrix != 0) & (matrix.T == 0)) | ((matrix == 2) & (matrix.T == 3))
    return bool(_paths(directed).diagonal().any())


def _has_undirected_edge(fixture: Fixture) -> bool:
    return bool((_matrix(fixture) * _matrix(fixture).T).any())


def _has_weights(fixture: Fixture, answer: Answer) -> bool:
    matrix = _matrix(fixture)
    return bool(((matrix != 0) & (matrix != 1) & (matrix.T != 2)).any())


def _is_permuted(fixture: Fixture, answer: Answer) -> bool:
    arguments = fixture.case.arguments
    if (graph := _graph(fixture)) is None:
        return False
    other = next(arguments[name] for name in ("g2", "gt", "mcov") if name in arguments)
    first, second = convert.labels_of(graph), convert.labels_of(other)
    return first != second and set(first) == set(second)


def _is_ancestral(fixture: Fixture) -> bool:
    default = "pag" if fixture.case.function == "gac" else None
    arguments = fixture.case.arguments
    return arguments.get("type", arguments.get("amat.type", default)) in ANCESTRAL


def _option_ignored(fixture: Fixture, answer: Answer) -> bool:
    arguments = fixture.case.arguments
    if not arguments.get("ds", True):
        return False
    if _is_ancestral(fixture):
        return len(_positions(fixture, "y")) > 0
    return not arguments.get("possible", True) or len(_positions(fixture, "x")) > 1


def _labels_are_not_positions(fixture: Fixture, answer: Answer) -> bool:
    arguments = fixture.case.arguments
    if fixture.case.function == "ida":
        orients = str(arguments.get("method")).startswith("o")
    else:
        orients = arguments.get("type", "pdag") == "pdag" and arguments.get("all.pasets") is None
    if not orients or answer.error is not None:
        return False
    labels, arcs = convert.labels_of(_graph(fixture)), _matrix(fixture) != 0
    has_siblings = (arcs & arcs.T)[_positions(fixture, "x.pos")].any()
    return has_siblings and labels != [str(i + 1) for i in range(len(labels))]


def _undirected_way_to_a_parent(fixture: Fixture, answer: Answer) -> bool:
    if _is_ancestral(fixture) or answer.error is not None:
        return False
    arcs = _arcs(fixture)
    x = _positions(fixture, "x.pos" if fixture.case.function == "optAdjSet" else "x")
    return bool((_paths(arcs) & arcs.T & ~arcs)[x].any())


def _starts_undecided(fixture: Fixture, answer: Answer) -> bool:
    marks = _matrix(fixture)
    half_open = ((marks == 2) & (marks.T == 1)) | ((marks != 2) & (marks.T == 3))
    x = _positions(fixture, "x")
    return _is_ancestral(fixture) and half_open[x].any() and not answer.fields["amenable"]


def _misses_nodes(fixture: Fixture, answer: Answer) -> bool:
    """Whether R's nodes are a part of ours, where it searched a PDAG with undirected edges."""
    arguments, sides = fixture.case.arguments, (fixture.answer, answer)
    if any(side.error for side in sides) or _is_ancestral(fixture) or not arguments.get("ds", True):
        return False
    if fixture.case.function == "adjustment":
        if (arguments["amat.type"], arguments["set.type"]) != ("pdag", "canonical"):
            return False
        found = [(side.fields["sets"] or [None])[0] for side in sides]
    else:
        found = [side.fields.get("nodes", side.fields.get("forbidden")) for side in sides]
    theirs, ours = (set(vector(nodes).tolist()) for nodes in found)
    return _has_undirected_edge(fixture) and theirs < ours


def _status_is_undefined(fixture: Fixture, answer: Answer) -> bool:
    if _is_ancestral(fixture) or not fixture.case.arguments.get("ds", True):
        return False
    return _has_undirected_edge(fixture) and _is_invalid(fixture)


def _is_invalid(fixture: Fixture) -> bool:
    matrix = _matrix(fixture)
    return bool(((matrix == 2) & (matrix.T == 2)).any()) or not is_maximal(_arcs(fixture))


def _repeats_a_variable(fixture: Fixture, answer: Answer) -> bool:
    roles = [vector(fixture.case.arguments.get(name)).tolist() for name in "abxyzS"]
    named = [str(node).removesuffix(".0") for role in roles for node in role]
    refused = _refused(answer, "occurs twice") or _refused(answer, " and in ")
    return refused and len(set(named)) < len(named)


def _needs_more_notation(fixture: Fixture, answer: Answer) -> bool:
    marks, labels = _matrix(fixture), vector(fixture.case.arguments["labels"]).tolist()
    plain = all(re.fullmatch(r"[\w.]+", str(label), re.ASCII) for label in labels)
    return answer.error is None and (not plain or ((marks == 1) & (marks.T == 3)).any())


def _target_may_be_a_parent(fixture: Fixture, answer: Answer) -> bool:
    x, y = _positions(fixture, "x.pos"), _positions(fixture, "y.pos")
    asked = fixture.case.arguments.get("y.notparent") and len(y) > 1
    return bool(asked) and _arcs(fixture)[np.ix_(y, x)].any()


CYCLE = KnownDifference(
    "directed-cycle",
    "R computes an answer from a graph with a directed cycle, at most printing a message.",
    "We refuse the graph and name the cycle.",
    [OUTCOME],
    _has_cycle,
)
NOT_A_DAG = KnownDifference(
    "not-a-dag",
    "R takes a graph with undirected edges where a DAG is needed.",
    "We refuse it and name the edge.",
    [OUTCOME],
    lambda fixture, answer: _refused(answer, " edge ") and _has_undirected_edge(fixture),
)
INVALID_PDAG = KnownDifference(
    "invalid-pdag",
    "R goes on, with a message or by returning NULL, when a method that rests on Meek's rules gets "
    "a graph that is not a DAG, CPDAG or maximally oriented PDAG.",
    "We refuse the graph and say what is wrong with it.",
    [OUTCOME],
    lambda fixture, answer: (
        (_refused(answer, "is not a valid DAG") or _refused(answer, "not maximally oriented"))
        and _is_invalid(fixture)
    ),
)
WEIGHTS = KnownDifference(
    "weighted-graph",
    "R's pdag2dag rounds weights towards zero and so loses edges, and isValidGraph and "
    "addBgKnowledge reject any weight but 1.",
    "We ignore the weights.",
    ["graph", "success", "value"],
    _has_weights,
)
NO_EDGES = KnownDifference(
    "knowledge-without-edges",
    "R's addBgKnowledge returns NULL for a graph object without edges.",
    "We return the graph.",
    ["graph"],
    lambda fixture, answer: not _matrix(fixture).any(),
)
BY_POSITION = KnownDifference(
    "matched-by-position",
    "R matches two graphs, or a graph and a covariance matrix, by position even where they have "
    "the same labels in different orders.",
    "We match them by label.",
    ["value", "tpr", "fpr", "tdr", "effects"],
    _is_permuted,
)
REPEATED_VARIABLE = KnownDifference(
    "repeated-variable",
    "R answers a question about separation or adjustment that names one variable in two roles.",
    "We refuse the question.",
    [OUTCOME],
    _repeats_a_variable,
)
NEGATIVE_WEIGHTS = KnownDifference(
    "separation-with-negative-weights",
    "R's dsep computes shortest paths, which can crash R when some edge weights are negative.",
    "We ignore the weights.",
    [OUTCOME],
    lambda fixture, answer: (
        fixture.answer.crashed and answer.error is None and (_matrix(fixture) < 0).any()
    ),
)
NOT_IMPLEMENTED = KnownDifference(
    "relatives-not-implemented",
    "R's possDe and possAn stop with 'Not yet implemented' for some combinations of options.",
    "We answer them all.",
    [OUTCOME],
    lambda fixture, answer: _refused(fixture.answer, "Not yet implemented"),
)
OPTION_IGNORED = KnownDifference(
    "relatives-option-ignored",
    "With ds=TRUE, R's possDe and possAn ignore possible=FALSE and return NULL for several x in a "
    "PDAG, and ignore y in a PAG.",
    "We apply the options.",
    ["nodes"],
    _option_ignored,
)
CONFLICT_FOLLOWED = KnownDifference(
    "conflict-as-ancestor",
    "With ds=TRUE, R's possAn follows a conflicting edge a <-> b, which possDe does not.",
    "We follow it in neither.",
    ["nodes"],
    lambda fixture, answer: (
        fixture.case.arguments.get("ds", True)
        and not _is_ancestral(fixture)
        and (_matrix(fixture) == 2).any()
    ),
)
MISSED_ANCESTOR = KnownDifference(
    "missed-possible-ancestor",
    "In a PDAG that is no CPDAG, R's search for possible ancestors goes on from each node only "
    "along the first path that reached it, and so can miss some, also in gac and adjustment.",
    "We follow every path of definite status.",
    ["nodes", "forbidden", "sets"],
    _misses_nodes,
)
STATUS_IN_INVALID_PDAG = KnownDifference(
    "definite-status-in-invalid-pdag",
    "With ds=TRUE, R's possDe and possAn use a shortcut for definite status that presumes a valid "
    "PDAG, and on other graphs they follow some paths of indefinite status and miss definite ones.",
    "We apply the definition.",
    ["nodes"],
    _status_is_undefined,
)
DAGITTY_TEXT = KnownDifference(
    "dagitty-text",
    "R's pcalg2dagitty drops the edges a --o b, and splits or rejects labels with spaces or "
    "punctuation.",
    "We write those edges and quote such labels.",
    ["value", OUTCOME],
    _needs_more_notation,
)
UNSORTED = KnownDifference(
    "effect-in-unsorted-dag",
    "R's causalEffect silently misses paths unless the nodes are in topological order.",
    "We sum over all directed paths.",
    ["value"],
    lambda fixture, answer: np.tril(_matrix(fixture)).any(),
)
NOT_PARENT_IGNORED = KnownDifference(
    "not-parent-ignored",
    "R's ida ignores y.notparent when there are several targets.",
    "We apply it to each.",
    ["effects", OUTCOME],
    _target_may_be_a_parent,
)
ALL_DAGS = KnownDifference(
    "all-dags-unusable",
    "R's global ida fails when given all.dags, and ignores them when there are several targets.",
    "We use them.",
    ["effects", OUTCOME],
    lambda fixture, answer: (
        answer.error is None
        and str(fixture.case.arguments.get("method")).startswith("g")
        and vector(fixture.case.arguments.get("all.dags")).size > 1
    ),
)
LABELS_AS_POSITIONS = KnownDifference(
    "labels-taken-for-positions",
    "R's optimal ida and its jointIda of type 'pdag' look up positions among the labels, so they "
    "fail or orient the wrong edges unless the nodes are named 1, 2, and so on.",
    "We accept any labels.",
    ["effects", OUTCOME],
    _labels_are_not_positions,
)
LARGE_PIECE = KnownDifference(
    "joint-ida-large-component",
    "R's jointIda of type 'cpdag' fails with an indexing error for several causes if one lies in "
    "an undirected component of more than 12 nodes.",
    "We return the effects that type 'pdag' gives.",
    [OUTCOME],
    lambda fixture, answer: (
        answer.error is None
        and fixture.case.arguments.get("type") == "cpdag"
        and len(x := _positions(fixture, "x.pos")) > 1
        and _paths(_matrix(fixture) * _matrix(fixture).T != 0)[x].sum(axis=1).max() > 12
    ),
)
ROUND_TO_A_PARENT = KnownDifference(
    "path-through-a-parent",
    "In a PDAG with background knowledge, R takes a path that leaves x and comes to a parent of x "
    "for possibly causal, and so denies valid adjustment sets.",
    "We count only paths that are causal in some DAG of the class.",
    ["valid", "amenable", "avoids_forbidden", "forbidden", "sets", OUTCOME],
    _undirected_way_to_a_parent,
)
UNDECIDED_START = KnownDifference(
    "undecided-first-edge",
    "R's gac calls a MAG or PAG amenable although a possibly causal path starts with x o-> or "
    "x --, and so approves sets that leave confounding.",
    "We require a visible directed edge.",
    ["valid", "amenable"],
    _starts_undecided,
)
BLOCKED_WITH_FORBIDDEN = KnownDifference(
    "blocking-with-forbidden-nodes",
    "For a MAG or PAG, R's gac searches all paths for its third condition, which takes exponential "
    "time.",
    "We test separation in the proper back-door graph, as R does for DAGs. That can differ only "
    "when the set holds a forbidden node, and is invalid either way.",
    ["blocks_paths"],
    lambda fixture, answer: (
        _is_ancestral(fixture) and not fixture.answer.fields["avoids_forbidden"]
    ),
)
NO_COVARIATES = KnownDifference(
    "empty-set-twice",
    "R's adjustment lists the empty set twice under 'all' if the graph has no nodes but x and y.",
    "We list it once.",
    ["sets"],
    lambda fixture, answer: (
        len(_positions(fixture, "x")) + len(_positions(fixture, "y")) == len(_matrix(fixture))
        and answer.fields["sets"] == [[]]
    ),
)
NO_SUCH_VARIABLE = KnownDifference(
    "back-door-no-such-variable",
    "R's backdoor may answer for an x or y beyond the last variable.",
    "We refuse it and list the variables.",
    [OUTCOME],
    lambda fixture, answer: (
        _refused(answer, "no variable")
        and max(_positions(fixture, name).max() for name in "xy") >= len(_matrix(fixture))
    ),
)
MAX_CHORDAL = KnownDifference(
    "back-door-size-limit",
    "R's backdoor fails if an undirected component has more than max.chordal nodes.",
    "We have no such limit.",
    [OUTCOME],
    lambda fixture, answer: (
        answer.error is None
        and _paths((_matrix(fixture) == 1) & (_matrix(fixture).T == 1)).sum(axis=1).max()
        > fixture.case.arguments.get("max.chordal", 10)
    ),
)
