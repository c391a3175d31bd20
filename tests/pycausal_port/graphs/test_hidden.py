"""Unobserved variables, hidden common causes, and links with lags."""

import pickle

import pytest

import pycausal_port as cp
from pycausal_port import Link

CONFOUNDED = cp.Graph.from_edges([("u", "x"), ("u", "y"), ("x", "y")], unobserved="u")
BOW = cp.Graph.from_edges([("w", "x"), ("x", "y"), ("y", "<->", "x")])
PROXY = cp.Graph.from_dot("dag { u [latent] x <- u -> z -> y  x -> y }")


def test_a_hidden_common_cause_lies_beside_an_arrow():
    assert list(map(str, BOW.edges)) == ["w -> x", "x -> y", "x <-> y"]
    assert (BOW.kind, BOW.parents("y")) == ("admg", ("x",))
    assert cp.search_am(BOW, "y", "sp") == ("x",)
    plain = cp.Graph.from_edges([("w", "x"), ("x", "y")])
    assert plain != BOW and cp.shd(plain, BOW) == 1
    assert BOW.subgraph("wx").bows == () and BOW.subgraph("yx").bows == (("x", "y"),)
    assert not cp.is_valid_graph(BOW, "dag")
    assert pickle.loads(pickle.dumps(BOW)) == BOW


@pytest.mark.parametrize("graph", [CONFOUNDED, BOW])
def test_nothing_closes_a_path_through_what_is_hidden(graph):
    for set_type in "minimal", "canonical", "all":
        assert cp.adjustment(graph, "x", "y", set_type) == []
    assert cp.backdoor(graph, "x", "y") is None
    assert not cp.gac(graph, "x", "y", graph.labels[0])
    with pytest.raises(cp.InputError, match="unobserved"):
        cp.opt_adj_set(graph, "x", "y")
    with pytest.raises(cp.InputError, match=r"observed|hidden common cause"):
        cp.ida("x", "y", [[1, 0, 0], [0, 1, 0], [0, 0, 1]], graph)


def test_an_observed_variable_further_along_does():
    assert cp.adjustment(PROXY, "x", "y", "all") == [("z",)]
    assert cp.backdoor(PROXY, "x", "y") == cp.opt_adj_set(PROXY, "x", "y") == ("z",)
    assert cp.gac(PROXY, "x", "y", "z").forbidden == ("u", "y")


def test_separation_sees_a_hidden_common_cause():
    assert not cp.dsep("w", "y", "x", BOW) and not cp.dsep_am("w", "y", "x", BOW)
    assert cp.DSepTest(BOW).p_value(0, 2, [1]) == 0
    assert cp.DSepTest(PROXY).labels == ("x", "z", "y")
    assert cp.fci(cp.DSepTest(PROXY), 0.5).graph == cp.dag2pag(PROXY).graph
    assert len(cp.dag2pag(BOW).graph.edges) == 3


@pytest.mark.parametrize("use", [cp.dag2cpdag, cp.true_cov, cp.pdag2dag, cp.pag2mag_am])
def test_what_cannot_hold_a_hidden_common_cause_refuses_it(use):
    with pytest.raises(cp.InputError, match=r"x <-> y|hidden common cause"):
        use(BOW, *["x"] * (use is cp.pag2mag_am))
    with pytest.raises(cp.InputError, match="x <-> y"):
        BOW.to_matrix("amat.pag")


def test_variables_stay_unobserved():
    cpdag = cp.dag2cpdag(CONFOUNDED)
    derived = [cpdag, cp.pdag2dag(cpdag).graph, cp.add_bg_knowledge(cpdag, "u", "x")]
    derived += [next(cp.pdag2all_dags(cpdag)), cpdag.subgraph("xu")]
    assert {graph.unobserved for graph in derived} == {("u",)}
    assert cp.Graph.from_edges(CONFOUNDED.edges) != CONFOUNDED
    assert cp.pcalg2dagitty(CONFOUNDED).splitlines()[1] == "u [latent]"


def test_a_picture_shows_both():
    graph = cp.Graph.from_edges(BOW.edges, weights=[1, -2], unobserved="w")
    axes = graph.plot().axes[0]
    assert len(axes.lines) == 3
    assert [box.get_linestyle() for box in axes.patches[:3]] == ["dashed", "solid", "solid"]


def test_a_graph_of_time_series_keeps_every_link():
    links = [
        Link("a", "->", "a", 0.9, 1),
        Link("a", "--", "b", 0.2, 0),
        Link("a", "->", "b", 0.3, 1),
        Link("a", "->", "b", -0.4, 2),
    ]
    graph = cp.Graph.from_lagged([*links[::-1], Link("b", "--", "a", 0.2, 0)], "abc")
    assert graph.lagged == tuple(links)
    assert graph.edges == (("a", "->", "b"),) and graph.weights[0, 1] == -0.4
    assert graph.subgraph("ac").lagged == (links[0],)


@pytest.mark.parametrize(
    "link",
    [
        Link("a", "->", "b"),
        Link("a", "->", "a", lag=0),
        Link("b", "--", "a", lag=1),
        Link("b", "--", "a", lag=0),
        Link("a", "->", "c", lag=1),
    ],
)
def test_impossible_links_are_refused(link):
    with pytest.raises(cp.InputError):
        cp.Graph.from_lagged([Link("a", "->", "b", lag=0), link], "ab")
