"""Printing a block of calls from the expressions that the binding ran.

A column's expressions are printed together: a part in which they agree is written once, and one
in which they differ becomes a variable of the loop.
"""

import inspect
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from ..expression import Attribute, Call, Module, evaluate
from ..values import RObject
from ..verdict import Verdict
from .data_files import DataFiles, fingerprint, fits_csv, from_arrays, is_plain, short_source
from .links import Link, Links, rounded, seed_of
from .loops import Column
from .replay import Step, is_stream, is_users_function, nodes_in
from .source import (
    INDENT,
    Brackets,
    Names,
    Source,
    affixed,
    call,
    collection,
    comment,
    items_of,
    lines_of,
    names_in,
)

ALIASES = {"pycausal_port": "cp", "numpy": "np", "pandas": "pd"}
_FEW_LABELS = 24  # characters
# .Random.seed[1] under the sampling of R before 3.6
_ROUNDING = 403
_OWN_FUNCTION = (
    "YOUR FUNCTION GOES HERE. R code cannot be translated, so this stand-in repeats the answers "
    "that the script's own function gave. Replace it with "
)
_SIGNATURES = {
    "FunctionScore": "a function (variable, parents) that returns the local score.",
    "rand_dag": "a function (count) that returns the weights.",
    "icp": "a function of two samples of residuals that returns a p-value.",
}
_TEST_SIGNATURE = "a function (x, y, given) of labels that returns a p-value."


@dataclass
class Shared:
    """What the blocks of one analysis share. `state` is where the stream `rng` stands."""

    files: DataFiles
    names: Names
    links: Links = field(default_factory=Links)
    variables: dict[Hashable, str] = field(default_factory=dict)
    # The variables of earlier loops, which a later one may use again.
    spare: dict[str, str] = field(default_factory=dict)
    consumed: set[Column] = field(default_factory=set)
    state: np.ndarray | None = None


class Block:
    def __init__(self, columns: Sequence[Column], shared: Shared) -> None:
        self.columns, self.shared = [c for c in columns if c.steps[0].is_migrated], shared
        self.count = len(columns[0].steps)
        self.depth = int(self.count > 1)
        self.before: list[str] = []
        self.body: list[str] = []
        self.loop_variables: dict[str, str] = {}
        self.local: dict[Hashable, str] = {}
        self.drawing = [column for column in self.columns if column.steps[0].draws]
        for column in columns:
            self.column = column
            self._add_column()
        if self.drawing:
            shared.state = self.drawing[-1].steps[-1].state_after

    def lines(self) -> list[str]:
        if self.count == 1 or not self.columns:
            return self.before + [line.removeprefix(INDENT * self.depth) for line in self.body]
        names, lists = tuple(self.loop_variables), tuple(self.loop_variables.values())
        head: Source = f"for _ in range({self.count}):"
        if len(names) == 1:
            head = f"for {names[0]} in {lists[0]}:"
        elif names:
            head = Brackets(f"for {', '.join(names)} in zip(", (*lists, "strict=True"), "):")
        empty = [f"{column.list_name} = []" for column in self.columns]
        return [*self.before, *empty, *lines_of(head), *self.body]

    def _add_column(self) -> None:
        column, step = self.column, self.column.steps[0]
        heading = comment(f"R, {step.call.site}: {step.call.site.text}", self.depth)
        heading += [line for note in _notes(column.steps) for line in comment(note, self.depth)]
        (self.body if self.depth else self.before).extend(heading)
        if not step.is_migrated:
            return
        self._name(column)
        answers = [step.outcome.answer for step in column.steps if step.outcome.answer]
        self.may_fail = any(answer.error is not None for answer in answers)
        self.shared.links.used.clear()
        self.body += lines_of("try:", self.depth) if self.may_fail else []
        source = self._call([step.expression for step in column.steps], "")
        self._add(affixed(f"{column.name} = ", source))
        if self.may_fail:
            kind = "Exception" if any(answer.crashed for answer in answers) else "cp.InputError"
            self.body += lines_of(f"except {kind} as error:", self.depth)
            self._add(f"{column.name} = error")
        if self.depth:
            self.body += lines_of(call(f"{column.list_name}.append", column.name), 1)
        self.shared.links.columns.append(column)

    def _add(self, statement: Source) -> None:
        self.body += lines_of(statement, self.depth + self.may_fail)

    def _name(self, column: Column) -> None:
        step, names = column.steps[0], self.shared.names
        general = f"{step.outcome.fixture.case.function}_result"
        target = step.call.site.variable or general
        if self.count > 1 and target.endswith("s"):
            column.list_name, column.name = names.new(target), names.new(general)
        else:
            column.name = names.new(target)
            column.list_name = names.new(_plural(column.name)) if self.count > 1 else ""

    def _source(self, nodes: Sequence[Any], wish: str, inline: bool = False) -> Source:
        """`inline` asks for a file to be loaded on the spot, not into a variable."""
        first = nodes[0]
        if isinstance(first, Module):
            return ALIASES[first.name_]
        if isinstance(first, Attribute):
            return affixed("", self._source([n.owner_ for n in nodes], wish), f".{first.name_}")
        if is_stream(first):
            return self._stream([node.positional_[0] for node in nodes])
        if is_users_function(first):
            return self._stand_in()
        if link := self.shared.links.find(nodes, self.column.steps[0].call.site, self.columns):
            return self._linked(link)
        if type(first) in (list, tuple, dict) and not is_plain(first):
            parts = zip(*map(items_of, nodes), strict=True)
            return collection(first, [self._source(part, wish, inline=True) for part in parts])
        keys = tuple(map(fingerprint, nodes))
        is_constant, wish = len(set(keys)) == 1, self._r_name(first) or wish
        if is_constant and is_plain(first) and (short := short_source(first)):
            if wish != "labels" or len(str(short)) <= _FEW_LABELS:
                return short
            return self.shared.variables.get(keys[0]) or self._assign(short, wish, keys, True)
        if known := self.shared.variables.get(keys[0]) if is_constant else self.local.get(keys):
            return known
        if not is_constant and is_plain(first):
            values = self.shared.files.each(nodes, _plural(wish))
            return self.local.setdefault(keys, self._loop_over(values, wish))
        if isinstance(first, Call):
            # Building a test or a score may be what fails, so it stays inside the `try`.
            source, is_constant = self._call(nodes, wish), is_constant and not self.may_fail
        elif is_constant and (is_plain(first) or fits_csv(first)):
            source = self.shared.files.one(first, wish)
        else:
            source = self._call([from_arrays(node) for node in nodes], wish)
        return source if inline else self._assign(source, wish, keys, is_constant)

    def _assign(self, source: Source, wish: str, keys: tuple[Any, ...], is_constant: bool) -> str:
        name = self.shared.names.new(wish)
        in_loop = {*self.local.values(), *self.loop_variables, *(c.name for c in self.columns)}
        if is_constant and not (self.depth and in_loop & names_in(str(source))):
            self.before += lines_of(affixed(f"{name} = ", source))
            self.shared.variables[keys[0]] = name
        else:
            self._add(affixed(f"{name} = ", source))
            self.local |= {} if self.may_fail else {keys: name}
        return name

    def _call(self, nodes: Sequence[Any], wish: str) -> Source:
        """`wish` names the value that the call builds. It is empty for the step's own call."""
        first = nodes[0]
        function = self._source([node.function_ for node in nodes], "test")
        parameters = [*_parameters(first), *len(first.positional_) * [wish or "value"]]
        arguments = [
            self._source([node.positional_[place] for node in nodes], name, inline=bool(wish))
            for place, name in enumerate(parameters[: len(first.positional_)])
        ]
        for name in first.keywords_:
            values = [node.keywords_[name] for node in nodes]
            wished = "labels" if name in ("index", "columns") else name
            arguments.append(affixed(f"{name}=", self._source(values, wished)))
        return call(function, *arguments)

    def _r_name(self, node: Any) -> str | None:
        """The R variable that held this value, or else the usual name for its kind."""
        step = self.column.steps[0]
        symbols, arguments = step.call.symbols, step.outcome.fixture.case.arguments
        match node:
            case Call(function_=Attribute(name_=name)) if name.endswith("Test"):
                return symbols.get("suffStat", "test")
            case Call(function_=Attribute(name_=name)) if name.endswith("Score"):
                return symbols.get("score", "score")
            case Call(function_=Attribute(name_="from_matrix")):
                return self._r_name(node.positional_[0]) or "graph"
        if not hasattr(node, "__array__"):
            return None
        for argument, symbol in symbols.items():
            value = arguments.get(argument)
            value = value.fields.get("from_to") if isinstance(value, RObject) else value
            with suppress(TypeError, ValueError):
                if rounded(value) == rounded(node):
                    return symbol
        return None

    def _loop_over(self, values: Source, wish: str) -> str:
        name = self.shared.spare.get(wish)
        if name is None or name in self.loop_variables:
            name = self.shared.spare[wish] = self.shared.names.new(wish)
        list_name = self.shared.names.new(_plural(wish))
        self.before += lines_of(affixed(f"{list_name} = ", values))
        self.loop_variables[name] = list_name
        return name

    def _linked(self, link: Link) -> str:
        column = link.column
        self.shared.consumed.add(column)
        if column.list_name and link.turn is not None:
            return f"{column.list_name}[{link.turn}]{link.path}"
        if column.list_name and column not in self.columns:
            self.loop_variables[column.name] = column.list_name
        return column.name + link.path

    def _stand_in(self) -> str:
        column, step = self.column, self.column.steps[0]
        called = [node.name_ for node in nodes_in(step.expression) if isinstance(node, Attribute)]
        signature = next((_SIGNATURES[n] for n in called if n in _SIGNATURES), _TEST_SIGNATURE)
        self.before += comment(_OWN_FUNCTION + signature)
        wish = step.call.symbols.get("indepTest", step.call.symbols.get("test", "own_function"))
        folder = step.outcome.fixture.case.function
        if self.depth:
            paths = f'sorted(FIXTURES.glob("{folder}/{column.list_name}-*.json"))'
            return self._loop_over(call("map", "recorded_function", paths), wish)
        name = self.shared.names.new(wish)
        path = f'FIXTURES / "{folder}/{column.name}.json"'
        self.before += lines_of(call(f"{name} = recorded_function", path))
        return name

    def _stream(self, states: Sequence[np.ndarray]) -> str:
        """Carry `rng` on where R's stream was unbroken, and set it where it was not."""
        place = self.drawing.index(self.column)
        if place:
            left = [step.state_after for step in self.drawing[place - 1].steps]
        else:
            left = [self.shared.state, *(step.state_after for step in self.drawing[-1].steps[:-1])]
        unbroken = [np.array_equal(*pair) for pair in zip(left, states, strict=True)]  # type: ignore[arg-type]
        if not all(unbroken):
            once = place == 0 and all(unbroken[1:])
            source = affixed("rng = ", self._new_stream(states[:1] if once else states))
            if once:
                self.before += lines_of(source)
            else:
                self._add(source)
        return "rng"

    def _new_stream(self, states: Sequence[np.ndarray]) -> Source:
        seeds = [seed_of(state) for state in states]
        if None in seeds or any(one[0] != other[0] for one, other in pairwise(states)):
            words = [np.ma.filled(state, -(2**31)).astype(np.int32) for state in states]
            return call("cp.RRandom.from_state", self._source(words, "random_state", inline=True))
        rounding = ['sample_kind="Rounding"'] if states[0][0] == _ROUNDING else []
        return call("cp.RRandom", self._source(seeds, "seed"), *rounding)


def _parameters(node: Call) -> list[str]:
    """The names of one of our functions' parameters. Others' say nothing about the values."""
    match node.function_:
        case Attribute(owner_=Module(name_="pycausal_port")):
            return list(inspect.signature(evaluate(node.function_)).parameters)
    return []


def _plural(name: str) -> str:
    takes_s = len(name) > 2 and name[-1].isalpha() and not name.endswith(("s", "x", "y", "data"))
    return name + ("s" if takes_s else "_list")


def _notes(steps: Sequence[Step]) -> list[str]:
    notes = []
    for step in steps:
        outcome = step.outcome
        if not step.is_migrated:
            notes.append(f"NOT MIGRATED: {outcome.reason}")
        elif outcome.verdict is Verdict.MISMATCH:
            notes.append("MISMATCH: this does not give R's answer. See report.txt.")
        elif outcome.verdict is Verdict.R_FAILED:
            notes.append("R stopped with an error here, so there is no answer to check.")
        notes += [f"Known difference, {rule.reason}" for rule in outcome.known]
        if step.by_default:
            notes.append("like_r=True repeats a fault of R's. report.txt shows our own answer.")
    return list(dict.fromkeys(notes))[:5]
