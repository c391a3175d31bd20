"""Cases for micd's tests, and their sufficient statistics for searches."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..fixture import Case
from ..specs.micd import MICD_TESTS
from . import pinned_cases, random_cases
from .draw import Draw, names
from .independence import draw_question


def _table(draw: Draw, count: int, share_of_factors: float) -> pd.DataFrame:
    """Gaussian columns, some cut into levels and some rounded to a few values."""
    rows = draw.rows(60, 500)
    table = pd.DataFrame(draw.gaussian(draw.dag(count, 1.5), rows), columns=names(count))
    for name, column in table.items():
        ranks = column.rank().to_numpy() / rows
        if draw.chance(share_of_factors):
            levels = draw.choice([2, 2, 3, 4])
            cuts = (np.arange(1, levels) + draw.rng.uniform(-0.45, 0.45, levels - 1)) / levels
            declared = list("abcde"[: levels + draw.chance(0.04)])
            table[name] = pd.Categorical.from_codes(np.searchsorted(cuts, ranks), declared)
        elif draw.hard and draw.chance(0.2):
            table[name] = np.searchsorted([0.6, 0.9], ranks).astype(float)
        else:
            table[name] = (column * draw.choice([0.1, 1, 1, 30]) + draw.choice([0, 0, 5])).round(6)
    return table


def _gaps(draw: Draw, table: pd.DataFrame) -> np.ndarray:
    shares = draw.rng.choice([0, 0.05, 0.15, 0.4 if draw.hard else 0.1], table.shape[1])
    return draw.rng.random(table.shape) < shares


def _copies(draw: Draw, table: pd.DataFrame) -> list[pd.DataFrame]:
    """Each fills the same gaps from other rows, with some noise on numbers without ties."""
    gaps, copies = _gaps(draw, table), []
    for _ in range(draw.choice([2, 3, 3] if len(table) < 100 else [2, 3, 5, 8])):
        donors = table.iloc[draw.rng.permutation(len(table))].reset_index(drop=True)
        for name, column in donors.select_dtypes(float).items():
            if column.nunique() > 3:
                donors[name] = (column + draw.rng.normal(0, column.std() / 5, len(table))).round(6)
        copies.append(table.mask(gaps, donors))
    return copies


def _codes(table: pd.DataFrame) -> pd.DataFrame:
    return table.apply(lambda column: column.cat.codes)


def _correlations(table: pd.DataFrame) -> np.ndarray:
    return np.corrcoef(table.to_numpy().T)


def statistics_for(draw: Draw, test: str, count: int) -> Any:
    """A `suffStat`, as micd's getSuff makes it."""
    share = {"gau": 0.0, "dis": 1.0}.get(test[:3], draw.choice([0.2, 0.5, 0.5, 0.8]))
    table = _table(draw, count, share)
    if test == "disCItwd":
        codes = _codes(table).mask(_gaps(draw, table)).to_numpy(float)
        return {"dm": codes, "adaptDF": draw.chance(0.6)}
    if test.endswith("twd"):
        return table.mask(_gaps(draw, table))
    factors = (table.dtypes == "category").to_numpy()
    places = {"conpos": np.flatnonzero(~factors) + 1, "dispos": np.flatnonzero(factors) + 1}
    has_numbers = len(places["conpos"]) > 1
    if test == "mixCItest":
        return table
    if test == "flexCItest":
        statistics = {"dat": table, **places}
        if has_numbers:
            statistics["corlist"] = {"C": _correlations(table.loc[:, ~factors]), "n": len(table)}
        if factors.sum() > 1:
            statistics["datlist"] = {
                "dm": _codes(table.loc[:, factors]).astype(float),
                "nlev": np.array([len(one.categories) for one in table.dtypes[factors]]),
                "adaptDF": draw.chance(0.7),
            }
        return statistics
    copies = _copies(draw, table)
    if test in ("disMItest", "mixMItest"):
        return copies
    pooled = [*(_correlations(one.loc[:, ~factors]) for one in copies if has_numbers), len(table)]
    return pooled if test == "gaussMItest" else {"datlist": copies, "corlist": pooled, **places}


def _one_test(test: str, draw: Draw) -> dict[str, Any]:
    count = min(draw.variables(2, 8), 4 if draw.most_rows < 100 else 8)
    asked = draw_question(draw, count, draw.choice([1, 2, 2, 3, 6]))
    return asked | {
        "data" if test == "flexCItwd" else "suffStat": statistics_for(draw, test, count)
    }


for _test in MICD_TESTS:
    random_cases(_test, shipped=4 if _test[:3] in ("gau", "dis") else 8)(partial(_one_test, _test))


@pinned_cases
def untidy_cells() -> Iterator[Case]:
    rng, rows = Draw("untidy cells").rng, np.arange(60)
    table = pd.DataFrame(
        {
            "group": pd.Categorical.from_codes(rows // 20, list("abc")),
            "dose": np.where(rows < 20, 0, rng.integers(1, 9, 60)).astype(float),
            "sex": pd.Categorical.from_codes(rng.integers(0, 2, 60), list("fm")),
            "asked": pd.Categorical.from_codes(np.where(rows // 20 == 1, -1, rows % 2), list("ny")),
            "size": (rng.normal(size=60) + 5).round(3),
        }
    )
    asked: dict[str, Any] = {"x": 2, "y": 5, "S": 1}
    yield Case(
        "mixCItest",
        asked | {"suffStat": table.drop(columns="asked"), "y": 4},
        name="constant-in-a-cell",
    )
    yield Case("flexCItwd", {"x": 1, "y": 3, "S": 4, "data": table}, name="absent-level")
    yield Case("mixCItwd", asked | {"suffStat": table.assign(size=1.0)}, name="constant-column")
    first = table[["group", "sex", "size"]].assign(other=rng.normal(size=60).round(3))
    first, second = (
        first.assign(group=pd.Categorical.from_codes(codes, list("abc")))
        for codes in (rows // 30, np.where(rows % 15, rows // 30, 2))
    )
    asked = {"x": 3, "y": 4, "S": 1, "suffStat": [first, second]}
    yield Case("mixMItest", asked, name="cell-empty-in-a-copy")
    sizes = (table["size"] + 0.1 * table["dose"] + share * first["other"] for share in (0, 0.2))
    doses = [table[["group", "dose"]].assign(size=size) for size in sizes]
    yield Case("mixMItest", {"x": 1, "y": 2, "S": 3, "suffStat": doses}, name="constant-in-a-cell")
    many = (
        pd.DataFrame(rng.integers(0, 2, (60, 7)), columns=names(7)).astype(str).astype("category")
    )
    asked = {"x": 1, "y": 2, "S": np.arange(3, 8), "data": many.assign(v2=many["v1"])}
    yield Case("flexCItwd", asked, name="five-conditioners")
    flags = first.assign(size=pd.Categorical.from_codes(1 * (first["size"] > 5), list("ny")))
    asked = {"x": 2, "y": 3, "S": 1, "suffStat": [flags, flags.assign(group=second["group"])]}
    yield Case("disMItest", asked, name="stratum-empty-in-a-copy")
