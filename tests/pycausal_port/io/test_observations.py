import warnings

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp

RNG = np.random.default_rng(1)
MEASURED = pd.DataFrame(RNG.normal(10, 2, (40, 3)).round(2), columns=[*"xyz"])
ITEMS = pd.DataFrame(RNG.integers(1, 6, (40, 4)), columns=[*"abcd"])
WORDS = ITEMS.replace(dict(enumerate(["no", "hardly", "maybe", "mostly", "yes"], 1)))


def read(tmp_path, text, **options):
    (path := tmp_path / "data.csv").write_text(text, encoding="utf-8", newline="")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        table = cp.read_table(path, **options)
    return table.reset_index(drop=True), " ".join(str(one.message) for one in caught)


def closing(table, statistics):
    return table.agg(statistics).round(2)


@pytest.mark.parametrize("table", [MEASURED, ITEMS], ids=["measured", "items"])
@pytest.mark.parametrize(
    "statistics", [["sum"], ["mean", "std"], ["min", "max", "median", "count"], ["count", "sem"]]
)
@pytest.mark.parametrize("labels", ["none", "under numbers", "under names"])
def test_closing_summaries_are_left_out_in_any_language(table, statistics, labels, tmp_path):
    below = closing(table, statistics).set_axis([f"合計{'!' * i}" for i in range(len(statistics))])
    rows = table.set_axis([f"p{i}" for i in range(40)]) if labels == "under names" else table
    is_labelled = labels != "none"
    gap = "" if labels == "under numbers" else "\n"
    text = rows.to_csv(index=is_labelled) + gap + below.to_csv(index=is_labelled, header=False)
    found, notes = read(tmp_path, text)
    assert found.to_numpy().tolist() == table.to_numpy().tolist()
    assert "summaries of the rows above" in notes


def test_a_bare_total_is_left_out_unless_all_rows_are_wanted(tmp_path):
    text = pd.concat([MEASURED, closing(MEASURED, ["sum"])]).to_csv(index=False)
    found, notes = read(tmp_path, text + "\nQuelle: eigene Daten,,\n")
    assert found.equals(MEASURED) and "row 42: summaries" in notes and "row 44: notes" in notes
    assert len(read(tmp_path, text, all_rows=True)[0]) == 41


@pytest.mark.parametrize(
    ("row", "parts"),
    [
        (2, [closing(MEASURED, ["sum"]), MEASURED]),
        (12, [MEASURED[:10], closing(MEASURED[:10], ["sum"]), MEASURED[10:]]),
        (37, [MEASURED[:35], closing(MEASURED[:35], ["sum"]), MEASURED[35:]]),
        (39, [MEASURED[:37], closing(MEASURED, ["sum"])]),
    ],
    ids=["above", "subtotal", "late subtotal", "out of date"],
)
def test_sums_elsewhere_are_an_error(row, parts, tmp_path):
    with pytest.raises(cp.InputError, match=f"row {row} .*skip_rows"):
        read(tmp_path, pd.concat(parts).to_csv(index=False))


@pytest.mark.parametrize("table", [ITEMS, WORDS], ids=["numbers", "words"])
def test_further_header_rows_are_left_out(table, tmp_path):
    header, *rows = table.to_csv(index=False).splitlines()
    more = ["Froh?,Traurig?,Ruhig?,Wach?", "QID1,QID2,QID3,QID4"]
    found, notes = read(tmp_path, "\n".join([header, *more, *rows[:9], header, *rows[9:]]))
    assert found.to_numpy().tolist() == table.to_numpy().tolist()
    assert "rows 2 to 3: descriptions" in notes and "the header again" in notes


def observations(rng):
    rows, count = rng.choice([6, 12, 30, 200]), rng.integers(1, 9)
    common = rng.normal(size=(rows, 1)) * rng.choice([0, 1, 3])
    latent = common + rng.normal(size=(rows, count))
    kinds = [
        lambda x: x.round(rng.integers(0, 4)),
        lambda x: (x + 3).round().clip(1, 5).astype(int),
        lambda x: 1 * (x > 1),
        lambda x: rng.poisson(np.exp(x.clip(max=5))),
        lambda x: np.exp(x).round(2),
        lambda x: np.where(x > 0, "yes", "no"),
    ]
    chosen = rng.integers(len(kinds), size=count if rng.random() < 0.5 else 1)
    table = pd.DataFrame(
        {f"v{i}": kinds[chosen[i % len(chosen)]](latent[:, i]) for i in range(count)}
    )
    table = table.sort_values("v0") if rng.random() < 0.3 else table
    return table.mask((rng.random(table.shape) < rng.choice([0, 0.2])) & (np.arange(count) > 0))


def test_no_observation_is_taken_for_anything_else(tmp_path):
    for seed in *range(150), 3465, 6253, 6433, 9288:
        table = observations(np.random.default_rng(seed))
        assert len(read(tmp_path, table.to_csv(index=False))[0]) == len(table), seed


def test_a_last_row_that_may_match_by_chance_stays(tmp_path):
    two = pd.concat([MEASURED, closing(MEASURED, ["max"])])[["x", "y"]]
    wide = MEASURED.join(MEASURED + 1, rsuffix="2")
    entered_twice = pd.concat([closing(wide, ["max"]), wide, closing(wide, ["max"])])
    for table in two, entered_twice:
        assert len(read(tmp_path, table.to_csv(index=False))[0]) == len(table)


def test_one_word_in_the_first_row_is_no_description(tmp_path):
    with pytest.raises(cp.InputError, match="row 2: 'refused'"):
        read(tmp_path, MEASURED.to_csv(index=False).replace("\n", "\nrefused,,\n", 1))
