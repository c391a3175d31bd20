"""IDA, against the true effects of every DAG in the class."""

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp
from r_reference.cases.draw import covariance_of
from r_reference.cases.graphs import from_edges
from tests.graph_oracles import classes, graph, members, random_weights, true_effects


def fitted_weights(covariance, dag):
    weights = np.zeros(dag.shape)
    for node, parents in enumerate(dag.T):
        block = covariance[np.ix_(parents, parents)]
        weights[parents, node] = np.linalg.solve(block, covariance[parents, node])
    return weights


def models(count, causes):
    """A covariance, a class that fits it, a question, and the answer in each DAG as a column."""
    for draw, dag, pdag in classes(count):
        covariance = covariance_of(random_weights(draw, dag))
        y, *x = (draw.indices(len(dag), causes + 1) - 1).tolist()
        effects = [true_effects(fitted_weights(covariance, one), x, y) for one in members(pdag)]
        yield covariance, graph(pdag), x, y, np.transpose(effects)


def distinct(columns):
    return {tuple(column) for column in np.atleast_2d(columns).T.round(7).tolist()}


def test_every_method_gives_the_effects_of_the_class():
    for covariance, pdag, (x,), y, effects in models(80, 1):
        for method in ("local", "optimal", "global"):
            found = cp.ida(x, y, covariance, pdag, method, type="pdag")
            assert distinct(found) == distinct(effects)
        np.testing.assert_allclose(np.sort(found), np.sort(effects[0]), atol=1e-10)
        if cp.is_valid_graph(pdag, "cpdag"):
            assert distinct(cp.ida(x, y, covariance, pdag)) == distinct(effects)
            assert distinct(cp.ida_fast(x, [y], covariance, pdag).loc[y]) == distinct(effects)


@pytest.mark.parametrize("causes", [2, 3])
def test_joint_effects_are_those_of_the_class(causes):
    for covariance, pdag, x, y, effects in models(50, causes):
        types = ["pdag", "cpdag"] if cp.is_valid_graph(pdag, "cpdag") else ["pdag"]
        for type in types:
            for technique in ("RRC", "MCD"):
                found = cp.joint_ida(x, y, covariance, pdag, technique=technique, type=type)
                assert distinct(found) == distinct(effects)
        optimal = cp.ida(x, y, covariance, pdag, "optimal", type="pdag")
        assert distinct(optimal[:, ~np.isnan(optimal[0])]) <= distinct(effects)


CHAIN = cp.Graph.from_edges([("a", "--", "b"), ("b", "--", "c")])
COVARIANCE = cp.true_cov(cp.Graph.from_edges([("a", "b"), ("b", "c")], weights=[2, 3]))


@pytest.mark.parametrize("method", ["local", "global"])
def test_ruling_out_a_parent_applies_to_each_target(method):
    effects = cp.ida("b", ["a", "c"], COVARIANCE, CHAIN, method, y_notparent=True)
    assert distinct(effects["a"]) == {(0.4,)}
    assert distinct(effects["c"]) == {(3,)}


def test_given_dags_are_used():
    dags = [dag for dag in cp.pdag2all_dags(CHAIN) if not dag.parents("a")]
    assert cp.ida("a", "c", COVARIANCE, CHAIN, "global", all_dags=dags) == pytest.approx([6])


def test_the_covariance_is_matched_by_label():
    shuffled = COVARIANCE.loc[["b", "c", "a"], ["c", "a", "b"]]
    assert cp.ida("a", "c", shuffled, CHAIN, "optimal") == pytest.approx([6, 0])
    assert cp.ida("a", "b", shuffled, CHAIN.subgraph("ab")) == pytest.approx([2, 0])


def test_joint_effects_in_a_long_chain():
    arcs = from_edges(" ".join(f"{node}>{node + 1}" for node in range(1, 13)))
    found = cp.joint_ida([0, 2], 12, covariance_of(arcs), graph(arcs | arcs.T), type="cpdag")
    assert found.shape == (2, 4)
    assert (0, 1) in distinct(found)


def test_a_pc_result_with_a_cycle_is_refused():
    rng = cp.RRandom(2)
    data = np.asarray(cp.rmv_dag(500, cp.random_dag(10, 0.3, rng=rng), rng=rng))
    data = pd.DataFrame(data[:, rng.sample(10) - 1], columns=range(1, 11))
    fit = cp.pc(data, alpha=0.05)
    for estimate in (cp.ida, cp.ida_fast, cp.joint_ida):
        with pytest.raises(cp.InputError, match=r"directed cycle: .*8 -> 10"):
            estimate(1, 2, data.cov(), fit)


def test_an_invalid_cpdag_gets_a_warning():
    with pytest.warns(UserWarning, match="not a valid CPDAG"):
        assert len(cp.ida(1, 3, np.eye(4), graph("1-2 2-3 3-4 4-1"))) == 3


@pytest.mark.parametrize(
    ("arcs", "options", "message"),
    [
        (np.kron(np.eye(30), [[0, 1], [1, 0]]), {"method": "global"}, "method='local'"),
        (1 - np.eye(200), {}, "add_bg_knowledge"),
    ],
)
def test_an_explosion_is_refused(arcs, options, message):
    with pytest.raises(cp.InputError, match=f"more than 262,144 .*{message}"):
        cp.ida(0, 1, np.eye(len(arcs)), graph(arcs), **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x": ["a", "b"]}, "method='optimal', or joint_ida"),
        ({"x": "d"}, "x: there is no variable 'd'"),
        ({"y": []}, "at least one variable"),
        ({"method": "optimal", "y_notparent": True}, "y_notparent is for"),
        ({"all_dags": []}, "all_dags is for"),
        ({"method": "global", "all_dags": [CHAIN]}, "all_dags must be a DAG"),
        ({"mcov": np.eye(4)}, "mcov has 4 variables"),
        ({"mcov": COVARIANCE.iloc[:2, :2]}, "mcov: there is no variable 'c'"),
        ({"mcov": np.ones((3, 3))}, "'b', 'a' are linearly dependent"),
        ({"mcov": np.tril(COVARIANCE)}, "not symmetric"),
        ({"mcov": COVARIANCE * np.nan}, "missing or infinite"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(cp.InputError, match=message):
        cp.ida(**{"x": "a", "y": "c", "mcov": COVARIANCE, "graph": CHAIN} | options)


@pytest.mark.parametrize(
    ("options", "message"),
    [({}, "either graph or all_pasets"), ({"all_pasets": [[["a"]]]}, "lists of 2 parent sets")],
)
def test_bad_parent_sets(options, message):
    with pytest.raises(cp.InputError, match=message):
        cp.joint_ida(["a", "b"], "c", COVARIANCE, **options)
