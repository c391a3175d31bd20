"""The one error for bad input, and the checks on options that every function shares."""

import math
from collections.abc import Collection, Iterable
from itertools import islice
from numbers import Real


class InputError(ValueError):
    """The input cannot give a meaningful answer. The message names the cause.

    Examples
    --------
    >>> try:
    ...     Graph.from_edges([("a", "b")]).parents("c")
    ... except InputError as error:
    ...     print(error)
    variable: there is no variable 'c'; the variables are 'a', 'b'
    """


def listing(items: Iterable[object], most: int = 8) -> str:
    """Quote the first few items for a message."""
    shown = [repr(item) for item in islice(items, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {listing(choices, 40)}, not {value!r}")


def check_level(name: str, value: object) -> float:
    """A significance level, strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must be a number between 0 and 1, not {value!r}")
    return float(value)


def check_number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number from `low` to `high`, both included."""
    if not isinstance(value, Real) or not (math.isfinite(value) and low <= float(value) <= high):
        raise InputError(f"{name} must be a finite number in [{low:g}, {high:g}], not {value!r}")
    return float(value)


def check_count(name: str, value: object, least: int = 0) -> int:
    """A whole number. Whole floats pass, since R users write them."""
    if not isinstance(value, Real) or not float(value).is_integer() or float(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(float(value))


def check_limit(name: str, value: object) -> float:
    """A whole number, or infinity for no limit, which None also means."""
    return math.inf if value is None or value == math.inf else check_count(name, value)
