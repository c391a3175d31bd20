"""Where cases come from: a generator of random ones per function, and hand-picked ones."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from ..discovery import import_all
from ..fixture import Case
from ..ordinary import r_arguments
from ..project import load_project
from ..specs import canonical, spec_for
from .draw import Draw

Arguments: TypeAlias = dict[str, Any]
Generate: TypeAlias = Callable[[Draw], Arguments]
Change: TypeAlias = Callable[[Draw, Arguments], Arguments]
Pin: TypeAlias = Callable[[], Iterable[Case]]


@dataclass(frozen=True)
class Generator:
    generate: Generate
    shipped: int


@dataclass(frozen=True)
class Twist:
    rule: str
    chance: float
    change: Change


_TWISTS: dict[str, list[Twist]] = defaultdict(list)
_GENERATORS: dict[str, Generator] = {}
_PINNED: list[Pin] = []
# Shipped cases are small, and share a few seeds so that they share the files of random states.
_SHIPPED_VARIABLES, _SHIPPED_ROWS, _SHIPPED_SEEDS = 10, 80, 4


def random_cases(function: str, shipped: int = 8) -> Callable[[Generate], Generate]:
    """Register a generator of arguments. Its first `shipped` cases become shipped fixtures."""

    def register(generate: Generate) -> Generate:
        _GENERATORS[canonical(function)] = Generator(generate, shipped)
        return generate

    return register


def twist(rule: str, *functions: str, chance: float = 0.15) -> Callable[[Change], Change]:
    """Register a change that now and then leads a random case into the defect that `rule` is about.

    It returns the arguments to replace, with None for one to drop.
    """

    def register(change: Change) -> Change:
        for function in functions:
            _TWISTS[function].append(Twist(rule, chance, change))
        return change

    return register


def pinned_cases(pin: Pin) -> Pin:
    """Register a function that yields named cases, each for a behaviour worth keeping."""
    _PINNED.append(pin)
    return pin


def generators() -> Mapping[str, Generator]:
    import_all(__name__)
    load_project()
    return _GENERATORS


def has_standard_cases(function: str) -> bool:
    return function in generators() or any(c.function == function for p in _PINNED for c in p())


def draw_case(function: str, draw: Draw, rules: Collection[str] | None = None) -> Case:
    """A random case. `rules` limits the twists to the known differences of one port."""
    arguments = generators()[function].generate(draw)
    seed = draw.integer(1, 10**9)
    for one in _TWISTS[function]:
        # A stream of its own, so that a new twist leaves the other cases as they are.
        aside = Draw((seed, one.rule), draw.most_variables, draw.most_rows, draw.hard)
        if (rules is None or one.rule in rules) and aside.chance(one.chance):
            changed = one.change(aside, arguments)
            dropped = {name for name, value in changed.items() if value is None}
            arguments = {k: v for k, v in {**arguments, **changed}.items() if k not in dropped}
    by_structure = spec_for(function).by_structure
    return Case(function, r_arguments(arguments) if by_structure else arguments, seed)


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
