import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

import pycausal_port as cp

EDGES = [("z", "x"), ("z", "y"), ("x", "y"), ("w", "y"), ("i", "x")]
DAG = cp.Graph.from_edges(EDGES)
NUMBERS = ["estimate", "lower", "upper"]


def table(rows=600, seed=0):
    z, w, i, a, b = np.random.default_rng(seed).normal(size=(5, rows))
    x = z + i + a
    return pd.DataFrame({"z": z, "w": w, "i": i, "x": x, "y": 2 * x + 3 * z + w + b})


def row_of(data, graph=DAG, x="x", y="y", **options):
    (row,) = cp.effect(data, x, y, graph, **options).estimates.itertuples()
    return row


def test_lines_give_the_slope_and_its_hc3_interval():
    data = table()
    fit = smf.ols("y ~ x + z + w", data).fit(cov_type="HC3", use_t=True)
    row = row_of(data, level=0.9)
    assert row.adjusted_for == ("z", "w")
    assert row[1:4] == pytest.approx([fit.params["x"], *fit.conf_int(0.1).loc["x"]])
    moved = data.assign(x=1e6 * data.x + 1e9, z=1e-7 * data.z, y=data.y + 1e7)[::-1]
    assert np.multiply(row_of(moved, level=0.9)[1:4], 1e6) == pytest.approx(row[1:4], rel=1e-5)


def test_a_yes_no_outcome_gets_the_average_difference_in_risk():
    data, rng = table(2000), np.random.default_rng(1)
    data["x"] = 1.0 * (data.x > 0)
    data["y"] = 1.0 * (rng.random(2000) < expit(data.x + data.z - 1))
    margins = smf.logit("y ~ x + z + w", data).fit(disp=0).get_margeff(dummy=True)
    found = cp.effect(data.assign(y=np.where(data.y, "yes", "no")), "x", "y", DAG)
    estimate, lower, upper = found.estimates.loc[0, NUMBERS]
    assert estimate == pytest.approx(margins.margeff[0])
    assert (upper - lower) / 3.92 == pytest.approx(margins.margeff_se[0], rel=0.05)
    assert "x = 1 instead of 0 changes the probability of y = yes by +0." in found.sentence


def test_categories_get_a_row_each():
    data = table(3000)
    codes = np.digitize(data.x, [-1, 1])
    data["y"] += np.array([0, 3, -1])[codes] - 2 * data.x
    data["x"] = np.array([*"abc"])[codes]
    found = cp.effect(data, "x", "y", DAG).estimates
    assert found["estimate"].tolist() == pytest.approx([3, -1], abs=0.15)
    assert found["contrast"].tolist() == ["x = b instead of a, on y", "x = c instead of a, on y"]
    risks = cp.effect(data, "i", "x", DAG).estimates["estimate"]
    assert risks[0] < 0 < risks[2]
    assert risks.sum() == pytest.approx(0, abs=0.02)


def test_a_curved_confounder_and_an_uneven_effect_do_not_bias_it():
    rng = np.random.default_rng(2)
    data = table(4000)
    data["x"] = 1.0 * (rng.random(4000) < expit(data.z**2 + 2 * data.w - 3))
    data["y"] = data.z**2 + data.x * (1 + 2 * data.w) + rng.normal(size=4000)
    assert abs(smf.ols("y ~ x + z + w", data).fit().params["x"] - 1) > 1
    assert row_of(data).estimate == pytest.approx(1, abs=0.25)


def test_gaps_that_depend_on_the_outcome_are_filled():
    data = table(3000)
    data["y"] += 4 * np.random.default_rng(3).normal(size=3000)
    data.loc[data.y > 0, "z"] = np.nan
    assert row_of(data.dropna()).upper < 1.7
    row = row_of(data)
    assert row.lower < 2 < row.upper
    assert row.rows == 3000
    assert row_of(table().assign(w=lambda t: t.w.mask(t.index < 50))).rows == 550


def test_a_class_has_the_possibilities_of_ida():
    rng = np.random.default_rng(4)
    for seed in range(8):
        dag = cp.random_dag(6, 0.5, rng=seed)
        noise = rng.normal(size=(200, 6))
        white = (noise - noise.mean(axis=0)) @ np.linalg.inv(np.linalg.cholesky(np.cov(noise.T))).T
        covariance, cpdag = cp.true_cov(dag), cp.dag2cpdag(dag)
        data = pd.DataFrame(white @ np.linalg.cholesky(covariance).T, columns=dag.labels)
        x, y = (dag.labels[i] for i in rng.permutation(6)[:2])
        found = cp.effect(data, x, y, cpdag).estimates["estimate"]
        assert {*found.round(6)} == {*cp.ida(x, y, covariance, cpdag, "global").round(6)}


@pytest.mark.parametrize(
    ("graph", "adjusted"),
    [
        (cp.Graph.from_edges(EDGES, unobserved=["z"]), None),
        (cp.Graph.from_edges([*EDGES, ("x", "<->", "y")]), None),
        (cp.Graph.from_edges([("x", "o->", "y"), ("w", "o->", "y")]), None),
        (cp.Graph.from_edges([*EDGES[1:], ("z", "<->", "x")]), ("z", "w")),
        (cp.Graph.from_edges([*EDGES[2:], ("z", "x"), ("z", "<->", "y")]), ("w", "z")),
        (cp.Graph.from_edges(EDGES, unobserved=["w"]), ("z",)),
        (cp.dag2pag(DAG).graph, ("z", "w")),
    ],
)
def test_hidden_causes(graph, adjusted):
    found = cp.effect(table().drop(columns=list(graph.unobserved)), "x", "y", graph)
    assert found.estimates["adjusted_for"].tolist() == [adjusted]
    assert found.identified == (adjusted is not None) == ("not identified" not in found.sentence)


def test_what_a_search_over_environments_found_counts():
    def result(hidden=(), acted=()):
        return cp.EnvironmentsResult(DAG, DAG, None, {1: acted}, hidden, False)

    data, site = table(), np.arange(600) % 2
    assert not cp.effect(data, "x", "y", result(hidden=[("x", "y", "z", "w")])).identified
    data = data.assign(x=data.x + 4 * site, y=data.y + 20 * site)
    assert not cp.effect(data, "x", "y", result(acted=("x", "y"))).identified
    row = row_of(data, result(acted=("x", "y")), environments=site)
    assert row.estimate == pytest.approx(2, abs=0.1)
    data.loc[site == 1, "y"] = data.w
    row = row_of(data, perturbed=np.where(site, "y", None))
    assert (row.rows, row.estimate) == (300, pytest.approx(2, abs=0.1))


def test_one_treated_row_gives_a_wide_interval():
    data = table().assign(x=np.arange(600) == 0)
    row = row_of(data, cp.Graph.from_edges([("x", "w")]), y="w")
    assert row.upper - row.lower == pytest.approx(3.92 * data.w.std(), rel=0.02)


def test_no_path_is_no_effect():
    assert row_of(table(), x="y", y="x")[1:5] == (0, 0, 0, ())
    assert row_of(table(), x="w", y="x")[1:5] == (0, 0, 0, ())


def test_a_bootstrap_spans_the_graphs_and_keeps_the_tiers():
    data = table()[["x", "y"]]
    narrow = row_of(data, cp.Graph.from_edges([("x", "y")]))
    both = cp.effect(data, "x", "y", cp.bootstrap(data, repeats=6, workers=1)).estimates
    assert both[NUMBERS].to_numpy() == pytest.approx(np.array([narrow[1:4], [0, 0, 0]]))

    def fickle(rows):
        is_forward = len(rows) == 600 or rows.x.mean() > data.x.mean()
        return cp.Graph.from_edges([("x", "y") if is_forward else ("y", "x")])

    wide = row_of(data, cp.bootstrap(data, fickle, repeats=10, workers=1))
    assert wide.lower == 0 < wide.estimate == narrow.estimate < wide.upper
    ordered = cp.bootstrap(data, repeats=6, workers=1, tiers=[["x"], ["y"]])
    assert row_of(data, ordered)[1:4] == pytest.approx(narrow[1:4])


def test_half_samples_that_miss_a_weak_edge_do_not_make_it_zero():
    data = table()[["x", "w"]].assign(y=lambda t: t.w + 0.08 * t.x).drop(columns="w")
    halves = cp.bootstrap(data, repeats=20, workers=1, tiers=[["x"], ["y"]], lambda_=4)
    assert 0.1 < halves.adjacencies.loc["x", "y"] < 0.9
    assert row_of(data, halves).lower > 0
    assert row_of(data, halves, "y", "x")[1:4] == (0, 0, 0)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda t: t.drop(columns="z"), "no such column"),
        (lambda t: t.assign(x=1), "constant"),
        (lambda t: t.assign(x=2 * t.z), "cannot be told apart"),
        (lambda t: t.assign(z=np.inf), "infinite"),
        (lambda t: t.assign(z=t.index.astype(str)), "categories"),
        (lambda t: t.assign(z=np.nan), "too few"),
        (lambda t: t[:4], "too few"),
    ],
)
def test_bad_data_is_refused(change, words):
    with pytest.raises(cp.InputError, match=words):
        cp.effect(change(table()), "x", "y", DAG)


def test_a_drawn_cycle_is_refused():
    with pytest.raises(cp.InputError, match="cycle"):
        cp.effect(table(), "x", "y", cp.Graph.from_edges([*EDGES, ("y", "i")]))


def test_confounders_that_interact_or_curve_steeply_do_not_bias_it():
    z, w, a, b = np.random.default_rng(0).normal(size=(4, 3000))
    graph = cp.Graph.from_edges([*EDGES[:4], ("w", "x")])
    for common in z * w, np.exp(z):
        data = pd.DataFrame({"z": z, "w": w, "x": common + a, "y": 3 * common + a + b})
        assert row_of(data, graph).estimate == pytest.approx(1, abs=0.06)


def test_rows_that_lack_the_outcome_count_in_the_average():
    data, rng = table(3000), np.random.default_rng(1)
    data["x"] = rng.random(3000) < expit(data.z)
    data["y"] = data.x * (1 + 2 * data.z) + data.z + rng.normal(size=3000)
    data.loc[rng.random(3000) < expit(2 * data.z), "y"] = np.nan
    row = row_of(data)
    assert row.lower < 1 < row.upper < row.lower + 0.6 and row.rows == data.y.count()


def test_no_event_in_five_treated_rows_is_no_proof_of_an_effect():
    data = table().assign(x=np.arange(600) < 5, y=np.arange(600) % 5 == 0)
    data.loc[0, "y"] = False
    row = row_of(data)
    assert row.lower < row.estimate < 0 < row.upper


def test_long_codes_are_named_in_full():
    data = table().assign(x=1000001.0 + np.arange(600) % 2)
    assert "x = 1000002 instead of 1000001" in cp.effect(data, "x", "y", DAG).sentence


def test_a_term_that_only_rows_without_the_outcome_could_fit_is_left_out(recwarn):
    data = table().assign(z=["a", "b"] * 299 + ["c", "c"])
    data["y"] = data.x + 3 * data.w * (data.z == "a") + data.i
    data.loc[599, "y"] = np.nan
    found = cp.effect(data, "x", "y", DAG)
    assert "interaction of z and w" in str(found) and not recwarn


def treated_by_age(steepness, seed, rows=1000):
    """The treatment adds 1, but 5 in the old, who all get it if the rule is steep."""
    rng = np.random.default_rng(seed)
    z, noise = rng.normal(size=(2, rows))
    x = rng.random(rows) < expit(steepness * z)
    return pd.DataFrame({"z": z, "x": x, "y": z + x + 4 * np.maximum(z - 1.2, 0) * x + noise})


CONFOUNDED = cp.Graph.from_edges(EDGES[:3])


def test_poor_overlap_keeps_the_effect_to_the_rows_with_a_match():
    found = [cp.effect(treated_by_age(7, seed), "x", "y", CONFOUNDED) for seed in range(20)]
    rows = pd.concat(one.estimates for one in found)
    assert rows["estimate"].mean() == pytest.approx(1, abs=0.1) and rows["rows"].max() < 750
    assert all("overlap poorly in z" in one.notes[0] for one in found)
    assert rows["applies_to"].tolist() == pytest.approx((rows["rows"] / 1000).tolist())
    assert all(" of the rows where the groups overlap, " in one.sentence for one in found)


def test_a_samples_set_without_overlap_does_not_cost_the_answer():
    data = treated_by_age(0.7, 0)
    data["w"] = data["x"] + np.random.default_rng(1).normal(0, 0.01, len(data))
    graphs = [
        cp.Graph.from_edges([*EDGES[:3], *more], labels=list(data))
        for more in ([("x", "w")], [("w", "x"), ("w", "y")])
    ]
    turns = iter([0, 0, 1, 0, 0, 0])
    stability = cp.bootstrap(data, lambda table: graphs[next(turns)], repeats=5, workers=1)
    found = cp.effect(data, "x", "y", stability)
    assert found.identified and "leaves out the 20%" in " ".join(found.notes)


def sampled(data, *edge_lists):
    """A bootstrap with the first graph on all the rows, and the others on its samples."""
    graphs = iter([cp.Graph.from_edges(edges, labels=list(data)) for edges in edge_lists])
    return cp.bootstrap(data, lambda table: next(graphs), repeats=len(edge_lists) - 1, workers=1)


def test_samples_without_a_path_are_told_whichever_sample_is_last():
    data, unlinked = table(), EDGES[:2]
    for samples in [unlinked, EDGES], [EDGES, unlinked]:
        notes = cp.effect(data, "x", "y", sampled(data, EDGES, *samples)).notes
        assert "In 50%, no path leads" in " ".join(notes)


def test_an_effect_that_only_the_samples_identify_has_no_estimate():
    data, hidden = table(), [("x", "->", "m"), ("m", "->", "y"), ("x", "<->", "m")]
    data["m"] = data["x"] + data["w"]
    found = cp.effect(data, "x", "y", sampled(data, hidden, EDGES, EDGES))
    assert found.estimates["estimate"].isna().all() and "not identified" in found.sentence


def test_a_few_rows_without_a_match_stay_and_are_told():
    found = cp.effect(treated_by_age(3, 1), "x", "y", CONFOUNDED)
    assert found.estimates["rows"][0] == 1000 and "no match in some group" in found.notes[0]


def test_groups_without_overlap_have_no_effect_to_tell():
    with pytest.raises(cp.InputError, match="groups of 'x' hardly overlap in 'z'"):
        cp.effect(treated_by_age(1e6, 0), "x", "y", CONFOUNDED)


@pytest.mark.parametrize("share", [0.01, 0.5])
def test_a_rare_or_mildly_confounded_treatment_keeps_every_row(share):
    for seed in range(10):
        data = treated_by_age(0.7, seed)
        data["x"] &= np.random.default_rng(seed + 50).random(len(data)) < 2 * share
        assert row_of(data, CONFOUNDED).rows == len(data)


@pytest.mark.parametrize("method", [None, "fci", "bootstrap"])
def test_a_confounder_counts_although_the_search_missed_its_edge_to_the_outcome(method):
    def draw(seed, confounding):
        z, i, a, b = np.random.default_rng(seed).normal(size=(4, 2000))
        x = 2 * z + i + a
        return pd.DataFrame({"z": z, "i": i, "x": x, "y": x + confounding * z + b})

    plain, data = draw(0, 0), draw(1, 0.5)
    learnt = cp.bootstrap(plain, repeats=5) if method == "bootstrap" else cp.discover(plain, method)
    assert row_of(plain, learnt).adjusted_for == ()
    row = row_of(data, learnt)
    assert row.adjusted_for == ("z",)
    assert row.estimate == pytest.approx(smf.ols("y ~ x + z", data).fit().params["x"])
    assert "z predicts both x and y" in repr(cp.effect(data, "x", "y", learnt))
    assert row_of(data, learnt.graph).adjusted_for == ()


def test_an_effect_that_the_samples_leave_unidentified_claims_no_adjustment():
    rng = np.random.default_rng(67)
    slopes = np.triu(rng.random((8, 8)) < 0.4, 1) * rng.uniform(0.3, 1.5, (8, 8))
    slopes *= rng.choice([-1, 1], (8, 8))
    data = pd.DataFrame(rng.normal(size=(300, 8)) @ np.linalg.inv(np.eye(8) - slopes)).iloc[:, 1:]
    learnt = cp.bootstrap(data, "fci", repeats=6, workers=1)
    assert "2 predicts both" in repr(cp.effect(data, 3, 4, learnt.result))
    found = cp.effect(data, 3, 4, learnt)
    assert not found.identified
    assert "predicts both" not in repr(found)
