"""Fixtures from the calls that an R package's own examples and tests make."""

import hashlib
import os
import pickle
import re
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from .errors import HarnessError
from .fixture import Case, Fixture
from .progress import with_progress
from .references.scratch import ScratchR, scratch_r
from .specs import r_package, spec_for
from .structural import differences
from .values import to_tree
from .verdict import Verdict, judge
from .worker import TIME_LIMIT, WorkerLost

MOST_CALLS = 10
_FRAMEWORKS = ("testthat", "tinytest")
_MOST_PLACES = 4


class Piece(NamedTuple):
    """One help page's examples, or one file of tests, which runs in `directory`.

    `marked` counts the parts that were taken out, as not to be run.
    """

    name: str
    text: str
    directory: str = "/"
    framework: str | None = None
    marked: float = 0


@dataclass
class Harvest:
    """`left_out` has the calls without a fixture, and `stops` the statements that did not run to
    their end, each by reason. `repeats` counts the calls past the limit for one place.
    Calls that are the same share one fixture, and so one entry of `distinct`."""

    package: str
    stored: Counter[str] = field(default_factory=Counter)
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    stops: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    pieces: Counter[str] = field(default_factory=Counter)
    distinct: set[str] = field(default_factory=set)
    marked: int = 0
    repeats: int = 0

    def __str__(self) -> str:
        stored = self.stored.total()
        calls = stored + sum(map(len, self.left_out.values()))
        lines = [
            f"{self.package}: stored {stored} of {calls} calls ({stored / max(calls, 1):.1%}), of "
            f"{len(self.stored)} functions, from {self.pieces['example']} help pages and "
            f"{self.pieces['test']} files of tests."
        ]
        if self.repeats:
            lines.append(f"{self.repeats} more calls repeat one in a loop; --max-calls keeps more.")
        if self.marked:
            lines.append(f"Parts of examples that are marked as not to be run: {self.marked}.")
        lines += _by_reason("Calls not stored:", self.left_out)
        lines += _by_reason("Statements left out or cut short:", self.stops)
        return "\n".join(lines)


def _by_reason(heading: str, places: Mapping[str, list[str]]) -> Iterator[str]:
    if places:
        yield heading
    for reason, found in sorted(places.items(), key=lambda row: -len(row[1])):
        names = list(dict.fromkeys(found))
        more = f" and {len(names) - _MOST_PLACES} more" if len(names) > _MOST_PLACES else ""
        yield f"{len(found):6}  {reason} ({', '.join(names[:_MOST_PLACES])}{more})"


def harvest(
    package: str,
    keep: Callable[[Fixture], object],
    only: Sequence[str] = (),
    tests: str | os.PathLike[str] | None = None,
    most_calls: int = MOST_CALLS,
    time_limit: float = TIME_LIMIT,
) -> Harvest:
    """Run the examples and tests, and `keep` each call of an export, or of those in `only`.

    A call is kept only if a second R gives the same answer from the stored arguments alone.
    """
    reference, found = r_package(package), Harvest(package)
    if tests is not None and not Path(tests).is_dir():
        raise HarnessError(f"there is no folder of tests {tests}")
    print(
        f"RUNNING the examples and tests of {package} in R, with your permissions, in a scratch "
        "folder.",
        file=sys.stderr,
    )
    settings = {"only": list(only), "most_calls": most_calls}
    with (
        scratch_r(reference, settings, time_limit) as runner,
        scratch_r(reference, settings, time_limit) as replayer,
    ):
        manual = runner.call("help_examples")
        if unknown := sorted(set(only) - set(manual["exports"])):
            raise HarnessError(f"{package} does not export {', '.join(unknown)}")
        home = Path(manual["folder"])
        folders = [Path(tests)] if tests is not None else [home / "tests", home / "tinytest"]
        pieces = [Piece(name, **page) for name, page in dict(manual["pages"]).items()]
        pieces += [piece for one in folders if one.is_dir() for piece in _tests(one, runner.root)]
        pieces = [piece for piece in pieces if not only or _calls_any(piece.text, only)]
        for piece in with_progress(pieces, "Recording", "file"):
            found.pieces["example" if piece.directory == "/" else "test"] += 1
            found.marked += int(piece.marked)
            for fixture in _run(piece, runner, replayer, found):
                if (identity := _identity(fixture.case)) not in found.distinct:
                    found.distinct.add(identity)
                    keep(fixture)
                found.stored[fixture.case.function] += 1
    return found


def _identity(case: Case) -> str:
    call = to_tree([case.function, case.arguments, case.random_state])
    return hashlib.sha256(pickle.dumps(call)).hexdigest()


def _calls_any(text: str, names: Sequence[str]) -> bool:
    code = re.sub(r"^\s*#.*", "", text, flags=re.MULTILINE)
    return any(re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", code) for name in names)


def _tests(folder: Path, root: Path) -> Iterator[Piece]:
    """Tests run in a copy of their folder, where they find their data."""
    copy = root / folder.resolve().name
    shutil.copytree(folder, copy, copy_function=shutil.copyfile, dirs_exist_ok=True)
    for path in sorted(copy.rglob("*.[Rr]")):
        framework = path.parent.name if path.parent.name in _FRAMEWORKS else None
        is_test = path.name.startswith("test") if framework else path.parent == copy
        if is_test and path.stem not in _FRAMEWORKS:
            before = ("helper*.[Rr]", "setup*.[Rr]") if framework else ()
            files = [one for kind in before for one in sorted(path.parent.glob(kind))]
            text = "\n".join(one.read_text("utf-8", "replace") for one in [*files, path])
            directory = "/" + path.parent.relative_to(root).as_posix()
            yield Piece(f"tests-{path.stem}", text, directory, framework)


def _run(piece: Piece, runner: ScratchR, replayer: ScratchR, found: Harvest) -> Iterator[Fixture]:
    try:
        summary = runner.call("run_piece", piece.text, piece.directory, piece.framework)
    except WorkerLost as error:
        found.stops[f"R {error}, so all calls of the file are lost"].append(piece.name)
        return
    found.repeats += int(summary["repeats"])
    for reason in summary["stops"]:
        found.stops[_one_line(reason)].append(piece.name)
    for number in range(1, summary["calls"] + 1):
        result = _replayed(number, f"{piece.name}-{number:03}", runner, replayer)
        if isinstance(result, Fixture):
            yield result
        else:
            found.left_out[_one_line(result[1])].append(f"{result[0]} in {piece.name}")


def _one_line(text: str) -> str:
    return " ".join(text.split())[:120]


def _replayed(
    number: int, name: str, runner: ScratchR, replayer: ScratchR
) -> Fixture | tuple[str, str]:
    """The fixture, or the function and the reason why there is none."""
    function, problems = "a call", []
    try:
        call = runner.call("caught_call", number)
        function = call["name"]
        if "problem" in call:
            return function, call["problem"]
        for form in (1, 2):
            given = runner.call("caught_arguments", number, form)
            arguments = dict(given["arguments"])
            case = Case(f"{runner.package.name}::{function}", arguments, given["state"], name)
            fixture = replayer.ask(case)
            problems.append(_departure(call, fixture, replayer))
            if problems[-1] is None:
                return fixture
    except (HarnessError, WorkerLost, ValueError, TypeError) as error:
        problems.append(f"it cannot be stored: {error}")
    return function, str(problems[0])


def _departure(call: Mapping[str, Any], fixture: Fixture, replayer: ScratchR) -> str | None:
    """How the replay differs from the call in the example. Labels may, as R takes them from the
    names of variables."""
    answer, spec = fixture.answer, spec_for(fixture.case.function)
    if answer.crashed:
        return answer.error
    if "error" in call or answer.error is not None:
        if call.get("error") == answer.error:
            return None
        return f"made alone, it stops: {answer.error}" if answer.error else "made alone, it works"
    if spec.answer != "whole_result":
        # The spec's fields are not those that were caught, so the replay is asked twice.
        again = judge(fixture, replayer.ask(fixture.case).answer)
        is_same = again.verdict is Verdict.MATCH
    else:
        fields = call["fields"]
        ours = dict(zip(fields, answer.fields.values(), strict=False))
        is_same = not differences(fields, ours, fixture.case.arguments, {}, with_text=False)
    return None if is_same else "made alone, it gives another answer"
