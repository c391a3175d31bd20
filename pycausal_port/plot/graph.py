"""Pictures of graphs: alone, side by side, against the truth, and as edge frequencies."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..data import square_matrix
from ..docstrings import documented
from ..errors import InputError, check_number, listing
from ..glossaries import PICTURES
from ..graphs.edges import SYMBOLS, Edge
from ..graphs.graph import Graph
from ..graphs.marks import ARROW, TAIL
from ..graphs.order import as_graph
from ..inputs import GraphOrResult, Matrix
from ..labels import Label, Labels
from ..result import Context, Result
from .canvas import BLUE, GREY, ORANGE, VERMILION, Figure
from .drawing import Arrangement, Panel, arrange, draw
from .strokes import Pen, Stroke
from .style import Style

if TYPE_CHECKING:
    import pandas as pd

# Each pen also has its own dashes, so no meaning rests on colour alone.
SIGNS = {"positive": Pen(BLUE), "negative": Pen(VERMILION, dashes="dashed")}
_FOUND, _MISSED = Pen(BLUE, 1.8), Pen(GREY, 1.2, "dotted")
_FALSE, _MISDIRECTED = Pen(VERMILION, 1.8, "dashed"), Pen(ORANGE, 1.8, "dashdot")
_UNSTABLE = 0.35
_DISPUTED = Pen(ORANGE, 1.4, "dashed")
# Numbers on more edges than this hide the graph.
MOST_NUMBERED = 30


@documented(PICTURES)
def plot_graph(
    graph: Graph, title: str = "", *, edges: "pd.DataFrame | None" = None, **style: Any
) -> Figure:
    """Draw a graph with every edge mark. Weights show as width, and their sign as colour.

    Parameters
    ----------
    graph
        A graph, or a result with one.
    title
        Written above it.

        tiers
            Lists of variables, drawn as bands from the top. By default, those given to `discover`.
        groups
            By name, lists of variables that get one colour and lie together.
        colours, names
            A colour for a variable or a group, and the text to show for a variable.
        positions
            Each variable's x and y in any unit, as `graph_layout` gives them.
        layout
            ``"layers"`` or ``"clusters"``. By default, the clearer one.
        ax
            matplotlib axes to draw on. The picture is scaled to fit them.

    Returns
    -------
    matplotlib.figure.Figure
        The picture.

    Raises
    ------
    InputError
        If a graph is neither a `Graph` nor a result with one.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> figure = plot_graph(dag, "A chain")
    """
    return plot_graphs({title: graph}, edges=edges, **style)


@documented(PICTURES)
def graph_layout(graph: Graph, **style: Any) -> dict[Label, tuple[float, float]]:
    """Where `plot_graph` puts each variable, in inches, to reuse or adjust as `positions`.

    Parameters
    ----------
    graph
        A graph, or a result with one.

    Returns
    -------
    dict
        Each variable's x and y.

    Raises
    ------
    InputError
        If a graph is neither a `Graph` nor a result with one.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> sorted(graph_layout(dag))
    ['a', 'b', 'c']
    """
    centres = arranged(graph, **style).placement.centres.tolist()
    return {label: (x, y) for label, (x, y) in zip(as_graph(graph).labels, centres, strict=True)}


def arranged(result: Any, **style: Any) -> Arrangement:
    labels, style = as_graph(result).labels, {"tiers": context_of(result).tiers} | style
    panel = Panel("", _strokes_of_result(result, labels, None))
    return arrange(labels, [panel], Style.of(style, labels), {})


def context_of(result: Any) -> Context:
    return result.context if isinstance(result, Result) else Context()


@documented(PICTURES)
def plot_graphs(
    graphs: Mapping[str, Any], *, edges: "pd.DataFrame | None" = None, **style: Any
) -> Figure:
    """Draw several graphs or results, each under its title, on one layout.

    Parameters
    ----------
    graphs
        Graphs or results, by title.

    Returns
    -------
    matplotlib.figure.Figure
        The picture.

    Raises
    ------
    InputError
        If a graph is neither a `Graph` nor a result with one.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> figure = plot_graphs({"DAG": dag, "CPDAG": dag2cpdag(dag)})
    """
    drawn = {title: as_graph(graph, "graphs") for title, graph in graphs.items()}
    labels = tuple(dict.fromkeys(label for graph in drawn.values() for label in graph.labels))
    panels = [
        Panel(
            title,
            _strokes_of_result(graphs[title], labels, edges),
            unobserved=graph.unobserved,
            shows_stability=edges is not None and edges["adjacency"].notna().any(),
        )
        for title, graph in drawn.items()
    ]
    style = {"tiers": context_of(next(iter(graphs.values()), None)).tiers} | style
    legend = SIGNS | {"disputed direction": _DISPUTED}
    if edges is not None and (edges["adjacency"] < 0.5).any():
        legend["in under half of the samples"] = Pen(BLUE, opacity=_UNSTABLE)
    return draw(labels, panels, legend, **style)


def _strokes_of_result(result: Any, labels: Labels, edges: Any) -> list[Stroke]:
    graph = as_graph(result)
    strokes = strokes_of(graph, labels) if edges is None else _by_table(graph, labels, edges)
    strokes = bound(strokes, labels, result)
    disputed = set(getattr(result, "disputed", ()))
    return [
        replace(stroke, pen=_DISPUTED, text="?") if edge in disputed else stroke
        for edge, stroke in zip(as_graph(result).edges, strokes, strict=True)
    ]


def _by_table(graph: Graph, labels: Labels, table: Any) -> list[Stroke]:
    """`table` is what `edge_table` gives."""
    if [*zip(*(table.get(name, ()) for name in Edge._fields), strict=False)] != [*graph.edges]:
        raise InputError("edges must be the table that edge_table gives for this graph")
    strengths = table["strength"].fillna(0).tolist()
    strokes = weighted(strokes_of(_unweighted(graph), labels), strengths)
    for i, row in enumerate(table.itertuples()):
        pen = strokes[i].pen if row.sign else Pen(width=strokes[i].pen.width)
        pen = replace(pen, opacity=_UNSTABLE if row.adjacency < 0.5 else 1)
        text = f"{strengths[i]:.2f}" if strokes[i].text and strengths[i] else ""
        strokes[i] = replace(strokes[i], pen=pen, text=text)
    return strokes


def bound(strokes: list[Stroke], labels: Labels, result: Any) -> list[Stroke]:
    """With the result's correlations, if it has any, as the weights that bind their ends."""
    if (table := context_of(result).correlations) is None:
        return strokes
    sizes = table.reindex(index=labels, columns=labels).abs().fillna(0).to_numpy()
    return [replace(one, weight=sizes[one.source, one.target]) for one in strokes]


def strokes_of(graph: Graph, labels: Labels | None = None) -> list[Stroke]:
    index = {label: i for i, label in enumerate(labels or graph.labels)}
    strokes = [Stroke(index[a], index[b], SYMBOLS[symbol]) for a, symbol, b in graph.edges]
    if graph.weights is None:
        return strokes
    weights = [graph.weights[graph.index(a), graph.index(b)] for a, _, b in graph.edges]
    return [
        plain if graph.kind == "admg" and edge.symbol == "<->" else heavy
        for edge, plain, heavy in zip(graph.edges, strokes, weighted(strokes, weights), strict=True)
    ]


def weighted(strokes: Sequence[Stroke], weights: Sequence[float]) -> list[Stroke]:
    """Signed weights as pens, and as numbers on the strokes that have no text yet."""
    largest = max(map(abs, weights), default=1) or 1
    return [
        replace(
            stroke,
            pen=replace(
                SIGNS["negative" if weight < 0 else "positive"],
                width=width_of(abs(weight) / largest),
            ),
            weight=abs(weight) / largest + 1e-6,
            text=stroke.text or (f"{weight:.2g}" if len(strokes) <= MOST_NUMBERED else ""),
        )
        for stroke, weight in zip(strokes, weights, strict=True)
    ]


@documented(PICTURES)
def plot_frequencies(
    frequencies: "Matrix", least: float = 0.1, title: str = "", **style: Any
) -> Figure:
    """Draw the edges whose share of runs, at [source, target], is at least `least`.

    Parameters
    ----------
    frequencies
        A square matrix of shares.
    least
        The least share that is drawn.
    title
        Written above the picture.

    Returns
    -------
    matplotlib.figure.Figure
        The picture.

    Raises
    ------
    InputError
        If the matrix is not square.

    Examples
    --------
    >>> figure = plot_frequencies(np.array([[0, 0.8], [0.2, 0]]))
    """
    shares, labels = square_matrix(frequencies, "frequencies")
    return draw(labels, [Panel(title, _frequent(shares, least, lambda a, b: _FOUND))], **style)


@documented(PICTURES)
def plot_comparison(
    truth: Graph, estimate: GraphOrResult, least: float = 0.1, **style: Any
) -> Figure:
    """Draw a true graph beside an estimate, with its found, missed and false edges.

    Parameters
    ----------
    truth
        The true graph.
    estimate
        A graph or a result, or else a list of them or a matrix of edge frequencies at [source,
        target].
    least
        Edges found in under this share of the repeats are left out.

    Returns
    -------
    matplotlib.figure.Figure
        The picture.

    Raises
    ------
    InputError
        If a graph is neither a `Graph` nor a result with one.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> figure = plot_comparison(dag, dag2cpdag(dag))
    """
    truth = as_graph(truth, "truth")
    legend = {"found": _FOUND, "missed": _MISSED, "false": _FALSE}
    if isinstance(estimate, list | tuple):
        estimate = np.mean(
            [_aligned(one, truth).to_array("from_to") != 0 for one in estimate], axis=0
        )
    if hasattr(estimate, "shape"):
        panel = Panel("Share of repeats", _against_frequencies(truth, estimate, least))
    else:
        panel = Panel("Estimate", _against_graph(truth, estimate))
        if any(stroke.pen is _MISDIRECTED for stroke in panel.strokes):
            legend["wrong or no direction"] = _MISDIRECTED
    true = Panel("Truth", strokes_of(_unweighted(truth)), unobserved=truth.unobserved)
    return draw(truth.labels, [true, panel], legend, **style)


def _against_graph(truth: Graph, result: Any) -> list[Stroke]:
    estimate = _aligned(result, truth)
    disputed = {frozenset(edge[::2]) for edge in getattr(result, "disputed", ())}
    true_edges = set(truth.edges)
    strokes = []
    for edge, stroke in zip(estimate.edges, strokes_of(_unweighted(estimate)), strict=True):
        wrong = _MISDIRECTED if truth.marks[stroke.source, stroke.target] else _FALSE
        text = "disputed" * (frozenset(edge[::2]) in disputed)
        strokes.append(replace(stroke, pen=_FOUND if edge in true_edges else wrong, text=text))
    shown = {(stroke.source, stroke.target) for stroke in strokes}
    shown |= {(s.target, s.source) for s in strokes if s.pen is _MISDIRECTED}
    return strokes + _missed(truth, lambda a, b: (a, b) in shown)


def _against_frequencies(truth: Graph, frequencies: Any, least: float) -> list[Stroke]:
    shares, labels = square_matrix(frequencies, "estimate")
    if hasattr(frequencies, "columns") or len(labels) != len(truth.labels):
        _check_same_variables(labels, truth)
        order = [labels.index(label) for label in truth.labels]
        shares = shares[np.ix_(order, order)]
    true = truth.to_array("from_to") != 0
    strokes = _frequent(shares, least, lambda a, b: _FOUND if true[a, b] else _FALSE)
    return strokes + _missed(truth, lambda a, b: shares[a, b] >= least and shares[a, b] > 0)


def _missed(truth: Graph, is_shown: Callable[[int, int], bool]) -> list[Stroke]:
    strokes = strokes_of(_unweighted(truth))
    return [replace(s, pen=_MISSED) for s in strokes if not is_shown(s.source, s.target)]


def _frequent(shares: np.ndarray, least: float, pen: Callable[[int, int], Pen]) -> list[Stroke]:
    shown = (shares >= check_number("least", least, 0, 1)) & (shares > 0)
    np.fill_diagonal(shown, False)
    return [
        Stroke(
            a,
            b,
            (TAIL, ARROW),
            replace(pen(a, b), width=width_of(shares[a, b])),
            f"{shares[a, b]:.0%}" if shown.sum() <= MOST_NUMBERED else "",
        )
        for a, b in np.argwhere(shown).tolist()
    ]


def width_of(share: float) -> float:
    return 0.3 + 2.3 * share


def _unweighted(graph: Graph) -> Graph:
    return Graph(graph.marks, graph.labels, graph.kind, bows=graph.bows)


def _aligned(estimate: Any, truth: Graph) -> Graph:
    graph = as_graph(estimate, "estimate")
    _check_same_variables(graph.labels, truth)
    return graph.subgraph(truth.labels)


def _check_same_variables(labels: Labels, truth: Graph) -> None:
    if odd := [
        label for label in (*labels, *truth.labels) if (label in labels) != (label in truth.labels)
    ]:
        raise InputError(f"only one of the truth and the estimate has {listing(odd)}")
