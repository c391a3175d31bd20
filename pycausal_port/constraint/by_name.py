"""Running a search on the columns in the order of their names, which then break its ties."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..labels import name_order
from ..table.dataset import Dataset
from .knowledge import as_pairs, with_labels
from .results import SkeletonResult


def in_name_order(
    search: Callable[..., SkeletonResult], data: Dataset, **options: Any
) -> SkeletonResult:
    """The search's result, with its variables back in the table's order."""
    labels = data.labels
    names = [labels[place] for place in name_order(labels)]
    if tuple(names) == labels:
        return search(data, **options)
    # A matrix goes by position.
    for name in options.keys() & {"fixed_gaps", "fixed_edges"}:
        options[name] = as_pairs(options[name], labels, name)
    if (forbidden := options.get("forbidden")) is not None:
        options["forbidden"] = with_labels(forbidden, labels)
    found = search(replace(data, cells=data.cells.only(names)), **options)
    if set(found.graph.labels) != set(labels):  # A user's test may have labels of its own.
        return found
    index = {label: place for place, label in enumerate(found.graph.labels)}
    return found.reordered(np.array([index[label] for label in labels]))
