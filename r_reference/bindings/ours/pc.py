"""The skeleton search, PC, and the steps between them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ...compare import P_VALUE
from ...expression import Expression
from ...fixture import Answer, Case, Fixture
from ...port import Arguments
from ...specs import NEXT_DRAW
from ...values import Recorded, choice, vector
from . import convert, cp, port
from .independence import TEST_DIFFERENCES, search_input, search_options
from .micd import MICD_DIFFERENCES
from .rules import refusal, repaired

_METHODS = ("stable", "original", "stable.fast")
_U2PD = ("relaxed", "rand", "retry")


def orientation_fields(fit: Any, arguments: Arguments) -> dict[str, Any]:
    return {
        "graph": fit.graph.to_array("from_to"),
        "sepsets": convert.sepset_rows(fit.sepsets, fit.graph.labels),
        "impossible_orders": [len(test.given) for test in getattr(fit, "impossible_tests", ())],
    }


def search_fields(fit: Any, arguments: Arguments) -> dict[str, Any]:
    record = {"p_max": fit.p_max_array, "n_edge_tests": fit.n_edge_tests, "max_ord": fit.max_ord}
    return orientation_fields(fit, arguments) | record


def _retried_fields(fit: Any, arguments: Arguments) -> dict[str, Any]:
    conflicts = np.zeros(fit.graph.marks.shape, int)
    for pair in fit.conflicts:
        a, b = map(fit.graph.index, pair)
        conflicts[a, b] = conflicts[b, a] = 1
    return orientation_fields(fit, arguments) | {
        "conflicts": conflicts,
        "first_pattern": fit.first_pattern.to_array("from_to"),
        "last_pattern": fit.last_pattern.to_array("from_to"),
        "extendable": fit.status < 2,
        "first_extendable": fit.status == 0,
        "status": fit.status,
        "retries": fit.retries,
    }


def _vote_fields(fit: Any, arguments: Arguments) -> dict[str, Any]:
    labels, triples = fit.graph.labels, fit.ambiguous_triples
    places = len(labels) ** np.arange(2, -1, -1)
    none_found = 2 if vector(arguments.get("version.unf", 2))[0] == 2 else 0
    return orientation_fields(fit, arguments) | {
        "ambiguous_triples": [convert.indices(triple, labels) @ places for triple in triples],
        "versions": [none_found if one in fit.inseparable_triples else 1 for one in triples],
    }


def numbered_triples(numbers: Any, labels: Sequence[Any]) -> list[tuple[Any, ...]]:
    """pcalg numbers the triple (i, j, k) as k + p * (j + p * i)."""
    count, values = len(labels), np.ma.filled(vector(numbers).astype(float), np.nan)
    zero_based = values[~np.isnan(values)].astype(int) - (1 + count + count**2)
    return [
        tuple(labels[i] for i in np.unravel_index(number, 3 * [count])) for number in zero_based
    ]


def _is_fast(case: Case) -> bool:
    method = case.arguments.get("method", case.arguments.get("skel.method"))
    return choice(method, _METHODS) == "stable.fast"


def _order_one_higher(fixture: Fixture, answer: Answer) -> bool:
    return answer.fields["max_ord"] == fixture.answer.fields["max_ord"] + 1


def _na_at_order_zero(na_delete: bool, case: Case, theirs: Answer) -> bool:
    if not _is_fast(case) or bool(case.arguments.get("NAdelete", True)) != na_delete:
        return False
    p_max = np.ma.filled(theirs.fields["p_max"], np.nan)
    return isinstance(case.arguments["indepTest"], Recorded) and bool(np.isnan(p_max).any())


def _has_one_for_na(fixture: Fixture, answer: Answer) -> bool:
    theirs = np.ma.filled(fixture.answer.fields["p_max"], np.nan)
    return P_VALUE.agrees(np.nan_to_num(theirs, nan=1.0), answer.fields["p_max"])


def _has_fixed_gap_and_edge(case: Case) -> bool:
    gaps, edges = (vector(case.arguments.get(name)) for name in ("fixedGaps", "fixedEdges"))
    return gaps.shape == edges.shape and bool(np.logical_and(gaps, edges).any())


def _has_too_few_labels(case: Case) -> bool:
    statistics = case.arguments.get("suffStat")
    # What a script's own test makes of its statistics is its own affair.
    if not isinstance(statistics, dict) or isinstance(case.arguments["indepTest"], Recorded):
        return False
    columns = convert.labels_of(statistics.get("C", statistics.get("dm")))
    return case.arguments.get("p", len(vector(case.arguments.get("labels")))) < len(columns)


SEARCH_DIFFERENCES = [
    *TEST_DIFFERENCES,
    *MICD_DIFFERENCES,
    refusal(
        "alpha-out-of-range",
        "R runs a search with any alpha.",
        "We refuse one that is not between 0 and 1.",
        "alpha",
        lambda case: not 0 < case.arguments["alpha"] < 1,
    ),
    refusal(
        "too-few-labels",
        "R ignores the last variables when p or labels is too short for the data.",
        "We refuse labels that do not fit.",
        "labels for",
        _has_too_few_labels,
    ),
    refusal(
        "fixed-gap-and-edge",
        "R omits a pair that is both a fixed gap and a fixed edge, except in stable.fast, which "
        "keeps it.",
        "We refuse the contradiction.",
        "both have an edge and lack one",
        _has_fixed_gap_and_edge,
    ),
    repaired(
        "stable-fast-max-ord",
        "R's stable.fast reports a max.ord that is one too low.",
        "We give the highest order that had a test.",
        ["max_ord"],
        lambda case, theirs: _is_fast(case),
        _order_one_higher,
    ),
    repaired(
        "stable-fast-na-kept",
        "R's stable.fast removes an edge whose unconditional test gives NA, even with "
        "NAdelete=FALSE.",
        "We keep it.",
        ["graph", "p_max", "n_edge_tests", "max_ord", "sepsets", NEXT_DRAW],
        partial(_na_at_order_zero, False),
    ),
    repaired(
        "stable-fast-na-unrecorded",
        "R's stable.fast leaves NA in pMax, and no separating set, for an edge that it removes "
        "because the unconditional test gave NA.",
        "We record 1 and the empty set, as R's other methods do.",
        ["p_max", "sepsets"],
        partial(_na_at_order_zero, True),
        _has_one_for_na,
    ),
]


@port.binds("skeleton", search_fields, known=SEARCH_DIFFERENCES)
def skeleton(arguments: Arguments) -> Expression:
    data, options, labels = search_input(arguments)
    if "method" in arguments:
        options["method"] = choice(arguments["method"], _METHODS)
    return cp.skeleton(
        data, alpha=arguments["alpha"], **options | search_options(arguments, labels)
    )


@port.binds("pc", search_fields, known=SEARCH_DIFFERENCES)
def pc(arguments: Arguments) -> Expression:
    data, options, labels = search_input(arguments)
    if "skel.method" in arguments:
        options["skel_method"] = choice(arguments["skel.method"], _METHODS)
    if "u2pd" in arguments:
        options["u2pd"] = choice(arguments["u2pd"], _U2PD)
    options |= arguments.keywords("conservative", "maj.rule", "solve.confl")
    options |= search_options(arguments, labels)
    if options.get("u2pd", "relaxed") != "relaxed":
        options |= convert.stream(arguments)
    return cp.pc(data, alpha=arguments["alpha"], **options)


def graph_and_sepsets(fit: Any) -> tuple[Expression, dict[tuple[Any, ...], list[Any]]]:
    labels = convert.labels_of(fit)
    rows = [convert.variables(row, labels) for row in fit["sepsets"]]
    return convert.graph(fit), {tuple(row[:2]): row[2:] for row in rows}


@port.binds("udag2pdag", orientation_fields)
def udag2pdag(arguments: Arguments) -> Expression:
    return cp.udag2pdag(*graph_and_sepsets(arguments["gInput"]), **convert.stream(arguments))


@port.binds("udag2pdagSpecial", _retried_fields)
def udag2pdag_special(arguments: Arguments) -> Expression:
    options = arguments.keywords("n.max") | convert.stream(arguments)
    return cp.udag2pdag_special(*graph_and_sepsets(arguments["gInput"]), **options)


def rule_options(arguments: Arguments) -> dict[str, Any]:
    fit, options = arguments["gInput"], arguments.keywords("solve.confl")
    if "rules" in arguments:
        options["rules"] = vector(arguments["rules"]).tolist()
    if triples := numbered_triples(arguments.get("unfVect"), convert.labels_of(fit)):
        options["unf_vect"] = triples
    return options


@port.binds("udag2pdagRelaxed", orientation_fields)
def udag2pdag_relaxed(arguments: Arguments) -> Expression:
    options = rule_options(arguments) | arguments.keywords("orientCollider")
    return cp.udag2pdag_relaxed(*graph_and_sepsets(arguments["gInput"]), **options)


@port.binds("pc.cons.intern", _vote_fields, known=TEST_DIFFERENCES)
def pc_cons_intern(arguments: Arguments) -> Expression:
    graph, sepsets = graph_and_sepsets(arguments["sk"])
    data, options, _ = search_input(arguments, convert.labels_of(arguments["sk"]))
    options.pop("labels", None)
    if "version.unf" in arguments:
        options["version_unf"] = tuple(vector(arguments["version.unf"]).tolist())
    options |= arguments.keywords("alpha", "maj.rule")
    return cp.pc_cons_intern(graph, data, sepsets=sepsets, **options)
