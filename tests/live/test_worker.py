"""R in its worker: values cross intact, and a stop, a hang or a crash costs one case."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest

from r_reference import Case, LiveReference, RFunction, specs
from r_reference.compare import EXACT
from r_reference.specs import BASE_R, Reference, Spec
from r_reference.store import find_fixtures, load_fixture
from r_reference.values import NA_REAL, is_na

pytestmark = pytest.mark.needs("base")


@pytest.fixture(autouse=True)
def base_functions(monkeypatch):
    extra = {
        name: Spec(BASE_R, name, {"value": EXACT})
        for name in ("identity", "is.na", "is.nan", "Sys.sleep", "Sys.getpid", "log", "solve")
    }
    extra["pskill"] = Spec(Reference("tools", "R", ""), "pskill", {"value": EXACT})
    monkeypatch.setattr(specs, "_SPECS", {**specs.all_specs(), **extra})


def value_of(live, function, **arguments):
    return live.ask(Case(function, arguments)).answer.fields["value"]


@pytest.mark.parametrize(
    "values",
    [
        np.ma.masked_array([1, 2], [False, True]),
        np.ma.masked_array([True, False], [False, True]),
        np.ma.masked_array(["NA", "b"], [False, True]),
        np.array([0.1, NA_REAL]),
        pd.Categorical(["é", None]),
    ],
    ids=["integer", "logical", "character", "real", "factor"],
)
def test_na_is_na_on_both_sides(live, values):
    assert value_of(live, "is.na", x=values).tolist() == [False, True]
    back = value_of(live, "identity", x=values)
    assert back[0] == values[0]
    assert (back.isna() if isinstance(back, pd.Categorical) else is_na(back)).tolist() == [
        False,
        True,
    ]


def test_nan_is_not_na_and_matrices_keep_their_layout(live):
    assert value_of(live, "is.nan", x=np.array([NA_REAL, np.nan])).tolist() == [False, True]
    np.testing.assert_array_equal(
        value_of(live, "solve", a=np.array([[1.0, 2.0], [0.0, 1.0]]), b=np.array([0.0, 1.0])),
        [-2, 1],
    )


def test_warnings_and_errors_are_rs_own(live):
    assert live.ask(Case("log", {"x": -1.0})).answer.warnings == ("NaNs produced",)
    assert "non-numeric argument" in live.ask(Case("log", {"x": "a"})).answer.error


def test_a_fixture_cannot_name_an_arbitrary_function(live):
    with pytest.raises(Exception, match="no function named system"):
        live.ask(Case("identity", {"x": RFunction("system")}))


def test_calls_from_worker_threads(live):
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda n: value_of(live, "identity", x=n), range(8))) == [*range(8)]


def test_r_restarts_after_a_hang_and_after_a_crash():
    with LiveReference(time_limit=2) as live:
        assert "no answer within 2 s" in live.ask(Case("Sys.sleep", {"time": 60})).answer.error
        own = value_of(live, "Sys.getpid")
        crashed = live.ask(Case("pskill", {"pid": own, "signal": int(signal.SIGKILL)})).answer
        assert (crashed.crashed, crashed.error) == (True, "R crashed")
        assert value_of(live, "identity", x=1) == 1


def test_interrupting_record_loses_no_fixture(tmp_path):
    command = [sys.executable, "-m", "r_reference", "record", "--out", tmp_path]
    # A shell's background job inherits SIGINT as ignored.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, preexec_fn=listen) as recording:
        while len(written := find_fixtures([tmp_path])) < 3:
            with pytest.raises(subprocess.TimeoutExpired):
                recording.wait(0.02)
        recording.send_signal(signal.SIGINT)
        assert recording.wait(30) == 130
    assert set(written) <= {load_fixture(path).path for path in find_fixtures([tmp_path])}


def test_doctor_reads_a_second_library_and_a_path_with_a_space(tmp_path):
    folder = tmp_path / "my R"
    folder.mkdir()
    (folder / "Rscript").symlink_to(shutil.which("Rscript"))
    path = os.pathsep.join([str(folder), os.environ["PATH"]])
    printed = subprocess.run(
        [sys.executable, "-m", "r_reference", "doctor"],
        env=os.environ | {"PATH": path, "R_LIBS": str(folder)},
        capture_output=True,
        text=True,
    ).stdout
    assert printed.startswith("ok       R ")
    assert f"libraries: {folder}" in printed
    assert "ok       rpy2" in printed


def test_many_small_vectors_do_not_wear_the_worker_out(live):
    assert value_of(live, "identity", x=[*range(20_000)]) == [*range(20_000)]


@pytest.mark.parametrize("spelling", ["slash", "link"])
def test_r_starts_however_r_home_is_spelt(live, spelling, tmp_path):
    home = subprocess.check_output(["R", "RHOME"], text=True).splitlines()[-1]
    (tmp_path / "link").symlink_to(home)
    given = {"R_HOME": f"{home}/" if spelling == "slash" else str(tmp_path / "link")}
    code = (
        "from r_reference import LiveReference as L, specs; print(L().versions(specs.BASE_R)['R'])"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | given, text=True
    )
    assert printed.strip() == live.versions(BASE_R)["R"]
