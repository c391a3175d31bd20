"""The package `ges`, with R's defaults: three phases, iterated."""

from typing import Any

import ges
from ges.scores.gauss_obs_l0_pen import GaussObsL0Pen

from ..port import Arguments, Port
from .inputs import score_rows, search_phases

port = Port("ges", distribution="ges")


@port.binds(
    "ges", options=["score", "labels", "phase", "iterate", "turning"], fields=["graph", "score"]
)
def _ges(arguments: Arguments) -> dict[str, Any]:
    rows, penalty = score_rows(arguments)
    phases, iterate = search_phases(arguments)
    graph, score = ges.fit(GaussObsL0Pen(rows, penalty), phases=phases, iterate=iterate)
    return {"graph": graph, "score": score}
