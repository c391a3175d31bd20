"""Intervention targets, as families of sets and row by row."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from ..data import is_frame
from ..errors import InputError
from ..labels import Labels, positions
from ..simulate.targets import Targets

Family: TypeAlias = list[tuple[int, ...]]


def as_family(targets: Any, labels: Labels, name: str = "targets") -> Family:
    """Each item is a label, a collection of labels, or missing for no intervention."""
    if targets is None:
        return [()]
    if isinstance(targets, str) or not isinstance(targets, Iterable):
        raise InputError(f"{name} must be a list with one item per intervention, not {targets!r}")
    return [tuple(sorted(set(positions(labels, _present(item), name)))) for item in targets]


def row_targets(
    targets: Any, target_index: Any, labels: Labels, rows: int
) -> tuple[Family, np.ndarray]:
    """The distinct targets that occur, and each row's position among them."""
    if targets is None and target_index is None:
        return [()], np.zeros(rows, np.int64)
    if isinstance(targets, Targets) and target_index is None:
        targets, target_index = targets.targets, targets.target_index
    if target_index is None:
        targets, target_index = _tabulate(targets, labels)
    family, index = as_family(targets, labels), np.asarray(target_index)
    if index.shape != (rows,):
        raise InputError(f"targets: {index.size} rows have a target, but the data has {rows} rows")
    if index.dtype.kind not in "iuf" or not np.isin(index, np.arange(len(family))).all():
        raise InputError(f"target_index must hold positions in targets, 0 to {len(family) - 1}")
    used, index = np.unique(index.astype(np.int64), return_inverse=True)
    distinct: dict[tuple[int, ...], int] = {}
    codes = np.array([distinct.setdefault(family[one], len(distinct)) for one in used])
    return list(distinct), codes[index]


def refuse_reordered(targets: Any, data: Any) -> None:
    """Targets go by position, which is wrong for a Series or table whose rows were sorted anew."""
    if is_frame(data) and hasattr(targets, "iloc") and not targets.index.equals(data.index):
        same_rows = len(targets) == len(data) and set(targets.index) == set(data.index)
        if same_rows:
            raise InputError(
                "targets has the index of data in another order; pass targets.loc[data.index], "
                "or an array to go by position"
            )


def membership(family: Family, count: int) -> np.ndarray:
    """True at [variable, target] if the target holds the variable."""
    members = np.zeros((count, len(family)), bool)
    for number, target in enumerate(family):
        members[list(target), number] = True
    return members


def groups_of(family: Family, count: int) -> np.ndarray:
    """Numbers that two variables share if every target holds both or neither."""
    numbers: dict[bytes, int] = {}
    found = [numbers.setdefault(row.tobytes(), len(numbers)) for row in membership(family, count)]
    return np.array(found, np.int64)


def _tabulate(targets: Any, labels: Labels) -> tuple[list[Any], list[int]]:
    if is_frame(targets) or (isinstance(targets, np.ndarray) and targets.ndim == 2):
        columns, table = list(getattr(targets, "columns", labels)), np.asarray(targets)
        if table.dtype != bool or table.shape[1] != len(columns):
            raise InputError("a table of targets must hold booleans, with a column per variable")
        targets = [tuple(columns[i] for i in row.nonzero()[0]) for row in table]
    if isinstance(targets, str) or not isinstance(targets, Iterable):
        raise InputError(f"targets must give each row's intervention targets, not {targets!r}")
    codes: dict[Any, int] = {}
    index = [codes.setdefault(_hashable(item), len(codes)) for item in targets]
    return list(codes), index


def _hashable(item: Any) -> Any:
    return tuple(item) if isinstance(item, list | set | np.ndarray) else _present(item)


def _present(item: Any) -> Any:
    """None for each way of writing a missing value, pandas' NA included."""
    is_nan = isinstance(item, float | np.floating) and item != item
    return None if is_nan or type(item).__name__ == "NAType" else item
