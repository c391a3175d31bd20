"""The cells of a time series that its user wants tests to leave out."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from ..data import is_frame, refuse_shuffled_index
from ..errors import InputError
from ..labels import Label, position, positions
from .dataset import Role


def read_mask(frame: pd.DataFrame, mask: Any, taken: Collection[Label]) -> Role:
    """Each row's masked series, from a column's name, a flag per row, or a flag per cell."""
    labels = frame.columns.tolist()
    if isinstance(mask, str):
        mask = frame.iloc[:, position(labels, mask, "`mask`")]
    refuse_shuffled_index(frame, mask=mask)
    flags = _flags(mask)
    if is_frame(mask):
        labels = [labels[i] for i in positions(labels, mask.columns.tolist(), "`mask`")]
    elif flags.ndim == 1:
        flags = np.broadcast_to(flags[:, None], (len(flags), len(labels)))
    elif flags.shape[1:] != (len(labels),):
        labels = [label for label in labels if label not in taken]
    if flags.shape != (len(frame), len(labels)):
        raise InputError(
            f"`mask` must have a flag for each of the {len(frame):,} rows, or for each cell, but "
            f"its shape is {np.shape(mask)}"
        )
    patterns = Role.of(np.array([row.tobytes() for row in flags], object))
    return patterns.renamed(
        lambda row: tuple(label for label, flag in zip(labels, row, strict=True) if flag)
    )


def _flags(mask: Any) -> np.ndarray:
    try:
        values = np.asarray(mask, float)
    except (TypeError, ValueError):
        values = np.array(np.nan)
    if not np.isin(values, (0, 1)).all():
        raise InputError(
            "`mask` must hold true or 1 for what to leave out, and otherwise false or 0"
        )
    return values == 1
