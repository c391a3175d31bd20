"""PC and the FCI family, which ask an independence test."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from ...independence.records import TESTS, usual_test
from ...score.records import usual_test_with_trial
from ..record import Load, Method, Options, keywords, name_of

if TYPE_CHECKING:
    from ...table.dataset import Dataset

DEFAULT_ALPHA = 0.01
# Larger sets take most of the votes' time, and in simulations give the closest graph nothing.
_VOTE_MAX = 3
_UNLIKE_R = {
    ("maj_rule", True): "colliders by majority",
    ("vote_max", _VOTE_MAX): f"votes given at most {_VOTE_MAX} variables",
    ("u2pd", "closest"): "the closest valid graph",
    ("u2pd", "acyclic"): "cycles for conflicts",
}


def _pc() -> Callable[..., Any]:
    from ...constraint.pc import pc

    return pc


def _tpc() -> Callable[..., Any]:
    from ...constraint.tpc import tpc

    return tpc


def _fci() -> Callable[..., Any]:
    from ...constraint.fci import fci

    return fci


def _rfci() -> Callable[..., Any]:
    from ...constraint.rfci import rfci

    return rfci


def _fci_plus() -> Callable[..., Any]:
    from ...constraint.fci_plus import fci_plus

    return fci_plus


def _usual(data: Dataset, options: Options) -> Options:
    is_open = "test" not in options and not options.get("like_r")
    choose = usual_test_with_trial if is_open else usual_test
    return {"alpha": DEFAULT_ALPHA, "test": choose(data)}


def _with_votes(data: Dataset, options: Options) -> Options:
    """The majority rule does not depend on which separating set happened to come first."""
    chosen = _usual(data, options)
    is_settled = options.get("like_r") or options.get("conservative") or "maj_rule" in options
    if not (is_settled or options.get("u2pd") in ("rand", "retry")):
        chosen["maj_rule"] = True
        if options.get("m_max") is not None:
            chosen["vote_max"] = options["m_max"]
    return chosen


def _for_pc(data: Dataset, options: Options) -> Options:
    chosen = _with_votes(data, options)
    if options.get("like_r") or "u2pd" in options:
        return chosen
    # Who asks for these wants doubts left open, and not settled.
    if options.get("solve_confl") or options.get("conservative"):
        return chosen | {"solve_confl": True, "u2pd": "acyclic"}
    if (chosen | options).get("maj_rule") and options.get("m_max") not in range(_VOTE_MAX):
        chosen["vote_max"] = _VOTE_MAX
    return chosen | {"u2pd": "closest"}


def _settings(result: Any, options: Options) -> str:
    test = options.pop("test")
    title = name_of(test) if callable(test) else TESTS[test].title if test else result.test
    for name, value in _UNLIKE_R:
        if options.get(name) == value:
            del options[name]
    return f"{title} at level {options.pop('alpha'):g}"


def _advice(result: Any, options: Options) -> Iterator[str]:
    if words := [text for (name, value), text in _UNLIKE_R.items() if options.get(name) == value]:
        yield f"Unlike R's default (like_r=True), it takes: {'; '.join(words)}."
    if result.disputed and options.get("like_r"):
        yield "With like_r, disputed directions depend on the order of the columns."


def _by_tests(name: str, load: Load, defaults: Callable[[Dataset, Options], Options]) -> Method:
    def run(data: Dataset, **options: Any) -> Any:
        from ...constraint.by_name import in_name_order

        if options.get("like_r"):
            return load()(data, **options)
        return in_name_order(load(), data, **options)

    return Method(
        name,
        run,
        lambda: keywords(load()),
        level="alpha",
        defaults=defaults,
        categories=True,
        gaps="testwise",
        in_study={"like_r": True},  # So that a stored study resumes with the same methods.
        settings=_settings,
        advice=_advice,
    )


METHODS = [
    _by_tests("pc", _pc, _for_pc),
    _by_tests("tpc", _tpc, _usual),
    _by_tests("fci", _fci, _with_votes),
    _by_tests("rfci", _rfci, _with_votes),
    _by_tests("fci_plus", _fci_plus, _usual),
]
