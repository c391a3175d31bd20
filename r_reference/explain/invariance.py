"""The stages of ICP: the selection of variables, then each subset's test."""

from ..values import vector
from ..verdict import Outcome
from .finding import Explanation, at_alpha, both, both_arrays, both_row_lists, differs


def _selection(outcome: Outcome) -> Explanation | None:
    if not differs(outcome, "used_variables") or not (used := both(outcome, "used_variables")):
        return None
    wanted, found = (vector(side).tolist() for side in used)
    return Explanation(
        "the selection", f"The reference selects columns {wanted}, the port {found}."
    )


def _subset_test(outcome: Outcome) -> Explanation | None:
    if "accepted_sets" not in outcome.fixture.answer.fields:
        return None
    stage = "a subset's test"
    if sides := both_row_lists(outcome, "accepted_sets"):
        wanted, found = ({tuple(sorted(subset)) for subset in side} for side in sides)
        if wanted != found:
            subset = min(wanted ^ found, key=lambda subset: (len(subset), subset))
            side = "reference" if subset in wanted else "port"
            detail = f"Only the {side} accepts the columns {list(subset)}."
            return Explanation(stage, detail, _at_alpha(outcome))
    if differs(outcome, "model_rejected") and not differs(outcome, "best_model"):
        fields = outcome.fixture.answer.fields
        side = "reference" if fields["model_rejected"] else "port"
        detail = (
            f"Only the {side} rejects the model. The best p-value is {fields['best_model']:.4g}."
        )
        return Explanation("the goodness of fit", detail)
    for field, meaning in (
        ("best_model", "any subset"),
        ("pvalues", "the subsets without a column"),
    ):
        if differs(outcome, field) and (arrays := both_arrays(outcome, field)):
            worst = abs(arrays[0] - arrays[1]).argmax()
            detail = (
                f"The largest p-value of {meaning} is {arrays[0][worst]:.10g} in the reference "
                f"and {arrays[1][worst]:.10g} in the port."
            )
            return Explanation(stage, detail)
    return None


def _at_alpha(outcome: Outcome) -> tuple[str, ...]:
    fields = outcome.fixture.answer.fields
    p_values = [*vector(fields.get("pvalues")), *vector(fields.get("best_model"))]
    return at_alpha(p_values, outcome.fixture.case.arguments.get("alpha", 0.01))


STAGES = (_selection, _subset_test)
