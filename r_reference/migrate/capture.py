"""Running a script in real R, and reading what R/capture logged."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from pycausal_port import read_r

from ..bindings.lookup import find_port
from ..errors import HarnessError
from ..fixture import Case, Fixture
from ..references.embedded_r import R_SOURCES
from ..references.live import read_reply
from ..references.rscript import find_rscript
from ..specs import Spec, all_specs
from ..specs.coverage import NOT_PORTED
from ..values import Labelled, from_tree
from .bridge import write_for_r
from .recording import compared_fields

MOST_CALLS = 100
_CAPTURE = R_SOURCES / "capture"


@dataclass(frozen=True)
class Site:
    """Where a call is written. It assigns to `target`.

    If it is inside one of the script's functions, `via` is the call of that function.
    """

    file: str = ""
    line: int = 0
    column: int = 0
    text: str = ""
    target: str | None = None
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
    """`statement` numbers the top-level statement that was running."""

    fixture: Fixture
    site: Site
    statement: int | None = None


@dataclass
class Capture:
    """`left_out` holds the calls without a fixture, as (site, function, reason). `stop` says why
    the script did not reach its end."""

    script: Path
    calls: list[CapturedCall] = field(default_factory=list)
    left_out: list[tuple[Site, str, str]] = field(default_factory=list)
    stop: str | None = None


def run_traced(
    script: Path,
    arguments: Sequence[str],
    folder: Path,
    seed: int,
    most_calls: int = MOST_CALLS,
    time_limit: float | None = None,
) -> str | None:
    """Run a script as Rscript would, with notes in `folder`. Says why it stopped early, if it did.

    It starts from `seed`, as if that were the one that R takes from the clock.
    """
    (folder / "specs.dcf").write_text(
        "\n".join(
            f"name: {name}\npackage: {spec.reference.name}\nanswer: {spec.answer}\n"
            f"by_structure: {spec.by_structure}\n"
            for name, spec in _captured_specs().items()
        )
    )
    write_for_r(folder / "compared.rds", compared_fields())
    program = _CAPTURE / "document.R" if is_document(script) else script
    # Rscript would take a leading dash for an option.
    name = os.path.join(os.curdir, program) if str(program).startswith("-") else str(program)  # noqa: PTH118
    settings = _settings(script, folder, most_calls)
    settings |= {"R_TESTS": str(_CAPTURE / "start.R"), "R_REFERENCE_SEED": str(seed)}
    try:
        done = subprocess.run([find_rscript(), name, *arguments], env=settings, timeout=time_limit)
    except subprocess.TimeoutExpired:
        return f"The script was stopped at the time limit of {time_limit:g} s."
    return f"R ended with the status {done.returncode}." if done.returncode else None


def _captured_specs() -> dict[str, Spec]:
    """Those that we port. A project's own specs may name other functions."""
    ported = (spec for name, spec in all_specs().items() if name in find_port().bindings)
    return {spec.export: spec for spec in ported if spec.reference.migrated}


def is_document(script: Path) -> bool:
    return script.suffix.lower() in (".rmd", ".qmd")


def _settings(script: Path, folder: Path, most_calls: int) -> dict[str, str]:
    return os.environ | {
        "R_REFERENCE_SCRIPT": script.resolve().as_posix(),
        "R_REFERENCE_CAPTURE": folder.as_posix(),
        "R_REFERENCE_MOST_CALLS": str(most_calls),
        "R_REFERENCE_MAIN": "",
    }


def collect(
    script: Path, folder: Path, most_calls: int = MOST_CALLS, stop: str | None = None
) -> Capture:
    """Have R take the logged calls apart, and read them."""
    found = Capture(script, stop=stop)
    if not any(folder.glob("*.log")):
        return found
    command = [find_rscript(), str(_CAPTURE / "finish.R"), str(R_SOURCES)]
    settings = _settings(script, folder, most_calls)
    done = subprocess.run(
        command, env=settings, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise HarnessError(f"R could not read the captured calls: {done.stderr.strip()}")
    entries = read_r(folder / "capture.rds")
    versions = {
        entry["name"]: {"R": entry["r_version"], entry["name"]: entry["version"]}
        for entry in entries
        if entry["kind"] == "package"
    }
    read_input = cache(lambda name: from_tree(read_r(folder / name)))
    specs = _captured_specs()
    for entry in _in_order(entries):
        site, name = _site(entry.get("site")), entry.get("name", "")
        match entry:
            case {"reply": reply}:
                spec = specs[name]
                fixture = _fixture(spec.function, reply, read_input, versions[spec.reference.name])
                found.calls.append(CapturedCall(fixture, site, entry.get("statement")))
            case {"problem": problem}:
                found.left_out.append((site, name, problem))
            case {"kind": "unported"}:
                found.left_out.append((site, name, _why_unported(name)))
            case {"kind": "capped"}:
                reason = f"calls after the first {most_calls:,}; --max-calls raises the limit"
                found.left_out.append((site, name, reason))
            case {"kind": "stop", "message": message} if stop:
                found.stop = f"The script stopped at {site}: {message.strip()}"
    found.left_out = list(dict.fromkeys(found.left_out))
    return found


def _why_unported(name: str) -> str:
    return f"it has no port of its own. {NOT_PORTED.get(name, '')}".strip()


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
    fields["via"] = fields.get("via") and _site(fields["via"])
    return Site(**fields)
