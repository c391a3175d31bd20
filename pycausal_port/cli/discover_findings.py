"""What the command reads from a graph: each edge's evidence, effects, checks and the path."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from ..analysis.analysis import Analysis
from ..errors import InputError
from ..findings.model import own_result
from ..findings.path import EdgePath, path_of, path_option
from ..io.graph_files import PAGE
from ..labels import position
from .flags import FLAGS, with_flags

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ..findings.check import GraphCheck
    from ..findings.effect import TotalEffect

_FLAGS = FLAGS | {"method": "--method", "bootstrap": "--bootstrap"}
_CHECKS = "Checks"


class Findings(NamedTuple):
    """`parts` has each answer by its heading, or else the reason why there is none."""

    edges: pd.DataFrame
    parts: dict[str, TotalEffect | GraphCheck | EdgePath | InputError]

    @property
    def check(self) -> Any:
        check = self.parts.get(_CHECKS)
        return None if isinstance(check, InputError) else check

    @property
    def has_estimates(self) -> bool:
        """Whether any effect was fitted. One that is 0 by the graph, or unidentified, was not."""
        tables = (getattr(part, "estimates", None) for part in self.parts.values())
        return any(table is not None and table["rows"].any() for table in tables)

    def failures(self, options: argparse.Namespace) -> Iterator[str]:
        """Those of what was asked for. A page has its checks unasked."""
        for heading, part in self.parts.items():
            if isinstance(part, InputError) and (options.check or heading != _CHECKS):
                yield f"{heading}: {part}"

    def sections(self) -> Iterator[tuple[str, list[str]]]:
        """Headings and lines for all but the edges, which are told with the graph."""
        for heading, part in self.parts.items():
            lines = [f"Not done: {part}"] if isinstance(part, InputError) else part.findings()
            yield heading, [with_flags(line, _FLAGS) for line in lines]

    def lines(self) -> Iterator[str]:
        for heading, lines in self.sections():
            yield from ["", f"{heading}:", *lines]

    def picture(self, outcome: Any, analysis: Analysis) -> Figure:
        """The graph with each edge's evidence. A time series has its lags instead."""
        from ..plot.graph import plot_graph

        if analysis.method.in_time:
            return own_result(outcome).plot()
        return plot_graph(outcome, edges=self.edges)


def check_questions(analysis: Analysis, options: argparse.Namespace) -> None:
    """Refuse before the search what would fail after it."""
    if (options.effect or options.check) and analysis.method.in_time:
        raise InputError("--effect and --check are for independent rows, and not for time series")
    if (options.effect or options.check) and analysis.data.target is not None:
        raise InputError("--effect and --check need a whole graph; leave out --target")
    for x, y in options.effect:
        if len({position(analysis.data.labels, one, "--effect") for one in (x, y)}) < 2:
            raise InputError(f"--effect needs two variables, but names {x!r} twice")
    if options.path:
        path_option(analysis)


def findings_of(
    analysis: Analysis, outcome: Any, edges: pd.DataFrame, options: argparse.Namespace
) -> Findings:
    data, parts = analysis.data, dict[str, Any]()

    def answer(heading: str, function: Callable[..., Any], *arguments: Any) -> None:
        """A question that the data cannot answer must not cost the search's result."""
        try:
            parts[heading] = function(*arguments)
        except InputError as error:
            parts[heading] = error

    has_page = any(path.suffix.lower() == PAGE for path in options.out)
    # These two load SciPy, which a plain run does without.
    if options.effect:
        from ..findings.effect import effect

        for x, y in options.effect:
            answer(f"Effect of {x} on {y}", effect, data, x, y, outcome)
    # A screen has a row or two for each experiment, too few to hold the experiment fixed.
    is_checkable = not (analysis.method.in_time or analysis.method.one_perturbed)
    if options.check or (has_page and is_checkable and data.target is None):
        from ..findings.check import check_graph

        answer(_CHECKS, check_graph, data, outcome)
    if options.path:
        answer("Path", path_of, analysis, options.seed)
    return Findings(edges, parts)
