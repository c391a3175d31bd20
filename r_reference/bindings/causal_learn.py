"""causal-learn's PC, FCI and GES, each set as close to R's options as it allows."""

from typing import Any

import numpy as np
from causallearn.graph.GraphNode import GraphNode
from causallearn.search.ConstraintBased.FCI import fci
from causallearn.search.ConstraintBased.PC import pc
from causallearn.search.ScoreBased.GES import ges
from causallearn.utils.PCUtils.BackgroundKnowledge import BackgroundKnowledge

from ..errors import Unsupported
from ..port import Arguments, Port
from . import inputs

port = Port("causal-learn", distribution="causal-learn")

_SEARCH = [*inputs.SEARCH_OPTIONS, "fixedGaps"]
# causal-learn's entry [a, b] is the mark at a.
_TAIL, _ARROW, _CIRCLE = -1, 1, 2
# Its `uc_priority`: a later collider overwrites an earlier one, or conflicts get two arrowheads.
_OVERWRITE, _MARK_CONFLICTS = 0, 1


@port.binds("pc", options=[*_SEARCH, "m.max", "skel.method", "solve.confl"], fields=["graph"])
def _pc(arguments: Arguments) -> dict[str, Any]:
    rows, test = inputs.search_rows(arguments, "fisherz", "gsq")
    found = pc(
        rows,
        arguments["alpha"],
        test,
        stable=inputs.is_stable(arguments),
        uc_priority=_MARK_CONFLICTS if arguments.get("solve.confl") else _OVERWRITE,
        background_knowledge=_gaps(arguments),
        max_k=inputs.largest_set(arguments, rows.shape[1]),
        show_progress=False,
    )
    separated = np.argwhere(np.triu(found.G.graph == 0, 1)).tolist()
    sets = {(a, b): set().union(*found.sepset[a, b]) for a, b in separated}
    return {"graph": _from_to(found.G.graph), "sepsets": inputs.sepset_rows(sets)}


@port.binds("fci", options=_SEARCH, fields=["graph"])
def _fci(arguments: Arguments) -> dict[str, Any]:
    """Its `depth` is not R's `m.max`, which also limits the Possible-D-SEP step."""
    rows, test = inputs.search_rows(arguments, "fisherz", "gsq")
    found, _ = fci(
        rows, test, arguments["alpha"], background_knowledge=_gaps(arguments), show_progress=False
    )
    at_column = found.graph.T
    return {"graph": np.select([at_column == mark for mark in (_CIRCLE, _ARROW, _TAIL)], [1, 2, 3])}


@port.binds(
    "ges", options=["score", "labels", "phase", "iterate", "turning"], fields=["graph", "score"]
)
def _ges(arguments: Arguments) -> dict[str, Any]:
    """It runs forward and backward once. R's default, which is another search, is answered too,
    since that is what a user who switches libraries compares it with."""
    rows, penalty = inputs.score_rows(arguments)
    if inputs.search_phases(arguments) not in [(inputs.PHASES[:2], False), (inputs.PHASES, True)]:
        raise Unsupported("this choice of phases")
    found = ges(rows, lambda_value=penalty / np.log(len(rows)))
    return {"graph": _from_to(found["G"].graph), "score": found["score"]}


def _gaps(arguments: Arguments) -> BackgroundKnowledge:
    """A gap is a pair that is forbidden in both directions."""
    knowledge = BackgroundKnowledge()
    for pair in inputs.marked_pairs(arguments, "fixedGaps"):
        knowledge.add_forbidden_by_node(*(GraphNode(f"X{i + 1}") for i in pair))
    return knowledge


def _from_to(marks: np.ndarray) -> np.ndarray:
    return (marks == _TAIL) + 2 * ((marks == _ARROW) & (marks.T == _ARROW))
