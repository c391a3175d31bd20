import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp

EDGES = [("a", "b"), ("b", "c"), ("c", "d"), ("a", "d")]
DAG, CHAIN = cp.Graph.from_edges(EDGES), cp.Graph.from_edges(EDGES[:3])


def table(seed=0):
    a, b, c, d = np.random.default_rng(seed).normal(size=(4, 800))
    return pd.DataFrame({"a": a, "b": a + b, "c": a + b + c, "d": 1.4 * a + b + c + d})


def doubts(data, graph):
    return {one.kind: {*one.variables} for one in cp.check_graph(data, graph).assumptions}


def test_a_true_graph_passes_and_a_missing_edge_comes_first():
    good, bad = cp.check_graph(table(), DAG), cp.check_graph(table(), CHAIN)
    assert (good.rejected, good.assumptions, bad.rejected) == (False, (), True)
    assert good.tests[["x", "y", "given"]].sort_values("x").to_numpy().tolist() == [
        ["a", "c", ("b",)],
        ["b", "d", ("a", "c")],
    ]
    first = bad.tests.iloc[0]
    assert (first.x, first.y) == ("a", "d")
    assert first.adjusted == pytest.approx(len(bad.tests) * first.p_value, abs=0)
    assert "a and d are dependent given c" in repr(bad)


def test_categories_and_gaps():
    data = table().assign(a=lambda t: np.where(t.a > 0, "high", "low"))
    data.loc[:40, "c"] = np.nan
    assert cp.check_graph(data, CHAIN).rejected


def test_beyond_the_limit_the_correction_counts_every_pair():
    data = pd.DataFrame(np.random.default_rng(1).normal(size=(300, 12)))
    data[7] += 0.4 * data[3]
    check = cp.check_graph(data, cp.Graph.from_edges([], range(12)), max_tests=5)
    first = check.tests.iloc[0]
    assert (check.complete, len(check.tests), first.x, first.y) == (False, 5, 3, 7)
    assert first.adjusted == pytest.approx(66 * first.p_value, abs=0)


def test_a_complete_graph_has_nothing_to_test():
    check = cp.check_graph(table(), cp.Graph.from_edges([("a", "b")]))
    assert (check.rejected, len(check.tests)) == (False, 0)
    assert "implies no independence" in repr(check)


def test_a_pag_implies_what_its_dag_does():
    for seed in range(10):
        dag = cp.random_dag(7, 0.35, rng=seed)
        hidden = cp.Graph(dag.marks, dag.labels, unobserved=list(dag.labels[:2]))
        pag = cp.dag2pag(hidden)
        assert {*cp.implied_independences(pag)} == {*cp.implied_independences(hidden)}


def test_curves_outliers_and_skew():
    data = table()
    assert doubts(data.assign(d=data.d + 0.5 * data.c**2), DAG)["curves"] == {"c", "d"}
    assert doubts(data.assign(d=data.d.mask(data.index == 5, 99)), DAG) == {"outliers": {"d"}}
    a, b = np.random.default_rng(2).gamma(6, size=(2, 800))
    open_edge = cp.Graph.from_edges([("a", "--", "b")])
    assert "skew" in doubts(pd.DataFrame({"a": a, "b": 0.3 * a + b}), open_edge)


def test_signs_of_hidden_causes():
    hidden, *noise = np.random.default_rng(3).normal(size=(5, 2000))
    items = pd.DataFrame({name: hidden + own for name, own in zip("abcd", noise, strict=True)})
    assert doubts(items, cp.discover(items)) == {"hidden causes": {*"abcd"}}
    items = items.assign(a=noise[0], b=items.b + noise[0], c=items.c + noise[3], d=noise[3])
    assert doubts(items, cp.discover(items)) == {"hidden causes": {"b", "c"}}


def test_it_does_not_clear_what_it_could_not_look_for():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["a", "b"])
    graph = cp.Graph.from_edges([("a", "b")])
    assert "No clear sign of curves, outliers or hidden" in str(cp.check_graph(data, graph))
    assert "No clear sign of hidden causes." in str(cp.check_graph(data > 0, graph))
    assert "No clear sign" not in str(cp.check_graph(data[:12], graph))


def test_a_screen_without_replicates_is_refused_in_its_own_words():
    graph = cp.connected_graph(6, 0.2, seed=1)
    screen = cp.simulate_experiments(graph, 2, seed=1)
    table = pd.DataFrame(screen.rows[::2], columns=screen.labels)
    with pytest.raises(cp.InputError, match="7 experiments or environments in 7 rows"):
        cp.check_graph(table, graph, perturbed=screen.perturbed[::2])
