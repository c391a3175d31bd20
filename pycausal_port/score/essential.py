"""Essential graphs under interventions, and the intervention that would direct most of one."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from ..docstrings import documented
from ..errors import InputError
from ..glossaries import GRAPHS
from ..graphs.equivalence import essential_marks, extend
from ..graphs.graph import Graph
from ..graphs.order import as_graph, require_acyclic, require_dag, require_pdag
from ..labels import Labels
from .chain import (
    LINE,
    PARENT,
    Chain,
    chain_of,
    cliques_among,
    direct_component,
    lex_bfs,
    reached,
    relatives,
    release_arrows,
)
from .targets import as_family, groups_of


@documented(GRAPHS)
def dag2essgraph(dag: Graph, targets: Iterable[Any] | None = None) -> Graph:
    """The essential graph of a DAG: what data from these interventions can tell of it.

    Parameters
    ----------
    targets
        The interventions, each a label or a collection of labels.

    Returns
    -------
    Graph
        The essential graph.

    Raises
    ------
    InputError
        If a variable is unknown, or the graph is no DAG.

    References
    ----------
    ``pcalg::dag2essgraph``. Hauser and Bühlmann (2012).

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> dag2essgraph(dag, [[], ["a"]]) == dag
    True
    """
    dag = as_graph(dag, "dag")
    groups = groups_of(as_family(targets, dag.labels), len(dag.labels))
    marks = essential_marks(dag.marks, require_dag(dag, "dag"), groups)
    return Graph(marks, dag.labels, unobserved=dag.unobserved)


def opt_target(essgraph: Graph, max_size: int | None = None) -> Labels:
    """The variables to intervene on next, so as to learn most about an essential graph.

    Parameters
    ----------
    essgraph
        An essential graph.
    max_size
        With 1, the one variable that directs most edges in the worst case. Without a limit, a set
        that halves the largest undirected clique.

    Returns
    -------
    tuple
        The variables; empty if all is directed.

    Raises
    ------
    InputError
        If the graph is no essential graph, or `max_size` is neither 1 nor the number of variables.

    References
    ----------
    ``pcalg::opt.target``. Hauser and Bühlmann (2014).

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> opt_target(dag2cpdag(dag), max_size=1)
    ('b',)
    """
    graph = as_graph(essgraph, "essgraph")
    count = len(graph.labels)
    if max_size not in (None, 1, count):
        raise InputError(f"max_size must be 1 or all {count} variables, not {max_size!r}")
    require_pdag(graph, "essgraph")
    if not extend(graph.marks.copy(), require_acyclic(graph, "essgraph"), True):
        raise InputError("essgraph is not an essential graph: no DAG has its colliders")
    chain = chain_of(graph.marks)
    components = list(_components(chain, graph))
    if max_size == 1:
        directed = {
            node: fewest
            for nodes in components
            for node, fewest in zip(nodes, _fewest_directed(graph, nodes), strict=True)
        }
        chosen = [max(directed, key=directed.__getitem__)] if directed else []
    else:
        chosen = sorted(node for nodes in components for node in _lower_colours(chain, nodes))
    return tuple(graph.labels[node] for node in chosen)


def _components(chain: Chain, graph: Graph) -> Iterator[np.ndarray]:
    """The sets of two or more nodes that undirected edges connect."""
    left = (chain.relations == LINE).any(axis=1)
    while left.any():
        start = left.argmax(keepdims=True)
        nodes = np.flatnonzero(reached(chain, start, LINE, start[:0]))
        left[nodes] = False
        if (arrows := chain.relations[nodes][:, nodes] == PARENT).any():
            head, tail = (graph.labels[node] for node in nodes[np.argwhere(arrows)[0]])
            raise InputError(
                f"essgraph is not an essential graph: undirected edges join the ends of "
                f"{tail} -> {head}"
            )
        yield nodes


def _lower_colours(chain: Chain, nodes: np.ndarray) -> list[int]:
    """The nodes with the lower half of the colours, in a colouring with as few as possible."""
    order = nodes.copy()
    lex_bfs(chain, order)
    colours: dict[int, int] = {}
    for node in order.tolist():
        taken = {colours.get(other) for other in relatives(chain, node, LINE).tolist()}
        colours[node] = next(colour for colour in range(len(order)) if colour not in taken)
    half = (max(colours.values()) + 1) // 2
    return [node for node, colour in colours.items() if colour < half]


def _fewest_directed(graph: Graph, nodes: np.ndarray) -> Iterator[int]:
    """For each node of a component, how many edges an intervention there is sure to direct."""
    component = chain_of(graph.marks[nodes][:, nodes])
    for node in range(len(nodes)):
        groups = (np.arange(len(nodes)) == node).astype(np.int64)
        members, ends = cliques_among(component, relatives(component, node, LINE))
        outcomes = []
        for start, end in pairwise(ends):
            outcome = component._replace(relations=component.relations.copy(), groups=groups)
            release_arrows(outcome, direct_component(outcome, np.append(members[start:end], node)))
            outcomes.append(np.count_nonzero(outcome.relations == PARENT))
        yield int(min(outcomes))
