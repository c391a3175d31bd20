"""micd's tests, and the sufficient statistics that they take."""

from typing import Any

from ...specs.micd import MICD_TESTS
from ..registry import translates
from ..site import Site
from ..types import FLOAT
from ..value import Value, joined, literal
from .ports import has_part, part_of, question


def micd_test(site: Site, name: str, statistics: Value, labels: Value | None = None) -> str:
    """Without `labels`, it is asked by position."""
    data = statistics = site.once(statistics, "statistics")
    named: dict[str, Any] = {}
    if key := {"flexCItest": "dat", "flexMItest": "datlist", "disCItwd": "dm"}.get(name):
        data = part_of(site, statistics, key)
    if name.endswith("MItest"):
        data = site.once(data.listed(), "copies")
        width = f"{data}[0].shape[1]"
    else:
        width = f"{data}.shape[1]"
    named["labels"] = labels or f"range({width})"
    if name == "gaussMItest":
        return f"cp.GaussMITest({joined([f'{data}[:-1]', f'{data}[-1]'], named)})"
    if name.endswith("MItest"):
        return f"cp.FlexMITest({joined([data], named)}, like_r=True)"
    table: Any = data
    if name == "disCItwd":
        table, named["adapt_df"] = f"{data.frame()}.astype('category')", _adapts(site, statistics)
    elif name == "flexCItest" and has_part(statistics, "datlist"):
        named["adapt_df"] = _adapts(site, part_of(site, statistics, "datlist"))
    named["missing"] = repr("testwise") if name.endswith("twd") else None
    test = "MixCITest" if name.startswith("mix") else "FlexCITest"
    return f"cp.{test}({joined([table], named)}, like_r=True)"


def _adapts(site: Site, settings: Value) -> Value | None:
    return part_of(site, settings, "adaptDF").scalar() if has_part(settings, "adaptDF") else None


@translates(*(name for name in MICD_TESTS if name != "flexCItwd"))
def one_test(
    site: Site, x: Value, y: Value, S: Value | None = None, suffStat: Value | None = None
) -> Value:
    if suffStat is None:
        raise site.refuse("without data")
    return Value(f"{micd_test(site, site.name, suffStat)}({joined(question(x, y, S))})", FLOAT)


@translates("flexCItwd")
def flex_ci_twd(
    site: Site, x: Value, y: Value, S: Value | None = None, data: Value | None = None
) -> Value:
    return one_test(site, x, y, S, data)


@translates("getSuff")
def get_suff(site: Site, X: Value, test: Value, adaptDF: Value | None = None) -> Value | str:
    name, adapts = test.constant(), adaptDF or literal(True)
    X = site.once(
        X.require("list", "dict") if "MI" in name else X.require("frame", "table", "matrix"), "data"
    )
    match name:
        case "mixCItest" | "mixMItest" | "disMItest":
            return X
        case "gaussCItest":
            return f"{{'C': {X.frame()}.corr(), 'n': len({X})}}"
        case "gaussMItest":
            return f"imputed_correlations({X})"
        case "disCItwd":
            return f"{{'dm': {X}, 'adaptDF': {adapts}}}"
        case "disCItest":
            return f"{{'dm': level_codes({X.frame()}), 'adaptDF': {adapts}}}"
        case "flexCItest":
            return f"flex_statistics({X}, {adapts})"
        case "flexMItest":
            return f"imputed_flex_statistics({X})"
    raise site.refuse(f"for the test {name}")
