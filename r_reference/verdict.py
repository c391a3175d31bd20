"""Judging a port's answer against a fixture."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

from .errors import Unsupported
from .fixture import Answer, Case, Fixture
from .port import OUTCOME, KnownDifference, Port
from .specs import spec_for


class Verdict(StrEnum):
    """How a port's answer to one case stands to the reference's."""

    MATCH = "match"
    MISMATCH = "mismatch"
    KNOWN_DIFFERENCE = "known difference"
    BOTH_REJECT = "both reject"
    UNSUPPORTED = "unsupported"
    R_FAILED = "R failed"


class Difference(NamedTuple):
    field: str
    expected: Any
    actual: Any


@dataclass(frozen=True, eq=False)
class Outcome:
    """For a mismatch, `differences` holds those that no rule excuses.

    `unchecked` are the fields that the binding does not give.
    """

    fixture: Fixture
    verdict: Verdict
    reason: str = ""
    differences: Sequence[Difference] = ()
    answer: Answer | None = None
    known: Sequence[KnownDifference] = ()
    unchecked: Sequence[str] = ()


class Runner(Protocol):
    def answer(self, case: Case) -> Answer: ...


def check(fixture: Fixture, port: Port, runner: Runner | None = None) -> Outcome:
    """Replay a fixture. `runner` runs the port somewhere else, such as in another process."""
    try:
        answer = (runner or port).answer(fixture.case)
    except Unsupported as error:
        return Outcome(fixture, Verdict.UNSUPPORTED, f"{port.name} does not support {error}")
    binding = port.bindings[fixture.case.function]
    return judge(fixture, answer, binding.known, binding.fields)


def judge(
    fixture: Fixture,
    answer: Answer,
    known: Sequence[KnownDifference] = (),
    fields: Collection[str] | None = None,
) -> Outcome:
    expected = fixture.answer
    unchecked = [name for name in expected.fields if fields is not None and name not in fields]
    if expected.error is not None and answer.error is not None:
        if not (expected.crashed or answer.crashed):
            return Outcome(fixture, Verdict.BOTH_REJECT, expected.error, answer=answer)
    elif expected.fields and len(unchecked) == len(expected.fields):
        return Outcome(fixture, Verdict.UNSUPPORTED, "the binding gives none of the spec's fields")
    differences = _differences(fixture, answer, unchecked)
    if not differences:
        return Outcome(fixture, Verdict.MATCH, answer=answer, unchecked=unchecked)
    if answer.crashed:
        return Outcome(fixture, Verdict.MISMATCH, "the port failed", differences, answer)
    differing = {difference.field for difference in differences}
    rules = [r for r in known if differing & set(r.fields) and r.applies(fixture, answer)]
    unexcused = [d for d in differences if not any(d.field in rule.fields for rule in rules)]
    if not unexcused:
        reason = " ".join(rule.reason for rule in rules)
        verdict = Verdict.KNOWN_DIFFERENCE
        return Outcome(fixture, verdict, reason, differences, answer, rules, unchecked)
    if expected.error is not None:
        return Outcome(fixture, Verdict.R_FAILED, expected.error, differences, answer)
    return Outcome(fixture, Verdict.MISMATCH, "", unexcused, answer, rules, unchecked)


def _differences(fixture: Fixture, answer: Answer, unchecked: Sequence[str]) -> list[Difference]:
    expected = fixture.answer
    if expected.error is not None or answer.error is not None:
        return [Difference(OUTCOME, _in_words(expected), _in_words(answer))]
    spec = spec_for(fixture.case.function)
    return [
        Difference(name, value, answer.fields.get(name, "(no such field)"))
        for name, value in expected.fields.items()
        if name not in unchecked
        and not (name in answer.fields and spec.comparison(name).agrees(value, answer.fields[name]))
    ]


def _in_words(answer: Answer) -> str:
    return "an answer" if answer.error is None else f"error: {answer.error}"
