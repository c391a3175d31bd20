"""Tables of edges as people, spreadsheets and other programs save them."""

import csv
import io
import random

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp

CHAIN = cp.Graph.from_edges([("âge", "b c"), ("b c", "d")], weights=[0.5, -2])


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", name="edges.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return cp.read_graph(tmp_path / name)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "Source;Target;Weight\r\nâge;b c;0,5\r\nb c;d;-2\r\n",
        "source, target, weight\nâge, b c, .5\nb c , d, -2",
        '"","from","to","weight"\n"1","âge","b c",0.5\n"2","b c","d",-2\n',
        '"from"\t"to"\t"weight"\n"1"\t"âge"\t"b c"\t0.5\n"2"\t"b c"\t"d"\t-2\n',
        "My model,,\n,,\nEffect,Cause,weight\nb c,âge,0.5\n,,\nd,b c,-2\n,,\nDrawn in May,,\n",
        "source,Type,target,weight\nâge,Directed,b c,0.5\nd,<-,b c,-2\n",
    ],
    ids=["excel", "typed", "write.csv", "write.table", "titles", "symbols"],
)
def test_ordinary_files_give_the_graph(read, text, encoding):
    found = read(text, encoding)
    assert found == CHAIN and np.array_equal(found.subgraph(CHAIN.labels).weights, CHAIN.weights)


def test_random_lists_in_random_dialects_come_back(read):
    names = ["âge", "body mass index", "a, b", "x;y", "2", "1.5", "it's", 'a "b"', "NA", "a|b"]
    for seed in range(300):
        rng = random.Random(seed)
        order, separator = rng.sample(names, rng.randint(2, 8)), rng.choice(",;\t|")
        edges = [(rng.choice(order[:i]), order[i]) for i in range(1, len(order))]
        weights = [round(rng.uniform(0.1, 9), 2) for _ in edges]
        mark, width = rng.choice(".,"), rng.choice([2, 3])
        rows = [rng.choice([("source", "target", "weight"), ("From", "To", "Weight")])]
        rows += [(*e, str(w).replace(".", mark)) for e, w in zip(edges, weights, strict=True)]
        how = {"quoting": rng.choice([0, 1]), "lineterminator": rng.choice(["\n", "\r\n"])}
        csv.writer(text := io.StringIO(), delimiter=separator, **how).writerows(
            row[:width] for row in rows
        )
        found = read(text.getvalue(), rng.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"]))
        graph = cp.Graph.from_edges(edges, weights=weights if width == 3 else None)
        assert found == graph and np.array_equal(found.weights, graph.weights), seed


def test_an_arrow_each_way_is_undirected_in_bnlearn_and_a_cycle_elsewhere(read, tmp_path):
    arcs = '"","from","to"\n"1","a","b"\n"2","b","a"\n"3","b","c"\n'
    with pytest.raises(cp.InputError, match=r"a -> b both ways.*both_ways"):
        read(arcs)
    found = cp.read_graph(tmp_path / "edges.csv", both_ways="undirected")
    assert found == cp.Graph.from_edges([("a", "--", "b"), ("b", "c")])
    cycle = cp.Graph.from_edges([("a", "b"), ("b", "a"), ("b", "c")], kind="digraph")
    assert cp.read_graph(tmp_path / "edges.csv", both_ways="cycle") == cycle
    assert read(arcs.replace("from", "source").replace('"to"', "target")) == cycle


def test_arcs_as_r_prints_them(read):
    found = read('     from to \n[1,] "a"  "b"\n[2,] "c"  "b"\n', name="arcs.txt")
    assert found == cp.Graph.from_edges([("a", "b"), ("c", "b")])


def test_bnlearns_strengths_of_all_arcs_are_no_graph(read):
    with pytest.raises(cp.InputError, match=r"averaged\.network"):
        read("from,to,strength,direction\na,b,0.9,0.7\nb,a,0.9,0.3\na,c,0,0\nc,a,0,0\n")


def test_an_undirected_edge_has_one_weight(tmp_path):
    (path := tmp_path / "edges.csv").write_text("from,to,weight\na,b,0.9\nb,a,0.2\n")
    with pytest.raises(cp.InputError, match="weight"):
        cp.read_graph(path, both_ways="undirected")


def test_a_name_of_tetrads_may_end_like_a_heading(read):
    found = read("Graph Nodes:\na;Q1:;c\n\nGraph Edges:\n1. a --> Q1:\n2. a --> c\n", name="g.txt")
    assert found == cp.Graph.from_edges([("a", "Q1:"), ("a", "c")])


def test_the_edges_of_dagitty(read):
    found = read('"","v","w","e","x","y"\n"1","a","b","->",NA,NA\n"2","b","c","<->",NA,NA\n')
    assert found == cp.Graph.from_dot("dag { a -> b; b <-> c }") and found.kind == "admg"
    found = read("v,w,e\na,b,@->\nb,c,@-@\nc,d,@--\n")
    assert found == cp.Graph.from_dot("pag { a @-> b; b @-@ c; c @-- d }")


def test_the_text_of_tetrad(read):
    text = "Graph Nodes:\r\na;b c;d;(u);lone\r\n\r\nGraph Edges:\r\n1. a o-> b c\r\n"
    text += "2. d --> b c dd nl\r\n3. a <-- u\r\n\r\nGraph Attributes:\r\nScore: -1.5\r\n"
    edges, labels = [("a", "o->", "b c"), ("d", "b c"), ("u", "a")], ["a", "b c", "d", "u", "lone"]
    assert read(text, name="g.txt") == cp.Graph.from_edges(edges, labels, unobserved=["u"])
    with pytest.raises(cp.InputError, match="a => u' is no edge"):
        read(text.replace("<--", "=>"), name="g.txt")


def test_slips_are_mended_or_named(read):
    assert read("source,target\nâge,b c\nb\xa0c,d\na\u0302ge,b c\n") == CHAIN
    with pytest.warns(UserWarning, match="'b' and 'B' are read as two"):
        read("source,target\na,b\nB,c\n")
    with pytest.warns(UserWarning, match="'Summe', is no edge"):
        assert read("source,target,weight\na,b,1\nSumme,,1\n").labels == ("a", "b")


def test_spaces_in_labels_survive_in_our_own_file(tmp_path):
    cp.write_graph(graph := cp.Graph.from_edges([(" a", "b ")]), tmp_path / "g.csv")
    assert cp.read_graph(tmp_path / "g.csv") == graph
    with pytest.raises(cp.InputError, match="differ only"):
        cp.write_graph(cp.Graph.from_edges([("a", "a ")]), tmp_path / "g.csv")


def test_our_other_tables_keep_their_undirected_edges(read):
    data = np.random.default_rng(0).normal(size=(300, 2)) @ [[1, 1], [0, 1]]
    stability = cp.bootstrap(pd.DataFrame(data, columns=["a", "b"]), "pc", 10, workers=1)
    assert read(stability.edges.to_csv()).edges == (("a", "--", "b"),)
    links = "cause,effect,lag,link\na,b,0,a -- b at lag 0\na,b,2,a -> b at lag 2\n"
    assert [(link.symbol, link.lag) for link in read(links).lagged] == [("--", 0), ("->", 2)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\nb,c\n", "needs the columns"),
        ("source,target\na,b\n,c\n", "lacks one end"),
        ("source,target,weight\na,b,1\nb,c,0,5\n", "more cells|line"),
        ("source;target;weight\na;b;1,250\n", "two ways"),
        ("source,target,weight\na,b,high\n", "'high' is not a number"),
        ("source,target,type\na,b,undirected\nb,c,mutual\n", "'mutual'"),
        ("source,target,pc,ges\na,b,--,->\n", "'pc', 'ges' each hold"),
        ("source,symbol,target,frequency\na,->,b,.6\nb,->,a,.4\n", "one row for each pair"),
    ],
)
def test_what_can_be_misread_is_refused(read, text, cause):
    with pytest.raises(cp.InputError, match=cause):
        read(text)
