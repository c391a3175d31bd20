"""Functions without a spec, and a toy package's examples, in real R."""

import os
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from r_reference import HarnessError, RCode, load_fixture
from r_reference.cli.main import main
from r_reference.references.rscript import find_rscript
from r_reference.regression import Recorder

pytestmark = pytest.mark.needs("base")
TABLE = pd.DataFrame({"x": [1.0, 2, 4, 7, 8], "y": [2.0, 1, 5, 6, 9], "weights": [*"ababa"]})


@pytest.fixture
def ask(live, tmp_path):
    return Recorder(SimpleNamespace(path=tmp_path / "test_a.py", nodeid="test_a.py::test"), live)


def test_a_fit_arrives_as_ordinary_values(ask):
    weights = np.array([1, 2, 1, 3, 1])
    r = ask("stats::lm", {"formula": "y ~ x", "data": TABLE, "weights": weights})
    assert list(r["coefficients"].index) == ["(Intercept)", "x"]
    assert r["model"]["x"].tolist() == TABLE["x"].tolist()
    line = np.polyfit(TABLE["x"], TABLE["y"], 1, w=weights**0.5)[::-1]
    r.assert_matches(coefficients=line, **{"qr$rank": 2})
    with pytest.raises(pytest.fail.Exception, match=r"the field qr\$rank"):
        r.assert_matches(coefficients=line, **{"qr$rank": 3})


def test_an_s4_object_is_its_slots(ask):
    r = ask("stats4::mle", {"minuslogl": RCode("function(m = 0) (m - 2)^2")})
    assert r["coef"] == pytest.approx(2)


def test_a_missing_package_is_a_missing_tool(ask):
    for function, arguments in (
        ("notinstalled::f", {}),
        ("base::c", {"x": RCode("notinstalled::x")}),
    ):
        with pytest.raises(HarnessError, match=r"install\.packages\(.notinstalled"):
            ask(function, arguments)


TOY = """
spread <- function(x, ...) UseMethod("spread")
spread.default <- function(x, how = c("range", "sd"), ...) {
  list(size = if (match.arg(how) == "range") diff(range(x)) else stats::sd(x))
}
shaken <- function(x) x + stats::runif(length(x))
picked <- function(data, where) data[eval(substitute(where), data), ]
saved <- function(path) writeLines("new", path)
"""
EXAMPLES = r"""
spread(c(1.5, 4, 9, 2.25), "ra")
spread(shaken(1:5))
limit <- 1
picked(data.frame(a = 1:3), a > limit)
for (i in 1:12) shaken(i)
\dontrun{spread(-1)}
saved("OWN")
unlink("OWN")
readLines(paste0("ht", "tp://127.0.0.1:PORT/"))
system("touch OWN.ran")
quit()
toy::spread(c(2, 3))
"""


def install_toy(folder, examples):
    files = {
        "DESCRIPTION": "Package: toy\nVersion: 1.0\n",
        "NAMESPACE": "export(spread, shaken, picked, saved)\nS3method(spread, default)\n",
        "R/toy.R": TOY,
        "man/toy.Rd": rf"\name{{toy}}\alias{{toy}}\title{{Toy}}\examples{{{examples}}}",
        "tests/own.R": 'spread(scan("numbers.txt"))',
        "tests/numbers.txt": "1 2 8",
    }
    for name, text in files.items():
        (folder / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "source" / name).write_text(text + "\n")
    r = Path(find_rscript()).with_name("R")
    options = ["--install-tests", "--no-test-load", "--no-byte-compile", "-l", folder]
    subprocess.run([r, "CMD", "INSTALL", *options, folder / "source"], check=True)


def test_a_package_is_recorded_with_care_then_verified_and_fuzzed(tmp_path, monkeypatch, capsys):
    own = tmp_path / "own.txt"
    own.write_text("mine")
    monkeypatch.setenv("R_LIBS", str(tmp_path), os.pathsep)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as mock:
        port = str(mock.getsockname()[1])
        install_toy(tmp_path, EXAMPLES.replace("OWN", own.as_posix()).replace("PORT", port))
        assert main(["record", "--package", "toy", "--out", "kept", "--time-limit", "30"]) == 0
        mock.setblocking(False)
        with pytest.raises(BlockingIOError):
            mock.accept()
    printed = capsys.readouterr()
    assert "RUNNING" in printed.err
    assert "stored 16 of 17 calls" in printed.out
    assert "it reads or writes files (saved in toy)" in printed.out
    assert "2 more calls repeat" in printed.out
    assert [path.read_text() for path in tmp_path.glob("own.txt*")] == ["mine"]
    spreads = [load_fixture(path) for path in sorted(Path("kept/toy-spread").iterdir())]
    assert [one.answer.fields["size"] for one in spreads[:2]] == [7, 7.5]
    assert spreads[1].case.arguments["how"] == "range"
    assert len(spreads) == 4

    Path("toy_port.py").write_text(
        "from r_reference import Port\n"
        "port = Port('toy')\n"
        "port.mirror('toy::spread', lambda x, how=None: {'size': x[-1] - min(x)})\n"
    )
    assert main(["fuzz", "--port", "toy_port:port", "--cases", "6"]) == 1
    assert "replay: r-reference verify fuzz-fixtures/toy-spread/" in capsys.readouterr().out
    found = [load_fixture(path) for path in Path("fuzz-fixtures").rglob("*.json")]
    assert found
    assert all(len(one.case.arguments["x"]) <= 3 for one in found)


def test_fuzzing_a_call_that_writes_a_file_leaves_the_file(ask, tmp_path, monkeypatch):
    own = tmp_path / "own.txt"
    ask("base::write", {"x": np.arange(8.0), "file": own.as_posix()})
    own.write_text("mine")
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.chdir(tmp_path)
    Path("write_port.py").write_text(
        "from r_reference import Port\n"
        "port = Port('write')\n"
        "port.mirror('base::write', lambda x, file: None)\n"
    )
    assert main(["fuzz", "--port", "write_port:port", "--cases", "2"]) == 0
    assert own.read_text() == "mine"


def test_a_projects_own_specs_are_found_by_the_commands_and_by_pytest(tmp_path):
    files = {
        "pytest.ini": "",
        "r_specs.R": "twice <- function(result, arguments) list(twice = 2 * result)",
        "r_specs.py": "from r_reference import refine\n"
        "from r_reference.cases import random_cases\n"
        "refine('stats::median', answer='twice')\n"
        "random_cases('stats::median', 2)(lambda draw: {'x': draw.rng.random(5)})",
        "tests/conftest.py": "from r_reference.compare import CLOSE\n"
        "from r_reference.cases import random_cases\n"
        "from r_reference.specs import Reference, Spec, register\n"
        "register(Spec(Reference('stats', 'R', 'install R'), 'sd', {'value': CLOSE}))\n"
        "random_cases('sd', 1)(lambda draw: {'x': draw.rng.random(5)})",
        "tests/test_it.py": "import numpy as np\n"
        "from r_reference import Port, recorded_tests\n"
        "port = Port('mine')\n"
        "port.mirror('stats::median', lambda x: {'twice': 2 * np.median(x)})\n"
        "port.mirror('stats::sd', np.std)\n"
        "test_r = recorded_tests(port, 'kept')",
    }
    (tmp_path / "tests").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text + "\n")

    def run(*command):
        done = subprocess.run([sys.executable, "-m", *command], cwd=tmp_path, capture_output=True)
        return (done.stdout + done.stderr).decode()

    assert "3 fixtures" in run("r_reference", "record", "stats::median", "sd", "--out", "kept")
    assert "1 failed, 2 passed" in run("pytest", "-q")
