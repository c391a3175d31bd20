import runpy
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.patches import Circle, FancyBboxPatch, Polygon

import pycausal_port as cp


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def shapes(axes, kind):
    return [patch for patch in axes.patches if isinstance(patch, kind)]


def texts(axes):
    return [text.get_text() for text in axes.texts]


def nearest_label(axes, point):
    return min(
        axes.texts, key=lambda text: np.hypot(*np.subtract(text.get_position(), point))
    ).get_text()


def test_each_mark_is_drawn_at_its_own_end():
    (axes,) = (
        cp.Graph.from_edges([("a", "o->", "b"), ("c", "<->", "d"), ("e", "--o", "f")]).plot().axes
    )
    assert sorted(nearest_label(axes, head.xy[0]) for head in shapes(axes, Polygon)) == [*"bcd"]
    assert sorted(nearest_label(axes, ring.center) for ring in shapes(axes, Circle)) == [*"af"]


def test_thirty_long_labels_stay_text_and_apart():
    labels = [f"household income $\\frac{{{number} before tax $" for number in range(30)]
    figure = cp.Graph(cp.random_dag(30, 0.1, rng=1).marks, labels).plot()
    figure.canvas.draw()
    boxes = [box.get_bbox() for box in shapes(figure.axes[0], FancyBboxPatch)]
    assert len(boxes) == 30
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_a_comparison_tells_found_missed_and_false_edges_apart():
    truth = cp.Graph.from_edges([("a", "b"), ("b", "c"), ("c", "d")])
    estimate = cp.Graph.from_edges([("a", "d"), ("a", "b"), ("c", "b")])
    left, right = cp.plot_comparison(truth, estimate).axes
    assert sorted(line.get_linestyle() for line in right.lines) == ["-", "--", "-.", ":"]
    assert [t.get_position() for t in left.texts] == [t.get_position() for t in right.texts]
    assert sorted(texts(cp.plot_comparison(truth, [truth, estimate]).axes[1])[4:]) == [
        "100%",
        *4 * ["50%"],
    ]
    with pytest.raises(cp.InputError, match="'z'"):
        cp.plot_comparison(truth, cp.Graph.from_edges([("a", "z")], labels="abcdz"))


def test_results_draw_their_own_pictures():
    rng = np.random.default_rng(0)
    environments = np.repeat(["first", "second"], 200)
    X = pd.DataFrame(
        rng.normal(size=(400, 2)) * np.repeat([1, 3], 200)[:, None], columns=["a", "b"]
    )
    fit = cp.icp(X, X["a"] + rng.normal(size=400), environments)
    (interval,) = fit.plot().axes[0].collections[0].get_segments()
    np.testing.assert_allclose(interval[:, 0], fit.conf_int.loc["a"])
    assert [tick.get_text() for tick in fit.plot(subset=["a"]).axes[0].get_xticklabels()] == [
        "first",
        "second",
    ]

    X["b"] += X["a"].shift(2, fill_value=0)
    links = cp.pcmci(X, tau_max=3, alpha_level=1e-6)
    assert texts(links.plot().axes[0]) == ["a", "b", "2"]
    assert len(links.plot(kind="lags").axes[0].lines[0].get_xdata()) == 1

    data = cp.simulate_experiments(cp.connected_graph(5, 0.3, seed=1), 100, "shift", seed=1)
    reduced = cp.dr_ffl(data.rows, perturbed=data.perturbed, beta=0.5)
    counts = [len(reduced.perturbation_graph.edges)] * 2 + [len(reduced.graph.edges)]
    assert [len(axes.lines) for axes in reduced.plot().axes] == counts
    signed = cp.transwesd(data.rows, data.perturbed, beta=0.5)
    assert len(signed.plot().axes[1].lines) == len(signed.graph.edges)


def test_a_notebook_shows_small_graphs_and_leaves_no_figure_open():
    assert "<svg" in cp.Graph.from_edges([("a", "b")])._repr_svg_()
    assert not pyplot.get_fignums()
    large = cp.Graph(np.zeros((301, 301)))
    assert large._repr_svg_() is None
    with pytest.raises(cp.InputError, match="subgraph"):
        large.plot()


def test_the_readme_picture_can_be_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "methods.png")])
    runpy.run_path(str(Path(__file__).parents[3] / "examples" / "compare_methods.py"))
    assert pyplot.imread(tmp_path / "methods.png").std() > 0
