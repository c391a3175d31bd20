"""Which of a file's first rows holds the columns' names."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain, pairwise
from typing import Any, TypeAlias

from ..errors import InputError
from .cells import MISSING, cleaned, readings

Row: TypeAlias = list[Any]

HEAD_ROWS, HEAD_COLUMNS = 60, 200
_NARROW = 3


def find_header(
    rows: list[Row], header: bool | None, skip_rows: Collection[int]
) -> tuple[int, list[str], list[str]]:
    """The number of the last row before the data, the columns' names, and a note on any titles.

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
    full = [number for number, cells in filled.items() if needed <= cells]
    first = next(
        (n for n, cells in filled.items() if 2 * len(cells & used) > len(used)), min(filled)
    )
    if header is False:
        return first - 1, [f"V{i + 1}" for i in range(max(times) + 1)], _titles(filled, first)
    for number in [first] if header else [*_past_remarks(rows, full, len(used))[:1], first]:
        below = [rows[later - 1] for later in filled if later > number]
        below = [row for row in below if row != rows[number - 1]]  # Joined files repeat it.
        if header or not _is_data(rows[number - 1], below):
            names = [str(cleaned(cell)) for cell in rows[number - 1]]
            return number, _uncommented(names, below), _titles(filled, number)
    raise InputError(
        f"row {first} looks like data, and not like the columns' names; "
        "say which it is with header=True or header=False"
    )


def _titles(filled: Collection[int], header: int) -> list[str]:
    above = [number for number in filled if number < header]
    return [f"left out {span(above)}: above the table"] if above else []


def span(rows: Sequence[int]) -> str:
    return f"row {rows[0]}" if len(rows) == 1 else f"rows {rows[0]} to {rows[-1]}"


def _past_remarks(rows: list[Row], full: list[int], width: int) -> list[int]:
    """A comment may fill each column too, as may the title of a narrow table. Names then follow."""
    for place, (number, following) in enumerate(pairwise(full)):
        row, after = rows[number - 1], rows[following - 1]
        is_title = width <= _NARROW and not any(cell != "" for cell in rows[number])
        if not (is_title or str(row[0]).startswith(("# ", "##"))):
            has_values = any(readings(cell) or cell in MISSING[1:] for cell in row)
            return full[place:] if any(map(readings, after)) and not has_values else full
    return full


def _uncommented(names: list[str], below: list[Row]) -> list[str]:
    """NumPy writes "#" before the header. Between spaces, that would move each name along."""
    if names[0] == "#" and below and all(len(row) < len(names) for row in below):
        return names[1:]
    return names


def _is_data(row: Row, below: list[Row]) -> bool:
    """Names stand above numbers, or count up, or at least do not come again in their columns."""
    cells = [(i, cell) for i, cell in enumerate(row[:HEAD_COLUMNS]) if cell not in MISSING]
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
