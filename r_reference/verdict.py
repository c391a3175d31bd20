"""Judging a port's answer against a fixture."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Protocol

from .compare import Difference
from .errors import Unsupported
from .fixture import Answer, Case, Fixture
from .port import OUTCOME, KnownDifference, Port
from .specs import NEXT_DRAW, spec_for
from .structural import paired, top_field


class Verdict(StrEnum):
    """How a port's answer to one case stands to the reference's."""

    MATCH = "match"
    MISMATCH = "mismatch"
    KNOWN_DIFFERENCE = "known difference"
    BOTH_REJECT = "both reject"
    UNSUPPORTED = "unsupported"
    R_FAILED = "R failed"


@dataclass(frozen=True, eq=False)
class Outcome:
    """For a mismatch, `differences` holds those that no rule excuses.

    `unchecked` are the fields that the binding does not give, and `excused_unchecked` those that a
    rule excused without saying what they must be. `repaired` is set for a mismatch with the
    reference's repaired answer. `lacking` are the arguments that made the case unsupported.
    """

    fixture: Fixture
    verdict: Verdict
    reason: str = ""
    differences: Sequence[Difference] = ()
    answer: Answer | None = None
    known: Sequence[KnownDifference] = ()
    unchecked: Sequence[str] = ()
    excused_unchecked: Sequence[str] = ()
    repaired: Answer | None = None
    lacking: Sequence[str] = ()

    def as_compared(self) -> "Outcome":
        """The same, with the answer that `differences` refer to in the reference's place."""
        answer = self.repaired or self.fixture.answer
        return replace(self, fixture=replace(self.fixture, answer=answer))


class Runner(Protocol):
    def answer(self, case: Case) -> Answer: ...


def check(fixture: Fixture, port: Port, runner: Runner | None = None) -> Outcome:
    """Replay one fixture.

    Parameters
    ----------
    fixture
        A case with the reference's answer.
    port
        The implementation to check.
    runner
        Runs the port somewhere else, such as in another process.

    Returns
    -------
    Outcome
        With the `verdict`, its `reason` and the `differences`.

    Raises
    ------
    HarnessError
        If the port binds the function under a name that has no spec.

    Examples
    --------
    >>> from r_reference.store import shipped_fixtures
    >>> fixture = load_fixture(shipped_fixtures() / "pc" / "random-000.json")
    >>> check(fixture, Port("empty")).reason
    'empty does not support the function pc'
    """
    try:
        answer = (runner or port).answer(fixture.case)
    except Unsupported as error:
        reason = f"{port.name} does not support {error}"
        return Outcome(fixture, Verdict.UNSUPPORTED, reason, lacking=error.arguments)
    binding = port.bindings[fixture.case.function]
    if spec_for(fixture.case.function).by_structure:
        return judge_given(fixture, answer, binding.known, binding.fields or ())
    return judge(fixture, answer, binding.known, binding.fields)


def judge_given(
    fixture: Fixture,
    answer: Answer,
    known: Sequence[KnownDifference] = (),
    promised: Collection[str] = (),
) -> Outcome:
    """Without a spec: judge the `promised` fields, or else those that the port gives."""
    if fixture.answer.error is not None or answer.error is not None:
        return judge(fixture, answer, known)
    expected, given = paired(fixture.answer.fields, answer.fields)
    seen = replace(fixture, answer=replace(fixture.answer, fields=expected))
    outcome = judge(seen, replace(answer, fields=given), known, promised or given)
    if outcome.verdict is Verdict.UNSUPPORTED:
        names = ", ".join(fixture.answer.fields)
        reason = f"the binding of {fixture.case.function} gives none of the fields {names}"
        outcome = replace(outcome, reason=reason)
    return replace(outcome, fixture=fixture)


def judge(
    fixture: Fixture,
    answer: Answer,
    known: Sequence[KnownDifference] = (),
    fields: Collection[str] | None = None,
) -> Outcome:
    """Compare with the reference's answer or, where `known` calls for it, with the repaired one."""
    theirs = fixture.answer
    if theirs.fields and fields is not None and theirs.fields.keys().isdisjoint(fields):
        return Outcome(fixture, Verdict.UNSUPPORTED, "the binding gives none of the spec's fields")
    changes = _recorded_changes(fixture, known)
    repairs = [rule for rule in known if changes.get(rule.name) and rule.requires is None]
    target = _repaired_by(repairs, fixture)
    unchecked = [name for name in target.fields if fields is not None and name not in fields]
    departures = _differences(fixture.case, theirs, answer, unchecked)
    if answer.crashed:
        return Outcome(fixture, Verdict.MISMATCH, "the port failed", departures, answer)
    if theirs.error is None and answer.error is None and (rule := _must_refuse(fixture, known)):
        lapse = Difference(OUTCOME, "an answer to bad input", "an answer, in place of a refusal")
        return Outcome(fixture, Verdict.MISMATCH, rule.reason, [lapse], answer)

    wrong = _differences(fixture.case, target, answer, unchecked) if repairs else departures
    names = {top_field(difference.field, target.fields) for difference in wrong}
    so_far = replace(fixture, answer=target)
    excuses = [r for r in known if names & set(r.fields) and _excuses(r, so_far, answer, changes)]
    excused = {name for rule in excuses for name in rule.fields}
    if unexcused := [d for d in wrong if top_field(d.field, target.fields) not in excused]:
        if target.error is not None:
            return Outcome(fixture, Verdict.R_FAILED, target.error, wrong, answer)
        outcome = Outcome(fixture, Verdict.MISMATCH, "", unexcused, answer, excuses, unchecked)
        if not repairs:
            return outcome
        reason = f"R was repaired for {', '.join(rule.name for rule in repairs)}."
        return replace(outcome, reason=reason, repaired=target)
    if not departures:
        if theirs.error is not None:
            return Outcome(fixture, Verdict.BOTH_REJECT, theirs.error, answer=answer)
        return Outcome(fixture, Verdict.MATCH, answer=answer, unchecked=unchecked)

    checking = [r for r in excuses if r.requires and (r.repair_if is None or r.name in changes)]
    on_trust = sorted(names.difference(*(rule.fields for rule in checking)))
    rules = [*(repairs if answer.error is None else ()), *excuses]
    reason = " ".join(rule.reason for rule in rules)
    verdict = Verdict.KNOWN_DIFFERENCE
    return Outcome(fixture, verdict, reason, departures, answer, rules, unchecked, on_trust)


def _must_refuse(fixture: Fixture, known: Sequence[KnownDifference]) -> KnownDifference | None:
    return next((r for r in known if r.refuses and _holds(r.refuses, fixture.case)), None)


def _recorded_changes(
    fixture: Fixture, known: Sequence[KnownDifference]
) -> Mapping[str, Sequence[str]]:
    """Repairs build on each other, so they count only for a port that has all that took effect."""
    changes = fixture.repaired.changes if fixture.repaired else {}
    declared = {rule.name for rule in known if rule.repair_if}
    return changes if all(name in declared for name in changes if changes[name]) else {}


def _repaired_by(repairs: Sequence[KnownDifference], fixture: Fixture) -> Answer:
    """Only in the fields that the rules name."""
    if not repairs:
        return fixture.answer
    repaired, spec = fixture.repaired_answer.fields, spec_for(fixture.case.function)
    named = {name for rule in repairs for name in rule.fields}
    if fixture.answer.error is not None:
        named = {*(repaired if spec.by_structure else spec.fields), NEXT_DRAW}
    return Answer({**fixture.answer.fields, **{n: v for n, v in repaired.items() if n in named}})


def _excuses(
    rule: KnownDifference, fixture: Fixture, answer: Answer, changes: Mapping[str, Sequence[str]]
) -> Any:
    if rule.repair_if is None:
        met = rule.requires is None or _holds(rule.requires, fixture, answer)
        return met and rule.applies(fixture, answer)
    if rule.name not in changes:
        return _holds(rule.applies, fixture, answer)
    return changes[rule.name] and rule.requires and _holds(rule.requires, fixture, answer)


def _holds(condition: Callable[..., Any], *about: Any) -> Any:
    try:
        return condition(*about)
    except (AttributeError, LookupError, TypeError, ValueError):
        # A field has another shape or type than the condition is about.
        return False


def _differences(
    case: Case, expected: Answer, answer: Answer, unchecked: Sequence[str]
) -> list[Difference]:
    if expected.error is not None or answer.error is not None:
        both_reject = all(one.error is not None and not one.crashed for one in (expected, answer))
        return [] if both_reject else [Difference(OUTCOME, _in_words(expected), _in_words(answer))]
    compared = {name: value for name, value in expected.fields.items() if name not in unchecked}
    return spec_for(case.function).differences(case, compared, answer.fields)


def _in_words(answer: Answer) -> str:
    return "an answer" if answer.error is None else f"error: {answer.error}"
