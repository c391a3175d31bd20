"""Where cases come from: a generator of random ones per function, and hand-picked ones."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from ..discovery import import_all
from ..fixture import Case
from .draw import Draw

Generate: TypeAlias = Callable[[Draw], Mapping[str, Any]]
Pin: TypeAlias = Callable[[], Iterable[Case]]


@dataclass(frozen=True)
class Generator:
    generate: Generate
    shipped: int


_GENERATORS: dict[str, Generator] = {}
_PINNED: list[Pin] = []
# Shipped cases are small, and share a few seeds so that they share the files of random states.
_SHIPPED_VARIABLES, _SHIPPED_ROWS, _SHIPPED_SEEDS = 10, 80, 4


def random_cases(function: str, shipped: int = 8) -> Callable[[Generate], Generate]:
    """Register a generator of arguments. Its first `shipped` cases become shipped fixtures."""

    def register(generate: Generate) -> Generate:
        _GENERATORS[function] = Generator(generate, shipped)
        return generate

    return register


def pinned_cases(pin: Pin) -> Pin:
    """Register a function that yields named cases, each for a behaviour worth keeping."""
    _PINNED.append(pin)
    return pin


def generators() -> Mapping[str, Generator]:
    import_all(__name__)
    return _GENERATORS


def draw_case(function: str, draw: Draw) -> Case:
    arguments = generators()[function].generate(draw)
    return Case(function, arguments, draw.integer(1, 10**9))


def standard_cases(functions: Iterable[str]) -> Iterator[Case]:
    """The cases that `record` writes."""
    shipped = {function: generator.shipped for function, generator in generators().items()}
    pinned = defaultdict(list)
    for pin in _PINNED:
        for case in pin():
            pinned[case.function].append(case)
    for function in functions:
        yield from pinned[function]
        for number in range(shipped.get(function, 0)):
            case = draw_case(function, Draw((function, number), _SHIPPED_VARIABLES, _SHIPPED_ROWS))
            yield replace(case, name=f"random-{number:03}", random_state=number % _SHIPPED_SEEDS)
