"""What is installed for live runs, where it was looked for, and how to get the rest."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import metadata
from typing import NamedTuple

from .errors import HarnessError
from .references.embedded_r import R_SOURCES
from .references.live import LiveReference
from .references.rscript import find_rscript
from .specs import BASE_R, Reference, all_references, r_package

_RPY2 = 'pip install rpy2 (with R 4.2 or older: pip install "rpy2==3.5.17")'


class Finding(NamedTuple):
    name: str
    version: str | None
    where: str
    fix: str
    optional: bool = False

    def __str__(self) -> str:
        if self.version:
            return f"ok       {self.name} {self.version}: {self.where}"
        fix = f"\n         To fix: {self.fix}" if self.fix else ""
        return f"{'absent ' if self.optional else 'MISSING'}  {self.name}: {self.where}{fix}"


def examine(packages: Sequence[str] = ()) -> Iterator[Finding]:
    """R, rpy2 and the R packages named; by default, every reference that a spec has."""
    named = [replace(r_package(name), only_for="") for name in packages]
    references = named or [one for one in all_references() if one != BASE_R]
    in_r = list(_r_and_packages([one for one in references if one.language == "R"]))
    yield from in_r
    rpy2 = _python_package("rpy2", _RPY2)
    if rpy2.version and in_r[0].version:
        with LiveReference() as live:
            if problem := live.missing([BASE_R]).get(BASE_R):
                rpy2 = Finding(f"rpy2 {rpy2.version}", None, problem.partition("; `")[0], _RPY2)
    yield rpy2
    for peer in references:
        if peer.language != "R":
            yield _python_package(peer.name, _fix(peer))._replace(optional=True)


def _fix(reference: Reference) -> str:
    return reference.install + (f" (for {reference.only_for})" if reference.only_for else "")


def _r_and_packages(references: Sequence[Reference]) -> Iterator[Finding]:
    names = [reference.name for reference in references]
    try:
        found = _ask_rscript(names)
    except HarnessError as error:
        yield Finding("R", None, str(error), "")
        found = dict.fromkeys([*names, "libraries"], ("", "no R to look in"))
    else:
        yield Finding(
            "R", found["R"][0], f"{found['R'][1]}; libraries: {found['libraries'][1]}", ""
        )
    for one in references:
        yield Finding(one.name, *found[one.name], f"in R, {_fix(one)}", bool(one.only_for))


def _ask_rscript(packages: list[str]) -> dict[str, tuple[str, str]]:
    command = [find_rscript(), str(R_SOURCES / "doctor.R"), *packages]
    run = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    rows = [line.split("\t") for line in run.stdout.splitlines()]
    found = {row[0]: (row[1], row[2]) for row in rows if len(row) == 3}
    if not found.keys() >= set(packages):
        raise HarnessError(f"{command[0]} does not work: {run.stderr.strip()}")
    return found


def _python_package(name: str, fix: str) -> Finding:
    try:
        return Finding(name, metadata.version(name), sys.executable, fix)
    except metadata.PackageNotFoundError:
        return Finding(name, None, f"not installed for {sys.executable}", fix)
