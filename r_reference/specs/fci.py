"""pcalg's searches that allow for hidden variables, and their steps."""

import numpy as np

from ..compare import EXACT, P_VALUE, graph
from . import PCALG, Spec, register

_PAG = {"graph": graph("amat.pag")}
_SETS = {"sepsets": EXACT, "p_max": P_VALUE}
_SKELETON = {"n_edge_tests": EXACT, "max_ord": EXACT}
_PDSEP = {"n_edge_tests_pdsep": EXACT, "max_ord_pdsep": EXACT, "possible_d_sep": EXACT}

SPECS = [
    Spec(PCALG, function, fields, answer, informative=lambda found: np.any(found["graph"]))
    for function, fields, answer in [
        ("fci", _PAG | _SETS | _SKELETON | _PDSEP, "fci_fields"),
        ("rfci", _PAG | _SETS | _SKELETON, "rfci_fields"),
        ("fciPlus", _PAG, "fci_plus_fields"),
        ("dag2pag", _PAG | _SETS, "dag2pag_fields"),
        ("pdsep", {"graph": graph("from_to")} | _SETS | _PDSEP, "pdsep_fields"),
        ("udag2pag", _PAG, "pag_matrix_fields"),
        ("udag2apag", _PAG | {"sepsets": EXACT}, "udag2apag_fields"),
    ]
]
register(*SPECS)
