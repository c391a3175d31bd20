"""R's answers inside a user's tests: recorded once, replayed from then on."""

import hashlib
import os
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pytest

from .compare import close
from .errors import HarnessError
from .fixture import Answer, Case, Fixture
from .ordinary import ordinary, r_arguments
from .port import Port
from .project import load_project
from .references.live import LiveReference
from .report.model import FAILING
from .report.text import difference_lines
from .specs import spec_for
from .store import find_fixtures, folder_name, load_fixture, save_fixture
from .structural import part_at
from .values import from_tree, to_tree
from .verdict import Outcome, Verdict, check, judge, judge_given

FOLDER = "r_fixtures"
# Inputs that a test computes may differ in their last digits from one machine to the next.
_SAME_INPUT = close(relative=1e-12)


@dataclass(frozen=True)
class RAnswer:
    """R's answer. Index it by field, or compare with the spec's tolerances by `assert_matches`."""

    fixture: Fixture

    @property
    def error(self) -> str | None:
        return self.fixture.answer.error

    @property
    def repaired(self) -> "RAnswer":
        """The answer with R's known defects repaired, which is R's own where none concerns it."""
        return RAnswer(replace(self.fixture, answer=self.fixture.repaired_answer, repaired=None))

    def __getitem__(self, field: str) -> Any:
        __tracebackhide__ = True
        fields = self.fixture.answer.fields
        if self.error is not None:
            pytest.fail(f"R stopped: {self.error}")
        try:
            return ordinary(part_at(fields, field)) if self._by_structure else fields[field]
        except LookupError:
            pytest.fail(f"R's answer has no field {field!r}; it has {', '.join(fields)}")

    @property
    def _by_structure(self) -> bool:
        return spec_for(self.fixture.case.function).by_structure

    def assert_matches(self, /, **fields: Any) -> None:
        __tracebackhide__ = True
        if not fields:
            pytest.fail("assert_matches needs at least one field to compare")
        for field in fields:
            self[field]
        if self._by_structure:
            outcome = judge_given(self.fixture, Answer(fields))
        else:
            outcome = judge(self.fixture, Answer(fields), fields=fields)
        if outcome.verdict is not Verdict.MATCH:
            _fail(outcome)


class Recorder:
    """Each call of one test has a file of its own, so parallel workers never share one."""

    def __init__(self, test: pytest.Item, live: LiveReference | None) -> None:
        self._test, self._live, self._calls = test, live, 0
        self._local_id = test.nodeid.partition("::")[2]

    def __call__(
        self, function: str, arguments: Mapping[str, Any], seed: int | None = None
    ) -> RAnswer:
        __tracebackhide__ = True
        self._calls += 1
        load_project(self._test.path.parent)
        spec = spec_for(function)
        arguments = r_arguments(arguments) if spec.by_structure else arguments
        case = Case(spec.function, arguments, seed, self._name(seed))
        folder = self._test.path.parent / FOLDER
        path = folder / folder_name(spec.function) / f"{case.name}.json"
        problem = f"the fixture {path} is missing"
        if path.exists():
            try:
                stored = load_fixture(path)
                if _SAME_INPUT.agrees(_plain(stored.case.arguments), _plain(arguments)):
                    return RAnswer(stored)
                problem = f"the fixture {path} is outdated: the test's arguments have changed"
            except HarnessError as error:
                problem = str(error)
        if self._live is None:
            test = f"{os.path.relpath(self._test.path)}::{self._local_id}"
            pytest.fail(f"{problem}\nRecord it with: {shlex.join(['pytest', '--r-record', test])}")
        fresh = self._live.ask(case)
        if fresh.answer.crashed:
            pytest.fail(f"nothing was recorded: {fresh.answer.error}")
        as_given = replace(fresh.case, arguments=arguments)
        save_fixture(replace(fresh, case=as_given), folder)
        return RAnswer(load_fixture(path))

    def _name(self, seed: int | None) -> str:
        identity = f"{self._test.path.name} {self._local_id} {self._calls} {seed}"
        readable = re.sub(r"\W+", "-", self._local_id).strip("-")[:60]
        return f"{readable}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"


def recorded_tests(port: Port, *fixtures: str | os.PathLike[str]) -> Callable[..., None]:
    """A pytest test for each fixture in the files and folders: ``test_r = recorded_tests(...)``.

    A case that the port does not support is skipped, with the reason.

    Parameters
    ----------
    port
        The implementation to check.
    *fixtures
        Files and folders.

    Returns
    -------
    function
        A parametrised test. Give it a name that pytest collects.

    Raises
    ------
    HarnessError
        If there are no fixtures.

    Examples
    --------
    >>> from r_reference.store import shipped_fixtures
    >>> test_r = recorded_tests(Port("mine"), shipped_fixtures() / "pc")
    """
    paths = find_fixtures(fixtures)
    if not paths:
        raise HarnessError(f"there are no fixtures in {', '.join(map(str, fixtures))}")

    @pytest.mark.parametrize("path", paths, ids=[f"{p.parent.name}/{p.stem}" for p in paths])
    def test(path: Path, request: pytest.FixtureRequest) -> None:
        load_project(request.path.parent)
        outcome = check(load_fixture(path), port)
        if outcome.verdict is Verdict.UNSUPPORTED:
            pytest.skip(outcome.reason)
        if outcome.verdict in FAILING:
            _fail(outcome)

    return test


def _fail(outcome: Outcome) -> None:
    __tracebackhide__ = True
    pytest.fail("\n".join([f"differs from {outcome.fixture.path}", *difference_lines(outcome)]))


def _plain(arguments: Mapping[str, Any]) -> Any:
    return to_tree(from_tree(to_tree(arguments)))
