"""A result in words."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.agreement import BOTH_WAYS, MIRRORED
from ..analysis.analysis import Analysis
from ..analysis.bootstrap import BootstrapResult
from ..errors import listing
from ..graphs.graph import Edge, Graph
from ..io.edge_list import NAMES
from ..io.spreadsheet import csv_lines
from ..result import Result
from ..table.dataset import Dataset
from .flags import TIME_OPTIONS, with_flags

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
_DISPUTED = "{} and {} are linked; the direction is disputed by other tests"
_UNSTABLE = "{} and {} are linked; the samples differ on the direction: {}"
_OFTEN = 0.5


def describe_data(data: Dataset) -> Iterator[str]:
    yield f"Read {len(data):,} rows of {len(data.labels):,} variables: {listing(data.labels, 30)}"
    if text := data.not_numeric:
        yield "Categories: " + ", ".join(f"{name} ({data.count_levels(name)})" for name in text)
    if (subjects := data.roles.get("subject")) is not None:
        yield f"Subjects ({len(subjects.names):,}): {listing(subjects.names)}"
    if data.spacing:
        yield f"Time: {data.spacing}"
    if (environments := data.roles.get("environments")) is not None:
        yield f"{len(environments.names)} environments: {listing(environments.names)}"
    if (perturbed := data.roles.get("perturbed")) is not None:
        variables = dict.fromkeys(one for item in perturbed.names for one in item)
        spared = perturbed.where(lambda item: not item).sum()
        yield f"Perturbed: {listing(variables) or 'none'}; unperturbed rows: {spared:,}"
    yield from (f"Note: {with_flags(note)}" for note in dict.fromkeys(data.notes))


def describe(
    analysis: Analysis,
    outcome: Any,
    edges: pd.DataFrame,
    rows_read: int,
    notes_told: int = 0,
    is_consensus: bool = False,
) -> Iterator[str]:
    """`outcome` is the method's result, or its bootstrap, and `edges` its `edge_table`."""
    stability = outcome if isinstance(outcome, BootstrapResult) else None
    result = stability.result if stability else outcome
    yield from describe_run(analysis, result, rows_read, notes_told)
    # The findings on a time series hold its edges, lag by lag.
    if stability or not analysis.method.in_time:
        yield from _edges(
            outcome.graph, edges, stability, "consensus" if is_consensus else "estimated"
        )
    yield from describe_notes(analysis, result)
    if stability:
        yield from describe_other_edges(stability)


def describe_run(analysis: Analysis, result: Any, rows_read: int, notes_told: int) -> Iterator[str]:
    method, rows = analysis.method, int(getattr(result, "n_rows", None) or len(analysis.data))
    how = filter(None, [settings_of(analysis, result), f"used {rows:,} of {rows_read:,} rows"])
    yield f"{method.name}: {'; '.join(how)}"
    yield from (f"Note: {with_flags(note)}" for note in analysis.data.notes[notes_told:])
    if analysis.gap_note:
        yield analysis.gap_note
    unused = analysis.unused_roles
    if unused and (not method.uses or unused[0] in TIME_OPTIONS):
        yield with_flags(f"This method pools all rows; it makes no use of `{unused[0]}`.")
    yield from result.findings() if isinstance(result, Result) else ()


def describe_notes(analysis: Analysis, result: Any) -> Iterator[str]:
    yield from result.notes() if isinstance(result, Result) else ()
    yield from map(with_flags, analysis.method.advice(result, analysis.options))


def meaning_of(
    graph: Graph, edge: Edge, is_disputed: bool, stability: BootstrapResult | None
) -> str:
    if stability and _is_unstable(stability, edge):
        return _UNSTABLE.format(edge.source, edge.target, stability.split(edge))
    words = _PAG_WORDS if graph.kind == "pag" else _WORDS
    return (_DISPUTED if is_disputed else words[edge.symbol]).format(edge.source, edge.target)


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


def settings_of(analysis: Analysis, result: Any) -> str:
    options = dict(analysis.options)
    first = analysis.method.settings(result, options)
    return ", ".join(filter(None, [first, *(f"{name} {value}" for name, value in options.items())]))


def _edges(
    graph: Graph, table: pd.DataFrame, stability: BootstrapResult | None, sort: str
) -> Iterator[str]:
    count = len(graph.edges)
    heading = f"{count:,} {sort} edge{'s' * (count != 1)}"
    if stability:
        heading += f", and the shares of {stability.repeats:,} samples with this edge and with any"
    yield heading + (":" if count else "")
    width = max((len(str(edge)) for edge in graph.edges), default=0)
    evidence = table[["disputed", "sign", "strength"]].itertuples(index=False)
    for edge, (is_disputed, sign, strength) in zip(graph.edges, evidence, strict=True):
        shares = _shares(stability, edge) if stability else ""
        meaning = meaning_of(graph, edge, is_disputed, stability)
        if graph.weights is not None:
            weight = graph.weights[graph.index(edge.source), graph.index(edge.target)]
            meaning += f" (weight {weight:.3g})"
        elif not np.isnan(strength):
            meaning += f" (strength {strength:{'+' if sign else ''}.2f})"
        yield f"  {shares}{edge!s:<{width}}   {meaning}"


def describe_other_edges(stability: BootstrapResult) -> Iterator[str]:
    found = set(stability.graph.edges)
    if often := [e for e in stability.counts if stability.share(e) >= _OFTEN and e not in found]:
        yield "Not in that graph, but in at least half of the samples:"
        yield from (f"  {_shares(stability, edge)}{edge}" for edge in often)
    linked = {frozenset(edge[::2]) for edge in (*found, *often)}
    others = (edges[0] for pair, edges in stability.by_pair.items() if pair not in linked)
    if split := [edge for edge in others if stability.adjacency(edge) >= _OFTEN]:
        yield "Not in that graph, but linked in some way in at least half of the samples:"
        yield from (f"  {stability.adjacency(e):4.0%}  {stability.split(e)}" for e in split)
    for reason, count in stability.failures.most_common(3):
        yield f"{count} samples could not be analysed: {reason}"


def _is_unstable(stability: BootstrapResult, edge: Edge) -> bool:
    """Whether at most half of the samples that link the pair have this edge."""
    return 0 < stability.adjacency(edge) >= 2 * stability.share(edge)


def _shares(stability: BootstrapResult, edge: Edge) -> str:
    return f"{stability.share(edge):4.0%} {stability.adjacency(edge):4.0%}  "
