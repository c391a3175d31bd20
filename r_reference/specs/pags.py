"""pcalg's functions on MAGs and PAGs."""

import numpy as np

from ..compare import EXACT, graph
from ..values import vector
from . import PCALG, Spec, register

register(
    Spec(
        PCALG,
        "pag2magAM",
        {"graph": graph("amat.pag")},
        "pag_matrix_fields",
        informative=lambda fields: np.any(fields["graph"]),
    ),
    *(
        Spec(
            PCALG, name, {"value": EXACT}, informative=lambda found: np.ptp(vector(found["value"]))
        )
        for name in ("pag2anc", "pag2conf", "pag2edge")
    ),
    Spec(
        PCALG, "searchAM", {"value": EXACT}, informative=lambda found: vector(found["value"]).size
    ),
    *(Spec(PCALG, name, {"value": EXACT}) for name in ("dsepAM", "dsepAMTest", "visibleEdge")),
)
