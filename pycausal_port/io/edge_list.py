"""Graphs as tables with a row for each edge."""

import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from ..errors import InputError, listing
from ..graphs.edges import SYMBOLS, Edge, Link
from ..graphs.graph import Graph
from ..graphs.marks import KINDS
from .cells import MISSING, cleaned, decimal_mark, readings
from .links import graph_from_links, is_unobserved, links_of
from .spreadsheet import csv_lines, unguarded
from .text import split_rows

Row: TypeAlias = dict[str, str]

# A spreadsheet would take "->" for a formula.
NAMES = {
    "->": "directed",
    "--": "undirected",
    "<->": "bidirected",
    "o->": "circle-arrow",
    "o-o": "circle-circle",
    "--o": "tail-circle",
}
# Also as Tetrad, causal-learn and tigramite spell them. "<-" and "<-o" point at the source.
_SYMBOLS = {name: symbol for symbol, name in NAMES.items()} | {"-->": "->", "---": "--"}
_SYMBOLS |= {symbol: symbol for symbol in (*SYMBOLS, "<-", "<-o")} | {"<--": "<-", "→": "->"}
_SYMBOLS |= {"o--": "o--"}
_REVERSED = {"<-": "->", "<-o": "o->", "o--": "--o"}
_OWN_HEADER = ["source", "target", "edge", "kind"]
_ENDS = [("source", "target"), ("from", "to"), ("cause", "effect"), ("parent", "child")]
TETRADS_START = "Graph Nodes:"
_TETRADS_EDGE = re.compile(r"(?:\d+\.\s+)?(.+?) ([-<o]-[->o]) (.+)")
# As R prints a matrix.
_PRINTED_ROW_NUMBER = re.compile(r"^ *\[\d+,\] +", re.MULTILINE)
BOTH_WAYS = ("undirected", "cycle")


def to_csv(graph: Graph, details: Mapping[str, Mapping[Edge, Any]]) -> str:
    """A row per edge, with a column for each of `details`, and a row per variable without edges."""
    if len({cleaned(str(label)) for label in graph.labels}) < len(graph.labels):
        raise InputError("two labels differ only in type or in spaces; .json keeps them apart")
    links = links_of(graph)
    weighted = graph.weights is not None or any(link.weight is not None for link in links)
    columns = [*_OWN_HEADER, *["weight"] * weighted]
    columns += [*["lag"] * bool(graph.lagged), *["observed"] * bool(graph.unobserved), *details]
    rows = [
        {name: values.get(link.edge) for name, values in details.items()}
        | link._asdict()
        | {"source": str(link.source), "target": str(link.target), "edge": NAMES[link.symbol]}
        for link in links
    ]
    linked = {end for link in links for end in (link.source, link.target)}
    rows += [
        {"source": str(label), "observed": "no" if label in graph.unobserved else None}
        for label in graph.labels
        if label not in linked or label in graph.unobserved
    ]
    return csv_lines([columns, *(map((row | {"kind": graph.kind}).get, columns) for row in rows)])


def from_csv(text: str, both_ways: str | None = None) -> Graph:
    """Only the columns of the two ends are needed; edges are then directed."""
    is_ours = text.startswith(",".join(_OWN_HEADER))
    text = text if is_ours else _PRINTED_ROW_NUMBER.sub("", text)
    rows, ends = _rows(
        list(csv.reader(io.StringIO(text, newline="")))
        if is_ours
        else split_rows(text.replace("\0", ""))
    )
    rows = _whole(rows)
    edges = [row for row in rows if row["source"] and row["target"]]
    symbols = _symbols(edges)
    numbers = _numbers(edges, "weight"), _numbers(edges, "lag")
    links = list(map(_link, edges, symbols or ["->"] * len(edges), *numbers))
    labels = dict.fromkeys(row[end] for row in rows for end in ("source", "target") if row[end])
    if not is_ours:
        _warn_of_slips(labels)
    hidden = [row["source"] for row in rows if not row["target"] and is_unobserved(row)]
    kind = next((kind for row in rows if (kind := row.get("kind", "").lower()) in KINDS), None)
    if "frequency" in next(iter(edges), {}) and kind is None:
        _refuse_rivals(links)
    if ends == ("from", "to") and {"strength", "direction"} <= {*next(iter(edges), {})}:
        _refuse_strengths(links)
    if both_ways == "undirected":
        links = _undirected(links)
    elif ends == ("from", "to") and not (both_ways or symbols or kind):
        _refuse_mutual(links)
    if ends == ("v", "w"):
        kind = _kind_with_hidden_causes(links)
    return graph_from_links(links, labels, kind, hidden)


def from_tetrad(text: str) -> Graph:
    """Tetrad's text, which causal-learn prints too. Brackets mark an unobserved variable."""
    nodes, has_edges, edges = text.strip().removeprefix(TETRADS_START).partition("Graph Edges:")
    if not has_edges:
        raise InputError("Tetrad's text needs the line 'Graph Edges:'")
    listed = [name.strip() for name in re.split(";" if ";" in nodes else ",", nodes)]
    hidden = [name[1:-1] for name in listed if name.startswith("(") and name.endswith(")")]
    labels = [
        name[1:-1] if name[1:-1] in hidden and name[0] == "(" else name for name in listed if name
    ]
    known, links = set(labels), []
    for line in filter(None, map(str.strip, edges.splitlines())):
        if not (edge := _TETRADS_EDGE.fullmatch(line)):
            if line.endswith(":"):  # Attributes and triples follow.
                break
            raise InputError(f"the line {line!r} is no edge")
        # Remarks such as "dd nl" may follow, and a name may hold spaces.
        words = edge[3].split(" ")
        starts = (" ".join(words[:count]) for count in range(len(words), 0, -1))
        ends = {"source": edge[1], "target": next((one for one in starts if one in known), edge[3])}
        links.append(_link(ends, _SYMBOLS[edge[2]], None, None))
    return graph_from_links(links, labels, _kind_with_hidden_causes(links), hidden)


def _kind_with_hidden_causes(links: Sequence[Link]) -> str | None:
    """In DAGitty and Tetrad, two arrowheads among plain arrows are a hidden common cause."""
    symbols = {link.symbol for link in links}
    return "admg" if "<->" in symbols and symbols <= {"->", "<->"} else None


def _mutual(links: Sequence[Link]) -> set[Link]:
    """The arrows that are also listed the other way."""
    arrows = {link for link in links if link.symbol == "->" and not link.lag}
    return arrows & {link._replace(source=link.target, target=link.source) for link in arrows}


def _undirected(links: Sequence[Link]) -> list[Link]:
    mutual = _mutual(links)
    rest = [link._replace(weight=None) for link in links if link not in mutual]
    if link := next(filter(_mutual(rest).__contains__, rest), None):
        raise InputError(f"{link.edge} has another weight each way, so it cannot be undirected")
    return [link._replace(symbol="--") if link in mutual else link for link in links]


def _refuse_strengths(links: Sequence[Link]) -> None:
    if _mutual(links) == set(links):
        raise InputError(
            "these are bnlearn's strengths of the possible arcs, not a graph; save "
            "arcs(averaged.network(strengths))"
        )


def _refuse_mutual(links: Sequence[Link]) -> None:
    if link := next(filter(_mutual(links).__contains__, links), None):
        raise InputError(
            f"it lists {link.edge} both ways, which is an undirected edge in bnlearn and a cycle "
            "in igraph; give both_ways='undirected' or both_ways='cycle'"
        )


def _rows(cells: Sequence[Sequence[str]]) -> tuple[list[Row], tuple[str, str]]:
    """The rows below the header, by lower-case column, and the names of `source` and `target`."""
    plain = [[cell.strip().lower() for cell in row] for row in cells]
    headers = ((i, ends) for i, row in enumerate(plain) for ends in _ENDS if {*ends} <= {*row})
    if (found := next(headers, None)) is None and plain and {"v", "w", "e"} <= {*plain[0]}:
        found = 0, ("v", "w")
    if found is None:
        others = ", ".join("/".join(ends) for ends in _ENDS[1:])
        raise InputError(f"an edge list needs the columns 'source' and 'target' (or {others})")
    start, ends = found
    renamed = dict(zip(_ENDS[0], ("source_", "target_"), strict=True))
    renamed |= dict(zip(ends, _ENDS[0], strict=True))
    renamed |= {"e": "edge"} if ends == ("v", "w") else {}
    header = [renamed.get(name, name) for name in plain[start]]
    body = _without_notes([cells[i] for i in range(start, len(cells)) if plain[i] != plain[start]])
    # R leaves out the heading of the row names.
    if body and all(len(row) == len(header) + 1 and row[-1].strip() for row in body):
        header.insert(0, "")
    for row in body:
        if any(cell.strip() for cell in row[len(header) :]):
            raise InputError(f"the row {listing(row)} has more cells than the header")
    rows = [dict.fromkeys(header, "") | dict(zip(header, row, strict=False)) for row in body]
    trim = str if _is_untouched(cells[start], rows) else cleaned
    return [{name: unguarded(trim(cell)) for name, cell in row.items()} for row in rows], ends


def _warn_of_slips(labels: Iterable[str]) -> None:
    alike: dict[str, str] = {}
    for name in labels:
        key = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        if alike.setdefault(key, name) != name:
            warnings.warn(f"{alike[key]!r} and {name!r} are read as two variables", stacklevel=4)


def _whole(rows: list[Row]) -> list[Row]:
    """Each row is an edge or a variable. A last row with a weight and no target is a sum."""
    rows = [row for row in rows if row["source"] or row["target"]]
    if rows and rows[-1].get("weight") and not rows[-1]["target"]:
        warnings.warn(f"the last row, {rows[-1]['source']!r}, is no edge; left out", stacklevel=4)
        rows = rows[:-1]
    for row in rows:
        if (row["target"] or row.get("weight")) and not (row["source"] and row["target"]):
            raise InputError(f"the row {listing(row.values())} lacks one end of its edge")
    return rows


def _without_notes(rows: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    """Without empty rows, comments, and the single cells that follow an empty row at the end."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    last_edge = max((i for i, count in enumerate(filled) if count > 1), default=len(rows))
    end = next((i for i in range(last_edge, len(rows)) if not filled[i]), len(rows))
    return [
        row
        for row, count in zip(rows[:end], filled, strict=False)
        if count > 1 or (count and not row[0].startswith(("#", "```")))
    ]


def _is_untouched(header: Sequence[str], rows: Sequence[Row]) -> bool:
    """In a file just as we wrote it, a space at the end of a label belongs to the label."""
    names = {row[end] for row in rows for end in ("source", "target")}
    return (
        list(header[:4]) == _OWN_HEADER
        and all(row["kind"] in KINDS and row["edge"] in ("", *NAMES.values()) for row in rows)
        and len(names) == len({*map(cleaned, names)})
    )


def _symbols(edges: Sequence[Row]) -> list[str]:
    """From the column that has a name for it or, failing that, holds such words. Or none."""
    names = [name for name in next(iter(edges), {}) if name not in _ENDS[0]]
    spelt = {name: [_spelling(row, name) for row in edges] for name in names}
    telling = [name for name in names if any(word in _SYMBOLS for word in spelt[name])]
    chosen = [name for name in names if name in ("edge", "symbol")][:1] or telling
    if len(chosen) > 1:
        raise InputError(f"the columns {listing(chosen)} each hold edges; name one of them 'edge'")
    words = [word.replace("@", "o") or "->" for word in spelt[chosen[0]]] if chosen else []
    if unknown := [word for word in words if word not in _SYMBOLS]:
        raise InputError(f"{chosen[0]} must be one of {listing(_SYMBOLS, 12)}, not {unknown[0]!r}")
    return [_SYMBOLS[word] for word in words]


def _spelling(row: Row, column: str) -> str:
    """The cell or, if it spells out the edge as in "a -- b at lag 0", the symbol in it."""
    cell, source = row[column], f"{row['source']} "
    symbol, _, rest = cell.removeprefix(source).partition(" ")
    return symbol if cell.startswith(source) and rest.startswith(row["target"]) else cell.lower()


def _numbers(edges: Sequence[Row], column: str) -> list[float | None]:
    cells = [row.get(column, "") for row in edges]
    mark, numbers = decimal_mark(cells), []
    for cell in cells:
        found = readings(cell)
        if cell not in MISSING and (mark or ".") not in found:
            raise InputError(f"the {column} {cell!r} is not a number like the others")
        if mark is None and "," in cell:
            raise InputError(f"the {column} {cell!r} can be read in two ways; use a decimal point")
        numbers.append(found.get(mark or "."))
    return numbers


def _link(row: Row, symbol: str, weight: float | None, lag: Any) -> Link:
    if symbol in _REVERSED:
        return Link(row["target"], _REVERSED[symbol], row["source"], weight, lag)
    return Link(row["source"], symbol, row["target"], weight, lag)


def _refuse_rivals(links: Sequence[Link]) -> None:
    """A bootstrap lists every edge that any sample had, and no one graph has them all."""
    seen: dict[frozenset[Any], Edge] = {}
    for link in links:
        if (first := seen.setdefault(frozenset(link[:3:2]), link.edge)) != link.edge:
            raise InputError(
                f"it gives frequencies for both {first} and {link.edge}; keep one row for each pair"
            )
