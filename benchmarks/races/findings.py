"""Coverage of `effect` and level of `check_graph`. The figures in docs/findings.md are these."""

import warnings

import numpy as np
import pandas as pd
from scipy.special import expit

import pycausal_port as cp

from ..measure import Figure, races

SEED = 20270104
TRIANGLE = cp.Graph.from_edges(
    [*((z, end) for z in ("z", "group") for end in "xy"), ("w", "y"), ("x", "y")]
)


def cohort(rng, rows, design):
    """A table, and by row the change in y's mean that x makes: the truth is their mean."""
    z, w, noise, other = rng.normal(size=(4, rows))
    group = rng.choice(3, rows, p=[0.5, 0.3, 0.2])
    pull = 0.6 * z + np.array([0, 0.8, -0.6])[group]
    base = 0.8 * z + 0.5 * w + np.array([0, -0.7, 0.9])[group]
    x = pull + other if "number" in design else 1.0 * (rng.random(rows) < expit(pull))
    change = np.full(rows, 0.7)
    if design == "x of three categories":
        x += 1.0 * (rng.random(rows) < expit(pull - 1))
    if "uneven noise" in design:
        noise = rng.standard_t(5, rows) * (0.3 + np.abs(x) + 0.5 * (group == 1))
    if design == "a curve and an interaction":
        base, change = base + np.exp(z / 1.5), 0.7 + 0.8 * z + (group == 2)
    y = base + change * x + noise
    if "yes/no outcome" in design:
        risk = expit(base - 1 + 0.7 * x)
        y = np.where(rng.random(rows) < risk, "yes", "no")
        change = (
            0.7 * risk * (1 - risk) if "number" in design else expit(base - 0.3) - expit(base - 1)
        )
    table = pd.DataFrame({"z": z, "w": w, "group": np.array([*"abc"])[group], "x": x, "y": y})
    if design == "x of three categories":
        table["x"] = np.array(["0 none", "1 low", "2 high"])[x.astype(int)]
    if design == "gaps at random":
        table = table.mask(rng.random(table.shape) < 0.05)
    if design == "gaps that depend on y":
        table.loc[rng.random(rows) < expit(1.5 * y - 2), "z"] = np.nan
    return table, change


DESIGNS = (
    *("a number", "a number, uneven noise", "yes/no x, uneven noise", "x of three categories"),
    *("a yes/no outcome", "a number, a yes/no outcome", "a curve and an interaction"),
    *("gaps at random", "gaps that depend on y"),
)


def coverage(design, runs, rows=500, seed=SEED):
    truth = cohort(np.random.default_rng(seed), 10**6, design)[1].mean()
    draws = (cohort(np.random.default_rng([seed, run]), rows, design)[0] for run in range(runs))
    found = (cp.effect(table, "x", "y", TRIANGLE).estimates.iloc[0] for table in draws)
    return 100 * np.mean([row.lower <= truth <= row.upper for row in found])


@races
def effect_coverage(runs=1000, seed=SEED):
    for design in DESIGNS:
        covered = coverage(design, runs, seed=seed)
        yield Figure(f"effect on a true graph, {design}: covered", covered, "%", at_least=93)
        yield Figure(f"effect on a true graph, {design}: not too wide", covered, "%", at_most=97)


def sparse_weights(rng, count=10, degree=2):
    """An upper triangle of slopes from 0.3 to 1, of either sign, with at least one."""
    arcs = np.triu(rng.random((count, count)) < degree / (count - 1), 1)
    arcs[0, 1] |= not arcs.any()
    return arcs * rng.uniform(0.3, 1, arcs.shape) * rng.choice([-1, 1], arcs.shape)


def sampled(rng, weights, rows, design="normal"):
    """A table and its graph. The names do not tell the causal order."""
    names, columns = [f"v{i}" for i in rng.permutation(len(weights))], {}
    values = np.zeros((rows, len(weights)))
    for node, name in enumerate(names):
        mean, noise = values @ weights[:, node], rng.normal(size=rows)
        if design == "uneven noise":
            noise = rng.standard_t(6, rows) * (0.5 + np.abs(np.tanh(mean)))
        if design == "curves":
            mean = (values + np.cos(values) - 1) @ weights[:, node]
        values[:, node] = columns[name] = mean + noise
        if design == "categories" or (design == "mixed, with gaps" and node % 2):
            values[:, node] = codes = np.digitize(values[:, node], [-0.6, 0.6]) - 1
            columns[name] = np.array([*"bca"])[codes]
        if design == "five-point items":
            columns[name] = np.digitize(values[:, node] / values[:, node].std(), [-1, -0.3, 0.3, 1])
    table = pd.DataFrame(columns)
    if design == "mixed, with gaps":
        table = table.mask(rng.random(table.shape) < 0.03)
    edges = [(names[a], names[b]) for a, b in np.argwhere(weights)]
    return table, cp.Graph.from_edges(edges, names)


@races
def effect_on_a_learnt_graph(runs=60, rows=1000, repeats=50, seed=SEED + 1):
    """Up to five pairs of a cause and its descendant in each graph of ten variables."""
    found = []
    for run in range(runs):
        rng = np.random.default_rng([seed, run])
        weights = sparse_weights(rng)
        (table, dag), totals = sampled(rng, weights, rows), np.linalg.inv(np.eye(10) - weights)
        stability = cp.bootstrap(table, repeats=repeats, workers=1)
        graphs = {
            "the bootstrap": stability,
            "the learnt class": stability.graph,
            "one DAG of the learnt class": stability.result.dag,
            "the true class": cp.dag2cpdag(dag),
            "the true DAG": dag,
        }
        for a, b in rng.permutation(np.argwhere(np.abs(np.triu(totals, 1)) > 1e-9))[:5]:
            ends = dag.labels[a], dag.labels[b]
            for name, graph in graphs.items():
                limits = cp.effect(table, *ends, graph).estimates[["lower", "upper"]]
                lower, upper = limits.sort_values("lower").to_numpy().T
                covered = any((lower - 1e-9 <= totals[a, b]) & (totals[a, b] <= upper))
                reached = np.maximum.accumulate(upper)
                between = np.maximum(lower[1:] - reached[:-1], 0).sum()
                span = reached[-1] - lower[0]
                found.append((name, covered, span - between, span))
    columns = ["name", "covered", "width", "span"]
    summary = pd.DataFrame(found, columns=columns).groupby("name", sort=False)
    sizes = summary[["width", "span"]].median()
    for name, covered in summary["covered"].mean().items():
        least, most = (90, 2) if name == "the bootstrap" else (None, None)
        title, (width, span) = f"effect from {name}", sizes.loc[name] / sizes.loc["the true DAG"]
        yield Figure(f"{title}: covered by a row", 100 * covered, "%", at_least=least)
        yield Figure(f"{title}: median width of its rows together", width, "x", at_most=most)
        yield Figure(f"{title}: median span, lowest to highest limit", span, "x")


@races
def check_graph_levels(runs=200, rows=500, seed=SEED):
    """Eight variables. The edge that is left out has the slope 0.3, beside noise of size 1."""
    designs = "normal", "uneven noise", "curves", "categories", "mixed, with gaps"
    for design in (*designs, "five-point items"):
        rejected, found, alarms = [], [], []
        for run in range(runs):
            rng = np.random.default_rng([seed, run])
            weights = sparse_weights(rng, 8)
            weak = tuple(rng.choice(np.argwhere(weights)))
            weights[weak] = 0.3
            table, dag = sampled(rng, weights, rows, design)
            ends = tuple(dag.labels[end] for end in weak)
            lacking = cp.Graph.from_edges([e for e in dag.edges if e[::2] != ends], dag.labels)
            with warnings.catch_warnings(action="ignore"):
                check = cp.check_graph(table, dag)
                if run % 4 == 0:
                    found.append(cp.check_graph(table, lacking).rejected)
            rejected.append(check.rejected)
            alarms.append(bool(check.assumptions))
        title = f"check_graph, {design}"
        yield Figure(f"{title}: true graph rejected", 100 * np.mean(rejected), "%", at_most=5)
        yield Figure(f"{title}: missing edge found", 100 * np.mean(found), "%")
        yield Figure(f"{title}: an assumption doubted", 100 * np.mean(alarms), "%")
