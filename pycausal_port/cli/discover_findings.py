"""What the command reads from a graph: each edge's evidence, effects, checks and the path."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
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
    from ..findings.effect import EffectResult

_FLAGS = FLAGS | {"method": "--method", "bootstrap": "--bootstrap"}


class Findings(NamedTuple):
    edges: pd.DataFrame
    effects: list[EffectResult]
    check: GraphCheck | None
    path: EdgePath | None

    def sections(self) -> Iterator[tuple[str, list[str]]]:
        """Headings and lines for all but the edges, which are told with the graph."""
        parts: list[tuple[str, Any]] = [(f"Effect of {e.x} on {e.y}", e) for e in self.effects]
        for heading, part in *parts, ("Checks", self.check), ("Path", self.path):
            if part is not None:
                yield heading, [with_flags(line, _FLAGS) for line in part.findings()]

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
    data, effects, check = analysis.data, [], None
    has_page = any(path.suffix.lower() == PAGE for path in options.out)
    # These two load SciPy, which a plain run does without.
    if options.effect:
        from ..findings.effect import effect

        effects = [effect(data, x, y, outcome) for x, y in options.effect]
    if options.check or (has_page and not analysis.method.in_time and data.target is None):
        from ..findings.check import check_graph

        check = check_graph(data, outcome)
    path = path_of(analysis, options.seed) if options.path else None
    return Findings(edges, effects, check, path)
