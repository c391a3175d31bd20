import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from r_reference import Case, Fixture, HarnessError, Labelled, load_fixture, save_fixture
from r_reference.cli.main import main
from r_reference.fixture import Answer
from r_reference.values import NA_REAL, Recorded, is_na, vector


def stored(value, folder, name="case"):
    fixture = Fixture(Case("wgtMatrix", {"g": value}, name=name), Answer({"value": 1}), {})
    return save_fixture(fixture, folder).path


def round_trip(value, folder):
    return load_fixture(stored(value, folder)).case.arguments["g"]


@given(
    arrays.arrays(
        st.sampled_from([np.float64, np.int32, np.bool_]),
        arrays.array_shapes(max_dims=2, min_side=0, max_side=30),
    )
)
def test_arrays_come_back_exactly(tmp_path_factory, array):
    back = vector(round_trip(array, tmp_path_factory.mktemp("store")))
    assert back.dtype.kind == array.dtype.kind
    np.testing.assert_array_equal(back, array)


@pytest.mark.parametrize("copies", [1, 100])
def test_na_stays_apart_from_nan(tmp_path, copies):
    back = round_trip(np.tile([NA_REAL, np.nan, -np.inf], copies), tmp_path)
    assert is_na(back[:3]).tolist() == [True, False, False]
    assert np.isnan(back[:3]).tolist() == [True, True, False]


def test_tables_and_labels_come_back(tmp_path):
    frame = pd.DataFrame(
        {'a "b"\n': [0.5, 1.0], "n": pd.array([1, None]), "f": pd.Categorical(["é", None])}
    )
    back = round_trip({"frame": frame, "named": Labelled(np.array([3]), [["x"]])}, tmp_path)
    pd.testing.assert_frame_equal(back["frame"], frame)
    assert (back["named"].values.tolist(), back["named"].names) == ([3], [["x"]])


def test_a_recorded_function_answers_only_what_it_was_asked(tmp_path):
    asked = Recorded([[1, 2, np.array([], int)], [np.array([0.1, 0.2]), 3]], [0.25, 0.75])
    back = round_trip(asked, tmp_path)
    assert back(1, 2, []) == 0.25
    assert back([0.1 + 1e-12, 0.2], 3) == 0.75
    with pytest.raises(LookupError, match="never asked"):
        back(2, 1, [])


def test_a_large_input_is_stored_once(tmp_path):
    for name in "ab":
        stored(np.linspace(0, 1, 1000), tmp_path, name)
    assert len(list((tmp_path / "arrays").iterdir())) == 1


def edit(change):
    def apply(path):
        document = json.loads(path.read_text())
        change(document)
        path.write_text(json.dumps(document))

    return apply


def array_file(path):
    return next((path.parents[1] / "arrays").iterdir())


DAMAGE = {
    "newer than this release": edit(lambda d: d.update(format=99)),
    "lacks 'answer'": edit(lambda d: d.pop("answer")),
    "differ in the fields": edit(lambda d: d["answer"].update(fields={})),
    "no spec for a function": edit(lambda d: d.update(function="system")),
    "belongs to pcalg": edit(lambda d: d.update(reference="base")),
    "not made of integers": edit(lambda d: d.update(random_state="abc")),
    "random state and next_draw": edit(lambda d: d.update(random_state=1)),
    "not the name of an array": edit(lambda d: d["arguments"].update(g={"$double": "../x.npy"})),
    "does not match its hash": lambda path: array_file(path).write_bytes(b"\x80\x04pickle"),
    "copy the folder arrays": lambda path: array_file(path).unlink(),
    "Expecting": lambda path: path.write_text(path.read_text()[:16]),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_damaged_fixture_is_refused_by_name(tmp_path, capsys, message):
    path = stored(np.linspace(0, 1, 1000), tmp_path)
    DAMAGE[message](path)
    with pytest.raises(HarnessError, match=message):
        load_fixture(path)
    assert main(["verify", str(tmp_path)]) == 2
    assert str(path) in capsys.readouterr().err


def test_an_interrupted_write_keeps_the_old_fixture(tmp_path, monkeypatch):
    path = stored(1.5, tmp_path)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(type(path), "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        stored(2.5, tmp_path)
    assert load_fixture(path).case.arguments["g"] == 1.5
    assert list(path.parent.iterdir()) == [path]
