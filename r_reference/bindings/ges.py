"""The package `ges`, with R's defaults: three phases, iterated."""

from typing import Any

import ges
from ges.scores.gauss_obs_l0_pen import GaussObsL0Pen

from ..port import Arguments, Port
from ..values import vector
from .inputs import score_rows

port = Port("ges", distribution="ges")


@port.binds("ges", options=["score", "labels", "phase", "iterate"], fields=["graph", "score"])
def _ges(arguments: Arguments) -> dict[str, Any]:
    rows, penalty = score_rows(arguments)
    phases = vector(arguments.get("phase", ["forward", "backward", "turning"])).tolist()
    iterate = arguments.get("iterate", len(phases) > 1)
    graph, score = ges.fit(GaussObsL0Pen(rows, penalty), phases=phases, iterate=iterate)
    return {"graph": graph, "score": score}
