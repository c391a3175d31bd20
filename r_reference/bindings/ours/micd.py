"""micd's tests, called by themselves or handed to a search."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...errors import Unsupported
from ...expression import Expression
from ...fixture import Answer, Case
from ...port import OUTCOME, Arguments
from ...specs.micd import MICD_TESTS
from ...values import vector
from . import convert, cp, port
from .rules import refusal, repaired

_ANY_FIELD = ("value", "graph", "sepsets", "p_max", "n_edge_tests", "max_ord", OUTCOME)


def _items(statistics: Any) -> list[Any]:
    return list(statistics.values() if isinstance(statistics, dict) else statistics)


def _tables(name: str, statistics: Any) -> list[pd.DataFrame]:
    """The one table in a `suffStat`, or its completed copies, or their correlations."""
    if part := {"flexCItest": "dat", "flexMItest": "datlist", "disCItwd": "dm"}.get(name):
        statistics = statistics[part]
    found = _items(statistics) if name.endswith("MItest") else [statistics]
    tables = [
        pd.DataFrame(convert.table(one)) for one in found[: -1 if name == "gaussMItest" else None]
    ]
    return [one.astype("category") for one in tables] if name == "disCItwd" else tables


def micd_test(name: str, statistics: Any, labels: Sequence[Any]) -> Expression:
    tables = _tables(name, statistics)
    if name == "gaussMItest":
        n = vector(_items(statistics)[-1]).item()
        return cp.GaussMITest([one.to_numpy() for one in tables], n, labels=labels)
    if name.endswith("MItest"):
        return cp.FlexMITest(tables, labels=labels, like_r=True)
    options: dict[str, Any] = {"missing": "testwise"} if name.endswith("twd") else {}
    if name in ("flexCItest", "disCItwd"):
        settings = statistics if name == "disCItwd" else statistics.get("datlist") or {}
        options |= {} if settings.get("adaptDF", True) else {"adapt_df": False}
        declared = [len(one.categories) for one in tables[0].dtypes if one == "category"]
        if name == "flexCItest" and settings and vector(settings["nlev"]).tolist() != declared:
            raise Unsupported("nlev other than the factors' levels")
    test = cp.MixCITest if name.startswith("mix") else cp.FlexCITest
    return test(tables[0], labels=labels, **options, like_r=True)


def _tables_of(case: Case) -> list[pd.DataFrame]:
    """The data of a call that uses one of micd's tests, as far as the call reads it."""
    arguments = case.arguments
    name = getattr(arguments.get("indepTest"), "name", case.function)
    if name not in MICD_TESTS or name == "gaussMItest":
        return []
    tables = _tables(name, arguments.get("suffStat", arguments.get("data")))
    if "x" not in arguments:
        return tables
    asked = np.concatenate([vector(arguments.get(key)) for key in "xyS"]).astype(int) - 1
    return [table.iloc[:, asked] for table in tables]


def _count_categories(case: Case) -> int:
    return sum(int((table.dtypes == "category").sum()) for table in _tables_of(case)[:1])


def _may_lack_levels(case: Case, theirs: Answer) -> bool:
    if _count_categories(case) < 2:
        return False
    table = _tables_of(case)[0].select_dtypes("category")
    return bool((table.dropna().nunique() < [len(one.categories) for one in table.dtypes]).any())


def _may_be_degenerate(case: Case, theirs: Answer) -> bool:
    """Numbers without ties are constant or dependent only where there are next to no rows."""
    return _count_categories(case) > 0 and any(
        len(table.dropna()) <= table.shape[1] or column.dropna().duplicated().any()
        for table in _tables_of(case)
        for _, column in table.select_dtypes(exclude="category").items()
    )


MICD_DIFFERENCES = [
    repaired(
        "micd-absent-levels",
        "micd's G² tests stop, or drop rows, when a level does not occur in the complete rows.",
        "We count the levels that occur, and have no answer if x or y has only one.",
        _ANY_FIELD,
        _may_lack_levels,
    ),
    repaired(
        "micd-degenerate-cell",
        "micd's mixed tests stop, or give what rounding leaves of a zero determinant, when numbers "
        "are constant or dependent within a combination of categories.",
        "A constant number takes its variance in all rows there, and dependent ones their "
        "covariance in all rows.",
        _ANY_FIELD,
        _may_be_degenerate,
    ),
    repaired(
        "g2-five-conditioners",
        "micd's G² tests are pcalg's, which, given five variables or more, condition on x itself.",
        "We condition on the given variables.",
        _ANY_FIELD,
        lambda case, theirs: _count_categories(case) >= 7,
    ),
]
_FOR_ONE_TEST = [
    *(replace(rule, fields={"value", OUTCOME}) for rule in MICD_DIFFERENCES),
    refusal(
        "micd-constant-column",
        "micd's tests accept a constant column, and find it independent of everything or stop.",
        "We refuse it and name the column.",
        "is constant",
        lambda case: any((table.nunique() < 2).any() for table in _tables_of(case)),
    ),
]


def one_test(arguments: Arguments) -> Expression:
    name = arguments.case.function
    statistics = arguments["data" if name == "flexCItwd" else "suffStat"]
    labels = convert.labels_of(_tables(name, statistics)[0])
    x, y = (convert.variable(arguments[key], labels) for key in "xy")
    return micd_test(name, statistics, labels)(x, y, convert.variables(arguments.get("S"), labels))


for _name in MICD_TESTS:
    port.binds(_name, known=_FOR_ONE_TEST)(one_test)
