"""CSV in which no text becomes a formula when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

# Apostrophes already in front count too, so that the guard can be taken off again.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")


def guarded(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def csv_lines(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(guarded, row) for row in rows)
    return text.getvalue()
