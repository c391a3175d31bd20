"""InvariantCausalPrediction's two functions."""

from ..compare import EXACT, close, p_value
from . import ICP, Spec, register

# R takes upper tails as one minus the lower, so small p-values are exact only to rounding. The
# worst is R 4.2's exact Kolmogorov-Smirnov test, which subtracts a ratio of huge binomials.
_ICP_P_VALUE = p_value(absolute=1e-10)
_HIDDEN_P_VALUE = p_value(absolute=1e-14)
# A bound is an estimate less a margin, and may cancel to almost nothing.
_EFFECTS = close(of_largest=1e-9)

register(
    Spec(
        ICP,
        "ICP",
        {
            "used_variables": EXACT,
            "accepted_sets": EXACT,
            "best_model": _ICP_P_VALUE,
            "model_rejected": EXACT,
            "pvalues": _ICP_P_VALUE,
            "conf_int": _EFFECTS,
            "maximin": _EFFECTS,
            "coefficients": _EFFECTS,
            "standard_errors": _EFFECTS,
            "binary": EXACT,
        },
        answer="icp_answer",
        informative=lambda fields: fields["accepted_sets"],
    ),
    Spec(
        ICP,
        "hiddenICP",
        {
            "coefficients": _EFFECTS,
            "pvalues": _HIDDEN_P_VALUE,
            "conf_int": _EFFECTS,
            "maximin": _EFFECTS,
        },
        answer="hidden_icp_answer",
    ),
)
