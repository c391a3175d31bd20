"""Comparing answers that have no spec: part by part, with a tolerance that follows the data.

A path names a part as R would: ``qr$rank``, ``tables[[2]]$Df``.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .compare import ABSENT, Comparison, Difference, close, p_value
from .ordinary import ordinary, spelling
from .values import vector

RELATIVE = 1e-7
_CLOSE, _PROBABILITY = close(RELATIVE), p_value(RELATIVE)
# What rounding leaves of a zero, as parts of the data's largest value. Anything smaller is real.
_LEAST_RESIDUE, _MOST_RESIDUE = 1e-20, 4e-15
# Beside huge numbers, a slope or a correlation is as small as a residue. So a residue must also be
# this far below 1, the smallest column, and that column's ratio to the largest.
_BELOW_EVERY_UNIT = 1e-4
# A sum of squares that should be zero adds up at most this many squared residues.
_MOST_TERMS = 1e4
# Larger floats are often whole by chance.
_MOST_COUNTED = 1e12
_SQUARES_NAME = re.compile(
    r"(^|[$._ ])(deviance|dispersion|sq|squares?|r?ss[er]?|mse|var|variance|sigma2)$", re.IGNORECASE
)
_P_VALUE_NAME = re.compile(r"(^|[$._])(p[._ -]?val(ue)?s?|p|padj|p.adj|Pr\(.*)$", re.IGNORECASE)
_STEP = re.compile(r"\$([^$\[]+)|\[\[(\d+)\]\]")


def part_at(fields: Mapping[str, Any], path: str) -> Any:
    """The part that a path names. A lone table's columns count as fields; `value` is the whole."""
    if path in fields:
        return fields[path]
    field = top_field(path, fields)
    if field not in fields:
        if path == "value":
            return {name: part for name, part in fields.items() if name != "next_draw"}
        return _step(fields["value"], path)
    part, rest = fields[field], path.removeprefix(field)
    if _STEP.sub("", rest):
        raise KeyError(path)
    for name, position in _STEP.findall(rest):
        part = _step(part, name or int(position))
    return part


def _step(whole: Any, key: str | int) -> Any:
    if isinstance(key, int) and key > 0 and isinstance(whole, list | dict):
        return list(whole.values() if isinstance(whole, dict) else whole)[key - 1]
    if isinstance(key, str) and isinstance(whole, dict | pd.DataFrame | pd.Series):
        return whole[key]
    raise KeyError(key)


def top_field(path: str, fields: Collection[str]) -> str:
    return path if path in fields else re.split(r"\$|\[\[", path)[0]


def paired(
    expected: Mapping[str, Any], given: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Both sides' fields under the same names: R's, and the paths that the port gives."""
    theirs, ours = dict(expected), {}
    for name, value in _spread(given, expected).items():
        name = _own_name(name, expected)
        try:
            theirs[name] = part_at(expected, name)
        except LookupError:
            continue
        ours[name] = value
    return theirs, ours


def _spread(given: Mapping[str, Any], expected: Mapping[str, Any]) -> Mapping[str, Any]:
    """A dict given as `value` stands for a list's fields, all of which it must then have."""
    if "value" in expected or not isinstance(whole := given.get("value"), Mapping):
        return given
    return {**given, "value": {_own_name(name, expected): part for name, part in whole.items()}}


def _own_name(name: Any, names: Collection[str]) -> str:
    """R's spelling of a name, if only one fits."""
    alike = [one for one in names if spelling(one) == spelling(name)]
    return alike[0] if len(alike) == 1 else str(name)


def paths_in(fields: Mapping[str, Any], above: str = "") -> Iterator[str]:
    """The path of every part of an answer."""
    for step, value in fields.items():
        yield above + step
        whole = ordinary(value)
        parts = _parts(whole, whole, True) or ()
        yield from paths_in({name: part for name, part, _ in parts}, above + step)


def has_data(fields: Mapping[str, Any]) -> bool:
    """Whether an answer holds anything but NULL, NA and zero."""
    return any(
        (np.nan_to_num(leaf) != 0).any() if leaf.dtype.kind == "f" else leaf.size
        for leaf in _leaves(dict(fields))
    )


def _leaves(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, dict | pd.DataFrame):
        value = [item for _, item in value.items()]
    if isinstance(value, list):
        for item in value:
            yield from _leaves(item)
    elif hasattr(value, "variables"):
        yield from _leaves(value.variables)
    elif value is not None:
        yield _array(value)


def _array(value: Any) -> np.ndarray:
    """Numbers as floats with NaN for gaps, anything else as objects with None for them."""
    if isinstance(getattr(value, "dtype", None), pd.CategoricalDtype):
        value = np.array([None if pd.isna(one) else str(one) for one in value], object)
    values = np.atleast_1d(value.toarray() if hasattr(value, "toarray") else value)
    if values.dtype.kind == "c":
        return np.stack([values.real, values.imag], axis=-1)
    if values.dtype.kind in "fiub":
        return np.ma.filled(values.astype(float), np.nan)
    if values.dtype.kind == "M":
        values = np.array(pd.to_datetime(values.ravel()), object).reshape(values.shape)
    cells = np.where(pd.isna(values), np.array(None), values.astype(object))
    is_number = all(isinstance(cell, int | float | np.number | None) for cell in cells.flat)
    return cells.astype(float) if is_number else cells


@dataclass(frozen=True)
class _Comparer:
    arguments: Mapping[str, Any]
    chosen: Mapping[str, Comparison]
    with_text: bool = True

    def walk(self, path: str, expected: Any, actual: Any) -> Iterator[Difference]:
        whole = self.chosen.get(_own_name(path, self.chosen))
        if whole is not None and whole.in_any_order:
            if not whole.agrees(expected, actual):
                yield Difference(path, expected, actual)
        elif (parts := _parts(expected, actual, self.with_text)) is not None:
            for step, theirs, ours in parts:
                yield from self.walk(path + step, theirs, ours)
        elif not self._agrees(path, expected, actual):
            yield Difference(path, expected, actual)

    def _agrees(self, path: str, expected: Any, actual: Any) -> bool:
        if actual is ABSENT or expected is ABSENT:
            return actual is expected or expected is None
        if isinstance(expected, dict | list):
            return not expected and (actual is None or np.size(actual) == 0)
        if (arrays := _arrays(expected, actual)) is None:
            return False
        return bool(self.agreeing(path, *arrays).all())

    def agreeing(self, path: str, expected: np.ndarray, actual: np.ndarray) -> np.ndarray:
        """Entry by entry."""
        if expected.dtype.kind != "f" or actual.dtype.kind != "f":
            return (expected == actual) | (not self.with_text)
        same = (expected == actual) | (np.isnan(expected) & np.isnan(actual))
        finite = np.isfinite(expected) & np.isfinite(actual)
        if not same.all() and finite.any():
            near = self._near(path, expected[finite], actual[finite])
            same[finite] = near
        return same

    def _near(self, path: str, expected: np.ndarray, actual: np.ndarray) -> np.ndarray:
        wholes = [path[: end.start()] for end in re.finditer(r"\$|\[\[|$", path)]
        if around := self.chosen.keys() & {_own_name(one, self.chosen) for one in wholes}:
            return self.chosen[max(around, key=len)].same_numbers(expected, actual)
        is_count = (expected % 1 == 0) & (actual % 1 == 0) & (np.abs(expected) < _MOST_COUNTED)
        return np.where(is_count, expected == actual, self._rounded(path, expected, actual))

    def _rounded(self, path: str, expected: np.ndarray, actual: np.ndarray) -> np.ndarray:
        is_share = bool(((expected >= 0) & (expected <= 1)).all())
        if is_share and _P_VALUE_NAME.search(path):
            return _PROBABILITY.same_numbers(expected, actual)
        # Nothing cancels among positive numbers, so a small one is a tail and not a residue.
        is_square = bool(_SQUARES_NAME.search(path))
        is_tail = is_share and expected.size > 1 and expected.all() and not is_square
        near = (_PROBABILITY if is_tail else _CLOSE).same_numbers(expected, actual)
        if near.all():
            return near
        least, most = self._residues()
        size, larger = np.abs(expected), np.maximum(np.abs(expected), np.abs(actual))
        if is_square:
            near = near | (larger <= most**2 * _MOST_TERMS)
        is_residue, is_small = (expected <= 0) | (size >= least), larger <= most
        return near | (is_residue & is_small & (not is_tail or is_small.all()))

    def _residues(self) -> tuple[float, float]:
        """The least and the most that rounding can leave of a zero."""
        leaves = _leaves(ordinary(dict(self.arguments)))
        data = [leaf for leaf in leaves if leaf.dtype.kind == "f" and leaf.size > 2]
        sizes = [np.where(np.isfinite(leaf), np.abs(leaf), 0).max(axis=0) for leaf in data]
        scales = [float(one) for size in sizes for one in np.ravel(size)]
        high = max(scales, default=0)
        # A column that is itself a residue, as in a fitted object, is no unit.
        low = min((one for one in scales if one > _MOST_RESIDUE * min(high, 1)), default=0)
        unit = min(1, low, low / high) if high else 0
        return _LEAST_RESIDUE * high, min(_MOST_RESIDUE * high, _BELOW_EVERY_UNIT * unit)


def _parts(expected: Any, actual: Any, by_name: bool) -> list[tuple[str, Any, Any]] | None:
    """The pairs of items or columns, if both sides have such parts."""
    if isinstance(expected, pd.DataFrame) and not isinstance(actual, Mapping):
        return _columns(expected, actual)
    if isinstance(expected, dict | pd.DataFrame) and len(expected.keys()):
        actual = actual._asdict() if hasattr(actual, "_asdict") else actual
        if not isinstance(actual, Mapping | pd.DataFrame | pd.Series):
            return None
        ours = {_own_name(name, list(expected)): part for name, part in actual.items()}
        if not by_name and len(ours) == len(expected.keys()):
            ours = dict(zip(expected, ours.values(), strict=True))
        return [(f"${name}", part, ours.get(name, ABSENT)) for name, part in expected.items()]
    is_sequence = isinstance(actual, list | tuple) or getattr(actual, "ndim", 0) > 0
    if isinstance(expected, list) and expected and is_sequence and len(actual) == len(expected):
        return [(f"[[{n}]]", *pair) for n, pair in enumerate(zip(expected, actual, strict=True), 1)]
    return None


def _columns(expected: pd.DataFrame, actual: Any) -> list[tuple[str, Any, Any]] | None:
    try:
        table = pd.DataFrame(_aligned(expected, actual))
    except (TypeError, ValueError):
        return None
    if table.shape[::-1] == expected.shape and np.ndim(actual) == 1:
        table = table.T
    if table.shape != expected.shape or not table.size:
        return None
    return [
        (f"${name}" if isinstance(name, str) else f"[[{n + 1}]]", column, table.iloc[:, n].array)
        for n, (name, column) in enumerate(expected.items())
    ]


def _aligned(expected: Any, actual: Any) -> Any:
    """Where both sides have the same labels, they say what belongs together; else the order."""
    if isinstance(expected, pd.Series) and isinstance(actual, Mapping):
        actual = pd.Series(actual)
    if type(actual) is type(expected) and isinstance(expected, pd.Series | pd.DataFrame):
        for axis, (theirs, ours) in enumerate(zip(expected.axes, actual.axes, strict=True)):
            is_labelled = theirs.inferred_type == "string" and theirs.is_unique and ours.is_unique
            if is_labelled and set(theirs) == set(ours):
                actual = actual.reindex(theirs, axis=axis)
    return actual


def _arrays(expected: Any, actual: Any) -> tuple[np.ndarray, np.ndarray] | None:
    """Both as arrays of one shape. Axes of length one do not count."""
    actual = _aligned(expected, actual)
    if isinstance(expected, pd.Categorical) and not isinstance(actual, Mapping | None):
        actual = pd.Categorical(np.ravel(actual))
    if np.iscomplexobj(expected) != np.iscomplexobj(actual):
        expected, actual = np.add(expected, 0j), np.add(actual, 0j)
    try:
        theirs, ours = (_array(vector(None) if one is None else one) for one in (expected, actual))
    except (TypeError, ValueError):
        return None
    if actual is None and theirs.size == 1:
        ours = np.array([np.nan])
    if theirs.size == ours.size == 0 or theirs.squeeze().shape == ours.squeeze().shape:
        return theirs, ours.reshape(theirs.shape)
    return None


def differences(
    expected: Mapping[str, Any],
    actual: Mapping[str, Any],
    arguments: Mapping[str, Any],
    chosen: Mapping[str, Comparison],
    with_text: bool = True,
) -> list[Difference]:
    """The innermost parts that differ. `chosen` has the comparisons of some paths."""
    comparer, found = _Comparer(arguments, chosen, with_text), []
    for name, value in expected.items():
        theirs, ours = ordinary(value), ordinary(actual.get(name, ABSENT))
        try:
            found += list(comparer.walk(name, theirs, ours))
        except (TypeError, ValueError):
            # The port gave something that is not an array of any kind.
            found.append(Difference(name, theirs, ours))
    return found


def first_entry(
    difference: Difference, arguments: Mapping[str, Any], chosen: Mapping[str, Comparison]
) -> tuple[str, tuple[str, ...]]:
    """Where a part first differs, in words, and any usual cause that fits."""
    path, expected, actual = difference
    if isinstance(actual, str) and actual == ABSENT:
        return "The port's answer lacks it.", ()
    try:
        arrays = None if isinstance(expected, dict | list) else _arrays(expected, actual)
    except (TypeError, ValueError):
        arrays = None
    if arrays is None:
        return f"The reference has {_kind(expected)} and the port {_kind(actual)}.", ()
    theirs, ours = arrays
    wrong = np.argwhere(~_Comparer(arguments, chosen).agreeing(path, theirs, ours))
    if not len(wrong):
        return "Its items differ.", ()
    at = tuple(wrong[0].tolist())
    where = f"At {[i + 1 for i in at]} the" if theirs.size > 1 else "The"
    first, second = (f"{a[at]:.12g}" if a.dtype.kind == "f" else repr(a[at]) for a in arrays)
    count = f" {len(wrong)} of {theirs.size} entries differ." if theirs.size > 1 else ""
    return f"{where} reference has {first} and the port {second}.{count}", _causes(theirs, ours, at)


def _kind(value: Any) -> str:
    size = getattr(value, "shape", None) or (isinstance(value, Collection) and len(value))
    return f"a {type(value).__name__}" + (f" of size {size}" if size else "")


def _causes(theirs: np.ndarray, ours: np.ndarray, at: tuple[int, ...]) -> tuple[str, ...]:
    if theirs.dtype.kind != "f" or ours.dtype.kind != "f":
        return ()
    signs = {
        "NaN in place of a number": np.isnan(ours[at]),
        "a transposed matrix": _CLOSE.agrees(theirs, ours.T),
        "another order": _CLOSE.agrees(np.sort(theirs, None), np.sort(ours, None)),
        "another sign": _CLOSE.agrees(np.abs(theirs), np.abs(ours)),
        "shifted indices (R counts from 1)": np.array_equal(theirs, ours + 1),
        "rounding, or where an iteration stops": close(1e-4, of_largest=1e-6).agrees(theirs, ours),
    }
    return tuple(cause for cause, fits in signs.items() if fits)[:1]
