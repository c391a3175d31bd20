"""Running a script in real R, and reading what R/capture logged."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from pycausal_port import read_r

from ..errors import HarnessError
from ..fixture import Case, Fixture
from ..references.embedded_r import R_SOURCES
from ..references.live import read_reply
from ..references.rscript import find_rscript
from ..specs import ICP, PCALG, all_specs, spec_for
from ..specs.coverage import NOT_PORTED
from ..values import Labelled, from_tree, vector

MOST_CALLS = 5000
_CAPTURE = R_SOURCES / "capture"
_MARKDOWN = (".rmd", ".qmd")


@dataclass(frozen=True)
class Site:
    """Where a call is written. It assigns to `target`, and `mentions` these variables.

    If it is inside one of the script's functions, `via` is the call of that function.
    """

    file: str = ""
    line: int = 0
    column: int = 0
    text: str = ""
    target: str | None = None
    mentions: tuple[str, ...] = ()
    via: "Site | None" = None

    @property
    def variable(self) -> str | None:
        """The R variable that gets the result."""
        return self.target or (self.via.target if self.via else None)

    def __str__(self) -> str:
        place = f"{Path(self.file).name}:{self.line}" if self.line else "an unknown line"
        return f"{place} from {self.via}" if self.via else place


@dataclass(frozen=True, eq=False)
class CapturedCall:
    """`statement` numbers the top-level statement that was running. `symbols` holds the R variable
    passed for each argument that was one, and `state_after` the random state if the call drew."""

    fixture: Fixture
    site: Site
    statement: int | None = None
    symbols: Mapping[str, str] = field(default_factory=dict)
    state_after: np.ndarray | None = None


@dataclass(frozen=True)
class Outline:
    """A file's top-level statements, the line of each function call, and the packages it names."""

    file: str
    statements: Sequence[range]
    calls: Sequence[tuple[str, int]]
    packages: Sequence[str]


@dataclass
class Capture:
    """`left_out` holds the calls without a fixture, as (site, function, reason). `stop` says why
    the script did not reach its end."""

    script: Path
    calls: list[CapturedCall] = field(default_factory=list)
    left_out: list[tuple[Site, str, str]] = field(default_factory=list)
    outlines: list[Outline] = field(default_factory=list)
    stop: str | None = None


def capture(
    script: Path,
    arguments: Sequence[str] = (),
    most_calls: int = MOST_CALLS,
    time_limit: float | None = None,
) -> Capture:
    """Run a script as Rscript would, in the working directory and with its output shown."""
    with tempfile.TemporaryDirectory(prefix="r-reference-") as folder:
        stop = run_traced(script, arguments, Path(folder), most_calls, time_limit)
        return collect(script, Path(folder), most_calls, stop)


def run_traced(
    script: Path,
    arguments: Sequence[str],
    folder: Path,
    most_calls: int = MOST_CALLS,
    time_limit: float | None = None,
) -> str | None:
    """Run a script and log its calls in `folder`. Says why it stopped early, if it did."""
    specs = [spec for spec in all_specs().values() if spec.reference in (PCALG, ICP)]
    (folder / "answers.dcf").write_text("".join(f"{s.function}: {s.answer}\n" for s in specs))
    program = _CAPTURE / "knit.R" if script.suffix.lower() in _MARKDOWN else script
    # Rscript would take a leading dash for an option.
    name = os.path.join(os.curdir, program) if str(program).startswith("-") else str(program)  # noqa: PTH118
    settings = _settings(script, folder, most_calls) | {"R_TESTS": str(_CAPTURE / "start.R")}
    try:
        done = subprocess.run([find_rscript(), name, *arguments], env=settings, timeout=time_limit)
    except subprocess.TimeoutExpired:
        return f"The script was stopped at the time limit of {time_limit:g} s."
    return f"R ended with the status {done.returncode}." if done.returncode else None


def _settings(script: Path, folder: Path, most_calls: int) -> dict[str, str]:
    return os.environ | {
        "R_REFERENCE_SCRIPT": script.resolve().as_posix(),
        "R_REFERENCE_CAPTURE": str(folder),
        "R_REFERENCE_MOST_CALLS": str(most_calls),
        "R_REFERENCE_MAIN": "",
    }


def collect(
    script: Path, folder: Path, most_calls: int = MOST_CALLS, stop: str | None = None
) -> Capture:
    """Have R take the logged calls apart, and read them."""
    command = [find_rscript(), str(_CAPTURE / "finish.R"), str(R_SOURCES)]
    settings = _settings(script, folder, most_calls)
    done = subprocess.run(command, env=settings, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise HarnessError(f"R could not read the captured calls: {done.stderr.strip()}")
    log = read_r(folder / "capture.rds")
    found = Capture(script, outlines=list(map(_outline, log["outlines"])), stop=stop)
    versions = {
        entry["name"]: {"R": entry["r_version"], entry["name"]: entry["version"]}
        for entry in log["entries"]
        if entry["kind"] == "package"
    }
    read_input = cache(lambda name: from_tree(read_r(folder / name)))
    for entry in _in_order(log["entries"]):
        site, name = _site(entry.get("site")), entry.get("name", "")
        match entry:
            case {"reply": reply}:
                fixture = _fixture(name, reply, read_input, versions[spec_for(name).reference.name])
                named = (entry["symbols"] or {}).items()
                symbols = {key: one for key, one in named if one.strip(".0123456789")}
                after = entry.get("state_after")
                found.calls.append(
                    CapturedCall(fixture, site, entry.get("statement"), symbols, after)
                )
            case {"problem": problem}:
                found.left_out.append((site, name, problem))
            case {"kind": "unported"}:
                found.left_out.append((site, name, _why_unported(name)))
            case {"kind": "capped"}:
                reason = (
                    f"calls after the first {most_calls:,}, here and perhaps elsewhere in the "
                    "same top-level statement; --max-calls raises the limit"
                )
                found.left_out.append((site, name, reason))
            case {"kind": "stop", "message": message} if stop:
                found.stop = f"The script stopped at {site}: {message.strip()}"
    found.left_out = list(dict.fromkeys(found.left_out))
    return found


def _why_unported(name: str) -> str:
    return f"it has no port. {NOT_PORTED.get(name, '')}".strip()


def _in_order(entries: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """By time, except that workers that ran side by side come one after the other."""
    by_time = sorted(entries, key=lambda entry: entry["time"])
    for _, run in groupby(by_time, key=lambda entry: entry["in_worker"]):
        yield from sorted(run, key=lambda entry: entry["process"])


def _fixture(name: str, reply: dict[str, Any], read_input: Any, versions: Any) -> Fixture:
    arguments = {
        key: read_input(stored["file"]) if "file" in stored else from_tree(stored["value"])
        for key, stored in (reply.pop("arguments") or {}).items()
    }
    arguments = _without_lone_names(arguments)
    case, answer = read_reply(Case(name, {}), from_tree(reply) | {"arguments": arguments})
    return Fixture(case, answer, versions)


def _without_lone_names(value: Any) -> Any:
    """A number picked from a named vector, such as ``alphas["low"]``, keeps a name of no use."""
    if isinstance(value, dict):
        return {name: _without_lone_names(item) for name, item in value.items()}
    is_lone = isinstance(value, Labelled) and value.values.shape == (1,)
    return from_tree(value.values) if is_lone else value


def _site(fields: dict[str, Any] | None) -> Site:
    if fields is None:
        return Site()
    fields["mentions"] = tuple(vector(fields["mentions"]).tolist())
    fields["via"] = fields.get("via") and _site(fields["via"])
    return Site(**fields)


def _outline(fields: dict[str, Any]) -> Outline:
    column = {name: vector(value).tolist() for name, value in fields.items()}
    spans = zip(column["first_lines"], column["last_lines"], strict=True)
    calls = list(zip(column["functions"], column["function_lines"], strict=True))
    statements = [range(first, last + 1) for first, last in spans]
    return Outline(fields["file"], statements, calls, column["packages"])
