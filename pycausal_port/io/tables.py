"""Reading a table from the files that researchers keep their data in."""

import csv
import os
import warnings
from collections.abc import Callable, Collection
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, check_choice, listing
from ..labels import as_labels
from ..options import refuse_unknown
from ..table.identifiers import MAY_BE_MEASURED, identifier_kind
from .cells import MISSING, cleaned, decimal_mark, readings
from .columns import tidy
from .delimited import read_delimited
from .durations import read_durations
from .header import HEAD_ROWS
from .indexes import index_of
from .observations import keep_observations, without_empty_rows
from .packed import DAMAGE, unpacked
from .sheet import ReadOptions, Sheet
from .stored import READERS, ROW_NAMES, read_labelled, read_parquet, read_r_table
from .workbooks import read_workbook

_Reader = Callable[[Path, ReadOptions], Sheet]
_FORMS: dict[str, _Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".tab", ".dat", ""), read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook),
    **dict.fromkeys(READERS, read_labelled),
    **dict.fromkeys((".rds", ".rda", ".rdata"), read_r_table),
    ".parquet": read_parquet,
}
_ONLY_FOR: dict[str, tuple[str, tuple[_Reader, ...]]] = {
    "sheet": ("workbooks and R's files", (read_workbook, read_r_table)),
    "header": ("text files and workbooks", (read_delimited, read_workbook)),
    "separator": ("text files", (read_delimited,)),
}
_CELLS_FOR_DECIMAL_MARK = 1000


def read_table(path: str | os.PathLike[str], **options: Any) -> pd.DataFrame:
    """Read a DataFrame from text, a workbook, or a file of SPSS, Stata, SAS, Parquet or R.

    Encodings, separators, decimal commas, titles and rows of totals are recognised. Row names, row
    numbers, identifiers and dates become the index. A warning tells of all that was left out.

    Parameters
    ----------
    path
        The file, which may be compressed.
    **options
        columns
            The columns to read, in this order. These are never taken for identifiers.
        exclude, keep
            Columns to leave out, and columns that are variables although they look like none.
        categories
            Columns that hold categories, even if they are numbers or differ only in case.
        na
            Further values that stand for a missing one, such as -999.
        decimal, separator, encoding
            Those of a text file, where it does not show them.
        header
            Whether the table begins with the columns' names, where that does not show.
        skip_rows
            Rows to leave out, counted from 1 as a spreadsheet does.
        all_rows
            Whether each row is an observation, even if it looks like a total or a description.
        sheet
            The worksheet, or the object in R's file, if several hold tables.
        value_labels
            Whether labelled codes become categories, or stay numbers.
        max_gb
            The size of the largest file to read, unpacked; 4 by default.

    Returns
    -------
    pandas.DataFrame
        A column for each variable.

    Raises
    ------
    InputError
        If something could be read in two ways. The message names the option that settles it.

    Examples
    --------
    >>> pd.DataFrame({"a": [1.5, 0.2, 4.1], "b": [3.5, 7.1, 2.2]}).to_csv("table.csv", index=False)
    >>> read_table("table.csv").shape
    (3, 2)
    """
    refuse_unknown(ReadOptions, options, "read_table")
    listed = ("columns", "exclude", "keep", "categories", "na", "skip_rows")
    options |= {name: [options[name]] for name in listed if np.isscalar(options.get(name))}
    sheet = read_sheet(Path(path), ReadOptions(**options))
    for name, kind in sheet.identifiers.items():
        if name != ROW_NAMES:
            sheet.notes.append(
                f"column {name!r} holds {kind} and is now the index; `keep` can keep it"
            )
    for note in sheet.notes:
        warnings.warn(f"{path}: {note}", stacklevel=2)
    if not sheet.identifiers:
        return sheet.frame.reset_index(drop=True)
    names = list(sheet.identifiers)
    frame = sheet.frame.drop(columns=names).set_axis(index_of(sheet.frame[names]))
    return frame.rename_axis(None) if frame.index.name == ROW_NAMES else frame


def read_sheet(path: Path, options: ReadOptions, optional: Collection[str] = ()) -> Sheet:
    """`optional` columns are read besides `options.columns`, and need not be there."""
    try:
        with unpacked(path, options.max_gb) as plain:
            sheet = _reader(plain, options)(plain, options)
        _leave_out_margin(sheet)
        sheet.decimal = options.decimal or sheet.decimal or _decimal_mark(sheet.frame, options)
        if not options.all_rows:
            keep_observations(sheet, {*MISSING, *map(str, options.na)})
        _choose_columns(sheet, options, optional)
        read_durations(sheet, options, optional)
        _clean(sheet, options)
        _find_identifiers(sheet, options, optional)
    except UnicodeError as error:
        raise InputError(
            f"{path}: this is not {getattr(error, 'encoding', 'such')} text; save it as "
            "'CSV UTF-8', or give its `encoding`, such as cp1252, cp1257 or koi8-r"
        ) from None
    except DAMAGE as error:
        raise InputError(f"{path}: it is damaged, or of another kind ({error})") from None
    except (ValueError, LookupError, csv.Error) as error:
        raise InputError(f"{path}: {str(error).strip()}") from None
    except OSError as error:
        if error.errno:  # The system's own, and no remark on what the file holds.
            raise
        raise InputError(f"{path}: {error}") from None
    return sheet


def _reader(path: Path, options: ReadOptions) -> _Reader:
    check_choice("the extension", form := path.suffix.lower(), _FORMS)
    for name, (words, readers) in _ONLY_FOR.items():
        if getattr(options, name) is not None and _FORMS[form] not in readers:
            raise InputError(f"`{name}` is for {words}")
    return _FORMS[form]


def _leave_out_margin(sheet: Sheet) -> None:
    """People work out a few figures to the right of their table, past an empty column."""
    frame = sheet.frame
    width = 1 + max((i for i, name in enumerate(frame.columns) if name != ""), default=0)
    if (margin := frame.iloc[:, width:]).empty or _has_cells(margin.iloc[:, 0]):
        return
    if 0 < 2 * margin.count().max() < len(frame):
        sheet.notes.append("left out the cells to the right of the table, which have no heading")
        sheet.frame = frame.iloc[:, :width]


def _decimal_mark(frame: pd.DataFrame, options: ReadOptions) -> str | None:
    cells: list[str] = []
    for name, column in frame.items():
        is_text = column.dtype.kind == "O" and name not in options.exclude
        if is_text and any(
            map(readings, map(cleaned, column.head(HEAD_ROWS**2).dropna().head(HEAD_ROWS)))
        ):
            texts = (cell for cell in column.unique().tolist() if isinstance(cell, str))
            cells += islice(texts, _CELLS_FOR_DECIMAL_MARK)
    return decimal_mark(map(cleaned, cells))


def _choose_columns(sheet: Sheet, options: ReadOptions, optional: Collection[str]) -> None:
    frame = sheet.frame
    kept = [i for i, name in enumerate(frame.columns) if name != "" or _has_cells(frame.iloc[:, i])]
    names = [frame.columns[i] if frame.columns[i] != "" else f"column {i + 1}" for i in kept]
    if kept and frame.columns[kept[0]] == "" and frame.iloc[:, kept[0]].dropna().is_unique:
        names[0] = ROW_NAMES
    sheet.names = names
    for option in ("columns", "exclude", "keep", "categories"):
        asked = getattr(options, option)
        if unknown := [name for name in asked if name not in names and name not in optional]:
            raise InputError(
                f"`{option}`: there is no column {listing(unknown)}, only {listing(names, 30)}"
            )
    order = {
        name: i
        for i, name in enumerate(dict.fromkeys([*options.columns, *options.keep, *optional]))
    }
    chosen = [
        (i, name)
        for i, name in zip(kept, names, strict=True)
        if name not in options.exclude and (name in order or not options.columns)
    ]
    if options.columns:
        chosen.sort(key=lambda column: order[column[1]])
    as_labels([name for _, name in chosen], len(chosen), "the header")
    sheet.frame = pd.DataFrame({name: frame.iloc[:, i] for i, name in chosen}, copy=False)


def _has_cells(column: pd.Series) -> bool:
    return any(cleaned(cell) != "" for cell in column.dropna())


def _clean(sheet: Sheet, options: ReadOptions) -> None:
    frame, words = sheet.frame, {*MISSING, *map(str, options.na)}
    for name, column in list(frame.items()):
        if pd.api.types.is_string_dtype(column.dtype):
            is_label = name in options.categories or name == ROW_NAMES
            column, notes = tidy(column, sheet.decimal, words, is_label)
            frame[name] = column
            sheet.notes += [f"column {name!r} {note}" for note in notes]
        if options.na and column.dtype.kind != "b":
            frame[name] = column = column.mask(column.isin([*options.missing_numbers, *words]))
        if not (column.iloc[:HEAD_ROWS].count() or column.count()):
            sheet.notes.append(f"column {name!r} is empty, and is left out")
            del frame[name]
    if frame.empty:
        raise InputError("there are no rows of data")
    sheet.frame = without_empty_rows(frame)


def _find_identifiers(sheet: Sheet, options: ReadOptions, roles: Collection[str]) -> None:
    frame = sheet.frame
    for name in frame:
        if name in options.categories:
            frame[name] = frame[name].astype("category")
        elif name in options.columns or name in options.keep:
            continue
        elif name == ROW_NAMES:
            sheet.identifiers[name] = ROW_NAMES
        elif (kind := identifier_kind(frame[name], sheet.names)) == MAY_BE_MEASURED:
            if name not in roles:
                sheet.notes.append(f"column {name!r} holds {kind}; `exclude` can leave it out")
        elif kind:
            sheet.identifiers[name] = kind
