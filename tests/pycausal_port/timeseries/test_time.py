"""Time is read from the data."""

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp

from .systems import X_DRIVES_Y, diary, driven

DATA = driven(120)
EXPECTED = cp.pcmci(DATA.to_numpy()).values
DAYS = pd.date_range("2021-02-20", periods=120)
MONTHS = pd.date_range("1995-01-01", periods=120, freq="MS")
SPRING, AUTUMN = (
    pd.date_range(start, periods=120, freq="h", tz=zone)
    for start, zone in [("2021-03-26", "Europe/Berlin"), ("2021-11-05", "America/New_York")]
)
JITTER = pd.to_timedelta(np.random.default_rng(0).uniform(0, 1, 120), "h")
SPELLINGS = {
    **{
        form: DAYS.strftime(form)
        for form in (
            *("%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%d.%m.%y", "%m/%d/%y", "%y-%m-%d"),
            *("%b %d, %Y", "%A, %d %B %Y", "%d-%b-%y", "%d%b%Y", "%Y/%m/%d", "%Y%m%d"),
            *("%Y年%m月%d日", "%a %b %d %H:%M:%S UTC %Y"),
        )
    },
    **{form: MONTHS.strftime(form) for form in ("%b %Y", "%b-%y", "%Y-%m", "%m/%Y", "%YM%m")},
    **{form: DAYS.strftime(form) for form in ("%y/%m/%d", "%y.%m.%d", "%d%m%Y")},
    **{form: DAYS.strftime(form) for form in ("%d-%b", "%b %d", "%d.%m.")},
    **{
        form: SPRING.strftime(form)
        for form in ("%Y-%m-%d %H", "%d.%m.%Y %H.%M", "%Y-%m-%d_%H-%M-%S", "%Y-%m-%d %I %p")
    },
    "year last, as numbers": DAYS.strftime("%d%m%Y").astype(int),
    "minutes and seconds": [f"{n // 60:02}:{n % 60:02}.0" for n in range(120)],
    "hours beyond a day": [f"{n}:00:00" for n in range(120)],
    "days and hours": pd.to_timedelta(np.arange(120), "h").astype(str),
    "days of the year": DAYS.strftime("%Y-%j"),
    "German months": MONTHS.strftime("1. %B %Y").str.replace("March", "März"),
    "first of the month": MONTHS.strftime("%d/%m/%Y"),
    "ends of months": MONTHS + pd.offsets.MonthEnd(),
    "dates as numbers": DAYS.strftime("%Y%m%d").astype(int),
    "months as numbers": MONTHS.strftime("%Y%m").astype(int),
    "decimal years": np.round(1995 + np.arange(120) / 12, 2),
    "years": np.arange(1900, 2020),
    "quarters": pd.period_range("1990", periods=120, freq="Q").strftime("Q%q %Y"),
    "periods": pd.period_range("1990", periods=120, freq="Q"),
    "weeks": pd.date_range("2019-06-03", periods=120, freq="7D").strftime("%G-W%V"),
    "working days": pd.bdate_range("2021-01-01", periods=120),
    "date objects": DAYS.date,
    "any time of day": DAYS + 23 * JITTER,
    "around midnight": DAYS + JITTER - pd.Timedelta("30min"),
    "zone": AUTUMN,
    "offsets": AUTUMN.astype(str),
    "clocks go forward": SPRING.strftime("%d.%m.%Y %H:%M"),
    "clocks go back": AUTUMN.strftime("%Y-%m-%d %I:%M %p"),
    "daily in a zone": DAYS.tz_localize("Europe/Berlin"),
    "times of day": pd.date_range("2021", periods=120, freq="5min").strftime("%H:%M"),
    "durations": DAYS - DAYS[0],
    "Unix seconds": 1_600_000_000 + 600 * np.arange(120),
    "numbered": [f"Day {number}" for number in range(120)],
}


@pytest.mark.parametrize("times", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_gives_the_even_steps_of_the_tidy_series(times):
    found = cp.pcmci(DATA.assign(when=times)[::-1], time="when")
    np.testing.assert_allclose(found.values, EXPECTED)


@pytest.mark.parametrize("form", ["%m/%d/%Y", "%b %d, %Y", "%d.%m.%Y", "%b %Y"])
def test_a_newest_first_export_is_read_without_an_option(form, front_door):
    table = DATA.assign(Datum=(MONTHS if form == "%b %Y" else DAYS).strftime(form))[::-1]
    assert front_door(table, "pcmci") == X_DRIVES_Y


def test_the_parts_of_a_date_are_one_time_and_the_weekday_is_no_series(front_door):
    table = DATA.assign(Year=DAYS.year, Month=DAYS.month, Day=DAYS.day, dow=DAYS.day_name())
    assert front_door(table[::-1], "pcmci") == X_DRIVES_Y


@pytest.mark.parametrize(
    "times",
    [
        {"Datum": DAYS.strftime("%Y%m%d").astype(int)},
        {"recorded": DAYS.strftime("%Y%m%d").astype(int)},
        {"Date": DAYS.strftime("%d-%b")},
        {"Time (s)": np.arange(120) / 10},
        {"Year": MONTHS.year, "Month": MONTHS.strftime("%b")},
        {"year": 1990 + np.arange(120) // 4, "quarter": ["Q1", "Q2", "Q3", "Q4"] * 30},
        {"Date": SPRING.strftime("%d/%m/%Y"), "Time": SPRING.strftime("%H.%M.%S")},
        {"date": SPRING.date, "hour": SPRING.hour},
        {"YEAR": DAYS.year, "MO": DAYS.month, "DY": DAYS.day},
    ],
    ids=" ".join,
)
def test_an_obvious_time_is_found(times, command):
    table = DATA.assign(**times)[::-1]
    assert "x -> y" in command(table, "--method pcmci")
    with pytest.warns(UserWarning, match="as the time"):
        np.testing.assert_allclose(cp.discover(table, method="pcmci").values, EXPECTED)


@pytest.mark.parametrize("form", ["%d.%m.%y", "%d-%b"])
def test_the_order_of_the_rows_tells_a_day_from_a_year_despite_gaps(form):
    kept = np.random.default_rng(0).random(120) < 0.8
    found = cp.pcmci(DATA[kept], time=DAYS[kept].strftime(form))
    np.testing.assert_allclose(found.values, cp.pcmci(DATA[kept], time=DAYS[kept]).values)


def test_a_year_that_may_be_in_front_is_asked_about():
    with pytest.raises(cp.InputError, match="or the year"):
        cp.pcmci(DATA.drop(index=9), time=DAYS.delete(9).strftime("%y/%m/%d"))


def test_a_shuffled_panel_has_its_subjects_and_times_found():
    table = diary(8).rename(columns={"participant": "country", "day": "year"})
    expected = cp.pcmci(table, time="year", subject="country").values
    with pytest.warns(UserWarning, match="took column"):
        found = cp.discover(table.sample(frac=1, random_state=0), method="pcmci")
    np.testing.assert_allclose(found.values, expected)


def test_several_columns_make_one_time(command):
    table = DATA.assign(on=SPRING.strftime("%d.%m.%Y"), at=SPRING.strftime("%H:%M"))[::-1]
    np.testing.assert_allclose(cp.pcmci(table, time=["on", "at"]).values, EXPECTED)
    assert "in steps of 1 hour" in command(table, "--time on,at")


def test_a_repeated_time_is_refused_or_becomes_a_gap(command):
    table = pd.concat([DATA.assign(date=DAYS), DATA.assign(date=DAYS, x=0.5)[50:51]])
    assert "--drop-repeats" in command(table, "--time date", 2)
    printed = command(table, "--time date --drop-repeats")
    assert "left out 2 rows" in printed and "which are gaps: 1" in printed


def test_an_index_is_the_time_unless_it_only_numbers_the_rows():
    for index in DAYS, DAYS.strftime("%d.%m.%Y"), pd.RangeIndex(120, name="step"):
        shuffled = DATA.set_axis(index).sample(frac=1, random_state=0)
        np.testing.assert_allclose(cp.pcmci(shuffled).values, EXPECTED)
    np.testing.assert_allclose(cp.pcmci(DATA.set_axis(range(120, 0, -1))).values, EXPECTED)


@pytest.mark.parametrize("method", [None, "pcmci"])
def test_days_without_a_row_are_gaps(method, front_door):
    table = driven(600, lag=2).assign(date=pd.date_range("2020", periods=600))
    table = table.sample(frac=0.8, random_state=0).sort_index()
    options = {"tau_max": 2, "alpha": 0.01}
    assert front_door(table, method, time="date", **options) == {("x", "y", 2)}
    assert ("x", "y", 1) in front_door(table[["x", "y"]], "pcmci", **options)


@pytest.mark.parametrize("seed", range(4))
def test_an_absent_row_is_an_empty_one(seed):
    kept = np.random.default_rng(seed).random(120) < 0.8
    kept[[0, 1]], kept[50:60] = True, False
    absent = cp.pcmci_plus(DATA[kept], 2, time=DAYS[kept])
    empty = cp.pcmci_plus(DATA[kept].reindex(DATA.index), 2, missing="testwise")
    np.testing.assert_allclose(absent.p_values, empty.p_values, rtol=1e-8)


def test_dates_that_could_be_swapped_name_the_option(command):
    dates = pd.DatetimeIndex([day for day in pd.date_range("2020", "2021") if day.day <= 12])
    table = DATA.assign(date=dates[:120].strftime("%d/%m/%Y"))
    assert "could be swapped" in (said := command(table, "--time date", 2))
    assert "--time-format" in said
    assert "x -> y at lag 1" in command(table, "--time date --time-format %d/%m/%Y")


def test_uneven_spacing_names_the_option(command):
    hours = np.random.default_rng(0).exponential(5, 120).cumsum()
    table = DATA.assign(date=DAYS[0] + pd.to_timedelta(hours, "h"))
    assert "has no one step; give --step" in command(table, "--method pcmci", 2)
    np.testing.assert_allclose(cp.pcmci(table[::-1], time="date", step="row").values, EXPECTED)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": "date"}, "no column 'date'"),
        ({"time": DAYS[:5]}, "one item for each row"),
        ({"time": DAYS[:60].repeat(2)}, "more than once.*`subject`"),
        ({"time": ["soon"] * 120}, "does not hold dates"),
        ({"time": DAYS, "step": "1 week"}, "`step`"),
        ({"time": DAYS, "step": "7D"}, "closer than '7D'"),
        ({"time": DAYS, "step": 1}, "`step` must be a duration"),
        ({"time": DAYS.astype(str), "time_format": "%d/%m"}, "is not written as"),
        ({"time": DAYS.astype(str).where(DAYS[70] != DAYS, "2021-02-31")}, "has '2021-02-31'"),
        ({"step": "1D"}, "need `time`"),
    ],
)
def test_bad_times_name_their_cause(options, message):
    with pytest.raises(cp.InputError, match=message):
        cp.pcmci(DATA, **options)


def test_a_measurement_that_is_named_like_a_time_stays_a_series():
    noise = np.random.default_rng(1).integers(1, 9, 120)
    assert cp.pcmci(DATA.assign(time=noise)).labels == ("x", "y", "time")
    assert cp.pcmci(DATA.assign(time=noise).set_axis(DAYS)).labels == ("x", "y", "time")


def test_the_time_is_found_beside_chosen_columns(command):
    table = DATA.assign(z=1.5, date=DAYS)[::-1]
    assert "x -> y at lag 1" in command(table, "--method pcmci --columns x,y")


def test_a_survey_with_dates_stays_a_survey(command):
    printed = command(DATA.assign(date=DAYS))
    assert "boss:" in printed and "give --time" in printed
    assert "--time" not in command(DATA.sample(frac=1, random_state=0).assign(date=DAYS))
    assert "pcmci_plus:" in command(DATA.assign(date=DAYS), "--time date")
    with pytest.raises(cp.InputError, match="pc makes no use of time"):
        cp.discover(DATA, "pc", time=DAYS)


def test_a_date_of_two_short_parts_is_asked_about():
    table = driven(100).assign(when=pd.date_range("2011", periods=100, freq="MS").strftime("%m/%y"))
    with pytest.raises(cp.InputError, match=r"'01/11' .* could be a month with its year.*%m/%y"):
        cp.discover(table, time="when")
    assert "x" in cp.discover(table, time="when", time_format="%m/%y").graph.parents("y")
