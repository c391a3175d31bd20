"""A study on disk.

``design.json`` says what the folder holds. Each finished batch is a file in ``batches``, until
all are joined into ``edges.csv`` and, last, ``results.csv``. Every file is written atomically.
A running study holds a lock on ``.lock``, which the system releases however the study ends.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..atomic import write_atomically
from ..errors import InputError, listing
from ..io.spreadsheet import csv_lines
from . import format_1

FORMAT = 2
_TABLES = ("edges", "results")
_ADVICE = "choose another folder"


class StudyFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._batches = path / "batches"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other studies out. A finished study is only read, which needs no lock."""
        if self.is_finished():
            yield
            return
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path := self.path / ".lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"another study is running in {self.path}; wait for it, or {_ADVICE}"
            ) from None
        try:
            yield
        finally:
            lock.release()
            if self.is_finished() or not self.is_claimed():
                with suppress(OSError):
                    path.unlink()

    def is_claimed(self) -> bool:
        return (self.path / "design.json").exists()

    def claim(self, design: dict[str, Any]) -> None:
        """Start the folder for this design, unless it holds another, or someone else's files."""
        text = json.dumps({"format": FORMAT, "design": design}, indent=1)
        if not self.is_claimed():
            if taken := [p.name for p in (*map(self.table, _TABLES), self._batches) if p.exists()]:
                raise InputError(f"{self.path} is no study, yet holds {listing(taken)}; {_ADVICE}")
            write_atomically(self.path / "design.json", text + "\n")
        held, wanted = self.design(), json.loads(text)["design"]
        keys = wanted | held
        if other := [k for k in keys if json.dumps(held.get(k)) != json.dumps(wanted.get(k))]:
            raise InputError(f"{self.path} holds a study with other {listing(other)}; {_ADVICE}")

    def design(self) -> dict[str, Any]:
        version, design = self._stored()
        if version == 1:
            held = design.get("methods", {})
            design["methods"] = {name: format_1.migrated(one) for name, one in held.items()}
        return design

    def has_format_1(self) -> bool:
        return self.is_claimed() and self._stored()[0] == 1

    def _stored(self) -> tuple[int, dict[str, Any]]:
        path = self.path / "design.json"
        try:
            stored = json.loads(path.read_bytes())
            version, design = stored["format"], stored["design"]
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            raise InputError(f"{path} is missing, or does not describe a study") from None
        if version not in (1, FORMAT):
            raise InputError(f"{path} has format {version!r}, and this version reads 1 and 2")
        return version, design

    def table(self, name: str) -> Path:
        return self.path / f"{name}.csv"

    def is_finished(self) -> bool:
        return all(self.table(name).exists() for name in _TABLES)

    def load(self, batch: int) -> dict[str, str] | None:
        """None for a batch that is still to run, or that a power cut left damaged."""
        try:
            return json.loads((self._batches / f"{batch}.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def save(self, batch: int, lines: dict[str, str]) -> None:
        write_atomically(self._batches / f"{batch}.json", json.dumps(lines))

    def join(self, batches: int, columns: dict[str, tuple[str, ...]]) -> None:
        for name in _TABLES:
            parts = [csv_lines([columns[name]])]
            for batch in range(batches):
                if (lines := self.load(batch)) is None:
                    raise InputError(f"{self._batches} lost batch {batch}; run the study again")
                parts.append(lines[name])
            write_atomically(self.table(name), "".join(parts).encode(errors="replace"))
        shutil.rmtree(self._batches)
