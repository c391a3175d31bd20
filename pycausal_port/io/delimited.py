"""The table in a text file.

Only the first rows are examined. The body goes to pandas, and keeps the file's row numbers
as its index, for messages.
"""

import re
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from ..errors import InputError
from .cells import MISSING, cleaned, decimal_mark, readings
from .chunks import parse
from .header import HEAD_COLUMNS, HEAD_ROWS, Row, find_header
from .sheet import ReadOptions, Sheet
from .text import UTF_8, encoding_of, separator_of, split_rows

# No number has this mark, so pandas leaves those with any other to be read as text.
_NO_MARK = "\x01"


def read_delimited(path: Path, options: ReadOptions) -> Sheet:
    # To look through a long file for its encoding would add much to the time of parsing it.
    if options.encoding is None:
        with suppress(UnicodeDecodeError):
            return _read(path, options, UTF_8)
    return _read(path, options, options.encoding or encoding_of(path))


def _read(path: Path, options: ReadOptions, encoding: str) -> Sheet:
    skipped = options.skip_rows
    with path.open(encoding=encoding) as file:
        lines = list(islice(file, HEAD_ROWS + len(skipped)))
    if "\0" in lines[0]:
        raise InputError("this is not plain text; for UTF-16, give `encoding`: utf-16-le")
    read = (line for number, line in enumerate(lines, 1) if number not in skipped)
    separator = options.separator or separator_of("".join(read))
    rows = split_rows("".join(lines), separator)
    start, names, notes = find_header(rows, options.header, skipped)
    body = [r for n, r in enumerate(rows, 1) if n > start and n not in skipped and any(r)]
    names = _with_unnamed(names, body)
    decimal = options.decimal or decimal_mark(set(chain(*(r[:HEAD_COLUMNS] for r in body))))
    width = max([len(names), *map(len, body)]) + 1
    try:
        frame, may_span_lines = parse(
            path,
            encoding,
            lines,
            sep=separator,
            names=list(range(width)),
            skiprows=sorted({*range(start), *(number - 1 for number in skipped)}),
            decimal=decimal or ("." if separator in ", " else _NO_MARK),
            dtype={i: object for i, name in enumerate(names) if name in options.categories} or None,
            na_values=list(MISSING),
            keep_default_na=False,
            skip_blank_lines=False,
        )
    except pd.errors.ParserError as error:
        raise _in_our_words(error, separator) from None
    numbers = pd.RangeIndex(start + 1, start + 1 + len(frame) + len(skipped))
    frame.index = numbers.difference(list(skipped))[: len(frame)]
    if may_span_lines:
        _refuse_stray_quote(frame.iloc[:, : len(names)], separator)
    for extra in range(len(names), width):
        cells = frame.pop(extra)
        if cells.notna().any() and (filled := cells.dropna().map(cleaned) != "").any():
            raise _overlong(filled.idxmax(), separator)
    frame.columns = pd.Index(names)
    notes += [] if encoding in (UTF_8, options.encoding) else [f"the text is read as {encoding}"]
    return Sheet(frame, notes=notes, decimal=decimal)


def _with_unnamed(names: list[str], body: list[Row]) -> list[str]:
    """If every row has more cells than the header, they are R's row names or remarks at the end."""
    if not body or min(map(len, body)) <= len(names):
        return names
    firsts, extra = [row[0] for row in body], [cell for row in body for cell in row[len(names) :]]
    fractions = sum(bool(readings(cell)) and not cell.isdigit() for cell in firsts)
    may_name_rows = len(set(firsts)) == len(body) and 4 * fractions < 3 * len(body)
    if may_name_rows and len(extra) == len(body) and 2 * extra.count("") < len(body):
        return ["", *names]
    are_remarks = any(extra) and not any(map(readings, extra))
    return [*names, *[""] * (len(body[0]) - len(names))] if are_remarks else names


def _refuse_stray_quote(frame: pd.DataFrame, separator: str) -> None:
    """A cell with several lines is a comment, unless those lines are rows like the others."""
    width, texts = frame.shape[1], frame.select_dtypes(exclude=["number", "bool"])
    numbers = width - texts.shape[1]
    for _, column in texts.items():
        cells = column.astype(str)
        for row, cell in cells[cells.str.contains("\n", regex=False, na=False)].items():
            breaks, pieces = cell.strip().count("\n"), re.split(f"[\n{separator}]", cell)
            is_even = cell.count(separator) >= max(breaks * (width - 1), 2)
            if breaks and is_even and 2 * sum(map(bool, map(readings, pieces))) >= breaks * numbers:
                raise _unclosed(row)


def _in_our_words(error: Exception, separator: str) -> Exception:
    if found := re.search(r"EOF inside string starting at row (\d+)", str(error)):
        return _unclosed(int(found[1]) + 1)
    if found := re.search(r"fields in line (\d+)", str(error)):
        return _overlong(found[1], separator)
    return error


def _unclosed(row: object) -> InputError:
    return InputError(f"row {row} opens a quote that it does not close; remove it, or close it")


def _overlong(row: object, separator: str) -> InputError:
    return InputError(
        f"row {row} has more cells than the header; text that holds {separator!r} must be in "
        "quotes, or name another `separator`"
    )
