"""A digest of all that goes into a compiled function, to name its files in the cache.

It is taken from the loaded code, not from the files, which an upgrade may have replaced since.
"""

import hashlib
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np


def fingerprint(root: Any) -> str:
    """Changes with the code of `root`, or of any function, constant or record that it reaches."""
    parts = _parts(root, {})
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:12]


def _parts(value: Any, seen: dict[int, int]) -> Iterator[str]:
    if isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {value.tobytes().hex()}"
    elif isinstance(value, bool | int | float | complex | str | bytes | np.generic | None):
        yield repr(value)
    elif isinstance(value, set | frozenset):
        yield repr(sorted(map(repr, value)))
    elif isinstance(value, tuple | list | dict):
        yield f"{len(value)} {getattr(value, '_fields', '')}"
        for member in value.items() if isinstance(value, dict) else value:
            yield from _parts(member, seen)
    elif isinstance(value, CodeType):
        yield from _parts((value.co_code, value.co_names, value.co_varnames, value.co_consts), seen)
    elif id(value) in seen:
        yield f"again {seen[id(value)]}"
    else:
        seen[id(value)] = len(seen)
        yield from _parts(_ingredients(value), seen)


def _ingredients(value: Any) -> Any:
    if isinstance(value, FunctionType):
        held = [cell.cell_contents for cell in value.__closure__ or ()]
        # Arguments are not named in the code, so any record that the module knows may be one.
        records = [one for one in value.__globals__.values() if _is_record(one)]
        used = list(_used(value.__globals__, _names(value.__code__)))
        return value.__code__, value.__defaults__, held, records, used
    if _is_record(value):
        inner = [one for one in value.__annotations__.values() if _is_record(one)]
        return value.__module__, value.__name__, value._fields, value._field_defaults, inner
    if hasattr(value, "py_func"):
        return value.py_func, getattr(value, "options", None)
    return getattr(value, "__name__", None)


def _is_record(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, tuple) and hasattr(value, "_fields")


def _names(code: CodeType) -> list[str]:
    inner = (one for one in code.co_consts if isinstance(one, CodeType))
    return [*code.co_names, *(name for one in inner for name in _names(one))]


def _used(scope: dict[str, Any], names: list[str]) -> Iterator[Any]:
    """The values of these names, also behind the dot of one of this package's modules."""
    for value in (scope[name] for name in names if name in scope):
        if isinstance(value, ModuleType) and value.__name__.startswith(f"{__package__}."):
            yield from (vars(value)[name] for name in names if name in vars(value))
        else:
            yield value
