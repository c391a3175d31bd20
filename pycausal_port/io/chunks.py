"""Running pandas' parser on a long file, a chunk at a time.

Given the whole file, pandas would hold the table twice and the file beside it.
"""

import csv
import io
import os
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .text import UTF_8

THREADS = min(os.cpu_count() or 1, 4)
# Each thread holds several times its chunk, and each chunk costs a millisecond of Python.
_LEAST_BYTES, _MOST_BYTES, _LEAST_ROWS, _CHUNKS = 2**20, 3 * 2**20, 1000, 16 * THREADS


def parse(path: Path, encoding: str, head: list[str], **how: Any) -> tuple[pd.DataFrame, bool]:
    """The table, and whether a cell may span lines. `head` is the file's first lines.

    `how` is for `read_csv`, with `sep`, `names` and a list of `skiprows`.
    """
    line = sum(map(len, head)) / len(head)
    size = path.stat().st_size
    rows = max(int(np.clip(size / _CHUNKS, _LEAST_BYTES, _MOST_BYTES) / line), _LEAST_ROWS)
    expected_rows, how["low_memory"] = int(1.25 * size / line), False
    # All rows to skip must be in the first chunk.
    can_cut = encoding in (UTF_8, "utf-8") and max(how["skiprows"], default=0) < min(
        len(head), rows // 2
    )
    if can_cut and len(cuts := _cuts(path, int(rows * line))) > 2:
        # A cut may fall inside quotes. Only a parser that starts at the top can tell, and only
        # that one knows the number of a faulty row.
        with suppress(pd.errors.ParserError, csv.Error):
            return _on_threads(path, cuts, head, how, expected_rows)
    with path.open(encoding=encoding) as file:
        chunks = pd.read_csv(file, chunksize=rows, skipinitialspace=True, **how)
        return _gathered(chunks, expected_rows), True


def _cuts(path: Path, step: int) -> list[int]:
    """Where lines begin, about `step` bytes apart, and the file's end."""
    cuts, size = [0], path.stat().st_size
    with path.open("rb") as file:
        while file.seek(cuts[-1] + step) < size:
            if not file.readline(step).endswith(b"\n") or file.tell() == size:
                break
            cuts.append(file.tell())
    return [*cuts, size] if size - cuts[-1] <= 2 * step else []


def _on_threads(
    path: Path, cuts: list[int], head: list[str], how: dict[str, Any], expected_rows: int
) -> tuple[pd.DataFrame, bool]:
    separator, spans_lines = how["sep"], False
    is_padded = separator == " " or any(f"{separator} " in separator + line for line in head)

    def chunk(start: int, end: int) -> pd.DataFrame:
        nonlocal spans_lines
        with path.open("rb") as file:
            file.seek(start)
            text = file.read(end - start)
        lines = io.TextIOWrapper(io.BytesIO(text), "utf-8")
        first = next(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        if start and len(first) > len(how["names"]):  # pandas would make an index of the surplus.
            raise pd.errors.ParserError
        codes, has_quotes = np.frombuffer(text, np.uint8), b'"' in text
        if has_quotes and ((codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))).any():
            text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")  # As a short file is read.
            codes = np.frombuffer(text, np.uint8)
        # To skip spaces slows the parser by a third. Later steps trim them, but for a quote's.
        skips = is_padded or (
            has_quotes and ((codes[:-1] == ord(" ")) & (codes[1:] == ord('"'))).any()
        )
        skipped = [] if start else how["skiprows"]
        found = pd.read_csv(
            io.BytesIO(text), **how | {"skiprows": skipped or None, "skipinitialspace": bool(skips)}
        )
        if has_quotes and np.count_nonzero(codes[:-1] == ord("\n")) >= len(found) + len(skipped):
            spans_lines = True
        return found

    def chunks() -> Iterator[pd.DataFrame]:
        """`pool.map` would run ahead, and the chunks would pile up."""
        begun: deque[Future[pd.DataFrame]] = deque()
        for start, end in pairwise(cuts):
            begun.append(pool.submit(chunk, start, end))
            if len(begun) > THREADS:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()

    with ThreadPoolExecutor(THREADS) as pool:
        return _gathered(chunks(), expected_rows), spans_lines


def _gathered(chunks: Iterable[pd.DataFrame], expected_rows: int) -> pd.DataFrame:
    """Copy each chunk's numbers into place. Rows that are expected and never come cost nothing."""
    numbers: dict[Any, np.ndarray] = {}
    others: dict[Any, list[pd.Series]] = defaultdict(list)
    done = 0
    for chunk in chunks:
        for name, column in chunk.items():
            if name in others or column.dtype.kind not in "if":
                if name in numbers:
                    others[name].append(pd.Series(numbers.pop(name)[:done]))
                others[name].append(column)
                continue
            if not done:
                numbers[name] = np.empty(expected_rows, column.to_numpy().dtype)
            elif numbers[name].dtype.kind == "i" and column.dtype.kind == "f":
                whole, numbers[name] = numbers[name][:done], np.empty(len(numbers[name]))
                numbers[name][:done] = whole
            if len(numbers[name]) < done + len(column):
                numbers[name].resize(done + max(len(column), done // 8), refcheck=False)
            numbers[name][done : done + len(column)] = column.to_numpy()
        done += len(chunk)
    columns: dict[Any, Any] = {name: column[:done] for name, column in numbers.items()}
    for name, pieces in others.items():
        if len({piece.dtype for piece in pieces}) > 1:  # Or booleans would become numbers.
            pieces = [piece.astype(object) for piece in pieces]
        columns[name] = pd.concat(pieces, ignore_index=True)
    return pd.DataFrame(dict(sorted(columns.items())), copy=False)
