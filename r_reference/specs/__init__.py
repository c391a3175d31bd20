"""A spec per function of a reference: how to call it, and how to compare each field of its answer.

Specs name no Python implementation. Tolerances live here and nowhere else. ``PACKAGE::FUNCTION``
needs none: its result is taken apart and compared by its structure.
"""

import dataclasses
import difflib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..compare import ABSENT, EXACT, Comparison, Difference
from ..discovery import import_all
from ..errors import HarnessError
from ..fixture import Answer, Case
from ..project import load_project
from ..structural import differences, has_data

# A call that draws gets this field too: the stream's next uniform number, which shows that a
# seeded script would go on as it does in R.
NEXT_DRAW = "next_draw"


@dataclass(frozen=True)
class Reference:
    """A package that gives answers.

    `migrate` captures the calls of one that is `migrated`. `only_for` makes it optional for the
    doctor, and says what needs it.
    """

    name: str
    language: str
    install: str
    migrated: bool = False
    only_for: str = ""


PCALG = Reference(
    "pcalg", "R", 'install.packages("BiocManager"); BiocManager::install("pcalg")', migrated=True
)
ICP = Reference(
    "InvariantCausalPrediction", "R", 'install.packages("InvariantCausalPrediction")', migrated=True
)
BASE_R = Reference("base", "R", "install R")
TIGRAMITE = Reference("tigramite", "Python", "pip install tigramite", only_for="PCMCI")
# It pins an old SciPy that it does not need, so the extra holds its other dependencies.
LINGAM = Reference(
    "lingam",
    "Python",
    'pip install "pycausal-port[lingam]"; pip install --no-deps lingam',
    only_for="DirectLiNGAM",
)
DAGITTY = Reference("dagitty", "R", 'install.packages("dagitty")', only_for="pcalg's adjustment")
KNITR = Reference("knitr", "R", 'install.packages("knitr")', only_for="migrating R Markdown")
TPC, MICD, PARALLEL_PC = _BESIDE_PCALG = [
    Reference(
        name, "R", f'install.packages("{name}")', migrated=True, only_for=f"scripts that use {name}"
    )
    for name in ("tpc", "micd", "ParallelPC")
]
REFERENCES = {
    one.name: one for one in (PCALG, ICP, BASE_R, TIGRAMITE, LINGAM, DAGITTY, KNITR, *_BESIDE_PCALG)
}


@dataclass(frozen=True)
class Spec:
    """How to call one function of a reference, and how to compare its answer.

    `answer` names the function in R/ that takes the result apart into `fields`. `call` is for what
    is not an export of the package: the name of a function in R/ or, for a Python reference, a
    function from the arguments to the fields. `informative` says whether an answer's fields hold
    something to get wrong, such as an edge. `for_arguments` gives the comparisons that depend on
    the call, such as on its data's scale. `also_needs` are packages that it only suggests. A
    Python reference has no repairs in R/repairs, so `repairs` holds them, in the same form.
    With `by_structure`, which `refine` sets, `fields` holds only the exceptions to the default.
    """

    reference: Reference
    function: str
    fields: Mapping[str, Comparison]
    answer: str = "whole_value"
    call: str | Callable[..., Mapping[str, Any]] | None = None
    informative: Callable[[Mapping[str, Any]], Any] = bool
    for_arguments: Callable[[Mapping[str, Any]], Mapping[str, Comparison]] | None = None
    also_needs: tuple[Reference, ...] = ()
    repairs: Mapping[str, Callable[..., Mapping[str, Any]]] = dataclasses.field(
        default_factory=dict
    )
    by_structure: bool = False

    @property
    def export(self) -> str:
        """The function's name within its package."""
        return self.function.rpartition("::")[2]

    @property
    def needs(self) -> tuple[Reference, ...]:
        return (self.reference, *self.also_needs)

    def comparison(self, field: str, arguments: Mapping[str, Any] | None = None) -> Comparison:
        """A field outside the spec, which is the next draw or a repair's evidence, is exact."""
        fitted = self.for_arguments(arguments) if arguments and self.for_arguments else {}
        return fitted.get(field) or self.fields.get(field, EXACT)

    def differing(
        self, case: Case, expected: Mapping[str, Any], actual: Mapping[str, Any]
    ) -> list[str]:
        """The fields of `expected` that `actual` lacks, or has with another value."""
        return [
            name
            for name, value in expected.items()
            if name not in actual or not self._agrees(case, name, value, actual[name])
        ]

    def _agrees(self, case: Case, field: str, expected: Any, actual: Any) -> bool:
        if self.by_structure:
            return not self.differences(case, {field: expected}, {field: actual})
        return self.comparison(field, case.arguments).agrees(expected, actual)

    def differences(
        self, case: Case, expected: Mapping[str, Any], actual: Mapping[str, Any]
    ) -> list[Difference]:
        """Each differing field or, by structure, the path of each differing part."""
        if self.by_structure:
            fitted = self.for_arguments(case.arguments) if self.for_arguments else {}
            chosen = {NEXT_DRAW: EXACT, **self.fields, **fitted}
            return differences(expected, actual, case.arguments, chosen)
        return [
            Difference(name, expected[name], actual.get(name, ABSENT))
            for name in self.differing(case, expected, actual)
        ]

    def check_complete(self, answer: Answer) -> None:
        """Refuse an answer that would pass for lack of a field to compare."""
        odd = (answer.fields.keys() - {NEXT_DRAW}) ^ self.fields.keys()
        if answer.error is None and odd and not self.by_structure:
            raise HarnessError(
                f"the answer and the spec of {self.function} differ in the fields {sorted(odd)}"
            )


_SPECS: dict[str, Spec] = {}


def register(*specs: Spec) -> None:
    _SPECS.update({spec.function: spec for spec in specs})


def refine(function: str, fields: Mapping[str, Comparison] | None = None, **settings: Any) -> None:
    """Change how a function without a built-in spec is compared.

    Parameters
    ----------
    function
        ``PACKAGE::FUNCTION``.
    fields
        A comparison for each field or path that the default does not suit.
    **settings
        Further fields of its ``Spec``, such as `informative`.

    Raises
    ------
    HarnessError
        If the name has no package.

    Examples
    --------
    >>> from r_reference.compare import close
    >>> refine("stats::optimize", {"minimum": close(1e-4)})
    """
    register(dataclasses.replace(_default_spec(function), fields=fields or {}, **settings))


def r_package(name: str) -> Reference:
    """The reference of that name, which need not have a spec."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9.]*", name):
        raise HarnessError(f"{name!r} is not the name of an R package")
    if name in REFERENCES and REFERENCES[name].language == "R":
        return REFERENCES[name]
    return Reference(name, "R", f'install.packages("{name}")')


def _default_spec(function: str) -> Spec:
    package, _, name = function.partition("::")
    if not name or (name.startswith(":") and name != ":"):
        raise HarnessError(f"{function!r} does not name an export as PACKAGE::FUNCTION")
    return Spec(
        r_package(package), function, {}, "whole_result", informative=has_data, by_structure=True
    )


def all_specs() -> Mapping[str, Spec]:
    """Ours, and those of the project in the working directory."""
    import_all(__name__)
    load_project()
    return _SPECS


def all_references() -> list[Reference]:
    """Those above, and those of every spec."""
    needed = (reference for spec in all_specs().values() for reference in spec.needs)
    return list({one.name: one for one in (*REFERENCES.values(), *needed)}.values())


def canonical(function: str) -> str:
    """The name under which a function's fixtures, cases and bindings are kept."""
    return spec_for(function).function if "::" in function else function


def spec_for(function: str) -> Spec:
    """The registered spec, under either of its names, or else the default for an export."""
    if function in all_specs():
        return _SPECS[function]
    if "::" in function:
        default = _default_spec(function)
        spec = _SPECS.get(default.export, default)
        is_same = spec.reference.name == default.reference.name and spec.call is None
        return spec if is_same else default
    near = difflib.get_close_matches(function, _SPECS, n=1)
    hint = f"did you mean {near[0]!r}?" if near else f"write PACKAGE::{function}"
    raise HarnessError(f"there is no spec for a function named {function!r}; {hint}")
