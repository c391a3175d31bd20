"""pcalg's skeleton search, PC, and the steps between them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..compare import EXACT, P_VALUE, graph
from . import PCALG, Spec, register

_ORIENTATION = {"graph": graph("from_to"), "sepsets": EXACT}
_SEARCH = {**_ORIENTATION, "p_max": P_VALUE, "n_edge_tests": EXACT, "max_ord": EXACT}
_RETRIED = {
    **_ORIENTATION,
    "conflicts": EXACT,
    "first_pattern": graph("from_to"),
    "last_pattern": graph("from_to"),
    "extendable": EXACT,
    "first_extendable": EXACT,
    "status": EXACT,
    "retries": EXACT,
}
_VOTES = {**_ORIENTATION, "ambiguous_triples": EXACT, "versions": EXACT}


def _has_edges(fields: Mapping[str, Any]) -> bool:
    return bool(np.any(fields["graph"]))


SPECS = [
    Spec(PCALG, function, fields, answer, informative=_has_edges)
    for function, fields, answer in [
        ("skeleton", _SEARCH, "pc_fields"),
        ("pc", _SEARCH, "pc_fields"),
        ("udag2pdag", _ORIENTATION, "orientation_fields"),
        ("udag2pdagRelaxed", _ORIENTATION, "orientation_fields"),
        ("udag2pdagSpecial", _RETRIED, "retried_orientation_fields"),
        ("pc.cons.intern", _VOTES, "triple_vote_fields"),
    ]
]
register(*SPECS)
