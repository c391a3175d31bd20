"""A migration from end to end."""

import os
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from pycausal_port.atomic import write_atomically

from ..errors import HarnessError
from ..store import save_fixture
from ..verdict import Verdict
from .capture import MOST_CALLS, collect
from .keep import ANALYSIS, CHECKS, DATA, TESTS, write_tests
from .proof import prove
from .real_run import run_for_real
from .replay import Replayed, replay
from .report import Migration
from .reruns import run_again

REPORT, FIXTURES = "report.txt", "fixtures"
_OUTPUTS = (ANALYSIS, TESTS, CHECKS, FIXTURES, DATA, REPORT)
# Checking runs the script again, on both cores, and starts R and Python several times.
_CHECKING_SECONDS = 10


def migrate(
    script: str | os.PathLike[str],
    out: str | os.PathLike[str],
    arguments: Sequence[str] = (),
    *,
    force: bool = False,
    max_calls: int = MOST_CALLS,
    time_limit: float | None = None,
    check_time: float | None = None,
) -> Migration:
    """Run an R script, and translate it into checked Python.

    Parameters
    ----------
    script
        An R, R Markdown or Quarto file.
    out
        A new or empty folder for analysis.py, its tests and the report.
    arguments
        The script's own command line.
    force
        Replace an earlier migration in `out`.
    max_calls
        How many calls of a port, at each place in the script, are also replayed one by one.
    time_limit, check_time
        The seconds after which the real run, and each checking run, is stopped.

    Returns
    -------
    Migration
        Whether the translation is right, and what still needs R.

    Raises
    ------
    HarnessError
        If R or the script is missing, or `out` holds other work.
    """
    script, out = Path(script), Path(out).resolve()
    if not script.is_file():
        raise HarnessError(f"there is no script {script}")
    _check_destination(out, force)
    print(f"Running {script} in R, with whatever it reads, writes or starts.", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="r-reference-") as name, ThreadPoolExecutor() as pool:
        work = Path(name).resolve()
        real = run_for_real(script, arguments, work, max_calls, time_limit, check_time)
        left = _CHECKING_SECONDS + real.seconds
        print(
            f"Checking a translation in a scratch copy; about {left:.0f} s left.", file=sys.stderr
        )
        recordings = pool.submit(run_again, real, work)
        captured = collect(script, real.folder, max_calls, real.stop)
        migration = Migration(captured, [replay(call) for call in captured.calls])
        runs = recordings.result()
        original = runs.original
        if original.units:
            migration.proof = prove(runs, migration.known_differences)
            if original.is_whole and not real.stop:
                migration.unrepeated = list(real.departures(original))
            _write(migration, out, force)
        return migration


def _write(migration: Migration, out: Path, force: bool) -> None:
    assert migration.proof is not None
    _check_destination(out, force)  # The script may have written there.
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=out) as folder:
        draft = Path(folder)
        write_atomically(draft / ANALYSIS, migration.proof.program.text)
        write_tests(migration.proof, draft)
        _save_fixtures(migration.calls, draft / FIXTURES)
        write_atomically(draft / REPORT, migration.as_text())
        for name in _OUTPUTS:
            if (out / name).exists():
                (out / name).rename(draft / f"old-{name}")
            if (draft / name).exists():
                (draft / name).rename(out / name)


def _save_fixtures(calls: Sequence[Replayed], folder: Path) -> None:
    for number, call in enumerate(calls):
        fixture = call.outcome.fixture
        if call.outcome.verdict not in (Verdict.R_FAILED, Verdict.UNSUPPORTED):
            name = f"line-{call.call.site.line}-call-{number}"
            save_fixture(replace(fixture, case=replace(fixture.case, name=name)), folder)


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
