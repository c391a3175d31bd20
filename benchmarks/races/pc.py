"""PC, its skeleton search and its steps."""

import graphlib
import math
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import pycausal_port as cp
import r_reference
from r_reference import Case
from r_reference.cases.draw import graph_nel
from r_reference.values import RFunction, RObject

from ..measure import Figure, against_r, in_new_process, r_seconds, race, races, seconds
from ..workloads import linear_model

ALPHA = 0.01
SAMPLE_TESTS = Path(r_reference.__file__).parent / "R" / "answers" / "independence.R"
FAST = {"skel.method": "stable.fast"}


def gaussian_case(data, function="pc", **options):
    statistics = {"C": np.corrcoef(data.T), "n": len(data)}
    arguments = {"suffStat": statistics, "indepTest": RFunction("gaussCItest"), "alpha": ALPHA}
    return Case(function, arguments | {"p": data.shape[1]} | options, random_state=1)


def discrete_data(variables, rows, levels, degree=2):
    """A Bayesian network on the linear model's graph, with uniformly random probability tables."""
    rng = np.random.default_rng([variables, rows, levels])
    edges = linear_model(variables, degree=degree)[1] != 0
    data = np.zeros((rows, variables), int)
    parents = {node: np.flatnonzero(edges[:, node]) for node in range(variables)}
    for node in graphlib.TopologicalSorter(parents).static_order():
        tables = rng.dirichlet(np.ones(levels), levels ** len(parents[node])).cumsum(axis=1)
        strata = data[:, parents[node]] @ levels ** np.arange(len(parents[node]))
        data[:, node] = (rng.random((rows, 1)) > tables[strata, :-1]).sum(axis=1)
    return data


def discrete_case(data, test="disCItest", **options):
    statistics = {"dm": data, "nlev": data.max(axis=0) + 1, "adaptDF": False}
    arguments = {"suffStat": statistics, "indepTest": RFunction(test), "alpha": ALPHA}
    return Case("pc", arguments | {"p": data.shape[1]} | options)


def rscript(code):
    return subprocess.check_output(["Rscript", "-e", code], text=True, stderr=subprocess.DEVNULL)


def script_seconds(setup, call, data):
    """The best of three times of an R call on the data frame `data`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        pd.DataFrame(data).to_csv(path, index=False)
        timing = f"cat(min(replicate(3, system.time({call})[['elapsed']])))"
        return float(rscript(f"data <- read.csv('{path.as_posix()}'); {setup}; {timing}"))


@races
def pc_gaussian():
    """Gaussian PC from the correlation matrix, checks of the matrix included"""
    for work, shape, peer, options, target in [
        ("1,000 variables", (1000, 1000, 3), "R, stable.fast", FAST, 50),
        ("60 variables, dense", (60, 5000, 8), "R, stable.fast", FAST, 30),
        ("10 variables", (10, 1000, 2), "R", {}, 5),
    ]:
        data, _ = linear_model(*shape)
        case = gaussian_case(data, **options)
        corr, rows = case.arguments["suffStat"].values()
        method = options.get("skel.method", "stable")

        def ours(corr=corr, rows=rows, method=method):
            return cp.pc(cp.GaussCITest(corr, rows), ALPHA, skel_method=method)

        yield race(f"PC, {work}", ours, peer, r_seconds(case), target)


@races
def pc_discrete():
    """PC with the G² test, the coding of the data included"""
    data = discrete_data(30, 10_000, 3)
    work, theirs = "PC with G², 30 x 10,000", r_seconds(discrete_case(data, **{"m.max": 3}))

    def ours(data=data):
        return cp.pc(cp.DisCITest(data), ALPHA, m_max=3, like_r=True)

    yield race(work, ours, "R", theirs, 500)
    call = f"bnlearn::pc.stable(data, test = 'mi', alpha = {ALPHA}, max.sx = 3)"
    theirs = script_seconds("data[] <- lapply(data, factor)", call, data)
    yield race(work, ours, "R, bnlearn", theirs, 10)
    # Cutting Gaussian data leaves some dependence given any set, so many more tests are made.
    cut = linear_model(30, 10_000, 2)[0].argsort(axis=0).argsort(axis=0) * 3 // 10_000
    theirs = script_seconds("data[] <- lapply(data, factor)", call, cut)
    yield race(f"{work}, cut from Gaussian data", lambda: ours(cut), "R, bnlearn", theirs, 10)
    for work, data, test in [
        ("3 binary x 100", discrete_data(3, 100, 2), "binCItest"),
        ("15 binary x 1,000", discrete_data(15, 1000, 2), "binCItest"),
        ("6 x 10,000 with 20 levels", discrete_data(6, 10_000, 20), "disCItest"),
    ]:
        theirs = r_seconds(discrete_case(data, test))
        yield race(
            f"PC, {work}", lambda data=data: cp.pc(data, ALPHA, test="g2", like_r=True), "R", theirs
        )


@races
def pc_options():
    """PC off the default path"""
    usual, _ = linear_model(60)
    hub = linear_model(13, degree=0)[0]
    hub[:, 1:] += hub[:, :1]
    gaps = np.triu(np.random.default_rng(0).random((60, 60)) < 0.5)
    for work, case in {
        "skeleton, 3 variables": gaussian_case(linear_model(3, degree=1)[0], "skeleton"),
        "skeleton, 60 variables": gaussian_case(usual, "skeleton"),
        "PC, 3 variables": gaussian_case(linear_model(3, degree=1)[0]),
        "PC, original": gaussian_case(usual, **{"skel.method": "original"}),
        "PC, conservative": gaussian_case(usual, conservative=True),
        "PC, majority rule": gaussian_case(usual, **{"maj.rule": True, "solve.confl": True}),
        "PC, retry": gaussian_case(usual, u2pd="retry"),
        "PC, fixed gaps": gaussian_case(usual, fixedGaps=gaps | gaps.T),
        "PC, a hub with 12 neighbours": gaussian_case(hub),
        "PC, 300 variables x 50 rows": gaussian_case(linear_model(300, 50)[0], **FAST),
    }.items():
        yield against_r(work, case)


@races
def pc_own_test():
    """PC with a user's test, a t test of the partial correlation in each language"""
    from scipy.special import stdtr

    data, _ = linear_model(30)
    corr, rows = np.corrcoef(data.T), len(data)

    def test(x, y, given):
        block = [x, y, *given]
        inverse = np.linalg.inv(corr.take(block, 0).take(block, 1))
        r, df = inverse[0, 1] / math.sqrt(inverse[0, 0] * inverse[1, 1]), rows - len(block)
        return 2 * stdtr(df, -abs(r) * math.sqrt(df / (1 - r * r)))

    # Not through the harness, whose recording of each question would slow R down.
    theirs = script_seconds(
        "suppressMessages(library(pcalg)); sample_functions <- list();"
        f"source('{SAMPLE_TESTS.as_posix()}'); own <- list(corr = cor(data), rows = nrow(data))",
        f"pc(own, sample_functions$user_test, {ALPHA}, p = ncol(data))",
        data,
    )
    yield race("PC, 30 variables", lambda: cp.pc(test, ALPHA, labels=range(30)), "R", theirs)


@races
def pc_steps():
    """The steps of PC after the skeleton"""
    for count in 5, 20, 100:
        data, _ = linear_model(count)
        fit = cp.skeleton(data, ALPHA)
        rows = [np.array([*pair, *given]) + 1 for pair, given in fit.sepsets.items()]
        theirs = RObject("pcAlgo", {"graph": graph_nel(fit.graph.marks != 0), "sepsets": rows})
        for name, ours in {
            "udag2pdag": lambda fit=fit: cp.udag2pdag(fit, rng=1),
            "udag2pdagRelaxed": lambda fit=fit: cp.udag2pdag_relaxed(fit),
            "udag2pdagSpecial": lambda fit=fit: cp.udag2pdag_special(fit, rng=1),
        }.items():
            case = Case(name, {"gInput": theirs}, random_state=1)
            yield race(f"{name}, {count} variables", ours, "R", r_seconds(case))
        arguments = {**gaussian_case(data).arguments, "sk": theirs, "version.unf": np.array([2, 1])}
        del arguments["p"]
        yield race(
            f"pc.cons.intern, {count} variables",
            lambda fit=fit, data=data: cp.pc_cons_intern(fit, data, ALPHA),
            "R",
            r_seconds(Case("pc.cons.intern", arguments)),
        )


@races
def pc_python_peer():
    """PC from a DataFrame, against causal-learn"""
    from causallearn.search.ConstraintBased.PC import pc

    for count in 10, 50:
        frame = pd.DataFrame(linear_model(count)[0])
        theirs = seconds(
            lambda frame=frame: pc(frame.to_numpy(), ALPHA, show_progress=False), warm=False
        )
        work = f"PC, {count} variables"
        yield race(work, lambda frame=frame: cp.pc(frame, ALPHA), "causal-learn", theirs)


@races
def pc_scale():
    """PC on wide and long tables, and in a new process"""
    imports = "import pycausal_port as cp; from benchmarks.workloads import linear_model\n"
    _, peak = in_new_process(imports + "cp.pc(linear_model(5000)[0], 0.01)")
    yield Figure("PC, 5,000 variables x 1,000 rows: peak memory", peak, "MB", at_most=1000)

    rows, _ = linear_model(50, 100_000)
    short = seconds(lambda: cp.pc(rows, ALPHA))
    rows, _ = linear_model(50, 1_000_000)
    growth = seconds(lambda: cp.pc(rows, ALPHA)) / short
    yield Figure("PC, 50 columns: time for 1,000,000 rows over 100,000", growth, "x", at_most=10)
    table = "import numpy as np, pandas as pd, pycausal_port as cp\n"
    table += "frame = pd.DataFrame(np.random.default_rng(0).normal(size=(10**6, 50)), copy=False)\n"
    _, peak = in_new_process(table + "cp.pc(frame, 0.01)")
    share = peak * 2**20 / rows.nbytes
    yield Figure(
        "PC, 1,000,000 x 50: the process's peak memory over the table", share, "x", at_most=3
    )

    ours = "import numpy as np, pycausal_port as cp\n"
    ours += "print(cp.pc(np.random.default_rng(0).normal(size=(1000, 10)).cumsum(axis=1), 0.01))"
    theirs = "library(pcalg); x <- t(apply(matrix(rnorm(10000), 1000), 1, cumsum));"
    theirs += "pc(list(C = cor(x), n = 1000), gaussCItest, 0.01, p = 10)"
    ratio = min(in_new_process(ours)[0] for _ in range(3)) / seconds(lambda: rscript(theirs))
    yield Figure(
        "A new process that runs a small PC: time over Rscript's", ratio, "x", at_most=1.25
    )
