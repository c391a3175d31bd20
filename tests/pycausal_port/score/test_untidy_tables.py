import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pycausal_port as cp
from pycausal_port.score.records import usual_score
from pycausal_port.score.traits import Item, evidence_for_answer
from pycausal_port.table.dataset import Dataset
from pycausal_port.table.tails import by_normal_scores, tail_lengths

from .tables import edges, pairs, random_arcs

TRUTH = ["a -> c", "b -> c", "c -> d"]


def collider(noise="normal", rows=2000):
    a, b, e, f, g = getattr(np.random.default_rng(3), noise)(size=(5, rows))
    return pd.DataFrame({"a": a, "b": b, "c": a + b + f, "d": a + b + f + g, "e": e})


def with_gaps(data):
    return data.mask(np.random.default_rng(0).random(data.shape) < 0.05)


SPOILED = {
    "a row in other units": lambda data: data.mul(np.where(data.index == 0, 300, 1), axis=0),
    "one wild value": lambda data: data.assign(c=data.c.mask(data.index == 0, 9999)),
    "a skewed scale": np.exp,
    "large counts": lambda data: np.exp(5 + 0.5 * data).apply(np.random.default_rng(0).poisson),
}


@pytest.mark.parametrize("fault", SPOILED)
def test_outliers_and_skewed_scales_do_not_change_the_graph(fault):
    data = SPOILED[fault](collider())
    assert edges(cp.boss(data, score="gaussian")) != TRUTH
    for method in None, "ges", "pc":
        assert edges(cp.discover(data, method)) == TRUTH
    assert edges(cp.boss_fci(data)) == ["a o-> c", "b o-> c", "c -> d"]
    assert "normal scores" in repr(cp.boss(data))


def test_normal_scores_go_with_gaps_and_other_columns():
    data = with_gaps(np.exp(collider()))
    assert edges(cp.discover(data, "pc", missing="at_random")) == TRUTH
    assert edges(cp.boss(data.assign(e=np.where(data.e > 1, "yes", "no")))) == TRUTH


def test_skewed_noise_in_a_linear_model_keeps_its_numbers():
    data = collider("lognormal")
    assert tail_lengths(Dataset.of(data)).all()
    fit = cp.boss(data)
    assert edges(fit) == TRUTH and isinstance(fit.scorer, cp.GaussL0penIntScore)


def test_ranks_are_not_taken_for_the_edges_that_few_rows_make_them_miss():
    for seed in range(6):
        rng = np.random.default_rng(seed)
        slopes = random_arcs(rng, 25, 6) * rng.uniform(0.5, 1, (25, 25))
        slopes *= rng.choice([-1, 1], (25, 25))
        values = rng.exponential(size=(100, 25)) @ np.linalg.inv(np.eye(25) - slopes)
        assert usual_score(Dataset.of(values)) == "gaussian"


def test_a_number_may_stand_beside_its_logarithm():
    data = collider().assign(raw=lambda data: np.exp(data.e))
    assert frozenset(["e", "raw"]) in pairs(cp.boss(data).graph)


def test_tails_and_normal_scores_are_scipys():
    data = with_gaps(np.exp(collider()).round(2).assign(e=collider().e, f=np.arange(2000) % 50 < 1))
    table = Dataset.of(data.astype(float))
    kurtosis = stats.kurtosis(data[list("abcd")], nan_policy="omit")
    assert tail_lengths(table) == pytest.approx([*kurtosis, 0, 0])
    expected = table.frame.assign(
        **{name: stats.norm.ppf((data[name].rank() - 0.5) / data[name].count()) for name in "abcde"}
    )
    np.testing.assert_allclose(by_normal_scores(table).cells.values, expected)


@pytest.mark.parametrize(("parts", "names"), [("abe", "'a', 'b', 'e', 't'"), ("d", "'d', 't'")])
def test_gaps_do_not_hide_a_total_or_a_copy(parts, names):
    data = collider().assign(t=lambda data: data[list(parts)].sum(axis=1))
    with pytest.raises(cp.InputError, match=f"{names} are linearly dependent"):
        cp.boss(with_gaps(data))
    data["t"] += np.random.default_rng(1).normal(0, 0.05, len(data))
    assert frozenset([parts[0], "t"]) in pairs(cp.boss(with_gaps(data)).graph)


@pytest.mark.parametrize("method", [None, "ges"])
def test_scores_take_gaps_to_be_missing_at_random_and_say_so(method):
    data = collider().assign(a=lambda data: data.a.mask(data.c > 1))
    with pytest.warns(UserWarning, match="taken to be missing at random"):
        assert edges(cp.discover(data, method)) == TRUTH
    assert edges(cp.discover(data, method, missing="at_random")) == TRUTH
    with pytest.raises(cp.InputError, match="'a' has missing values"):
        cp.discover(data, method, missing="error")
    with pytest.raises(cp.InputError, match="no test-wise deletion"):
        cp.discover(data, method or "boss", missing="testwise")


@pytest.mark.parametrize("run", [cp.boss, cp.discover, lambda data: cp.discover(data, "pc")])
@pytest.mark.parametrize(("tick", "message"), [(1, "what a blank means"), (np.nan, "only missing")])
def test_ticked_boxes_and_empty_columns_are_named(run, tick, message):
    with pytest.raises(cp.InputError, match=f"'box' .*{message}"):
        run(collider().assign(box=lambda data: np.where(data.a > 0, tick, np.nan)))


@pytest.mark.parametrize(("wraps", "score"), [(False, "ordinal"), (True, "categorical")])
def test_a_sample_of_the_cells_tells_tables_from_sums(monkeypatch, wraps, score):
    monkeypatch.setattr("pycausal_port.score.codes._MOST_CELLS", 30)
    rng = np.random.default_rng(0)
    causes = rng.choice(4, (4000, 3), p=[0.55, 0.25, 0.1, 0.1])
    total = causes.sum(axis=1) + rng.binomial(1, 0.2, 4000)
    effect = total % 4 if wraps else np.digitize(total + rng.normal(size=4000), [1, 3, 5])
    assert usual_score(Dataset.of(np.column_stack([causes, effect]))) == score


def test_a_wrong_treatment_of_gaps_is_told_the_right_ones():
    with pytest.raises(cp.InputError, match="'at_random', not 'impute'"):
        cp.discover(collider(), missing="impute")


def test_columns_that_share_few_rows_are_not_linked_by_chance():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(1000, 10)))
    assert not cp.boss(noise.mask(rng.random(noise.shape) < 0.7)).graph.edges


def test_a_treatment_that_its_cause_nearly_decides_keeps_the_confounding_edge():
    for seed in range(8):
        rng = np.random.default_rng(seed)
        z, e = rng.normal(size=(2, 1500))
        x = 1.0 * (5 * z + rng.normal(0, 1.8, 1500) > 0)
        data = with_gaps(pd.DataFrame({"z": z, "x": x, "y": x + z + e}))
        assert edges(cp.boss(data, tiers=[["z"], ["x"], ["y"]])) == ["x -> y", "z -> x", "z -> y"]


@pytest.mark.parametrize("cuts", [[0.5], [-1, 0.8]])
def test_the_rows_tell_whether_an_answer_or_its_trait_acts(cuts):
    z, e, f = np.random.default_rng(0).normal(size=(3, 20_000))
    trait, latent = 0.9 * z + np.sqrt(0.19) * e, np.array([[1, 0.9], [0.9, 1]])
    item = Item.of(1.0 * np.digitize(trait, cuts))
    assert evidence_for_answer(item, item.scores + z + f, z[:, None], latent) > 20
    assert evidence_for_answer(item, 2 * trait + z + f, z[:, None], latent) < -20
