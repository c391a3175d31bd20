from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.patches import FancyBboxPatch

import pycausal_port as cp
from pycausal_port.graphs.edges import Edge
from pycausal_port.plot.bootstrap import plot_bootstrap
from pycausal_port.plot.canvas import render
from pycausal_port.plot.clarity import crossings
from pycausal_port.plot.text import wrapped
from pycausal_port.result import Context

CHAIN = cp.Graph.from_edges([("a", "b"), ("b", "c"), ("a", "--", "d")], labels="abcde")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def boxes_of(axes):
    return [patch for patch in axes.patches if isinstance(patch, FancyBboxPatch)]


def spots(axes):
    return {text.get_text(): np.array(text.get_position()) for text in axes.texts}


def test_crossings_are_counted_by_pair():
    lines = np.array(
        [[[0, 0], [1, 1.1]], [[0, 1], [1.1, 0]], [[0, 0.3], [1, 0.3]], [[3, 0], [3, 1]]]
    )
    assert [crossings(lines[:count]) for count in (1, 2, 3, 4)] == [0, 1, 3, 3]


@pytest.mark.parametrize("seed", range(8))
def test_labels_fit_their_boxes_and_no_box_is_touched(seed):
    rng = np.random.default_rng(seed)
    count = int(rng.integers(1, 26))
    words = ["Wohnungsgröße", "WWW", "sleep", "quality_of_life", "доход", "pre-test", "i"]
    labels = [" ".join([*rng.choice(words, rng.integers(0, 4)), str(i)]) for i in range(count)]
    arcs = np.triu(rng.random((count, count)) < 3 / count, 1)
    graph = cp.Graph.from_matrix(1 * arcs, "from_to", labels)
    tiers = [labels[: count // 2], labels[count // 2 + 1 :]] if seed % 3 == 0 else None
    figure = graph.plot(layout=["layers", "clusters", None][seed % 3], tiers=tiers)
    figure.canvas.draw()
    (axes,) = figure.axes
    boxes = [box.get_window_extent() for box in boxes_of(axes)]
    texts = [text for text in axes.texts if not text.get_text().startswith("Tier")]
    for box, text, label in zip(boxes, texts, labels, strict=True):
        assert box.count_contains(text.get_window_extent().corners()) == 4
        assert "".join(text.get_text().split()) == label.replace(" ", "")
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    for line in axes.lines:
        points = axes.transData.transform(line.get_xydata())
        assert not any(box.padded(-2).count_contains(points) for box in boxes)


def test_tiers_lie_in_their_order_even_against_the_edges():
    at = spots(CHAIN.plot(tiers=[["e", "c"], ["b"], ["a"]]).axes[0])
    assert min(at["e"][1], at["c"][1]) > at["b"][1] > at["a"][1]
    assert {"Tier 1", "Tier 3"} <= at.keys()


def test_closely_linked_variables_lie_together_in_one_colour():
    rng, scale = np.random.default_rng(0), np.arange(20) % 4
    chance = np.where(scale[:, None] == scale, 0.9, 0.05)
    graph = cp.Graph.from_matrix(1 * np.triu(rng.random((20, 20)) < chance, 1), "from_to")
    (axes,) = graph.plot().axes
    assert (
        len({(one, box.get_facecolor()) for one, box in zip(scale, boxes_of(axes), strict=True)})
        == 4
    )
    assert len({box.get_facecolor() for box in boxes_of(axes)}) == 4
    centres = np.array([*spots(axes).values()])
    middles = np.array([centres[scale == one].mean(axis=0) for one in range(4)])
    assert (np.linalg.norm(centres[:, None] - middles, axis=2).argmin(axis=1) == scale).all()


def test_a_layout_does_not_depend_on_the_order_of_the_variables():
    graph = cp.random_dag(14, 0.25, rng=1)
    assert cp.graph_layout(graph) == cp.graph_layout(graph.subgraph(graph.labels[::-1]))


def test_a_layout_can_be_reused_on_ones_own_axes():
    layout, other = cp.graph_layout(CHAIN), cp.Graph.from_edges([("c", "a")], labels="abcde")
    figure, (left, right) = pyplot.subplots(1, 2)
    assert CHAIN.plot(ax=left, positions=layout) is other.plot(ax=right, positions=layout) is figure
    for label, place in layout.items():
        for at in spots(left), spots(right):
            np.testing.assert_allclose(
                at[label] - at["a"], np.subtract(place, layout["a"]), atol=0.01
            )
    assert len(pyplot.get_fignums()) == 1


def test_positions_in_any_unit_names_and_colours():
    pixels = {label: (300 * i, 200 * (i % 2)) for i, label in enumerate("abcde")}
    style = {"groups": {"early": ["a", "b"]}, "colours": {"early": "red", "c": "blue"}}
    figure = CHAIN.plot(positions=pixels, names={"a": "Age"}, **style)
    at, fills = spots(figure.axes[0]), [box.get_facecolor()[:3] for box in boxes_of(figure.axes[0])]
    assert at["Age"][0] < at["b"][0] < at["c"][0] and figure.get_figwidth() < 6
    assert fills[0] == fills[1] and np.argmax(fills[0]) == 0 and np.argmax(fills[2]) == 2
    assert [text.get_text() for text in figure.legends[0].texts] == ["early"]


@pytest.mark.parametrize(
    ("cause", "style"),
    [
        ("no option 'color'", {"color": "red"}),
        ("none for 'b'", {"positions": {"a": (0, 0)}}),
        ("the same", {"positions": dict.fromkeys("abcde", (0, 0))}),
        ("is no colour", {"colours": {"a": "reddish"}}),
        ("'z'", {"groups": {"one": ["z"]}}),
    ],
)
def test_bad_options_are_named(cause, style):
    with pytest.raises(cp.InputError, match=cause):
        CHAIN.plot(**style)


@pytest.mark.filterwarnings("ignore:no installed font", "ignore:Glyph")
def test_any_script_stays_text_in_svg():
    labels = ["年齢", "العمر", "<b>&$x$"]
    picture = render(cp.Graph.from_edges([labels[:2], labels[1:]]).plot(), "svg").decode()
    assert all(f">{text}<" in picture for text in ["年齢", "العمر", "&lt;b&gt;&amp;$x$"])
    assert wrapped("一二三四五六七八九十", 10) == "一二三四五\n六七八九十"


def test_a_small_graph_keeps_its_title_and_tiers_inside_the_figure():
    graph = cp.Graph.from_edges([("a", "b")])
    figure = cp.plot_graph(graph, "A title that is far wider " * 4, tiers=[["a"], ["b"]])
    needed = figure.get_tightbbox()
    assert (needed.p0 >= 0).all() and (needed.p1 <= figure.get_size_inches()).all()
    assert figure.axes[0].bbox.width / figure.dpi == pytest.approx(figure.axes[0].get_xlim()[1])


def test_positions_that_nearly_coincide_are_refused():
    graph = cp.Graph.from_edges([("a", "b"), ("b", "c")])
    with pytest.raises(cp.InputError, match="too close"):
        graph.plot(positions={"a": (0, 0), "b": (1e-4, 0), "c": (4, 3)})


def test_beside_stabilities_only_an_unstable_edge_is_faint():
    graph = cp.Graph.from_edges([("a", "b"), ("b", "c"), ("c", "d")])
    data = dict(zip("abcd", np.random.default_rng(0).normal(size=(4, 50)), strict=True))
    edges = cp.edge_table(pd.DataFrame(data), graph)

    def faint(table):
        figure = cp.plot_graph(graph, edges=table, groups={"A": ["a"], "B": ["b", "c"]})
        lines = figure.findobj(lambda one: (one.get_gid() or "").startswith("edge-"))
        return {one.get_gid()[:8] for one in lines if one.get_color()[1] < 1}

    assert faint(edges) == {"edge-0-1"}
    assert faint(edges.assign(adjacency=[1, 0.2, 1])) == {"edge-1-2"}


def nearest_label(axes, point):
    names = [text for text in axes.texts if text.get_text().isalpha()]
    return min(names, key=lambda text: np.linalg.norm(text.get_position() - point)).get_text()


def test_panels_that_disagree_each_point_their_own_way():
    graphs = {end: cp.Graph.from_edges([(start, end)], labels="ab") for start, end in ("ab", "ba")}
    for axes in cp.plot_graphs(graphs).axes:
        (head,) = (patch for patch in axes.patches if isinstance(patch, pyplot.Polygon))
        assert nearest_label(axes, head.get_xy()[0]) == axes.get_title()


def test_a_negative_edge_and_an_unobserved_variable_are_dashed():
    a, noise = np.random.default_rng(0).normal(size=(2, 50))
    graph = cp.Graph.from_edges([("a", "b")])
    for sign, dashes in (1, "-"), (-1, "--"):
        edges = cp.edge_table(pd.DataFrame({"a": a, "b": sign * a + noise}), graph)
        assert cp.plot_graph(graph, edges=edges).axes[0].lines[0].get_linestyle() == dashes
    axes = cp.Graph(graph.marks, graph.labels, unobserved=["a"]).plot().axes[0]
    assert [box.get_linestyle() for box in boxes_of(axes)] == ["dashed", "solid"]


def test_a_bootstrap_writes_each_arrowheads_share_at_its_end():
    graph = cp.Graph.from_edges([("a", "b")])
    result = SimpleNamespace(graph=graph, context=Context())
    shares = {Edge("a", "->", "b"): 0.7, Edge("b", "->", "a"): 0.2}
    axes = plot_bootstrap(result, shares, np.full((2, 2), 0.9), 10).axes[0]
    ends = (text for text in axes.texts if text.get_style() == "italic")
    found = {nearest_label(axes, np.array(end.get_position())): end.get_text() for end in ends}
    assert found == {"a": "20%", "b": "70%"}


def test_a_variable_without_a_tier_is_not_drawn_in_a_tiers_row():
    graph = cp.Graph.from_edges([("a", "link"), ("link", "b"), ("link", "free")])
    at = spots(graph.plot(tiers=[["a"], ["b"]]).axes[0])
    assert at["link"][1] > at["free"][1] > at["b"][1] + 0.2
