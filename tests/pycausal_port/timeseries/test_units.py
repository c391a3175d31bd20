"""Changes of unit, in time and between subjects."""

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp

from .systems import autoregressions
from .test_steady import TIME, TRUE, links_of, table_of

SEASON = 4 * np.sin(TIME * np.pi / 6)
LATE, SUBJECT = TIME >= 150, TIME // 100
# The series in one unit, and what multiplies them.
CHANGES = {
    "with a season": (lambda x: x + 10 + SEASON, np.where(LATE, 1000, 1)),
    "with a season around zero": (lambda x: x + SEASON, np.where(LATE, 0.001, 1)),
    "to minutes": (lambda x: x + 10 + SEASON, np.where(LATE, 60, 1)),
    "to pounds": (lambda x: x + 10 + SEASON, np.where(LATE, 2.2, 1)),
    "and back": (lambda x: x + 10, np.where(LATE & (TIME < 170), 1000, 1)),
    "of one series": (lambda x: x + 10, np.where(LATE, [1000, 1, 1, 1, 1], 1)),
    "for three rows": (lambda x: x + 10, np.where(LATE & (TIME < 153), 1000, 1)),
}
PANEL = {"t": TIME % 100, "id": SUBJECT}
PANELS = {
    "one changes": np.where(LATE & (SUBJECT == 1), 1000, 1),
    "one differs": np.where(SUBJECT == 1, 1000, 1),
    "all differ": np.choose(SUBJECT, [1, 1.4, 4, 13]),
}


def found(table, **options):
    return links_of(cp.discover(table, time="t", tau_max=2, **options))


def links_changed(series, factors, **columns):
    """Over ten systems, beside the links of the same series in one unit."""
    changed, options = 0, {"subject": "id"} if columns else {}
    for seed in range(10):
        clean, mixed = (
            found(table_of(lambda x, by=by: series(x, by), seed).assign(**columns), **options)
            for by in (1, factors)
        )
        assert mixed >= TRUE
        changed += len(clean ^ mixed)
    return changed


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_of_unit_is_undone(name):
    series, factors = CHANGES[name]
    assert links_changed(lambda x, by: series(x) * by, factors) <= 3


@pytest.mark.parametrize("name", PANELS)
def test_subjects_are_brought_to_one_unit(name):
    level = 10 + np.tile(SEASON[:100], (4, 1))
    assert links_changed(lambda x, by: (x + level) * by, PANELS[name], **PANEL) <= 3


def test_a_subject_whose_noise_alone_is_far_larger():
    assert links_changed(lambda x, by: x * by + 1e5, PANELS["one differs"], **PANEL) <= 3


def test_a_power_of_ten_is_undone_exactly_and_named():
    first, second = (
        cp.discover(table_of(lambda x, by=by: (x + 10) * np.where(LATE, by, 1)), time="t")
        for by in (1000, 0.01)
    )
    np.testing.assert_allclose(first.values, second.values, atol=1e-9)
    assert first.adjustments == (
        "Brought 'a', 'b', 'c', 'd', 'e' to one scale, after a change of size or unit at step 151",
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda x: (x + 10) * np.where(LATE, 1000, 1),
        lambda x: np.exp(x / 10 + TIME / 100) * np.where(LATE, 0.001, 1),
        lambda x: x + 100 * LATE,
    ],
)
def test_a_vast_recorded_change_keeps_its_links_and_drowns_no_other(change):
    for seed in range(4):
        links = found(table_of(change, seed).assign(flag=LATE))
        assert links >= TRUE
        assert sum("flag" in link for link in links) >= 4


@pytest.mark.parametrize(
    "series",
    [
        lambda x: x + 5 + 50 * LATE,
        lambda x: 30 + x * np.where(LATE, 8, 1),
        lambda x: np.exp(x / 5 + 3 * np.sin(TIME * np.pi / 26)),
        lambda x: (x + 10) * np.where(TIME % 24 < 12, 100, 1),
    ],
    ids=["jump", "storm", "epidemics", "day and night"],
)
def test_other_changes_are_no_units(series):
    for seed in range(4):
        assert "one scale" not in str(cp.discover(table_of(series, seed), time="t").adjustments)


def test_gaps_at_the_change_and_an_empty_stretch():
    table = table_of(lambda x: (x + 10 + SEASON) * np.where(LATE, 1000, 1))
    table.loc[149:151, "a"] = table.loc[:200, "e"] = np.nan
    with pytest.warns(UserWarning, match="missing"):
        result = cp.discover(table, time="t", alpha=0.001)
    assert "'a', 'b', 'c', 'd' to one scale" in result.adjustments[0]
    assert links_of(result) == TRUE


@pytest.mark.parametrize("empty", [[*"abcde"], ["a"]])
def test_a_sensor_that_returns_in_another_unit(empty):
    table = table_of(lambda x: (x + 10 + SEASON) * np.where(LATE, 1000, 1))
    table[[one for one in "abcde" if one not in empty]] /= np.where(LATE, 1000, 1)
    table.loc[130:149, empty] = np.nan
    with pytest.warns(UserWarning, match="missing"):
        assert "unit at step 151" in cp.discover(table, time="t").adjustments[0]


def study_of(change, seed, subjects=20, length=60):
    """All subjects change halfway."""
    after = TIME[:length] >= length // 2
    values = change(autoregressions(subjects, length, 5, 0.5, seed, link=0.35), after)
    people, steps = np.divmod(np.arange(subjects * length), length)
    table = pd.DataFrame(values.reshape(-1, 5), columns=[*"abcde"])
    return table.assign(t=steps, id=people, flag=after[steps, 0])


@pytest.mark.parametrize(
    "change",
    [
        lambda x, after: x + 5 * after,
        lambda x, after: x + 20 * after,
        lambda x, after: x + np.arange(10, 30)[:, None, None] * after,
        lambda x, after: (x + 20) * np.where(after, 0.5, 1),
    ],
    ids=["jump", "vast jump", "own heights", "halved"],
)
def test_a_study_with_a_flag_for_before_and_after(change):
    false = 0
    for seed in range(4):
        result = cp.discover(study_of(change, seed), time="t", subject="id", tau_max=2)
        links = {link for link in links_of(result) if "flag" not in link}
        assert links >= TRUE and len(links_of(result) - links) >= 4
        assert "jump" not in str(result.adjustments)
        false += len(links - TRUE)
    assert false <= 3


def test_short_subjects_who_change_at_once_are_all_converted():
    def fifth(x, after):
        return (x + 20) * np.where(after, 0.2, 1)

    tables = (study_of(fifth, seed, 40, 24).drop(columns="flag") for seed in range(8))
    assert sum(len(found(table, subject="id") ^ TRUE) for table in tables) <= 4


def test_subjects_around_zero_whose_noise_differs_share_one_season():
    def noisy(x, _):
        return x * np.geomspace(0.3, 4, 20)[:, None, None] + SEASON[:60] / 2

    result = cp.discover(study_of(noisy, 0).drop(columns="flag"), time="t", subject="id")
    assert "one scale" not in str(result.adjustments)


def test_a_change_among_masked_rows_which_serve_as_the_past():
    table = table_of(lambda x: (x + 20) * np.where(LATE, 1000, 1))
    assert found(table, mask=abs(TIME[:, 0] - 150) < 15, alpha=0.001) == TRUE
