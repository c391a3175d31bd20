"""Which edges last as the penalty rises, or the significance level falls."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from ..analysis.agreement import agreement
from ..analysis.analysis import Analysis
from ..analysis.discover import analysis_of
from ..docstrings import documented
from ..errors import InputError, check_level, check_number
from ..glossaries import ANALYSIS
from ..graphs.graph import Graph
from ..graphs.order import as_graph
from ..inputs import Table
from ..progress import quietly
from ..score.table_score import usual_penalty

_LEVELS = (0.1, 0.05, 0.01, 1e-3, 1e-4, 1e-6)
_MULTIPLES = (0.25, 0.5, 1, 2, 4, 8)
_ROLES = ("environments", "perturbed", "target", "wild_type", "columns")
_MOST_TOLD = 100


@dataclass(frozen=True, eq=False, repr=False)
class EdgePath:
    """The `graphs` that a method finds at several `values` of its `option`, loosest first.

    Attributes
    ----------
    option
        The name of the option that was varied.
    values
        Its values, loosest first.
    graphs
        The graph for each value.
    """

    option: str
    values: tuple[float, ...]
    graphs: tuple[Graph, ...]

    @cached_property
    def edges(self) -> pd.DataFrame:
        """A row per pair `a`, `b`: its edge at each value, and at how many of them it `lasts`."""
        table = agreement({str(i): graph for i, graph in enumerate(self.graphs)})
        table = table.drop(columns="same")
        return table.set_axis(["a", "b", *self.values, "lasts"], axis="columns")

    def findings(self) -> Iterator[str]:
        """The table as lines of text."""
        table, name = self.edges, "the penalty" if self.option == "lambda_" else self.option
        always = (table["lasts"] == len(self.values)).sum()
        yield f"Path over {name}, loosest first: {always:,} of {len(table):,} links last throughout"
        if len(table):
            heading = ["a", "b", *(f"{value:.3g}" for value in self.values), "lasts"]
            yield from table[:_MOST_TOLD].to_string(index=False, header=heading).splitlines()
        if len(table) > _MOST_TOLD:
            yield f"... and {len(table) - _MOST_TOLD:,} more, which last no longer"

    def __repr__(self) -> str:
        return "\n".join(self.findings())


@documented(ANALYSIS)
def edge_path(
    data: "Table",
    method: str | Callable[..., Any] | None = None,
    values: Iterable[float] | None = None,
    **options: Any,
) -> EdgePath:
    """Run a method over a range of its significance level or, if it has none, of its penalty.

    Parameters
    ----------
    values
        By default, six levels from 0.1 to 1e-6, or a quarter of the penalty to eight times it.

    Returns
    -------
    EdgePath
        With the `graphs`, and a table of the `edges` that each has.

    Raises
    ------
    InputError
        If the method is unknown, or the data or an option does not suit it.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> len(edge_path(table, "pc", [0.05, 0.01]).graphs)
    2
    """
    roles = [options.pop(name, None) for name in _ROLES]
    analysis = analysis_of(data, method, roles[0], roles[1], roles[2], roles[3], roles[4], options)
    if unused := analysis.unused_roles:
        raise InputError(f"{analysis.method.name} makes no use of {unused[0]}")
    return path_of(analysis, values=values)


def path_option(analysis: Analysis) -> str:
    method = analysis.method
    if method.level is None and "lambda_" not in method.options():
        raise InputError(f"{method.name} has no significance level or penalty to vary")
    return method.level or "lambda_"


def path_of(analysis: Analysis, seed: int = 0, values: Iterable[float] | None = None) -> EdgePath:
    option, data = path_option(analysis), analysis.data
    if values is not None and (isinstance(values, str) or not isinstance(values, Iterable)):
        raise InputError(f"values must be a list of numbers, not {values!r}")
    if option == "lambda_":
        usual = analysis.options.get(option) or usual_penalty(len(data), len(data.labels))
        values = [usual * times for times in _MULTIPLES] if values is None else values
        steps = sorted({check_number("a penalty", value, 0) for value in values})
    else:
        values = _LEVELS if values is None else values
        steps = sorted({check_level("a level", value) for value in values}, reverse=True)
    if not steps:
        raise InputError("values must hold at least one number")
    with quietly():
        runs = (analysis._replace(options=analysis.options | {option: step}) for step in steps)
        return EdgePath(option, tuple(steps), tuple(as_graph(run.seeded(seed)()) for run in runs))
