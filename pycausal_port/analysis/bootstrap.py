"""How often each edge comes back when the data is resampled."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from ..constraint.knowledge import Knowledge
from ..docstrings import documented
from ..errors import InputError, check_count, check_number
from ..glossaries import ANALYSIS, WORKERS
from ..graphs.graph import Edge, Graph
from ..graphs.marks import CIRCLE, Kind
from ..graphs.order import as_graph
from ..inputs import GraphOrResult, PerRow, Table, Variables
from ..labels import Label, Labels, positions
from ..methods.registry import METHODS
from ..parallel import check_workers, finished_tasks, map_tasks
from ..progress import quietly
from ..result import Result
from ..rng.stream import RRandom, Seed, as_seed
from .analysis import Analysis
from .consensus import consensus_of
from .discover import analysis_of
from .resampling import Resampler, resampler

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# About what starting a worker takes.
_PATIENCE_SECONDS = 2
_MOST_BATCHES = 64
_EDGES_SHOWN = 20
# A pair's marks are counted as one number: its place, whether in a digraph, and the two marks.
_MARKS = 4
_IN_DIGRAPH, _PER_PAIR = _MARKS**2, 2 * _MARKS**2

Tally: TypeAlias = tuple[list[np.ndarray], Counter[str]]


@dataclass(frozen=True, eq=False, repr=False)
class BootstrapResult(Result):
    """The method's `result` and `graph` on all the data, and each edge's count over `repeats`.

    Attributes
    ----------
    result
        The method's result on all the data.
    graph
        That result's graph.
    counts
        How many samples had each edge.
    repeats
        The number of samples.
    failures
        By reason, the number of samples that could not be analysed. Shares leave them out.
    knowledge
        The tiers and the forbidden and required edges that the method was given.
    """

    result: GraphOrResult
    graph: Graph
    counts: Counter[Edge]
    repeats: int
    failures: Counter[str]
    knowledge: Knowledge
    _joined: np.ndarray
    _samples: list[np.ndarray]

    def graphs(self) -> Iterator[Graph]:
        """The graph of each sample that could be analysed."""
        for codes in self._samples:
            marks = np.zeros(self.graph.marks.shape, np.int8)
            marks.flat[codes // _PER_PAIR] = codes % _MARKS
            kind: Kind = "pag" if (marks == CIRCLE).any() else self.graph.kind
            if (codes % _PER_PAIR >= _IN_DIGRAPH).any():
                kind = "digraph"
            yield Graph(marks, self.graph.labels, kind, unobserved=self.graph.unobserved)

    def consensus(self, least: float = 0.5) -> Graph:
        """A valid graph of the pairs that a share `least` of the samples join.

        An edge is directed as most of those samples direct it, unless that closes a cycle, and
        as Meek's rules then require. The method's tiers and other knowledge hold. From PAGs it is
        a PAG, and from time series the digraph of the edges with that share.
        """
        if not check_number("least", least, 0, 1):
            raise InputError("least must be above 0")
        return consensus_of(self.graphs(), self.graph, least, self.knowledge.forbidden)

    def share(self, edge: Edge) -> float:
        """The share of samples with this very edge."""
        return self.counts[edge] / (self.repeats - self.failures.total())

    @cached_property
    def edges(self) -> pd.DataFrame:
        """Every edge that was seen, commonest first: `source`, `symbol`, `target`, `frequency`."""
        rows = [(*edge, self.share(edge)) for edge, _ in self.counts.most_common()]
        return pd.DataFrame(rows, columns=[*Edge._fields, "frequency"])

    @cached_property
    def frequencies(self) -> pd.DataFrame:
        """At [source, target], the share of samples with the directed edge source -> target."""
        shares = np.zeros(self.graph.marks.shape)
        for edge in self.counts:
            if edge.symbol == "->":
                shares[self.graph.index(edge.source), self.graph.index(edge.target)] = self.share(
                    edge
                )
        return self._table(shares)

    @cached_property
    def adjacencies(self) -> pd.DataFrame:
        """For each pair, the share of samples in which an edge of any sort joins it."""
        return self._table(self._joined / (self.repeats - self.failures.total()))

    def plot(self, **options: Any) -> Figure:
        """The pairs that a share `least` (0.3) of the samples join."""
        from ..plot.bootstrap import plot_bootstrap

        shares = {edge: self.share(edge) for edge, _ in self.counts.most_common()}
        linked = self.frequencies if self.graph.kind == "digraph" else self.adjacencies
        return plot_bootstrap(self, shares, linked.to_numpy(), self.repeats, **options)

    def adjacency(self, edge: Edge) -> float:
        """The share of samples in which an edge of any sort joins this one's ends."""
        joined = self._joined[self.graph.index(edge.source), self.graph.index(edge.target)]
        return float(joined / (self.repeats - self.failures.total()))

    @property
    def disputed(self) -> tuple[Edge, ...]:
        return self.result.disputed if isinstance(self.result, Result) else ()

    @cached_property
    def by_pair(self) -> dict[frozenset[Label], list[Edge]]:
        """For each pair that was linked, its edges. The commonest come first, in both."""
        found: dict[frozenset[Label], list[Edge]] = {}
        for edge, _ in self.counts.most_common():
            found.setdefault(frozenset(edge[::2]), []).append(edge)
        return dict(sorted(found.items(), key=lambda item: -self.adjacency(item[1][0])))

    def split(self, edge: Edge) -> str:
        """In words, the shares of the different edges between this one's ends."""
        edges = self.by_pair.get(frozenset(edge[::2]), ())
        return ", ".join(f"{self.share(one):.0%} {one}" for one in edges)

    def edge_details(self) -> dict[str, dict[Edge, Any]]:
        edges = self.graph.edges
        shares = {"frequency": self.share, "adjacency": self.adjacency}
        details = {name: {edge: of(edge) for edge in edges} for name, of in shares.items()}
        return details | (self.result.edge_details() if isinstance(self.result, Result) else {})

    def _table(self, shares: np.ndarray) -> pd.DataFrame:
        labels = pd.Index(self.graph.labels)
        return pd.DataFrame(shares, labels, labels)

    def __repr__(self) -> str:
        lines = [f"Shares of {self.repeats:,} bootstrap samples with a link, and with each edge"]
        for edge, *_ in list(self.by_pair.values())[:_EDGES_SHOWN]:
            pair = f"{edge.source} and {edge.target}"
            lines.append(f"  {self.adjacency(edge):4.0%}  {pair}: {self.split(edge)}")
        if len(self.by_pair) > _EDGES_SHOWN:
            lines.append("  ... (all are in .edges)")
        lines += [f"{count} samples failed: {why}" for why, count in self.failures.most_common(3)]
        return "\n".join(lines)


@documented(ANALYSIS, WORKERS)
def bootstrap(
    data: Table,
    method: str | Callable[..., Any] | None = None,
    repeats: int = 100,
    *,
    environments: PerRow | None = None,
    perturbed: PerRow | None = None,
    target: Label | None = None,
    wild_type: Variables | None = None,
    columns: Sequence[Label] | None = None,
    time: PerRow | None = None,
    subject: PerRow | None = None,
    block_length: int | None = None,
    seed: Seed = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> BootstrapResult:
    """Each edge's frequency over random halves of the data, for any method that `discover` runs.

    Rows are drawn within `environments` and `perturbed`, where given; a group of under eight rows
    is drawn whole, with replacement.

    Parameters
    ----------
    repeats
        The number of resamples.
    block_length
        A time series is drawn in blocks of this many steps: by default, twice the cube root of
        its length. With four subjects or more, whole subjects are drawn unless this is given.
    seed
        A whole number, an `RRandom` or a NumPy `Generator`. It also seeds a method with an `rng`.

    Returns
    -------
    BootstrapResult
        The method's result on all the data, and the count of each edge.

    Raises
    ------
    InputError
        If the method is unknown, or the data or an option does not suit it.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> bootstrap(table, "pc", repeats=3, workers=1).repeats
    3
    """
    options |= {"time": time, "subject": subject}
    analysis = analysis_of(
        data, method, environments, perturbed, target, wild_type, columns, options
    )
    return bootstrap_of(analysis, repeats, block_length, seed, workers, scheduler)


def bootstrap_of(
    analysis: Analysis,
    repeats: int,
    block_length: int | None = None,
    seed: Seed = 0,
    workers: int | None = None,
    scheduler: str | None = None,
) -> BootstrapResult:
    repeats, seed = check_count("repeats", repeats, 1), as_seed(seed)
    check_workers(workers, scheduler)
    if isinstance(rng := analysis.options.get("rng"), RRandom | np.random.Generator):
        # Each worker would advance its own copy of a stream.
        analysis = analysis._replace(options=analysis.options | {"rng": as_seed(rng)})
    samples = resampler(analysis, block_length)
    result = analysis.seeded(seed)()
    graph = _over_all(as_graph(result), analysis.data.labels)
    run = partial(_run_batch, samples, graph.labels, seed)
    batches = [range(first, repeats, _MOST_BATCHES) for first in range(min(repeats, _MOST_BATCHES))]
    tallies = _while_quick(run, batches) if workers is None and scheduler is None else []
    if rest := batches[len(tallies) :]:
        tallies += map_tasks(run, rest, workers=workers, scheduler=scheduler, progress="Bootstrap")
    known = {name: analysis.options.get(name) for name in ("tiers", "forbidden", "required")}
    # A user's function may mean anything by these names.
    is_ours = analysis.method.name in METHODS
    knowledge = Knowledge.of(graph.labels, **known) if is_ours else Knowledge()
    return analysis.with_context(_summed(result, graph, repeats, knowledge, tallies))


def _over_all(graph: Graph, labels: Labels) -> Graph:
    """A user's graph may leave out the variables that have no edge."""
    if len(graph.labels) >= len(labels) or not set(graph.labels) <= set(labels):
        return graph
    block = np.ix_(*2 * [np.array(positions(labels, list(graph.labels)), int)])
    marks, weights = np.zeros((len(labels), len(labels)), np.int8), None
    marks[block] = graph.marks
    if graph.weights is not None:
        weights = np.zeros(marks.shape)
        weights[block] = graph.weights
    return Graph(marks, labels, graph.kind, weights)


def _while_quick(run: Callable[[range], Tally], batches: list[range]) -> list[Tally]:
    """Work in this process until it is clear that workers would repay their start."""
    tallies, started = [], time.perf_counter()
    for _, tally in finished_tasks(run, batches, workers=1):
        tallies.append(tally)
        spent = time.perf_counter() - started
        if spent > _PATIENCE_SECONDS and 3 * len(tallies) < len(batches):
            break
    return tallies


def _run_batch(samples: Resampler, labels: Labels, seed: int, repeats: range) -> Tally:
    """For each sample, its pairs' two marks coded as one number; and the reasons for failing."""
    codes, failures = [], Counter[str]()
    for repeat in repeats:
        rng = np.random.default_rng([seed, repeat])
        try:
            sample = samples.sample(rng).seeded(seed + repeat + 1)
            with quietly():
                graph = _over_all(sample().graph, sample.data.labels)
            marks = (graph if graph.labels == labels else graph.subgraph(labels)).marks
        except InputError as error:
            failures[str(error)] += 1
            continue
        pairs = np.flatnonzero(marks)
        both = (_MARKS * marks.T + marks).ravel()[pairs] + _IN_DIGRAPH * (graph.kind == "digraph")
        codes.append(_PER_PAIR * pairs + both)
    return codes, failures


def _summed(
    result: Any, graph: Graph, repeats: int, knowledge: Knowledge, tallies: list[Tally]
) -> BootstrapResult:
    samples, failures = [], Counter[str]()
    for found, failed in tallies:
        samples += found
        failures.update(failed)
    if 2 * failures.total() > repeats:
        raise InputError(
            f"{failures.total()} of {repeats} bootstrap samples, each half of the rows, could not "
            "be analysed: "
            f"{failures.most_common(1)[0][0]}"
        )
    counts, joined = Counter[Edge](), np.zeros(graph.marks.shape, int)
    for code, count in sorted(Counter(np.concatenate(samples).tolist()).items()):
        pair, marks = divmod(code, _PER_PAIR)
        a, b = divmod(pair, len(graph.labels))
        joined[a, b] += count
        if a < b:
            for source, symbol, target in _edges_of_pair(marks):
                ends = graph.labels[a], graph.labels[b]
                counts[Edge(ends[source], symbol, ends[target])] += count
    return BootstrapResult(result, graph, counts, repeats, failures, knowledge, joined, samples)


@cache
def _edges_of_pair(code: int) -> tuple[Any, ...]:
    in_digraph, marks = divmod(code, _IN_DIGRAPH)
    at_first, at_second = divmod(marks, _MARKS)
    kind: Kind = "digraph" if in_digraph else "pag"
    return Graph(np.array([[0, at_second], [at_first, 0]]), kind=kind).edges
