"""A report for the terminal."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from ..bindings.lookup import OURS
from ..explain import explain
from ..specs import spec_for
from ..verdict import Outcome, Verdict
from .document import plain
from .model import ARGUMENT_COLUMNS, Report

_MOST_SHOWN, _MOST_REASONS, _MOST_FIELDS = 20, 5, 10
_MOST_CHARACTERS = 400


def as_text(report: Report) -> str:
    parts = [_heading(report), *_tables(report), *_notes(report)]
    parts += [failure_text(report, outcome) for outcome in report.failures[:_MOST_SHOWN]]
    if (hidden := len(report.failures) - _MOST_SHOWN) > 0:
        parts.append(f"{hidden} more failures are not shown; --json and --html list them all.")
    parts += map(_stale, report.stale)
    return "\n\n".join([*parts, _summary(report)])


def failure_text(report: Report, outcome: Outcome) -> str:
    case = outcome.fixture.case
    lines = [f"{outcome.verdict.upper()}: {case.function} {case.name}", *difference_lines(outcome)]
    if command := report.replay_command(outcome):
        lines.append(f"  replay: {command}")
    return "\n".join(lines)


def difference_lines(outcome: Outcome) -> list[str]:
    """The explanation, then each differing field with both values."""
    reference = spec_for(outcome.fixture.case.function).reference
    name = "R" if reference.language == "R" else reference.name
    if outcome.repaired is not None:
        values = value_lines(outcome, f"{name}, repaired", "port")
        return [f"  {explain(outcome)}", f"  {outcome.reason}", *values]
    return [f"  {explain(outcome)}", *value_lines(outcome, name, "port")]


def value_lines(outcome: Outcome, first: str, second: str) -> Iterator[str]:
    width = max(len(first), len(second)) + 1
    for field, expected, actual in outcome.differences[:_MOST_FIELDS]:
        yield f"  field {field}"
        yield f"    {first + ':':{width}} {_short(expected)}"
        yield f"    {second + ':':{width}} {_short(actual)}"
    if (hidden := len(outcome.differences) - _MOST_FIELDS) > 0:
        yield f"  and {hidden} more fields"


def _short(value: Any) -> str:
    text = json.dumps(plain(value), ensure_ascii=False)
    return text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS] + " ..."


def _heading(report: Report) -> str:
    port = " ".join(filter(None, [report.port, report.port_version]))
    references = ", ".join(f"{name} {'/'.join(found)}" for name, found in report.versions.items())
    return f"{port} against {references or 'nothing'}"


def _tables(report: Report) -> Iterator[str]:
    rows = [["reference", "function", *Verdict]]
    for names, counts in [*report.by_function.items(), (("", "total"), report.counts)]:
        rows.append([*names, *(str(counts[verdict]) for verdict in Verdict)])
    yield _aligned(rows)
    if by_argument := report.by_argument:
        rows = [["function", "argument", *ARGUMENT_COLUMNS]]
        for names, found in by_argument.items():
            rows.append([*names, *(str(found[column]) for column in ARGUMENT_COLUMNS)])
        yield _aligned(rows)


def _aligned(rows: list[list[str]]) -> str:
    """Two columns of names, then counts."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligned = [str.ljust] * 2 + [str.rjust] * (len(widths) - 2)
    return "\n".join(
        "  ".join(
            align(cell, width) for align, cell, width in zip(aligned, row, widths, strict=True)
        )
        for row in rows
    )


def _commonest_rules(outcomes: Iterable[Outcome]) -> str:
    known = Counter(rule.name for outcome in outcomes for rule in outcome.known)
    named = ", ".join(f"{name} ({count})" for name, count in known.most_common(_MOST_REASONS))
    return named + (f" and {len(known) - _MOST_REASONS} more" if len(known) > _MOST_REASONS else "")


def _notes(report: Report) -> Iterator[str]:
    if named := _commonest_rules(report.outcomes):
        yield f"Known differences: {named}.\n--json and --html give the reason for each."
    if on_trust := report.excused_unchecked:
        yield (
            f"Unchecked, and so not counted as agreement: {_commonest_rules(on_trust)}.\n"
            "Either the rule does not say what the answer must be, or the fixture has no repaired "
            "answer; --live asks R for one."
        )
    unchecked: dict[str, set[str]] = {}
    for outcome in report.outcomes:
        unchecked.setdefault(outcome.fixture.case.function, set()).update(outcome.unchecked)
    for function, fields in unchecked.items():
        if fields:
            yield f"Unsupported fields of {function}, not compared: {', '.join(sorted(fields))}"
    for function, paths in report.idle_paths.items():
        yield f"NOT USED: `refine` names {', '.join(paths)}, which no answer of {function} has."
    unsupported = Counter(o.reason for o in report.outcomes if o.verdict is Verdict.UNSUPPORTED)
    if unsupported:
        yield "\n".join(f"{reason} ({n})" for reason, n in unsupported.most_common(_MOST_REASONS))
    if not report.compared and report.port == OURS and report.outcomes:
        yield "To check your own implementation, add --port MODULE:NAME."
    if len(report.outcomes) == 1 and report.outcomes[0].verdict is Verdict.BOTH_REJECT:
        yield f"The reference says: {report.outcomes[0].reason}"
    for reference, reason in report.missing.items():
        yield f"NOT RUN LIVE: {reference.name}: {reason}"


def _stale(outcome: Outcome) -> str:
    heading = f"STALE: the reference no longer gives the answer in {outcome.fixture.path}"
    return "\n".join([heading, *value_lines(outcome, "recorded", "today")])


def _summary(report: Report) -> str:
    if not report.compared:
        return "FAILED: no case was compared."
    counts: Counter[str] = Counter(
        f"unchecked {outcome.verdict}" if outcome.excused_unchecked else outcome.verdict
        for outcome in report.outcomes
    )
    found = [f"{count} {verdict}" for verdict, count in counts.most_common()]
    found += [f"{len(report.stale)} stale"] if report.stale else []
    word = "PASSED" if report.passed else "FAILED"
    return f"{word}: {len(report.outcomes)} cases: {', '.join(found)}."
