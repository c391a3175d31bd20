"""A port: one implementation's bindings, each of which turns a case into a call and its fields."""

import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from .errors import Unsupported
from .expression import Call, Expression, evaluate
from .fixture import Answer, Case, Fixture
from .mirror import Mirror
from .ordinary import ordinary, snake_case
from .specs import canonical, spec_for

# The field that differs when only one side gives an answer.
OUTCOME = "outcome"
# Arguments that change what R prints or how many cores it uses, and never its answer.
COSMETIC = {"verbose", "numCores", "showAcceptedSets", "showCompletion"}


class Arguments:
    """A case's arguments. One that the binding never reads makes the case unsupported."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.unread = set(case.arguments) - COSMETIC
        self.later_fields: dict[str, Expression] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.case.arguments

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise Unsupported(f"a call without the argument {name}")
        return self.get(name)

    def get(self, name: str, default: Any = None) -> Any:
        self.unread.discard(name)
        value = self.case.arguments.get(name, default)
        return ordinary(value) if spec_for(self.case.function).by_structure else value

    def keywords(self, *names: str, **renamed: str) -> dict[str, Any]:
        """Those of `names` that the case has, in snake case; `renamed` maps ours to R's name."""
        wanted = {snake_case(name): name for name in names} | renamed
        return {python: self[name] for python, name in wanted.items() if name in self}

    def refuse_unread(self, allowed: Collection[str] = ()) -> None:
        if unread := self.unread.difference(allowed):
            raise Unsupported(f"the argument {', '.join(sorted(unread))}", unread)


@dataclass(frozen=True)
class KnownDifference:
    """A defect of the reference that a port does not copy.

    By itself it checks nothing about the fields that it excuses, and reports count them as
    unchecked. The last three attributes say what they must be.

    Attributes
    ----------
    name
        A short name, which is also that of its repair in R/repairs.
    reference_does
        The defect, in a sentence.
    port_does
        What the port does instead.
    fields
        Those that it excuses.
    applies
        Of the fixture and the port's answer: whether it excuses them here.
    repair_if
        Of the fixture: whether the repair is run and recorded. The port must then give the
        repaired answer.
    requires
        Of the fixture and the port's answer, for what has no single value, such as a refusal
        or a distribution. With `repair_if`, it reads the evidence that the repair recorded.
    refuses
        Of the case: whether the port must refuse it, even if it could copy R's answer.
    """

    name: str
    reference_does: str
    port_does: str
    fields: Collection[str]
    applies: Callable[[Fixture, Answer], Any]
    repair_if: Callable[[Fixture], Any] | None = None
    requires: Callable[[Fixture, Answer], Any] | None = None
    refuses: Callable[[Case], Any] | None = None

    @property
    def reason(self) -> str:
        """The difference in words, for a report."""
        return f"{self.name}: {self.reference_does} {self.port_does}"


Describe: TypeAlias = Callable[[Arguments], Expression | Mapping[str, Any]]
Extract: TypeAlias = Callable[[Any, Arguments], Mapping[str, Any]]


def whole_value(result: Any, arguments: Arguments) -> Mapping[str, Any]:
    return {"value": result}


@dataclass(frozen=True)
class Binding:
    describe: Describe
    extract: Extract
    options: Collection[str] | None
    fields: Collection[str] | None
    known: Sequence[KnownDifference]


@dataclass(frozen=True)
class Port:
    """One Python implementation, as its bindings to the references' functions.

    Parameters
    ----------
    name
        What reports call it.
    rejects
        The exceptions with which it refuses bad input.
    distribution
        The installed package whose version reports should give.
    bindings
        By function. `binds` and `mirror` fill it.

    Examples
    --------
    >>> port = Port("mine")
    >>> port.mirror("base::det", lambda x: np.linalg.det(x))
    >>> list(port.bindings)
    ['base::det']
    """

    name: str
    rejects: tuple[type[Exception], ...] = (ValueError,)
    distribution: str | None = None
    bindings: dict[str, Binding] = field(default_factory=dict)

    def binds(
        self,
        function: str,
        extract: Extract = whole_value,
        *,
        options: Collection[str] | None = None,
        fields: Collection[str] | None = None,
        known: Sequence[KnownDifference] = (),
    ) -> Callable[[Describe], Describe]:
        """Register the decorated function as this port's answer to a function of a reference.

        It gets the case's arguments, and returns the spec's fields or an `Expression`.

        Parameters
        ----------
        function
            The reference's name for it.
        extract
            Turns an expression's result into the fields.
        options
            The arguments that it supports; by default, those that it reads.
        fields
            The fields that it gives; by default, all.
        known
            The reference's defects that the port does not copy.
        """

        def register(describe: Describe) -> Describe:
            self.bindings[canonical(function)] = Binding(describe, extract, options, fields, known)
            return describe

        return register

    def mirror(
        self,
        function: str,
        python: Callable[..., Any],
        *,
        arguments: Mapping[str, str] | None = None,
        fields: Mapping[str, str | Callable[[Any], Any] | None] | None = None,
        known: Sequence[KnownDifference] = (),
    ) -> None:
        """Bind a Python function whose parameters and result have R's names, in any spelling.

        Parameters
        ----------
        function
            ``PACKAGE::FUNCTION``.
        python
            Its port.
        arguments
            Maps R's names to the parameters that differ.
        fields
            Maps R's fields to an attribute or key of the result, to a function of it, or to None
            to leave one out.
        known
            The reference's defects that the port does not copy.
        """
        mirror = Mirror(python, arguments or {}, fields or {})

        @self.binds(function, known=known)
        def describe(given: Arguments) -> Mapping[str, Any]:
            values = {name: given[name] for name in given.case.arguments}
            return mirror(values, COSMETIC, spec_for(function).fields)

    def rules(self, function: str) -> Sequence[KnownDifference]:
        """The known differences of its binding for a `function`."""
        return self.bindings[function].known if function in self.bindings else ()

    def describe(self, arguments: Arguments) -> Expression | Mapping[str, Any]:
        """What its binding makes of these `arguments`: the Python call, or the fields."""
        function = arguments.case.function
        if (binding := self.bindings.get(function)) is None:
            raise Unsupported(f"the function {function}")
        if binding.options is not None:
            arguments.refuse_unread(binding.options)
        described = binding.describe(arguments)
        arguments.refuse_unread(binding.options or ())
        return described

    def answer(self, case: Case) -> Answer:
        """Run a case. An exception other than a rejection counts as a crash."""
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                fields = self._fields(Arguments(case))
        except Unsupported:
            raise
        except self.rejects as error:
            return Answer(error=str(error))
        except Exception as error:
            return Answer(error=f"{type(error).__name__}: {error}", crashed=True)
        return Answer(fields, tuple(str(warning.message) for warning in caught))

    def _fields(self, arguments: Arguments) -> Mapping[str, Any]:
        described = self.describe(arguments)
        if not isinstance(described, Expression):
            return dict(described) if isinstance(described, Mapping) else {"value": described}
        results: dict[Call, Any] = {}
        extract = self.bindings[arguments.case.function].extract
        fields = extract(evaluate(described, results), arguments)
        return {**fields, **evaluate(arguments.later_fields, results)}
