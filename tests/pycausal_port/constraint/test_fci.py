import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp
from r_reference.cases.draw import Draw
from r_reference.cases.fci import confounded_model
from r_reference.cases.graph_classes import ARROW, TAIL, descendants, mag_of, pag_of

SEARCHES = [cp.fci, cp.rfci, cp.fci_plus]
# Only {b, c, d} separates a and e, and c is adjacent to neither.
DISTANT = cp.Graph.from_edges(
    [("a", "<->", "b"), ("d", "<->", "e"), ("b", "e"), ("d", "a"), ("c", "b"), ("c", "d")],
    labels="abcde",
    kind="pag",
)


def edges(fit):
    return {str(edge) for edge in fit.graph.edges}


def oracle(*arcs):
    return cp.DSepTest(cp.Graph.from_edges(arcs))


def model(seed, most=10):
    """A DAG whose first nodes are observed, and which of those is an ancestor of which."""
    draw = Draw(seed, hard=seed % 3 == 0)
    count = draw.integer(4, most)
    dag = confounded_model(draw, count, planted=0.5) != 0
    return draw, dag, descendants(dag)[:count, :count]


@pytest.fixture
def chain():
    a, b, c = np.random.default_rng(1).standard_normal((3, 500))
    return pd.DataFrame({"a": a, "b": a + b, "c": a + b + c})


def test_with_an_oracle_the_searches_are_sound_and_fci_gives_the_true_pag():
    needed_distant_sets = 0
    for seed in range(120):
        draw, dag, ancestor = model(seed)
        mag = mag_of(draw, dag, len(ancestor))
        test = cp.DSepAMTest(cp.Graph(mag, kind="pag"))
        fits = [search(test, 0.5) for search in SEARCHES]
        for fit in fits:
            marks = fit.graph.marks
            assert marks[mag != 0].all()
            assert not ancestor.T[marks == ARROW].any()
            assert ancestor.T[marks == TAIL].all()
        latent = range(len(ancestor), len(dag))
        assert fits[0].graph == cp.dag2pag(cp.Graph.from_matrix(dag, "from_to"), latent).graph
        needed_distant_sets += fits[0].graph != fits[1].graph
    assert needed_distant_sets > 20


@pytest.mark.parametrize("seed", range(30))
def test_dag2pag_agrees_with_plain_rules_in_any_node_order(seed):
    draw, arcs, ancestor = model(seed, most=8)
    dag, latent = cp.Graph.from_matrix(arcs, "from_to"), range(len(ancestor), len(arcs))
    found, tested = cp.dag2pag(dag, latent), cp.dag2pag(dag, latent, cp.DSepTest(dag), 0.5)
    assert np.array_equal(found.graph.marks, pag_of(mag_of(draw, arcs, len(ancestor))))
    assert tested.graph == found.graph
    assert tested.p_max.equals(found.p_max)
    assert all(cp.DSepTest(dag)(*pair, given) == 1 for pair, given in found.sepsets.items())
    skeleton = cp.Graph((found.graph.marks != 0) * TAIL)
    assert cp.udag2pag(skeleton, found.sepsets) == found.graph


@pytest.mark.parametrize("search", [cp.fci, cp.fci_plus])
@pytest.mark.parametrize("order", ["abcde", "cabde", "edcba"])
def test_a_distant_set_is_found_wherever_its_edge_stands(search, order):
    fit = search(cp.DSepAMTest(DISTANT.subgraph(order)), 0.5)
    assert set(fit.sepsets["a", "e"]) == set("bcd")
    assert "e" not in fit.graph.neighbours("a")


@pytest.mark.parametrize(
    "options", [{"do_pdsep": False}, {"type": "anytime", "m_max": 2}, {"pdsep_max": 2}]
)
def test_limits_on_the_second_search_keep_the_edge(options):
    assert "e" in cp.fci(cp.DSepAMTest(DISTANT), 0.5, **options).graph.neighbours("a")


def test_biconnected_components_work_with_any_labels():
    test = cp.DSepAMTest(DISTANT)
    assert cp.fci(test, 0.5, bi_cc=True).graph == cp.fci(test, 0.5).graph


def test_adaptive_search_is_the_same_after_either_stable_skeleton():
    test = cp.DSepAMTest(DISTANT)
    fits = [cp.fci(test, 0.5, type="adaptive", skel_method=m) for m in ("stable", "stable.fast")]
    assert fits[0].max_ord_pdsep == fits[1].max_ord_pdsep == fits[0].max_ord


def test_fci_plus_reduces_a_distant_set_at_its_own_level():
    truth = cp.DSepAMTest(DISTANT)
    for alpha, low, high in (0.2, 0.1, 0.9), (0.001, 0, 0.005):
        fit = cp.fci_plus(
            lambda *asked, low=low, high=high: high if truth(*asked) else low, alpha, labels="abcde"
        )
        assert set(fit.sepsets["a", "e"]) == set("bcd")


def test_the_steps_add_up_to_fci_and_every_test_is_counted():
    truth, asked = cp.DSepAMTest(DISTANT), []
    skeleton = cp.skeleton(truth, 0.5)
    second = cp.pdsep(skeleton, lambda *one: asked.append(len(one[2])) or truth(*one), 0.5)
    fit = cp.fci(truth, 0.5)
    assert cp.udag2pag(second) == fit.graph
    assert fit.n_edge_tests_pdsep == second.n_edge_tests == tuple(np.bincount(asked))
    assert fit.max_ord_pdsep == max(asked)
    assert fit.p_max.equals(second.p_max)


def test_selection_shows_as_undirected_edges_unless_ruled_out():
    square = cp.Graph.from_edges([(a, "--", b) for a, b in ("ab", "bc", "cd", "da")], kind="pag")
    assert cp.fci(cp.DSepAMTest(square), 0.5).graph == square
    fit = cp.fci(cp.DSepAMTest(square), 0.5, selection_bias=False)
    assert {edge.symbol for edge in fit.graph.edges} == {"o-o"}


@pytest.mark.parametrize("search", [cp.fci, cp.fci_plus])
@pytest.mark.parametrize(
    ("jci", "expected"),
    [
        ("1", {"c o-> x", "d o-> x", "x -> y"}),
        ("12", {"c -> x", "d -> x", "x -> y"}),
        ("123", {"c -> x", "d -> x", "x -> y", "c <-> d"}),
    ],
)
def test_jci_assumptions(search, jci, expected):
    test = oracle(("c", "x"), ("d", "x"), ("x", "y"))
    fit = search(test, 0.5, jci=jci, context_vars=["c", "d"], selection_bias=False)
    assert edges(fit) == expected


@pytest.mark.parametrize("search", SEARCHES)
class TestKnowledge:
    def test_a_forbidden_pair_makes_no_collider(self, search, chain):
        fit = search(chain, 0.01, forbidden=[("a", "c"), ("c", "a")])
        assert edges(fit) == {"a o-o b", "b o-o c"}
        assert not fit.knowledge_conflicts

    def test_one_direction_forbidden_then_both(self, search, chain):
        assert edges(search(chain, 0.01, forbidden=[("b", "a")])) == {"a o-> b", "b -> c"}
        assert edges(search(chain, 0.01, forbidden=[("a", "b"), ("b", "a")])) == {"b o-o c"}

    def test_a_collider_in_the_earliest_tier_is_put_down_to_hidden_causes(self, search):
        fit = search(oracle(("a", "b"), ("c", "b")), 0.5, tiers=[["b"], ["a", "c"]])
        assert edges(fit) == {"a <-> b", "b <-> c"}

    def test_knowledge_that_forces_a_collider_is_reported(self, search, chain):
        fit = search(chain, 0.01, forbidden=[("b", "a"), ("b", "c")])
        assert edges(fit) == {"a o-> b", "c o-> b"}
        assert [one.variables for one in fit.knowledge_conflicts] == [("a", "b", "c")]
        assert "no collider" in repr(fit)

    def test_a_required_edge_prevails_over_a_collider(self, search):
        fit = search(oracle(("a", "b"), ("c", "b")), 0.5, required=[("b", "a")])
        assert "b -> a" in edges(fit)
        assert [one.variables for one in fit.knowledge_conflicts] == [("b", "a")]

    def test_a_required_edge_that_the_data_lacks_is_reported(self, search, chain):
        fit = search(chain, 0.01, required=[("a", "c")])
        assert "a -> c" in edges(fit)
        assert "independent given b" in str(fit.knowledge_conflicts[0])

    def test_a_gap_that_nothing_separates_orients_nothing(self, search):
        test = oracle(("a", "b"), ("b", "c"), ("a", "c"))
        fit = search(test, 0.5, forbidden=[("a", "c"), ("c", "a")])
        assert edges(fit) == {"a o-o b", "b o-o c"}
        assert fit.ambiguous_triples == (("a", "b", "c"),)
        assert fit.knowledge_conflicts[0].variables == ("a", "c")

    def test_true_tiers_keep_the_marks_sound(self, search):
        for seed in range(30):
            draw, dag, ancestor = model(seed)
            test = cp.DSepAMTest(cp.Graph(mag_of(draw, dag, len(ancestor)), kind="pag"))
            order = np.argsort(ancestor.sum(axis=0)).tolist()
            fit = search(test, 0.5, tiers=[order[:3], order[3:]])
            assert not ancestor.T[fit.graph.marks == ARROW].any()
            assert ancestor.T[fit.graph.marks == TAIL].all()
            assert not fit.knowledge_conflicts

    def test_missing_values(self, search, chain):
        chain.loc[3, "b"] = np.nan
        with pytest.raises(cp.InputError, match=r"'b'.*testwise"):
            search(chain, 0.01)
        for missing in "drop", "testwise":
            assert edges(search(chain, 0.01, missing=missing)) == {"a o-o b", "b o-o c"}


@pytest.mark.parametrize("search", [cp.fci, cp.rfci])
def test_a_fixed_gap_makes_a_collider_only_like_r(search, chain):
    assert edges(search(chain, 0.01, fixed_gaps=[("a", "c")])) == {"a o-o b", "b o-o c"}
    fit = search(chain, 0.01, fixed_gaps=[("a", "c")], like_r=True)
    assert edges(fit) == {"a o-> b", "c o-> b"}


def test_rfci_keeps_a_fixed_edge():
    test = oracle((1, 2), (2, 3), (3, 4), (4, 5))
    assert 4 in cp.rfci(test, 0.5, fixed_edges=[(1, 4)]).graph.neighbours(1)


def test_an_impossible_test_in_the_second_search_keeps_the_edge():
    class Short(cp.DSepAMTest):
        scanner = cp.CITest.scanner

        def p_value(self, x, y, given):
            return np.nan if len(given) > 2 else super().p_value(x, y, given)

    for search in cp.fci, cp.fci_plus:
        fit = search(Short(DISTANT), 0.5)
        assert "e" in fit.graph.neighbours("a")
        assert any({one.x, one.y} == {"a", "e"} for one in fit.impossible_tests)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"type": "anytime"}, "needs m_max"),
        ({"type": "adaptive", "m_max": 2}, "its own m_max"),
        ({"type": "fast"}, "type must be"),
        ({"conservative": True, "maj_rule": True}, "either"),
        ({"jci": "1", "context_vars": "a"}, "selection_bias=False"),
        ({"jci": "2"}, "jci must be"),
        ({"context_vars": ["z"]}, "no variable 'z'"),
        ({"rules": [1, 2, 3]}, "True and False|ten booleans"),
        ({"pdsep_max": -1}, "pdsep_max"),
        (
            {"jci": "123", "context_vars": ["a", "b"], "selection_bias": False}
            | {"fixed_gaps": [("a", "b")]},
            "no gap",
        ),
    ],
)
def test_bad_options(chain, options, message):
    with pytest.raises(cp.InputError, match=message):
        cp.fci(chain, 0.01, **options)


def test_bad_input_to_the_steps(chain):
    dag = cp.Graph.from_edges([("a", "b"), ("b", "c")])
    with pytest.raises(cp.InputError, match="directed cycle"):
        cp.dag2pag(cp.Graph.from_edges([("a", "b"), ("b", "c"), ("c", "a")]))
    with pytest.raises(cp.InputError, match="at least 2"):
        cp.dag2pag(dag, ["a", "b"])
    with pytest.raises(cp.InputError, match="go together"):
        cp.dag2pag(dag, data=chain)
    with pytest.raises(cp.InputError, match="same order"):
        cp.pdsep(cp.skeleton(chain, 0.01), chain[["c", "b", "a"]], 0.01)
    with pytest.raises(cp.InputError, match="p_max"):
        cp.pdsep(cp.skeleton(chain, 0.01), chain, 0.01, p_max=np.zeros((2, 2)))
    with pytest.raises(cp.InputError, match="needs sepsets"):
        cp.udag2pag(DISTANT)


@pytest.mark.filterwarnings("error")
def test_selection_rules_are_warned_of_only_with_jci():
    skeleton = cp.skeleton(cp.DSepTest(cp.Graph.from_edges([(0, 1), (2, 1)])), 0.5)
    assert len(cp.udag2pag(skeleton).edges) == 2
    with pytest.warns(UserWarning, match="no selection bias"):
        cp.udag2pag(skeleton, jci="1", context_vars=[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [({"rules": [True] * 11}, "ten booleans"), ({"tiers": [[0], [1], [1]]}, "more than one tier")],
)
def test_surplus_rules_and_tiers_are_refused(options, message):
    with pytest.raises(cp.InputError, match=message):
        cp.fci(cp.DSepTest(cp.Graph.from_edges([(0, 1), (2, 1)])), 0.5, **options)
