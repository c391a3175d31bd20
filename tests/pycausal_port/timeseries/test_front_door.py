"""Categories, masks, assumptions, trends and false links."""

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp
from pycausal_port.plot.canvas import pyplot

from .systems import X_DRIVES_Y, autoregressions, driven


def weather(length=400):
    """The middle code alone raises y, so as numbers the two are uncorrelated."""
    rng = np.random.default_rng(0)
    codes = rng.integers(1, 4, length)
    y = rng.standard_normal(length) + 1.5 * np.roll(codes == 2, 1)
    return pd.DataFrame({"x": codes, "y": y})


@pytest.mark.parametrize("method", ["pcmci", "pcmci_plus"])
@pytest.mark.parametrize("names", [{1: "fog", 2: "rain", 3: "sun"}, {}])
def test_categories_are_tested_as_categories(method, names, front_door):
    table = weather()
    assert (
        front_door(table.assign(x=table.x.map(names) if names else table.x), method) == X_DRIVES_Y
    )


def test_a_port_takes_categories_with_gaps_and_codes_as_numbers():
    table = weather()
    assert not cp.pcmci(table, alpha_level=0.001).graph.edges
    table = table.astype({"x": "category"}).drop(index=[7, 90])
    found = cp.pcmci(table, alpha_level=0.001, time=table.index)
    assert found.links["link"].tolist() == ["x -> y at lag 1"]


def test_a_strength_without_a_sign_is_not_called_positive(command):
    table = driven().assign(y=lambda table: -table.y, sky=weather(300).x.map("abcd".__getitem__))
    assert "no sign" in command(table, "--method pcmci")
    for columns, has_signs in (["x", "y"], True), (["x", "y", "sky"], False):
        figure = cp.pcmci(table[columns]).plot()
        words = {text.get_text() for text in figure.findobj(pyplot.Text)}
        pyplot.close(figure)
        assert bool(words & {"positive", "negative"}) == has_signs


def test_ordered_answers_stay_numbers():
    items = driven(500).round().clip(-2, 2)
    assert cp.discover(items, "pcmci").test_name == "partial correlation"


@pytest.mark.parametrize("method", ["pcmci", "pcmci_plus"])
def test_independent_series_have_under_one_false_link(method, front_door):
    tables = [
        pd.DataFrame(one, columns=[*"abcdefghij"]) for one in autoregressions(8, 300, 10, 0.5, 0)
    ]
    assert np.mean([len(front_door(table, method, tau_max=3)) for table in tables]) < 1
    assert len(cp.discover(tables[0], "pcmci", tau_max=3, like_r=True).graph.edges) > 5


def test_items_in_a_chain_are_linked_only_to_their_neighbours(front_door):
    items = np.random.default_rng(0).standard_normal((600, 8)).cumsum(axis=1)
    table = pd.DataFrame(items, columns=[*"abcdefgh"]).assign(day=range(600))
    assert len(front_door(table, "pcmci")) == 28
    pairs = {frozenset(link[:2]) for link in front_door(table, time="day")}
    assert pairs == {frozenset(pair) for pair in zip("abcdefg", "bcdefgh", strict=True)}


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (lambda t: t / 50, "series: a trend\n"),
        (lambda t: np.exp(t / 200), "series: a trend\n"),
        (lambda t: 3.0 * (t % 7 > 4), "series: a season of 7 steps\n"),
        (lambda t: 2 * np.sin(2 * np.pi * t / 30) + t / 99, "a trend, a season of 30 steps\n"),
    ],
)
def test_a_shared_trend_or_season_is_taken_out(pattern, words, front_door, command):
    table = driven(500).add(pattern(np.arange(500)), axis=0).assign(t=range(500))
    assert front_door(table, time="t") == X_DRIVES_Y
    assert words in command(table, "--time t")
    assert "x -> x" in command(table, "--method pcmci --no-detrend --no-season")


def _cross_links(result):
    return int((result.links.cause != result.links.effect).sum())


def test_the_seasons_of_under_two_years_link_nothing():
    year = 3 * np.sin(2 * np.pi * np.arange(700) / 365)[:, None]
    results = [cp.discover(one + year, "pcmci") for one in autoregressions(4, 700, 5, 0.3, 0)]
    assert sum(map(_cross_links, results)) <= 2


def test_drifting_walks_have_no_season():
    for walks in autoregressions(4, 400, 5, 1.0, 0):
        result = cp.discover(walks + np.arange(400)[:, None] / 2, "pcmci")
        assert "season" not in str(result.adjustments)


def test_five_years_of_months_show_their_season():
    year = 2 * np.sin(np.arange(60) * np.pi / 6)[:, None]
    for noise in autoregressions(4, 60, 5, 0.3, 0):
        assert "season of 12" in str(cp.discover(noise + year, "pcmci").adjustments)


def test_memory_and_swings_are_no_trend_or_season():
    for seed in range(6):
        assert not cp.discover(driven(300, memory=0.8, seed=seed), "pcmci").adjustments


def test_a_mask_follows_its_rows_and_picks_the_regime(front_door):
    table = driven(600).assign(t=range(600), winter=np.arange(600) % 100 < 50)
    table.loc[table.winter, "x"] += table.y.shift(fill_value=0)
    table.loc[table.winter, "y"] = np.random.default_rng(5).standard_normal(300)
    table = table.sample(frac=1, random_state=0)
    assert front_door(table, time="t", mask="winter") == X_DRIVES_Y
    by_cell = pd.DataFrame({"y": table.winter, "x": table.winter})
    found, tidy = cp.pcmci(table[["t", "x", "y"]], time="t", mask=by_cell), table.sort_index()
    assert found.n_rows == 300
    np.testing.assert_allclose(found.values, cp.pcmci(tidy[["x", "y"]], mask=tidy.winter).values)


@pytest.mark.parametrize("method", [cp.pcmci, cp.pcmci_plus])
def test_knowledge_is_obeyed(method):
    table = driven().assign(z=lambda t: t.x + np.random.default_rng(1).standard_normal(300))

    def links(**knowledge):
        return set(method(table, 2, **knowledge).links["link"])

    assert {"x -> y at lag 1", "x -- z at lag 0"} <= links()
    assert "x -> y at lag 1" not in links(forbidden=[("x", "y")]) | links(tiers=[["y"], ["x"]])
    assert "x -> y at lag 1" in links(forbidden=[("x", "y", 2)])
    assert "z -> x at lag 0" in links(tiers=[["z"], ["x"]]) & links(forbidden=[("x", "z", 0)])
    assert "x -> z at lag 0 (required)" in links(required=[("x", "z")])
    forced = method(table, 2, required=[("y", "x", 2)])
    assert "x" in forced.graph.children("y") and abs(forced.values[1, 0, 2]) < 0.2


def test_the_command_takes_knowledge(command):
    assert "x -> y" not in command(driven(), "--method pcmci+ --forbid x y")
    assert "y -> x" in command(driven(), "--method pcmci --require y x")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"required": [("x", "y")], "tiers": [["y"], ["x"]]}, "required, but forbidden"),
        ({"required": [("x", "y", 0), ("y", "x", 0)]}, "against another required link"),
        ({"forbidden": [("x", "y", 5)]}, "a lag must be"),
        ({"forbidden": ("x", "y")}, "list of"),
        ({"link_assumptions": {"x": {}}}, "none for 'y'"),
        ({"link_assumptions": {"x": {("y", 0): "-->"}, "y": {("x", 0): "-->"}}}, "two things"),
        ({"mask": [True]}, "a flag for each"),
        ({"mask": "x"}, "must hold true or 1"),
        ({"mask": np.ones(300)}, "leave only 0 time points"),
        ({"mask_type": "w"}, "mask_type"),
        ({"season": 1}, "season"),
        ({"detrend": "no"}, "detrend"),
        ({"detrend": 51}, "degree up to 50"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(cp.InputError, match=message):
        cp.pcmci(driven(), **options)


@pytest.mark.parametrize("share", [0.03, 0.3])
def test_an_outlier_in_a_row_that_a_test_drops_costs_no_digits(share):
    values = driven(700).to_numpy(copy=True)
    values[np.random.default_rng(0).random(700) < share, 1] = np.nan
    rows = np.flatnonzero(~np.isnan(values[2:, 1])) + 2
    values[np.flatnonzero(np.isnan(values[5:, 1]))[0] + 5, 0] = 1e7
    found = cp.lagged_correlation(values, missing="testwise").values[0, 1, 0]
    assert found == pytest.approx(np.corrcoef(values[rows].T)[0, 1], abs=1e-10)


def test_a_saved_graph_and_the_picture_keep_memory_and_every_lag(tmp_path):
    table = driven(600, memory=0.5)
    table["y"] += table.x.shift(2, fill_value=0)
    result = cp.pcmci_plus(table, 2)
    cp.write_graph(result, tmp_path / "links.csv")
    saved = {
        (one.source, one.target, one.lag) for one in cp.read_graph(tmp_path / "links.csv").lagged
    }
    assert saved == set(result.links[["cause", "effect", "lag"]].itertuples(index=False))
    assert {("x", "x", 1), ("x", "y", 1), ("x", "y", 2)} <= saved
    figure = result.plot()
    assert f"{result.values[0, 0, 1]:.2f}" in figure.axes[0].texts[0].get_text()
    pyplot.close(figure)
