"""The harness's one currency: a call, and what the reference answered."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Case:
    """A function of a reference, and arguments under that function's own names.

    `random_state` is a seed for ``set.seed`` or a whole ``.Random.seed``. A recorded case has the
    latter if the call drew from it, and None if it did not.
    """

    function: str
    arguments: Mapping[str, Any]
    random_state: int | np.ndarray | None = None
    name: str = ""


@dataclass(frozen=True, eq=False)
class Answer:
    """The spec's fields, or why there are none: an `error` raised, or a crash or hang."""

    fields: Mapping[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    error: str | None = None
    crashed: bool = False


@dataclass(frozen=True, eq=False)
class Fixture:
    """A case, the reference's answer, and the versions that gave it."""

    case: Case
    answer: Answer
    versions: Mapping[str, str]
    path: Path | None = None
