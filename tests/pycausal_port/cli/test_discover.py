import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp
from pycausal_port.cli.main import main
from pycausal_port.methods.registry import METHODS

COLLIDER = cp.Graph.from_edges([("a", "c"), ("b", "c")])


def collider(seed=0, perturbed=None, rows=500):
    noise = dict(zip("abc", np.random.default_rng(seed).uniform(-1, 1, (3, rows)), strict=True))
    if perturbed:
        noise[perturbed] = 2 * noise[perturbed] + 3
    return pd.DataFrame(noise | {"c": noise["c"] + (perturbed != "c") * (noise["a"] + noise["b"])})


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    collider().to_csv("data.csv", index=False)
    parts = {"base": None, "push a": "a", "push b": "b", "push c": "c"}
    tables = [
        collider(seed, target).assign(run=name, knocked=target)
        for seed, (name, target) in enumerate(parts.items())
    ]
    pd.concat(tables).to_csv("runs.csv", index=False)
    pd.DataFrame({"run": list(parts), "target": list(parts.values())}).to_csv(
        "design.csv", index=False
    )


@pytest.fixture
def discover(capsys):
    def run(arguments, status=0):
        found = main(["discover", *shlex.split(arguments)])
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed.err if status else printed.out

    return run


def test_it_reports_edges_the_test_and_the_rows(discover):
    printed = discover("data.csv --method pc --alpha 0.001 --out g.json --out g.png")
    assert "Gaussian test (Fisher's z) at level 0.001; used 500 of 500 rows" in printed
    assert "a causes c" in printed
    assert cp.read_graph("g.json") == COLLIDER
    assert Path("g.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "method", [name for name, one in METHODS.items() if not (one.uses or one.in_time)]
)
def test_methods_for_one_table(method, discover):
    discover(f"data.csv --method {method} --out g.dot")
    assert {(a, b) for a, _, b in cp.read_graph("g.dot").edges} == {("a", "c"), ("b", "c")}


@pytest.mark.parametrize(
    "method", [name for name, one in METHODS.items() if one.uses and not one.in_time]
)
def test_methods_for_experiments(method, discover):
    level = "--alpha 0.001" * bool(METHODS[method].level)
    discover(f"runs.csv --method {method} --env run --perturbed knocked --out g.csv {level}")
    assert cp.read_graph("g.csv") == COLLIDER


@pytest.mark.parametrize(
    "arguments",
    [
        "runs.csv --perturbed design.csv",
        "runs.csv --env run --perturbed design.csv",
        "runs.csv --env run --target knocked",
        "runs.csv --perturbed knocked --columns a,b,c",
        "base.csv 'push a.csv' 'push b.csv' 'push c.csv' --env-per-file --perturbed design.csv",
        "named.csv --perturbed knocked --wild-type sham --exclude run",
    ],
)
def test_ways_of_saying_what_was_perturbed(arguments, discover):
    runs = pd.read_csv("runs.csv")
    runs.fillna("sham").to_csv("named.csv", index=False)
    for name, rows in runs.groupby("run"):
        rows[["a", "b", "c"]].to_csv(f"{name}.csv")
    assert "unperturbed rows: 500" in discover(f"{arguments} --method icp --out g.json")
    assert cp.read_graph("g.json") == COLLIDER


def test_one_target_leaves_out_the_rows_that_perturb_it(discover):
    printed = discover("runs.csv --method icp --env run --perturbed knocked --target c --out g.svg")
    assert "used 1,500 of 2,000 rows" in printed
    assert "Significant causes: a, b" in printed


def test_time_series(discover):
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    days = pd.date_range("2020-01-01", periods=300)
    series = pd.DataFrame({"day": days, "x": x, "y": np.roll(x, 1) + noise})
    series.to_csv("series.csv", index=False)
    assert "x -> y at lag 1" in discover("series.csv --method pcmci --alpha 0.001 --out g.json")
    assert json.loads(Path("g.json").read_text())["edges"][0]["lags"] == "1"
    series[::-1].to_csv("series.csv", index=False)
    assert "x -> y at lag 1" in discover("series.csv --method pcmci")


def test_text_columns_get_the_mixed_test_and_row_numbers_are_left_out(discover):
    table = collider()
    table.assign(n=range(500), a=np.where(table["a"] > 0, "hi", "lo")).to_csv("d.csv", index=False)
    printed = discover("d.csv --alpha 0.01 --out g.json")
    assert "mixed test" in printed
    assert "left out 'n', which holds row numbers" in printed
    assert cp.read_graph("g.json") == COLLIDER
    assert "column 'a' holds categories" in discover("d.csv --method ages", 2)
    assert "a causes c" in discover("d.csv --method ges")


@pytest.mark.parametrize("method", ["pc --missing error", "ages"])
def test_missing_values_are_an_error_that_names_the_flag(method, discover):
    table = collider()
    table.loc[3, "b"] = np.nan
    table.to_csv("d.csv", index=False)
    assert "'b' has missing values; pass --missing drop" in discover(f"d.csv --method {method}", 2)
    assert "used 499 of 500 rows" in discover(f"d.csv --method {method} --missing drop")


def test_logarithms(discover):
    np.exp(3 * collider()).to_csv("d.csv", index=False)
    discover("d.csv --log --method lingam --out logged.json")
    discover("data.csv --method lingam --out plain.json")
    assert np.allclose(
        cp.read_graph("logged.json").weights, cp.read_graph("plain.json").weights, atol=1e-4
    )


def test_background_knowledge(discover):
    assert "c causes a" in discover("data.csv --tier c --tier a,b")
    assert "ages cannot obey '--tier'" in discover("data.csv --method pc,ages --tier c --tier a", 2)
    printed = discover("data.csv --method pc,ges --tier c --tier a,b")
    assert printed.count("c causes a") == 2
    assert "Against the background knowledge" in printed
    assert "a causes c" not in discover("data.csv --forbid a c")
    assert "a causes b" in discover("data.csv --require a b")


def test_several_methods_give_their_agreement(discover):
    printed = discover(
        "data.csv --method pc,fci --method ges --alpha 0.001 --out g.csv --out g.dot"
    )
    assert "of 2 linked pairs, all methods link 2" in printed
    assert Path("g.csv").read_text().splitlines()[1] == "a,c,directed,circle-arrow,directed,3,False"
    assert cp.read_graph("g.ges.dot") == COLLIDER


def test_the_bootstrap_adds_frequencies(discover):
    assert "100%  a -> c" in discover("data.csv --bootstrap 20 --out g.csv")
    assert pd.read_csv("g.csv")["adjacency"].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.csv", "absent.csv"),
        ("data.csv --method magic", "--method must be one of"),
        ("data.csv --alpha 2", "alpha must be"),
        ("data.csv --method ges --alpha 0.1", "cannot use the option '--alpha'"),
        ("data.csv --set colour=1", "cannot use the option 'colour'"),
        ("data.csv --method icp", "needs --env"),
        ("data.csv --method gies", "needs --perturbed"),
        ("data.csv --env site", "no column 'site'"),
        ("data.csv --exclude z", "--exclude: there is no column 'z'"),
        ("data.csv --log a", "column 'a' has the value -"),
        ("data.csv --out g.docx", "extension of g.docx"),
        ("data.csv --out data.csv", "would overwrite"),
        ("data.csv runs.csv", "only one of data.csv and runs.csv"),
        ("runs.csv --method gies --perturbed run", "no variable 'base'.*--wild-type"),
    ],
)
def test_bad_input_exits_with_2_and_the_cause(arguments, cause, discover):
    printed = discover(arguments, 2)
    assert all(part in printed for part in cause.split(".*"))


def test_help_imports_nothing_heavy():
    heavy = {"numpy", "pandas", "inspect"}
    code = (
        "import atexit, sys; from pycausal_port.cli.main import main;"
        f"atexit.register(lambda: print({heavy} & set(sys.modules))); main(['discover', '--help'])"
    )
    root = Path(cp.__file__).parents[1]
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True)
    assert "transwesd" in printed and printed.endswith("set()\n")


def test_a_column_of_remarks_is_left_out(discover):
    collider().assign(remarks=["checked", None] * 250).to_csv("d.csv", index=False)
    assert "left out 'remarks'" in discover("d.csv --out g.json")
    assert cp.read_graph("g.json") == COLLIDER


@pytest.mark.parametrize("methods", ["pc", "pc,ges"])
def test_out_replaces_a_result_but_never_data(discover, methods):
    before = Path("runs.csv").read_bytes()
    assert "runs.csv exists" in discover(f"data.csv --method {methods} --out runs.csv", status=2)
    assert Path("runs.csv").read_bytes() == before
    for _ in range(2):
        discover(f"data.csv --method {methods} --out edges.csv")


def test_a_picture_needs_no_desktop():
    Path("matplotlibrc").write_text("backend: module://no_desktop")
    kept = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    command = [sys.executable, "-m", "pycausal_port", "discover", "data.csv", "--out", "g.svg"]
    subprocess.run([*command, "--method", "pc"], env=kept, check=True, capture_output=True)
    assert "<svg" in Path("g.svg").read_text("utf-8")


def test_an_export_that_its_reader_would_misread_is_named(capsys):
    assert main(["discover", "data.csv", "--method", "fci", "--out", "g.dot"]) == 0
    assert "pycausal-port: g.dot: DoWhy" in capsys.readouterr().err
