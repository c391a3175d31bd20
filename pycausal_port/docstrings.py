"""Fill a docstring's parameters from glossaries."""

import inspect
import re
from collections.abc import Callable
from typing import Any, TypeVar

Documented = TypeVar("Documented", bound=Callable[..., Any])


def documented(*glossaries: str) -> Callable[[Documented], Documented]:
    """Complete a docstring's parameters from glossaries, in the order of the signature.

    The docstring's own entries prevail, then those of later glossaries. The parameters stand before
    the sections from "Returns" on. A class without those is a result, and gets "Attributes".
    """

    def complete(function: Documented) -> Documented:
        if function.__doc__ is None:  # Under python -OO.
            return function
        text = inspect.cleandoc(function.__doc__) + "\n"
        start = re.split(r"(?m)^(?:Returns|Raises|Examples)\n---", text)[0]
        rest = text.removeprefix(start)
        is_result = isinstance(function, type) and not rest
        heading = ("Attributes" if is_result else "Parameters") + "\n----------\n"
        summary, _, own = start.partition(heading)
        known = entries("\n".join((*glossaries, own)))
        names = dict.fromkeys([*inspect.signature(function).parameters, *entries(own)])
        section = "".join(known.get(name, "") for name in names)
        function.__doc__ = f"{summary.rstrip()}\n\n{heading}{section}\n{rest}".rstrip()
        return function

    return complete


def entries(section: str) -> dict[str, str]:
    """Each name's entry: its own line, which may name others too, and the indented lines below."""
    pattern = r"(?m)^\**(\w+)(?:, \w+)*\n(?: .*\n)+"
    return {found[1]: found[0] for found in re.finditer(pattern, section)}
