"""R's values in Python, and the plain tree in which they travel and are stored.

| R                                  | Python                                          |
|------------------------------------|-------------------------------------------------|
| NULL; a bare vector of length one  | None; bool, int, float or str                   |
| a bare vector, matrix or array     | ndarray, masked where it has NA and is not real |
| the same with names or dimnames    | Labelled                                        |
| factor; data.frame                 | pandas.Categorical; DataFrame                   |
| list; named list                   | list; dict                                      |
| graphNEL, a fit, a score           | RObject                                         |
| a function by name; any function   | RFunction; Recorded                             |
| a formula or other code            | RCode                                           |
| any other value with attributes    | Structure                                       |

A real NA is the NaN whose bits R reserves for it. A tree holds only None, scalars, arrays, lists
and dicts; a dict with the key "$type" stands for one of the other values. R/values.R is the other
side of this file.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

TYPE = "$type"
_NA_PAYLOAD = 1954
NA_REAL = float(np.uint64(0x7FF8_0000_0000_0000 + _NA_PAYLOAD).view(np.float64))


@dataclass(frozen=True, eq=False)
class Labelled:
    """A vector with names, or a matrix with dimnames.

    Attributes
    ----------
    values
        The array.
    names
        A list of names, or None, for each axis.
    """

    values: np.ndarray
    names: Sequence[Sequence[str] | None]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype=dtype, copy=copy)


@dataclass(frozen=True, eq=False)
class RObject:
    """An object of an R class, as the fields from which `object_types` in R/ rebuilds it.

    Attributes
    ----------
    kind
        The class.
    fields
        Plain values, by name.
    """

    kind: str
    fields: Mapping[str, Any]

    def __getitem__(self, name: str) -> Any:
        return self.fields[name]


@dataclass(frozen=True, eq=False)
class Structure:
    """A bare value and its attributes, class included. An S4 object's value is None."""

    value: Any
    attributes: Mapping[str, Any]

    @property
    def classes(self) -> list[str]:
        given = self.attributes.get("class")
        return vector(given.value if isinstance(given, Structure) else given).tolist()


@dataclass(frozen=True, eq=False)
class RCode:
    """An argument as R's text, with the variables that it names.

    Attributes
    ----------
    text
        Such as ``binomial("probit")``.
    variables
        Their values, by name.
    home
        The namespace in which a stored function was defined.
    """

    text: str
    variables: Mapping[str, Any] = field(default_factory=dict)
    home: str | None = None


@dataclass(frozen=True)
class RFunction:
    """An argument that is a function of R.

    Attributes
    ----------
    name
        One that the specs' R knows, such as one of pcalg's tests, or ``package::name``.
    """

    name: str


@dataclass(frozen=True, eq=False)
class Recorded:
    """A user's function, as the questions that R asked it and its answers."""

    questions: Sequence[Sequence[Any]]
    answers: Sequence[Any]

    def __call__(self, *question: Any) -> Any:
        """Answer again. Numbers that the caller computed need only agree to rounding."""
        parts = [vector(part).astype(float) for part in question]
        if (found := self._exact.get(_key(parts))) is not None:
            return self.answers[found]
        for asked, answer in zip(self.questions, self.answers, strict=True):
            if len(asked) == len(parts) and all(map(_nearly_same, map(vector, asked), parts)):
                return answer
        raise LookupError(f"R never asked the user's function about {question!r}")

    def joined(self, other: "Recorded") -> "Recorded":
        """With the answers that only `other` has."""
        new = [i for key, i in other._exact.items() if key not in self._exact]
        return Recorded(
            [*self.questions, *(other.questions[i] for i in new)],
            [*self.answers, *(other.answers[i] for i in new)],
        )

    @cached_property
    def _exact(self) -> dict[tuple[bytes, ...], int]:
        return {_key(question): i for i, question in enumerate(self.questions)}


def _key(question: Sequence[Any]) -> tuple[bytes, ...]:
    return tuple(vector(part).astype(float).tobytes() for part in question)


def _nearly_same(first: np.ndarray, second: np.ndarray) -> bool:
    scale = np.abs(first).max(initial=0)
    return first.shape == second.shape and np.allclose(first, second, rtol=0, atol=1e-8 * scale)


def vector(value: Any) -> np.ndarray:
    """An R vector as an array, whatever its length and names. NULL is the empty vector."""
    if isinstance(value, Labelled):
        return value.values
    return np.empty(0, int) if value is None else np.atleast_1d(value)


def choice(value: Any, choices: Sequence[str]) -> Any:
    """What R's match.arg makes of a value: NULL or all the choices mean the first."""
    given = vector(value).tolist()
    if given in ([], list(choices)):
        return choices[0]
    begun = [one for one in choices if one.startswith(str(given[0]))]
    return begun[0] if len(given) == len(begun) == 1 else value


def is_na(values: np.ndarray) -> np.ndarray:
    """Where an array holds R's NA, as opposed to NaN."""
    if values.dtype.kind != "f":
        return np.ma.getmaskarray(values)
    bits = np.asarray(values, dtype=np.float64).view(np.uint64)
    return np.isnan(values) & (bits & np.uint64(0xFFFF_FFFF) == _NA_PAYLOAD)


def to_tree(value: Any) -> Any:
    match value:
        case np.ndarray() | complex() if np.iscomplexobj(value):
            return {TYPE: "complex", "real": vector(value).real, "imaginary": vector(value).imag}
        case None | np.ndarray():
            return value
        case np.generic():
            return value.item()
        case bool() | int() | float() | str():
            return value
        case Labelled(values, names):
            axes = [None if axis is None else _strings(axis) for axis in names]
            return {TYPE: "labelled", "values": values, "names": axes}
        case Structure(inner, attributes):
            return {TYPE: "structure", "value": to_tree(inner), "attributes": to_tree(attributes)}
        case RCode(text, variables, home):
            return {TYPE: "code", "text": text, "variables": to_tree(variables), "home": home}
        case pd.Categorical():
            codes = np.ma.masked_equal(value.codes.astype(int) + 1, 0)
            return {TYPE: "factor", "codes": codes, "levels": _strings(value.categories)}
        case pd.Series() if isinstance(value.dtype, pd.CategoricalDtype):
            return to_tree(value.array)
        case pd.Series():
            return _column_to_array(value)
        case pd.DataFrame():
            columns = [to_tree(column) for _, column in value.items()]
            return {TYPE: "data.frame", "names": _strings(value.columns), "columns": columns}
        case RObject(kind, fields):
            return {TYPE: "object", "kind": kind, "fields": to_tree(fields)}
        case RFunction(name):
            return {TYPE: "function", "name": name}
        case Recorded(questions, answers):
            return {TYPE: "recorded", "questions": to_tree(questions), "answers": to_tree(answers)}
        case Mapping():
            return {name: to_tree(item) for name, item in value.items()}
        case list() | tuple():
            return [to_tree(item) for item in value]
    raise TypeError(f"a {type(value).__name__} has no counterpart in R")


def from_tree(tree: Any) -> Any:
    match tree:
        case np.ndarray() if tree.shape == (1,) and not np.ma.is_masked(tree):
            return tree.item()
        case list():
            return [from_tree(item) for item in tree]
        case {"$type": "labelled", "values": values, "names": names}:
            axes = [None if axis is None else vector(axis).tolist() for axis in names]
            return Labelled(vector(values), axes)
        case {"$type": "factor", "codes": codes, "levels": levels}:
            zero_based = np.ma.filled(vector(codes), 0) - 1
            return pd.Categorical.from_codes(zero_based, vector(levels).tolist())
        case {"$type": "data.frame", "names": names, "columns": columns}:
            frame = pd.DataFrame(dict(enumerate(map(_column_from_tree, columns))))
            return frame.set_axis(vector(names).tolist(), axis="columns")
        case {"$type": "object", "kind": kind, "fields": fields}:
            return RObject(from_tree(kind), from_tree(fields) or {})
        case {"$type": "structure", "value": inner, "attributes": attributes}:
            return Structure(from_tree(inner), dict(from_tree(attributes)))
        case {"$type": "code", "text": text, "variables": variables, "home": home}:
            return RCode(from_tree(text), dict(from_tree(variables)), from_tree(home))
        case {"$type": "complex", "real": real, "imaginary": imaginary}:
            numbers = vector(real).astype(complex)
            numbers.imag = imaginary
            return from_tree(numbers)
        case {"$type": "function", "name": name}:
            return RFunction(from_tree(name))
        case {"$type": "recorded", "questions": questions, "answers": answers}:
            return Recorded(from_tree(questions), from_tree(answers))
        case {"$type": unknown}:
            raise ValueError(f"unknown or incomplete value of type {from_tree(unknown)!r}")
        case dict():
            return {name: from_tree(item) for name, item in tree.items()}
    return tree


def _strings(labels: Any) -> np.ndarray:
    return np.array([str(label) for label in labels], dtype=str)


def _column_to_array(column: pd.Series) -> np.ndarray:
    if column.dtype.kind == "f":
        return column.to_numpy(float)
    dtype: type = {"i": int, "u": int, "b": bool}.get(column.dtype.kind, str)
    return np.ma.masked_array([*column.to_numpy(object, na_value=dtype())], column.isna(), dtype)


def _column_from_tree(tree: Any) -> Any:
    if isinstance(tree, dict):
        return from_tree(tree)
    values = vector(tree)
    return pd.array(values.tolist()) if np.ma.is_masked(values) else np.asarray(values)
