"""pcalg's LiNGAM."""

from ..compare import close, graph
from . import PCALG, Spec, register

# pcalg adds 1e-10 to each variance, which moves ordinary estimates by up to 1e-7 of their size.
_ESTIMATE = close(1e-6, of_largest=1e-7)

register(
    Spec(
        PCALG,
        "lingam",
        {"graph": graph("from_to"), "b_pruned": _ESTIMATE, "stde": _ESTIMATE, "ci": _ESTIMATE},
        "lingam_answer",
        informative=lambda fields: fields["graph"].any(),
    ),
)
