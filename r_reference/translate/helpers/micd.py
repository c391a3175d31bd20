"""The sufficient statistics of micd's tests, laid out as its getSuff does."""

from typing import Any

import numpy as np
import pandas as pd


def level_codes(table: pd.DataFrame) -> pd.DataFrame:
    """Each column's level, counted from 0."""
    return table.apply(lambda x: x.cat.codes if x.dtype == "category" else x - 1).astype(float)


def column_sorts(table: pd.DataFrame) -> dict[str, Any]:
    """Where the numbers and the factors are, counted from 1."""
    factors = (table.dtypes == "category").to_numpy()
    return {"conpos": np.flatnonzero(~factors) + 1, "dispos": np.flatnonzero(factors) + 1}


def flex_statistics(table: pd.DataFrame, adapt_df: bool) -> dict[str, Any]:
    """The table, with what the tests of its numbers alone and its factors alone take."""
    numbers, factors = table.select_dtypes(exclude="category"), table.select_dtypes("category")
    levels = np.array([len(column.cat.categories) for _, column in factors.items()])
    discrete = {"dm": level_codes(factors), "nlev": levels, "adaptDF": adapt_df}
    return {
        "dat": table,
        "corlist": {"C": numbers.corr(), "n": len(table)} if numbers.shape[1] > 1 else None,
        "datlist": discrete if factors.shape[1] > 1 else None,
        **column_sorts(table),
    }


def imputed_correlations(copies: Any) -> Any:
    """Each completed copy's correlations between numbers, and lastly the number of rows."""
    tables = list(copies.values() if isinstance(copies, dict) else copies)
    found = [*(one.select_dtypes(exclude="category").corr() for one in tables), len(tables[0])]
    return dict(zip([*copies, ""], found, strict=True)) if isinstance(copies, dict) else found


def imputed_flex_statistics(copies: Any) -> dict[str, Any]:
    """The completed copies, with what the test of their numbers alone takes."""
    sorts = column_sorts(next(iter(copies.values() if isinstance(copies, dict) else copies)))
    correlations = imputed_correlations(copies) if len(sorts["conpos"]) > 1 else None
    return {"datlist": copies, "corlist": correlations, **sorts}
