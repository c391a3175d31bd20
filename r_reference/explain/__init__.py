"""Why a port's answer differs: the first stage that goes wrong, and the usual causes.

An explanation is a diagnosis. It never turns a mismatch into a pass.
"""

import numpy as np

from ..port import OUTCOME
from ..specs import NEXT_DRAW, spec_for
from ..structural import first_entry
from ..verdict import Outcome
from . import graphs, invariance, search
from .finding import Explanation, both_arrays, entry_agrees
from .layout import misread_layout

__all__ = ["Explanation", "explain"]


def explain(outcome: Outcome) -> Explanation:
    outcome = outcome.as_compared()
    if spec_for(outcome.fixture.case.function).by_structure:
        return _no_answer(outcome) or _first_path(outcome)
    stages = (_no_answer, misread_layout, *search.STAGES, *invariance.STAGES, graphs.orientation)
    found = (stage(outcome) for stage in stages)
    return next(filter(None, found), None) or _first_value(outcome)


def _no_answer(outcome: Outcome) -> Explanation | None:
    if outcome.differences[0].field != OUTCOME or outcome.answer is None:
        return None
    if outcome.answer.crashed:
        return Explanation("the call", f"The port failed: {outcome.answer.error}")
    if outcome.answer.error is not None:
        return Explanation("the call", f"The port refused the input: {outcome.answer.error}")
    if outcome.fixture.answer.error is None:
        return Explanation(
            "the call", "The port answered, though its binding says that it refuses."
        )
    return Explanation("the call", f"The reference stopped: {outcome.fixture.answer.error}")


def _first_path(outcome: Outcome) -> Explanation:
    difference = outcome.differences[0]
    if difference.field == NEXT_DRAW:
        return _first_value(outcome)
    case = outcome.fixture.case
    spec = spec_for(case.function)
    detail, causes = first_entry(difference, case.arguments, spec.fields)
    return Explanation(f"the field {difference.field}", detail, causes)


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
