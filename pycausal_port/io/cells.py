"""From the cells of a column, as people type them, to numbers, booleans or categories."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..table.identifiers import looks_measured

# pandas' own list has "None", which is an ordinary answer or treatment.
MISSING = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "<NA>", "#N/A", "#NULL!")
NO_NUMBER_MARKS = (".", "?", "-")
_NO_NUMBER = re.compile(r"[.?-]|na|#[a-z/0]+[!?]", re.IGNORECASE)
_TRUTH = {"true": True, "false": False}
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b\ufeff]")
# Full-width characters and the typographic minus. NFKC would also turn 10² into 102.
_PLAIN = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {0x2212: "-"}
_UNIT = re.compile(r"[%$€£¥]")
# Such as "87 kg" and "5mg/dl", but neither "12A" nor "2nd".
_WITH_WORD = re.compile(r"(.*\d)(?: (?=[^\W\d_]|°)|(?=[a-zµμ°]\D)(?!st|nd|rd|th))([^\s\d]{1,10})")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:e[+-]?\d+)?|[+-]?inf(?:inity)?",
        re.IGNORECASE,
    )
    for mark, group in ((".", ","), (",", "."))
}
_MOST_NUMBERS_AMONG_WORDS = 10
# More distinct cells than this in the first rows, and none like a number, are names or dates.
_FIRST_ROWS, _MANY = 4000, 1000


def cleaned(cell: Any) -> Any:
    """Text without invisible characters and stray spaces, with accents in one form."""
    if not isinstance(cell, str):
        return cell
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())


def readings(cell: Any) -> dict[str, float]:
    """The cell's value under each decimal mark that makes it a number."""
    if not isinstance(cell, str):
        is_number = isinstance(cell, int | float | Decimal) and not isinstance(cell, bool)
        return dict.fromkeys(_NUMBER, float(cell)) if is_number else {}
    text = _UNIT.sub("", cell.translate(_PLAIN), count=1).strip()
    return {
        mark: float(re.sub(rf"[^\w{mark}+-]", "", text).replace(",", "."))
        for mark, pattern in _NUMBER.items()
        if pattern.fullmatch(text)
    }


def decimal_mark(cells: Iterable[Any]) -> str | None:
    """The mark that most cells need, if any cell can be read in one way only."""
    needed = [mark for found in map(readings, cells) if len(found) == 1 for mark in found]
    return max(_NUMBER, key=needed.count) if needed else None


def tidy(column: pd.Series, decimal: str | None, missing: Collection[str], is_label: bool) -> Any:
    """A column of mixed cells as one type. With `is_label`, text is taken as it is spelled."""
    first = column.iloc[:_FIRST_ROWS].dropna().unique().tolist()
    if len(first) > _MANY and not any(looks_measured(str(cell)) for cell in first):
        stripped = column.astype(str).str.strip().where(column.notna())
        return stripped.mask(stripped.isin(missing))
    codes, distinct = pd.factorize(column)
    cells = [None if (cell := cleaned(raw)) in missing else cell for raw in distinct.tolist()]
    present = [cell for cell in cells if cell is not None]

    def spread(values: list[Any], dtype: Any = None) -> pd.Series:
        return pd.Series([*values, None], dtype=dtype).take(codes).set_axis(column.index)

    def fault(cell: Any, problem: str) -> InputError:
        row = column.index[codes == cells.index(cell)][0]
        return InputError(f"column {column.name!r}, row {row}: {cell!r} {problem}")

    if all(str(cell).lower() in _TRUTH for cell in present):
        truths = spread([_TRUTH.get(str(cell).lower()) for cell in cells], "boolean")
        return truths if truths.hasnans else truths.astype(bool)
    found = _numbers([cell for cell in present if not _NO_NUMBER.fullmatch(str(cell))])
    counts = np.bincount(codes[codes >= 0])
    share = counts @ [bool(found.get(cell)) for cell in cells] / counts.sum()
    alike = sum(bool(values) or looks_measured(str(cell)) for cell, values in found.items())
    is_numeric = share > 0.5 or alike > min(_MOST_NUMBERS_AMONG_WORDS, 0.8 * counts.sum())
    if not is_label and found and (is_numeric or all(found.values())):
        numbers, unit = {}, _unit(next((cell for cell in found if found[cell]), ""))
        for cell, values in found.items():
            if problem := _problem(values, decimal, _unit(cell) == unit):
                raise fault(cell, problem)
            numbers[cell] = values[decimal or "."] / (100 if unit == "%" else 1)
        return spread([numbers.get(cell) for cell in cells], float)
    spellings: dict[str, Any] = {}
    commonest_first = [cells[i] for i in np.argsort(-counts, kind="stable") if cells[i] is not None]
    for cell in [] if is_label or len(cells) == len(column) else commonest_first:
        other = spellings.setdefault(str(cell).translate(_PLAIN).casefold().rstrip("."), cell)
        if other != cell:
            raise fault(
                cell,
                f"looks like another spelling of {other!r}; correct it, or list the column under "
                "`categories` if the two differ",
            )
    return spread([None if cell is None else str(cell) for cell in cells])


def _numbers(cells: list[Any]) -> dict[Any, dict[str, float]]:
    """Each cell's readings. A word after the numbers is their unit, which all must then have."""
    parts = [part for cell in cells if (part := _WITH_WORD.fullmatch(str(cell)))]
    units = Counter(part[2] for part in parts if readings(part[1]))
    for unit, count in units.most_common(1):
        if count == len(cells) or count > max(_MOST_NUMBERS_AMONG_WORDS, len(cells) / 2):
            bare = {part[0]: readings(part[1]) for part in parts if part[2] == unit}
            return {cell: bare.get(cell, {}) for cell in cells}
    return {cell: readings(cell) for cell in cells}


def _unit(cell: Any) -> str:
    return "".join(_UNIT.findall(str(cell)))


def _problem(values: dict[str, float], decimal: str | None, same_unit: bool) -> str | None:
    if not values:
        return (
            "is not a number, or not in the one unit of all the rest; correct it, or use `na` if "
            "it stands for a missing value, `skip_rows`, `categories` or `exclude`"
        )
    if decimal is None and len(set(values.values())) > 1:
        return f"may be {values['.']:g} or {values[',']:g}; name the mark with `decimal`"
    if (decimal or ".") not in values:
        return f"does not have {decimal or '.'!r} as its decimal mark, as other numbers do"
    return None if same_unit else "is not in the same unit as the numbers above it"
