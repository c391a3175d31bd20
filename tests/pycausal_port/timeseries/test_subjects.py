"""Several people or runs in one table."""

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp
from pycausal_port.analysis.discover import analysis_of
from pycausal_port.analysis.resampling import resampler

from .systems import X_DRIVES_Y, autoregressions, diary

ROLES = {"subject": "participant", "time": "day"}


@pytest.mark.parametrize(
    "options", [{}, {"subject": "participant"}, {"environments": "participant"}]
)
@pytest.mark.parametrize("order", ["participant", "day"])
def test_people_with_different_levels_have_no_links(options, order, front_door):
    assert not front_door(diary().sort_values(order, kind="stable"), "pcmci", **options)


def test_short_series_keep_the_nominal_rate_and_their_power():
    true = np.zeros((4, 4, 3), bool)
    true[0, 1, 1] = true[range(4), range(4), 1] = True
    results = [cp.pcmci(diary(100, 10, 0.7, 0.3, s, "xyzw"), 2, **ROLES) for s in range(20)]
    shares = np.mean([result.significant for result in results], axis=0)
    tested = ~true
    tested[range(4), range(4), 0] = False
    assert shares[true].min() == 1 and 0.03 < shares[tested].mean() < 0.075
    # Given its value before that, a series with a memory of 0.7 has this partial correlation.
    memory = np.mean([result.values[3, 3, 1] for result in results])
    assert memory == pytest.approx(0.7 / np.sqrt(1.49), abs=0.02)


def test_levels_units_and_order_do_not_matter():
    table = diary(20, 12, 0.5, 0.3)
    moved = table.assign(x=1e4 * table.x + 1e5 * pd.factorize(table.participant)[0])
    moved = moved.sample(frac=1, random_state=0)[["day", "y", "participant", "x"]]
    first, second = (cp.pcmci(one, **ROLES).values for one in (table, moved))
    np.testing.assert_allclose(first, second[::-1, ::-1], atol=1e-8)


def test_every_way_to_give_subjects_is_the_same():
    table = diary(9, 30, 0.5, 0.3)
    expected = cp.pcmci(table, **ROLES).values
    runs = {name: rows[["x", "y"]] for name, rows in table.groupby("participant")}
    indexed = [table.set_index(names) for names in (["participant", "day"], ["day", "participant"])]
    unnamed = indexed[0].rename_axis([None, None])
    for data in runs, list(runs.values()), np.stack(list(runs.values())), *indexed, unnamed:
        np.testing.assert_allclose(cp.pcmci(data).values, expected)


def test_no_lag_spans_a_night(front_door):
    table = diary(10, 120, link=0.5).assign(
        beep=lambda t: (t.day - 1) % 4, day=lambda t: (t.day + 3) // 4
    )
    # A link that acts only overnight.
    table["x"] += 3 * table.y.shift(fill_value=0) * (table.beep == 0)
    assert front_door(table, subject="participant", day="day", time="beep") == X_DRIVES_Y
    assert front_door(table, "pcmci_plus") == X_DRIVES_Y
    with pytest.raises(cp.InputError, match="the days have up to 4 time points"):
        cp.pcmci(table, 2, subject="participant", day="day", time="beep")


def test_a_column_that_may_hold_subjects_is_used_or_asked_about(command):
    table = diary(link=0.5).rename(columns={"participant": "plot"})
    printed = command(table.assign(age=pd.factorize(table["plot"])[0] % 7), "--time day")
    assert "took column 'plot' as the subject" in printed and "left out 'age'" in printed
    assert "name it with --subject" in command(table.drop(columns="day"), "--method pcmci", 2)
    in_turn = table.assign(plot=pd.factorize(table["plot"])[0] * 3, day=range(len(table)))
    assert "give --no-subject" in command(in_turn, "--time day", 2)
    assert "of 3 variables" in command(in_turn, "--time day --no-subject")


def test_numbers_with_a_subjects_name_are_subjects_only_if_the_times_need_them():
    table = diary(10, 30).sample(frac=0.9, random_state=0)
    table["case"] = pd.factorize(table.pop("participant"))[0]
    with pytest.warns(UserWarning, match="took column 'case' as the subject"):
        assert cp.pcmci(table, time="day").labels == ("x", "y")
    assert "case" in cp.pcmci(table.assign(day=range(len(table))), time="day").labels


def test_files_are_subjects_unless_their_times_follow_each_other(command):
    first, second = (rows[["day", "x", "y"]] for _, rows in diary(2, 60).groupby("participant"))
    second.to_csv("more.csv", index=False)
    assert "Subjects (2)" in command(first, "more.csv --method pcmci")
    assert "used 118 of 120" in command(first.assign(day=first.day + 60), "more.csv --method pcmci")


def test_categories_lose_their_subjects_levels_too():
    values = autoregressions(60, 25, 3, 0.3, 0, link=0.8)
    values = values + 1.5 * np.random.default_rng(1).standard_normal((60, 1, 1))
    words = np.array([*"bac"])[np.digitize(values, [-1, 1])]
    found = cp.pcmci([pd.DataFrame(one) for one in words], tau_min=1, alpha_level=0.001)
    assert [edge[::2] for edge in found.graph.edges] == [(0, 1)]


def test_the_bootstrap_draws_whole_subjects(command):
    table = diary(10, 30, link=0.8)
    analysis = analysis_of(table, None, None, None, None, None, None, ROLES)
    drawn = resampler(analysis, None).sample(np.random.default_rng(0)).data.roles["subject"]
    assert np.bincount(drawn.codes).tolist() == [30] * 5
    found = cp.bootstrap(table, repeats=8, workers=1, **ROLES)
    assert found.frequencies.loc["x", "y"] == 1 and found.frequencies.loc["y", "x"] < 0.3
    assert "100% 100%  x -> y" in command(table, "--subject participant --bootstrap 4 --workers 1")
