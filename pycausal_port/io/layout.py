"""Where the table lies in a text file or a worksheet: its separator, header and columns.

Only the first rows are examined. The body goes to pandas whole, and keeps the file's row numbers
as its index, for messages.
"""

import csv
from collections import Counter
from collections.abc import Collection, Iterable
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..errors import InputError, listing
from .cells import MISSING, cleaned, decimal_mark, readings

Row: TypeAlias = list[Any]

# In order of preference, since a comma may also be a decimal mark.
_SEPARATORS = ("\t", ";", ",", "|")
_HEAD_ROWS, _HEAD_COLUMNS = 60, 200
_CHUNK_CELLS, _LEAST_CHUNK_ROWS = 2**18, 1000
# A sheet this many times smaller than another is notes or a codebook.
_MINOR_SHEET = 4


def read_text(
    path: Path,
    encoding: str,
    decimal: str | None,
    header: bool | None,
    skip_rows: Collection[int],
    labels: Collection[str],
) -> tuple[pd.DataFrame, str | None]:
    """The table, and its decimal mark if that is known. Columns in `labels` stay text."""
    with path.open(encoding=encoding) as file:
        lines = list(islice(file, _HEAD_ROWS + len(skip_rows)))
        separator = _separator(lines)
        rows = _split(lines, separator)
        start, names = _find_header(rows, header, skip_rows)
        body = [row for number, row in enumerate(rows, 1) if number > start]
        widths = [len(row) for row in body if any(row)]
        if widths and min(widths) == len(names) + 1 and any(row[-1] for row in body if row):
            names = ["", *names]  # R's write.table has no name for the row names.
        decimal = decimal or decimal_mark(chain(*(row[:_HEAD_COLUMNS] for row in body)))
        width = max([len(names), *widths]) + 1
        blocks = iter(partial(file.read, _CHUNK_CELLS), "")
        most_rows = len(lines) + 1 + sum(block.count("\n") for block in blocks)
        file.seek(0)
        chunks = pd.read_csv(
            file,
            sep=separator,
            names=list(range(width)),
            skiprows=[*range(start), *(number - 1 for number in skip_rows)],
            decimal=decimal or ("," if separator == ";" else "."),
            dtype={i: object for i, name in enumerate(names) if name in labels},
            na_values=list(MISSING),
            keep_default_na=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            chunksize=max(_CHUNK_CELLS // width, _LEAST_CHUNK_ROWS),
        )
        frame = _gathered(chunks, most_rows)
    numbers = np.arange(start + 1, start + 1 + len(frame) + len(skip_rows))
    frame.index = pd.Index(numbers[~np.isin(numbers, list(skip_rows))][: len(frame)])
    beyond = frame.iloc[:, len(names) :].dropna(how="all").map(cleaned, na_action="ignore")
    if (overlong := (beyond.notna() & (beyond != "")).any(axis=1)).any():
        raise InputError(
            f"row {overlong.idxmax()} has more cells than the header; "
            f"text that holds {separator!r} must be in quotes"
        )
    return _named(frame, names), decimal


def read_workbook(
    path: Path, sheet: str | None, header: bool | None, skip_rows: Collection[int]
) -> pd.DataFrame:
    with pd.ExcelFile(path) as book:
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"there is no sheet {sheet!r}, only {listing(book.sheet_names)}")
        chosen = list(map(str, book.sheet_names)) if sheet is None else [sheet]
        grids = pd.read_excel(
            book, chosen, header=None, dtype=object, na_values=[""], keep_default_na=False
        )
    sizes = {name: grid.count().sum() for name, grid in grids.items()}
    tables = [name for name, size in sizes.items() if size * _MINOR_SHEET > max(sizes.values())]
    if len(tables) > 1:
        raise InputError(f"the sheets {listing(tables)} all hold tables; choose one with `sheet`")
    grid = grids[(tables or chosen)[0]]
    grid.index += 1
    head = grid.head(_HEAD_ROWS + len(skip_rows))
    rows = [[cleaned(cell) for cell in row] for row in head.where(head.notna(), "").to_numpy()]
    start, names = _find_header(rows, header, skip_rows)
    body = grid.iloc[start:].drop(index=list(skip_rows), errors="ignore")
    return _named(body.infer_objects(), names)


def _gathered(chunks: Iterable[pd.DataFrame], most_rows: int) -> pd.DataFrame:
    """Copy each chunk into place. pandas would keep them all, and so hold the table twice."""
    columns: dict[Any, np.ndarray] = {}
    done = 0
    for chunk in chunks:
        for name, column in chunk.items():
            piece = column.to_numpy()
            if not done:
                columns[name] = np.empty(most_rows, piece.dtype)
            elif (before := columns[name].dtype) != piece.dtype:
                are_numbers = before.kind in "iuf" and piece.dtype.kind in "iuf"
                columns[name] = columns[name].astype(float if are_numbers else object, copy=False)
            columns[name][done : done + len(piece)] = piece
        done += len(chunk)
    return pd.DataFrame({name: column[:done] for name, column in columns.items()}, copy=False)


def _split(lines: list[str], separator: str) -> list[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in reader]


def _separator(lines: list[str]) -> str:
    """The one that cuts the most rows into the same number of cells; failing all, a space."""

    def even_rows(separator: str) -> int:
        widths = Counter(len(row) for row in _split(lines, separator) if len(row) > 1)
        return max(widths.values(), default=0)

    scores = {separator: even_rows(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return best if 2 * scores[best] >= even_rows(" ") else " "


def _find_header(
    rows: list[Row], header: bool | None, skip_rows: Collection[int]
) -> tuple[int, list[str]]:
    """The number of the last row before the data, and the columns' names.

    The header is the first row to fill every column, but for that of the row names. Failing that,
    it is the first to fill most of them. Titles and export details above it fill few.
    """
    filled = {
        number: cells
        for number, row in enumerate(rows, 1)
        if number not in skip_rows and (cells := {i for i, cell in enumerate(row) if cell != ""})
    }
    if len(filled) < 2:
        raise InputError("there are no rows of data")
    times = Counter(chain(*filled.values()))
    used = {column for column, count in times.items() if count > 1} or set(times)
    needed = used - {min(used)} if len(used) > 2 else used
    full = [number for number, cells in filled.items() if needed <= cells][:1]
    first = next(
        (n for n, cells in filled.items() if 2 * len(cells & used) > len(used)), min(filled)
    )
    if header is False:
        return first - 1, [f"V{i + 1}" for i in range(max(times) + 1)]
    for number in [first] if header else [*full, first]:
        below = [rows[later - 1] for later in filled if later > number]
        if header or not _is_data(rows[number - 1], below):
            return number, [str(cleaned(cell)) for cell in rows[number - 1]]
    raise InputError(
        f"row {first} looks like data, and not like the columns' names; "
        "say which it is with header=True or header=False"
    )


def _is_data(row: Row, below: list[Row]) -> bool:
    """Names stand above numbers, or count up, or at least do not come again in their columns."""
    cells = [(i, cell) for i, cell in enumerate(row[:_HEAD_COLUMNS]) if cell not in MISSING]
    numbers, repeats = [], 0
    for i, cell in cells:
        column = [other[i] for other in below if len(other) > i and other[i] not in MISSING]
        repeats += cell in column
        if values := readings(cell):
            numbers.append(min(values.values()))
        elif cell not in column and 2 * sum(bool(readings(one)) for one in column) > len(column):
            return False
    counts_up = len(numbers) > 1 and all(b - a == 1 for a, b in pairwise(numbers))
    return 2 * repeats > len(cells) or (bool(numbers) and not counts_up)


def _named(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    for extra in frame.columns[len(names) :]:
        del frame[extra]
    frame.columns = pd.Index(names)
    return frame
