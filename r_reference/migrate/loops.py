"""Finding the loops in a sequence of calls.

A *column* holds the calls that one statement of the Python makes. A *block* is a loop's columns,
all of one length, or a single call.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..expression import Attribute, Call, Module
from .replay import Step, is_users_function
from .source import is_literal, items_of

_LONGEST_BODY = 20


@dataclass(eq=False)
class Column:
    """`name` is the variable for one result, and `list_name` that for all of a loop's."""

    steps: Sequence[Step]
    name: str = ""
    list_name: str = ""

    def fixture_name(self, index: int) -> str:
        digits = len(str(len(self.steps) - 1))
        return f"{self.list_name}-{index:0{digits}}" if self.list_name else self.name


def shape(node: Any) -> Hashable:
    """What is left of an expression without its values. Calls of one shape can share a loop."""
    match node:
        case Module(name):
            return name
        case Attribute(owner, name):
            return shape(owner), name
        case Call(function, positional, keywords):
            return shape(function), *map(shape, [*positional, *keywords.values()]), *keywords
        case pd.DataFrame():
            dtypes = tuple(dtype.name for dtype in node.dtypes)
            is_square = node.index.equals(node.columns)
            return is_square, dtypes[0] if is_numeric(node) else (*dtypes, *node.columns)
        case np.ndarray():
            return type(node).__name__, node.dtype == object
    if is_literal(node):
        return None
    if isinstance(node, list | tuple | dict):
        return type(node), *(node if isinstance(node, dict) else ()), *map(shape, items_of(node))
    return "function" if is_users_function(node) else type(node).__name__


def is_numeric(frame: pd.DataFrame) -> bool:
    """Whether one array holds all the columns as they are."""
    dtypes = set(frame.dtypes)
    return len(dtypes) == 1 and all(isinstance(d, np.dtype) and d.kind in "fiub" for d in dtypes)


def blocks_of(steps: Sequence[Step]) -> Iterator[list[Column]]:
    for stretch in _stretches(steps):
        keys = [(s.call.site, s.is_migrated and shape(s.expression)) for s in stretch]
        if period := _period(keys):
            yield [Column(stretch[start::period]) for start in range(period)]
            continue
        # Branches or uneven inner loops: each statement gets a loop of its own.
        by_key: dict[Hashable, list[Step]] = {}
        for key, step in zip(keys, stretch, strict=True):
            by_key.setdefault(key, []).append(step)
        yield from ([Column(alike)] for alike in by_key.values())


def _stretches(steps: Sequence[Step]) -> Iterator[Sequence[Step]]:
    """Cut wherever no call site of the running statement comes again."""
    places = [(step.call.site, step.call.statement) for step in steps]
    last = {place: index for index, place in enumerate(places)}
    start = end = 0
    for index, place in enumerate(places):
        end = max(end, last[place])
        if index == end:
            yield steps[start : end + 1]
            start = end + 1


def _period(keys: Sequence[Hashable]) -> int | None:
    lengths = range(1, min(_LONGEST_BODY, len(keys) // 2) + 1)
    return next((n for n in lengths if len(keys) % n == 0 and keys[n:] == keys[:-n]), None)
