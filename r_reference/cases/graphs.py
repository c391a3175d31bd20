"""Cases for pcalg's functions on graphs."""

from typing import Any

from . import random_cases
from .draw import Draw, graph_nel


@random_cases("wgtMatrix", shipped=4)
def wgt_matrix(draw: Draw) -> dict[str, Any]:
    weights = draw.dag(draw.variables(2, 12))
    return {"g": graph_nel(weights), **draw.options({"transpose": [True, False]})}
