import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import pycausal_port as cp
from pycausal_port.analysis.consensus import consensus_of
from pycausal_port.cli.main import main


def table():
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 500))
    return pd.DataFrame({"a": a, "b": b, "c": a - b + c, "d": 0.25 * (a - b + c) + d})


def test_strength_is_the_partial_correlation_and_reaches_the_files(tmp_path):
    data = table()
    stability = cp.bootstrap(data, repeats=8, workers=1)
    edges = cp.edge_table(data, stability)
    fit = smf.ols("c ~ a + b", data).fit()
    expected = (fit.tvalues / np.sqrt(fit.tvalues**2 + fit.df_resid))[["a", "b"]]
    assert edges["strength"][:2].tolist() == pytest.approx(expected.tolist())
    assert edges["sign"].tolist() == ["positive", "negative", "positive"]
    assert edges["stability"].tolist() == [*map(stability.share, stability.graph.edges)]
    for form in "json", "csv", "dot", "graphml":
        cp.write_graph(stability, path := tmp_path / f"graph.{form}", details=edges)
        assert cp.read_graph(path) == stability.graph
        assert "negative" in path.read_text()
    assert nx.read_graphml(path).edges["b", "c"]["strength"] == edges["strength"][1]
    groups = data.assign(a=pd.cut(data.a, 3, labels=[*"xyz"]).astype(str))
    first = cp.edge_table(groups, stability.graph).iloc[0]
    assert (first.sign, first.strength > 0.3) == ("", True)


def test_the_consensus_of_any_graphs_is_valid():
    rng = np.random.default_rng(1)
    for _ in range(60):
        linked = np.triu(rng.random((7, 7)) < 0.5, 1)
        ends = rng.choice([2, 3], (3, 7, 7)) * (linked | linked.T)
        graphs = [cp.Graph(marks) for marks in ends]
        found = consensus_of(graphs, graphs[0], 0.5)
        assert cp.is_valid_graph(found)
        assert np.array_equal(found.marks != 0, linked | linked.T)
        pags = [cp.Graph(np.where(rng.random((7, 7)) < 0.4, m > 0, m), kind="pag") for m in ends]
        pag = consensus_of(pags, pags[0], 0.5)
        assert cp.pag2mag_am(pag, 0) is not None


def test_graphs_that_agree_are_their_own_consensus():
    for seed in range(20):
        dag = cp.random_dag(8, 0.35, rng=seed)
        for graph in dag, cp.dag2cpdag(dag), cp.dag2pag(dag, list(dag.labels[:2])).graph:
            assert consensus_of([graph], graph, 0.5) == graph


def test_the_consensus_follows_the_votes_and_the_tiers():
    stability = cp.bootstrap(table(), repeats=10, workers=1, tiers=[["d"], ["a", "b", "c"]])
    graphs = list(stability.graphs())
    assert np.mean([g.directed for g in graphs], axis=0) == pytest.approx(stability.frequencies)
    assert not stability.consensus().parents("d")
    assert np.array_equal(stability.consensus(0.8).marks != 0, stability.adjacencies >= 0.8)


def test_a_weak_edge_goes_first_along_the_path():
    path = cp.edge_path(table(), values=[60, 5])
    assert (path.option, path.values) == ("lambda_", (5, 60))
    assert path.edges[["a", "b", "lasts"]].to_numpy().tolist()[1:] == [["b", "c", 2], ["c", "d", 1]]
    by_level = cp.edge_path(table(), "pc")
    assert by_level.graphs[2] == cp.discover(table(), "pc", alpha=0.01).graph
    with pytest.raises(cp.InputError, match="no significance level or penalty"):
        cp.edge_path(table(), "lingam")


def test_the_command(tmp_path, capsys):
    table().to_csv(source := tmp_path / "data.csv", index=False)
    asked = "--effect a d --effect d a --check --path --bootstrap 6 --workers 1 --consensus"
    assert main(["discover", str(source), *asked.split(), "--out", str(tmp_path / "g.json")]) == 0
    printed = capsys.readouterr().out
    for words in (
        "3 consensus edges",
        "(strength -0.",
        "d does not cause a",
        "Path over the penalty",
    ):
        assert words in printed
    assert "one unit more of a changes d by +0.2" in printed
    assert "does not contradict" in printed
    assert json.loads((tmp_path / "g.json").read_text())["edges"][1]["sign"] == "negative"
    for wrong in "--effect a e", "--effect a a", "--consensus", "--method pcmci --check":
        assert main(["discover", str(source), *wrong.split()]) != 0
        assert "estimated edge" not in capsys.readouterr().out
