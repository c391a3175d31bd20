"""One cell as people type it: its text, and the numbers that it may stand for."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

# pandas' own list has "None", which is an ordinary answer or treatment.
MISSING = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "<NA>", "#N/A", "#NULL!")
# Missing only among numbers. Stata writes .a to .z for its kinds of missing value.
NO_NUMBER = re.compile(r"[?-]|\.[a-z]?|na|#[a-z/0]+[!?]", re.IGNORECASE)
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b\ufeff]")
# Full-width characters and the typographic minus. NFKC would also turn 10² into 102.
PLAIN = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {0x2212: "-"}
UNIT = re.compile(r"[%$€£¥]")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:e[+-]?\d+)?|[+-]?inf(?:inity)?",
        re.IGNORECASE,
    )
    for mark, group in ((".", ","), (",", "."))
}
_GROUPING = {mark: re.compile(rf"[^\w{mark}+-]") for mark in _NUMBER}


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
    text = UNIT.sub("", cell if cell.isascii() else cell.translate(PLAIN), count=1).strip()
    return {
        mark: float(_GROUPING[mark].sub("", text).replace(",", "."))
        for mark, pattern in _NUMBER.items()
        if pattern.fullmatch(text)
    }


def decimal_mark(cells: Iterable[Any]) -> str | None:
    """The mark that most cells need, if any cell can be read in one way only."""
    needed = [mark for found in map(readings, cells) if len(found) == 1 for mark in found]
    return max(_NUMBER, key=needed.count) if needed else None
