"""Brute force over the DAGs of a class, for the tests of graphs and effects."""

from itertools import combinations, product

import numpy as np

import pycausal_port as cp
from r_reference.cases.draw import Draw
from r_reference.cases.graph_classes import descendants, pdag_of, random_dag
from r_reference.cases.graphs import from_edges


def graph(arcs):
    """A Graph from a from-to matrix, or from text like "1>2 2-3" over the labels 1, 2, 3."""
    if not isinstance(arcs, str):
        return cp.Graph.from_matrix(arcs, "from_to")
    matrix = from_edges(arcs)
    return cp.Graph.from_matrix(matrix, "from_to", range(1, len(matrix) + 1))


def is_acyclic(arcs):
    return not (descendants(arcs) & arcs.T).any()


def v_structures(pdag):
    directed, adjacent = pdag & ~pdag.T, pdag | pdag.T
    return {
        (a, middle, b)
        for middle in range(len(pdag))
        for a, b in combinations(np.flatnonzero(directed[:, middle]).tolist(), 2)
        if not adjacent[a, b]
    }


def members(pdag):
    """Every way to direct the undirected edges without a cycle or a new v-structure."""
    undirected = np.argwhere(np.triu(pdag & pdag.T))
    found = []
    for turned in product([False, True], repeat=len(undirected)):
        dag = pdag & ~pdag.T
        for (a, b), turn in zip(undirected, turned, strict=True):
            dag[(b, a) if turn else (a, b)] = True
        if is_acyclic(dag) and (v_structures(dag) <= v_structures(pdag)):
            found.append(dag)
    return found


def classes(count, types=("cpdag", "pdag"), most=6):
    """Seeded draws, each with a DAG and a PDAG of it that has few enough edges for brute force."""
    for seed in range(count):
        draw = Draw(seed)
        dag = random_dag(draw, 3, most)
        pdag = pdag_of(draw, dag, draw.choice(types))
        if (pdag & pdag.T).sum() <= 16:
            yield draw, dag, pdag


def random_weights(draw, dag):
    return dag * draw.rng.uniform(0.4, 1.4, dag.shape)


def true_effects(weights, causes, y):
    """The effects of a joint intervention, which cuts the edges into the causes."""
    cut = weights.copy()
    cut[:, causes] = 0
    return np.linalg.inv(np.eye(len(cut)) - cut)[causes, y]


def regression(covariance, causes, y, adjusted):
    regressors = [*causes, *adjusted]
    block = covariance[np.ix_(regressors, regressors)]
    return np.linalg.solve(block, covariance[regressors, y])[: len(causes)]
