"""What the translations of pcalg's and ICP's functions share."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...ordinary import snake_case
from ...port import COSMETIC
from ..site import Site
from ..types import VECTORS
from ..value import Value, literal

_RENAMED = {"NAdelete": "na_delete", "DAG": "dag", "V": "labels", "Cmethod": "c_method"}
_CHOICES = {
    "skel.method": ("stable", "original", "stable.fast"),
    "u2pd": ("relaxed", "rand", "retry"),
    "errDist": ("normal", "cauchy", "t4", "mix", "mixt3", "mixN100"),
}


def keywords(
    site: Site, options: Mapping[str, Value | None], known: Sequence[str]
) -> dict[str, Any]:
    """R's options under our names. One that is not `known` keeps the call in R."""
    found = {}
    for given, value in options.items():
        fitting = [name for name in (*known, *COSMETIC) if name.startswith(given)]
        name = given if given in fitting else fitting[0] if len(fitting) == 1 else None
        if name is None:
            raise site.refuse(f"with the argument {given}")
        if value is not None and name not in COSMETIC and value.code not in ("None", "np.inf"):
            found[_RENAMED.get(name, snake_case(name))] = _plain(name, value)
    return found


def _plain(name: str, value: Value) -> Any:
    if name in _CHOICES and isinstance(start := value.literal, str):
        return repr(
            min((one for one in _CHOICES[name] if one.startswith(start)), key=len, default=start)
        )
    if name in ("fixedGaps", "fixedEdges"):
        return value.matrix() if not value.type.optional else value
    if name in ("labels", "V", "phase", "rules"):
        return (value if name == "rules" else value.cast("str")).listed()
    return value.scalar() if value.form in VECTORS and value.seen.shapes == {(1,)} else value


def part_of(site: Site, statistics: Value, name: str) -> Value:
    """An item of a `suffStat`."""
    if statistics.items is not None and name in statistics.keys:
        return statistics.items[statistics.keys.index(name)]
    return site.call("[[", statistics.require("dict"), literal(name))


def has_part(statistics: Value, name: str) -> bool:
    return name in dict(statistics.type.fields)


def question(x: Value, y: Value, given: Value | None) -> list[Value]:
    """A test's variables, by position."""
    others = given.array().zero_based() if given and given.form != "null" else Value("[]")
    return [x.scalar().zero_based(), y.scalar().zero_based(), others]
