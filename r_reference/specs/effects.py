"""pcalg's causal effects and adjustment sets."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..compare import CLOSE, EXACT, close, unordered
from ..values import vector
from . import PCALG, Spec, register
from .graphs import holds

# Where the true effect is 0, a regression returns the rounding error of a cancellation.
_ZERO = 1e-11
_EFFECTS = {"effects": close(absolute=_ZERO)}


def _some_effect(fields: Mapping[str, Any]) -> bool:
    return any((np.abs(vector(effects)) > _ZERO).any() for effects in fields["effects"])


register(
    Spec(PCALG, "ida", _EFFECTS, "effects_answer", informative=_some_effect),
    Spec(PCALG, "idaFast", _EFFECTS, "effects_answer", informative=_some_effect),
    Spec(PCALG, "jointIda", _EFFECTS, "effects_answer", informative=_some_effect),
    Spec(PCALG, "causalEffect", {"value": CLOSE}, informative=holds("value")),
    Spec(
        PCALG,
        "gac",
        dict.fromkeys(
            ("valid", "amenable", "avoids_forbidden", "blocks_paths", "forbidden"), EXACT
        ),
        "gac_answer",
        informative=holds("forbidden"),
    ),
    # The order of the sets is DAGitty's, and depends on how the labels sort.
    Spec(
        PCALG,
        "adjustment",
        {"sets": unordered(EXACT)},
        "adjustment_answer",
        informative=lambda fields: fields["sets"],
    ),
    Spec(PCALG, "optAdjSet", {"nodes": EXACT}, "nodes_answer", informative=holds("nodes")),
    Spec(
        PCALG,
        "backdoor",
        {"nodes": EXACT},
        "backdoor_answer",
        informative=lambda fields: fields["nodes"] is not None,
    ),
)
