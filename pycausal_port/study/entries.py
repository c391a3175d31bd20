"""The methods that a design lists: built-in ones with their options, and users' functions."""

import hashlib
import inspect
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from tokenize import TokenError
from typing import Any, NamedTuple, TypeAlias

from ..errors import InputError, check_choice, listing
from ..graphs.graph import Graph
from ..methods.function import with_graph
from ..methods.record import name_of
from ..methods.registry import METHODS
from .trial import Trial

# A name, a function, or a dict with "method" and its options.
_Method: TypeAlias = str | Callable[..., Any] | Mapping[str, Any]
Methods: TypeAlias = "_Method | Sequence[_Method | Entry]"


class Estimate(NamedTuple):
    graph: Graph
    scores: Any


@dataclass(frozen=True)
class Entry:
    """A `method`, which is a built-in name or a user's function, with its options and its title."""

    name: str
    method: str | Callable[..., Any] = field(repr=False)
    options: dict[str, Any] = field(repr=False)

    def run(self, trial: Trial) -> Estimate:
        if isinstance(self.method, str):
            record = METHODS[self.method]
            found = trial.run(record, self.options)
            return Estimate(found.graph, record.scores(found))
        found = with_graph(self.method(trial.data, **self.options))
        return Estimate(found.graph, getattr(found, "scores", None))

    @property
    def fingerprint(self) -> str:
        """What tells this method from another, or from an edited one, when a study resumes."""
        function = self.method
        return _with_options(
            function if isinstance(function, str) else _code(function), self.options
        )


def as_entries(listed: Any) -> tuple[Entry, ...]:
    if isinstance(listed, Mapping) and "method" not in listed:
        methods = [method for name, entry in listed.items() for method in _variants(entry, name)]
    else:
        entries = listed if isinstance(listed, list | tuple) else [listed]
        methods = [method for entry in entries for method in _variants(entry)]
    if not methods:
        raise InputError("methods is empty")
    names = Counter(method.name for method in methods)
    if repeated := [name for name, times in names.items() if times > 1]:
        raise InputError(f"methods: {listing(repeated)} occurs twice; give each a name")
    # Such a name needs no guard against spreadsheet formulas, so it reads back unchanged.
    if odd := [name for name in names if not (name[:1].isalpha() and name.isprintable())]:
        raise InputError(
            f"methods: a name must begin with a letter and fit on one line, unlike {listing(odd)}"
        )
    return tuple(methods)


def _variants(entry: Any, name: str | None = None) -> Iterator[Entry]:
    """A method for each combination of the options that are given as lists."""
    if isinstance(entry, Entry):
        yield entry
        return
    options = dict(entry) if isinstance(entry, Mapping) else {"method": entry}
    function, name = options.pop("method", None), options.pop("name", name)
    if not callable(function):
        check_choice("a method, unless it is a function,", function, METHODS)
        if METHODS[function].in_time:
            raise InputError(f"methods: {function} is for time series, which a study does not draw")
    lists = {key: values for key, values in options.items() if isinstance(values, list)}
    if not all(lists.values()):
        raise InputError(f"methods: an option of {function!r} has no values")
    for values in product(*lists.values()):
        varied = dict(zip(lists, values, strict=True))
        if name is None:
            title = function if isinstance(function, str) else name_of(function)
            yield Entry(_with_options(title, options | varied), function, options | varied)
        else:
            yield Entry(_with_options(str(name), varied), function, options | varied)


def _with_options(name: str, options: Mapping[str, Any]) -> str:
    shown = ", ".join(f"{key}={value}" for key, value in options.items())
    return f"{name}({shown})" if shown else name


def _code(function: Callable[..., Any]) -> str:
    if isinstance(function, partial):
        return _with_options(_code(function.func), {"args": function.args} | function.keywords)
    source = ""
    # A prompt's functions and callable objects have no source, and a page's is not Python.
    with suppress(OSError, TypeError, TokenError):
        source = inspect.getsource(function)
    return f"{name_of(function)}#{hashlib.sha256(source.encode()).hexdigest()[:12]}"
