"""What there is to know about a method, apart from its algorithm.

The command's help reads every record, so this module and those in `built_in` stay light: they
import an algorithm, NumPy or pandas only inside a function.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from ..errors import InputError, listing

if TYPE_CHECKING:
    from ..table.dataset import Dataset

Options: TypeAlias = dict[str, Any]
Load: TypeAlias = Callable[[], Callable[..., Any]]
# Complete rows only; its test takes `missing`; its score takes gaps to be missing at random; it
# gets the gaps unless told otherwise; it has its own `missing`.
Gaps: TypeAlias = Literal["refused", "testwise", "at_random", "allowed", "own"]


class Method(NamedTuple):
    """A method. The defaults describe one for complete rows of numbers.

    Attributes
    ----------
    name
        What users call it.
    run
        ``run(data, **options)`` takes a `Dataset`, and gives a `Graph` or a result with one.
    options
        Gives the names of its options. If `rng` is one, callers seed it.
    any_options
        Whether it takes options of any other name too.
    level
        Its option for a significance level, which `alpha` and a study's level then reach.
    read
        ``read(data, options)`` gives the data set as this method takes it, with any further notes.
    defaults
        ``defaults(data, options)`` gives the front door's choices for options that were left out.
    categories
        Whether it takes variables that are not numbers.
    gaps
        What it does about missing values.
    uses, needs
        The roles that it reads, and those of them that it cannot do without.
    one_perturbed
        Whether each experiment must be for one variable.
    own_threads
        Whether BLAS keeps its threads, as it does for a user's function.
    reach
        For a method of time series, gives from the options how many steps back it looks. Its rows
        are resampled by subject or in blocks. Those of other methods are drawn within their roles.
    for_target
        The method that stands in for this one when a `target` is named.
    in_study
        The options that a study gives it.
    scores
        Gives from a result the matrix that ranks [source, target], or None.
    settings
        ``settings(result, options)`` says in a phrase how it ran. It pops the options it names.
    advice
        ``advice(result, options)`` says what to try next, with options' names in backticks.
    """

    name: str
    run: Callable[..., Any]
    options: Callable[[], Collection[str]]
    any_options: bool = False
    level: str | None = None
    read: Callable[[Dataset, Options], Dataset] = lambda data, options: data
    defaults: Callable[[Dataset, Options], Options] = lambda data, options: {}
    categories: bool = False
    gaps: Gaps = "refused"
    uses: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    one_perturbed: bool = False
    own_threads: bool = False
    reach: Callable[[Options], int] | None = None
    for_target: Method | None = None
    in_study: Mapping[str, Any] = {}
    scores: Callable[[Any], Any] = lambda result: getattr(result, "scores", None)
    settings: Callable[[Any, Options], str] = lambda result, options: ""
    advice: Callable[[Any, Options], Iterable[str]] = lambda result, options: ()

    @property
    def in_time(self) -> bool:
        return self.reach is not None

    def accepts(self, option: str) -> bool:
        if option == "missing" or (option == "alpha" and self.level is not None):
            return True
        return self.any_options or option in self.options()


def record_of(name: str, load: Load, **fields: Any) -> Method:
    """The record of the function that `load` imports: its data first, and then its options."""
    return Method(
        name, lambda data, **given: load()(data, **given), lambda: keywords(load()), **fields
    )


@cache
def keywords(function: Callable[..., Any], skip: int = 1) -> frozenset[str]:
    """The parameters after the first `skip`. Never `labels`, since a data set has its own."""
    import inspect

    listed = list(inspect.signature(function).parameters.values())[skip:]
    return frozenset(one.name for one in listed if one.kind != one.VAR_KEYWORD) - {"labels"}


def name_of(function: Callable[..., Any]) -> str:
    """What to call a user's function, class or callable object."""
    while hasattr(function, "func"):  # A partial.
        function = function.func
    return getattr(function, "__name__", type(function).__name__).strip("<_>")


def refuse_categories(name: str, data: Dataset) -> None:
    if text := data.not_numeric:
        raise InputError(
            f"{name} needs numbers, but column {listing(text)} holds categories; leave it out, "
            "or use boss, pc or fci, which take mixed data"
        )
