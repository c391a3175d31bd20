"""Scores, the GES family and LiNGAM."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import pycausal_port as cp
from r_reference import Case
from r_reference.cases.draw import graph_nel, names, propagate
from r_reference.cases.simulate import gauss_pardag
from r_reference.values import RObject

from ..measure import Figure, Race, against_r, r_seconds, race, races, seconds
from ..workloads import linear_model

HEADLINES = {"60 variables, degree 8": (60, 5000, 8), "300 variables, degree 3": (300, 1000, 3)}


def observed(data: np.ndarray, **fields: object) -> RObject:
    kind = "GaussL0penIntScore" if "targets" in fields else "GaussL0penObsScore"
    nodes = np.array(names(data.shape[1]))
    return RObject("Score", {"class": kind, "data": data, "nodes": nodes, **fields})


def experiments(variables: int, rows: int = 1000, degree: float = 3, targets: int = 5) -> RObject:
    """Half the rows observed, and the rest shared among interventions on one variable each."""
    weights, rng = linear_model(variables, rows, degree)[1], np.random.default_rng(0)
    index = np.where(np.arange(rows) < rows // 2, 0, 1 + np.arange(rows) % targets)
    data = rng.standard_normal((rows, variables))
    for number in range(targets + 1):
        hit = np.arange(variables) == number - 1
        data[index == number] = propagate(data[index == number] + 2 * hit, weights * ~hit)
    family = [np.empty(0, int), *np.arange(1, targets + 1)[:, None]]
    return observed(data, targets=family, **{"target.index": index + 1})


def table(variables: int, rows: int = 1000, degree: float = 3) -> np.ndarray:
    return linear_model(variables, rows, degree)[0]


@races
def greedy_search() -> Iterator[Race]:
    """GES and GIES: ours from the table, R's from a score that is already built"""
    from xges import XGES
    from xges.bic_scorer_fast import BICScorerFast

    def xges(data: np.ndarray) -> object:
        # By itself, xges fails to import its compiled scorer and uses a slower one.
        scorer = BICScorerFast(data, alpha=1)
        return XGES(alpha=1).fit(data, extended_search=False, scorer=scorer)

    xges(table(10))
    for size, shape in HEADLINES.items():
        data, score = table(*shape), experiments(*shape)
        ours = partial(cp.ges, data)
        yield race(f"GES, {size}", ours, "R", r_seconds(Case("ges", {"score": observed(data)})), 10)
        yield race(f"GES, {size}", ours, "xges", seconds(partial(xges, data), warm=False), 3)
        targets = [None if number == 1 else number - 2 for number in score["target.index"].tolist()]
        ours = partial(cp.gies, score["data"], targets)
        yield race(f"GIES, {size}", ours, "R", r_seconds(Case("gies", {"score": score})), 10)


def _searches() -> Iterator[tuple[str, str, dict]]:
    for variables in (5, 20):
        data = table(variables)
        yield f"GES, {variables} variables", "ges", {"score": observed(data)}
        yield f"GIES, {variables} variables", "gies", {"score": experiments(variables)}
    for variables in (5, 20, 60):
        yield f"GDS, {variables} variables", "gds", {"score": experiments(variables)}
    for variables in (4, 10, 25):
        yield f"AGES, {variables} variables", "ages", {"data": table(variables)}
    for variables in (5, 10, 15):
        yield f"simy, {variables} variables", "simy", {"score": experiments(variables)}
    data = table(100)
    gaps = np.abs(np.corrcoef(data.T)) < 0.1
    restricted = {"score": observed(data), "fixedGaps": gaps, "adaptive": "vstructures"}
    yield "ARGES, 100 variables", "ges", restricted
    yield (
        "GIES, each of 80 variables a target",
        "gies",
        {"score": experiments(80, 2000, targets=80)},
    )
    wide = {"score": observed(table(120, 60)), "maxDegree": 3}
    yield "GES, 120 variables, 60 rows, max_degree 3", "ges", wide
    hub = np.random.default_rng(0).standard_normal((1000, 60))
    hub[:, 1:] += hub[:, :1]
    yield "GES, a hub with 59 children", "ges", {"score": observed(hub)}


def _parts() -> Iterator[tuple[str, str, dict]]:
    for variables in (5, 30, 300):
        data, weights = linear_model(variables)
        model = gauss_pardag(weights, np.ones(variables), np.zeros(variables))
        for method in ("global.score", "global.fit"):
            yield (
                f"{method}, {variables} variables",
                method,
                {"score": observed(data), "dag": model},
            )
        graph = {"dag": graph_nel(weights), "targets": [np.empty(0, int), 1]}
        yield f"dag2essgraph, {variables} variables", "dag2essgraph", graph
    for variables in (5, 15, 80):
        distance = np.abs(np.subtract.outer(range(variables), range(variables)))
        band = graph_nel((distance > 0) & (distance <= 2))
        for size in (1, variables):
            arguments = {"essgraph": band, "max.size": size}
            yield f"opt.target, {size} of {variables} variables", "opt.target", arguments
    question = {"score": observed(table(30)), "vertex": 1, "parents": np.arange(2, 6)}
    for method in ("local.score", "local.fit"):
        yield f"{method}, 4 parents", method, question


@races
def score_family() -> Iterator[Race | Figure]:
    """Scores and the other searches that use them"""
    for title, function, arguments in (*_searches(), *_parts()):
        yield against_r(title, Case(function, arguments))

    data = table(12, 200)

    def steep(variable: int, parents: tuple[int, ...]) -> float:
        design = np.column_stack([np.ones(len(data)), data[:, parents]])
        rss = np.linalg.lstsq(design, data[:, variable])[1][0]
        size = len(parents)
        return -len(data) / 2 * np.log(rss / len(data)) - 1.5 * size - 0.3 * size**2

    fields = {"class": "Score", "nodes": np.array(names(12)), "targets": [np.empty(0, int)]}
    own = RObject("Score", fields | {"sample": "steep", "data": data})
    ours = partial(cp.ges, steep, labels=range(12))
    yield race(
        "GES, a user's score, 12 variables", ours, "R", r_seconds(Case("ges", {"score": own}))
    )
    large = partial(cp.ges, table(2000, 5000))
    yield Figure("GES, 2,000 variables, 5,000 rows", seconds(large, warm=False), "s")


@races
def lingam() -> Iterator[Race]:
    """LiNGAM"""
    for variables, rows in ((3, 200), (8, 1000), (12, 2000), (60, 5000)):
        noise = np.random.default_rng(0).uniform(-1, 1, (rows, variables))
        data = propagate(noise, linear_model(variables, rows, 2)[1])
        case = Case("lingam", {"X": data}, 1)
        yield against_r(f"LiNGAM, {variables} variables, {rows:,} rows", case)
