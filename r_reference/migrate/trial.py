"""Running analysis.py in a scratch copy, and holding each statement to R's recorded values.

It has a process of its own, since its files are redirected for good.
"""

import ast
import builtins
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ..errors import HarnessError
from .agreement import difference, missing_output, tokens
from .bridge import Session, stream_state
from .files import copy_inputs, file_difference, files_in, in_root, written_in
from .recording import Recording
from .redirect import Redirection

RUN, PRINTED = "the run", "the printed output"
_MOST_PRINTED = 20_000
_CLOCKS = ("time", "perf_counter", "process_time", "monotonic", "sleep")


@dataclass(frozen=True)
class Step:
    """The `size` statements of analysis.py that stand for R's `units`.

    `variables` gives, for each of R's that Python holds, its name and what must be added to it.
    Those `elsewhere` are not Python's to hold.
    """

    units: Sequence[int]
    size: int
    variables: Mapping[str, tuple[str, int]]
    elsewhere: frozenset[str] = frozenset()
    in_r: bool = False
    needs: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Trial:
    """Unless it is `live`, lines that stay in R are replaced by their recorded values.

    `data` is the folder in which analysis.py finds its own `data`. `statements` lists the script's
    statements at each place that stays in R.
    """

    code: str
    preamble: int
    steps: Sequence[Step]
    recording: Recording
    data: Path
    live: bool = False
    statements: Mapping[str, Sequence[int]] = field(default_factory=dict)


@dataclass
class Findings:
    """By a step's first unit, what differs in it. `reached` counts the steps that were tried."""

    differences: dict[int, dict[str, str]] = field(default_factory=dict)
    reached: int = 0


def run_trial(trial: Trial, time_limit: float | None = None) -> Findings:
    with tempfile.TemporaryDirectory(prefix="r-reference-") as name:
        folder = Path(name).resolve()
        (folder / "temporary").mkdir()
        (folder / "trial").write_bytes(pickle.dumps(trial))
        environment = os.environ | {"TMPDIR": str(folder / "temporary"), "MPLBACKEND": "Agg"}
        environment["PYTHONIOENCODING"] = "utf-8"
        start = f"import sys; from {__name__} import main; main(sys.argv[1])"
        errors = b""
        with suppress(subprocess.TimeoutExpired):
            done = subprocess.run(
                [sys.executable, "-P", "-c", start, folder],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                timeout=time_limit,
            )
            errors = done.stderr if done.returncode else b""
        if errors and not (folder / "temporary" / "findings").exists():
            raise HarnessError(
                f"analysis.py could not be started: {errors.decode(errors='replace')[-800:]}"
            )
        with suppress(FileNotFoundError):
            return pickle.loads((folder / "temporary" / "findings").read_bytes())
        return Findings()


def main(folder: str) -> None:
    warnings.simplefilter("ignore")
    _Runner(pickle.loads(Path(folder, "trial").read_bytes()), Path(folder)).run()


def _first_day(style: str) -> str:
    return time.strftime(style, time.gmtime(0))


def _with(module: Any, **changes: Any) -> ModuleType:
    """A module as analysis.py sees it, while everything else sees the real one."""
    stand_in = ModuleType(module.__name__)
    vars(stand_in).update(changes, __getattr__=lambda name: getattr(module, name))
    return stand_in


class _Runner:
    def __init__(self, trial: Trial, folder: Path) -> None:
        self.trial, self.recording, self.root = trial, trial.recording, folder / "root"
        self.findings, self.report = Findings(), folder / "temporary" / "findings"
        self.printed: list[Any] = []
        self.text = ""
        self.expected: dict[str, Any] = {}
        self.failed: set[int] = set()
        self.spoilt: set[str] = set()
        self.spoilt_files: set[str] = set()
        setting = self.recording.setting
        copy_inputs(self.recording.folder / "inputs", self.root)
        needs_r = trial.live and trial.statements
        self.session = Session(
            setting.write(folder / "temporary" / "r", self.root) if needs_r else None
        )
        self.session.statements = trial.statements
        self.space: dict[str, Any] = {
            "__name__": "__main__",
            "__file__": str(trial.data / "analysis.py"),
        }
        sys.argv = ["analysis.py", *setting.arguments]
        self.stand_ins = self._stand_ins()

    def _stand_ins(self) -> dict[str, Callable[[Any], Any]]:
        setting = self.recording.setting

        def stream_of(cp: Any) -> Any:
            def stream(seed: int | None = None, *rest: Any, **options: Any) -> Any:
                first = setting.seed if seed is None else seed
                return cp.RRandom(first + setting.seed_shift, *rest, **options)

            return _with(cp, RRandom=stream)

        return {
            "pycausal_port": stream_of,
            "time": lambda _: _with(
                time, strftime=_first_day, **dict.fromkeys(_CLOCKS, lambda *_: 0.0)
            ),
            "r_reference.migrate.bridge": lambda bridge: _with(bridge, in_r=self._in_r),
        }

    def _import(self, name: str, *rest: Any, **options: Any) -> Any:
        module = __import__(name, *rest, **options)
        return self.stand_ins[name](module) if name in self.stand_ins else module

    def _print(
        self, *parts: Any, sep: str = " ", end: str = "\n", file: Any = None, **_: Any
    ) -> None:
        if file not in (None, sys.stdout, sys.stderr):
            print(*parts, sep=sep, end=end, file=file)
        elif len(self.printed) < _MOST_PRINTED:
            self.printed += [token for part in parts for token in tokens(part)]

    def _in_r(self, place: str, lines: Sequence[str], **options: Any) -> Any:
        if self.trial.live:
            return self.session.run(place, lines, **options)
        snapshots = replace(self.recording.snapshots, as_graphs=True)
        values = [
            snapshots.read(self.expected.get(name, {"kind": "null"}))
            for name in options.get("get", ())
        ]
        return values[0] if len(values) == 1 else values

    def run(self) -> None:
        tree = ast.parse(self.trial.code)
        statements = tree.body
        self.loop_variables = {
            ast.unparse(n.target) for n in ast.walk(tree) if isinstance(n, ast.For)
        }
        self.space["__builtins__"] = vars(builtins) | {
            "__import__": self._import,
            "print": self._print,
        }
        self._execute(statements[: self.trial.preamble])
        del statements[: self.trial.preamble]
        self.redirection = Redirection(self.root, self.recording.setting.directory)
        self.space["__builtins__"]["open"] = builtins.open
        self._save()
        for step in self.trial.steps:
            if (
                step.units[-1] >= self.recording.reached
                or step.units[0] not in self.recording.outcomes
            ):
                break
            self._step(step, statements[: step.size])
            del statements[: step.size]
            self.findings.reached += 1
            self._save()
        # After a failed step, the files were taken over from R.
        if self.recording.is_whole and (not self.failed or len(self.trial.steps) == 1):
            self._compare_files()
        self.findings.reached = len(self.trial.steps)
        self._save()

    def _save(self) -> None:
        draft = self.report.with_suffix(".part")
        draft.write_bytes(pickle.dumps(self.findings))
        draft.replace(self.report)

    def _execute(self, statements: list[ast.stmt]) -> None:
        exec(compile(ast.Module(statements, []), "analysis.py", "exec"), self.space)

    def _step(self, step: Step, statements: list[ast.stmt]) -> None:
        outcomes = [
            self.recording.outcomes[unit] for unit in step.units if unit in self.recording.outcomes
        ]
        changed = {name: tree for outcome in outcomes for name, tree in outcome["values"].items()}
        self.expected |= changed
        self.printed = []
        is_replayed = step.in_r and not self.trial.live
        # What builds on a failure says nothing about itself.
        touched = {path for outcome in outcomes for path in outcome["touched"] or ()}
        is_spoilt = not is_replayed and bool(
            step.needs & self.failed
            or touched & self.spoilt_files
            or self._reads_spoilt(statements)
        )
        found: dict[str, str] = {}
        if not is_spoilt:
            try:
                with suppress(SystemExit):
                    self._execute(statements)
                # Lines that end the script in R hand nothing back.
                is_replayed |= step.in_r and any(one.get("quit") for one in outcomes)
                found = (
                    {}
                    if is_replayed
                    else dict(self._differences(step, changed, outcomes, statements))
                )
            except Exception as error:
                found = {RUN: f"{type(error).__name__}: {str(error).strip()[:200]}"}
        self.spoilt -= changed.keys()
        if found:
            self.findings.differences[step.units[0]] = found
        if found or is_spoilt:
            self.failed |= set(step.units)
            self.spoilt |= changed.keys() | found.keys()
            self.spoilt_files |= {path for one in outcomes for path in one.get("wrote") or ()}
        if found or is_spoilt or is_replayed:
            self._catch_up(outcomes)

    def _reads_spoilt(self, statements: list[ast.stmt]) -> bool:
        names = {self.trial.steps[-1].variables.get(name, (name, 0))[0] for name in self.spoilt}
        nodes = (node for statement in statements for node in ast.walk(statement))
        return any(
            isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load) and n.id in names for n in nodes
        )

    def _catch_up(self, outcomes: Sequence[Mapping[str, Any]]) -> None:
        """Take over R's random stream and files, as if the step had gone as it did in R."""
        state = stream_state(self.recording.snapshots.vector(outcomes[-1]["random_state"]))
        if "rng" in self.space and len(state) == len(self.space["rng"].state):
            self.space["rng"].state[:] = state
        theirs = self.recording.folder / "root"
        for path in (path for outcome in outcomes for path in outcome["touched"] or ()):
            if in_root(theirs, path).is_dir():
                in_root(self.root, path).mkdir(parents=True, exist_ok=True)
            elif in_root(theirs, path).is_file():
                in_root(self.root, path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(in_root(theirs, path), in_root(self.root, path))

    def _differences(
        self,
        step: Step,
        changed: Mapping[str, Any],
        outcomes: Sequence[Mapping[str, Any]],
        statements: list[ast.stmt],
    ) -> Iterator[tuple[str, str]]:
        snapshots = self.recording.snapshots
        # A change in place could show in another variable that shares the memory.
        nodes = (node for statement in statements for node in ast.walk(statement))
        in_place = any(isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store) for n in nodes)
        names = self.expected.keys() if in_place or step is self.trial.steps[-1] else changed.keys()
        for name in sorted(names - step.elsewhere - (self.spoilt - changed.keys())):
            spelling, offset = step.variables.get(name, ("", 0))
            if spelling in self.loop_variables and self.expected[name]["kind"] == "null":
                continue  # A loop over nothing sets its variable to NULL in R.
            if spelling in self.space:
                actual = self.space[spelling] + offset if offset else self.space[spelling]
                found = difference(snapshots.read(self.expected[name]), actual)
            else:
                is_nothing = self.expected[name]["kind"] in ("null", "function", "plot")
                found = None if is_nothing else "Python does not have it"
            if found:
                yield name, found
        if not step.in_r:
            said = [
                t
                for outcome in outcomes
                for one in outcome["printed"]
                for t in tokens(snapshots.read(one))
            ]
            if found := missing_output(said[: _MOST_PRINTED // 2], self.printed):
                yield PRINTED, found
        state = stream_state(snapshots.vector(outcomes[-1]["random_state"]))
        draws = "rng" in self.space and outcomes[-1].get("drew") and not step.in_r
        if draws and not np.array_equal(self.space["rng"].state, state):
            yield "the random stream", "Python draws other numbers than R"

    def _compare_files(self) -> None:
        theirs = self.recording.folder / "root"
        written = written_in(theirs)
        found = {path: file_difference(theirs / path, self.root / path) for path in written}
        found |= {
            path: "R does not write it" for path in written_in(self.root) if path not in found
        }
        for path in files_in(self.recording.folder / "inputs"):
            is_kept = (theirs / path).exists()
            if is_kept != (self.root / path).exists():
                found[path] = "R does not delete it" if is_kept else "it is not deleted"
        for path, why in found.items():
            if why and path not in self.recording.sunk:
                steps = self._steps_that("wrote", path) or self._steps_that("touched", path)
                unit = (steps or self.trial.steps)[-1].units[0]
                self.findings.differences.setdefault(unit, {})[f"the file {path.name}"] = why

    def _steps_that(self, action: str, path: Path) -> list[Step]:
        units = {
            unit
            for unit, outcome in self.recording.outcomes.items()
            if any(in_root(Path(), one) == path for one in outcome.get(action) or ())
        }
        return [step for step in self.trial.steps if units.intersection(step.units)]
