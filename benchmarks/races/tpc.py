"""Temporal PC, with the Gaussian test and with micd's test for mixed data with gaps."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

import pycausal_port as cp
from r_reference import Case
from r_reference.values import RFunction

from ..measure import r_seconds, race, races
from ..workloads import linear_model
from .pc import ALPHA, gaussian_case

NHEFS = Path(os.environ.get("PYCAUSAL_DATA", ""), "nhefs.csv")
FACTORS = ["sex", "race", "education", "exercise", "active", "qsmk", "death"]
LATER = {"qsmk": 2, "wt82_71": 3, "death": 4}


@races
def tpc_gaussian():
    """Temporal PC from the correlation matrix, checks of the matrix included"""
    data, weights = linear_model(50)
    # A cause has fewer ancestors than its effect.
    ancestors = (np.linalg.inv(np.eye(50) - weights) > 1e-9).sum(axis=0)
    tiers = np.argsort(np.argsort(ancestors)) // 10
    case = gaussian_case(data, "tpc", tiers=tiers)
    corr, rows = case.arguments["suffStat"].values()

    def ours():
        return cp.tpc(cp.GaussCITest(corr, rows), ALPHA, tiers=dict(enumerate(tiers)))

    yield race("tpc, 50 variables in 5 tiers", ours, "R", r_seconds(case), 200)


@races
def tpc_nhefs():
    """Temporal PC with flexCItwd on nhefs.csv in PYCAUSAL_DATA, the coding of the data included"""
    if not NHEFS.exists():
        return
    whole = pd.read_csv(NHEFS).astype(float).astype(dict.fromkeys(FACTORS, str))
    whole = whole.astype(dict.fromkeys(FACTORS, "category"))
    blanked = whole.mask(np.random.default_rng(0).random(whole.shape) < 0.05)
    tiers = {name: LATER.get(name, 1) for name in whole}
    for work, table in ("NHEFS", whole), ("NHEFS with 5% blanked", blanked):
        arguments = {"suffStat": table, "indepTest": RFunction("flexCItwd"), "alpha": ALPHA}
        named = {"labels": np.array(list(tiers)), "tiers": np.array(list(tiers.values()))}

        def ours(table=table):
            return cp.tpc(table, ALPHA, tiers=tiers, test="flex", missing="testwise", like_r=True)

        theirs = r_seconds(Case("tpc", arguments | named))
        yield race(f"tpc with flexCItwd, {work}", ours, "R", theirs, 200)
