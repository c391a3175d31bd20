"""What the command reads from a graph: each edge's evidence, effects, checks and the path."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from ..analysis.analysis import Analysis
from ..errors import InputError
from ..findings.path import EdgePath, path_of, path_option
from ..labels import position
from .flags import FLAGS, with_flags

if TYPE_CHECKING:
    from ..findings.check import GraphCheck
    from ..findings.effect import EffectResult

_FLAGS = FLAGS | {"method": "--method", "bootstrap": "--bootstrap"}


class Findings(NamedTuple):
    edges: pd.DataFrame
    effects: list[EffectResult]
    check: GraphCheck | None
    path: EdgePath | None

    def lines(self) -> Iterator[str]:
        """All but the edges, which are told with the graph."""
        parts: list[tuple[str, Any]] = [(f"Effect of {e.x} on {e.y}:", e) for e in self.effects]
        for heading, part in *parts, ("Checks:", self.check), ("", self.path):
            if part is not None:
                yield from ["", heading] if heading else [""]
                yield from (with_flags(line, _FLAGS) for line in part.findings())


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
    # These two load SciPy, which a plain run does without.
    if options.effect:
        from ..findings.effect import effect

        effects = [effect(data, x, y, outcome) for x, y in options.effect]
    if options.check:
        from ..findings.check import check_graph

        check = check_graph(data, outcome)
    path = path_of(analysis, options.seed) if options.path else None
    return Findings(edges, effects, check, path)
