"""A migration from end to end."""

import os
import runpy
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..atomic import write_atomically
from ..errors import HarnessError
from ..report.model import FAILING
from ..run import with_progress
from . import data_files
from .capture import MOST_CALLS, Capture, capture
from .checks import judge_result, result_named
from .program import ANALYSIS, FIXTURES, TESTS, write_program
from .replay import Step, replay
from .report import Migration

REPORT = "report.txt"
_OUTPUTS = (ANALYSIS, TESTS, FIXTURES, data_files.FOLDER, REPORT)


def migrate(
    script: str | os.PathLike[str],
    out: str | os.PathLike[str],
    arguments: Sequence[str] = (),
    *,
    force: bool = False,
    max_calls: int = MOST_CALLS,
    time_limit: float | None = None,
) -> Migration:
    """Run an R script, and write its calls as checked Python into the folder `out`.

    `force` replaces an earlier migration. Nothing is written if no call was captured.
    """
    script, out = Path(script), Path(out)
    if not script.is_file():
        raise HarnessError(f"there is no script {script}")
    _check_destination(out, force)
    print(f"Running {script} in R, with whatever it reads, writes or starts.", file=sys.stderr)
    return translate(capture(script, arguments, max_calls, time_limit), out, force)


def translate(captured: Capture, out: Path, force: bool = False) -> Migration:
    """The part of a migration that needs no R."""
    steps = [replay(call) for call in with_progress(captured.calls, "Replaying")]
    migration = Migration(captured, steps)
    if not steps:
        return migration
    _check_destination(out, force)  # The script may have written there.
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=out) as folder:
        draft = Path(folder)
        saved = write_program(steps, captured.script.name, draft)
        migration.faults += _faults(draft / ANALYSIS, saved)
        write_atomically(draft / REPORT, migration.as_text(every_call=True))
        for name in _OUTPUTS:
            if (out / name).exists():
                (out / name).rename(draft / f"old-{name}")
            if (draft / name).exists():
                (draft / name).rename(out / name)
    return migration


def _check_destination(out: Path, force: bool) -> None:
    if not out.exists() or not any(out.iterdir()):
        return
    if not force:
        raise HarnessError(f"{out} is not empty; choose another folder, or pass --force")
    is_migration = (out / REPORT).exists() and (out / TESTS).exists()
    if not is_migration and (taken := [name for name in _OUTPUTS if (out / name).exists()]):
        raise HarnessError(
            f"{out} holds {', '.join(taken)} but no earlier migration; choose another folder"
        )


def _faults(analysis: Path, steps: Sequence[Step]) -> Iterator[str]:
    """Run the code as it was written, with its files and its results passed on."""
    try:
        with warnings.catch_warnings(action="ignore"):
            variables = runpy.run_path(str(analysis))
    except Exception as error:
        yield f"{ANALYSIS} stops with {type(error).__name__}: {error}"
        return
    for step in steps:
        fixture = step.outcome.fixture
        if step.outcome.verdict not in FAILING:
            outcome = judge_result(fixture, result_named(variables, fixture.case.name))
            if outcome.verdict in FAILING:
                yield f"{ANALYSIS} departs from the replayed call in {fixture.case.name}."
