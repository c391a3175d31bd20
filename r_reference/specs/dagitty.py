"""dagitty's questions on a model with unobserved variables, which is given as its text."""

from ..compare import EXACT, unordered
from . import DAGITTY, Spec, register

register(
    Spec(
        DAGITTY,
        "adjustmentSets",
        {"sets": unordered(EXACT)},
        "observed_sets_answer",
        informative=lambda fields: fields["sets"],
    ),
    Spec(
        DAGITTY,
        "impliedConditionalIndependencies",
        {"independences": unordered(EXACT)},
        "independences_answer",
        informative=lambda fields: fields["independences"],
    ),
    Spec(DAGITTY, "dseparated", {"value": EXACT}),
)
