"""The early stages of a constraint-based search: tests, skeleton and separating sets."""

import numpy as np

from ..verdict import Outcome
from .finding import Explanation, both_arrays, differs, entry_agrees, named, sepsets_in
from .graphs import graph_pair, skeleton


def _p_value(outcome: Outcome) -> Explanation | None:
    """A pair's largest p-value differs although both sides must have run the same tests on it."""
    pair, p_max = graph_pair(outcome), both_arrays(outcome, "p_max")
    if pair is None or p_max is None or not differs(outcome, "p_max"):
        return None
    wanted, found = _sepsets(outcome)
    same_tests = {ends: given for ends, given in wanted.items() if found.get(ends) == given}
    candidates = list(same_tests)
    if not any(differs(outcome, field) for field in ("sepsets", "n_edge_tests")):
        candidates += map(tuple, np.argwhere(np.triu(pair.expected * pair.actual, 1)).tolist())
    for a, b in candidates:
        expected, actual = (np.maximum(matrix[a, b], matrix[b, a]) for matrix in p_max)
        if not entry_agrees(outcome, "p_max", expected, actual):
            given = f" given {named(same_tests[a, b], pair.labels)}" if (a, b) in same_tests else ""
            detail = (
                f"For {pair.labels[a]} and {pair.labels[b]}{given}, "
                f"the reference has {expected:.10g} and the port {actual:.10g}."
            )
            causes = ("NaN in place of a number",) if np.isnan(actual) else ()
            return Explanation("a test's p-value", detail, causes)
    return None


def _separating_set(outcome: Outcome) -> Explanation | None:
    """Sets that a binding gives without having them judged count where they decide a collider."""
    if (pair := graph_pair(outcome)) is None:
        return None
    wanted, found = _sepsets(outcome)
    judged = differs(outcome, "sepsets")
    for (a, b), given in wanted.items():
        other = found.get((a, b), given)
        middles = np.flatnonzero(pair.expected[a] * pair.expected[b]).tolist()
        if given != other and (judged or not (given ^ other).isdisjoint(middles)):
            detail = (
                f"The reference separates {pair.labels[a]} and {pair.labels[b]} by "
                f"{named(given, pair.labels)}, the port by {named(other, pair.labels)}."
            )
            causes = ("a union of several separating sets",) if given < other else ()
            return Explanation("a separating set", detail, causes)
    detail = "The sets are stored under other pairs, or in another order."
    return Explanation("a separating set", detail) if judged else None


def _sepsets(outcome: Outcome) -> list[dict[tuple[int, ...], frozenset[int]]]:
    answers = outcome.fixture.answer, outcome.answer
    return [sepsets_in(answer.fields if answer else {}) for answer in answers]


STAGES = (_p_value, skeleton, _separating_set)
