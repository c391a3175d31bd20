"""The binding of a Python function that takes R's arguments and gives R's fields."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, fields, is_dataclass
from numbers import Number
from operator import attrgetter
from typing import Any

import pandas as pd

from .errors import Unsupported
from .ordinary import Code, snake_case, spelling

_DATA = (Number, str, list, tuple, dict)
_POSITIONAL = re.compile(r"\.\.\d+")
_ANYTHING = inspect.signature(lambda *values, **options: None)


@dataclass(frozen=True)
class Mirror:
    python: Callable[..., Any]
    renamed: Mapping[str, str]
    fields: Mapping[str, str | Callable[[Any], Any] | None]

    def __call__(
        self, arguments: Mapping[str, Any], optional: Collection[str], known: Collection[str]
    ) -> Mapping[str, Any]:
        """`optional` arguments may find no parameter. `known` are a spec's names of fields."""
        call = self._bind(arguments, optional)
        result = self.python(*call.args, **call.kwargs)
        names = {spelling(name): name for name in known}
        found = {names.get(spelling(name), name): part for name, part in _parts(result).items()}
        chosen = {spelling(name) for name in self.fields}
        found = {name: part for name, part in found.items() if spelling(name) not in chosen}
        return found | {name: _read(result, how) for name, how in self.fields.items() if how}

    def _bind(
        self, arguments: Mapping[str, Any], optional: Collection[str]
    ) -> inspect.BoundArguments:
        try:
            signature = inspect.signature(self.python)
        except ValueError:  # A compiled function.
            signature = _ANYTHING
        parameters = signature.parameters.values()
        named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        by_spelling = {spelling(p.name): p.name for p in named} | {p.name: p.name for p in named}
        arguments = _with_formula_data(arguments, "data" in by_spelling)
        positional, keywords, others = [], {}, {}
        for place, (name, value) in enumerate(arguments.items()):
            if isinstance(value, Code) and _needs_r(value):
                raise Unsupported(f"R code as the argument {name}", [name])
            found = by_spelling.get(name) or by_spelling.get(spelling(name))
            if parameter := self.renamed.get(name, found):
                keywords[parameter] = value
            elif _POSITIONAL.fullmatch(name) or (place == 0 and not isinstance(value, Code)):
                positional.append(value)
            elif name not in optional:
                others[name] = value
        if others and all(p.kind is not p.VAR_KEYWORD for p in parameters):
            raise Unsupported(f"the argument {', '.join(sorted(others))}", others)
        keywords |= {snake_case(name): value for name, value in others.items()}
        only_by_place = [p.name for p in named if p.kind is p.POSITIONAL_ONLY]
        positional += [keywords.pop(name) for name in only_by_place if name in keywords]
        try:
            return signature.bind(*positional, **keywords)
        except TypeError as error:
            raise Unsupported(f"this call ({error})") from None


def _needs_r(code: Code) -> bool:
    return not code.is_formula and (bool(code.variables) or code.startswith("function"))


def _with_formula_data(arguments: Mapping[str, Any], takes_data: bool) -> Mapping[str, Any]:
    """R finds a formula's variables around the call; Python's functions want them in `data`."""
    formula = arguments.get("formula")
    if not (takes_data and isinstance(formula, Code) and formula.variables):
        return arguments
    data = arguments.get("data", {})
    if not isinstance(data, dict | pd.DataFrame):
        return arguments
    columns = {**formula.variables, **dict(data.items())}
    try:
        table = pd.DataFrame({name: getattr(one, "array", one) for name, one in columns.items()})
    except (TypeError, ValueError):
        raise Unsupported("a formula whose variables are not one table", ["formula"]) from None
    return {**arguments, "data": table}


def _parts(result: Any) -> Mapping[str, Any]:
    """A dict's items, or those attributes of an object that are data; else the whole."""
    if isinstance(result, Mapping):
        # An item that is no data, such as a method that was not called, must not go uncompared.
        return {str(name): one if _is_data(one) else repr(one) for name, one in result.items()}
    if hasattr(result, "_asdict"):
        parts = result._asdict()
    elif is_dataclass(result):
        parts = {one.name: getattr(result, one.name) for one in fields(result)}
    elif _is_data(result) or not hasattr(result, "__dict__"):
        return {"value": result}
    else:
        parts = {name: part for name, part in vars(result).items() if not name.startswith("_")}
    return {str(name): part for name, part in parts.items() if _is_data(part)}


def _is_data(value: Any) -> bool:
    is_array = hasattr(type(value), "__array__") or hasattr(value, "toarray")
    return value is None or is_array or isinstance(value, _DATA)


def _read(result: Any, source: str | Callable[[Any], Any]) -> Any:
    if callable(source):
        return source(result)
    part = result[source] if isinstance(result, Mapping) else attrgetter(source)(result)
    return part() if callable(part) else part
