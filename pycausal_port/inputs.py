"""Names for the kinds of input that public functions take.

They are text, so that pandas is not imported for them.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar

from .labels import Label

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike


Matrix: TypeAlias = "pd.DataFrame | ArrayLike"
Table: TypeAlias = "Matrix | Mapping[Any, ArrayLike]"
TableOrTest: TypeAlias = "Table | Callable[..., float]"
Tables: TypeAlias = "Table | Sequence[Table] | Mapping[Any, Table]"
Variables: TypeAlias = Label | Iterable[Label]
# The name of a column, or a value for each row.
PerRow: TypeAlias = "Label | ArrayLike | Iterable[Any]"
# One number for all variables, or one for each: by label, or in order.
PerVariable: TypeAlias = "ArrayLike | Mapping[Any, float]"
Pairs: TypeAlias = "Iterable[Sequence[Label]] | Matrix"
Tiers: TypeAlias = Iterable[Variables] | Mapping[Any, float]
# (cause, effect) or (cause, effect, lag).
Links: TypeAlias = Iterable[Sequence[Label]]
LinkAssumptions: TypeAlias = Mapping[Any, Mapping[tuple[Any, int], str]]
_Value = TypeVar("_Value")
OneOrMore: TypeAlias = _Value | Iterable[_Value]


class GraphOrResult(Protocol):
    """A `Graph`, or a result that has one."""

    @property
    def graph(self) -> Any: ...
