"""What the readers of tables take, and what they give."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ..errors import InputError, check_choice, check_count, check_number
from ..options import checked
from .cells import readings
from .packed import MOST_GB


@checked
@dataclass(frozen=True)
class ReadOptions:
    """`read_table`'s options, which that describes."""

    columns: Sequence[str] = ()
    exclude: Collection[str] = ()
    keep: Collection[str] = ()
    categories: Collection[str] = ()
    na: Collection[Any] = ()
    decimal: str | None = None
    separator: str | None = None
    header: bool | None = None
    skip_rows: Collection[int] = ()
    all_rows: bool = False
    sheet: str | None = None
    encoding: str | None = None
    value_labels: bool = True
    max_gb: float = MOST_GB

    def __post_init__(self) -> None:
        check_number("max_gb", self.max_gb, 0)
        for row in self.skip_rows:
            check_count("skip_rows", row, 1)
        if self.decimal is not None:
            check_choice("decimal", self.decimal, (".", ","))
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\n\r'):
            raise InputError(f"separator must be one character, not {self.separator!r}")

    @property
    def missing_numbers(self) -> list[float]:
        return [number for code in self.na for number in readings(code).values()]


@dataclass
class Sheet:
    """A file's table, indexed by the file's row numbers, and what a reader should know about it.

    `identifiers` says what each column holds that is no variable, unless it was asked for by name.
    `decimal` is the decimal mark, if that is known.
    """

    frame: pd.DataFrame
    names: list[Any] = field(default_factory=list)
    identifiers: dict[Any, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    decimal: str | None = None
