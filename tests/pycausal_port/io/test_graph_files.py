import csv
import json
import random
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import pycausal_port as cp
from pycausal_port.io.dot import from_dot

pytestmark = pytest.mark.filterwarnings("ignore:.*for a settled cause")
FORMS = ["json", "csv", "dot", "graphml", "dagitty"]
LABELS = ['say "hi"', "a, b", "âge µ", "=1+1", "'=x", "-3", "@home", "back\\", "a -> b", "node"]
A, B, C, D, E, F, G, H, I, J = LABELS  # noqa: E741
GRAPHS = {
    "collider": cp.Graph.from_edges([("a", "c"), ("b", "c")]),
    "empty": cp.Graph.from_edges([], LABELS),
    "pdag": cp.Graph.from_edges([(A, B), (C, "--", D), (E, "<->", F), (H, I), (J, A)], LABELS),
    "pag": cp.Graph.from_edges(
        [(B, "o->", A), (C, "o-o", D), (F, "--o", E), (G, "<->", H), (I, "--", J), (A, J)], LABELS
    ),
    "digraph": cp.Graph.from_edges(
        [(A, D), (D, A), (D, C)], LABELS, "digraph", [0.1, -2e-9, 1 / 3]
    ),
    "uneven weights": cp.Graph.from_matrix([[0, 0.5], [0.25, 0]], "from_to", ["a", "b"]),
}


def assert_whole(found, graph):
    assert (found, found.kind) == (graph, graph.kind)
    assert np.array_equal(found.subgraph(graph.labels).weights, graph.weights)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", GRAPHS)
def test_every_form_survives_a_round_trip(name, form, tmp_path):
    graph, path = GRAPHS[name], tmp_path / f"graph.{form}"
    cp.write_graph(graph, path)
    assert cp.read_graph(path) == graph
    if form != "dagitty":
        assert_whole(cp.read_graph(path), graph)


@pytest.mark.parametrize("name", GRAPHS)
def test_networkx_loses_nothing(name):
    back = cp.Graph.from_networkx(GRAPHS[name].to_networkx())
    assert_whole(back, GRAPHS[name])
    assert back.labels == GRAPHS[name].labels


def test_plain_networkx_graphs_are_read():
    assert str(cp.Graph.from_networkx(nx.path_graph(2)).edges[0]) == "0 -- 1"
    assert cp.Graph.from_networkx(nx.DiGraph([(0, 1), (1, 0)])).kind == "digraph"
    assert sorted(GRAPHS["collider"].to_networkx().predecessors("c")) == ["a", "b"]
    with pytest.raises(cp.InputError, match="networkx"):
        cp.Graph.from_networkx([(0, 1)])


@pytest.mark.parametrize("form", FORMS[:-1])
def test_a_line_break_survives_in_all_forms_but_dagitty(form, tmp_path):
    graph = cp.Graph.from_edges([("two\nlines", "b")])
    cp.write_graph(graph, tmp_path / f"g.{form}")
    assert cp.read_graph(tmp_path / f"g.{form}") == graph
    with pytest.raises(cp.InputError, match="line break"):
        cp.write_graph(graph, tmp_path / "g.dagitty")


def test_dot_quotes_words_that_graphviz_reserves():
    assert 'kind="digraph"' in GRAPHS["digraph"].to_dot()
    assert '"node";' in GRAPHS["digraph"].to_dot()


def test_json_keeps_the_types_and_order_of_labels(tmp_path):
    graph = cp.Graph.from_edges([(1, "1")], [("x", 2), "1", 1, 2.5])
    cp.write_graph(graph, tmp_path / "g.json")
    assert cp.read_graph(tmp_path / "g.json").labels == graph.labels


def test_a_newer_json_version_is_refused_by_name(tmp_path):
    cp.write_graph(GRAPHS["collider"], path := tmp_path / "g.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 3}))
    with pytest.raises(cp.InputError, match="version 3"):
        cp.read_graph(path)


@pytest.mark.parametrize("name", ["pdag", "pag", "empty"])
def test_no_cell_is_a_formula(name, tmp_path):
    cp.write_graph(GRAPHS[name], tmp_path / "g.csv")
    with (tmp_path / "g.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


@pytest.mark.parametrize(
    "text",
    [
        'dag {\nbb="0,0,1,1"\nx [exposure,pos="-1,2"]\nx -> m\ny <- m\n}',
        "strict digraph G { node [shape=box]; // a chain\n x->m; y -> m [dir=back] }",
        "digraph { x -> m -> y }",
    ],
)
def test_other_programs_text_is_read(text):
    assert from_dot(text) == cp.Graph.from_edges([("x", "m"), ("m", "y")])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *[(f"g.{form}", "nonsense") for form in [*FORMS, "png"]],
        ("g.dot", "dag { a -> {b c }"),
        ("g.json", '{"format": "pycausal-port graph", "version": 1}'),
    ],
)
def test_unreadable_files_are_named(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(cp.InputError, match=name):
        cp.read_graph(tmp_path / name)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["pdag", "pag", "digraph"])
def test_files_of_the_first_release_open_unchanged(name, form):
    found = cp.read_graph(Path(__file__).with_name("released") / f"{name}.{form}")
    assert (found, found.kind) == (GRAPHS[name], name)
    if form != "dagitty":
        assert_whole(found, GRAPHS[name])


def random_graph(rng):
    odd = [*LABELS, "0", "1.50", "a;b", "NA", "<b>&", "x#y", "日本", "subgraph", "a <-> b", "n1"]
    labels = rng.sample(odd, rng.randint(1, 7))
    pairs = [rng.sample([a, b], 2) for i, a in enumerate(labels) for b in labels[:i]]
    pairs = [pair for pair in pairs if rng.random() < 0.5]
    hidden, weighted = [one for one in labels if rng.random() < 0.15], rng.random() < 0.5
    kind = rng.choice(["pdag", "pag", "digraph", "admg", "lagged"])

    def weight():
        return rng.uniform(-2, 2) * 10 ** rng.randint(-5, 5) if weighted else None

    if kind == "lagged":
        links = [cp.Link(a, rng.choice(["->", "--", "<->"]), b, weight(), 0) for a, b in pairs]
        for lag in 1, 2, 10:
            links += [cp.Link(a, "->", rng.choice(labels), weight(), lag) for a in labels[:3]]
        return cp.Graph.from_lagged(links, labels, hidden)
    symbols = {"pdag": ["--", "<->"], "pag": ["--", "<->", "o->", "o-o", "--o"], "admg": ["<->"]}
    edges = [(a, rng.choice(["->", *symbols.get(kind, [])]), b) for a, b in pairs]
    if kind in ("digraph", "admg"):
        beside = "->" if kind == "digraph" else "<->"
        edges += [(b, beside, a) for a, symbol, b in edges if symbol == "->" and rng.random() < 0.3]
    weights = [weight() for edge in edges if (kind, edge[1]) != ("admg", "<->")]
    return cp.Graph.from_edges(edges, labels, kind, weights if any(weights) else None, hidden)


@pytest.mark.parametrize("form", FORMS)
def test_random_graphs_come_back_whole(form, tmp_path):
    for seed in range(150):
        graph = random_graph(random.Random(seed))
        cp.write_graph(graph, path := tmp_path / f"g.{form}")
        found = cp.read_graph(path).subgraph(graph.labels)
        assert (found, found.edges) == (graph, graph.edges), seed
        if form == "dagitty":
            assert found.lagged == tuple(link._replace(weight=None) for link in graph.lagged)
        else:
            assert found.lagged == graph.lagged and found.kind in (graph.kind, "pdag"), seed
            assert not graph.edges or np.array_equal(found.weights, graph.weights), seed
        assert found.kind == graph.kind or "<->" not in {edge.symbol for edge in graph.edges}
        assert cp.Graph.from_networkx(graph.to_networkx()) == graph


def test_json_has_version_2_only_where_version_1_would_lose_something(tmp_path):
    graphs = [
        GRAPHS["pag"],
        cp.Graph.from_edges([("a", "b")], unobserved="a"),
        cp.Graph.from_edges([("a", "<->", "b")], kind="admg"),
        cp.Graph.from_lagged([cp.Link("a", "->", "a", lag=1)], "a"),
    ]
    for graph, version in zip(graphs, [1, 2, 2, 2], strict=True):
        cp.write_graph(graph, tmp_path / "g.json")
        assert json.loads((tmp_path / "g.json").read_text("utf-8"))["version"] == version
