"""Fresh random cases, put to the live reference and to a port."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from .bindings.lookup import OURS
from .cases import draw_case, generators
from .cases.draw import Draw
from .cases.varied import varied_case
from .errors import HarnessError
from .explain import explain
from .fixture import Case, Fixture
from .package_suite import harvest
from .progress import with_progress
from .references.live import LiveReference
from .references.scratch import scratch_r
from .report.model import FAILING, Report
from .shrink import shrink, size_of
from .specs import spec_for
from .store import find_fixtures, folder_name, load_fixture, save_fixture
from .subject import Subject
from .verdict import Outcome, Verdict
from .worker import TIME_LIMIT

# Cutting can get stuck on a large case. Above this size, smaller ones are drawn afresh.
_SMALL_ENOUGH, _REDRAWS = 6, 60
# Variations of a recorded case that are tried until R accepts one.
_VARIATIONS = 20


def fuzz(
    functions: Iterable[str] = (),
    port: str = OURS,
    cases: int = 100,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    shrinking: bool = True,
    time_limit: float = TIME_LIMIT,
    most_failures: int | None = None,
    recorded: Iterable[str | os.PathLike[str]] = (),
) -> Report:
    """Compare a port with the live reference on fresh cases, of which every third is a hard one.

    Parameters
    ----------
    functions
        They get the cases in turn; by default, all that the port binds.
    port
        Ours, the name of an installed one, or ``module:name``.
    cases
        Their number in all.
    seed
        The same seed gives the same cases.
    out
        A folder in which each failure is saved as a fixture.
    shrinking
        Whether each failure is cut down to a small case first.
    time_limit
        The most seconds for one case.
    most_failures
        The run ends once it has this many.
    recorded
        Fixtures to vary for a function without a generator; by default those near the working
        directory, or else the calls in its package's examples.

    Returns
    -------
    Report
        With `passed`, `counts` and `failures`.

    Raises
    ------
    HarnessError
        If the port or the reference cannot be loaded, or a function is unknown.

    Examples
    --------
    >>> fuzz(["pc"], cases=5).passed  # doctest: +SKIP
    True
    """
    with (
        Subject(port, time_limit) as subject,
        LiveReference(time_limit) as live,
        ExitStack() as stack,
    ):
        report = Report(port, subject.version)
        chosen = list(dict.fromkeys(spec_for(function).function for function in functions))
        if not chosen:
            bound = subject.port.bindings
            chosen = sorted(name for name in bound if name in generators() or "::" in name)
            chosen, report.missing = live.available(chosen)
        if not chosen:
            raise HarnessError(f"{port} binds no function that has a generator of random cases")
        to_vary = [function for function in chosen if function not in generators()]
        for function in to_vary:
            if function not in subject.port.bindings:
                raise HarnessError(f"{port} does not bind {function}; name yours with --port")
        starts = _starts(to_vary, list(recorded), out, subject, time_limit)
        # A recorded call may name a file, which its variations must not write over.
        packages = {spec_for(function).reference for function in to_vary}
        apart = {one: stack.enter_context(scratch_r(one, {}, time_limit)) for one in packages}
        askers = dict.fromkeys(chosen, live) | {f: apart[spec_for(f).reference] for f in to_vary}
        fuzzer = _Fuzzer(subject, askers, starts)
        for turn in with_progress(range(cases), "Fuzzing"):
            number, which = divmod(turn, len(chosen))
            name = f"seed-{seed}-case-{number}"
            started = time.monotonic()
            case, outcome = fuzzer.attempt(chosen[which], name, hard=number % 3 == 2)
            # Shrinking a hang would wait out the time limit again and again.
            hung = time.monotonic() - started >= time_limit
            if shrinking and outcome.verdict is Verdict.MISMATCH and not hung:
                outcome = fuzzer.smallest(case, outcome)
            if out is not None and outcome.verdict in FAILING:
                outcome = replace(outcome, fixture=save_fixture(outcome.fixture, out))
            report.outcomes.append(outcome)
            if outcome.verdict in FAILING and len(report.failures) == most_failures:
                break
    return report


def _starts(
    functions: Sequence[str],
    paths: Sequence[str | os.PathLike[str]],
    out: str | os.PathLike[str] | None,
    subject: Subject,
    time_limit: float,
) -> dict[str, list[Case]]:
    """For each function, the recorded cases that R answered and the port supports."""
    given = [load_fixture(path) for path in find_fixtures(paths)]
    starts = {}
    for function in functions:
        found = given if paths else _fixtures_nearby(function, out)
        if not found and not paths:
            spec = spec_for(function)
            harvest(spec.reference.name, found.append, [spec.export], time_limit=time_limit)
        found = [f for f in found if f.case.function == function and f.answer.error is None]
        if not found:
            raise HarnessError(
                f"{function} has no generator, and no recorded case to vary; "
                "record one with r_answer, and name its folder with --from"
            )
        usable = [one for one in found if subject.check(one).verdict is not Verdict.UNSUPPORTED]
        starts[function] = [one.case for one in usable or found]
    return starts


def _fixtures_nearby(function: str, out: str | os.PathLike[str] | None) -> list[Fixture]:
    """Without the failures of earlier runs, so that a seed gives the same cases again."""
    patterns = (f"{'*/' * depth}{folder_name(function)}/*.json" for depth in range(4))
    paths = sorted(path for pattern in patterns for path in Path.cwd().glob(pattern))
    return [load_fixture(p) for p in paths if out is None or p.parents[1] != Path(out).resolve()]


@dataclass(frozen=True)
class _Fuzzer:
    subject: Subject
    askers: Mapping[str, LiveReference]
    starts: Mapping[str, Sequence[Case]]

    def attempt(self, function: str, name: str, hard: bool) -> tuple[Case, Outcome]:
        if function not in self.starts:
            case = self.draw(function, name, hard)
            return case, self.check(case)
        for number in range(_VARIATIONS):
            draw = Draw((function, name, number), hard=hard and number < _VARIATIONS // 2)
            case = replace(varied_case(draw.choice(self.starts[function]), draw), name=name)
            try:
                fixture = self.ask(case)
            except HarnessError:
                continue
            if fixture.answer.error is None or fixture.answer.crashed:
                return case, self.subject.check(fixture)
        raise HarnessError(f"R refuses variations of the cases of {function}; write a generator")

    def draw(self, function: str, name: str, hard: bool, most_variables: int = 10**6) -> Case:
        """A case without the options that the port declares it lacks."""
        rules = [rule.name for rule in self.subject.port.rules(function)]
        case = draw_case(function, Draw((function, name), most_variables, hard=hard), rules)
        binding = self.subject.port.bindings.get(function)
        supported = (
            case.arguments if binding is None or binding.options is None else binding.options
        )
        arguments = {key: value for key, value in case.arguments.items() if key in supported}
        return replace(case, arguments=arguments, name=name)

    def ask(self, case: Case) -> Fixture:
        return self.askers[case.function].ask(case, self.subject.port.rules(case.function))

    def check(self, case: Case) -> Outcome:
        return self.subject.check(self.ask(case))

    def smallest(self, case: Case, outcome: Outcome) -> Outcome:
        symptom = _symptom(outcome)
        failing = {case: outcome}

        def still_fails(candidate: Case) -> bool:
            try:
                found = self.check(candidate)
            except HarnessError:
                # A cut can leave an object that R cannot build.
                return False
            if found.verdict is Verdict.MISMATCH and _symptom(found) == symptom:
                failing[candidate] = found
            return candidate in failing

        small = shrink(case, still_fails)
        if size_of(small)[0] > _SMALL_ENOUGH and case.function not in self.starts:
            redrawn = (
                replace(
                    self.draw(case.function, f"{case.name}-{n}", n % 2 == 1, _SMALL_ENOUGH),
                    name=case.name,
                )
                for n in range(_REDRAWS)
            )
            if other := next(filter(still_fails, redrawn), None):
                small = min(small, shrink(other, still_fails), key=size_of)
        return failing[small]


def _symptom(outcome: Outcome) -> tuple[str, str]:
    """What must stay the same while a case shrinks, so that it keeps showing the same fault."""
    error = outcome.answer and outcome.answer.error
    # In a large graph, rules and colliders feed each other; only a small one tells them apart.
    stage = explain(outcome).stage.replace("a collider", "an orientation rule")
    return stage, (error or "")[:20]
