"""The port under test. Anyone else's runs in a worker, so its crash or hang costs one case."""

from importlib import metadata
from typing import Self

from .bindings.lookup import OURS, find_port
from .errors import HarnessError, Unsupported
from .fixture import Answer, Case, Fixture
from .verdict import Outcome, check
from .worker import START_SECONDS, TIME_LIMIT, Worker, WorkerLost


class Subject:
    def __init__(self, name: str = OURS, time_limit: float = TIME_LIMIT) -> None:
        self.name, self.time_limit = name, time_limit
        self.port = find_port(name)
        self._worker = Worker()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._worker.close()

    @property
    def version(self) -> str | None:
        try:
            return self.port.distribution and metadata.version(self.port.distribution)
        except metadata.PackageNotFoundError:
            return None

    def check(self, fixture: Fixture) -> Outcome:
        return check(fixture, self.port, None if self.port.name == OURS else self)

    def answer(self, case: Case) -> Answer:
        if case.function not in self.port.bindings:
            raise Unsupported(f"the function {case.function}")
        try:
            if not self._worker.running:
                self._worker.run(START_SECONDS, _load, self.name)
        except WorkerLost as error:
            raise HarnessError(f"the port {self.name} {error} while it was imported") from None
        try:
            return self._worker.run(self.time_limit, _answer, self.name, case)
        except WorkerLost as error:
            return Answer(error=f"{self.name} {error}", crashed=True)


def _load(name: str) -> None:
    find_port(name)


def _answer(name: str, case: Case) -> Answer:
    return find_port(name).answer(case)
