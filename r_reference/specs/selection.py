"""pcalg's variable selection and correlation estimates."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..compare import CLOSE, EXACT, close, graph
from . import PCALG, Spec, register

# A statistic near zero is a difference of numbers near one, times the root of the sample size.
_STATISTICS = close(absolute=1e-10)
_SELECTION = {"kept": EXACT, "z_min": _STATISTICS}


def _selects(fields: Mapping[str, Any]) -> bool:
    return bool(np.any(fields["kept"]))


register(
    Spec(PCALG, "pcSelect", _SELECTION, "pc_select_answer", informative=_selects),
    Spec(
        PCALG,
        "pcSelect.presel",
        _SELECTION | {"x_new": EXACT},
        "presel_answer",
        informative=_selects,
    ),
    Spec(PCALG, "mcor", {"value": CLOSE}, "mcor_answer"),
    Spec(
        PCALG,
        "corGraph",
        {"nodes": EXACT, "graph": graph("from_to")},
        "cor_graph_answer",
        informative=lambda fields: fields["graph"].any(),
    ),
)
