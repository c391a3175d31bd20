"""A study's unit of work: a few repeats of one setting, with every method run and scored."""

from contextlib import suppress
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..graphs.equivalence import dag2cpdag
from ..graphs.graph import Graph
from ..graphs.metrics import GraphScores, claimed_arcs, score_graph
from ..io.spreadsheet import csv_lines
from .design import Design, Setting
from .edge_text import edge_text
from .entries import Entry
from .trial import Trial

SCORES = tuple(field.name for field in fields(GraphScores))
COUNTS = ("edges", "undirected_edges")
# The `method` of a true graph in edges.csv. No method's name can begin like this.
TRUTH = "(truth)"


class Batch(NamedTuple):
    setting: Setting
    repeats: range
    first_data_set: int


def columns_of(design: Design) -> dict[str, tuple[str, ...]]:
    """The header of each table."""
    return {
        "edges": ("data_set", "method", "kind", "edges"),
        "results": (
            "data_set",
            *design.shown_axes,
            "repeat",
            "method",
            *_outcomes(design),
            "error",
        ),
    }


def _outcomes(design: Design) -> tuple[str, ...]:
    return SCORES + COUNTS + ("cpdag_shd",) * design.scores_classes


def batches_of(design: Design) -> list[Batch]:
    """Batches that are long enough to hide their overhead, and short enough to lose little."""
    batches = []
    for number, setting in enumerate(design.settings):
        size = max(1, min(200 // setting.variables, design.data_sets // 100))
        for first in range(0, design.repeats, size):
            repeats = range(first, min(first + size, design.repeats))
            batches.append(Batch(setting, repeats, number * design.repeats + first))
    return batches


def run_batch(design: Design, batch: Batch) -> dict[str, str]:
    """The batch's lines of each table."""
    results: list[tuple[Any, ...]] = []
    edges: list[tuple[Any, ...]] = []
    setting = [getattr(batch.setting, name) for name in design.shown_axes]
    for data_set, repeat in enumerate(batch.repeats, batch.first_data_set):
        truth, data = design.simulate(batch.setting, repeat)
        trial = Trial(data, design.alpha)
        edges.append((data_set, TRUTH, truth.kind, edge_text(truth)))
        for method in design.entries:
            graph, outcome = _attempt(method, trial, truth, design)
            results.append((data_set, *setting, repeat, method.name, *outcome))
            if graph is not None:
                edges.append((data_set, method.name, graph.kind, edge_text(graph)))
    return {"results": csv_lines(results), "edges": csv_lines(edges)}


def _attempt(
    method: Entry, trial: Trial, truth: Graph, design: Design
) -> tuple[Graph | None, list[Any]]:
    try:
        graph, ranks = method.run(trial)
        scores = score_graph(graph, truth, ranks)
    except Exception as error:
        message = " ".join(f"{type(error).__name__}: {error}".split())
        return None, [""] * len(_outcomes(design)) + [message[:300]]
    if graph.labels != truth.labels:
        graph = graph.subgraph(truth.labels)
    directed = int(graph.directed.sum())
    undirected = int(((graph.marks != 0) & ~(graph.directed | graph.directed.T)).sum()) // 2
    shown = ["" if value != value else round(value, 6) for value in vars(scores).values()]
    of_class = [_cpdag_shd(graph, truth)] if design.scores_classes else []
    return graph, [*shown, directed + undirected, undirected, *of_class, ""]


def _cpdag_shd(estimate: Graph, truth: Graph) -> int:
    """The pairs on which the two equivalence classes claim different directions."""
    differs = _class_arcs(estimate) != _class_arcs(truth)
    return int(np.triu(differs | differs.T).sum())


def _class_arcs(graph: Graph) -> np.ndarray:
    """A DAG stands for its class, and any other graph for itself."""
    if graph.kind != "pag":
        with suppress(InputError):
            graph = dag2cpdag(graph)
    return claimed_arcs(graph)
