from collections import Counter
from functools import cache
from itertools import permutations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp

FAMILIES = [((),), ((), (1,)), ((), (0, 2), (3,))]


@cache
def all_dags(count):
    """As sets of arrows."""
    found = set()
    for order in permutations(range(count)):
        pairs = [(a, b) for i, a in enumerate(order) for b in order[i + 1 :]]
        for chosen in product([0, 1], repeat=len(pairs)):
            found.add(frozenset(pair for pair, kept in zip(pairs, chosen, strict=True) if kept))
    return sorted(found, key=sorted)


def class_of(arrows, family):
    """What equivalent DAGs share: their skeleton, colliders and arrows across a target's edge."""
    skeleton = frozenset(map(frozenset, arrows))
    colliders = {
        (a, b, c)
        for a, b in arrows
        for c, d in arrows
        if b == d and a < c and {a, c} not in skeleton
    }
    cut = {(a, b) for a, b in arrows if any((a in one) != (b in one) for one in family)}
    return skeleton, frozenset(colliders | cut)


def arrows_of(dag):
    return frozenset((edge.source, edge.target) for edge in dag.edges)


def total(score, arrows):
    parents = ([a for a, b in arrows if b == node] for node in score.labels)
    return sum(map(score.local_score, score.labels, parents))


def edits(arrows, phase, count):
    if phase == "forward":
        pairs = permutations(range(count), 2)
        return [arrows | {pair} for pair in pairs if not {pair, pair[::-1]} & arrows]
    return [arrows - {pair} | ({pair[::-1]} if phase == "turning" else set()) for pair in arrows]


def climb_by_brute_force(score, family):
    """GIES by its definition: edit one arrow of any DAG in the class."""
    classes = {dag: class_of(dag, family) for dag in all_dags(4)}
    value = cache(lambda dag: total(score, dag))
    current, before = frozenset(), None
    while current != before:
        before = current
        for phase in ("forward", "backward", "turning"):
            while True:
                members = [dag for dag in classes if classes[dag] == classes[current]]
                near = [new for dag in members for new in edits(dag, phase, 4) if new in classes]
                best = max(near, key=value, default=current)
                if value(best) <= value(current) + 1e-7:
                    break
                current = best
    return classes[current]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("seed", range(8))
def test_searches_agree_with_brute_force(model, seed, family):
    _, values, targets = model(seed, 4, 200, family, 0.8)
    score = cp.GaussL0penIntScore(values, targets)
    assert class_of(arrows_of(cp.gies(score).dag), family) == climb_by_brute_force(score, family)
    assert cp.simy(score).score == pytest.approx(max(total(score, dag) for dag in all_dags(4)))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("seed", range(4))
def test_the_graph_kept_step_by_step_is_the_essential_graph(model, seed, family):
    _, values, targets = model(seed, 30, 400, family, 0.12)
    fit = cp.gies(values, targets)
    assert fit.graph == cp.dag2essgraph(fit.dag, family)


@pytest.mark.parametrize("search", [cp.gies, cp.gds])
@pytest.mark.parametrize("seed", range(3))
def test_no_single_edit_improves_the_result(model, search, seed):
    _, values, targets = model(seed, 10, 300, FAMILIES[2], 0.35)
    fit = search(values, targets)
    for phase in ("forward", "backward", "turning"):
        for arrows in edits(arrows_of(fit.dag), phase, 10):
            if nx.is_directed_acyclic_graph(nx.DiGraph(list(arrows))):
                assert total(fit.scorer, arrows) <= fit.score + 1e-7


@pytest.mark.parametrize("search", [cp.gies, cp.simy])
def test_a_users_function_gives_the_compiled_answer_and_no_question_repeats(model, search):
    _, values, targets = model(5, 7, 300, FAMILIES[1])
    score, asked = cp.GaussL0penIntScore(values, targets), Counter()

    def local_score(variable, parents):
        asked[variable, parents] += 1
        return score.local_score(variable, parents)

    fit = search(local_score, [None, 1], labels=range(7))
    assert max(asked.values()) == 1
    assert fit.graph == search(score).graph
    assert fit.score == pytest.approx(search(score).score)
    with pytest.raises(cp.InputError, match="only a Gaussian"):
        _ = fit.model


@pytest.mark.parametrize("search", [cp.gds, cp.simy])
def test_a_subclass_can_rule_out_parents_with_nan(search):
    class OneWay(cp.Score):
        def local_score(self, variable, parents):
            return np.nan if any(parent < variable for parent in parents) else len(parents)

    assert arrows_of(search(OneWay("abc")).dag) == {("b", "a"), ("c", "a"), ("c", "b")}


@pytest.mark.parametrize("search", [cp.ges, cp.simy, cp.ages])
def test_the_zero_and_units_of_a_column_do_not_matter(collider, search):
    expected = cp.Graph.from_edges([("a", "c"), ("b", "c")])
    assert search(collider + 1e9).graph == search(collider * [1e-9, 1, 1e9]).graph == expected


def test_the_result_holds_the_fitted_model(collider):
    fit = cp.ges(collider)
    assert fit.model.weights["c"].tolist() == pytest.approx([1, 1, 0], abs=0.15)
    assert "a -> c" in repr(fit)


def test_an_intervention_directs_an_edge():
    cause, noise = np.random.default_rng(0).standard_normal((2, 400))
    data = np.column_stack([noise + cause * (np.arange(400) < 200), cause])
    assert str(*cp.ges(data).graph.edges) == "0 -- 1"
    assert str(*cp.gies(data, [None] * 200 + [0] * 200).graph.edges) == "1 -> 0"


@pytest.mark.parametrize("seed", range(5))
def test_gds_breaks_ties_even_where_uncentred_sums_lose_every_digit(model, seed):
    values = model(seed, 5)[1] + 1e9
    fit = cp.gds(values)
    assert fit.dag.edges
    for parent, child in arrows_of(fit.dag):
        parents = set(np.flatnonzero(fit.dag.directed[:, child]).tolist())
        local = fit.scorer.local_score
        assert local(child, parents) > local(child, parents - {parent})


def test_other_forms_of_targets(collider):
    by_row = pd.Series([None, "c"] * 250)
    expected = cp.gies(collider, by_row).score
    assert expected != cp.ges(collider).score
    flags = pd.DataFrame({name: by_row == name for name in collider})
    assert cp.gies(collider, cp.mat2targets(flags)).score == expected
    nested = pd.concat({"cell": collider}, axis=1)
    assert cp.gies(nested, [None, ("cell", "c")] * 250).score == expected
    with pytest.raises(cp.InputError, match="another order"):
        cp.gies(collider.sort_values("a"), by_row)


@pytest.mark.parametrize("search", [cp.ges, cp.gds, cp.ages])
def test_limits_hold(model, search):
    values = model(0, 8, density=0.9)[1]

    def degrees(**limit):
        return (search(values, **limit).graph.marks != 0).sum(axis=0)

    assert degrees().max() > 3
    assert degrees(max_degree=2).max() == 2
    assert degrees(max_degree=0.01).max() == 3
    assert degrees(max_degree={5: 1})[5] == degrees(max_degree=[np.inf] * 7 + [1])[7] == 1
    assert degrees(fixed_gaps=[(0, other) for other in range(1, 8)])[0] == 0


@pytest.mark.parametrize("search", [cp.ges, cp.ages])
def test_adaptive_search_reopens_the_gap_that_shields_a_collider(collider, search):
    data = collider.assign(b=collider.b - 0.2 * collider.a, c=collider.c - 0.2 * collider.a)
    assert len(search(data, fixed_gaps=[("a", "b")]).graph.edges) == 2
    for adaptive in ("vstructures", "triples"):
        assert len(search(data, fixed_gaps=[("a", "b")], adaptive=adaptive).graph.edges) == 3


@pytest.mark.parametrize("seed", range(3))
def test_the_path_of_ages_is_what_ges_finds_at_each_penalty(model, seed):
    values = model(seed, 7, 500)[1]
    fit = cp.ages(values)
    assert np.all(np.diff(fit.lambdas) <= 0)
    for penalty, cpdag in zip(fit.lambdas[1:], fit.cpdags[1:], strict=True):
        score = cp.GaussL0penObsScore(values, lambda_=penalty + 1e-6)
        assert cp.ges(score, phase=["forward", "backward"], iterate=False).graph == cpdag
    assert np.all(fit.graph.directed >= fit.cpdags[-1].directed)
    assert np.all(fit.dag.directed >= fit.graph.directed)


@pytest.mark.parametrize("search", [cp.ges, cp.gds, cp.simy, cp.ages])
def test_dependent_columns_are_named(collider, search):
    with pytest.raises(cp.InputError, match="'a', 'b', 'd' are linearly dependent"):
        search(collider.assign(d=5 - collider.a - collider.b))


def test_wide_data_runs_within_a_degree_and_is_refused_without(model):
    values = model(0, 60, 15, density=0.05)[1]
    assert cp.ges(values, max_degree=2).graph.edges
    with pytest.raises(cp.InputError, match="max_degree"):
        cp.ges(values)
    with pytest.raises(cp.InputError, match="max_degree"):
        cp.ges(np.random.default_rng(0).standard_normal((60, 150)))


@pytest.mark.parametrize("search", [cp.ges, cp.gds, cp.ages])
def test_too_many_columns_are_refused(search):
    with pytest.raises(cp.InputError, match="20,001 columns"):
        search(np.random.default_rng(0).random((3, 20_001)))


def test_one_variable():
    for search in (cp.ges, cp.gds, cp.simy, cp.ages):
        assert search(np.arange(5.0)[:, None]).graph.labels == (0,)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"phase": ["forward", "sideways"]}, "phase"),
        ({"phase": []}, "phase"),
        ({"adaptive": True}, "adaptive"),
        ({"iterate": "no"}, "iterate"),
        ({"max_degree": 1.5}, "max_degree"),
        ({"max_degree": [1, 2]}, "2 bounds for 3"),
        ({"max_degree": {"z": 1}}, "no variable 'z'"),
        ({"fixed_gaps": np.tri(3, k=-1, dtype=bool)}, "symmetric"),
        ({"labels": "ab"}, "2 labels for 3"),
    ],
)
def test_bad_options_are_named(collider, options, message):
    with pytest.raises(cp.InputError, match=message):
        cp.ges(collider, **options)


def test_bad_scores_are_refused(collider):
    with pytest.raises(cp.InputError, match="labels"):
        cp.ges(lambda variable, parents: 0)
    with pytest.raises(cp.InputError, match="not a number"):
        cp.ges(lambda variable, parents: None, labels="ab")
    with pytest.raises(cp.InputError, match="share of the rows"):
        cp.ges(lambda variable, parents: 0, labels="ab", max_degree=0.5)
    with pytest.raises(cp.InputError, match="its own labels and targets"):
        cp.gies(cp.GaussL0penObsScore(collider), [None] * 500)


def test_simy_refuses_too_many_variables_before_it_scores_any():
    with pytest.raises(cp.InputError, match="at most 24"):
        cp.simy(lambda variable, parents: 1 / 0, labels=range(25))


@pytest.mark.parametrize("family", FAMILIES)
def test_an_essential_graph_is_the_union_of_its_class(family):
    unions = {}
    for dag in all_dags(4):
        unions.setdefault(class_of(dag, family), set()).update(dag)
    for dag in all_dags(4):
        graph = cp.dag2essgraph(cp.Graph.from_edges(dag, range(4)), family)
        arcs = np.argwhere(graph.to_array("from_to")).tolist()
        assert set(map(tuple, arcs)) == unions[class_of(dag, family)]


def test_the_best_single_target_directs_most_edges_in_the_worst_case():
    classes = {}
    for dag in all_dags(4):
        classes.setdefault(class_of(dag, [()]), []).append(cp.Graph.from_edges(dag, range(4)))
    for dags in classes.values():
        cpdag = cp.dag2cpdag(dags[0])
        sure = [
            min(cp.dag2essgraph(dag, [None, node]).directed.sum() for dag in dags)
            for node in range(4)
        ]
        chosen = cp.opt_target(cpdag, 1)
        assert [sure[node] for node in chosen] == ([max(sure)] if len(dags) > 1 else [])


def test_an_unlimited_target_halves_a_clique():
    complete = cp.Graph.from_matrix(1 - np.eye(8), "from_to")
    assert len(cp.opt_target(complete)) == 4


@pytest.mark.parametrize(
    ("edges", "size", "message"),
    [
        (["a -- b", "b -- c"], 2, "max_size"),
        (["a -- b", "b -- c", "c -- d", "d -- a"], None, "no DAG"),
        (["a -- b", "b -- c", "a -> c"], 1, "a -> c"),
        (["a -> b", "b -> c", "c -> a"], 1, "cycle"),
        ([f"{a} -- {b}" for a in range(19) for b in range(a)], 1, "cliques"),
    ],
)
def test_opt_target_refuses_what_it_cannot_answer(edges, size, message):
    with pytest.raises(cp.InputError, match=message):
        cp.opt_target(cp.Graph.from_edges(edge.split() for edge in edges), size)
