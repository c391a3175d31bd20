"""The harness's one currency: a call, and what the reference answered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Case:
    """A function of a reference, and arguments under that function's own names.

    Attributes
    ----------
    function
        Such as ``"pc"`` or ``"corpcor::cor2pcor"``.
    arguments
        By name.
    random_state
        A seed for ``set.seed`` or a whole ``.Random.seed``. A recorded case has the latter if
        the call drew from it, and None if it did not.
    name
        Its fixture's file name, without the ending.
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
class Repaired:
    """What the reference answers once the defects that concern a case are repaired.

    `changes` has each repair that ran, under its rule's name, with the fields that it changed.
    `fields` has their last values. One that is not in the spec is evidence for a rule's `requires`.
    """

    changes: Mapping[str, Sequence[str]]
    fields: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Fixture:
    """A case, the reference's answer, and the versions that gave it.

    Attributes
    ----------
    case
        The call.
    answer
        Its `fields` and `warnings`, or its `error`.
    versions
        Those of R and the packages, by name.
    path
        Its file, if it has one.
    repaired
        What was recorded with known defects of the reference mended.
    """

    case: Case
    answer: Answer
    versions: Mapping[str, str]
    path: Path | None = None
    repaired: Repaired | None = None

    @property
    def repaired_answer(self) -> Answer:
        """The answer after the recorded repairs; the reference's own if they changed nothing."""
        if self.repaired is None or not self.repaired.fields:
            return self.answer
        return Answer({**self.answer.fields, **self.repaired.fields})
