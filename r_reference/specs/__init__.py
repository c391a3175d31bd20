"""A spec per function of a reference: how to call it, and how to compare each field of its answer.

Specs name no Python implementation. Tolerances live here and nowhere else.
"""

import difflib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..compare import EXACT, Comparison
from ..discovery import import_all
from ..errors import HarnessError
from ..fixture import Answer

# A call that draws gets this field too: the stream's next uniform number, which shows that a
# seeded script would go on as it does in R.
NEXT_DRAW = "next_draw"


@dataclass(frozen=True)
class Reference:
    name: str
    language: str
    install: str


PCALG = Reference("pcalg", "R", 'install.packages("BiocManager"); BiocManager::install("pcalg")')
ICP = Reference("InvariantCausalPrediction", "R", 'install.packages("InvariantCausalPrediction")')
BASE_R = Reference("base", "R", "install R")
TIGRAMITE = Reference("tigramite", "Python", "pip install tigramite")
REFERENCES = {reference.name: reference for reference in (PCALG, ICP, BASE_R, TIGRAMITE)}


@dataclass(frozen=True)
class Spec:
    """How to call one function of a reference, and how to compare its answer.

    `answer` names the function in R/ that takes the result apart into `fields`. `call` is for what
    is not an export of the package: the name of a function in R/ or, for a Python reference, a
    function from the arguments to the fields. `informative` says whether an answer's fields hold
    something to get wrong, such as an edge.
    """

    reference: Reference
    function: str
    fields: Mapping[str, Comparison]
    answer: str = "whole_value"
    call: str | Callable[..., Mapping[str, Any]] | None = None
    informative: Callable[[Mapping[str, Any]], Any] = bool

    def comparison(self, field: str) -> Comparison:
        return EXACT if field == NEXT_DRAW else self.fields[field]

    def check_complete(self, answer: Answer) -> None:
        """Refuse an answer that would pass for lack of a field to compare."""
        odd = (answer.fields.keys() - {NEXT_DRAW}) ^ self.fields.keys()
        if answer.error is None and odd:
            raise HarnessError(
                f"the answer and the spec of {self.function} differ in the fields {sorted(odd)}"
            )


_SPECS: dict[str, Spec] = {}


def register(*specs: Spec) -> None:
    _SPECS.update({spec.function: spec for spec in specs})


def all_specs() -> Mapping[str, Spec]:
    import_all(__name__)
    return _SPECS


def spec_for(function: str) -> Spec:
    if function not in all_specs():
        near = difflib.get_close_matches(function, _SPECS, n=1)
        hint = f"; did you mean {near[0]!r}?" if near else ""
        raise HarnessError(f"there is no spec for a function named {function!r}{hint}")
    return _SPECS[function]
