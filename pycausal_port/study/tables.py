"""Reading a study's two tables, which may have been cut short, or saved again by a spreadsheet."""

import csv
import io
from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from ..errors import InputError, listing
from ..io.text import read_text, split_rows
from .batches import COUNTS, SCORES
from .design import USUAL_AXES, Setting

_RESULTS = ("data_set", *USUAL_AXES, "repeat", "method", *SCORES, *COUNTS, "error")
_ORDER = ("data_set", *Setting._fields, "repeat", "method", *SCORES, *COUNTS, "cpdag_shd", "error")
_EDGES = ("data_set", "method", "kind", "edges")
_WORDS = ("method", "error", "noise", "targets", "perturbation")


def read_results(path: Path, runs: int, methods: Collection[str]) -> pd.DataFrame:
    text = _as_written(path, read_text(path)[0], _RESULTS)
    table = _parse(path, text, _RESULTS, runs, ("method", "error"), na_values=[""])
    if unknown := sorted({*table["method"]} - {*methods}, key=str):
        raise _damaged(path, f"the design has no method {listing(unknown)}")
    own = [name for name in _ORDER if name in table]
    for name in (name for name in own if name not in _WORDS):
        if not pd.api.types.is_numeric_dtype(table[name]):
            try:
                table[name] = pd.to_numeric(table[name].str.replace(",", "."))
            except (ValueError, AttributeError):
                raise _damaged(path, f"the column {name!r} holds more than numbers") from None
    return table[[*own, *table.columns.drop(own)]]


def read_edges(path: Path, graphs: int) -> pd.DataFrame:
    text, _ = read_text(path)
    # Any part of the last cell would pass for a graph.
    if not text.endswith(("\n", "\r")):
        raise _damaged(path, "its last line is cut short")
    table = _parse(path, _as_written(path, text, _EDGES), _EDGES, graphs, _EDGES[1:])
    return table.set_index(["data_set", "method"])


def _as_written(path: Path, text: str, columns: Sequence[str]) -> str:
    """With commas between the cells, and the header first."""
    if text.startswith(",".join(columns[:2])) and text.endswith("\n") and "\n," not in text:
        return text
    rows = [row for row in split_rows(text.replace("\0", "")) if any(row)]
    rows = rows[next((i for i, row in enumerate(rows) if columns[0] in map(str.lower, row)), 0) :]
    rows[:1] = [[name.lower() for name in header] for header in rows[:1]]
    # The last cell may be empty, and some programs then leave it out.
    if rows and len(rows[-1]) < len(rows[0]) - text.endswith(("\n", "\r")):
        raise _damaged(path, "its last line is cut short")
    csv.writer(written := io.StringIO()).writerows(rows)
    return written.getvalue()


def _parse(
    path: Path,
    text: str,
    columns: Sequence[str],
    rows: int,
    words: Sequence[str],
    **options: object,
) -> pd.DataFrame:
    try:
        table = pd.read_csv(
            io.StringIO(text), dtype=dict.fromkeys(words, str), keep_default_na=False, **options
        )
    except ValueError as error:
        raise _damaged(path, str(error).strip()) from None
    if lacking := [name for name in columns if name not in table]:
        raise _damaged(path, f"it lacks the columns {listing(lacking)}")
    if len(table) != rows or table.duplicated(["data_set", "method"]).any():
        found = len(table.drop_duplicates(["data_set", "method"]))
        raise _damaged(path, f"it has {len(table):,} rows for {found:,} of the {rows:,} runs")
    return table


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is damaged: {cause}. Delete it and run the study again")
