"""From the cells of a column, as people type them, to numbers, booleans or categories."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pandas as pd

from ..errors import InputError
from ..table.identifiers import looks_measured
from .cells import NO_NUMBER, PLAIN, UNIT, cleaned, readings
from .chunks import THREADS

_TRUTH = {"true": True, "false": False}
# Beside those words, as when the exports of two programs are stacked.
_ANY_TRUTH = _TRUTH | {"1": True, "0": False, "1.0": True, "0.0": False}
# Such as "87 kg" and "5mg/dl", but neither "12A" nor "2nd".
_WITH_WORD = re.compile(r"(.*\d)(?: (?=[^\W\d_]|°)|(?=[a-zµμ°]\D)(?!st|nd|rd|th))([^\s\d]{1,10})")
# An accountant's negative numbers. A school's mark "2-" is none.
_OWED = re.compile(r"\((.+)\)|(.*[.,]\d+)-")
_MOST_NUMBERS_AMONG_WORDS, _CODE_LENGTH = 10, 2
# More distinct cells than this in the first rows, and none like a number, are names or dates,
# which need no tidying.
_FIRST_ROWS, _MANY = 2000, 500
_PIECE = 2**17


class _CellError(Exception):
    """A cell, and what is wrong with it."""


def tidy(
    column: pd.Series, decimal: str | None, missing: Collection[str], is_label: bool
) -> tuple[pd.Series, list[str]]:
    """A column of mixed cells as one type, and notes on it. `is_label` keeps text as it is."""
    first = column.iloc[:_FIRST_ROWS].dropna().unique().tolist()
    if len(first) > _MANY and not any(looks_measured(str(cell)) for cell in first):
        return column, []
    sizes = _sizes(column)
    cells = {raw: None if (cell := cleaned(raw)) in missing else cell for raw in sizes}
    counts: Counter[Any] = Counter()
    for raw, cell in cells.items():
        counts[cell] += sizes[raw]
    del counts[None]

    def spread(values: Mapping[Any, Any], dtype: Any = None) -> pd.Series:
        if dtype is None and all(values.get(cell) == raw for raw, cell in cells.items()):
            return column.astype(pd.Series([""]).dtype)
        codes, distinct = pd.factorize(column)
        found = pd.Series(
            [*(values.get(cells[raw]) for raw in distinct.tolist()), None], dtype=dtype
        )
        return found.take(codes).set_axis(column.index)

    spelt = {str(cell).lower() for cell in counts}
    if spelt <= _ANY_TRUTH.keys() and (not spelt or spelt & _TRUTH.keys()):
        truths = spread({cell: _ANY_TRUTH[str(cell).lower()] for cell in counts}, "boolean")
        return truths if truths.hasnans else truths.astype(bool), []
    try:
        if is_label:
            return spread({cell: str(cell) for cell in counts}), []
        if (numbers := _as_numbers(counts, decimal)) is not None:
            return spread(numbers[0], float), numbers[1]
        words, notes = _as_words(counts)
        return spread(words), notes
    except _CellError as error:
        cell, problem = error.args
        row = column.isin([raw for raw in cells if cells[raw] == cell]).idxmax()
        raise InputError(f"column {column.name!r}, row {row}: {cell!r} {problem}") from None


def _sizes(column: pd.Series) -> Counter[Any]:
    pieces = (column.iloc[start : start + _PIECE] for start in range(0, len(column), _PIECE))
    sizes: Counter[Any] = Counter()
    with ThreadPoolExecutor(THREADS) as pool:
        for found in pool.map(lambda piece: piece.value_counts(sort=False), pieces):
            sizes.update(found.to_dict())
    return sizes


def _as_numbers(
    counts: Counter[Any], decimal: str | None
) -> tuple[dict[Any, float], list[str]] | None:
    found, notes = _readings([cell for cell in counts if not NO_NUMBER.fullmatch(str(cell))])
    share = sum(counts[cell] for cell, values in found.items() if values) / counts.total()
    alike = sum(bool(values) or looks_measured(str(cell)) for cell, values in found.items())
    is_numeric = share > 0.5 or alike > min(_MOST_NUMBERS_AMONG_WORDS, 0.8 * counts.total())
    if not found or not (is_numeric or all(found.values())):
        return None
    numbers, unit = {}, _unit(next((cell for cell in found if found[cell]), ""))
    for cell, values in found.items():
        if problem := _problem(values, decimal, _unit(cell) == unit):
            raise _CellError(cell, problem)
        numbers[cell] = values[decimal or "."] / (100 if unit == "%" else 1)
    return numbers, notes


def _readings(cells: list[Any]) -> tuple[dict[Any, dict[str, float]], list[str]]:
    """Those of each cell, where the other cells may show what its marks mean."""
    found = {cell: readings(cell) for cell in cells}
    others = [str(cell) for cell, values in found.items() if not values]
    parts = [part for cell in others if (part := _WITH_WORD.fullmatch(cell))]
    for unit, count in Counter(part[2] for part in parts if readings(part[1])).most_common(1):
        if count == len(cells) or count > max(_MOST_NUMBERS_AMONG_WORDS, len(cells) / 2):
            bare = {part[0]: readings(part[1]) for part in parts if part[2] == unit}
            return {cell: bare.get(cell, {}) for cell in cells}, [f"holds numbers in {unit}"]
    owed = {
        cell: values
        for cell in others
        if (part := _OWED.fullmatch(cell)) and (values := readings(f"-{part[1] or part[2]}"))
    }
    least = min((value for values in found.values() for value in values.values()), default=-1)
    if owed and least >= 0:
        return found | owed, [f"has numbers such as {next(iter(owed))}, which count as negative"]
    return found, []


def _as_words(counts: Counter[Any]) -> tuple[dict[Any, str], list[str]]:
    """Spellings that differ in case become the commonest. Codes such as Aa and aa may differ."""
    words, notes, spellings = {}, list[str](), dict[str, str]()
    are_codes = all(len(str(cell)) <= _CODE_LENGTH for cell in counts)
    are_names = len(counts) == counts.total()
    for cell, _ in counts.most_common():
        word = str(cell)
        usual = (
            word
            if are_names
            else spellings.setdefault(word.translate(PLAIN).casefold().rstrip("."), word)
        )
        if usual != word and are_codes:
            raise _CellError(
                cell,
                f"looks like another spelling of {usual!r}; correct it, or list the column under "
                "`categories` if the two differ",
            )
        if usual != word and not notes:
            notes = [f"has spellings such as {word!r} for {usual!r}; `categories` keeps them apart"]
        words[cell] = usual
    return words, notes


def _unit(cell: Any) -> str:
    return "".join(UNIT.findall(str(cell)))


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
