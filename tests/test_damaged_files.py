"""A damaged file gives a result or one of our own errors. FUZZ_ROUNDS makes the run longer."""

import json
import os
import random
import re
import shutil
from contextlib import suppress
from pathlib import Path

import networkx as nx
import pytest

import pycausal_port as cp
from r_reference.errors import HarnessError
from r_reference.store import load_fixture, shipped_fixtures

pytestmark = pytest.mark.filterwarnings("ignore")
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 200))
WORDS = "subgraph node edge graph dag pag latent label lag kind admg null true nan inf 1e999 -1 1.5"
SCRAPS = [*"{}[]\"';,=:+<>@\\#&0é\0\ufeff\n\r\t ", *WORDS.split(), "9" * 400]
SCRAPS += ["->", "<-", "<->", "--", "/*", "//", '""', "[]", "{}"]
VALUES = [None, True, -1, 0, 10**30, 1.5, "", "x", "::", [], [[]], [1, [2]], [None], {}, {"a": 1}]
GRAPHS = [
    cp.Graph.from_edges([("a", "b"), ("a", "<->", "b"), ("u", "a")], None, None, [1, 2], "u"),
    cp.Graph.from_edges([("a", "o->", "b c"), ("a", "--", "d"), ("d", "<->", "e")]),
    cp.Graph.from_lagged([cp.Link("a", "->", "a", 0.5, 1), cp.Link("a", "--", "b", 1, 0)], "abc"),
]
BY_HAND = {
    "dot": 'graph g { node [a=b] 0 [label=<<b>x</b>>] subgraph s { 1, 2 } -- 0:n -- "3" + "4" }',
    "dagitty": 'dag { bb="0,1" u [latent,pos="1,2"] u -> {x -> y} <- z x <-> z [beta=.2] }',
}


def damaged_text(text, rng):
    pieces = re.findall(r"\w+|\W", text)
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(pieces) + 1)
        end = start + rng.choice([0, 1, 1, 1, 5, 40])
        pieces[start:end] = rng.choices(rng.choice([SCRAPS, pieces or SCRAPS]), k=rng.randint(0, 2))
    return "".join(pieces)


def damaged_json(text, rng):
    """Still JSON, with one part replaced or removed."""
    root, places = json.loads(text), []

    def visit(node):
        keys = node if isinstance(node, dict) else range(len(node))[:3]
        for key in keys:
            places.append((node, key))
            if isinstance(node[key], dict | list):
                visit(node[key])

    visit(root)
    (node, key), (other, other_key) = rng.choices(places, k=2)
    node[key] = rng.choice([rng.choice(VALUES), json.loads(json.dumps(other[other_key]))])
    if rng.random() < 0.15:
        del node[key]
    return json.dumps(root)


@pytest.mark.parametrize("form", ["dot", "dagitty", "graphml", "gml", "csv", "json"])
def test_graph_files(form, tmp_path):
    path, samples = tmp_path / f"g.{form}", [BY_HAND[form]] if form in BY_HAND else []
    for graph in GRAPHS:
        if form == "gml":
            nx.write_gml(graph.to_networkx(), path)
        else:
            cp.write_graph(graph, path)
        samples.append(path.read_text("utf-8"))
    results = 0
    for rng in map(random.Random, range(ROUNDS)):
        damage = rng.choice([damaged_text, damaged_json]) if form == "json" else damaged_text
        path.write_bytes((text := damage(rng.choice(samples), rng)).encode())
        with suppress(cp.InputError):
            results += bool(repr(cp.read_graph(path)))
        # Only `read_graph` turns other errors into ours.
        with suppress(cp.InputError):
            cp.Graph.from_dot(text)
    assert 0 < results < ROUNDS


def test_fixtures(tmp_path):
    samples = sorted(shipped_fixtures().glob("*/*.json"))
    (path := tmp_path / "function" / "case.json").parent.mkdir()
    (tmp_path / "arrays").mkdir()
    results = 0
    for rng in map(random.Random, range(ROUNDS)):
        text = Path(rng.choice(samples)).read_text("utf-8")
        for name in re.findall(r"\w+\.npy", text):
            shutil.copy(shipped_fixtures() / "arrays" / name, tmp_path / "arrays")
        path.write_bytes(rng.choice([damaged_text, *[damaged_json] * 3])(text, rng).encode())
        with suppress(HarnessError):
            results += bool(load_fixture(path))
    assert 0 < results < ROUNDS
