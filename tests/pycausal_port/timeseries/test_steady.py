"""Shared growth, jumps, spikes and changes of noise, which would link every series."""

import re

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp

from .systems import autoregressions

TIME = np.arange(400)[:, None]
TRUE = {("a", "b", 1)}
UPSETS = {
    "growth": (lambda x: np.exp(TIME / 80 + x / 10), "logarithms of 'a', 'b'"),
    "growth from below zero": (lambda x: np.exp(TIME / 100 + x / 10) - 9, "changing noise"),
    "season": (lambda x: (1 + 0.9 * np.sin(TIME * np.pi / 6)) * (x + 9) - 9, "changing noise"),
    "jump": (lambda x: x + 9 * (TIME >= 150), "a jump in level at step 151"),
    "lockdown": (lambda x: x - 6 * (TIME // 25 == 9), "a jump in level at step 226, 251"),
    "holidays": (lambda x: x - 9 * np.isin(TIME, [30, 99, 310]), "shared spikes at step 31, "),
    "storm": (lambda x: x * (1 + 5 * (TIME >= 340)), "noise of 'a', 'b'|unit at step 341"),
    "storm at a level": (lambda x: x * (1 + 5 * (TIME >= 340)) + 30, "changing noise of 'a', 'b'"),
}


def table_of(upset=lambda x: x, seed=0, length=400):
    values = upset(autoregressions(1, length, 5, 0.4, seed, link=0.35)[0])
    return pd.DataFrame(values, columns=[*"abcde"]).assign(t=range(length))


def links_of(result):
    found = result.links[["cause", "effect", "lag"]].itertuples(index=False, name=None)
    return {link for link in found if link[0] != link[1]}


@pytest.mark.parametrize("has_gaps", [False, True])
@pytest.mark.parametrize("name", UPSETS)
def test_a_shared_upset_links_nothing_and_hides_nothing(name, has_gaps):
    upset, words = UPSETS[name]
    false = kept = 0
    for seed in range(4):
        table = table_of(upset, seed)
        if has_gaps:
            table = table.drop(index=range(7, 400, 41))
            table.loc[table.t % 37 == 20, "c"] = np.nan
        result = cp.discover(table, time="t", tau_max=2)
        assert re.search(words, str(result.adjustments)) and links_of(result) >= TRUE
        false += len(links_of(result) - TRUE)
        kept += len(links_of(cp.discover(table, time="t", tau_max=2, steady=False)) - TRUE)
    assert false <= 3 and false < kept


@pytest.mark.parametrize("level", [0, 10])
@pytest.mark.parametrize("factor", [1000, 0.001, (0.001, 1, 1000, 1, 1000)])
def test_a_change_of_unit_links_nothing_and_hides_nothing(factor, level):
    units, false = np.where(TIME >= 170, factor, 1), 0
    for seed in range(12):
        table = table_of(lambda x: (x + level) * units, seed)
        links = links_of(cp.discover(table, time="t", tau_max=2))
        assert links >= TRUE
        false += len(links - TRUE)
    assert false <= 6


def test_steady_series_are_left_as_they_are():
    for seed in range(10):
        table = table_of(lambda x: x + 20, seed)
        result = cp.pcmci_plus(table, time="t", steady=True)
        assert not result.adjustments
        np.testing.assert_array_equal(result.values, cp.pcmci_plus(table, time="t").values)


def test_what_one_series_does_alone_stays():
    for upset, _ in UPSETS.values():
        table = table_of().assign(e=table_of(upset).e)
        assert not cp.discover(table, time="t").adjustments


def test_rare_events_that_act_at_once_are_no_spikes():
    table = table_of().assign(c=np.where(TIME % 61 == 9, TIME / 30 + 9, 0))
    table["d"] += table.c
    assert links_of(cp.discover(table, time="t", season=False)) & {("c", "d", 0), ("d", "c", 0)}


@pytest.mark.parametrize("name", UPSETS)
def test_units_and_the_order_of_columns_do_not_matter(name):
    table = table_of(UPSETS[name][0])
    other = (table * [1e-6, 1, 1e7, 3, 0.2, 1]).iloc[:, ::-1]
    first, second = (cp.discover(one, time="t").values for one in (table, other))
    np.testing.assert_allclose(first, second[::-1, ::-1], atol=1e-7)


def test_subjects_whose_noise_differs_in_size():
    false = 0
    for seed in range(4):
        sizes = np.random.default_rng(seed).lognormal(0, 0.8, (20, 1, 1))
        people = list(sizes * autoregressions(20, 30, 5, 0.4, seed, link=0.35) + 5 * sizes)
        links = links_of(cp.discover(people, "pcmci_plus", tau_max=2))
        assert (0, 1, 1) in links
        false += len(links) - 1
    assert false <= 3


def test_a_fitted_trend_and_season_cost_degrees_of_freedom():
    systems = autoregressions(25, 40, 6, 0.0, 0)
    p_values = [cp.lagged_correlation(one, 0, detrend=12).p_values[:, :, 0] for one in systems]
    assert np.mean([one[np.triu_indices(6, 1)] < 0.1 for one in p_values]) < 0.13


def test_masked_cells_enter_no_estimate():
    table = table_of(UPSETS["storm"][0])
    mask, spoilt = table.t % 50 == 3, table.copy()
    spoilt.loc[mask, [*"abcde"]] = 1e4
    options = {"time": "t", "mask": mask, "mask_type": "xyz", "steady": True}
    first, second = (cp.pcmci(one, **options) for one in (table, spoilt))
    assert first.adjustments == second.adjustments != ()
    np.testing.assert_allclose(first.values, second.values, atol=1e-6)


def test_the_ports_keep_upsets_and_the_command_tells_of_them(command):
    table = table_of(UPSETS["jump"][0])
    assert not cp.pcmci_plus(table, time="t").adjustments
    assert "jump in level" in command(table, "--time t")
    assert "jump in level" not in command(table, "--time t --no-detrend")


@pytest.mark.parametrize("flag", [TIME >= 150, np.isin(TIME, [30, 99, 180, 310])])
def test_a_recorded_event_keeps_its_links(flag):
    result = cp.discover(table_of(lambda x: x + 9 * flag).assign(event=flag), time="t")
    assert "jump" not in str(result.adjustments) and "spike" not in str(result.adjustments)
    assert any("event" in link for link in links_of(result))


def test_subjects_who_jump_at_their_own_times():
    people = autoregressions(4, 100, 5, 0.4, 0, link=0.35)
    people += 6 * (TIME[:100] >= np.reshape([20, 45, 60, 77], (4, 1, 1)))
    result = cp.discover(list(people), "pcmci_plus", alpha=0.001)
    assert "single subjects (4)" in str(result.adjustments)
    assert links_of(result) == {(0, 1, 1)}


@pytest.mark.parametrize("lag", [0, 1])
def test_a_setting_that_seldom_changes_keeps_its_links(lag):
    price = np.select([TIME < 130, TIME < 260], [12.5, 10.0], 15.0)
    table = table_of().assign(price=price)
    table[["c", "d"]] -= 2 * np.vstack([price[:lag], price[: len(price) - lag]])
    result = cp.discover(table, time="t")
    assert "jump" not in str(result.adjustments)
    pairs = {frozenset(link[:2]) for link in links_of(result)}
    assert {frozenset(["price", effect]) for effect in "cd"} <= pairs


@pytest.mark.parametrize(
    ("course", "words"),
    [(np.sin(TIME[:72] * np.pi / 6), "own swing"), (TIME[:72] / 20, "own slope")],
)
def test_subjects_who_differ_in_their_season_or_slope(course, words):
    false = 0
    for seed in range(4):
        people = autoregressions(12, 72, 5, 0.4, seed, link=0.35)
        people += np.linspace(1, 9, 12)[:, None, None] * course
        result = cp.discover(list(people), "pcmci_plus", tau_max=2)
        assert words in str(result.adjustments) and (0, 1, 1) in links_of(result)
        false += len(links_of(result)) - 1
    assert false <= 3


@pytest.mark.parametrize("memory", [0.4, 1])
def test_subjects_who_are_alike_or_wander_get_no_terms_of_their_own(memory):
    people = autoregressions(40, 30, 5, memory, 0) + 3 * np.sin(TIME[:30] * np.pi / 6)
    assert "subject's own" not in str(cp.discover(list(people), "pcmci_plus").adjustments)


@pytest.mark.parametrize(("subjects", "length"), [(12, 72), (30, 36)])
def test_seasons_that_peak_at_different_times_and_cancel(subjects, length):
    phases, false = np.linspace(0, 2 * np.pi, subjects, endpoint=False)[:, None, None], 0
    for seed in range(4):
        people = autoregressions(subjects, length, 5, 0.4, seed, link=0.35)
        people += 3 * np.sin(TIME[:length] * np.pi / 6 + phases)
        result = cp.discover(list(people), "pcmci_plus", tau_max=2)
        assert "a season of 12 steps, each subject's own swing" in str(result.adjustments)
        assert (0, 1, 1) in links_of(result)
        false += len(links_of(result)) - 1
    assert false <= 3


def test_a_mask_over_half_of_every_cycle():
    table = table_of(lambda x: x + 3 * np.sin(TIME * np.pi / 6))
    assert links_of(cp.discover(table, time="t", tau_max=2, mask=table.t % 12 < 6)) == TRUE


def test_own_slopes_are_found_beside_a_masked_stretch():
    people = autoregressions(20, 60, 5, 0.4, 0)
    people += np.linspace(-1, 1, 20)[:, None, None] * TIME[:60] / 6
    table = pd.DataFrame(np.vstack(people)).assign(t=[*range(60)] * 20, id=np.arange(1200) // 60)
    result = cp.discover(table, time="t", subject="id", mask=table.t < 20)
    assert "own slope" in str(result.adjustments)


@pytest.mark.parametrize("detrend", [False, True])
def test_a_flag_whose_only_change_falls_in_a_gap(detrend):
    table = table_of(lambda x: x + 3 * (TIME > 200))
    table = table.assign(flag=table.t > 200, other=table.t > 70).drop(index=[71, 201])
    result = cp.pcmci_plus(
        table, time="t", tau_max=2, pc_alpha=0.001, detrend=detrend, missing="testwise"
    )
    assert {link for link in links_of(result) if not {"flag", "other"} & {*link}} == TRUE
    with pytest.raises(cp.InputError, match="linearly dependent"):
        cp.pcmci_plus(table.assign(twice=2 * table.a), time="t", missing="testwise")
