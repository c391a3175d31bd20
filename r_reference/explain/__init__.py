"""Why a port's answer differs: the first stage that goes wrong, and the usual causes.

An explanation is a diagnosis. It never turns a mismatch into a pass.
"""

import numpy as np

from ..port import OUTCOME
from ..specs import NEXT_DRAW
from ..verdict import Outcome
from . import graphs, invariance, search
from .finding import Explanation, both_arrays, both_row_lists, entry_agrees

__all__ = ["Explanation", "explain"]


def explain(outcome: Outcome) -> Explanation:
    stages = (_no_answer, _misread_layout, *search.STAGES, *invariance.STAGES, graphs.orientation)
    found = (stage(outcome) for stage in stages)
    return next(filter(None, found), None) or _first_value(outcome)


def _no_answer(outcome: Outcome) -> Explanation | None:
    if outcome.differences[0].field != OUTCOME or outcome.answer is None:
        return None
    if outcome.answer.crashed:
        return Explanation("the call", f"The port failed: {outcome.answer.error}")
    if outcome.answer.error is not None:
        return Explanation("the call", f"The port refused the input: {outcome.answer.error}")
    return Explanation("the call", f"The reference stopped: {outcome.fixture.answer.error}")


def _misread_layout(outcome: Outcome) -> Explanation | None:
    """Every differing field is right, but laid out otherwise. Searching stages would mislead."""
    causes = [_layout_cause(outcome, difference.field) for difference in outcome.differences]
    if not all(causes):
        return None
    fields = ", ".join(difference.field for difference in outcome.differences)
    detail = f"The values in {fields} are the reference's, arranged differently."
    return Explanation("the result's layout", detail, tuple(dict.fromkeys(filter(None, causes))))


def _layout_cause(outcome: Outcome, field: str) -> str | None:
    if (arrays := both_arrays(outcome, field)) and arrays[0].ndim == 2:
        expected, actual = arrays
        if entry_agrees(outcome, field, expected, actual.T):
            return "a transposed matrix"
        if graphs.is_reordered(outcome, field, expected, actual):
            return "another column order"
    elif isinstance(outcome.fixture.answer.fields.get(field), list) or field == "used_variables":
        sides = both_row_lists(outcome, field)
        if sides and sorted(sides[0]) == sorted(tuple(i + 1 for i in row) for row in sides[1]):
            return "shifted indices (R counts from 1)"
    return None


def _first_value(outcome: Outcome) -> Explanation:
    field = outcome.differences[0].field
    if field == NEXT_DRAW:
        return Explanation("the random stream", "The port drew more or fewer numbers than R.")
    if (arrays := both_arrays(outcome, field)) is None:
        return Explanation(f"the field {field}", "Its shape, type or items differ.")
    expected, actual = arrays
    wrong = [
        at
        for at in np.ndindex(expected.shape)
        if not entry_agrees(outcome, field, expected[at], actual[at])
    ]
    if not wrong:
        return Explanation(f"the field {field}", "Its type differs.")
    at = wrong[0]
    where = f"At {[i + 1 for i in at]} the" if expected.size > 1 else "The"
    detail = f"{where} reference has {expected[at]:.12g} and the port {actual[at]:.12g}."
    causes = ("NaN in place of a number",) if np.isnan(actual[at]) else ()
    return Explanation(
        "a test's p-value" if field == "p_value" else f"the field {field}", detail, causes
    )
