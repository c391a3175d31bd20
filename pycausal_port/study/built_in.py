"""The built-in methods as a study runs them, sharing what they need of one data set.

PC, FCI and GES see the observational rows only. The invariance methods take each variable as the
target in turn, in the environments that spare it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from ..constraint.fci import fci
from ..constraint.pc import pc, skeleton
from ..graphs.graph import Graph
from ..graphs.marks import marks_from_arcs
from ..invariance.environments import Environments
from ..invariance.nodewise import hidden_causes, subset_hidden_causes
from ..invariance.pooled import pooled_causes
from ..invariance.problem import Problem
from ..invariance.search import Options, search
from ..perturbation.dr_ffl import dr_ffl_on
from ..perturbation.responses import Responses
from ..perturbation.transwesd import transwesd_on
from ..score.greedy import ges
from .experiments import Experiments

# Up to this many candidates, ICP tests all subsets unless the design says otherwise.
ALL_SUBSETS_UP_TO = 14
# Each target has its own copy of the rows. Methods share these copies up to this many values.
MOST_SHARED_VALUES = 20_000_000


class Estimate(NamedTuple):
    graph: Graph
    scores: Any = None


@dataclass(eq=False)
class Trial:
    data: Experiments
    alpha: float
    _problems: dict[int, Problem] = field(default_factory=dict)

    @cached_property
    def responses(self) -> Responses:
        wild_count = len(self.data.observational)
        sources = self.data.environments[wild_count:] - 1
        rows = self.data.rows[wild_count:].copy()
        return Responses(self.data.labels, self.data.observational, rows, sources)

    def problem(self, target: int) -> Problem:
        if target in self._problems:
            return self._problems[target]
        blocks, labels = self.data.sparing(target), self.data.labels
        others = [j for j in range(len(labels)) if j != target]
        columns = np.ascontiguousarray(blocks.reshape(-1, len(labels)).T[[*others, target]])
        rows = tuple(np.arange(columns.shape[1]).reshape(len(blocks), -1))
        environments = Environments(tuple(range(len(blocks))), rows, columns.shape[1])
        problem = Problem(columns, tuple(labels[j] for j in others), labels[target], environments)
        if columns.size * len(labels) <= MOST_SHARED_VALUES:
            self._problems[target] = problem
        return problem


def _labelled(trial: Trial, graph: Graph) -> Estimate:
    return Estimate(Graph(graph.marks, trial.data.labels, graph.kind))


def _by_tests(method: Callable[..., Any], trial: Trial, **options: Any) -> Estimate:
    options = {"alpha": trial.alpha} | options
    if options.get("u2pd", "relaxed") != "relaxed":
        options.setdefault("rng", trial.data.seed)
    return _labelled(trial, method(trial.data.observational, **options).graph)


def _ges(trial: Trial, **options: Any) -> Estimate:
    return _labelled(trial, ges(trial.data.observational, **options).graph)


def _nodewise(
    causes: Callable[..., Any],
    trial: Trial,
    candidates: np.ndarray | None = None,
    /,
    **options: Any,
) -> Estimate:
    """Edges are ranked by their p-values."""
    options = {"alpha": trial.alpha} | options
    count = len(trial.data.labels)
    arcs, pvalues = np.zeros((count, count), bool), np.ones((count, count))
    for target in range(count):
        problem, sources = trial.problem(target), np.flatnonzero(np.arange(count) != target)
        if candidates is not None:
            chosen = np.flatnonzero(candidates[sources, target])
            problem, sources = problem.select(chosen.tolist()), sources[chosen]
        result = causes(problem, **options)
        arcs[sources, target], pvalues[sources, target] = result.found, result.pvalues
    return Estimate(Graph(marks_from_arcs(arcs, "digraph"), trial.data.labels, "digraph"), -pvalues)


def _icp_causes(problem: Problem, **options: Any) -> Any:
    if problem.width <= ALL_SUBSETS_UP_TO:
        options.setdefault("selection", "all")
    return search(problem, Options(**options))


def _icp(trial: Trial, candidates: np.ndarray | None = None, /, **options: Any) -> Estimate:
    return _nodewise(_icp_causes, trial, candidates, **{"rng": trial.data.seed} | options)


def _pc_icp(trial: Trial, **options: Any) -> Estimate:
    found = skeleton(trial.data.observational, alpha=options.get("alpha", trial.alpha))
    return _icp(trial, found.graph.marks != 0, **options)


def _by_responses(method: Callable[..., Any], trial: Trial, **options: Any) -> Estimate:
    result = method(trial.responses, **options)
    return Estimate(result.graph, result.score_array())


BUILT_IN: dict[str, Callable[..., Estimate]] = {
    "pc": partial(_by_tests, pc),
    "fci": partial(_by_tests, fci),
    "ges": _ges,
    "icp": _icp,
    "pooled_icp": partial(_nodewise, pooled_causes),
    "pc_icp": _pc_icp,
    "hidden_icp": partial(_nodewise, hidden_causes),
    "subset_hidden_icp": partial(_nodewise, subset_hidden_causes),
    "dr_ffl": partial(_by_responses, dr_ffl_on),
    "transwesd": partial(_by_responses, transwesd_on),
}
