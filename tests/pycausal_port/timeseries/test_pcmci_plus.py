import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp
from pycausal_port.cli.main import main
from pycausal_port.graphs.marks import ARROW, TAIL
from pycausal_port.plot import timeseries as pictures
from r_reference.cases.draw import Draw
from r_reference.cases.timeseries import autoregression, with_links_at_lag_zero

from .test_pcmci import regression_test

LINKS = ["a -> b at lag 1", "b -> c at lag 0", "d -- e at lag 0"]


def chain(length=400):
    """a acts on b at lag 1, and b on c at once. Nothing tells the direction between d and e."""
    data = pd.DataFrame(np.random.default_rng(1).standard_normal((length, 5)), columns=[*"abcde"])
    data["b"] += 0.8 * data["a"].shift(1, fill_value=0)
    data["c"] += 0.8 * data["b"]
    data["e"] += 0.8 * data["d"]
    return data


def tangle(seed):
    draw = Draw(f"tangle {seed}")
    return with_links_at_lag_zero(draw, autoregression(draw, 6, 150, 1), 12)


def test_a_link_at_lag_zero_has_its_direction_in_every_view():
    result = cp.pcmci_plus(chain()[[*"cbade"]], 2, pc_alpha=1e-4)
    assert sorted(result.links["link"]) == LINKS
    assert result.marks[[1, 0, 3, 2], [0, 1, 4, 1], [0, 0, 0, 1]].tolist() == [
        *("-->", "<--", "o-o", "-->")
    ]
    assert result.graph == cp.Graph.from_edges([("a", "b"), ("b", "c")], "abcde", "digraph")
    assert result.graph.weights[1, 0] == result.values[1, 0, 0]
    lags = {str(edge): lags for edge, lags in result.edge_details()["lags"].items()}
    assert lags == {"a -> b": "1", "b -> c": "0"}
    assert result.sepsets == {(("a", 1), "c"): ("b",)}
    assert all(link in repr(result) for link in LINKS)


def test_the_picture_has_an_arrow_only_where_there_is_a_direction(monkeypatch):
    monkeypatch.setattr(pictures, "draw", lambda labels, panels, *rest: panels[0].strokes)
    strokes = cp.pcmci_plus(chain(), pc_alpha=1e-4).plot()
    assert [(one.source, one.target, one.marks, one.text) for one in strokes] == [
        (0, 1, (TAIL, ARROW), "1"),
        (1, 2, (TAIL, ARROW), "0"),
        (3, 4, (TAIL, TAIL), "0"),
    ]


def test_a_hidden_common_cause_shows_as_a_conflict(monkeypatch):
    a, b, x, y, hidden = np.random.default_rng(2).standard_normal((5, 600))
    data = np.column_stack([a, b, x + hidden + np.roll(a, 1), y + hidden + np.roll(b, 1)])
    result = cp.pcmci_plus(data, pc_alpha=1e-4)
    assert result.marks[2, 3, 0] == result.marks[3, 2, 0] == "x-x"
    assert "2 -- 3 at lag 0 (conflicting directions)" in repr(result)
    assert len(result.graph.edges) == 2
    assert (2, "<->", 3) in [link[:3] for link in result.graph.lagged]
    monkeypatch.setattr(pictures, "draw", lambda labels, panels, *rest: panels[0].strokes)
    assert ((ARROW, ARROW), "0?") in [(one.marks, one.text) for one in result.plot()]


@pytest.mark.parametrize("seed", range(8))
def test_marks_do_not_depend_on_units_or_the_order_of_columns(seed):
    data, order = tangle(seed), np.random.default_rng(seed).permutation(6)
    expected = cp.pcmci_plus(data, pc_alpha=0.05).marks[order][:, order]
    moved = cp.pcmci_plus(data[:, order] * 10.0**order + 3, pc_alpha=0.05)
    np.testing.assert_array_equal(moved.marks, expected)


@pytest.mark.parametrize("missing", ["drop", "testwise"])
def test_a_users_regression_repeats_the_built_in_test(missing):
    data = tangle(0)
    data[[20, 21, 90], 1] = np.nan
    ours, theirs = (cp.pcmci_plus(data, test=t, missing=missing) for t in (None, regression_test))
    np.testing.assert_array_equal(ours.marks, theirs.marks)
    np.testing.assert_allclose(ours.p_values, theirs.p_values, rtol=1e-8)


def test_a_nonlinear_link_at_lag_zero_needs_the_nonlinear_test():
    x, y = np.random.default_rng(3).standard_normal((2, 300))
    data = np.column_stack([x, y + x**2 - 1])
    assert cp.pcmci_plus(data, pc_alpha=1e-5).links.empty
    assert cp.pcmci_plus(data, pc_alpha=1e-5, test="nonlinear").marks[0, 1, 0] == "o-o"


def test_a_link_that_cannot_be_tested_stays():
    data = chain(200)[[*"ad"]]
    data.iloc[:100, 0] = data.iloc[100:, 1] = np.nan
    result = cp.pcmci_plus(data, missing="testwise")
    assert result.marks[0, 1, 0] and np.isnan(result.p_values[0, 1, 0])
    assert result.impossible and "could not be tested" in repr(result)


def test_a_search_that_would_not_end_is_refused():
    def all_but_one_pair(x, y, z):
        return (0.0, 1.0) if x[0] + y[0] == 1 else (0.5, 0.0)

    data = np.random.default_rng(4).standard_normal((400, 26))
    data[0] = range(26)
    with pytest.raises(cp.InputError, match=r"25 series at lag 0.*contemp_collider_rule"):
        cp.pcmci_plus(data, 0, test=all_but_one_pair, max_conds_dim=0)


def test_an_order_with_too_many_sets_is_refused(monkeypatch):
    monkeypatch.setattr("pycausal_port.timeseries.same_time.MOST_TESTS", 100)
    with pytest.raises(cp.InputError, match="`max_conds_dim` to 1 or less"):
        cp.pcmci_plus(tangle(0), pc_alpha=1)


@pytest.mark.parametrize(
    "option",
    [
        {"pc_alpha": 2},
        {"pc_alpha": [0.01, 2]},
        {"contemp_collider_rule": "most"},
        {"fdr_method": "holm"},
        {"max_conds_px_lagged": -1},
    ],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(cp.InputError, match=next(iter(option))):
        cp.pcmci_plus(chain(), **option)


def test_discover_bootstrap_and_the_command_have_it(tmp_path, capsys):
    data = chain()
    assert sorted(cp.discover(data, "pcmci_plus", alpha=1e-4).links["link"]) == LINKS
    stability = cp.bootstrap(data, "pcmci_plus", 10, alpha=1e-4, seed=1)
    assert [stability.share(edge) > 0.7 for edge in stability.graph.edges] == [True, True]
    data.to_csv(table := tmp_path / "series.csv", index=False)
    main(["discover", str(table), "--method", "pcmci_plus", "--alpha", "0.0001"])
    printed = capsys.readouterr().out
    assert all(words in printed for words in [*LINKS, "level 0.0001"])
