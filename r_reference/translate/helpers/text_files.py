"""Helpers for text files."""

import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    import pyreadstat


def read_table(path: Any, missing: Any = ("NA",), **options: Any) -> pd.DataFrame:
    """A table in which a blank cell is missing among numbers, but empty text among text."""
    options |= {"keep_default_na": False}
    table = pd.read_csv(path, na_values=missing, **options)
    flags = dict.fromkeys(["T", "TRUE", "True", "true"], 1.0)
    flags |= dict.fromkeys(["F", "FALSE", "False", "false"], 0.0)
    for name, column in table.select_dtypes(exclude=["number", "bool"]).items():
        declared = options.get("dtype", {})
        if declared is str or name in declared:
            continue
        cells = column.dropna().astype(str).str.strip()
        cells = cells[cells != ""].str.replace(options.get("decimal", "."), ".")
        if cells.isin(flags).all():
            kind = bool if len(cells) == len(table) else float
            table[name] = cells.map(flags).astype(kind)
        else:
            with suppress(ValueError):
                table[name] = cells.astype(float)
    return table


def with_floats(table: pd.DataFrame) -> pd.DataFrame:
    """With floats for whole numbers, so that any number can be put in."""
    return table.astype(dict.fromkeys(table.select_dtypes("integer"), float))


def separator_in(path: Any) -> str:
    """The separator that a table's first line has most of."""
    with Path(path).open(errors="replace") as file:
        line = file.readline()
    found = max(",\t|;", key=line.count)
    return found if found in line else r"\s+"


def read_spss(path: Any) -> pd.DataFrame:
    """An SPSS file, with the codes for labelled values."""
    with Path(path).open("rb") as file:
        return pyreadstat.read_sav(file)[0]


def files_in(
    folder: Any, pattern: str = "", full: bool = False, deep: bool = False, key: Any = None
) -> list[str]:
    """The names in a folder that match a regular expression, without hidden ones."""
    paths = Path(folder).rglob("*") if deep else Path(folder).glob("*")
    names = [
        path.relative_to(folder).as_posix()
        for path in paths
        if re.search(pattern, path.name) and not (deep and path.is_dir())
    ]
    shown = sorted((name for name in names if "/." not in f"/{name}"), key=key)
    return [f"{folder}/{name}" for name in shown] if full else shown


def project_folder() -> Path:
    """The nearest folder, from the current one upwards, that holds a project."""
    marks = (".here", "*.Rproj", "DESCRIPTION", ".git")
    folders = [Path.cwd(), *Path.cwd().parents]
    return next((one for one in folders if any(any(one.glob(m)) for m in marks)), folders[0])
