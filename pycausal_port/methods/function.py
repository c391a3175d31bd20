"""A user's function as a method. Its signature is its record."""

import inspect
from collections.abc import Callable
from typing import Any

from ..errors import InputError
from ..graphs.graph import Graph
from ..table.dataset import Dataset
from .record import Method, name_of

_ROLES = ("environments", "perturbed")


def method_from(function: Callable[..., Any]) -> Method:
    """It gets the table and the options; and the roles and the target, if it names them."""
    name = name_of(function)
    try:
        signature = inspect.signature(function)
    except ValueError:
        raise InputError(f"method: the parameters of {name} cannot be read; wrap it") from None
    listed = list(signature.parameters.values())[1:]
    named = {p.name: p for p in listed if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    uses = tuple(role for role in _ROLES if role in named)

    def run(data: Dataset, **options: Any) -> Any:
        options |= {one: role.by_row() for one in uses if (role := data.role(one)) is not None}
        if data.target is not None:
            options["target"] = data.target
        return with_graph(data.given_to(function, f"method {name}", **options))

    method = Method(
        name,
        run,
        lambda: named.keys() - {*_ROLES, "target"},
        any_options=any(p.kind == p.VAR_KEYWORD for p in listed),
        categories=True,
        gaps="own" if "missing" in named else "allowed",
        uses=uses,
        own_threads=True,
        needs=tuple(role for role in uses if named[role].default is inspect.Parameter.empty),
    )
    return method._replace(for_target=method) if "target" in named else method


def with_graph(found: Any) -> Any:
    """What a user's function gave, if that is a graph or has one."""
    if not isinstance(getattr(found, "graph", None), Graph):
        raise InputError(
            f"a method must return a Graph or a result with a graph, not {type(found).__name__}"
        )
    return found
