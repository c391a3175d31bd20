"""dagitty's separation, adjustment sets and implied independences."""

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


def _independences(found: Any, arguments: Any) -> dict[str, Any]:
    return {"independences": [[*sorted((x, y)), *sorted(given)] for x, y, given in found]}


@port.binds("impliedConditionalIndependencies", _independences)
def implied_independences(arguments: Arguments) -> Expression:
    return cp.implied_independences(_question(arguments)[0])


@port.binds("dseparated")
def dseparated(arguments: Arguments) -> Expression:
    model, sets = _question(arguments, "X", "Y", "Z")
    return cp.dsep(*sets, model)
