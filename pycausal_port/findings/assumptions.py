"""Signs that the data breaks what most searches assume: lines, light tails and no hidden causes."""

import math
from collections.abc import Iterator
from itertools import combinations, islice
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from scipy.special import chdtrc, ndtri

from ..graphs.graph import Graph
from ..graphs.marks import ARROW
from ..labels import Label, Labels, labels_where
from .variables import Variables, basis, curves
from .words import joined

# For each sort of sign, the chance of a false alarm.
_LEVEL = 0.01
# A curve matters if it explains this share of what the line leaves.
_LEAST_GAIN = 0.01
# In robust standard deviations, and beyond the largest of as many normal draws.
_FAR_OUT = 6
_LEAST_ROWS, _LEAST_SKEW = 30, 0.5
_FACTOR_EFFECTS, _MOST_CLIQUES, _FACTOR_FIT = 4, 2000, 0.95


class Concern(NamedTuple):
    """A doubtful assumption. Its `kind` is "curves", "outliers", "hidden causes" or "skew".

    Attributes
    ----------
    kind
        The kind of doubt.
    variables
        The variables concerned.
    finding
        What the data shows, in words.
    advice
        What to do about it.
    """

    kind: str
    variables: Labels
    finding: str
    advice: str

    def __str__(self) -> str:
        return f"{self.finding} {self.advice}"


class Equation(NamedTuple):
    """A variable's regression on its parents: its rows, orthonormal terms and residuals."""

    parents: list[Label]
    rows: np.ndarray
    fitted: np.ndarray
    residuals: np.ndarray


def equations_of(variables: Variables, labels: Labels, marks: np.ndarray) -> dict[Label, Equation]:
    """For each observed variable of a DAG or MAG. Categories have a residual for each term."""
    found = {}
    for node, label in enumerate(labels):
        if label in variables.place:
            into = labels_where(labels, marks[:, node] == ARROW)
            parents = [one for one in into if one in variables.place]
            rows = variables.rows([label, *parents], [label])
            fitted = basis(variables.design([*parents, *variables.context], rows))
            terms = variables.terms(label)[rows]
            found[label] = Equation(parents, rows, fitted, terms - fitted @ (fitted.T @ terms))
    return found


def sought(variables: Variables, equations: dict[Label, Equation], graph: Graph) -> Iterator[str]:
    """The kinds of concern that this table and graph can show at all."""
    if _numbers(variables, equations):
        yield from ("curves", "outliers")
    if graph.kind != "pag" and len(variables.values) >= _LEAST_ROWS:
        yield "hidden causes"


def _numbers(variables: Variables, equations: dict[Label, Equation]) -> dict[Label, Equation]:
    return {
        label: equation
        for label, equation in equations.items()
        if variables.is_number(label)
        and not variables.data.coarse[variables.place[label]]
        and equation.rows.sum() >= _LEAST_ROWS + equation.fitted.shape[1]
        and equation.residuals.std() > 1e-8
    }


def concerns(
    variables: Variables, equations: dict[Label, Equation], graph: Graph, result: Any
) -> Iterator[Concern]:
    numbers = _numbers(variables, equations)
    if bent := _curves(variables, numbers):
        yield Concern(
            "curves",
            _members(bent),
            f"Curves: a line fits badly between {_pairs(bent)}.",
            "Take logarithms, or try method='pc' with test='nonlinear'.",
        )
    if far := {label: n for label, one in numbers.items() if (n := _count_far(one.residuals))}:
        counts = joined(f"{label} ({count:,})" for label, count in far.items())
        yield Concern(
            "outliers",
            tuple(far),
            f"Outliers: values lie far from what their causes predict in {counts}.",
            "Look for slips in those rows, or try method='boss' with score='normal_scores'.",
        )
    if graph.kind != "pag":
        yield from _hidden_causes(variables, equations, graph, result)
    open_ends = {end for edge in graph.edges if edge.symbol == "--" for end in edge[::2]}
    skewed = [
        label
        for label, equation in numbers.items()
        if label in open_ends and _is_skewed(equation.residuals, len(numbers))
    ]
    # Against its direction, a line with skewed noise looks bent.
    if skewed and open_ends.issuperset(_members(bent)) and len(numbers) == len(equations):
        yield Concern(
            "skew",
            tuple(skewed),
            f"Skew: the noise of {joined(skewed)} is not normal, which can settle open directions.",
            "Try method='direct_lingam'.",
        )


def _curves(variables: Variables, numbers: dict[Label, Equation]) -> list[Labels]:
    """The edges that bend, most first, by a score test that allows for uneven noise."""
    found, tried = [], sum(len(equation.parents) for equation in numbers.values())
    for label, (parents, rows, fitted, residuals) in numbers.items():
        offers = {
            one: curves(variables.column(one)[rows]) for one in filter(variables.is_number, parents)
        }
        # The best goes first, or a parent would seem bent for its likeness to one that is.
        while offers:
            added = {one: basis(terms, fitted) for one, terms in offers.items()}
            gains = {one: np.sum((terms.T @ residuals) ** 2) for one, terms in added.items()}
            best = max(gains, key=gains.__getitem__)
            terms, gain = added[best], gains[best] / np.sum(residuals**2)
            statistic = np.sum(basis(terms * residuals).sum(axis=0) ** 2)
            if not gain >= _LEAST_GAIN or chdtrc(terms.shape[1], statistic) * tried > _LEVEL:
                break
            found.append((gain, (best, label)))
            fitted, residuals = (
                np.hstack([fitted, terms]),
                residuals - terms @ (terms.T @ residuals),
            )
            del offers[best]
    return [pair for _, pair in sorted(found, key=lambda one: -one[0])]


def _count_far(residuals: np.ndarray) -> int:
    distances = np.abs(residuals - np.median(residuals))
    # The upper quartile, since half of the rows may share one value.
    spread = np.quantile(distances, 0.75) / ndtri(0.875)
    return int(np.sum(distances > _FAR_OUT * spread)) if spread else 0


def _is_skewed(residuals: np.ndarray, count: int) -> bool:
    skew = abs(np.mean(residuals**3)) / np.mean(residuals**2) ** 1.5
    return bool(skew > max(_LEAST_SKEW, -ndtri(_LEVEL / 2 / count) * (6 / len(residuals)) ** 0.5))


def _hidden_causes(
    variables: Variables, equations: dict[Label, Equation], graph: Graph, result: Any
) -> Iterator[Concern]:
    advice = "Try method='boss_fci' or method='fci', which allow for hidden causes."
    if groups := _factors(variables, graph):
        told = "; ".join(joined(group) for group in groups[:5])
        yield Concern(
            "hidden causes",
            _members(groups),
            f"Hidden causes: one common factor would explain the links among each of: {told}.",
            f"If they measure one thing, replace them by their mean. {advice}",
        )
    pairs: list[Labels] = []
    if result is not graph and graph.kind == "pdag":
        pairs += [edge[::2] for edge in graph.edges if edge.symbol == "<->"]
    pairs += _confounded(variables, equations, graph)
    if pairs := list({frozenset(pair): pair for pair in pairs}.values()):
        yield Concern(
            "hidden causes",
            _members(pairs),
            f"Hidden causes: the links around {_pairs(pairs)} are like those of a common cause.",
            advice,
        )


def _factors(variables: Variables, graph: Graph) -> list[Labels]:
    """Groups that are all linked to each other, and whose correlations are nearly of rank one."""
    usable = {one for one in variables.place if not variables.is_unordered(one)}
    network = nx.Graph([edge[::2] for edge in graph.edges if usable.issuperset(edge[::2])])
    cliques = (one for one in nx.find_cliques(network) if len(one) >= _FACTOR_EFFECTS)
    groups: list[set[Label]] = []
    places = [sorted(map(graph.index, one)) for one in islice(cliques, _MOST_CLIQUES)]
    for clique in sorted(places, key=lambda c: (-len(c), c)):
        members = {graph.labels[node] for node in clique}
        if _has_one_factor(variables, members):
            near = next((one for one in groups if len(one & members) >= len(members) / 2), None)
            if near is None:
                groups.append(members)
            elif _has_one_factor(variables, near | members):
                near |= members
    ordered = [tuple(sorted(group, key=graph.index)) for group in groups]
    return sorted(ordered, key=lambda group: graph.index(group[0]))


def _has_one_factor(variables: Variables, members: set[Label]) -> bool:
    terms = variables.design(members, variables.rows(members))[:, 1:]
    if len(terms) < _LEAST_ROWS or not terms.std(axis=0).all():
        return False
    matrix = np.corrcoef(terms.T)
    apart = ~np.eye(len(matrix), dtype=bool)
    np.fill_diagonal(matrix, np.abs(matrix * apart).max(axis=0))
    for _ in range(20):  # Principal axes.
        sizes, axes = np.linalg.eigh(matrix)
        common = sizes[-1] * np.outer(axes[:, -1], axes[:, -1])
        np.fill_diagonal(matrix, common.diagonal())
    misfit = np.sum((matrix - common) ** 2) / np.sum(matrix[apart] ** 2)
    return bool(misfit < 1 - _FACTOR_FIT and 0.1 < min(common.diagonal()) <= common.max() < 0.95)


def _confounded(
    variables: Variables, equations: dict[Label, Equation], graph: Graph
) -> Iterator[Labels]:
    """To mimic a -> b <-> c <- d, a DAG needs an edge a -> c that shows only when b is fixed."""
    for c, (parents, rows, *_) in equations.items():
        noise = 1 / math.sqrt(max(rows.sum(), 1))
        for pair in combinations(parents, 2):
            for a, b in pair, pair[::-1]:
                rest, near = [one for one in parents if one not in pair], {*graph.neighbours(b)}
                if a not in near or a in graph.children(b) or near.issuperset(rest):
                    continue
                if abs(alone := variables.correlation(a, c, rest, [c])) < 2 * noise:
                    held = abs(variables.correlation(a, c, [*rest, b], [c]))
                    if held > max(5 * noise, 4 * abs(alone)):
                        yield b, c


def _members(groups: list[Labels]) -> Labels:
    return tuple(dict.fromkeys(label for group in groups for label in group))


def _pairs(pairs: list[Labels]) -> str:
    more = [f"{len(pairs) - 5:,} more pairs"] * (len(pairs) > 5)
    return "; ".join([*map(joined, pairs[:5]), *more])
