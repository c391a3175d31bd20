"""dagitty's separation and adjustment sets."""

from typing import Any

from ...expression import Expression
from ...port import Arguments
from ...values import choice, vector
from . import cp, port


def _question(arguments: Arguments, *names: str) -> tuple[Expression, list[Any]]:
    model = cp.Graph.from_dot(str(vector(arguments["x"])[0]))
    return model, [vector(arguments.get(name, [])).tolist() for name in names]


@port.binds("adjustmentSets", lambda sets, arguments: {"sets": [sorted(one) for one in sets]})
def adjustment_sets(arguments: Arguments) -> Expression:
    model, ends = _question(arguments, "exposure", "outcome")
    set_type = choice(arguments.get("type", "minimal"), ("minimal", "canonical", "all"))
    return cp.adjustment(model, *ends, set_type=set_type)


@port.binds("dseparated")
def dseparated(arguments: Arguments) -> Expression:
    model, sets = _question(arguments, "X", "Y", "Z")
    return cp.dsep(*sets, model)
