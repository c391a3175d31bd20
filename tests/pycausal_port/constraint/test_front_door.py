import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp
from pycausal_port import progress
from pycausal_port.cli.main import main

SEARCHES = ["pc", "fci", "rfci", "fci_plus"]


def sample(seed, count=12, rows=150, degree=4):
    rng = np.random.default_rng(seed)
    weights = np.triu(rng.random((count, count)) < degree / count, 1) * rng.uniform(0.4, 1, count)
    values = rng.normal(size=(rows, count)) @ np.linalg.inv(np.eye(count) - weights)
    names = [f"v{i:02}" for i in rng.permutation(count)]
    return pd.DataFrame(values, columns=names), cp.Graph.from_matrix(weights, "from_to", names)


@pytest.mark.parametrize("method", SEARCHES)
def test_the_order_of_the_columns_changes_nothing_but_the_layout(method):
    ports_differ = False
    for seed in range(6):
        data, _ = sample(seed)
        turned = data.iloc[:, ::-1]
        one, other = (cp.discover(table, method) for table in (data, turned))
        assert one.graph == other.graph and len(one.disputed) == len(other.disputed)
        assert other.graph.labels == tuple(turned.columns)
        assert dict(one.sepsets) == dict(other.sepsets)
        test = cp.GaussCITest.from_data(data)
        for (a, b), given in other.sepsets.items():
            assert method != "pc" or other.p_max.loc[a, b] >= 0.01
            assert method != "fci_plus" or test(a, b, given) >= 0.01
        port = getattr(cp, method)
        assert cp.discover(turned, method, like_r=True).graph == port(turned, 0.01).graph
        ports_differ |= port(data, 0.01).graph != port(turned, 0.01).graph
    assert ports_differ


def test_a_matrix_of_gaps_goes_by_the_tables_order():
    data, _ = sample(0)
    a, _, b = cp.discover(data, "pc").graph.edges[0]
    gaps = np.outer(data.columns == a, data.columns == b)
    assert b not in cp.discover(data, "pc", fixed_gaps=gaps | gaps.T).graph.neighbours(a)


@pytest.mark.filterwarnings("error")
def test_pc_gives_a_graph_that_effects_can_be_read_from_and_reverses_few_arrows():
    reversed_here = reversed_by_port = 0
    for seed in range(10):
        data, dag = sample(seed, 25, 1000, 3)
        data = data.sort_index(axis=1)  # The causal order would flatter the port.
        dag = dag.subgraph(data.columns)
        fit, port = cp.discover(data, "pc"), cp.pc(data, 0.01)
        assert cp.is_valid_graph(fit.graph, "cpdag")
        assert ((fit.graph.marks != 0) == (port.graph.marks != 0)).all()
        cp.ida(*data.columns[[0, -1]], data.cov(), fit.graph, "optimal")
        reversed_here += (fit.graph.directed & dag.directed.T).sum()
        reversed_by_port += (port.graph.directed & dag.directed.T).sum()
    assert 3 * reversed_here < reversed_by_port


def test_the_closest_class_is_the_true_one_under_an_oracle():
    for seed in range(30):
        _, dag = sample(seed, 8, 1)
        fit = cp.pc(cp.DSepTest(dag), 0.5, u2pd="closest", maj_rule=seed % 2 == 0)
        assert fit.graph == cp.dag2cpdag(dag) and not fit.disputed


def test_knowledge_is_obeyed_by_a_valid_graph():
    for seed in range(15):
        data, _ = sample(seed)
        names = sorted(data.columns)
        tiers = [names[:3], names[3:7]]
        fit = cp.discover(data, "pc", tiers=tiers, required=[(names[9], names[8])])
        assert cp.is_valid_graph(fit.graph, "pdag")
        assert names[9] in fit.graph.parents(names[8])
        for early in tiers[0]:
            assert set(fit.graph.neighbours(early)) & set(tiers[1]) <= set(
                fit.graph.children(early)
            )


def test_knowledge_that_leaves_only_a_cycle_is_refused():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 4)) @ (np.eye(4, 3) + 1))
    with pytest.raises(cp.InputError, match="only this cycle"):
        cp.discover(data, "pc", forbidden=[(0, 1), (1, 2), (2, 0)])


def test_conflicts_are_still_marked_on_request_and_so_are_cycles():
    cycles = 0
    for seed in range(40):
        data = sample(seed, degree=5)[0].sort_index(axis=1)
        fit = cp.discover(data, "pc", maj_rule=False, solve_confl=True)
        port = cp.pc(data, 0.01, solve_confl=True)
        assert not fit.cycle and (fit.graph == port.graph) == (not port.cycle)
        cycles += bool(port.cycle)
    assert cycles
    drawn = {"u2pd": "rand", "rng": 1}
    assert cp.discover(data, "pc", **drawn).graph == cp.pc(data, 0.01, **drawn).graph


@pytest.fixture(scope="module")
def confounded():
    """b and c have a hidden cause, so a -> b <- c and b -> c <- d both hold."""
    a, b, c, d, hidden = np.random.default_rng(0).normal(size=(5, 2000))
    return pd.DataFrame({"a": a, "b": a + hidden + b, "c": d + hidden + c, "d": d})


def test_a_disputed_direction_is_marked_wherever_it_is_shown(confounded, tmp_path):
    fit = cp.pc(confounded, 0.01)
    assert list(map(str, fit.graph.edges)) == ["a -> b", "b -> c", "d -> c"]
    assert "a -> b, b -> c (disputed), d -> c" in repr(fit)
    for figure in fit.plot(), cp.plot_graphs({"pc": fit}):
        assert [line.get_linestyle() for line in figure.axes[0].lines] == ["-", "--", "-"]
        assert "disputed" in figure.legends[0].texts[0].get_text()
    for form in "dot", "dagitty", "graphml", "csv", "json":
        cp.write_graph(fit, path := tmp_path / f"g.{form}")
        assert cp.read_graph(path) == fit.graph and "disputed" in path.read_text()
        if form in ("dot", "dagitty"):
            [line] = [line for line in path.read_text().splitlines() if "disputed" in line]
            assert line.replace('"', "").strip().startswith("b -> c")
    assert pd.read_csv(tmp_path / "g.csv")["disputed"].tolist() == [False, True, False]
    assert json.loads((tmp_path / "g.json").read_text())["edges"][1]["disputed"]


def test_the_command_does_not_call_a_disputed_direction_a_cause(confounded, tmp_path, capsys):
    confounded.to_csv(table := tmp_path / "data.csv", index=False)
    out = tmp_path / "g.dot"
    main(["discover", str(table), "--method", "pc", "--set", "like_r=true", "--out", str(out)])
    printed = capsys.readouterr().out
    assert "a causes b" in printed and "b causes c" not in printed
    assert "b and c are linked; the direction is disputed" in printed
    assert "disputed" in out.read_text()


@pytest.mark.parametrize("search", [cp.pc, cp.fci])
def test_an_edge_that_the_rules_want_both_ways_is_disputed(search):
    """a, b -> c - d <- e, f, where the tests deny a collider at c or d on the middle edge."""
    edges = {"ac", "bc", "cd", "de", "df"}

    def test(x, y, given):
        pair = "".join(sorted(x + y))
        if pair in ("ab", "ef"):
            return float(not given)
        return float(pair not in edges and bool({"c", "d"} & set(given)))

    fit = search(test, 0.5, labels=list("abcdef"))
    assert [{edge.source, edge.target} for edge in fit.disputed] == [{"c", "d"}]


def test_nothing_is_disputed_under_an_oracle_with_hidden_causes():
    for seed in range(15):
        _, dag = sample(seed, 9, 1)
        test, seen = cp.DSepTest(dag), dag.labels[2:]
        assert not cp.fci(lambda *question, test=test: test(*question), 0.5, labels=seen).disputed


@pytest.mark.parametrize("method", SEARCHES)
def test_no_test_conditions_on_a_tier_later_than_both_ends(method):
    for seed in range(8):
        data, dag = sample(seed, 10, 300)
        tier = {label: place // 3 for place, label in enumerate(data.columns)}
        tiers = [[label for label in tier if tier[label] == number] for number in range(4)]
        asked = []

        def spying(table, asked=asked):
            test = cp.GaussCITest.from_data(table)
            return lambda *question: asked.append(question) or test(*question)

        fit = cp.discover(data, method, tiers=tiers, test=spying)
        assert all(tier[z] <= max(tier[x], tier[y]) for x, y, given in asked for z in given)
        assert fit.graph == cp.discover(data, method, tiers=tiers).graph
        exact = getattr(cp, method)(cp.DSepTest(dag), 0.5, tiers=tiers)
        assert ((exact.graph.marks != 0) == (dag.marks != 0)).all()


@pytest.mark.parametrize("rule", ["maj_rule", "conservative"])
def test_votes_are_right_on_a_triple_that_only_possible_d_sep_separates(rule):
    # Spirtes, Glymour and Scheines's example: a and e are separated by b, d and f alone.
    arrows = ["ta", "tb", "ud", "ue", "fb", "cf", "ch", "hd", "be", "da"]
    wrong = 0
    for extra in [], ["ma", "me"]:
        dag = cp.Graph.from_edges(map(tuple, arrows + extra))
        seen = [label for label in dag.labels if label not in "tu"]
        test, truth = cp.DSepTest(dag), cp.dag2pag(dag, ["t", "u"]).graph
        ask = {"data": lambda *question, test=test: test(*question), "alpha": 0.5, "labels": seen}
        fit = cp.fci(**ask, **{rule: True})
        assert fit.graph == truth and "like_r" in repr(fit)
        wrong += cp.fci(**ask, **{rule: True}, like_r=True).graph != truth
    assert wrong


def one_factor(count):
    rng = np.random.default_rng(0)
    return rng.normal(size=(2000, 1)) + rng.normal(size=(2000, count))


@pytest.mark.parametrize("method", SEARCHES)
def test_a_search_that_cannot_end_is_refused_after_few_tests(method):
    asked = 0

    def dependent(x, y, given):
        nonlocal asked
        asked += 1
        return 0.0

    with pytest.raises(cp.InputError, match="`m_max` to 1"):
        getattr(cp, method)(dependent, 0.01, labels=range(40))
    assert asked < 70_000


def test_one_common_factor_is_refused_and_the_advice_helps():
    with pytest.raises(cp.InputError, match="`m_max` to 4 or less"):
        cp.discover(one_factor(40), "pc")
    assert cp.discover(one_factor(40), "pc", m_max=3).max_ord == 3


def test_possible_d_sep_is_refused_if_all_its_edges_together_are_too_much():
    """On a ring of colliders, every variable is a candidate for every edge."""

    def ring(x, y, given):
        return float((x - y) % 26 not in (1, 25))

    with pytest.raises(
        cp.InputError, match=r"Possible-D-SEP .* would not end; .* m_max \(at most \d"
    ):
        cp.fci(ring, 0.5, labels=range(26))
    assert len(cp.fci(ring, 0.5, labels=range(26), m_max=1).graph.edges) == 26


def test_a_long_search_says_what_is_done_and_what_remains(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_LINE_SECONDS", 0.001)
    pairs, shown = list(combinations(range(14), 2)), ""

    def waiting(x, y, given):
        nonlocal shown
        for _ in range(10**6 * ((x, y, given) == (*pairs[9], [1]))):
            if "10 of 91 edges done" in (shown := shown + capsys.readouterr().err):
                break
        return 0.0

    cp.skeleton(waiting, 0.01, labels=range(14), m_max=1)
    assert "Tests given 1 of up to 1 variables: 10 of 91 edges done" in shown


def test_threads_that_test_ahead_change_nothing_in_possible_d_sep(monkeypatch):
    monkeypatch.setattr("pycausal_port.independence.scan._LONG_NANOSECONDS", 0)
    rng = np.random.default_rng(3)
    links = np.triu(rng.random((8, 8)) < 0.45, 1) * rng.uniform(0.4, 0.9, (8, 8))
    rows = rng.normal(size=(300, 8)) @ np.linalg.inv(np.eye(8) - links)
    alone, shared = (cp.fci(rows, 0.05, test="mixed", num_cores=cores) for cores in (1, 3))
    assert len(alone.n_edge_tests_pdsep) > 3 and (alone.p_max_array > 0.05).any()
    assert (alone.graph, dict(alone.sepsets)) == (shared.graph, dict(shared.sepsets))
    assert alone.n_edge_tests_pdsep == shared.n_edge_tests_pdsep
    assert (alone.p_max_array == shared.p_max_array).all()
