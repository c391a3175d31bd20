"""Recording fixtures, and verifying a port against them."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace

from .bindings.lookup import OURS
from .cases import standard_cases
from .compile_ahead import compiling_ahead
from .errors import MissingPackage
from .fixture import Fixture
from .port import Port
from .progress import with_progress
from .references.live import LiveReference
from .report.model import Report
from .specs import NEXT_DRAW, r_package, spec_for
from .store import find_fixtures, load_fixture, save_fixture, shipped_fixtures
from .subject import Subject
from .verdict import Verdict, judge
from .worker import TIME_LIMIT


def record(
    functions: Iterable[str], folder: str | os.PathLike[str], live: LiveReference
) -> list[Fixture]:
    """Record the standard cases. Each is written once answered, so an interruption loses none."""
    cases = list(standard_cases(functions))
    return [save_fixture(live.ask(case), folder) for case in with_progress(cases, "Recording")]


def verify(
    paths: Iterable[str | os.PathLike[str]] = (),
    port: str = OURS,
    live: bool = False,
    time_limit: float = TIME_LIMIT,
) -> Report:
    """Check a port against fixtures.

    Parameters
    ----------
    paths
        Files and folders; by default, the shipped fixtures.
    port
        Ours, the name of an installed one, or ``module:name``.
    live
        Whether the references answer afresh. The report then also lists the fixtures whose
        answer they no longer give.
    time_limit
        The most seconds for one case.

    Returns
    -------
    Report
        With `passed`, `counts` and `failures`.

    Raises
    ------
    HarnessError
        If the port cannot be loaded, or a fixture is missing or damaged.

    Examples
    --------
    >>> from r_reference.store import shipped_fixtures
    >>> verify([shipped_fixtures() / "wgtMatrix"]).passed
    True
    """
    paths = list(paths)
    with ExitStack() as stack:
        if port == OURS and not paths:
            stack.enter_context(compiling_ahead())
        fixtures = [load_fixture(path) for path in find_fixtures(paths or [shipped_fixtures()])]
        subject = stack.enter_context(Subject(port, time_limit))
        report = Report(port, subject.version)
        if live:
            reference = stack.enter_context(LiveReference(time_limit))
            functions = list({fixture.case.function for fixture in fixtures})
            askable, report.missing = reference.available(functions)
        for fixture in with_progress(fixtures, "Verifying"):
            if live and fixture.case.function in askable:
                fixture = _ask_afresh(fixture, reference, subject.port, report)
            report.outcomes.append(subject.check(fixture))
    return report


def _ask_afresh(recorded: Fixture, live: LiveReference, port: Port, report: Report) -> Fixture:
    try:
        fresh = live.ask(recorded.case, port.rules(recorded.case.function))
    except MissingPackage as error:
        report.missing[r_package(error.package)] = str(error)
        return recorded
    # A recorded repair may have drawn where the call itself does not, and another port has none.
    undrawn = {NEXT_DRAW} if recorded.repaired and fresh.case.random_state is None else set()
    drift = judge(recorded, fresh.answer, fields=recorded.answer.fields.keys() - undrawn)
    failed_again = recorded.answer.crashed and fresh.answer.crashed
    if drift.verdict not in (Verdict.MATCH, Verdict.BOTH_REJECT) and not failed_again:
        report.stale.append(drift)
    elif recorded.repaired and fresh.repaired:
        # Evidence is left out: it may be a sample, or a measure of rounding.
        spec = spec_for(recorded.case.function)
        fields = None if spec.by_structure else spec.fields
        drift = judge(
            replace(recorded, answer=recorded.repaired_answer), fresh.repaired_answer, fields=fields
        )
        if (
            drift.verdict is Verdict.MISMATCH
            and recorded.repaired.changes.keys() == fresh.repaired.changes.keys()
        ):
            report.stale.append(drift)
    # The recorded arguments stay: a user's function may hold more answers than this run asked for.
    state = fresh.case.random_state
    return replace(fresh, case=replace(recorded.case, random_state=state), path=recorded.path)
