"""A table as methods, tests and scores receive it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from ..data import Interpreted, Table
from ..errors import InputError, listing
from ..labels import Label, Labels, position
from .cells import NUMBERS, NUMERIC, ORDERED, TIMES, Cells, ChosenRows
from .few_values import have_few_values

if TYPE_CHECKING:
    import pandas as pd

VariableKind: TypeAlias = Literal["number", "ordinal", "category"]
Derived = TypeVar("Derived")
UNPERTURBED = "(none)"


class Variable(NamedTuple):
    """Booleans are categories, and the only ones that also serve as numbers."""

    label: Label
    kind: VariableKind
    is_numeric: bool
    holds_times: bool


class Timing(NamedTuple):
    """What a user says of the rows of a time series. `pcmci` describes the fields."""

    time: Any = None
    subject: Any = None
    day: Any = None
    mask: Any = None
    step: Any = None
    time_format: str | None = None
    drop_repeats: bool = False

    @property
    def is_given(self) -> bool:
        return any(field is not None and field is not False for field in self)


class Role(NamedTuple):
    """What a column that is no variable says of each row: ``names[codes[row]]``.

    The names are distinct, and in the order of their first rows.
    """

    codes: np.ndarray
    names: tuple[Any, ...]

    @classmethod
    def of(cls, items: np.ndarray) -> Role:
        import pandas as pd

        codes, names = pd.factorize(items)
        return cls(codes, tuple(names.tolist()))

    def take(self, rows: np.ndarray) -> Role:
        import pandas as pd

        codes, used = pd.factorize(self.codes[rows])
        return Role(codes, tuple(self.names[code] for code in used.tolist()))

    def renamed(self, rename: Callable[[Any], Any]) -> Role:
        """Names that become the same are merged."""
        found: dict[Any, int] = {}
        codes = [found.setdefault(rename(name), len(found)) for name in self.names]
        return Role(np.array(codes, np.intp)[self.codes], tuple(found))

    def where(self, chosen: Callable[[Any], bool]) -> np.ndarray:
        """True for the rows whose name is chosen."""
        return np.array([chosen(name) for name in self.names], bool)[self.codes]

    def pairs_with(self, other: Role) -> Iterable[tuple[Any, Any]]:
        """The pairs of names, one from each role, that some row has."""
        if other.codes is self.codes:
            return zip(self.names, other.names, strict=True)
        pairs = np.unique(self.codes * len(other.names) + other.codes).tolist()
        return [
            (self.names[own], other.names[theirs])
            for own, theirs in (divmod(pair, len(other.names)) for pair in pairs)
        ]

    def numbers(self) -> np.ndarray:
        return np.array(self.names)[self.codes]

    def by_row(self) -> np.ndarray:
        return np.fromiter(self.names, object, len(self.names))[self.codes]


@dataclass(frozen=True, eq=False)
class Dataset(Interpreted):
    """Variables, and what is known about their rows.

    `roles` may have "environments", and "perturbed", whose names are tuples of variables. `target`
    is the one variable whose causes are asked for. `notes` say what was left out of the table.
    Only a simulation has `as_targets`: its unperturbed first rows, with each variable as it is
    seen when it is the target.

    A time series is in order, subject by subject, and `spacing` says how. Its roles may be
    "subject", "day", "time", whose names are steps, "mask", whose names are tuples of series, and
    "past_only", which is true for the rows that only serve as the past of others.
    """

    cells: Cells
    roles: Mapping[str, Role] = field(default_factory=dict)
    target: Label | None = None
    notes: tuple[str, ...] = ()
    as_targets: np.ndarray | None = None
    spacing: str = ""

    @classmethod
    def of(cls, data: Any, labels: Any = None) -> Dataset:
        """Every column as a variable. `interpret` also finds those that are not."""
        return data if isinstance(data, Dataset) else cls(Cells.of(data, labels))

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def labels(self) -> Labels:
        return self.cells.labels

    @property
    def frame(self) -> pd.DataFrame:
        return self.cells.frame

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(
            Variable(label, _kind(storage), storage in NUMERIC, storage in TIMES)
            for label, storage in zip(self.labels, self.cells.storage, strict=True)
        )

    @property
    def kinds(self) -> set[VariableKind]:
        return set(map(_kind, set(self.cells.storage)))

    @property
    def not_numeric(self) -> list[Label]:
        if self.cells.is_numeric:
            return []
        return [variable.label for variable in self.variables if not variable.is_numeric]

    @cached_property
    def few_valued(self) -> np.ndarray:
        """True for each numeric variable of equally spaced codes that are few, or like counts."""
        numeric = np.array([storage in NUMERIC for storage in self.cells.storage], bool)
        return numeric & have_few_values(self.cells.values)

    @cached_property
    def coarse(self) -> np.ndarray:
        """True for each variable with few values in an order: those above, ordinals and pairs."""
        ordered = [
            kind == "ordinal" or (kind == "category" and self.count_levels(label) <= 2)
            for label, kind, *_ in self.variables
        ]
        return self.few_valued | np.array(ordered, bool)

    def numbers(self) -> Table:
        if text := self.not_numeric:
            raise InputError(f"data: column {listing(text)} does not hold numbers")
        return self.coded()

    def coded(self) -> Table:
        """Numbers, the codes of categories in their order, and NaN for the gaps."""
        return Table(self.cells.values, self.labels)

    def split_target(self) -> tuple[Any, pd.Series]:
        """The other variables, in which those that are no numbers are factors, and the target."""
        import pandas as pd

        if self.kinds != {"number"}:
            others = (one for one in self.variables if one.label != self.target)
            factors = {one.label: "category" for one in others if one.kind != "number"}
            X = self.frame.drop(columns=[self.target]).astype(factors).infer_objects()
            return X, self.frame[self.target]
        values, place = self.cells.values, position(self.labels, self.target)
        labels = self.labels[:place] + self.labels[place + 1 :]
        X = Dataset.of(np.delete(values, place, axis=1), labels)
        return X, pd.Series(values[:, place], name=self.target)

    def given_to(self, build: Callable[..., Any], usage: str, /, *more: Any, **options: Any) -> Any:
        """Call a user's function with a copy of the table, which it is then free to change."""
        import inspect

        try:
            inspect.signature(build).bind(None, *more, **options)
        except TypeError as error:
            raise InputError(f"{usage}: {error}") from None
        return build(self.frame.copy(), *more, **options)

    def count_levels(self, label: Label) -> int:
        """How many categories of a variable occur."""
        codes = self.cells.values[:, position(self.labels, label)]
        return int(np.count_nonzero(np.bincount(codes[~np.isnan(codes)].astype(np.intp))))

    def role(self, name: str) -> Role | None:
        """Without environments, the rows with the same perturbed variables are one."""
        if name == "environments" and name not in self.roles and "perturbed" in self.roles:
            return self.roles["perturbed"].renamed(
                lambda variables: " + ".join(map(str, variables)) or UNPERTURBED
            )
        return self.roles.get(name)

    def with_only(self, roles: Collection[str]) -> Dataset:
        kept = {name: role for name, role in self.roles.items() if name in roles}
        return self if len(kept) == len(self.roles) else replace(self, roles=kept)

    def take(self, rows: np.ndarray) -> Dataset:
        roles = {name: role.take(rows) for name, role in self.roles.items()}
        return Dataset(ChosenRows(self.cells, rows), roles, self.target, self.notes)

    def derived(self, derive: Callable[[Dataset], Derived]) -> Derived:
        """``derive(self)``, which all the methods that run on this data set then share."""
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        return self._derived[derive]

    @cached_property
    def _derived(self) -> dict[Any, Any]:
        return {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker derives what it needs."""
        return Dataset, (self.cells, self.roles, self.target, self.notes, self.as_targets)


def _kind(storage: str) -> VariableKind:
    return "number" if storage in NUMBERS else "ordinal" if storage == ORDERED else "category"
