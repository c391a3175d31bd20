"""The index of a long table. `set_index` would take longer than reading the file."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

_FIRST_ROWS = 100


def index_of(table: pd.DataFrame) -> pd.Index:
    columns = [pd.Index(column) for _, column in table.items()]
    if len(columns) == 1:
        return columns[0]
    with ThreadPoolExecutor() as pool:
        codes, levels = zip(*pool.map(_factorized, columns), strict=True)
    return pd.MultiIndex(levels, codes, names=list(table), verify_integrity=False)


def _factorized(column: pd.Index) -> tuple[np.ndarray, pd.Index]:
    """Values that count up are distinct, so they need no hashing."""
    if not (_counts_up(column[:_FIRST_ROWS].dropna()) and _counts_up(level := column.dropna())):
        return column.factorize()
    codes = np.full(len(column), -1, np.int32)
    codes[column.notna()] = np.arange(len(level), dtype=np.int32)
    return codes, level


def _counts_up(values: pd.Index) -> bool:
    """Shorter text comes first, as p9 does before p10."""
    if not isinstance(values.dtype, pd.StringDtype):
        return values.is_monotonic_increasing and values.is_unique
    is_later = np.asarray(values[1:] > values[:-1], bool)
    if is_later.all():
        return True
    lengths = values.str.len().to_numpy()
    return bool(np.where(is_later, lengths[1:] >= lengths[:-1], lengths[1:] > lengths[:-1]).all())
