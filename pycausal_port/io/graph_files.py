"""Writing and reading a graph in the form that a file's extension names."""

from __future__ import annotations

import csv
import os
import warnings
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..atomic import write_atomically
from ..data import is_frame
from ..errors import InputError, check_choice, listing
from ..graphs.graph import Edge, Graph
from ..graphs.order import as_graph
from ..inputs import GraphOrResult
from .dot import from_dot, to_dagitty, to_dot
from .edge_list import BOTH_WAYS, TETRADS_START, from_csv, from_tetrad, to_csv
from .graph_json import from_json, to_json
from .graphml import from_graphml, to_graphml
from .links import Details, links_of
from .replaceable import check_replaceable
from .text import read_text

if TYPE_CHECKING:
    import pandas as pd

PICTURES = (".png", ".svg", ".pdf")
PAGE = ".html"
WRITTEN = (".json", ".csv", ".dot", ".gv", ".graphml", ".dagitty")
READABLE = (*WRITTEN, ".gml", ".dag", ".tsv", ".txt")


def form_of(path: Path, forms: tuple[str, ...] = WRITTEN + PICTURES) -> str:
    check_choice(f"the extension of {path.name}", path.suffix.lower(), forms)
    return path.suffix.lower()


def write_graph(
    graph: GraphOrResult,
    path: str | os.PathLike[str],
    *,
    details: Details | pd.DataFrame | None = None,
    report: str | None = None,
) -> None:
    """Save a graph or a result as .json, .csv, .dot, .graphml, .dagitty, .png, .svg or .pdf.

    Every form marks a result's `disputed` edges.

    Parameters
    ----------
    graph
        A graph, or a result with one. A picture of a result is its `plot`.
    path
        The file, whose ending says its form. An old file is replaced only if it is of that kind.
    details
        For JSON, CSV, DOT and GraphML: an `edge_table`, or named values for each edge.
    report
        For JSON, a report in words.

    Raises
    ------
    InputError
        If the ending is unknown, or another kind of file is in the way.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> write_graph(dag, "chain.json")
    >>> read_graph("chain.json") == dag
    True
    """
    path, plain = Path(path), as_graph(graph)
    form, disputed = form_of(path), set(getattr(graph, "disputed", ()))
    check_replaceable(path)
    named = details_of(details) if is_frame(details) else dict(details or {})
    if disputed:
        named["disputed"] = {link.edge: link.edge in disputed for link in links_of(plain)}
    if form in PICTURES:
        from ..plot.canvas import save_figure

        save_figure(getattr(graph, "plot", plain.plot)(), path)
    elif form == ".json":
        write_atomically(path, to_json(plain, named, report))
    elif form == ".csv":
        write_csv(path, to_csv(plain, named))
    elif form == ".graphml":
        write_atomically(path, to_graphml(plain, disputed, named))
    elif form == ".dagitty":
        write_atomically(path, to_dagitty(plain, disputed))
    else:
        write_atomically(path, to_dot(plain, disputed, named))
    _warn_of_false_causes(plain, disputed, path)


def details_of(table: Any) -> dict[str, Any]:
    """The further columns of a table of edges, without their empty cells."""
    if absent := [name for name in Edge._fields if name not in table]:
        raise InputError(f"details: a table of edges needs the column {listing(absent)}")
    edges = [Edge(*row) for row in table[list(Edge._fields)].itertuples(index=False)]
    details = {}
    for name in table.columns.drop([*Edge._fields, "disputed"], errors="ignore"):
        cells = zip(edges, table[name].tolist(), table[name].notna(), strict=True)
        if known := {edge: cell for edge, cell, is_known in cells if is_known and cell != ""}:
            details[str(name)] = known
    return details


def _warn_of_false_causes(graph: Graph, disputed: Collection[Edge], path: Path) -> None:
    form, edges = form_of(path), [link.edge for link in links_of(graph)]
    if form == ".dagitty":
        readers = "DAGitty takes"
        misread = [edge for edge in edges if edge in disputed and edge.symbol != "--"]
        misread = [edge for edge in misread if edge.symbol != "<->" or graph.kind == "pag"]
    elif form in (".dot", ".gv", ".graphml"):
        readers = "DoWhy, igraph and networkx take"
        misread = [e for e in edges if e in disputed or (e.symbol != "->" and graph.kind != "admg")]
    else:
        return
    if misread:
        warnings.warn(
            f"{path.name}: {readers} each edge for a settled cause, but the direction of "
            f"{listing(map(str, misread), 3)} is open or disputed; .json and .csv say so",
            stacklevel=3,
        )


def write_csv(path: Path, text: str) -> None:
    # Excel garbles accents without a byte order mark, and other programs trip over one.
    write_atomically(path, text.encode("ascii" if text.isascii() else "utf-8-sig"))


def read_graph(path: str | os.PathLike[str], *, both_ways: str | None = None) -> Graph:
    """Read a graph from a .json, .csv, .dot, .graphml, .gml or .dagitty file.

    A .txt file holds DOT, DAGitty's model code, Tetrad's text or a table of edges. Labels come
    back as text, except from JSON, which keeps their types.

    Parameters
    ----------
    path
        The file, whose ending says its form.
    both_ways
        What a table of edges means by an arrow each way: "undirected", as bnlearn does, or
        "cycle". It is a cycle by default, but must be said for the columns `from` and `to`.

    Returns
    -------
    Graph
        The graph in it.

    Raises
    ------
    InputError
        If the ending is unknown, or the file holds no graph of that form.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> write_graph(dag, "chain.json")
    >>> read_graph("chain.json") == dag
    True
    """
    path = Path(path)
    form = form_of(path, READABLE)
    if both_ways is not None:
        check_choice("both_ways", both_ways, BOTH_WAYS)
    try:
        if form == ".graphml":
            return from_graphml(path.read_bytes())
        text, _ = read_text(path)
        return _reader_of(form, text, both_ways)(text)
    except KeyError as error:
        raise InputError(f"{path}: the field {error} is missing") from None
    except RecursionError:
        raise InputError(f"{path}: it is nested too deeply") from None
    except (ValueError, TypeError, OverflowError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


def _reader_of(form: str, text: str, both_ways: str | None) -> Callable[[str], Graph]:
    if form == ".gml":
        from .networkx import from_gml

        return from_gml
    if text.lstrip().startswith(TETRADS_START):
        return from_tetrad
    if form in (".csv", ".tsv") or (form == ".txt" and not text.rstrip().endswith("}")):
        return partial(from_csv, both_ways=both_ways)
    return from_json if form == ".json" else from_dot
