"""A migration's report: a line for each call site, what needs a look, and what was left out."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from ..report.model import FAILING, Report
from ..report.text import difference_lines, value_lines
from ..specs import REFERENCES
from ..verdict import Verdict
from .capture import Capture, Outline, Site
from .replay import Step
from .source import printable

_PLOTS = re.compile(r".*[pP]lot.*|pdf|png|svg|jpeg|tiff|dev\.off|par|hist|image|pairs|ggsave")
_SET_UP = {"library", "require", "install.packages", "suppressMessages", "set.seed", "source"}


@dataclass
class Migration:
    """`faults` says where analysis.py, run as written, departs from the replayed calls."""

    capture: Capture
    steps: Sequence[Step]
    faults: list[str] = field(default_factory=list)

    @property
    def report(self) -> Report:
        return Report("pycausal_port", outcomes=[step.outcome for step in self.steps])

    @property
    def passed(self) -> bool:
        return self.report.passed and not self.faults and self.capture.stop is None

    @property
    def by_site(self) -> dict[tuple[Site, str], list[Step]]:
        sites: dict[tuple[Site, str], list[Step]] = {}
        for step in self.steps:
            sites.setdefault((step.call.site, step.outcome.fixture.case.function), []).append(step)
        return sites

    def as_text(self, every_call: bool = False) -> str:
        versions = ", ".join(f"{name} {found[0]}" for name, found in self.report.versions.items())
        rows = [(str(site), name, _counted(steps)) for (site, name), steps in self.by_site.items()]
        parts = [[f"{self.capture.script.name}, run in {versions or 'R'}"], _aligned(rows)]
        for (site, function), steps in self.by_site.items():
            parts += _findings(f"{site} {function}", steps)
        parts.append(["Not migrated", *(f"  {line}" for line in self._left_out())])
        if every_call:
            parts.append(["Each call, with its variable", *_aligned(map(_row, self.steps))])
        parts.append([*self.faults, *(self.capture.stop or "").splitlines(), self._summary()])
        return "\n\n".join("\n".join(map(printable, lines)) for lines in parts if lines) + "\n"

    def _summary(self) -> str:
        if not self.steps:
            return "FAILED: no call that has a port was captured, so nothing was written."
        word = "PASSED" if self.passed else "FAILED"
        return f"{word}: {len(self.steps)} calls: {_counted(self.steps)}."

    def _left_out(self) -> Iterator[str]:
        unsupported = [
            (step.call.site, step.outcome.fixture.case.function, step.outcome.reason)
            for step in self.steps
            if not step.is_migrated
        ]
        for site, function, reason in dict.fromkeys([*unsupported, *self.capture.left_out]):
            yield f"{site} {function}: {reason}"
        for outline in self.capture.outlines:
            sites = [one for site, _ in self.by_site for one in (site, site.via) if one]
            yield from _other_code(outline, {s.line for s in sites if s.file == outline.file})
        yield "Inputs are saved as R passed them, so the code that made them is not in analysis.py."


def _counted(steps: Iterable[Step]) -> str:
    counts = Counter(step.outcome.verdict for step in steps)
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())


def _row(step: Step) -> tuple[str, ...]:
    case = step.outcome.fixture.case
    return str(step.call.site), case.function, case.name, step.outcome.verdict


def _aligned(rows: Iterable[Sequence[str]]) -> list[str]:
    table = list(rows)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in table]


def _findings(place: str, steps: Sequence[Step]) -> Iterator[list[str]]:
    """The first call of each kind that did not simply match."""
    shown = set()
    for step in steps:
        outcome = step.outcome
        kind = (outcome.verdict, bool(step.by_default), *(rule.name for rule in outcome.known))
        if kind in shown:
            continue
        shown.add(kind)
        where = f"{place} ({outcome.fixture.case.name})"
        if outcome.verdict in FAILING:
            yield [f"{outcome.verdict.upper()}: {where}", *difference_lines(outcome)]
        elif outcome.verdict is Verdict.BOTH_REJECT and outcome.answer:
            said = [f"  R:      {outcome.reason}", f"  Python: {outcome.answer.error}"]
            yield [f"BOTH REJECT: {where}", *said]
        elif outcome.verdict is Verdict.KNOWN_DIFFERENCE:
            reasons = [f"  {rule.reason}" for rule in outcome.known]
            yield [f"KNOWN DIFFERENCE: {where}", *reasons, *value_lines(outcome, "R", "Python")]
        elif step.by_default:
            yield [
                f"R'S ANSWER IS A KNOWN WRONG ONE: {where}",
                "  analysis.py repeats it with like_r=True. Drop that for the answer by default.",
                *value_lines(replace(outcome, differences=step.by_default), "R", "default"),
            ]


def _other_code(outline: Outline, migrated: set[int]) -> Iterator[str]:
    plots = {line for name, line in outline.calls if _PLOTS.fullmatch(name)}
    set_up = {line for name, line in outline.calls if name in _SET_UP}
    rest = {
        line
        for statement in outline.statements
        if (migrated | plots).isdisjoint(statement) and statement.start not in set_up
        for line in statement
    }
    rest |= {line for _, line in outline.calls} - migrated - plots - set_up
    name = Path(outline.file).name
    if rest:
        yield f"{name}: data preparation and other R code on lines {_ranges(rest)}"
    if plots:
        yield f"{name}: plots on lines {_ranges(plots)}"
    if packages := [package for package in outline.packages if package not in REFERENCES]:
        yield f"{name}: other packages: {', '.join(packages)}"


def _ranges(lines: set[int]) -> str:
    runs = groupby(enumerate(sorted(lines)), lambda pair: pair[1] - pair[0])
    spans = [[line for _, line in run] for _, run in runs]
    return ", ".join(f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)
