import bz2
import gzip
import lzma
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import rdata
import xlwt

import pycausal_port as cp

pytestmark = pytest.mark.filterwarnings("ignore:.*is read")
R_FILES = Path(__file__).with_name("r_files")
WORDS = ["Größe", "très bien", "a,b", "x;y", 'the "best"', "None", "O'Neil", "año", "low"]


def random_table(rng):
    rows = rng.integers(12, 90)
    kinds = [
        lambda: (rng.normal(size=rows) * 10.0 ** rng.integers(-1, 5)).round(rng.choice([1, 2, 4])),
        lambda: rng.integers(-3, 6, rows),
        lambda: rng.choice(rng.choice(WORDS, 3, replace=False), rows).astype(object),
    ]
    count = rng.integers(1, 6)
    others = pd.DataFrame({f"v{i}": kinds[rng.integers(3)]() for i in range(count)})
    others = others.mask(rng.random(others.shape) < rng.choice([0, 0.1]))
    return others.assign(last=rng.normal(size=rows).round(2))


def as_text(table, path, rng):
    separator, decimal = ["\t.", "\t,", ",.", ";,", ";.", "|.", " ."][rng.integers(7)]
    text = table.to_csv(
        sep=separator,
        decimal=decimal,
        index=False,
        na_rep="NA" if separator == " " else rng.choice(["", "NA"]),
        quoting=int(rng.choice([0, 1])),
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
    )
    content = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("folder/d.csv", content)
            archive.writestr("__MACOSX/folder/._d.csv", b"\0")
    else:
        module = {".gz": gzip, ".bz2": bz2, ".xz": lzma}.get(path.suffix)
        path.write_bytes(module.compress(content) if module else content)


def as_old_workbook(table, path, rng):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for i, row in enumerate([[*table], *table.astype(object).to_numpy().tolist()]):
        for j, cell in enumerate(row):
            sheet.write(i, j, None if pd.isna(cell) else cell)
    book.save(path)


def with_factors(table):
    text = table.select_dtypes(exclude="number").astype(object)
    return table.assign(**{name: pd.Categorical(column) for name, column in text.items()})


def by_pyreadstat(name):
    return lambda table, path, rng: getattr(pyreadstat, name)(table, path)


WRITERS = {
    **dict.fromkeys(["csv", "txt", "csv.gz", "tsv.bz2", "csv.xz", "zip"], as_text),
    "xlsx": lambda table, path, rng: table.to_excel(path, index=False),
    "ods": lambda table, path, rng: table.to_excel(path, index=False, engine="odf"),
    "xls": as_old_workbook,
    "sav": by_pyreadstat("write_sav"),
    "dta": by_pyreadstat("write_dta"),
    "xpt": by_pyreadstat("write_xport"),
    "parquet": lambda table, path, rng: table.convert_dtypes(dtype_backend="pyarrow").to_parquet(
        path
    ),
    "rds": lambda table, path, rng: rdata.write_rds(path, with_factors(table)),
}


@pytest.mark.parametrize("form", WRITERS)
def test_random_tables_come_back(form, tmp_path):
    for seed in range(60 if form == "csv" else 4):
        rng = np.random.default_rng([seed, *form.encode()])
        WRITERS[form](table := random_table(rng), path := tmp_path / f"d.{form}", rng)
        found = cp.read_table(path)
        cells = (one.astype(object).where(one.notna(), None) for one in (found, table))
        pd.testing.assert_frame_equal(*cells, check_column_type=False, obj=f"seed {seed}")
    cp.discover(found)


@pytest.mark.parametrize("form", ["xlsx", "ods"])
def test_merged_cells_hold_for_each_of_their_rows(form, tmp_path):
    targets = pd.MultiIndex.from_product([["none", "x", "y"], [5.5, 2.5, 7.5]], names=["hit", "x"])
    table = pd.DataFrame({"y": np.arange(9) % 4}, targets)
    table.to_excel(
        path := tmp_path / f"d.{form}", merge_cells=True, engine={"ods": "odf"}.get(form)
    )
    assert cp.read_table(path)["hit"].tolist() == targets.get_level_values(0).tolist()


def test_a_hidden_sheet_is_not_read(tmp_path):
    book = openpyxl.Workbook()
    old, new = book.active, book.create_sheet("clean")
    for row in [["a", "b"], *[[1.5, 2], [2.5, 1]] * 50]:
        old.append(row)
    for row in [["x", "y"], [0.5, 3], [1.5, 4]]:
        new.append(row)
    old.sheet_state, book.active = "hidden", new
    book.save(path := tmp_path / "d.xlsx")
    with pytest.warns(UserWarning, match="the sheet 'clean' is read"):
        assert [*cp.read_table(path)] == ["x", "y"]
    assert [*cp.read_table(path, sheet="Sheet")] == ["a", "b"]


def test_the_columns_of_r_packages():
    """r_files/columns.R wrote these files."""
    with pytest.warns(UserWarning) as caught:
        table = cp.read_table(R_FILES / "columns.RData")
    assert table["big"].tolist()[1:] == [2**40 + i for i in (2, 2, 3, 3, 3)]
    assert table["big"].isna().tolist() == [True] + [False] * 5
    assert table["mood"].cat.categories.tolist() == ["low", "high"] and table["mood"].count() == 5
    assert table.index[1] == pd.Timestamp("2020-03-01 02:30")
    assert "'nested' holds a list" in str(caught[0].message)
    with pytest.raises(cp.InputError, match=r"compiled R code .* a glm"):
        cp.read_table(R_FILES / "with_glm.RData")


def test_numbers_of_any_storage_are_numbers():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)).cumsum(axis=1))
    expected = cp.discover(table).graph
    assert len(expected.edges) == 2
    for other in table.astype(object), table.convert_dtypes(dtype_backend="pyarrow"):
        assert cp.discover(other).graph == cp.discover(other, "pc").graph == expected


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize("name", ["d.csv.gz", "d.rds"])
def test_compressed_input_is_held_to_the_limit_as_it_unpacks(name, tmp_path):
    (path := tmp_path / name).write_bytes(gzip.compress(b"1,2\n" * 2**22) * 256)  # 4 GB
    program = (
        "import resource, sys, psutil, pycausal_port as cp, pycausal_port.io.r_files\n"
        "read, cap = cp.read_table, psutil.Process().memory_info().vms + 2**26\n"
        "resource.setrlimit(resource.RLIMIT_AS, (cap, cap))\n"
        "read(sys.argv[1], max_gb=0.1)"
    )
    ended = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True)
    assert "more than the limit of 0.1 GB" in ended.stderr


def test_a_workbook_is_held_to_the_limit_when_unpacked(tmp_path):
    pd.DataFrame(np.ones((1000, 5))).to_excel(path := tmp_path / "d.xlsx")
    with pytest.raises(cp.InputError, match="more than the limit"):
        cp.read_table(path, max_gb=2 * path.stat().st_size / 1e9)


def test_one_of_several_packed_files_is_not_picked(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "d.zip", "w") as archive:
        for name in "a.csv", "b.csv":
            archive.writestr(name, "x,y\n1.5,2\n0.5,7\n")
    with pytest.raises(cp.InputError, match="unpack the one to read"):
        cp.read_table(path)


def test_spss_keeps_its_order_and_rows_can_be_skipped(tmp_path):
    labels, path = {"mood": {1: "low", 2: "high"}}, tmp_path / "d.sav"
    table = pd.DataFrame({"mood": [1, 2, 2, 1]})
    pyreadstat.write_sav(
        table, path, variable_value_labels=labels, variable_measure={"mood": "ordinal"}
    )
    mood = cp.read_table(path, skip_rows=2)["mood"]
    assert mood.cat.ordered and mood.tolist() == ["low", "high", "low"]
