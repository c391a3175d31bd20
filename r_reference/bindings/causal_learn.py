"""causal-learn's PC, FCI and GES, each set as close to R's options as it allows."""

from typing import Any

import numpy as np
from causallearn.search.ConstraintBased.FCI import fci
from causallearn.search.ConstraintBased.PC import pc
from causallearn.search.ScoreBased.GES import ges

from ..errors import Unsupported
from ..port import Arguments, Port
from .inputs import gaussian_rows, largest_set, score_rows

port = Port("causal-learn", distribution="causal-learn")

_SEARCH = ["suffStat", "indepTest", "alpha", "labels", "p", "m.max"]
# causal-learn's entry [a, b] is the mark at a.
_TAIL, _ARROW, _CIRCLE = -1, 1, 2
# Its `uc_priority`: a later collider overwrites an earlier one, or conflicts get two arrowheads.
_OVERWRITE, _MARK_CONFLICTS = 0, 1


@port.binds("pc", options=[*_SEARCH, "skel.method", "solve.confl"], fields=["graph"])
def _pc(arguments: Arguments) -> dict[str, Any]:
    rows = gaussian_rows(arguments)
    method = arguments.get("skel.method", "stable")
    if method == "stable.fast":
        raise Unsupported("skel.method = stable.fast")
    found = pc(
        rows,
        arguments["alpha"],
        stable=method == "stable",
        uc_priority=_MARK_CONFLICTS if arguments.get("solve.confl") else _OVERWRITE,
        max_k=largest_set(arguments, rows.shape[1]),
        show_progress=False,
    )
    return {"graph": _from_to(found.G.graph)}


@port.binds("fci", options=_SEARCH, fields=["graph"])
def _fci(arguments: Arguments) -> dict[str, Any]:
    rows = gaussian_rows(arguments)
    depth = largest_set(arguments, rows.shape[1])
    found, _ = fci(rows, alpha=arguments["alpha"], depth=depth, show_progress=False)
    at_column = found.graph.T
    return {"graph": np.select([at_column == mark for mark in (_CIRCLE, _ARROW, _TAIL)], [1, 2, 3])}


@port.binds("ges", options=["score", "labels", "phase", "iterate"], fields=["graph"])
def _ges(arguments: Arguments) -> dict[str, Any]:
    """It has no turning phase and does not iterate, so R's default is a different search."""
    rows, penalty = score_rows(arguments)
    if not {"forward", "backward"} <= set(
        np.ravel(arguments.get("phase", ["forward", "backward"]))
    ):
        raise Unsupported("leaving out the forward or the backward phase")
    return {"graph": _from_to(ges(rows, lambda_value=penalty / np.log(len(rows)))["G"].graph)}


def _from_to(marks: np.ndarray) -> np.ndarray:
    return (marks == _TAIL) + 2 * ((marks == _ARROW) & (marks.T == _ARROW))
