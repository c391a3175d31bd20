"""The table in a workbook of Excel's or OpenDocument's."""

import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any, TypeAlias
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ..errors import InputError, listing
from .cells import cleaned
from .header import HEAD_ROWS, find_header
from .packed import check_size
from .sheet import ReadOptions, Sheet

# The first and last cell, each as row and column from 0.
Range: TypeAlias = tuple[tuple[int, int], tuple[int, int]]

# A sheet this many times smaller than another is notes or a codebook.
_MINOR_SHEET = 4
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read_workbook(path: Path, options: ReadOptions) -> Sheet:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_size(sum(member.file_size for member in archive.infolist()), options.max_gb)
    is_open_document = path.suffix.lower() == ".ods"
    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = [
                book.get_sheet_by_name(name, load_merged_cells=not is_open_document)
                for name in _candidates(book, options.sheet)
            ]
            is_named = len(book.sheet_names) > 1 and options.sheet is None
        sheet, grid = _fullest(sheets)
        merged = [*_spans(path, sheet.name)] if is_open_document else sheet.merged_cell_ranges
    except (CalamineError, ElementTree.ParseError) as error:
        raise InputError(f"this workbook cannot be read: {error}") from None
    # Only downwards, or a title across the table would pass for its header.
    for (top, left), (bottom, _) in merged:
        if left < grid.shape[1]:
            cells = grid.iloc[top : bottom + 1, left]
            grid.iloc[top : bottom + 1, left] = cells.ffill().to_numpy()
    grid.index += 1
    head = grid.head(HEAD_ROWS + len(options.skip_rows))
    rows = [[cleaned(cell) for cell in row] for row in head.where(head.notna(), "").to_numpy()]
    start, names, notes = find_header(rows, options.header, options.skip_rows)
    body = grid.iloc[start:, : len(names)].drop(index=list(options.skip_rows), errors="ignore")
    notes += [f"the sheet {sheet.name!r} is read"] * is_named
    return Sheet(body.infer_objects().set_axis(names, axis=1), notes=notes)


def _candidates(book: CalamineWorkbook, asked: str | None) -> list[str]:
    if asked is not None:
        if asked not in book.sheet_names:
            raise InputError(f"there is no sheet {asked!r}, only {listing(book.sheet_names)}")
        return [asked]
    shown = [
        one.name
        for one in book.sheets_metadata
        if one.visible == SheetVisibleEnum.Visible and one.typ == SheetTypeEnum.WorkSheet
    ]
    if not shown:
        raise InputError(f"{listing(book.sheet_names)} are hidden; name one with `sheet`")
    return shown


def _fullest(sheets: list[CalamineSheet]) -> tuple[CalamineSheet, pd.DataFrame]:
    rows = (sheet.to_python(skip_empty_area=False) for sheet in sheets)
    grids = [pd.DataFrame([[*map(_cell, row)] for row in one], dtype=object) for one in rows]
    sizes = [grid.count().sum() for grid in grids]
    full = [i for i, size in enumerate(sizes) if size * _MINOR_SHEET > max(sizes)] or [0]
    if len(full) > 1:
        names = listing(sheets[i].name for i in full)
        raise InputError(f"the sheets {names} all hold tables; choose one with `sheet`")
    return sheets[full[0]], grids[full[0]]


def _cell(value: Any) -> Any:
    """A workbook has one type for all numbers, and one for days with and without a time."""
    if type(value) is float:
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    if type(value) is date:
        return datetime.combine(value, time())
    if type(value) is time:
        return value.isoformat()
    if type(value) is timedelta:
        minutes, seconds = divmod(abs(value).total_seconds(), 60)
        sign = "-" * (value.days < 0)
        return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".removesuffix(
            ".000000"
        )
    return np.nan if value == "" else value


def _spans(path: Path, name: str) -> Iterator[Range]:
    """The merged cells of an OpenDocument sheet, which the library does not give."""
    is_chosen, top = False, 0
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as content:
        for event, node in ElementTree.iterparse(content, ["start", "end"]):
            if (event, node.tag) == ("start", f"{_TABLE}table"):
                is_chosen = node.get(f"{_TABLE}name") == name
            elif (event, node.tag) == ("end", f"{_TABLE}table-row"):
                left = 0
                for cell in node if is_chosen else ():
                    if (rows := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                        yield (top, left), (top + rows - 1, left)
                    left += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                top += is_chosen * int(node.get(f"{_TABLE}number-rows-repeated", 1))
                node.clear()
