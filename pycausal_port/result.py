"""What every method's result has in common."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result:
    def plot(self, **options: Any) -> "Figure":
        """The usual picture of this result. Needs matplotlib."""
        from .plot.results import plot_result

        return plot_result(self, **options)
