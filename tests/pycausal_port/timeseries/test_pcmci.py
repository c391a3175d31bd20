import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pycausal_port as cp

from .systems import autoregressions


def driven(length=400, link=lambda x: 0.6 * x, seed=1):
    """X drives Y at lag 1, and nothing touches Z."""
    data = pd.DataFrame(np.random.default_rng(seed).standard_normal((length, 3)), columns=[*"XYZ"])
    data["Y"] += link(data["X"].shift(1, fill_value=0))
    return data


def regression_test(x, y, z):
    design = np.column_stack([np.ones(len(x)), z])
    left = [one - design @ np.linalg.lstsq(design, one)[0] for one in (x, y)]
    r, dof = np.corrcoef(left)[0, 1], len(x) - 2 - z.shape[1]
    return r, 2 * stats.t.sf(abs(r) * np.sqrt(dof / (1 - r * r)), dof)


def test_a_link_runs_from_cause_to_effect_in_every_view():
    result = cp.pcmci(driven(), tau_max=2, alpha_level=1e-4)
    assert result.links["link"].tolist() == ["X -> Y at lag 1"]
    assert result.links.loc[0, ["cause", "effect", "lag"]].tolist() == ["X", "Y", 1]
    assert np.argwhere(result.significant).tolist() == [[0, 1, 1]]
    assert result.graph == cp.Graph.from_edges([("X", "Y")], "XYZ", "digraph")
    assert result.graph.weights[0, 1] == result.values[0, 1, 1]
    assert result.parents["Y"][0] == ("X", 1)
    assert "X -> Y at lag 1" in repr(result)


def test_feedback_is_two_edges_and_lag_zero_has_no_direction():
    data = driven(600).to_numpy(copy=True)
    for time in range(2, len(data)):
        data[time, 0] += 0.4 * data[time - 2, 1]
    data[:, 2] += data[:, 0]
    result = cp.pcmci(data, 2, alpha_level=1e-6)
    assert result.graph.directed[0, 1] and result.graph.directed[1, 0]
    assert result.links["link"].tolist().count("0 -- 2 at lag 0") == 1
    assert not result.graph.directed[0, 2] and not result.graph.directed[2, 0]


def test_no_links_give_an_empty_table_and_graph():
    result = cp.pcmci(driven()[["X", "Z"]], alpha_level=1e-9)
    assert result.links.empty and not result.graph.edges


def test_the_stages_alone_give_the_whole():
    data = driven()
    whole, parents = cp.pcmci(data, 3), cp.lagged_parents(data, 3)
    assert parents == whole.parents
    np.testing.assert_array_equal(cp.mci(data, parents, 3).p_values, whole.p_values)


def test_lagged_correlation_is_pearson_on_the_common_rows():
    data = driven().to_numpy()
    result, expected = cp.lagged_correlation(data, 2), stats.pearsonr(data[3:-1, 0], data[4:, 1])
    assert result.values[0, 1, 1] == pytest.approx(expected.statistic, rel=1e-10)
    assert result.p_values[0, 1, 1] == pytest.approx(expected.pvalue, rel=1e-8)


@pytest.mark.parametrize("missing", ["drop", "testwise"])
def test_a_users_regression_repeats_the_built_in_test(missing):
    data = driven(150)
    data.iloc[[20, 21, 90], 1] = np.nan
    ours, users = (cp.pcmci(data, 2, test=one, missing=missing) for one in (None, regression_test))
    assert ours.parents == users.parents
    np.testing.assert_allclose(ours.p_values, users.p_values, rtol=1e-8)
    np.testing.assert_allclose(ours.values, users.values, atol=1e-12)


def test_dropping_keeps_the_time_axis():
    data = driven()
    data.iloc[10::10, 2] = np.nan
    result = cp.pcmci(data, 1, missing="drop", alpha_level=1e-4)
    assert result.n_rows == 398 - 3 * 39
    assert result.links["link"].tolist() == ["X -> Y at lag 1"]


@pytest.mark.parametrize("test", ["nonlinear", cp.NonlinearCITest])
@pytest.mark.parametrize("gaps", [[], [50, 200]])
def test_only_the_nonlinear_test_finds_a_quadratic_link(test, gaps):
    data = driven(link=lambda x: 0.5 * x**2)
    data.iloc[gaps, 0] = np.nan
    options = {"alpha_level": 1e-3, "missing": "testwise"}
    assert cp.pcmci(data, 2, **options).links.empty
    assert cp.pcmci(data, 2, test=test, **options).links["link"].tolist() == ["X -> Y at lag 1"]


def test_a_test_without_a_strength_ranks_by_its_p_values():
    result = cp.pcmci((driven() > 0).astype(int), 1, test="g2", alpha_level=1e-4)
    assert result.links["link"].tolist() == ["X -> Y at lag 1"]


@pytest.mark.parametrize("test", [None, "nonlinear", regression_test])
def test_a_link_without_rows_stays_and_says_so(test):
    data = driven(100)[["X", "Y"]]
    data.loc[:49, "X"] = data.loc[50:, "Y"] = np.nan
    result = cp.pcmci(data, 1, tau_min=1, missing="testwise", test=test, fdr_method="fdr_bh")
    assert np.isnan(result.p_values[0, 1, 1]) and np.isnan(result.values[0, 1, 1])
    assert (("X", 1), ("Y", 0), ()) in result.impossible
    assert "X -> Y at lag 1 (could not be tested)" in result.links["link"].tolist()
    assert "Y" in result.graph.children("X")


def test_units_and_origin_do_not_matter():
    data = driven()
    moved = cp.pcmci(data * [1e-9, 1, 1e9] + [0, 1e6, 0], 2)
    np.testing.assert_allclose(moved.values, cp.pcmci(data, 2).values, atol=1e-9)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda d: d[:8], {"tau_max": 3}, "8 time points, but tau_max=3 needs at least 9"),
        (lambda d: d.assign(Z=d.Z.where(d.index < 2, 0)), {"tau_max": 2}, "'Z' is flat inside"),
        (lambda d: d.assign(Z=d.Z.where(d.index > 397, 0)), {"tau_max": 2}, "'Z' is flat inside"),
        (lambda d: d.assign(Z=1), {}, "'Z' is constant"),
        (lambda d: d.assign(Z="a"), {}, "'Z' is constant"),
        (lambda d: d.assign(Z=d.Z.gt(0).map(str)), {"test": "gaussian"}, "'Z' holds categories"),
        (lambda d: d.assign(Z=d.Z.shift()), {}, "'Z' has missing values.*drop.*testwise"),
        (lambda d: d.assign(Z=d.Z[::2]), {"missing": "drop"}, "only 0 times have no gap"),
        (lambda d: d.assign(Z=2 * d.X), {}, r"'X\(t\)', 'Z\(t\)' are linearly dependent"),
        (lambda d: d.assign(Z=d.index), {}, r"'Z\(t\)', 'Z\(t-1\)' are .* time index"),
        (lambda d: d.assign(Z=d.X + d.Y), {"pc_alpha": 1}, "linearly dependent"),
        (lambda d: np.tile(d, 100), {"tau_max": 50}, "limit of 20,000.*tau_max"),
        (lambda d: d, {"tau_min": 2}, "tau_min"),
        (lambda d: d, {"tau_max": 1.5}, "tau_max"),
        (lambda d: d, {"pc_alpha": []}, "pc_alpha"),
        (lambda d: d, {"pc_alpha": [0.1, 2]}, "pc_alpha"),
        (lambda d: d, {"pc_alpha": None, "test": "nonlinear"}, "one level"),
        (lambda d: d, {"fdr_method": "bonferroni"}, "fdr_method"),
        (lambda d: d, {"max_conds_px": -1}, "max_conds_px"),
        (lambda d: d, {"test": "kernel"}, "test must be one of"),
        (lambda d: d, {"test": 3}, "not an instance"),
        (lambda d: d, {"test": lambda x, y, z: 0.5}, "a strength and a p-value"),
        (lambda d: d, {"test": lambda x, y, z: (0.5, 2)}, r"p-value in \[0, 1\]"),
    ],
)
def test_bad_input_names_its_cause(change, options, message):
    with pytest.raises(cp.InputError, match=message):
        cp.pcmci(change(driven()), **options)


@pytest.mark.parametrize("parents", [{"Y": [("X", -1)]}, {"Y": [("W", 1)]}, {"Y": ["X"]}, ["X"]])
def test_bad_parents_are_refused(parents):
    with pytest.raises(cp.InputError, match="parents"):
        cp.mci(driven(), parents)


def test_the_example_tells_the_methods_apart():
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "lagged_links.py"))
    data, options = example["simulate"](), {"tau_min": 1, "alpha_level": 0.01}
    assert len(cp.lagged_correlation(data, 4, **options).graph.edges) >= 18
    links = cp.pcmci(data, 4, fdr_method="fdr_bh", **options).links.query("cause != effect")
    found = set(zip(links.cause, links.effect, links.lag, strict=True))
    assert found == {link[:3] for link in example["LINKS"]}


@pytest.mark.parametrize("times", [pd.date_range, pd.period_range])
def test_times_that_run_backwards_are_put_in_order(times):
    index = times("2000", periods=50, freq="D")
    data = pd.DataFrame(np.random.default_rng(0).standard_normal((50, 2)), index)
    assert cp.pcmci(data[0]).labels == (0,)
    np.testing.assert_array_equal(cp.pcmci(data[::-1]).values, cp.pcmci(data.to_numpy()).values)


def test_a_small_result_is_printed_whole_and_its_edges_name_their_lags():
    data = np.random.default_rng(0).standard_normal((200, 2))
    data[2:, 1] += 2 * data[:-2, 0]
    result = cp.pcmci(data, 2, alpha_level=1e-6)
    assert list(result.edge_details()["lags"].values()) == ["2"]
    assert "..." not in repr(result)


@pytest.mark.parametrize("options", [{}, {"subject": np.arange(1500) // 50}, {"tau_min": 1}])
@pytest.mark.parametrize("outlier", [1, 1e8])
def test_many_gaps_give_what_least_squares_gives_on_each_tests_own_rows(options, outlier):
    def least_squares(x, y, z):
        design = np.column_stack([np.ones(len(x)), z - z.mean(axis=0)])
        design /= np.linalg.norm(design, axis=0)
        r = np.corrcoef([v - design @ np.linalg.lstsq(design, v)[0] for v in (x, y)])[0, 1]
        dof = len(x) - 2 - z.shape[1]
        return r, 2 * stats.t.sf(abs(r) * np.sqrt(dof / (1 - r**2)), dof)

    values = autoregressions(1, 1500, 4, 0.5, 0, link=0.4)[0]
    values[np.random.default_rng(0).random(values.shape) < 0.08] = np.nan
    values[700, 0], values[700:703, 1:] = outlier, np.nan
    options = options | {"missing": "testwise", "remove_levels": False}
    parents = {0: [(0, 1), (3, 2)], 1: [(0, 1), (1, 1), (1, 2)], 2: [(2, 1), (2, 1)], 3: []}
    found, plain = (cp.mci(values, parents, 2, test=t, **options) for t in (None, least_squares))
    np.testing.assert_allclose(found.values, plain.values, atol=1e-8)
    np.testing.assert_allclose(found.p_values, plain.p_values, atol=1e-7)
