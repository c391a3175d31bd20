"""Our layouts beside those of Graphviz's dot, for the same boxes."""

import os
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import pycausal_port as cp
from pycausal_port.plot.clarity import crossings, points_on_page, through_boxes
from pycausal_port.plot.engine import Sketch
from pycausal_port.plot.graph import arranged

from ..measure import Figure, races

DATA = Path(os.environ.get("PYCAUSAL_DATA", ""))
WORDS = (
    "household income parental education daily sleep quality blood pressure weekly exercise "
    "perceived stress school attendance neighbourhood safety alcohol intake baseline follow-up"
)


def results():
    rng = np.random.default_rng(1)
    names = [" ".join(rng.choice(WORDS.split(), rng.integers(3, 5), False)) for _ in range(60)]
    yield "60 long names", cp.Graph(cp.random_dag(60, 0.045, rng=2).marks, names)
    if (DATA / "bfi.csv").exists():
        yield "bfi", cp.discover(pd.read_csv(DATA / "bfi.csv"))
        cohort = pd.read_csv(DATA / "nhefs.csv")
        tiers = [list(cohort.columns[:9]), *([name] for name in cohort.columns[9:])]
        yield "nhefs, in tiers", cp.discover(cohort, tiers=tiers)
        tunnel = pd.read_csv(DATA / "light_tunnel" / "measurements.csv")
        yield "Light tunnel", cp.discover(tunnel, environments="experiment", perturbed="target")


@races
def pictures():
    """Pairs of edges that cross, edges through labels, and the labels' size on a page."""
    with warnings.catch_warnings(action="ignore"):
        found = list(results())
    for title, result in found:
        ours = arranged(result)
        sizes, pairs = ours.problem.half_sizes, ours.problem.pairs
        plain = Sketch(sizes, range(len(sizes)))
        for pair in pairs:
            plain.join(pair)
        for who, placement in ("ours", ours.placement), ("dot", plain.placed("dot")):
            name = f"{title} ({len(pairs)} edges), {who}"
            yield Figure(f"{name}: crossings", crossings(placement.routes))
            yield Figure(f"{name}: through labels", through_boxes(placement, sizes, pairs))
            yield Figure(f"{name}: label size", points_on_page(placement, sizes), "pt")
