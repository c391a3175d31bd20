"""A report as plain data, for `--json` and for the web page."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..explain import explain
from ..explain.graphs import graph_pair
from ..values import Labelled
from ..verdict import Outcome, Verdict
from .model import ARGUMENT_COLUMNS, FAILING, Report

FORMAT_VERSION = 1


def plain(value: Any) -> Any:
    """A field's value in JSON's types. Numbers that JSON lacks become text."""
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Labelled):
        return plain(value.values)
    if hasattr(value, "__array__"):
        return plain(np.asanyarray(value).tolist())
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value if isinstance(value, bool | int | float | str | None) else repr(value)


def as_document(report: Report) -> dict[str, Any]:
    return {
        "format": FORMAT_VERSION,
        "port": {"name": report.port, "version": report.port_version},
        "references": report.versions,
        "passed": report.passed,
        "counts": _every_verdict(report.counts),
        "agreeing": len(report.agreeing),
        "excused_unchecked": len(report.excused_unchecked),
        "informative": report.informative,
        "functions": [
            {"reference": reference, "function": function, "counts": _every_verdict(counts)}
            for (reference, function), counts in report.by_function.items()
        ],
        "arguments": [
            {"function": function, "argument": name} | {key: found[key] for key in ARGUMENT_COLUMNS}
            for (function, name), found in report.by_argument.items()
        ],
        "cases": [_case(report, outcome) for outcome in report.outcomes],
        "stale": [_case(report, outcome) for outcome in report.stale],
        "missing": {reference.name: reason for reference, reason in report.missing.items()},
    }


def _every_verdict(counts: Counter[Verdict]) -> dict[str, int]:
    return {verdict.value: counts[verdict] for verdict in Verdict}


def _case(report: Report, outcome: Outcome) -> dict[str, Any]:
    case = outcome.fixture.case
    entry: dict[str, Any] = {
        "function": case.function,
        "name": case.name,
        "verdict": outcome.verdict.value,
        "reason": outcome.reason,
        "unchecked": list(outcome.unchecked),
        "excused_unchecked": list(outcome.excused_unchecked),
        "differences": [plain(difference._asdict()) for difference in outcome.differences],
        "replay": report.replay_command(outcome),
    }
    if outcome.verdict in FAILING:
        entry["explanation"] = explain(outcome)._asdict()
    if outcome.differences and (pair := graph_pair(outcome.as_compared())):
        entry["graphs"] = {
            "labels": pair.labels,
            "expected": _edges(pair.expected),
            "actual": _edges(pair.actual),
        }
    return entry


def _edges(marks: np.ndarray) -> list[list[int]]:
    """Each edge as its two positions and its marks at them."""
    pairs = np.argwhere(np.triu(marks | marks.T, 1)).tolist()
    return [[a, b, int(marks[b, a]), int(marks[a, b])] for a, b in pairs]
