"""Equivalence classes, against brute force."""

from itertools import islice

import numpy as np
import pytest

import pycausal_port as cp
from pycausal_port.graphs.adjacency import adjacency_of
from pycausal_port.graphs.meek import RULE_1, apply_rules, triple_code
from r_reference.cases.graph_classes import pattern_of
from tests.graph_oracles import classes, graph, is_acyclic, members

ALL_TYPES = ("dag", "cpdag", "pdag", "any", "any")


def test_a_cpdag_is_the_union_of_the_equivalent_dags():
    for _, dag, _ in classes(60):
        assert cp.dag2cpdag(graph(dag)) == graph(np.any(members(pattern_of(dag)), axis=0))


def test_every_dag_is_listed_once():
    for _, _, pdag in classes(120, ALL_TYPES):
        listed = [dag.directed.tolist() for dag in cp.pdag2all_dags(graph(pdag))]
        assert sorted(listed) == sorted(dag.tolist() for dag in members(pdag))


def test_listing_is_lazy():
    complete = graph(1 - np.eye(40))
    first = list(islice(cp.pdag2all_dags(complete), 50))
    assert len({dag.marks.tobytes() for dag in first}) == 50


def test_an_extension_is_found_if_there_is_one():
    for _, _, pdag in classes(120, ALL_TYPES):
        found, extension = members(pdag), cp.pdag2dag(graph(pdag), rng=1)
        assert extension.success == bool(found)
        assert is_acyclic(extension.graph.directed)
        assert not found or extension.graph in map(graph, found)


def test_validity_means_being_the_union_of_some_dags():
    for _, _, pdag in classes(120, ALL_TYPES):
        found = members(pdag)
        maximal = bool(found) and (np.any(found, axis=0) == pdag).all()
        assert cp.is_valid_graph(graph(pdag), "pdag") == maximal
        assert cp.is_valid_graph(graph(pdag), "dag") == (maximal and len(found) == 1)
        whole_class = maximal and len(found) == len(members(pattern_of(found[0])))
        assert cp.is_valid_graph(graph(pdag), "cpdag") == whole_class


def test_knowledge_keeps_the_dags_that_agree_with_it():
    for draw, _, pdag in classes(80):
        x, y = draw.rng.permutation(np.argwhere(pdag))[:2].T
        left = [dag for dag in members(pdag) if dag[x, y].all()]
        expected = graph(np.any(left, axis=0)) if left else None
        assert cp.add_bg_knowledge(graph(pdag), x.tolist(), y.tolist()) == expected


def test_weights_and_missing_edges_are_no_obstacle():
    weighted, empty = cp.Graph.from_edges([("a", "b")], weights=[0.5]), graph(np.zeros((2, 2)))
    assert cp.pdag2dag(weighted).graph == weighted == cp.add_bg_knowledge(weighted)
    assert cp.is_valid_graph(weighted, "dag")
    assert cp.add_bg_knowledge(empty) == empty


@pytest.mark.parametrize(
    ("ambiguous", "mark_conflicts", "symbol"), [(0, False, "->"), (0, True, "<->"), (1, True, "<-")]
)
def test_rules_that_pull_both_ways(ambiguous, mark_conflicts, symbol):
    marks = graph("1>2 2-3 4>3").marks.copy()
    codes = np.array([triple_code(4, 0, 1, 2)][:ambiguous], np.int64)
    apply_rules(marks, adjacency_of(marks), RULE_1, codes, mark_conflicts)
    assert {(3, 2): "->", (2, 2): "<->", (2, 3): "<-"}[marks[2, 1], marks[1, 2]] == symbol


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cp.dag2cpdag(graph("4>1 1>2 2>3 3>1 3>5")), "cycle: 1 -> 2 -> 3 -> 1"),
        (lambda: cp.dag2cpdag(graph("1>2 2-3")), "must be a DAG, but it has the edge 2 -- 3"),
        (
            lambda: cp.dag2cpdag(cp.Graph.from_edges([("a", "b"), ("b", "a")], kind="digraph")),
            "a -> b -> a",
        ),
        (lambda: cp.dag2cpdag(np.eye(2)), "must be a Graph, not ndarray"),
        (lambda: cp.pdag2dag(cp.Graph.from_edges([("a", "o->", "b")])), "PAG with a o-> b"),
        (lambda: cp.is_valid_graph(graph("1>2"), "mag"), "type must be one of"),
        (lambda: cp.add_bg_knowledge(graph("1-2"), [1, 2], [2]), "must pair up"),
        (lambda: cp.add_bg_knowledge(graph("1-2"), 1, 7), "no variable 7"),
        (lambda: cp.add_bg_knowledge(graph("1>2 2-3")), "Meek's rules orient more"),
        (lambda: cp.add_bg_knowledge(graph("1-2 2-3 3-4 4-1")), "a cycle or a new v-structure"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(cp.InputError, match=message):
        call()
