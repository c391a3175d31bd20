"""The one check of options against their types."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache, wraps
from numbers import Real
from typing import Any, TypeVar, cast

import numpy as np

from .errors import InputError, listing

Checked = TypeVar("Checked", bound=Callable[..., Any])

# The words for each simple type, and its test. Numbers' ranges are the function's own to check.
_TYPES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "bool": ("True or False", lambda v: isinstance(v, Real | np.bool_) and v in (0, 1)),
    "int": ("a whole number", lambda v: isinstance(v, Real) and not isinstance(v, bool)),
    "float": ("a number", lambda v: isinstance(v, Real) and not isinstance(v, bool)),
    "str": ("text", lambda v: isinstance(v, str)),
    "None": ("None", lambda v: v is None),
    "Sequence[bool]": ("a list of True and False", lambda v: _are_truths(v)),
}


def checked(function: Checked) -> Checked:
    """Refuse an argument that is not of its parameter's type, where that is a simple one.

    The text "false" would otherwise count as true. For a class, this applies to its constructor.
    """
    if isinstance(function, type):
        function.__init__ = checked(function.__init__)  # type: ignore[misc]
        return function

    @wraps(function)
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        names, types = _parameters(function)
        for name, value in (*zip(names, arguments, strict=False), *keywords.items()):
            if name in types and not any(_TYPES[one][1](value) for one in types[name]):
                words = " or ".join(_TYPES[one][0] for one in types[name])
                raise InputError(f"{name} must be {words}, not {value!r}")
        return function(*arguments, **keywords)

    return cast(Checked, wrapper)


def refuse_unknown(function: Callable[..., Any], options: Mapping[str, Any], owner: str) -> None:
    """For options that `owner` only passes on, where Python's own error would name `function`."""
    known = inspect.signature(function).parameters
    if unknown := [name for name in options if name not in known]:
        raise InputError(f"{owner} has no option {listing(unknown)}, only {listing(known, 30)}")


@cache
def _parameters(function: Callable[..., Any]) -> tuple[list[str], dict[str, list[str]]]:
    parameters, types = inspect.signature(function).parameters, {}
    for name, parameter in parameters.items():
        hint = parameter.annotation
        text = hint.__name__ if hint in (bool, int, float, str) else str(hint)
        if {*(parts := text.replace("collections.abc.", "").split(" | "))} <= _TYPES.keys():
            types[name] = parts
    return list(parameters), types


def _are_truths(value: Any) -> bool:
    return np.ndim(value) == 1 and all(map(_TYPES["bool"][1], value))
