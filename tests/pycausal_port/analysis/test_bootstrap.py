from collections import Counter

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp
from pycausal_port.analysis.analysis import Analysis
from pycausal_port.analysis.resampling import Blocks, Rows
from pycausal_port.cli.discover_report import describe
from pycausal_port.methods.registry import METHODS, find_method
from pycausal_port.table.interpret import interpret


@pytest.fixture(scope="module")
def data():
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 300))
    return pd.DataFrame({"a": a, "b": b, "c": a + b + c, "d": d + 0.12 * a})


@pytest.mark.parametrize("method", ["pc", "fci", "ges"])
def test_counts_equal_those_of_a_plain_loop(method, data):
    rows = Rows(Analysis.of(METHODS[method], interpret(data), {}))
    samples = [data.take(rows.rows(np.random.default_rng([5, i]))) for i in range(70)]
    expected = Counter(edge for one in samples for edge in cp.discover(one, method).graph.edges)
    found = cp.bootstrap(data, method, 70, seed=5, workers=1)
    assert found.counts == expected
    assert found.adjacencies.loc["c", "a"] == 1
    assert 0 < found.adjacencies.loc["a", "d"] < 1
    assert found.frequencies.loc["a", "c"] == expected["a", "->", "c"] / 70
    assert found.edges["frequency"].is_monotonic_decreasing


def test_the_result_depends_on_the_seed_and_not_on_the_workers(data):
    one, two = (cp.bootstrap(data, cp.pc, 30, alpha=0.2, workers=workers) for workers in (1, 2))
    pd.testing.assert_frame_equal(one.edges, two.edges)
    assert cp.bootstrap(data, "pc", 30, alpha=0.2, seed=1).counts != one.counts


def test_rows_are_drawn_evenly_and_within_their_environment(data):
    environments = np.array(["x", "y", "y"] * 100)
    rows = Rows(Analysis.of(METHODS["pc"], interpret(data, environments), {}))
    drawn = np.array([rows.rows(np.random.default_rng(seed)) for seed in range(200)])
    assert ((environments[drawn] == "x").sum(axis=1) == 50).all() and drawn.shape[1] == 150
    assert np.abs(np.bincount(drawn.ravel(), minlength=300) - 100).max() < 30
    assert len(set(drawn[0])) == 150


def test_a_few_replicates_keep_their_number(data):
    environments = np.array(["x", "y", "y", "x", "y"] + ["z"] * 295)
    rows = Rows(Analysis.of(METHODS["pc"], interpret(data, environments), {}))
    drawn = [rows.rows(np.random.default_rng(seed)) for seed in range(20)]
    assert all(Counter(environments[one]) == {"x": 2, "y": 3, "z": 148} for one in drawn)
    assert len({tuple(one[:5]) for one in drawn}) > 5


@pytest.mark.parametrize("method", ["pc", "fci"])
def test_pure_noise_has_no_edge_in_half_of_the_samples(method):
    for seed in range(12):
        noise = np.random.default_rng(seed).normal(size=(500, 8))
        assert cp.bootstrap(noise, method, 40, workers=1).adjacencies.max().max() < 0.5


def test_blocks_hold_each_step_at_most_once():
    series = pd.DataFrame({"step": np.arange(200.0), "y": np.random.default_rng(0).random(200)})
    blocks = Blocks(Analysis.of(METHODS["pcmci"], interpret(series), {}), 0, 10)
    drawn = [series.step[blocks.rows(np.random.default_rng(seed))] for seed in range(30)]
    assert all(len(steps) == steps.nunique() == 100 for steps in drawn)
    assert pd.concat(drawn).nunique() > 190
    assert cp.pcmci(blocks.sample(np.random.default_rng(0)).data, 0).n_rows == 100


def test_a_link_and_its_direction_are_shown_apart(data):
    edges = iter([("a", "b")] * 42 + [("b", "a")] * 40 + [("a", "--", "b")] * 19)

    def wavering(table):
        return cp.Graph.from_edges([next(edges)], "abcd")

    found = cp.bootstrap(data, wavering, 100, workers=1)
    assert "100%  a and b: 41% a -> b, 40% b -> a, 19% a -- b" in repr(found)
    [axes] = found.plot().axes
    assert [text.get_text() for text in axes.texts][4:] == ["40%", "41%", "100%"]
    assert len(axes.patches) == 4  # The boxes, and no arrowhead.
    analysis = Analysis.of(find_method(wavering), interpret(data), {})
    printed = "\n".join(describe(analysis, found, cp.edge_table(analysis.data, found), 300))
    assert "causes" not in printed and "direction: 41% a -> b, 40% b -> a" in printed


@pytest.mark.parametrize("missing", ["error", "testwise"])
def test_blocks_keep_the_lags_of_a_time_series(missing):
    x, noise = np.random.default_rng(1).normal(size=(2, 400))
    series = pd.DataFrame({"x": x, "y": np.roll(x, 2) + noise})
    found = cp.bootstrap(
        series, "pcmci", 20, tau_max=2, alpha=1e-4, block_length=1, missing=missing
    )
    assert found.frequencies.loc["x", "y"] == 1
    assert found.frequencies.loc["y", "x"] < 0.3


def test_samples_that_cannot_be_analysed_are_counted(data):
    found = cp.bootstrap(data.assign(rare=0.1 + (data.index < 2)), "pc", 60)
    assert 0 < found.failures["data: column 'rare' is constant; leave it out"] < 30
    assert found.adjacencies.loc["a", "c"] == 1
    assert "failed" in repr(found)


def test_a_design_without_replicates_is_refused(data):
    with pytest.raises(cp.InputError, match="replicates"):
        cp.bootstrap(data.head(5), "dr_ffl", perturbed=[None, *"abcd"])


def test_the_picture_shows_the_shares(data):
    figure = cp.bootstrap(data, "fci", 20).plot()
    assert "100%" in [text.get_text() for axes in figure.axes for text in axes.texts]


def test_agreement_turns_every_edge_the_same_way():
    first = cp.Graph.from_edges([("a", "b"), ("c", "b")], "abc")
    second = cp.Graph.from_edges([("b", "c"), ("c", "b"), ("a", "b"), ("c", "a")], "cba", "digraph")
    assert cp.agreement({"x": first, "y": second}).to_numpy().tolist() == [
        ["a", "b", "->", "->", 2, True],
        ["b", "c", "<-", "<=>", 2, False],
        ["a", "c", "", "<-", 1, False],
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "magic"}, "method must be one of"),
        ({"method": "ges", "alpha": 0.1}, "no option 'alpha'"),
        ({"method": "pc", "environments": [0, 1] * 150}, "no use of environments"),
        ({"method": "icp"}, "needs `environments`"),
        ({"method": "icp", "environments": [0, 1]}, "one item for each row"),
        ({"method": "gies", "perturbed": ["z"] * 300}, "no variable 'z'"),
        ({"method": "pc", "target": "a"}, "whole graph"),
    ],
)
def test_discover_refuses_what_it_would_ignore(options, cause, data):
    with pytest.raises(cp.InputError, match=cause):
        cp.discover(data, **options)
