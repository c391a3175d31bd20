"""What every method's result has in common."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Context(NamedTuple):
    """What pictures use of the analysis behind a result: its tiers, and a table of correlations."""

    tiers: Any = None
    correlations: Any = None


class Result:
    context = Context()

    @property
    def disputed(self) -> tuple[Any, ...]:
        """The edges of its graph whose direction some of the evidence speaks against."""
        return ()

    def findings(self) -> Iterable[str]:
        """In lines of text, what it found beyond its graph."""
        return ()

    def notes(self) -> Iterable[str]:
        """In lines of text, how the search went and what it left in doubt."""
        return ()

    def edge_details(self) -> dict[str, dict[Any, Any]]:
        """By name, a further value for each edge of its graph."""
        return {}

    def plot(self, **options: Any) -> "Figure":
        """The usual picture of this result."""
        from .plot.results import plot_result

        return plot_result(self, **options)
