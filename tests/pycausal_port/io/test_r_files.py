"""Files that R wrote: see r_files/make.R."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp

FILES = Path(__file__).parent / "r_files"


@pytest.fixture(scope="module")
def session():
    return cp.read_r(FILES / "session.RData")


def test_a_data_frame_keeps_its_types_gaps_and_row_names():
    table = cp.read_r(FILES / "table.rds")
    assert table.loc["first"].tolist() == [1.5, 1, True, "é", "u", pd.Timestamp("2020-01-01"), -0.5]
    assert table.loc["second"].isna().tolist() == 5 * [True] + 2 * [False]
    assert table["level"].cat.categories.tolist() == ["v", "u"]


def test_vectors_and_lists():
    values = cp.read_r(FILES / "values.rds")
    assert (values["one"], values["twice"], values["empty"]) == (1, [1, 2], None)
    assert values["named"].to_dict() == {"p": 1, "q": 2}
    assert values["words"].tolist() == [["a", "c"], ["b", "d"]]


@pytest.mark.parametrize("method", ["pc", "fci"])
def test_a_saved_search_is_what_ours_finds(session, method):
    saved, ours = session[f"{method}_fit"], getattr(cp, method)(session["x"], alpha=0.01)
    assert saved.graph.edges and saved.graph == ours.graph
    assert (saved.n_edge_tests, saved.max_ord) == (ours.n_edge_tests, ours.max_ord)
    assert saved.sepsets["d", "a"] == ours.sepsets["a", "d"] == ("c",)
    pd.testing.assert_frame_equal(saved.p_max, ours.p_max)


def test_graphs_keep_their_directions_and_weights(session):
    assert session["amat"] == session["pc_fit"].graph
    assert session["amat"].parents("c") == ("a", "b")
    rng = cp.RRandom(1)
    rng.rnorm(400)
    np.testing.assert_allclose(session["dag"].weights, cp.random_dag(4, 0.7, rng=rng).weights)


def test_saved_icp_fits_are_what_ours_find(session):
    given = session["x"].drop(columns="c"), session["x"]["c"], session["batch"]
    plain, hidden = cp.icp(*given), cp.hidden_icp(*given, like_r=True)
    for saved, ours in (session["icp_fit"], plain), (session["hidden_fit"], hidden):
        assert saved.parents == ours.parents
        pd.testing.assert_frame_equal(saved.conf_int, ours.conf_int)
        pd.testing.assert_series_equal(saved.pvalues, ours.pvalues)
    assert session["icp_fit"].accepted_sets == plain.accepted_sets
    pd.testing.assert_series_equal(session["hidden_fit"].coefficients, hidden.coefficients)


def test_a_function_is_not_read(session):
    assert session["helper"] is None


@pytest.mark.parametrize("length", [0, 3, 40, 1000])
def test_a_file_that_is_cut_short_is_refused(tmp_path, length):
    path = tmp_path / "cut.RData"
    path.write_bytes((FILES / "session.RData").read_bytes()[:length])
    with pytest.raises(cp.InputError, match="damaged"):
        cp.read_r(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(cp.InputError, match=r"absent\.rds"):
        cp.read_r(tmp_path / "absent.rds")
