"""Asking R again with its defects repaired, so that a known difference has an expected value."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..fixture import Fixture, Repaired
from ..port import OUTCOME, KnownDifference
from ..specs import NEXT_DRAW, spec_for
from ..values import Recorded, RObject


def with_repairs(
    fixture: Fixture,
    known: Sequence[KnownDifference],
    run: Callable[[Sequence[str]], Mapping[str, Any]],
) -> Fixture:
    """Add the repairs that concern a case one by one, each on top of those before it.

    `run` gives the reply of `run_repaired` in R/repair.R. If a repair fails on a call that R did
    answer, nothing is recorded, and what the rules excuse counts as unchecked.
    """
    changes: dict[str, list[str]] = {}
    found, spec = fixture, spec_for(fixture.case.function)
    # Those that can make R answer at all come first.
    for rule in sorted(known, key=lambda rule: OUTCOME not in rule.fields):
        if not _concerns(rule, replace(found, answer=found.repaired_answer)):
            continue
        changes[rule.name] = []
        reply = run(list(changes))
        fields = {} if found.repaired is None else dict(found.repaired.fields)
        if "error" not in reply:
            found = _with_inputs_of(reply, found)
            given = dict(reply["fields"])
            if reply["random_state"] is None and NEXT_DRAW not in found.answer.fields:
                given.pop(NEXT_DRAW, None)
            changes[rule.name] = spec.differing(found.case, given, found.repaired_answer.fields)
            fields |= {name: given[name] for name in changes[rule.name]}
        elif found.repaired_answer.error is None:
            return fixture
        found = replace(found, repaired=Repaired(dict(changes), fields))
    return found


def _concerns(rule: KnownDifference, fixture: Fixture) -> Any:
    if rule.repair_if is None or (fixture.answer.error is not None and OUTCOME not in rule.fields):
        return False
    try:
        return rule.repair_if(fixture)
    except (LookupError, TypeError, ValueError, AttributeError):
        # The arguments are malformed. Recording R's answer to them must still work.
        return False


def _with_inputs_of(reply: Mapping[str, Any], fixture: Fixture) -> Fixture:
    """A repaired call may put more questions to a user's function, or draw where R did not."""
    case, answer = fixture.case, fixture.answer
    case = replace(case, arguments=_merged(case.arguments, reply["arguments"] or {}))
    if case.random_state is None and reply["random_state"] is not None:
        case = replace(case, random_state=reply["random_state"])
        if answer.error is None:
            answer = replace(answer, fields={**answer.fields, NEXT_DRAW: reply["first_draw"]})
    return replace(fixture, case=case, answer=answer)


def _merged(value: Any, other: Any) -> Any:
    match value, other:
        case Recorded(), Recorded():
            return value.joined(other)
        case RObject(kind, fields), RObject():
            return RObject(kind, _merged(fields, other.fields))
        case dict(), dict():
            return {name: _merged(item, other.get(name)) for name, item in value.items()}
    return value
