"""What a user waits for outside the algorithms: start-up, compiling, and the harness's commands."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from r_reference import Report, load_fixture
from r_reference.fixture import Answer
from r_reference.report.page import as_page
from r_reference.store import shipped_fixtures
from r_reference.verdict import judge

from ..measure import Figure, races, seconds

DATA = """
import time
import numpy as np
import pycausal_port as cp
from benchmarks.workloads import linear_model
x = linear_model(40, 2000)[0]
groups = np.arange(2000) % 2
started = time.perf_counter()
"""
FIRST_CALLS = {
    "pc": "cp.pc(x, 0.01)",
    "pc with G² and majority rule": "cp.pc(cp.DisCITest(1 * (x > 0)), 0.01, maj_rule=True)",
    "fci": "cp.fci(x, 0.01)",
    "icp with boosting": "cp.icp(x[:, 1:], x[:, 0], groups)",
    "icp with a binary target": "cp.icp(x[:, 1:7], 1 * (x[:, 0] > 0), groups)",
    "ges": "cp.ges(x)",
    "pcmci": "cp.pcmci(x[:, :5], 2)",
}


def command_seconds(*arguments):
    return seconds(lambda: subprocess.run(arguments, capture_output=True, check=True))


def first_call_seconds(call):
    program = f"{DATA}repr({call})\nprint(time.perf_counter() - started)"
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"NUMBA_CACHE_DIR": empty, "PYTHONWARNINGS": "ignore"}
        return float(subprocess.check_output([sys.executable, "-c", program], env=environment))


def report_seconds(cases):
    """From starting Chromium until it has drawn a report in which every case is a mismatch."""
    fixture = load_fixture(shipped_fixtures() / "pc" / "random-000.json")
    wrong = {**fixture.answer.fields, "graph": 1 - fixture.answer.fields["graph"]}
    page = as_page(Report("wrong", outcomes=cases * [judge(fixture, Answer(wrong))]))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        path.write_text(page, encoding="utf-8")
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-sync",
        ]
        flags += ["--disable-background-networking", "--disable-component-update"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        flags += [f"--user-data-dir={folder}", f"--screenshot={folder}/report.png"]
        return command_seconds("chromium", *flags, path.as_uri())


@races
def commands():
    """Commands, and first calls after installing"""
    for package in ("pycausal_port", "r_reference"):
        taken = command_seconds(sys.executable, "-m", package, "--help")
        yield Figure(f"`{package.replace('_', '-')} --help`", taken, "s", at_most=0.3)
    verify = [sys.executable, "-m", "r_reference", "verify"]
    with tempfile.TemporaryDirectory() as empty:
        fresh = os.environ | {"NUMBA_CACHE_DIR": empty}
        first = partial(subprocess.run, verify, env=fresh, capture_output=True, check=True)
        yield Figure("The first `r-reference verify`", seconds(first, warm=False), "s", at_most=26)
    taken = command_seconds(*verify)
    yield Figure("`r-reference verify`, once compiled", taken, "s", at_most=60)
    if shutil.which("chromium"):
        yield Figure(
            "Opening a report of 10,000 mismatches", report_seconds(10_000), "s", at_most=2
        )
    for name, call in FIRST_CALLS.items():
        yield Figure(f"First call of {name}, compiling", first_call_seconds(call), "s", at_most=10)


@races
def real_tables():
    """Whole commands on the public tables in PYCAUSAL_DATA, from start to end."""
    data = Path(os.environ["PYCAUSAL_DATA"]) if "PYCAUSAL_DATA" in os.environ else None
    with tempfile.TemporaryDirectory() as folder:
        fresh = os.environ | {"NUMBA_CACHE_DIR": folder}

        def waited(name, *flags):
            started, command = time.perf_counter(), [sys.executable, "-m", "pycausal_port"]
            command += ["discover", data / name, *flags]
            subprocess.run(command, env=fresh, cwd=folder, capture_output=True, check=True)
            return time.perf_counter() - started

        if data is not None:
            yield Figure("The first `discover`, on nhefs", waited("nhefs.csv"), "s", at_most=10)
            yield Figure("The same, once compiled", waited("nhefs.csv"), "s", at_most=10)
            report = waited("bfi.csv", "--bootstrap=200", "--out=report.html")
            yield Figure("The first report on bfi, with 200 resamples", report, "s", at_most=60)
