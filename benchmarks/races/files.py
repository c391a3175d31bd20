"""The bootstrap, and long tables from a file and from memory."""

import csv
import subprocess
import sys
import tempfile
import time
import warnings
from collections import namedtuple
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv

import pycausal_port as cp

from ..measure import Figure, race, races, seconds
from ..workloads import linear_model
from .pc import script_seconds

R_REPEATS = 50
R_LOOP = f"""for (i in 1:{R_REPEATS}) {{
  rows <- values[sample(nrow(values), replace = TRUE), ]
  fit <- pc(list(C = cor(rows), n = nrow(rows)), gaussCItest, alpha = 0.01, p = ncol(rows))
  counts <- counts + as(fit@graph, "matrix")
}}"""
# A job's seconds in a warm process, the bytes by which it raises the peak, and that peak.
MEASURED = """
import contextlib, io, sys, time, numpy, pandas, pycausal_port as cp
from pycausal_port.cli.main import main
def memory(name):
    return 1024 * int(next(l for l in open("/proc/self/status") if name in l).split()[1])
def job(name):
    data = {load}
    started = time.perf_counter()
    {job}
    return time.perf_counter() - started
with contextlib.redirect_stdout(io.StringIO()):
    job(sys.argv[1] + "/warm")
    before = memory("VmRSS")
    seconds = job(sys.argv[1] + "/long")
print(seconds, memory("VmHWM") - before, memory("VmHWM"))
"""
Usage = namedtuple("Usage", "job_seconds job_bytes peak seconds")
JOBS = {
    "discover on CSV": ('name + ".csv"', 'assert main(["discover", data]) == 0'),
    "pc on a DataFrame": (
        'pandas.DataFrame(numpy.load(name + ".npy"), copy=False)',
        "cp.pc(data, 0.01)",
    ),
}


@races
def bootstrap():
    """1,000 bootstraps on 20 variables and 1,000 rows. R's time is 20 times that of 50."""
    data = linear_model(20)[0]
    setup = "library(pcalg); values <- as.matrix(data); counts <- 0"
    theirs = script_seconds(setup, R_LOOP, data) * 1000 / R_REPEATS
    yield race("PC", lambda: cp.bootstrap(data, "pc", 1000, like_r=True), "R", theirs, 50)
    yield Figure("GES, 100 bootstraps", seconds(lambda: cp.bootstrap(data, "ges", 100)), "s")


@races
def reading():
    """`read_table` on a million rows: 20 numbers, or 8 beside names, dates and categories."""
    rows, rng = 1_000_000, np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(size=(rows, 20)).round(4)).add_prefix("v")
    mixed = numbers.iloc[:, :7].assign(
        who=[f"p{row}" for row in range(rows)],
        day=np.datetime64("2020-01-01") + rng.integers(0, 999, rows),
        arm=rng.choice(["drug", "placebo"], rows),
        visits=rng.poisson(3, rows),
    )
    german = {"sep": ";", "decimal": ","}
    files = {  # The table, what stands above it, and the options of pandas' writer and reader.
        "Numbers": (numbers, "", {}, {}),
        "Mixed": (mixed, "", {}, {}),
        "Mixed, decimal commas": (mixed, "", german, german),
        "Mixed, quoted text": (mixed, "", {"quoting": csv.QUOTE_NONNUMERIC}, {}),
        "Mixed, gaps": (mixed.mask(rng.random(mixed.shape) < 0.1), "", {}, {}),
        "Mixed, a title": (mixed, "Trial\n\n", {}, {"skiprows": 2}),
        "Only categories": (
            numbers.iloc[:, :8].gt(0).replace({True: "yes", False: "no"}),
            "",
            {},
            {},
        ),
    }
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        for title, (table, above, writing, reading) in files.items():
            (path := Path(folder, "table.csv")).write_text(above, encoding="utf-8")
            table.to_csv(path, mode="a", index=False, **writing)
            ours = seconds(partial(cp.read_table, path))
            theirs = seconds(partial(pd.read_csv, path, **reading))
            yield Figure(f"{title}: time over pandas'", ours / theirs, at_most=1.5)


@races
def long_tables():
    """PC on 100,000 and on 1,000,000 rows of 50 columns. Memory includes the table itself."""
    data, measured = linear_model(50, 1_000_000)[0].round(4), {}
    with tempfile.TemporaryDirectory() as folder:
        save(data[:1000], Path(folder, "warm"))
        for rows in (100_000, 1_000_000):
            save(data[:rows], Path(folder, "long"))
            for name, (load, job) in JOBS.items():
                command = [sys.executable, "-c", MEASURED.format(load=load, job=job), folder]
                started = time.perf_counter()
                printed = subprocess.check_output(command).split()
                measured[name, rows] = Usage(*map(float, printed), time.perf_counter() - started)
    for name in JOBS:
        short, long = measured[name, 100_000], measured[name, 1_000_000]
        growth = Usage(*np.divide(long, short))
        yield Figure(f"{name}, the job's time at 1,000,000 rows", long.job_seconds, "s")
        yield Figure(f"{name}, growth of the job's time", growth.job_seconds, "times")
        yield Figure(f"{name}, growth of the process's time", growth.seconds, "times", at_most=10)
        yield Figure(f"{name}, growth of the process's memory", growth.peak, "times", at_most=10)
        for rows, usage in (100_000, short), (1_000_000, long):
            share = usage.job_bytes / data[:rows].nbytes
            yield Figure(f"{name}, the job's memory at {rows:,} rows", share, "tables", at_most=3)


def save(values, stem):
    np.save(stem.with_suffix(".npy"), values)
    table = pyarrow.table({f"x{i}": column for i, column in enumerate(values.T)})
    pyarrow.csv.write_csv(table, stem.with_suffix(".csv"))
