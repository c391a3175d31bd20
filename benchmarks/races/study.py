"""The comparison study, and the designs behind its figures."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import numpy as np
import psutil

import pycausal_port as cp
from pycausal_port.study.design import load_design
from pycausal_port.study.trial import Trial

from ..measure import Figure, Race, r_seconds, races, seconds
from .icp import case
from .pc import gaussian_case


def r_cases(method, data):
    """What R runs for one method: PC once, the others for each target."""
    if method == "pc":
        return [gaussian_case(data.observational, alpha=0.05)]
    groups = np.arange(2).repeat(len(data.observational))
    function, options = ("ICP", {"selection": "all"}) if method == "icp" else ("hiddenICP", {})
    return [
        case(np.vstack(data.sparing(target)), groups, function, target, alpha=0.05, **options)
        for target in range(len(data.labels))
    ]


@races
def study():
    """The study's methods on three of the paper's data sets: 5 x 100, 5 x 5,000 and 10 x 500."""
    design = load_design("paper")
    middle = design.settings[0]._replace(density=0.25, mean=5.0)
    sizes = (5, 100), (5, 5000), (10, 500)
    sample = [design.simulate(middle._replace(variables=p, rows=n), 0)[1] for p, n in sizes]
    for entry in design.methods[:3]:
        ours = seconds(lambda run=entry.run: [run(Trial(data, design.alpha)) for data in sample])
        theirs = sum(r_seconds(one) for data in sample for one in r_cases(entry.method, data))
        yield Race(f"{entry.method}, whole graphs", ours, "R", theirs)


@races
def paper_study():
    """The paper's 24,000 data sets and five methods, on two worker processes."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pycausal_port", "study", "--workers=2", f"--out={folder}"]
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
        minutes = (time.perf_counter() - started) / 60
        assert len(cp.read_study(folder).results) == 24_000 * 13
    yield Figure("Time, figures included", minutes, "minutes", at_most=10)
    yield Figure("Peak memory of all processes together", peak / 2**20, "MB", at_most=2048)


@races
def weak_perturbations():
    """Matthews' correlation on 50 graphs: 10 variables, density 0.25, 5,000 fresh rows."""
    hidden = [{"method": name, "like_r": True} for name in ("hidden_icp", "subset_hidden_icp")]
    in_r = [{"method": name, "like_r": True} for name in ("icp", "pc_icp")]
    design = cp.Design(
        perturbation="scale",
        weights="unit",
        rows=5000,
        mean=[1, 5],
        repeats=50,
        methods=["pc", *in_r, "hidden_icp", "subset_hidden_icp", *hidden, "pooled_icp"],
    )
    with tempfile.TemporaryDirectory() as folder:
        summary = cp.run_study(design, folder, figures=False).summary(["mean", "method"])
    for mean, name in (1, "Weak"), (5, "Strong"):
        scores = summary.loc[mean, "mcc"].to_dict()
        pooled = scores.pop("pooled_icp")
        for method, score in scores.items():
            yield Figure(f"{name} (m = {mean}), {method}", score)
        needed = 0.7 if mean == 1 else max(scores.values())
        yield Figure(f"{name} (m = {mean}), pooled_icp", pooled, at_least=needed)


@races
def withheld_targets():
    """Matthews' correlation in the `shift` design: weak shifts, 1,000 rows, targets withheld."""
    changes = {"mean": 0.5, "rows": 1000, "targets": "withheld", "methods": ["boss_env", "fask"]}
    with tempfile.TemporaryDirectory() as folder:
        study = cp.run_study("shift", folder, figures=False, repeats=20, **changes)
    for (hidden, method), score in study.summary(["hidden", "method"])["mcc"].items():
        title = f"{method}, {'with' if hidden else 'without'} the hidden variable"
        yield Figure(title, score, at_least=0.85 if method == "boss_env" else None)
