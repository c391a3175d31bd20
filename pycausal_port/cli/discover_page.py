"""The report of `discover` as one self-contained web page."""

import argparse
import os
import platform
import shlex
import subprocess
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from ..analysis.agreement import agreement
from ..analysis.analysis import Analysis
from ..analysis.bootstrap import BootstrapResult
from ..findings.edges import has_own_weights
from ..graphs.edges import Edge
from ..methods import citations
from ..page.render import filled
from ..plot.canvas import render
from ..plot.drawing import MOST_NODES
from ..table.dataset import Dataset
from .discover_findings import Findings
from .discover_report import (
    describe_agreement,
    describe_data,
    describe_notes,
    describe_other_edges,
    describe_run,
    meaning_of,
    settings_of,
)

_LIBRARIES = {"NumPy": "numpy", "pandas": "pandas", "SciPy": "scipy", "Numba": "numba"}
_STRENGTH = (
    "Strength is the partial correlation of an edge's ends, given the effect's other causes. "
    "The picture shows it as width."
)
_OWN_STRENGTH = "Strength is the method's own weight."


class Run(NamedTuple):
    analysis: Analysis
    outcome: Any
    findings: Findings

    @property
    def stability(self) -> BootstrapResult | None:
        return self.outcome if isinstance(self.outcome, BootstrapResult) else None

    @property
    def result(self) -> Any:
        return self.stability.result if self.stability else self.outcome


def page_of(data: Dataset, runs: list[Run], options: argparse.Namespace) -> str:
    outcomes = {run.analysis.method.name: run.outcome for run in runs}
    papers = [paper for name in outcomes for paper in citations.METHOD_PAPERS[name]]
    papers += [citations.STABILITY] * bool(options.bootstrap)
    papers += [citations.ADJUSTMENT] * any(run.findings.has_estimates for run in runs)
    papers += [citations.CHECKS] * any(run.findings.check is not None for run in runs)
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return filled(
        str(__package__),
        "discover_page.html",
        files=", ".join(path.name for path in options.files),
        data=list(describe_data(data)),
        parts=[_part(run, data) for run in runs],
        agreement=_blocks(describe_agreement(agreement(outcomes))) if len(runs) > 1 else [],
        methods=" ".join(_methods(data, runs, options)),
        command=join(["pycausal-port", *options.typed]),
        references=sorted(set(papers)),
    )


def _part(run: Run, data: Dataset) -> dict[str, Any]:
    analysis, outcome, findings = run
    told = describe_run(analysis, run.result, len(data), len(data.notes))
    return {
        "name": analysis.method.name,
        "picture": _picture(run) if len(outcome.graph.labels) <= MOST_NODES else "",
        "summary": _blocks([*told, *describe_notes(analysis, run.result)]),
        "edges": list(_edges(run)),
        "strength": _OWN_STRENGTH if has_own_weights(analysis.data, outcome.graph) else _STRENGTH,
        "repeats": run.stability and run.stability.repeats,
        "stability": _blocks(_stability(run)),
        "findings": [(heading, _blocks(lines)) for heading, lines in findings.sections()],
    }


def _picture(run: Run) -> str:
    picture = render(run.findings.picture(run.outcome, run.analysis), "svg").decode()
    return picture[picture.index("<svg") :]


def _edges(run: Run) -> Iterator[dict[str, str]]:
    graph, table = run.outcome.graph, run.findings.edges
    lags = run.result.edge_details().get("lags", {}) if hasattr(run.result, "edge_details") else {}
    for row in table.sort_values("strength", ascending=False, key=abs, kind="stable").itertuples():
        edge = Edge(row.source, str(row.symbol), row.target)
        meaning = meaning_of(graph, edge, bool(row.disputed), run.stability)
        meaning += f", at lag {lags[edge]}" if edge in lags else ""
        strength = "" if np.isnan(row.strength) else f"{row.strength:{'+' * bool(row.sign)}.2f}"
        evidence = [f"{edge}: {meaning}.", *[f"Strength {strength}."] * bool(strength)]
        if run.stability:
            shares = run.stability.split(edge) or "none"
            evidence.append(f"Linked in {row.adjacency:.0%} of the samples: {shares}.")
        yield {
            "pair": "-".join(map(str, sorted(map(graph.index, edge[::2])))),
            "name": str(edge),
            "meaning": meaning,
            "strength": strength,
            "adjacency": f"{row.adjacency:.0%}",
            "stability": f"{row.stability:.0%}",
            "evidence": " ".join(evidence),
        }


def _stability(run: Run) -> Iterator[str]:
    if run.stability is None:
        yield "It was not assessed. --bootstrap 200 shows which edges another sample would have."
        return
    table = run.findings.edges
    yield (
        f"Of the {len(table)} edges, {(table['adjacency'] >= 0.5).sum()} link their pair in at "
        f"least half of {run.stability.repeats:,} samples, and {(table['stability'] >= 0.5).sum()} "
        "do so with the same marks."
    )
    yield from describe_other_edges(run.stability)


def _methods(data: Dataset, runs: list[Run], options: argparse.Namespace) -> Iterator[str]:
    libraries = ", ".join(f"{name} {version(package)}" for name, package in _LIBRARIES.items())
    yield (
        f"We analysed {len(data):,} rows of {len(data.labels):,} variables with pycausal-port "
        f"{version('pycausal-port')} (Python {platform.python_version()}, {libraries})."
    )
    for run in runs:
        name, settings = run.analysis.method.name, settings_of(run.analysis, run.result)
        cited = "; ".join(map(_in_short, citations.METHOD_PAPERS[name]))
        how = f" ({cited})" * bool(cited) + f": {settings}" * bool(settings)
        yield f"The graph was estimated by {name}{how}."
        yield from filter(None, [run.analysis.gap_note])
    if options.bootstrap:
        kind = "; the graph shown is their consensus" * options.consensus
        yield (
            f"The search was repeated on {options.bootstrap:,} resamples "
            f"({_in_short(citations.STABILITY)}){kind}."
        )
    if any(run.findings.has_estimates for run in runs):
        yield (
            "Total effects were estimated by regression on a valid adjustment set "
            f"({_in_short(citations.ADJUSTMENT)}) and on any further parent of the exposure that "
            "predicted the outcome, with robust errors."
        )
    if tests := {run.findings.check.test: None for run in runs if run.findings.check is not None}:
        yield (
            f"The independences that the graph implies ({_in_short(citations.CHECKS)}) were "
            f"tested ({'; '.join(tests)}), with a correction for their number."
        )
    yield f"The seed was {options.seed}."


def _in_short(paper: str) -> str:
    authors, _, rest = paper.partition(" (")
    return f"{authors.partition(',')[0]}{' et al.' * (',' in authors)} {rest[:4]}"


def _blocks(lines: Iterable[str]) -> list[tuple[str, list[str]]]:
    """Runs of sentences, of indented items, and of tables, whose columns are kept by spaces."""

    def kind(line: str) -> str:
        return "table" if "  " in line.strip() else "items" if line[0] == " " else "sentences"

    return [(name, list(run)) for name, run in groupby(filter(None, lines), kind)]
