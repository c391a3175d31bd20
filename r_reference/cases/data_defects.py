"""Twists that lead a random case into one of R's defects, for the functions on data."""

from typing import Any

import numpy as np
import pandas as pd

from ..values import RFunction, RObject, vector
from . import Arguments, twist
from .draw import Draw, names
from .independence import categories

_SEARCHES = ("skeleton", "pc", "pc.cons.intern", "fci", "rfci", "fciPlus")
_SCORED = ("local.score", "global.score", "local.fit", "global.fit", "ges", "gies", "gds", "simy")


def _statistics(given: Arguments) -> Arguments:
    return given.get("suffStat", given)


def _with_statistics(given: Arguments, **changed: Any) -> Arguments:
    return {"suffStat": given["suffStat"] | changed} if "suffStat" in given else changed


@twist(
    "gaussian-too-few-rows",
    "gaussCItest",
    "zStat",
    "condIndFisherZ",
    *_SEARCHES,
    "pdsep",
    chance=0.1,
)
def few_rows(draw: Draw, given: Arguments) -> Arguments:
    """R's own search of the nearly complete graph takes too long for many variables."""
    if "n" not in _statistics(given) or len(vector(_statistics(given)["C"])) > 9:
        return {}
    level = {"alpha": draw.choice([0.6, 0.8, 0.9])} if "alpha" in given else {}
    return _with_statistics(given, n=draw.choice([3, 4, 4.5, 5, 5, 6])) | level


@twist("g2-five-conditioners", "disCItest", "gSquareDis")
def many_conditioners(draw: Draw, given: Arguments) -> Arguments:
    x, y, *others = draw.indices(8, draw.integer(7, 8)).tolist()
    data = np.vstack([categories(draw, 8, 2) for _ in range(6)])
    return _with_statistics(given, dm=data, nlev=None) | {"x": x, "y": y, "S": np.array(others)}


@twist("g2-adapted-df", "disCItest", "gSquareDis", *_SEARCHES, chance=0.4)
def adapted_df(draw: Draw, given: Arguments) -> Arguments:
    return _with_statistics(given, adaptDF=True) if "dm" in _statistics(given) else {}


@twist("g2-level-codes", "disCItest", "binCItest", "gSquareDis", "gSquareBin", *_SEARCHES)
def other_codes(draw: Draw, given: Arguments) -> Arguments:
    if (data := _statistics(given).get("dm")) is None:
        return {}
    steps, starts = draw.rng.integers([[1], [0]], 3, (2, vector(data).shape[1]))
    return _with_statistics(given, dm=vector(data) * steps + starts)


@twist("stable-fast-na-kept", "skeleton", chance=0.5)
def missing_p_values(draw: Draw, given: Arguments) -> Arguments:
    if "corr" not in given["suffStat"]:
        return {}
    changed = {"indepTest": RFunction("user_test_with_na"), "NAdelete": draw.chance(0.5)}
    return _with_statistics(given, blind=0) | changed | {"method": "stable.fast"}


@twist("bicc-labels", "fci", "pdsep", chance=0.1)
def blocks_by_name(draw: Draw, given: Arguments) -> Arguments:
    count = given.get("p") or len(given["labels"])
    labels = draw.choice([np.array(names(count)), draw.indices(count, count).astype(str)])
    if "skel" not in given:
        return {"labels": labels, "p": None, "biCC": True}
    skeleton = RObject("graph", {**given["skel"].fields, "nodes": labels})
    return {"skel": skeleton, "biCC": bool(skeleton["from_to"].any())}


@twist("adaptive-stable-fast", "fci", chance=0.05)
def adaptive_after_stable_fast(draw: Draw, given: Arguments) -> Arguments:
    return {"type": "adaptive", "skel.method": "stable.fast", "m.max": None}


def _is_plain(given: Arguments) -> bool:
    """Whether an ICP case has a numeric target, numeric columns and a test of R's own."""
    is_numeric = np.unique(np.asarray(given["Y"])).size > 2
    return is_numeric and not any(isinstance(v, pd.DataFrame | RFunction) for v in given.values())


@twist("icp-ranks-test", "ICP", chance=0.1)
def ranks(draw: Draw, given: Arguments) -> Arguments:
    return {"test": "ranks", "Y": given["Y"].round(draw.choice([1, 4]))} if _is_plain(given) else {}


@twist("icp-exact-test-sample", "ICP", chance=0.07)
def sampled_rows(draw: Draw, given: Arguments) -> Arguments:
    return {"test": "exact", "maxNoObs": draw.integer(5, 15)} if _is_plain(given) else {}


@twist("icp-flat-column-correlation", "ICP", chance=0.05)
def flat_column(draw: Draw, given: Arguments) -> Arguments:
    if not _is_plain(given) or isinstance(groups := given["ExpInd"], list):
        return {}
    x = np.array(given["X"])
    x[groups == groups[0], 0] = 1
    return {"X": x, "test": "correlation"}


@twist("icp-data-frame", "ICP", chance=0.05)
def numeric_frame(draw: Draw, given: Arguments) -> Arguments:
    x = given["X"]
    return (
        {"X": pd.DataFrame(np.asarray(x), columns=names(np.shape(x)[1]))}
        if _is_plain(given)
        else {}
    )


@twist("icp-unused-environment-level", "ICP", "hiddenICP", chance=0.3)
def unused_level(draw: Draw, given: Arguments) -> Arguments:
    groups = given["ExpInd"]
    return {"ExpInd": groups.add_categories("unused")} if isinstance(groups, pd.Categorical) else {}


@twist("hidden-icp-error-floor", "hiddenICP", chance=0.1)
def tiny_target(draw: Draw, given: Arguments) -> Arguments:
    return {"Y": given["Y"] * 10.0 ** -draw.integer(9, 14)}


@twist("hidden-icp-disjoint-intervals", "hiddenICP", chance=0.2)
def slopes_turned_in_one_environment(draw: Draw, given: Arguments) -> Arguments:
    if isinstance(groups := given["ExpInd"], list):
        return {}
    return {"Y": np.where(groups == groups[-1], -given["Y"], given["Y"])}


@twist("hidden-icp-one-predictor-with-intercept", "hiddenICP", chance=0.3)
def intercept(draw: Draw, given: Arguments) -> Arguments:
    return {"intercept": True} if np.shape(given["X"])[1] == 1 else {}


@twist("lingam-no-convergence", "lingam", chance=0.1)
def gaussian_noise(draw: Draw, given: Arguments) -> Arguments:
    return {"X": draw.gaussian(draw.dag(draw.variables(4, 6)), draw.rows(150, 400))}


@twist("lingam-ridge", "lingam")
def small_units(draw: Draw, given: Arguments) -> Arguments:
    return {"X": vector(given["X"]) * 10.0 ** -draw.integer(2, 7)}


def _rescored(given: Arguments, **changed: Any) -> Arguments:
    score = given["score"]
    return {} if score["class"] == "Score" else {"score": RObject("Score", score.fields | changed)}


@twist("score-uncentred", *_SCORED, "ages", chance=0.12)
def another_origin(draw: Draw, given: Arguments) -> Arguments:
    """Far from zero, or else centred, which leaves the intercepts nothing but rounding error."""
    data = np.asarray(given["score"]["data"] if "score" in given else given["data"])
    moved = data + draw.choice([-data.mean(axis=0), 1e4, 1e5])
    return _rescored(given, data=moved, intercept=True) if "score" in given else {"data": moved}


@twist("score-intercept-twice", *_SCORED, chance=0.1)
def score_in_r(draw: Draw, given: Arguments) -> Arguments:
    """R's own code is slow, and takes no share of the rows for a degree."""
    if len(given["score"]["nodes"]) > 8 or "maxDegree" in given:
        return {}
    return _rescored(given, format="scatter", intercept=True, **{"use.cpp": False})


@twist("gds-max-degree", "gds", chance=0.3)
def limited_degree(draw: Draw, given: Arguments) -> Arguments:
    count = len(given["score"]["nodes"])
    shares = [] if given["score"]["class"] == "Score" else [0.03]
    return {"maxDegree": draw.choice([1, 2, 3.0, draw.rng.integers(0, 5, count), *shares])}


@twist("ages-adaptive", "ages", chance=0.4)
def adaptive_gaps(draw: Draw, given: Arguments) -> Arguments:
    upper = np.triu(draw.rng.random(2 * np.shape(given["data"])[1:]) < 0.4, 1)
    return {"fixedGaps": upper | upper.T, "adaptive": draw.choice(["vstructures", "triples"])}


@twist("selection-without-rows", "pcSelect", "pcSelect.presel", chance=0.1)
def few_selection_rows(draw: Draw, given: Arguments) -> Arguments:
    rows = draw.integer(4, 5)
    table = {"y": given["y"][:rows], "dm": np.asarray(given["dm"])[:rows]}
    return (
        table
        | {"alpha": 0.7, "corMethod": None}
        | ({"alphapre": 0.8} if "alphapre" in given else {})
    )


@twist("nothing-preselected", "pcSelect.presel", chance=0.1)
def unrelated_response(draw: Draw, given: Arguments) -> Arguments:
    return {"y": draw.rng.permutation(given["y"]), "alphapre": 0.001}


@twist("back-compatible-weights", "rmvDAG")
def children_in_reverse(draw: Draw, given: Arguments) -> Arguments:
    reverse = {"dag": RObject("reversedGraph", given["dag"].fields), "back.compatible": True}
    return reverse if given["dag"]["from_to"].any() else {}


@twist("scrambled-target-values", "rmvnorm.ivent", chance=0.4)
def matrix_of_values(draw: Draw, given: Arguments) -> Arguments:
    if "target" not in given:
        return {}
    return {"target.value": draw.rng.normal(size=(given["n"], len(given["target"]))).round(2)}


@twist("equally-many-targets", "mat2targets", chance=0.2)
def equally_many(draw: Draw, given: Arguments) -> Arguments:
    rows, count = vector(given["A"]).shape
    return {"A": draw.rng.random((rows, count)).argsort(axis=1) < draw.choice([0, 2, 2, 3])}


@twist("separation-without-enough-rows", "run_pcmciplus", chance=0.05)
@twist("link-without-enough-rows", "run_pcmci", "run_pc_stable", chance=0.1)
def short_series(draw: Draw, given: Arguments) -> Arguments:
    rows = 2 * given["tau_max"] + draw.integer(6, 10)
    of_old_data = dict.fromkeys(["lengths", "mask", "mask_type", "assumptions"])
    return {"data": draw.rng.standard_normal((rows, 3)), "pc_alpha": 1.0} | of_old_data
