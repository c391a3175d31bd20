"""A result in words."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.agreement import BOTH_WAYS, MIRRORED
from ..analysis.bootstrap import BootstrapResult
from ..analysis.methods import Analysis, Dataset, graph_of, unused_knowledge
from ..analysis.names import FAMILY_OF
from ..data import text_columns
from ..errors import listing
from ..graphs.graph import Edge, Graph
from ..io.edge_list import NAMES
from ..io.spreadsheet import csv_lines

_TESTS = {
    "gaussian": "Gaussian test (Fisher's z)",
    "g2": "G-squared test for categories",
    "mixed": "mixed test for numbers and categories",
    "rank": "rank test for ordered values",
    "nonlinear": "nonlinear test",
}
_WORDS = {
    "->": "{} causes {}",
    "--": "{} and {} are linked; the data leaves the direction open",
    "<->": "{} and {} are linked; the tests conflict on the direction",
}
_PAG_WORDS = {
    "->": "{} causes {}, perhaps indirectly",
    "--": "{} and {} both affect which rows were selected",
    "<->": "{} and {} have a hidden common cause",
    "o->": "{} causes {}, or they have a hidden common cause, or both",
    "o-o": "{} and {} are linked, in either direction or by a hidden common cause",
    "--o": "{} causes {}, or affects which rows were selected",
}
_OFTEN = 0.5


def describe_data(data: Dataset, notes: list[str]) -> Iterator[str]:
    frame = data.frame
    yield f"Read {len(frame):,} rows of {frame.shape[1]:,} variables: {listing(frame.columns, 30)}"
    if text := text_columns(frame):
        levels = ", ".join(f"{name} ({frame[name].nunique()})" for name in text)
        yield f"Categories: {levels}"
    if data.environments is not None:
        names = pd.unique(data.environments)
        yield f"{len(names)} environments: {listing(names)}"
    if data.perturbed is not None:
        variables = dict.fromkeys(one for item in pd.unique(data.perturbed) for one in item)
        spared = sum(not item for item in data.perturbed)
        yield f"Perturbed: {listing(variables) or 'none'}; unperturbed rows: {spared:,}"
    yield from (f"Note: {note}" for note in dict.fromkeys(notes))


def describe(analysis: Analysis, outcome: Any, rows_read: int) -> Iterator[str]:
    """`outcome` is the method's result, or its bootstrap."""
    stability = outcome if isinstance(outcome, BootstrapResult) else None
    result, family = stability.result if stability else outcome, FAMILY_OF[analysis.method]
    rows = int(getattr(result, "n_rows", None) or len(analysis.data.frame))
    yield f"{analysis.method}: {_settings(analysis, result)}; used {rows:,} of {rows_read:,} rows"
    if analysis.options.get("missing") == "testwise":
        yield "Each test uses the rows that are complete in its own variables."
    if len(unused := unused_knowledge(analysis.method, analysis.data)) and family in (
        "constraint",
        "score",
    ):
        yield f"This method pools all rows; it makes no use of `{unused[0]}`."
    graph = graph_of(result)
    if family == "series":
        yield from _lagged_links(result)
    elif analysis.data.target is not None:
        yield repr(result)
    if stability or family != "series":
        yield from _edges(graph, stability)
    if family in ("constraint", "invariance") and analysis.data.target is None:
        # A result's first line is its graph, and the rest is what the search left in doubt.
        yield from (line.strip() for line in repr(result).splitlines()[1:])
    if getattr(result, "conflicts", None) and not analysis.options.get("solve_confl"):
        yield "Those depend on the order of the columns, unless you add --maj-rule --solve-confl."
    if getattr(result, "rejected", None) and not result.n_pairs:
        yield "No linear model holds in all environments at once; --pairs takes two at a time."
    if stability:
        yield from _other_edges(stability)


def edge_details(outcome: Any) -> dict[str, dict[Edge, Any]]:
    """What an edge list says beyond the graph: bootstrap frequencies, and lags."""
    details: dict[str, dict[Edge, Any]] = {}
    edges = graph_of(outcome).edges
    if isinstance(outcome, BootstrapResult):
        details["frequency"] = {edge: outcome.share(edge) for edge in edges}
        details["adjacency"] = {edge: _joined(outcome, edge) for edge in edges}
        outcome = outcome.result
    if hasattr(outcome, "tau_max"):
        index = outcome.graph.index
        lags = {e: outcome.significant[index(e.source), index(e.target), 1:] for e in edges}
        details["lags"] = {e: " ".join(map(str, np.flatnonzero(at) + 1)) for e, at in lags.items()}
    return details


def describe_agreement(table: pd.DataFrame) -> Iterator[str]:
    methods = table.shape[1] - 4
    yield (
        f"Agreement: of {len(table)} linked pairs, all methods link "
        f"{(table['methods'] == methods).sum()}, and draw the same edge for {table['same'].sum()}"
    )
    if len(table):
        yield table.assign(same=np.where(table["same"], "yes", "")).to_string(index=False)


def agreement_csv(table: pd.DataFrame) -> str:
    names = NAMES | {mirror: f"reverse {NAMES[symbol]}" for symbol, mirror in MIRRORED.items()}
    edges = table.iloc[:, 2:-2].replace(names | {BOTH_WAYS: "both ways"})
    return csv_lines([table.columns, *table.assign(**edges).itertuples(index=False)])


def _settings(analysis: Analysis, result: Any) -> str:
    options, family = dict(analysis.options), FAMILY_OF[analysis.method]
    if family == "constraint":
        first = f"{_TESTS[options.pop('test')]} at level {options.pop('alpha'):g}"
    elif family == "series":
        options.pop("alpha_level", None)
        first = f"{options.pop('test', 'partial correlation')} test at level {result.alpha_level:g}"
    elif family == "invariance":
        options.pop("alpha", None)
        test = (
            f"{options.pop('test', 'normal')} test"
            if analysis.method in ("icp", "pc_icp")
            else "invariance"
        )
        first = f"{test} at level {result.alpha:g}"
    elif family == "perturbation":
        first = (
            "t-tests of each change" if result.beta is None else f"z-scores above {result.beta:.3g}"
        )
    else:
        first = "independent components" if analysis.method == "lingam" else "Gaussian BIC"
    return ", ".join([first, *(f"{name} {value}" for name, value in options.items())])


def _edges(graph: Graph, stability: BootstrapResult | None) -> Iterator[str]:
    count = len(graph.edges)
    heading = f"{count:,} estimated edge{'s' * (count != 1)}"
    if stability:
        heading += f", and the shares of {stability.repeats:,} samples with this edge and with any"
    yield heading + (":" if count else "")
    words = _PAG_WORDS if graph.kind == "pag" else _WORDS
    width = max((len(str(edge)) for edge in graph.edges), default=0)
    for edge in graph.edges:
        shares = _shares(stability, edge) if stability else ""
        meaning = words[edge.symbol].format(edge.source, edge.target)
        if graph.weights is not None:
            weight = graph.weights[graph.index(edge.source), graph.index(edge.target)]
            meaning += f" (weight {weight:.3g})"
        yield f"  {shares}{edge!s:<{width}}   {meaning}"


def _other_edges(stability: BootstrapResult) -> Iterator[str]:
    found = set(stability.graph.edges)
    if often := [e for e in stability.counts if stability.share(e) >= _OFTEN and e not in found]:
        yield "Not in that graph, but in at least half of the samples:"
        yield from (f"  {_shares(stability, edge)}{edge}" for edge in often)
    for reason, count in stability.failures.most_common(3):
        yield f"{count} samples could not be analysed: {reason}"


def _shares(stability: BootstrapResult, edge: Edge) -> str:
    return f"{stability.share(edge):4.0%} {_joined(stability, edge):4.0%}  "


def _joined(stability: BootstrapResult, edge: Edge) -> float:
    index = stability.graph.index
    return float(stability.adjacencies.to_numpy()[index(edge.source), index(edge.target)])


def _lagged_links(result: Any) -> Iterator[str]:
    lags = f"{result.tau_min} to {result.tau_max}"
    yield f"{len(result.links)} links at lags {lags}, strongest first:"
    for link in result.links.itertuples():
        yield f"  {link.link}: {link.value:.3f}, p = {link.p_value:.2g}"
