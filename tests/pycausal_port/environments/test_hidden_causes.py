import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp
from pycausal_port.environments import factors
from pycausal_port.study.experiments import simulate_experiments
from pycausal_port.study.models import connected_graph

TREE = cp.Graph.from_edges([tuple(pair) for pair in ["ab", "bc", "bd", "de", "fe", "eg", "gh"]])


def drawn(seed=0, rows=1000, **design):
    data = simulate_experiments(TREE, rows, mean=1, spread=0.1, seed=seed, **design)
    return pd.DataFrame(data.rows, columns=data.labels), data.environments


@pytest.mark.parametrize("perturbation", ["shift", "cut"])
def test_a_cause_of_everything_is_named_and_adds_no_edge(perturbation):
    table, site = drawn(hidden=0.5, perturbation=perturbation)
    fit = cp.discover(table, environments=site)
    assert fit.graph == TREE and fit.hidden_causes == (TREE.labels,)
    assert "A hidden cause" in repr(fit)
    assert len(cp.boss_env(table, site, max_hidden=0).graph.edges) > len(TREE.edges)


def test_cooling_ends_although_edges_cost_nothing(monkeypatch):
    calls, fitted = [], factors._fitted
    monkeypatch.setattr(factors, "_fitted", lambda *given: calls.append(1) or fitted(*given))
    cp.boss_env(*drawn(rows=100, hidden=0.5), lambda_=0, max_hidden=1)
    assert 0 < len(calls) < 30


def test_strong_shifts_do_not_hide_it():
    graph = connected_graph(5, 0.25, weights="random", seed=200)
    data = simulate_experiments(graph, 1000, mean=2, spread=0.1, hidden=0.5, seed=200)
    assert cp.boss_env(data.rows, data.environments).graph == graph


def test_it_is_found_in_any_order_and_units_and_obeys_knowledge():
    table, site = drawn(hidden=0.5)
    turned = (table.iloc[::-1, ::-1] * np.arange(1, 9) ** 3).reset_index(drop=True)
    assert set(cp.boss_env(turned, site[::-1]).graph.edges) == set(TREE.edges)
    fit = cp.boss_env(table, site, forbidden=[("a", "b")], required=[("c", "h")])
    assert "a" not in fit.dag.parents("b") and "c" in fit.dag.parents("h")


@pytest.mark.parametrize("seed", range(6))
def test_a_curve_with_many_effects_is_no_hidden_cause(seed):
    graph = connected_graph(8, 0.2, weights="random", seed=100 + seed)
    data = simulate_experiments(graph, 500, mean=0.5, spread=0.1, curvature=0.5, seed=100 + seed)
    assert cp.boss_env(data.rows, data.environments).hidden_causes == ()


@pytest.mark.parametrize("seed", range(4))
def test_skewed_noise_is_not_outdone_by_a_curve_the_wrong_way(seed):
    a, noise = np.random.default_rng(seed).exponential(size=(2, 4000))
    fit = cp.boss_env(np.column_stack([a, noise - a]), np.arange(4000) % 2, labels="ab")
    assert fit.graph.parents("b") == ("a",)


def test_shapes_direct_nothing_where_neither_direction_fits():
    rng = np.random.default_rng(0)
    common = rng.exponential(size=4000)
    a, b = common + rng.normal(size=(2, 4000)) * np.exp(-common) * [[1], [0.5]]
    fit = cp.boss_env(np.column_stack([a, b]), np.arange(4000) % 2, labels="ab")
    assert [edge.symbol for edge in fit.graph.edges] == ["--"]
