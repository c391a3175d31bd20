"""The early stages of a constraint-based search: tests, skeleton and separating sets."""

import numpy as np

from ..verdict import Outcome
from .finding import Explanation, both_arrays, both_row_lists, differs, entry_agrees
from .graphs import graph_pair, skeleton


def _p_value(outcome: Outcome) -> Explanation | None:
    """A pair's largest p-value differs although both sides must have run the same tests on it."""
    pair, p_max = graph_pair(outcome), both_arrays(outcome, "p_max")
    if pair is None or p_max is None or not differs(outcome, "p_max"):
        return None
    wanted, found = _sepsets(outcome) or ({}, {})
    same_tests = {ends: given for ends, given in wanted.items() if found.get(ends) == given}
    candidates = list(same_tests)
    if not any(differs(outcome, field) for field in ("sepsets", "n_edge_tests")):
        candidates += map(tuple, np.argwhere(np.triu(pair.expected * pair.actual, 1)).tolist())
    for a, b in candidates:
        expected, actual = (np.maximum(matrix[a, b], matrix[b, a]) for matrix in p_max)
        if not entry_agrees(outcome, "p_max", expected, actual):
            given = (
                f" given {_named(same_tests[a, b], pair.labels)}" if (a, b) in same_tests else ""
            )
            detail = (
                f"For {pair.labels[a]} and {pair.labels[b]}{given}, "
                f"the reference has {expected:.10g} and the port {actual:.10g}."
            )
            causes = ("NaN in place of a number",) if np.isnan(actual) else ()
            return Explanation("a test's p-value", detail, causes)
    return None


def _separating_set(outcome: Outcome) -> Explanation | None:
    pair, sepsets = graph_pair(outcome), _sepsets(outcome)
    if pair is None or sepsets is None or not differs(outcome, "sepsets"):
        return None
    wanted, found = sepsets
    for a, b in wanted:
        if (a, b) in found and found[a, b] != wanted[a, b]:
            detail = (
                f"The reference separates {pair.labels[a]} and {pair.labels[b]} by "
                f"{_named(wanted[a, b], pair.labels)}, "
                f"the port by {_named(found[a, b], pair.labels)}."
            )
            return Explanation("a separating set", detail)
    return Explanation(
        "a separating set", "The sets are stored under other pairs, or in another order."
    )


def _sepsets(outcome: Outcome) -> list[dict[tuple[int, ...], frozenset[int]]] | None:
    """Each side's sets by unordered pair, in 0-based positions."""
    sides = both_row_lists(outcome, "sepsets")
    return sides and [
        {tuple(sorted(i - 1 for i in row[:2])): frozenset(i - 1 for i in row[2:]) for row in rows}
        for rows in sides
    ]


def _named(given: frozenset[int], labels: list[str]) -> str:
    return "{" + ", ".join(dict(enumerate(labels)).get(i, "?") for i in sorted(given)) + "}"


STAGES = (_p_value, skeleton, _separating_set)
