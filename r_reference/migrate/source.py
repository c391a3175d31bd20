"""Python source: literals, names and comments that are safe whatever the text, laid out as ruff's
formatter would leave them."""

import ast
import builtins
import keyword
import math
import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from ..port import snake_case

WIDTH = 88
INDENT = "    "


@dataclass(frozen=True)
class Brackets:
    opening: str
    items: tuple["Source", ...]
    closing: str

    def __str__(self) -> str:
        lone = "," if len(self.items) == 1 and re.search(r"(^|[= ])\($", self.opening) else ""
        return f"{self.opening}{', '.join(map(str, self.items))}{lone}{self.closing}"


Source: TypeAlias = str | Brackets


def call(function: Source, *arguments: Source) -> Brackets:
    return Brackets(f"{function}(", arguments, ")")


def affixed(before: str, source: Source, after: str = "") -> Source:
    if isinstance(source, str):
        return before + source + after
    return replace(source, opening=before + source.opening, closing=source.closing + after)


def collection(like: Any, items: Iterable[Source]) -> Brackets:
    """A list, tuple or dict like the given one, with these items or values."""
    if isinstance(like, dict):
        pairs = zip(like, items, strict=True)
        return Brackets("{", tuple(affixed(f"{literal(key)}: ", item) for key, item in pairs), "}")
    opening, closing = "[]" if isinstance(like, list) else "()"
    return Brackets(opening, tuple(items), closing)


def items_of(value: Any) -> list[Any]:
    return list(value.values() if isinstance(value, dict) else value)


def is_literal(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return all(map(is_literal, items_of(value)))
    return isinstance(value, bool | int | float | str | np.generic | None)


def literal(value: Any) -> Source:
    if isinstance(value, list | tuple | dict):
        return collection(value, map(literal, items_of(value)))
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, str):
        return repr(value) if '"' in value or "'" in value else f'"{repr(value)[1:-1]}"'
    if isinstance(value, float) and not math.isfinite(value):
        return str(value).replace("inf", "np.inf").replace("nan", "np.nan")
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return repr(value).replace("e+", "e")


def lines_of(source: Source, depth: int = 0) -> list[str]:
    """On one line if it fits, and otherwise with an item on each."""
    indent = INDENT * depth
    if isinstance(source, str) or not source.items or len(indent + str(source)) <= WIDTH:
        return [indent + str(source)]
    inner = [line for item in source.items for line in lines_of(affixed("", item, ","), depth + 1)]
    return [indent + source.opening, *inner, indent + source.closing]


def printable(text: str) -> str:
    """Text without the characters that end a line or steer a terminal."""
    return "".join(one if one.isprintable() else " " for one in text)


def comment(text: str, depth: int = 0) -> list[str]:
    start = INDENT * depth + "# "
    # After a bar, no tool reads a line as an instruction, as it would "# fmt: off".
    return textwrap.wrap(
        printable(text),
        WIDTH,
        initial_indent=start,
        subsequent_indent=start + "| ",
        max_lines=6,
        placeholder=" ...",
    )


def names_in(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}


class Names:
    """Hands out each identifier once."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._taken = {*reserved, *dir(builtins), *keyword.kwlist, "l"}

    def new(self, wish: str) -> str:
        stem = re.sub(r"[^a-z0-9]+", "_", snake_case(wish))[:30].strip("_")
        stem = stem if stem[:1].isalpha() else f"value_{stem}".rstrip("_")
        name, number = stem, 1
        while name in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        return name
