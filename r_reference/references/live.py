"""Asking the real references. They run in a worker, so a crash or a hang costs one case."""

import importlib
import platform
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib import metadata
from typing import Any, Self

from ..bindings.lookup import find_port
from ..errors import HarnessError, MissingPackage
from ..fixture import Answer, Case, Fixture
from ..ordinary import OrdinaryFields
from ..port import KnownDifference
from ..project import r_sources
from ..specs import Reference, Spec, r_package, spec_for
from ..values import from_tree, to_tree, vector
from ..worker import START_SECONDS, TIME_LIMIT, Worker, WorkerLost
from . import embedded_r
from .repairs import with_repairs


class LiveReference:
    """R, or a reference in Python. Use it as a context manager; any thread may call it.

    Parameters
    ----------
    time_limit
        The most seconds for one case.

    Raises
    ------
    HarnessError
        If a reference that is asked cannot be loaded.

    Examples
    --------
    >>> with LiveReference() as r:  # doctest: +SKIP
    ...     fixture = r.ask(Case("base::det", {"x": np.eye(2)}))
    """

    def __init__(self, time_limit: float = TIME_LIMIT) -> None:
        self.time_limit = time_limit
        self._worker = Worker()
        self._versions: dict[Reference, Mapping[str, str]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._worker.close()

    def versions(self, reference: Reference) -> Mapping[str, str]:
        """Load a reference, outside any case's time limit. A missing one is a HarnessError."""
        if not self._worker.running:
            self._versions.clear()
        if reference not in self._versions:
            try:
                self._versions[reference] = self._worker.run(
                    START_SECONDS, load_reference, reference
                )
            except WorkerLost as error:
                raise HarnessError(
                    f"{reference.language} {error} while loading {reference.name}; "
                    "`r-reference doctor` says what is missing"
                ) from None
        return self._versions[reference]

    def missing(self, references: Iterable[Reference]) -> dict[Reference, str]:
        """Those that cannot be loaded, each with the reason."""
        reasons = {}
        for reference in sorted(references, key=lambda reference: reference.name):
            try:
                self.versions(reference)
            except HarnessError as error:
                reasons[reference] = str(error)
        return reasons

    def available(self, functions: Sequence[str]) -> tuple[list[str], dict[Reference, str]]:
        """The functions that can be asked, and what `missing` says of the rest.

        That none can be asked is a HarnessError.
        """
        needs = {function: set(spec_for(function).needs) for function in functions}
        missing = self.missing(set().union(*needs.values()))
        usable = [function for function in functions if needs[function].isdisjoint(missing)]
        if missing and not usable:
            raise HarnessError("\n".join(dict.fromkeys(missing.values())))
        return usable, missing

    def ask(self, case: Case, known: Sequence[KnownDifference] | None = None) -> Fixture:
        """Run a case. The fixture's arguments are those that the reference saw.

        It also holds the repaired answer that the rules in `known` call for; by default, ours.
        """
        spec = spec_for(case.function)
        case = replace(case, function=spec.function)
        versions = self._load_all(spec)
        try:
            seen, answer = self._worker.run(self.time_limit, _answer, spec, case, r_sources())
        except WorkerLost as error:
            seen = replace(case, arguments=from_tree(to_tree(case.arguments)))
            answer = Answer(error=f"{spec.reference.language} {error}", crashed=True)
        spec.check_complete(answer)
        rules = find_port().rules(case.function) if known is None else known
        return with_repairs(Fixture(seen, answer, versions), rules, partial(self._repair, case))

    def _load_all(self, spec: Spec) -> Mapping[str, str]:
        own, *_ = [self.versions(reference) for reference in spec.needs]
        return own

    def _repair(self, case: Case, names: Sequence[str]) -> Mapping[str, Any]:
        spec = spec_for(case.function)
        self._load_all(spec)
        try:
            asked = spec, case, list(names), r_sources()
            return self._worker.run(self.time_limit, _repaired_reply, *asked)
        except WorkerLost as error:
            return {"error": str(error)}

    def call(self, function: str, *arguments: Any) -> Any:
        """Call one of the functions in R/ with plain values."""
        trees = to_tree(arguments)
        return from_tree(self._worker.run(self.time_limit, embedded_r.call, function, *trees))


def load_reference(reference: Reference) -> Mapping[str, str]:
    if reference.language == "R":
        found = from_tree(embedded_r.call("load_reference", reference.name))
        if "error" not in found:
            return found
        problem = found["error"]
    else:
        try:
            importlib.import_module(reference.name)
        except ImportError as error:
            problem = error
        else:
            version = metadata.version(reference.name)
            return {"Python": platform.python_version(), reference.name: version}
    raise HarnessError(
        f"cannot load {reference.name} ({problem}). In {reference.language}: {reference.install}"
    )


def r_request(spec: Spec, case: Case, sources: Sequence[str] = ()) -> dict[str, Any]:
    """What R/call.R needs to make a call."""
    return {
        "package": spec.reference.name,
        "name": spec.export,
        "call": spec.call,
        "answer": spec.answer,
        "by_structure": spec.by_structure,
        "sources": list(sources),
        "arguments": case.arguments,
        "random_state": case.random_state,
    }


def read_reply(case: Case, reply: Mapping[str, Any]) -> tuple[Case, Answer]:
    """The case as R saw it, and R's answer, from what `describe_call` in R/call.R returns."""
    seen = replace(case, arguments=reply["arguments"] or {}, random_state=reply["random_state"])
    messages = tuple(vector(reply["warnings"]).tolist())
    return seen, Answer(reply["fields"] or {}, messages, reply["error"])


def _answer(spec: Spec, case: Case, sources: Sequence[str]) -> tuple[Case, Answer]:
    if spec.reference.language != "R":
        return _python_answer(spec, case)
    reply = from_tree(embedded_r.call("run_case", to_tree(r_request(spec, case, sources))))
    if package := reply.get("missing_package"):
        install = r_package(package).install
        raise MissingPackage(f"{case.function} needs {package}. In R: {install}", package)
    if "harness_error" in reply:
        raise HarnessError(f"cannot run {case.function} in R: {reply['harness_error']}")
    seen, answer = read_reply(case, reply)
    if not spec.by_structure:
        return seen, answer
    arguments = {**from_tree(to_tree(case.arguments)), **seen.arguments}
    return replace(seen, arguments=arguments), replace(answer, fields=OrdinaryFields(answer.fields))


def _repaired_reply(
    spec: Spec, case: Case, names: list[str], sources: Sequence[str]
) -> Mapping[str, Any]:
    if spec.reference.language == "R":
        request = to_tree(r_request(spec, case, sources))
        return from_tree(embedded_r.call("run_repaired", request, names))
    call: Any = spec.call
    for name in names:
        call = partial(spec.repairs[name], call)
    _, answer = _python_answer(replace(spec, call=call), case)
    if answer.error is not None:
        return {"error": answer.error}
    return {"fields": answer.fields, "arguments": {}, "random_state": None}


def _python_answer(spec: Spec, case: Case) -> tuple[Case, Answer]:
    assert callable(spec.call)
    case = replace(case, arguments=from_tree(to_tree(case.arguments)), random_state=None)
    try:
        with warnings.catch_warnings(record=True) as caught:
            fields = spec.call(**case.arguments)
    except Exception as error:
        return case, Answer(error=f"{type(error).__name__}: {error}")
    messages = tuple(dict.fromkeys(str(warning.message) for warning in caught))
    return case, Answer(from_tree(to_tree(fields)), messages)
