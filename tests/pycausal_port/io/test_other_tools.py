"""Graphs in the forms that other programs write, and our exports as those programs read them."""

import re
import warnings
from types import SimpleNamespace

import networkx as nx
import pytest

import pycausal_port as cp

DOT = {
    "a -> b, c": "a -> b; a -> c",
    "a, b -> c": "a -> c; b -> c",
    "Node [shape=box] EDGE [color=red] Graph [rankdir=LR] a -> b": "a -> b",
    '"long \\\nname" -> "b" + "c"': "long name -> bc",
    "a -> {b c} -> d": "a -> b; a -> c; b -> d; c -> d",
    "subgraph cluster_0 { label=x; edge [dir=none]; a -> b } b -> c": "a -- b; b -> c",
    "{rank=same; a; b} a:p:n -> b:s /* a -> c */ // b -> c\n# c -> d\n": "a -> b",
    "a -> b; b -> c [style=invis]; gap [style=invis]; a -> c": "a -> b; a -> c",
    'a [label="Age"]; a -> b [value="high", label=<<b>a</b> &gt; b>]': "a -> b",
    '0 [label=<<i>x</i>>]; 1 [label="two\\nlines"]; 0 -> 1': "x -> two lines",
    'node [label="\\N"]; 1 -> 2': "1 -> 2",
    "âge -> 体重": "âge -> 体重",
    # igraph, causal-learn and bnlearn
    '0 [\n name=a\n];\n1 [\n name="b c"\n];\n0 -> 1;': "a -> b c",
    "dpi=200; 0 [label=a]; 1 [label=b]; 0 -> 1 [dir=both, arrowtail=odot];": "a o-> b",
    '"a" ; edge [dir=none] "a" -> "b" ; edge [dir=forward] "b" -> "c" ;': "a -- b; b -> c",
}


def edges(graph):
    assert all(map(graph.neighbours, graph.labels))
    return "; ".join(map(str, graph.edges))


@pytest.mark.parametrize("body", DOT)
def test_dot_is_read_as_graphviz_reads_it(body):
    assert edges(cp.Graph.from_dot(f"strict DiGraph G {{ {body} }}")) == DOT[body]


@pytest.mark.parametrize(
    "text",
    [
        'dag { bb="0,0,1,1" u [latent,pos="1,2"] x [exposure] u -> {x y} x -> y }',
        'digraph { u [observed="no"]; u -> x; u -> y; x -> y }',
        'digraph { u [label="Unobserved Confounders"]; u -> x; u -> y; x -> y }',
        'digraph { x -> y; {node [observed="no"]; u} u -> x, y }',
        "dag { x -> y x <-> y }",
        "digraph { x -> y; x -> y [dir=both] }",
    ],
)
def test_a_hidden_confounder_leaves_no_adjustment_set(text):
    assert cp.adjustment(cp.Graph.from_dot(text), "x", "y") == []


@pytest.mark.parametrize(
    "text",
    [
        "dag { x <-> z z -> y x -> y }",
        "dag { z -> {x -> y} }",
        "digraph { x -> z [dir=both, style=dashed]; z -> y; x -> y }",
    ],
)
def test_a_covariate_on_the_way_closes_the_path(text):
    assert cp.adjustment(cp.Graph.from_dot(text), "x", "y") == [("z",)]


def test_selection_is_not_dropped_in_silence():
    with pytest.warns(UserWarning, match="'s' is marked as selected"):
        cp.Graph.from_dot("dag { s [selected] y -> s }")


def graphml(body, keys=""):
    spaces = 'xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/y"'
    return f'<graphml {spaces}>{keys}<graph edgedefault="directed">{body}</graph></graphml>'


def yed_node(number, label):
    drawn = f"<y:ShapeNode><y:NodeLabel>{label}<y:LabelModel/></y:NodeLabel></y:ShapeNode>"
    return f'<node id="{number}"><data key="d6">{drawn}</data></node>'


def yed_edge(a, b, tail, head):
    drawn = f'<y:PolyLineEdge><y:Arrows source="{tail}" target="{head}"/></y:PolyLineEdge>'
    return f'<edge source="{a}" target="{b}"><data key="d9">{drawn}</data></edge>'


FILES = {
    "mixed.graphml": graphml(
        '<node id="a"/><node id="b"/><node id="c"/>'
        '<edge source="a" target="b"/><edge source="b" target="c" directed="false"/>'
    ),
    "igraph.graphml": graphml(
        "".join(f'<node id="n{i}"><data key="v">{n}</data></node>' for i, n in enumerate("abc"))
        + '<edge source="n0" target="n1"/><edge source="n1" target="n2" directed="false"/>',
        '<key id="v" for="node" attr.name="name" attr.type="string"/>',
    ),
    "yed.graphml": graphml(
        f'<node id="n0"><graph>{yed_node("n0::n0", "a")}{yed_node("n0::n1", "b")}</graph></node>'
        + yed_node("n1", "c")
        + yed_edge("n0::n1", "n0::n0", "standard", "none")
        + yed_edge("n0::n1", "n1", "none", "none")
    ),
    "dagitty.txt": "pdag {\na -> b\nb -- c\n}",
}


@pytest.mark.parametrize("name", FILES)
def test_files_of_other_programs_are_read(name, tmp_path):
    (tmp_path / name).write_text(FILES[name])
    assert edges(cp.read_graph(tmp_path / name)) == "a -> b; b -- c"


def test_gml_is_read_as_dowhy_writes_it(tmp_path):
    nodes = 'node[id "u" label "u" observed "no"] node[id "v0" label "x"]'
    (tmp_path / "g.gml").write_text(f'graph[directed 1 {nodes} edge[source "u" target "v0"]]')
    assert cp.read_graph(tmp_path / "g.gml") == cp.Graph.from_edges([("u", "x")], unobserved="u")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("digraph {\n a -> ;\n}", "line 2 has ';'"),
        ("digraph { a -> b } digraph { c }", "one graph"),
        ("digraph { 0 [label=a] 1 [label=a] }", "several nodes have the name 'a'"),
        ("digraph " + "{" * 5000, "nested"),
        ("dag { %s -> %s }" % ((f"{{{' '.join(map(str, range(1001)))}}}",) * 2), "1,000,000 edges"),
        (f"dag {{ {' '.join(map(str, range(20_001)))} }}", "limit is 20,000"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_is_named(text, cause):
    with pytest.raises(cp.InputError, match=cause):
        cp.Graph.from_dot(text)


def arrows_in(dot):
    """What a reader sees that ignores attributes, as DoWhy does."""
    return set(re.findall(r'"([^"]+)" -> "([^"]+)"', dot))


@pytest.mark.parametrize("symbol", ["--", "<->", "o-o", "o->", "--o"])
def test_an_open_edge_never_looks_like_one_arrow_in_dot(symbol):
    assert arrows_in(cp.Graph.from_edges([("a", symbol, "b")]).to_dot()) == {("a", "b"), ("b", "a")}


def test_a_hidden_common_cause_is_exported_as_an_unobserved_node():
    graph = cp.Graph.from_edges([("a", "b"), ("a", "<->", "b")])
    arrows = {("a", "b"), ("a <-> b", "a"), ("a <-> b", "b")}
    assert arrows_in(graph.to_dot()) == set(graph.to_networkx().edges) == arrows
    assert nx.get_node_attributes(graph.to_networkx(), "observed") == {"a <-> b": "no"}


def test_a_conflict_is_no_hidden_cause_to_dagitty(tmp_path):
    cp.write_graph(cp.Graph.from_edges([("a", "<->", "b")]), tmp_path / "g.dagitty")
    assert 'a -- b [conflict="true"]' in (tmp_path / "g.dagitty").read_text()


@pytest.mark.parametrize("form", ["dot", "graphml", "dagitty", "csv", "json"])
def test_a_warning_names_the_edges_that_a_reader_takes_for_causes(form, tmp_path):
    graph = cp.Graph.from_edges([("a", "b"), ("b", "c"), ("c", "--", "d")])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        cp.write_graph(graph.subgraph("abc"), tmp_path / f"plain.{form}")
        result = SimpleNamespace(graph=graph, disputed=graph.edges[:1])
        cp.write_graph(result, tmp_path / f"g.{form}")
    named = [re.findall("'(.*?)'", str(warning.message)) for warning in caught]
    both = [["a -> b", "c -- d"]]
    assert named == {"dot": both, "graphml": both, "dagitty": [["a -> b"]]}.get(form, [])
