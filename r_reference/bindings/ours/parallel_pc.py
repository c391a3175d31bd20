"""ParallelPC's searches, which are older versions of pcalg's, spread over processes."""

from dataclasses import replace
from functools import partial

from ...expression import Call, Expression
from ...fixture import Case
from ...port import OUTCOME, Arguments, Describe
from ...specs import NEXT_DRAW, spec_for
from ...values import Recorded, vector
from . import fci, pc, port
from .rules import repaired

# It accepts solve.confl and never reads it.
_UNUSED = {"solve.confl", "num.cores", "num_workers", "workers", "mem.efficient"}


def _as_in_pcalg(describe: Describe, arguments: Arguments) -> Expression:
    case = arguments.case
    kept = {
        name: value
        for name, value in case.arguments.items()
        if name not in _UNUSED and not (isinstance(value, str) and value == "parallel")
    }
    if case.function.endswith("parallel") and isinstance(test := kept["indepTest"], Recorded):
        kept["indepTest"] = _both_ways(test)
    inner = Arguments(replace(case, arguments=kept))
    found = describe(inner)
    arguments.unread, arguments.later_fields = inner.unread, inner.later_fields
    assert isinstance(found, Call)
    if case.function.startswith("fci"):
        found.keywords_.update(pdsep_vote=True, like_r=True)
    return found


def _both_ways(test: Recorded) -> Recorded:
    """The parallel skeleton makes each unconditional test once, and counts it twice."""
    pairs = zip(test.questions, test.answers, strict=True)
    turned = [([y, x, given], p) for (x, y, given), p in pairs if not vector(given).size]
    questions, answers = [one for one, _ in turned], [p for _, p in turned]
    return Recorded([*questions, *test.questions], [*answers, *test.answers])


def _fixes_pairs(case: Case) -> bool:
    return any(case.arguments.get(name) is not None for name in ("fixedGaps", "fixedEdges"))


for _describe in pc.skeleton, pc.pc, fci.fci, fci.rfci:
    _search = _describe.__name__
    _like = port.bindings[_search]
    _fixed_pairs = repaired(
        "parallel-pc-fixed-pairs",
        "ParallelPC stops on any fixedEdges, and with fixedGaps makes each variable its own "
        "neighbour.",
        "We give pcalg's answer.",
        (*spec_for(_search).fields, OUTCOME, NEXT_DRAW),
        lambda case, theirs: _fixes_pairs(case),
    )
    _printing = repaired(
        "parallel-pc-printing",
        "ParallelPC's parallel skeleton prints suffStat's second item, and stops if it cannot.",
        "We print nothing.",
        _fixed_pairs.fields,
        lambda case, theirs: theirs.error is not None,
    )
    for _way, _own in ("stable", [_fixed_pairs]), ("parallel", [_fixed_pairs, _printing]):
        port.binds(f"{_search}_{_way}", _like.extract, known=[*_own, *_like.known])(
            partial(_as_in_pcalg, _describe)
        )
