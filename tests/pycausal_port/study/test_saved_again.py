"""A study's files after an editor, a spreadsheet or a broken copy."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import pycausal_port as cp
from pycausal_port.study.design import load_design

FINISHED = Path(__file__).with_name("released") / "shift" / "finished"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FINISHED, tmp_path / "study")


@pytest.mark.parametrize(
    "how",
    [
        {"sep": ";", "decimal": ",", "encoding": "cp1252", "lineterminator": "\r\n"},
        {"sep": "\t", "encoding": "utf-16"},
        {"quoting": 1, "encoding": "utf-8-sig"},
    ],
)
def test_tables_that_a_spreadsheet_saved_again_are_read(folder, how):
    for path in folder.glob("*.csv"):
        pd.read_csv(path).to_csv(path, index=False, **how)
    study, original = cp.read_study(folder), cp.read_study(FINISHED)
    pd.testing.assert_frame_equal(study.results, original.results)
    assert study.graph(3, "dr_ffl") == original.graph(3, "dr_ffl")


def test_columns_may_move_but_a_method_may_not_change(folder):
    table = pd.read_csv(path := folder / "results.csv")
    table.iloc[:, ::-1].assign(remark="ok").rename(columns=str.title).to_csv(path, index=False)
    assert cp.read_study(folder).summary().equals(cp.read_study(FINISHED).summary())
    table.replace({"method": {"pc": "PC"}}).to_csv(path, index=False)
    with pytest.raises(cp.InputError, match="no method 'PC'"):
        cp.read_study(folder)


@pytest.mark.parametrize("name", ["results.csv", "edges.csv"])
def test_a_table_cut_anywhere_is_refused_by_name(folder, name):
    whole = (folder / name).read_bytes().rstrip()
    line_ends = [i + 1 for i, byte in enumerate(whole) if byte == ord("\n")]
    for size in 0, 30, *line_ends[::6], line_ends[-1], *range(len(whole) - 30, len(whole)):
        (folder / name).write_bytes(whole[:size])
        with pytest.raises(cp.InputError, match=name):
            cp.read_study(folder).truth(0)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_design_is_read_as_editors_save_it(tmp_path, encoding, newline):
    lines = ["# Modèle", 'graph = [["âge", "b"]]', "rows = [50]"]
    (tmp_path / "d.toml").write_bytes(newline.join(lines).encode(encoding))
    design = load_design(tmp_path / "d.toml")
    assert design.graph.labels == ("âge", "b") and design.axes["rows"] == (50,)
