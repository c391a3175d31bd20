"""Cases for tpc's functions and ParallelPC's searches."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ..fixture import Case
from ..specs.micd import MICD_TESTS
from ..values import RFunction, RObject
from . import fci, pc, pinned_cases, random_cases
from .draw import Draw, graph_nel, names
from .independence import constraints, search_arguments
from .micd import statistics_for


def _search(draw: Draw) -> tuple[dict[str, Any], np.ndarray]:
    """A search's arguments, and the tiers that they amount to."""
    with_micd = draw.chance(0.25)
    count = draw.variables(3, 5 if with_micd else draw.choice([7, 8, 12, 16]))
    arguments = search_arguments(draw, count)
    if with_micd:
        test = draw.choice(MICD_TESTS)
        arguments |= {"indepTest": RFunction(test), "suffStat": statistics_for(draw, test, count)}
    arguments |= draw.options({"m.max": [0, 1, 2, 3.0, np.inf]}, 0.2)
    if draw.chance(0.15):
        return arguments, np.ones(count)
    tiers = draw.rng.choice([1, 2, 3.5, 10][: draw.integer(2, 4)], count)
    tiers = np.sort(tiers) if draw.chance(0.3) else tiers
    return arguments | {"tiers": tiers}, tiers


@random_cases("tskeleton", shipped=8)
def tskeleton(draw: Draw) -> dict[str, Any]:
    arguments, tiers = _search(draw)
    options: dict[str, list[Any]] = {"method": ["stable", "original"]}
    if arguments["indepTest"].name not in MICD_TESTS:
        options["NAdelete"] = [True, False]
    return arguments | constraints(draw, len(tiers)) | draw.options(options)


@random_cases("tpc", shipped=24)
def tpc(draw: Draw) -> dict[str, Any]:
    arguments, tiers = _search(draw)
    count, lots = len(tiers), draw.rng.random(len(tiers))
    for name, chosen in {
        "context.all": (tiers == tiers.min()) & (lots < 0.3),
        "context.tier": lots > 0.8,
    }.items():
        if chosen.any() and draw.chance(0.4):
            is_named = "labels" in arguments and draw.chance(0.5)
            arguments[name] = arguments["labels"][chosen] if is_named else chosen.nonzero()[0] + 1
    forbidden = draw.rng.random((count, count)) < draw.choice([0.05, 0.15, 0.4])
    arguments |= draw.options({"forbEdges": [forbidden, forbidden.astype(float)]})
    return arguments | ({"conservative": True, "maj.rule": False} if draw.chance(0.3) else {})


@random_cases("MeekRules", shipped=10)
def meek_rules(draw: Draw) -> dict[str, Any]:
    count = draw.variables(4, 14)
    fit = pc.random_fit(draw, count, draw.choice([0.2, 0.4]), degrees=[3, 5, 7])
    options: dict[str, list[Any]] = {
        "solve.confl": [True],
        "unfVect": [pc.some_triples(draw, fit)],
        "rules": [draw.rng.random(4) < 0.7],
    }
    return {"gInput": fit} | draw.options(options)


@pinned_cases
def colliders() -> Iterator[Case]:
    """1 -> 2 <- 3. If its edges are weak, 2 does not visibly link the others."""
    apart = np.eye(3, k=2, dtype=bool)
    cases: list[tuple[str, float, dict[str, Any]]] = [
        ("end-without-voting-neighbours", 0.15, {"tiers": np.array([1, 2, 2])}),
        ("context-with-a-forbidden-edge", 0.5, {"context.all": 1, "forbEdges": apart}),
        ("context-with-a-gap", 0.5, {"context.all": 1, "forbEdges": apart | apart.T}),
    ]
    for name, size, known in cases:
        statistics = {"C": np.eye(3) + size * (np.eye(3, k=1) + np.eye(3, k=-1)), "n": 500}
        test = {"suffStat": statistics, "indepTest": RFunction("gaussCItest"), "alpha": 0.05}
        yield Case("tpc", {**test, "p": 3, **known}, name=name)


@pinned_cases
def fourth_rule() -> Iterator[Case]:
    """1 -- 3 -> 4 -> 2 orients 1 -> 2, but in tpc only if 1 -- 4."""
    for name, joined in ("fourth-rule", True), ("fourth-rule-without-its-diagonal", False):
        edges = np.zeros((4, 4), bool)
        edges[[0, 1, 0, 2, 2, 3], [1, 0, 2, 0, 3, 1]] = True
        edges[0, 3] = edges[3, 0] = joined
        fit = RObject("pcAlgo", {"graph": graph_nel(edges, names(4)), "sepsets": []})
        yield Case("MeekRules", {"gInput": fit, "rules": np.arange(4) == 3}, name=name)


_NOT_IN_PARALLEL_PC = {"selectionBias", "jci", "contextVars", "numCores"}


def _parallel_pc(search: str, way: str, draw: Draw) -> dict[str, Any]:
    """pcalg's cases, in the options that ParallelPC has."""
    generate = {"skeleton": pc.skeleton, "pc": pc.pc, "fci": fci.fci, "rfci": fci.rfci}[search]
    method = "method" if search == "skeleton" else "skel.method"
    arguments = {k: v for k, v in generate(draw).items() if k not in _NOT_IN_PARALLEL_PC}
    if way == "stable":
        return arguments | ({method: "stable"} if arguments.get(method) == "stable.fast" else {})
    cores = "num_workers" if search == "skeleton" else "num.cores"
    return arguments | {method: "parallel", cores: 2}


for _name in "skeleton", "pc", "fci", "rfci":
    for _way in "stable", "parallel":
        random_cases(f"{_name}_{_way}", shipped=3)(partial(_parallel_pc, _name, _way))


@pinned_cases
def statistics_of_one_item() -> Iterator[Case]:
    oracle = {"suffStat": {"g": graph_nel(np.eye(3, k=1) != 0)}, "indepTest": RFunction("dsepTest")}
    yield Case("pc_parallel", oracle | {"alpha": 0.5, "p": 3, "num.cores": 2}, name="one-statistic")
