"""The method that the front door takes when none is named."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..environments.design import is_too_large
from ..table.dataset import Dataset
from .record import Method
from .registry import METHODS

# With fewer rows than this, the typical environment has no variation of its own to learn from.
_FEWEST_ROWS = 5
# A control of this many rows, and this many for each variable, shows the links by itself.
_LARGE_CONTROL, _CONTROL_PER_VARIABLE = 20, 2


def _has_replicates(data: Dataset, name: str) -> bool:
    if (role := data.role(name)) is None:
        return False
    sizes, enough = np.bincount(role.codes), _CONTROL_PER_VARIABLE * len(data.labels)
    return bool(np.median(sizes) >= _FEWEST_ROWS or sizes.max() >= max(enough, _LARGE_CONTROL))


def _is_screen(data: Dataset) -> bool:
    """Whether each experiment is for one variable, and they are too small or many for a search."""
    role = data.roles.get("perturbed")
    if role is None or max(map(len, role.names)) != 1:
        return False
    return not _has_replicates(data, "perturbed") or is_too_large(len(data.labels), len(role.names))


# The first that suits the data, and has all the options that were given.
_CHOICES: dict[str, Callable[[Dataset], bool]] = {
    "pcmci_plus": lambda data: not {"time", "subject", "day", "mask"}.isdisjoint(data.roles),
    "icp": lambda data: data.target is not None,
    "knockouts": _is_screen,
    "boss_env": lambda data: "environments" in data.roles or _has_replicates(data, "perturbed"),
    "boss": lambda data: True,
    "pc": lambda data: True,
}


def usual_method(data: Dataset, options: Mapping[str, Any]) -> Method:
    records = [METHODS[name] for name, suits in _CHOICES.items() if suits(data)]
    if data.target is not None or records[0].in_time:
        return records[0]
    # A method without roles is said to pool the rows. One with some would drop the rest unseen.
    records[1:] = [one for one in records[1:] if not one.uses or {*data.roles} <= {*one.uses}]
    if options.get("missing") == "testwise" and not data.roles:
        records.sort(key=lambda record: record.gaps != "testwise")
    return next((one for one in records if all(map(one.accepts, options))), records[0])
