import re
import unicodedata
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import rdata

import pycausal_port as cp
from pycausal_port.io import chunks
from pycausal_port.io.indexes import index_of

pytestmark = pytest.mark.filterwarnings("ignore:.*data.csv")
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "âge": RNG.normal(0, 2, 30).round(2),
        "mass, g": RNG.normal(5000, 900, 30).round(1),
        "visits": RNG.poisson(3, 30),
        "arm": ["None", "café", "None"] * 10,
    }
)
CSV = TABLE.to_csv(index=False)
HEADER, *ROWS = CSV.splitlines()


def read(tmp_path, text, **options):
    (tmp_path / "data.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return cp.read_table(tmp_path / "data.csv", **options)


def assert_same(found, expected=TABLE):
    assert list(found.columns) == list(expected.columns)
    assert found.to_numpy().tolist() == expected.to_numpy().tolist()


def with_cell(column, value, table=TABLE):
    table = table.astype(object)
    table.loc[4, column] = value
    return table.to_csv(index=False)


def grouped(mark, group):
    marks = str.maketrans({".": mark, ",": group})
    return TABLE.assign(
        **{c: TABLE[c].map("{:,}".format).str.translate(marks) for c in TABLE.columns[:2]}
    )


IN_KG = TABLE.assign(visits=[f"{i} kg" for i in range(30, 90, 2)])
ORDINARY = {
    "another letter case": with_cell("arm", "CAFÉ."),
    "negatives in brackets": re.sub(r"-([\d.]+)", r"(\1)", CSV),
    "a minus after the number": re.sub(r"-([\d.]+)", r"\1-", CSV),
    "a zero byte": with_cell("arm", "café\0"),
    "UTF-16": CSV.encode("utf-16"),
    "clean": CSV,
    "byte order mark and Windows line ends": "\ufeff" + CSV.replace("\n", "\r\n"),
    "old Mac line ends": CSV.replace("\n", "\r"),
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "semicolons and decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "write.csv": TABLE.set_axis(range(1, 31)).to_csv(quoting=2),
    "write.csv2": TABLE.to_csv(sep=";", decimal=","),
    "write.table": TABLE.to_csv(sep=" ", quoting=2, index_label=False),
    "title": "Trial of 2020\n\n" + CSV,
    "padded title and details": "Trial,,,\nExported,2020,,\n,,,\n" + CSV,
    "comments as wide as the table": "# Logger, v1, 2020, site\n## a, b, c, d\n" + CSV,
    "NumPy's header": "# " + TABLE.to_csv(index=False, sep=" "),
    "figures in the margin": "\n".join(
        [HEADER + ",,,", ROWS[0] + ",,mean,0.3", *(row + ",,," for row in ROWS[1:])]
    ),
    "separator line": "sep=;\n" + TABLE.to_csv(index=False, sep=";"),
    "empty rows": "\n".join([HEADER, "", *ROWS[:5], ",,,", "  ", *ROWS[5:], ",,,", ""]),
    "trailing separators": CSV.replace("\n", ",\n"),
    "trailing separators below the header": "\n".join([HEADER, *(row + "," for row in ROWS)]),
    "stray spaces": with_cell("arm", " café ").replace("visits", " visits "),
    "separate accents": with_cell("arm", unicodedata.normalize("NFD", "café")),
    "typographic minus": CSV.replace("-", "\N{MINUS SIGN}"),
    "thousands commas": grouped(".", ",").to_csv(index=False),
    "thousands points": grouped(",", ".").to_csv(index=False, sep=";"),
    "thousands spaces": grouped(",", "\xa0").to_csv(index=False, sep=";"),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_file_gives_the_clean_table(name, tmp_path):
    assert_same(read(tmp_path, ORDINARY[name]))


AMBIGUOUS = {
    "column 'visits', row 6: 'about 3' is not a number": with_cell("visits", "about 3"),
    "row 3: 'aa' looks like another spelling": "gene,n\nAa,1\naa,2\nAa,5\n",
    "row 6: '1,5' does not have '.'": with_cell("âge", "1,5"),
    "may be 1234 or 1.234": 'a,b\n"1,234",1\n"2,500",4\n',
    "may be 2.5 or 2500": "a;b\n2.500;1\n1.234;4\n",
    "row 1 looks like data": "\n".join(ROWS),
    "row 7 has more cells": "\n".join([HEADER, *ROWS[:5], ROWS[5] + ",x", *ROWS[6:]]),
    "'arm' is repeated": CSV.replace("visits", "arm"),
    "row 3: '.0.26.' is not a number": CSV.replace("-0.26", "(0.26)"),
    "may be 2487 or 2.487": "a;b\n935;1\n2,487;4\n",
    "may be 2.487 or 2487": "a\tb\n935\t1\n2.487\t4\n",
    "row 3 opens a quote": CSV.replace("café", '"tall', 2),
    "row 6 opens a quote": with_cell("arm", "tall").replace("tall", '"tall'),
    "'2 lb' is not a number, or not in the one unit": with_cell("visits", "2 lb", IN_KG),
    "row 2: '<0.1' is not": "a,b\n<0.1,<2\n" + "0.5,3\n0.7,4\n" * 5,
    "row 12: '> 9' is not": "a,b\n" + "0.5,3\n0.7,4\n" * 5 + "> 9,\n",
    "same unit": with_cell("visits", "3%"),
    "no rows": HEADER,
    "is empty": "",
    "utf-16-le": TABLE[["visits"]].to_csv().encode("utf-16-le"),
}


@pytest.mark.parametrize("cause", AMBIGUOUS)
def test_an_ambiguous_file_gets_its_cause(cause, tmp_path):
    with pytest.raises(cp.InputError, match=cause):
        read(tmp_path, AMBIGUOUS[cause])


def test_options_settle_what_is_ambiguous(tmp_path):
    assert_same(read(tmp_path, "\n".join([HEADER, "years,g,n,", *ROWS]), skip_rows=2))
    assert_same(read(tmp_path, CSV.encode("cp1252"), encoding="cp1252"))
    assert read(tmp_path, "\n".join(ROWS), header=False).shape == TABLE.shape
    assert read(tmp_path, "a;b\n2.500;1\n1.234;4\n", decimal=",")["a"].tolist() == [2500, 1234]
    assert read(tmp_path, with_cell("arm", "Café"), categories="arm")["arm"].nunique() == 3
    assert read(tmp_path, with_cell("visits", "about 3"), exclude="visits").shape == (30, 3)
    assert list(read(tmp_path, CSV, columns=["arm", "âge"])) == ["arm", "âge"]


@pytest.mark.parametrize("code", ["NA", "", "n/a", "#DIV/0!", ".", "-999", "refused"])
def test_missing_values(code, tmp_path):
    visits = read(tmp_path, with_cell("visits", code), na=[-999, "refused"])["visits"]
    assert visits.dtype == float
    assert np.flatnonzero(visits.isna()).tolist() == [4]


def test_a_long_file_may_change_its_types_far_down(tmp_path):
    table = read(tmp_path, "a;b;c\n" + "1;TRUE;2\n" * 70_000 + "2,5;NA;1.234,5\n")
    assert table["a"].tolist() == [1] * 70_000 + [2.5]
    assert table["b"].sum() == table["b"].count() == 70_000
    assert table["c"].tolist() == [2] * 70_000 + [1234.5]


@pytest.fixture
def small_chunks(monkeypatch):
    """Each few rows then go to a thread, as each few megabytes do otherwise."""
    monkeypatch.setattr(chunks, "_MOST_BYTES", 1)
    monkeypatch.setattr(chunks, "_LEAST_ROWS", 4)


@pytest.mark.parametrize("name", ORDINARY)
def test_chunks_give_the_same_table(name, tmp_path, small_chunks):
    assert_same(read(tmp_path, ORDINARY[name]))


@pytest.mark.parametrize("row", range(100, 106))
@pytest.mark.parametrize(
    ("line", "outcome"),
    [
        ('1,2,3,"two\nlines"', "two lines"),
        ('1,2,3, "a, b"', "a, b"),
        ("1,2,3,x,,,", "more cells"),
        ("1,2,3,x,y", "more cells"),
        ('1,2,3,"x\n4,5,6,"y', "opens a quote"),
        ('1,2,3,"x', "opens a quote"),
    ],
)
def test_it_does_not_matter_where_a_chunk_ends(row, line, outcome, tmp_path, small_chunks):
    rows = ROWS * 5
    text = "\n".join(["a,b,c,d", *rows[:row], line, *rows[row:]])
    if outcome in ("more cells", "opens a quote"):
        with pytest.raises(cp.InputError, match=f"row {row + 2} (has )?{outcome}"):
            read(tmp_path, text)
    else:
        arms = TABLE["arm"].tolist() * 5
        assert read(tmp_path, text)["d"].tolist() == [*arms[:row], outcome, *arms[row:]]


@pytest.mark.parametrize(
    "names", [["p8", "p9", "p10"], ["p9", "p10", "p9"], ["a", None, "b"], [3, 5, 5], [3, 5, 8]]
)
def test_the_index_is_that_of_pandas(names):
    table = pd.DataFrame({"who": names, "day": ["b", "a", "b"]})
    found, expected = index_of(table), table.set_index(["who", "day"]).index
    assert found.equals(expected) and all(level.is_unique for level in found.levels)


def test_signs_in_the_names_do_not_hide_the_separator(tmp_path):
    names = ["<b>a</b>", '$x & "q"', "mass (kg)", "id='1'"]
    table = pd.DataFrame(RNG.normal(size=(50, 4)).round(3), columns=names)
    assert_same(read(tmp_path, table.to_csv(index=False)), table)


def test_booleans_and_percentages(tmp_path):
    table = read(tmp_path, "a,b,c\nTRUE,TRUE,5%\nFALSE,NA,12.5%\nTRUE,FALSE,1%\n")
    assert [dtype.kind for dtype in table.dtypes] == ["b", "b", "f"]
    assert table["c"].tolist() == [0.05, 0.125, 0.01]


def test_numbers_can_be_names_and_text_needs_no_numbers(tmp_path):
    assert list(read(tmp_path, "1,2,3\n0.5,0.1,4\n0.2,0.7,1\n")) == ["1", "2", "3"]
    assert list(read(tmp_path, "smokes,ill\nyes,no\nno,no\n")) == ["smokes", "ill"]
    assert list(read(tmp_path, "a,,c\n1,5,3\n4,2,6\n")) == ["a", "column 2", "c"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("X", range(1, 31)),
        ("Proband", range(1001, 1031)),
        ("nr", RNG.permutation(30) + 101),
        ("nr", np.sort(RNG.choice(40, 30, replace=False))),
        ("patient_id", np.repeat([17, 230, 4100], 10)),
        ("who", [f"P{i}" for i in range(30)]),
        ("day", pd.date_range("2020-01-01", periods=15).repeat(2).strftime("%d %b %Y")),
        ("day", pd.date_range("2020-01-01", periods=30)),
        ("sent", pd.date_range("2021-03-05", periods=30, freq="9D").strftime("%Y%m%d")),
    ],
)
def test_identifiers_are_no_variables_unless_asked_for(name, values, tmp_path):
    text = TABLE.assign(**{name: values})[[name, *TABLE]].to_csv(index=False)
    with pytest.warns(UserWarning, match=f"'{name}' holds .* index"):
        assert_same(read(tmp_path, text))
    assert list(read(tmp_path, text, columns=[name, "arm"])) == [name, "arm"]
    assert list(read(tmp_path, text, keep=name)) == [name, *TABLE]


@pytest.mark.filterwarnings("ignore:.*never repeat")
def test_a_column_that_may_be_a_measurement_stays(tmp_path):
    table = TABLE.assign(
        subject=["bio", "art", "art"] * 10,
        case=RNG.integers(0, 900, 30),
        wave=["2010-11", "2011-12"] * 15,
        rank=RNG.permutation(30) + 1,
        dose=range(30),
        party_id=RNG.integers(1, 8, 30),
        probe=[f"Marker {i % 14 + 1}" for i in range(30)],
        income=RNG.integers(19_000_000, 21_000_000, 30),
    )
    assert_same(read(tmp_path, table.to_csv(index=False)), table)


def test_the_title_of_a_narrow_table_is_left_out_and_named(tmp_path):
    rows = "1,2\n0.5,7\n0.1,4\n"
    with pytest.warns(UserWarning, match="left out row 1: above the table"):
        assert [*read(tmp_path, "Trial,Oslo\n\na,b\n" + rows)] == ["a", "b"]
    for header in "a,b\n\n", "# a,b\n":
        assert read(tmp_path, header + rows).shape == (3, 2)


def test_stata_has_several_missing_values(tmp_path):
    assert read(tmp_path, with_cell("visits", ".b"))["visits"].count() == 29


def test_units_remarks_and_comments(tmp_path):
    assert read(tmp_path, IN_KG.to_csv(index=False))["visits"].tolist() == [*range(30, 90, 2)]
    remark = "\n".join([HEADER, ROWS[0] + ",check", *(row + "," for row in ROWS[1:])])
    assert_same(read(tmp_path, remark).iloc[:, :4])
    comment = "good, cheap, quick, small\nand nice"
    assert read(tmp_path, with_cell("arm", comment)).shape == TABLE.shape


def test_the_encoding_is_found_far_down_and_named(tmp_path):
    with pytest.warns(UserWarning, match="read as cp1252"):
        table = read(tmp_path, ("a,b\n" + "1,x\n2,y\n" * 50_000 + "3,é\n").encode("cp1252"))
    assert table["b"].iloc[-1] == "é"
    long = "a,b\n" + "1,word\n2,other\n" * 100_000 + "3,é\n"
    assert read(tmp_path, long.encode("cp1252"))["b"].iloc[-1] == "é"


def test_first_words_that_are_the_same_in_two_encodings_are_western(tmp_path):
    text = "a,b\n1,élevé\n" + "1,faible\n2,moyen\n" * 5000 + "3,très\n"
    assert read(tmp_path, text.encode("cp1252"))["b"].iloc[-1] == "très"


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", "возраст пол жен"),
        ("cp1250", "wiek płeć mężczyzna"),
        ("cp1250", "věk pohlaví žena"),
        ("cp1253", "ηλικία φύλο γυναίκα"),
        ("shift-jis", "年齢 性別 女性"),
        ("gbk", "年龄 性别 女"),
        ("cp949", "나이 성별 여자"),
        ("mac-roman", "Größe Übung täglich"),
        *[("cp1252", f"{word} b c") for word in ("età", "não", "año", "m³", "°C", "Zoë", "€")],
        ("cp1252", "µg/m³ °C è"),
    ],
)
def test_short_files_in_the_usual_encodings(encoding, words, tmp_path):
    number, kind, word = words.split()
    table = pd.DataFrame({number: TABLE["âge"], kind: [word, "x"] * 15})
    assert_same(read(tmp_path, table.to_csv(index=False).encode(encoding)), table)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Lebensjahre", range(18, 48)),
        ("Lebensjahre", RNG.permutation(30) + 18),
        ("season", range(2001, 2031)),
        ("dose_mg", range(1, 31)),
        ("Age", range(30)),
    ],
)
def test_a_first_column_of_ages_stays(name, values, tmp_path):
    table = TABLE.assign(**{name: values})[[name, *TABLE]]
    with pytest.warns(UserWarning, match="`exclude` can leave it out"):
        assert_same(read(tmp_path, table.to_csv(index=False)), table)


def clock(seconds):
    return [f"{one // 3600}:{one // 60 % 60:02}:{one % 60:02}" for one in seconds]


@pytest.mark.filterwarnings("ignore:.*data.xlsx")
def test_durations_are_seconds(tmp_path):
    seconds = np.sort(RNG.integers(3000, 100_000, 30))
    table = TABLE.assign(time=clock(seconds))
    assert_same(read(tmp_path, table.to_csv(index=False)), TABLE.assign(time=seconds))
    assert read(tmp_path, with_cell("time", "59:10.5", table))["time"][4] == 3550.5
    assert read(tmp_path, with_cell("time", "0:00", table), na="0:00")["time"].count() == 29
    with pytest.raises(cp.InputError, match="row 6: 'DNF' is not a number"):
        read(tmp_path, with_cell("time", "DNF", table))
    book = openpyxl.Workbook()
    for row in [["time"], *([timedelta(seconds=int(one))] for one in seconds)]:
        book.active.append(row)
    book.save(tmp_path / "data.xlsx")
    assert cp.read_table(tmp_path / "data.xlsx")["time"].tolist() == seconds.tolist()


def test_bedtimes_count_on_past_midnight(tmp_path):
    minutes = np.random.default_rng(0).permutation(30) * 7 + 22 * 60 + 1
    short = [f"{one // 60 % 24:02}:{one % 60:02}" for one in minutes]
    for cells, numbers in (short, minutes), (clock(minutes * 60 % 86_400), minutes * 60):
        with pytest.warns(UserWarning, match="past midnight"):
            assert read(tmp_path, TABLE.assign(bed=cells).to_csv(index=False))["bed"].tolist() == [
                *numbers
            ]
    laps = [f"{one // 60}:{one % 60:02}" for one in minutes[1:] - 22 * 60] + ["23:40"]
    assert read(tmp_path, TABLE.assign(lap=laps).to_csv(index=False))["lap"].max() == 1420


def test_hours_and_minutes_among_times_with_seconds(tmp_path):
    seconds = np.random.default_rng(0).permutation(30) * 620 + 6 * 3600
    cells = [cell.removesuffix(":00") for cell in clock(seconds)]
    found = read(tmp_path, TABLE.assign(sleep=cells).to_csv(index=False))
    assert found["sleep"].tolist() == seconds.tolist()


def test_a_missing_word_among_a_workbooks_numbers(tmp_path):
    table = TABLE.astype(object).mask(TABLE["âge"][4] == TABLE, "n/a")
    table.to_excel(tmp_path / "data.xlsx", index=False)
    assert cp.read_table(tmp_path / "data.xlsx")["âge"].count() == 29


def test_the_scores_of_games_are_no_durations(tmp_path):
    rng = np.random.default_rng(0)
    goals, seconds = rng.integers(18, 39, (120, 2)), rng.integers(18 * 60, 39 * 60, 120)
    table = pd.DataFrame(
        {
            "score": [f"{home}:{away}" for home, away in goals],
            "run": [f"{one // 60}:{one % 60:02}" for one in seconds],
            "sprint": [f"1:{one / 100:.2f}" for one in rng.integers(4300, 5500, 120)],
        }
    )
    found = read(tmp_path, table.to_csv(index=False), keep="score")
    assert found["score"].tolist() == table["score"].tolist()
    assert found["run"].tolist() == seconds.tolist()
    assert found["sprint"].between(103, 115).all()


def test_rounded_durations_are_no_scores_and_a_few_scores_get_advice(tmp_path):
    rng = np.random.default_rng(0)
    minutes = rng.permutation([60 * hour + part for hour in range(20) for part in (15, 30, 45)])
    worked = pd.DataFrame({"worked": [f"{one // 60}:{one % 60}" for one in minutes], "x": 0.5})
    assert read(tmp_path, worked.to_csv(index=False))["worked"].tolist() == minutes.tolist()
    games = TABLE.assign(score=[f"{home}:{away}" for home, away in rng.integers(18, 39, (30, 2))])
    with pytest.warns(UserWarning, match="if they are scores, list it under `categories`"):
        read(tmp_path, games.to_csv(index=False))


def test_a_clock_is_no_duration(tmp_path):
    logged = TABLE.assign(at=clock(range(0, 1800, 60)))
    days = pd.date_range("2020-01-01", periods=15).repeat(2)
    prompted = TABLE.assign(day=days, time=clock(RNG.integers(0, 80_000, 30)))
    for table in logged, prompted:
        assert_same(read(tmp_path, table.to_csv(index=False)))


def test_an_empty_column_is_left_out(tmp_path):
    assert [*read(tmp_path, "a,b,c\n1.5,,2\n0.5,,7\n")] == ["a", "c"]


def test_distinct_measurements_are_variables(tmp_path):
    table = TABLE.assign(lipid=np.sort(RNG.choice(10**5, 30, replace=False)))
    assert_same(read(tmp_path, table.to_csv(index=False)), table)


def test_workbooks(tmp_path):
    path = tmp_path / "data.XLSX"
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        pd.DataFrame({"Notes": ["see the next sheet"]}).to_excel(book, sheet_name="notes")
        grouped(",", ".").to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
        book.sheets["data"]["A1"] = "Trial of 2020"
    with pytest.warns(UserWarning, match="the sheet 'data' is read"):
        assert_same(cp.read_table(path))
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        TABLE.iloc[::-1].to_excel(book, sheet_name="first", index=False)
        TABLE.to_excel(book, sheet_name="second", index=False)
    with pytest.raises(cp.InputError, match="'first', 'second' all hold tables"):
        cp.read_table(path)
    assert_same(cp.read_table(path, sheet="second"))


@pytest.mark.parametrize("form", ["sav", "dta"])
def test_value_labels_become_categories_only_if_every_value_has_one(form, tmp_path):
    table = pd.DataFrame({"arm": [1, 2, 2, 1], "age": [30, 41, 99, 25]})
    labels = {"arm": {1: "placebo", 2: "drug"}, "age": {99: "refused"}}
    getattr(pyreadstat, f"write_{form}")(
        table, path := tmp_path / f"d.{form}", variable_value_labels=labels
    )
    with pytest.warns(UserWarning, match="99.* = refused"):
        found = cp.read_table(path)
    assert found["arm"].tolist() == ["placebo", "drug", "drug", "placebo"]
    assert found["age"].tolist() == [30, 41, 99, 25]
    assert_same(cp.read_table(path, value_labels=False), table)


@pytest.mark.parametrize("na", ["99", 99, "refused"])
def test_a_labelled_code_can_be_missing(na, tmp_path):
    labels = {"mood": {1: "low", 2: "high", 99: "refused"}}
    table = pd.DataFrame({"mood": [1, 2, 99, 1], "age": [30, 41, 50, 25]})
    pyreadstat.write_sav(table, path := tmp_path / "d.sav", variable_value_labels=labels)
    assert cp.read_table(path, na=na)["mood"].cat.codes.tolist() == [0, 1, -1, 0]


def test_parquet_and_r_files(tmp_path):
    TABLE.to_parquet(tmp_path / "d.parquet")
    rdata.write_rds(tmp_path / "d.rds", table := TABLE.astype({"arm": object}))
    rdata.write_rda(tmp_path / "d.RData", {"trial": table, "n": 3})
    for name in ("d.parquet", "d.rds", "d.RData"):
        assert_same(cp.read_table(tmp_path / name))


@pytest.mark.parametrize("form", ["xlsx", "sav", "dta", "parquet", "rds", "docx"])
def test_a_file_of_another_kind_is_refused(form, tmp_path):
    (tmp_path / f"d.{form}").write_text(CSV, encoding="utf-8")
    with pytest.raises(cp.InputError, match=rf"d\.{form}"):
        cp.read_table(tmp_path / f"d.{form}")


def test_a_file_past_the_limit_is_refused(tmp_path):
    with pytest.raises(cp.InputError, match="max_gb"):
        read(tmp_path, CSV, max_gb=1e-7)


def test_truth_in_words_and_in_digits_is_one_column(tmp_path):
    found = read(tmp_path, TABLE.assign(ill=["TRUE", "0", "false", "1", "1"] * 6).to_csv())
    assert found["ill"].tolist() == [True, False, False, True, True] * 6


def test_a_stray_quote_over_old_macs_line_ends_is_refused_in_a_long_file(tmp_path):
    rows = "".join(f"{i % 97}.5,{i % 89},red\n" for i in range(100_000))
    with pytest.raises(cp.InputError, match="row 100002 opens a quote"):
        read(tmp_path, f'x,y,hue\n{rows}1,2,"red\r1,2,red\r1,2,red"\n{rows}')
