"""Which of a file's first rows holds the columns' names."""

from collections import Counter
from collections.abc import Collection
from itertools import chain, pairwise
from typing import Any, TypeAlias

from ..errors import InputError
from .cells import MISSING, cleaned, readings

Row: TypeAlias = list[Any]

HEAD_ROWS, HEAD_COLUMNS = 60, 200


def find_header(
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
        below = [row for row in below if row != rows[number - 1]]  # Joined files repeat it.
        if header or not _is_data(rows[number - 1], below):
            return number, [str(cleaned(cell)) for cell in rows[number - 1]]
    raise InputError(
        f"row {first} looks like data, and not like the columns' names; "
        "say which it is with header=True or header=False"
    )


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
