"""What holds for every function and result."""

import ast
import inspect

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp
from pycausal_port.result import Result

DAG = cp.Graph.from_edges([("a", "y"), ("b", "y")], "aby", weights=[1, 1])
DATA = pd.DataFrame(np.random.default_rng(0).uniform(size=(200, 3)), columns=[*"abc"])
SKELETON = cp.Graph.from_edges([(i, "--", (i + 1) % 9) for i in range(9)])
DRAWS = {
    "RRandom": lambda seed: cp.RRandom(seed).runif(1),
    "random_dag": lambda seed: cp.random_dag(6, 0.5, rng=seed).weights,
    "pdag2dag": lambda seed: cp.pdag2dag(SKELETON, rng=seed).graph.marks,
    "icp": lambda seed: (
        cp.icp(
            DATA, "c", DATA.c + DATA.a > 1, 1e-30, "exact", max_no_obs=20, rng=seed
        ).accepted_pvalues
    ),
    "connected_graph": lambda seed: cp.connected_graph(8, 0.3, seed=seed).marks,
    "simulate_experiments": lambda seed: cp.simulate_experiments(DAG, 5, seed=seed).rows,
    "bootstrap": lambda seed: cp.bootstrap(DATA, repeats=30, alpha=0.4, seed=seed).adjacencies,
    "Design": lambda seed: cp.Design(seed=seed).seed,
}


@pytest.mark.parametrize("form", [int, cp.RRandom, np.random.default_rng])
@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
def test_a_seed_may_be_a_number_a_stream_or_a_generator(draw, form):
    assert np.array_equal(draw(form(1)), draw(form(1)))
    assert not np.array_equal(draw(form(1)), draw(form(2)))
    with pytest.raises(cp.InputError, match=r"seed|rng"):
        draw("1")


@pytest.mark.parametrize("form", [cp.RRandom, np.random.default_rng])
@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
def test_a_stream_or_a_generator_is_advanced(draw, form):
    shared = form(1)
    assert not np.array_equal(draw(shared), draw(shared))


def test_a_stream_without_a_seed_is_fresh():
    assert len({cp.RRandom(*seed).runif(1)[0] for seed in [(), (), (None,), (None,)]}) == 4


def test_every_result_but_a_study_has_a_graph():
    classes = filter(inspect.isclass, (getattr(cp, name) for name in cp.__all__))
    results = {one for one in classes if issubclass(one, Result) or "Result" in one.__name__}
    lacking = {
        r for r in results if not hasattr(r, "graph") and "graph" not in r.__dataclass_fields__
    }
    assert len(results) > 15 and not lacking


def test_the_graph_of_one_target():
    data = cp.simulate_experiments(DAG, 400, mean=3, seed=1)
    table = pd.DataFrame(data.rows[:1200], columns=data.labels).assign(idle=DATA.a.tolist() * 6)
    expected = cp.Graph.from_edges(DAG.edges, table.columns, "digraph")
    assert cp.icp(table, "y", data.environments[:1200]).graph == expected
    selected = cp.pc_select(table.y, table.drop(columns="y").rename(columns={"a": "y"}), 0.001)
    assert selected.graph.neighbours("y_") == ("y", "b")


def test_rs_faults_are_never_the_default():
    public = [getattr(cp, name) for name in cp.__all__]
    options = [inspect.signature(one).parameters for one in public if inspect.isfunction(one)]
    assert {found["like_r"].default for found in options if "like_r" in found} == {False}


def test_results_print_a_summary_and_never_compare_their_arrays():
    public = filter(inspect.isclass, (getattr(cp, name) for name in cp.__all__))
    results = {base for one in public for base in one.__mro__ if issubclass(base, Result)}
    assert len(results) > 15
    for result in results - {Result}:
        made = result.__dataclass_params__
        assert (made.frozen, made.eq) == (True, False), result
        assert not hasattr(result.__repr__, "__wrapped__"), result


def test_no_function_takes_an_option_that_it_never_reads():
    unread = {}
    for function in filter(inspect.isfunction, (getattr(cp, name) for name in cp.__all__)):
        body = ast.parse(inspect.getsource(function)).body[0].body
        read = {node.id for one in body for node in ast.walk(one) if isinstance(node, ast.Name)}
        if "locals" not in read and (names := inspect.signature(function).parameters.keys() - read):
            unread[function.__name__] = names
    assert not unread
