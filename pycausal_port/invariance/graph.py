"""A whole graph from ICP or hidden ICP, with each variable as the target in turn."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..data import numeric_table
from ..errors import InputError, check_level, check_number, listing
from ..graphs.graph import Graph
from ..graphs.marks import marks_from_arcs
from ..independence.base import check_width
from ..labels import Label, Labels, positions
from ..result import Result
from .environments import Environments, as_environments
from .moments import centred
from .nodewise import Analyse, Method, analysis
from .problem import Problem, has_two_values, refuse_copies, refuse_shuffled_index, split_off
from .search import TooManySubsets

if TYPE_CHECKING:
    import pandas as pd


class Failure(NamedTuple):
    environments: Labels
    reason: str


class Finding(NamedTuple):
    """One target's causes and p-values, over all variables, in one choice of environments."""

    target: int
    found: np.ndarray
    pvalues: np.ndarray
    rejected: bool
    unidentified: int


@dataclass(frozen=True, eq=False, repr=False)
class ICPGraphResult(Result):
    """A directed graph, which may have cycles, of the causes found for each variable.

    `rejected` are the targets for which no model fitted, and `skipped` those that could not be
    analysed because fewer than two environments spare them: neither has causes in the graph.
    `failures` are the pairs of environments, out of `n_pairs`, that could not be analysed.
    `n_unidentified` counts the subsets whose hidden-ICP coefficients were not identified.
    """

    graph: Graph
    method: Method
    alpha: float
    rejected: Labels
    skipped: Labels
    n_pairs: int
    failures: tuple[Failure, ...]
    n_unidentified: int
    _frequencies: np.ndarray
    _pvalues: np.ndarray

    @property
    def n_pairs_failed(self) -> int:
        return len(self.failures)

    @cached_property
    def frequencies(self) -> pd.DataFrame:
        """At [source, target], the share of the target's analyses that found the edge."""
        return self._table(self._frequencies)

    @cached_property
    def pvalues(self) -> pd.DataFrame:
        """At [source, target]; with pairs, the smallest of any pair, uncorrected."""
        return self._table(self._pvalues)

    def _table(self, values: np.ndarray) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(values, list(self.graph.labels), list(self.graph.labels))

    def __repr__(self) -> str:
        lines = [f"{self.method} at level {self.alpha:g}: {self.graph!r}"]
        if self.n_pairs:
            lines.append(
                f"{self.n_pairs} pairs of environments, {self.n_pairs_failed} not analysed"
            )
        lines += [f"  {listing(names)}: {reason}" for names, reason in self.failures[:3]]
        if self.rejected:
            lines.append(f"No model fits the targets {listing(self.rejected)}")
        if self.skipped:
            lines.append(f"Too few environments spare the targets {listing(self.skipped)}")
        if self.n_unidentified:
            lines.append(f"{self.n_unidentified} subsets were not identified")
        return "\n".join(lines)


def icp_graph(
    data: Any,
    environments: Any,
    alpha: float = 0.05,
    method: Method = "icp",
    *,
    interventions: Mapping[Label, Any] | None = None,
    pairs: bool = False,
    min_frequency: float = 0.0,
    observational: Label | None = None,
    like_r: bool = False,
    **options: Any,
) -> ICPGraphResult:
    """Estimate a whole graph from several environments, taking each variable as ICP's target.

    `environments` is as for `icp`, or the name of a column of `data`. `method` is

    - "icp" or "hidden_icp";
    - "pc_icp": ICP among each target's neighbours in the PC skeleton of the `observational`
      environment, which by default is the first that `interventions` does not name;
    - "subset_hidden_icp": the variables in every subset whose hidden-ICP residuals are invariant;
    - "pooled_icp": ICP with a stronger test of each environment's own fit, for weak perturbations.

    `interventions` maps environments to the variables that they act on; each target leaves out
    those that act on it. With `pairs`, every pair of environments is analysed alone, and the graph
    has the edges found in at least `min_frequency` of them, weighted by that share.

    The hidden methods take `like_r` as `hidden_icp` does, "pooled_icp" takes `max_no_variables`,
    and the others take the options of `icp`.
    """
    alpha = check_level("alpha", alpha)
    analyse = analysis(method, alpha, options | ({"like_r": True} if like_r else {}))
    if check_number("min_frequency", min_frequency, 0, 1) and not pairs:
        raise InputError("min_frequency needs pairs=True")
    if observational is not None and method != "pc_icp":
        raise InputError("observational is an option of method='pc_icp' only")
    data, environments = split_off(data, environments, "environments")
    refuse_shuffled_index(data, environments=environments)
    values, labels = numeric_table(data, least_rows=5)
    if len(labels) < 2:
        raise InputError("data must have at least two variables")
    check_width(len(labels))
    groups = as_environments(environments, len(values))
    spared = _spared(interventions or {}, groups, labels)
    candidates = ~np.eye(len(labels), dtype=bool)
    if method == "pc_icp":
        candidates = _pc_neighbours(values, labels, groups, spared, observational, alpha)
    classify = method in ("icp", "pc_icp")
    job = _Job(values.T.copy(), labels, groups, spared, candidates, analyse, classify)
    refuse_copies(centred(job.columns, np.arange(len(values)))[0], labels, "data")
    if pairs:
        findings, failures = job.by_pairs()
    else:
        findings, failures = list(job.findings(range(len(groups)))), []

    found, pvalues = np.zeros(candidates.shape), np.ones(candidates.shape)
    runs, rejections = np.zeros((2, len(labels)), int)
    for finding in findings:
        found[:, finding.target] += finding.found
        pvalues[:, finding.target] = np.minimum(pvalues[:, finding.target], finding.pvalues)
        runs[finding.target] += 1
        rejections[finding.target] += finding.rejected
    frequencies = found / np.maximum(runs, 1)
    arcs = (frequencies > 0) & (frequencies >= min_frequency)
    return ICPGraphResult(
        Graph(marks_from_arcs(arcs, "digraph"), labels, "digraph", frequencies if pairs else None),
        method,
        alpha,
        tuple(labels[j] for j in np.flatnonzero((rejections == runs) & (runs > 0))),
        tuple(labels[j] for j in np.flatnonzero(runs == 0)),
        len(groups) * (len(groups) - 1) // 2 if pairs else 0,
        tuple(failures),
        sum(finding.unidentified for finding in findings),
        frequencies,
        pvalues,
    )


@dataclass(frozen=True, eq=False)
class _Job:
    """`spared` is true at [environment, variable], and `candidates` at [source, target]."""

    columns: np.ndarray
    labels: Labels
    groups: Environments
    spared: np.ndarray
    candidates: np.ndarray
    analyse: Analyse
    classify: bool

    def by_pairs(self) -> tuple[list[Finding], list[Failure]]:
        findings: list[Finding] = []
        failures = []
        for pair in combinations(range(len(self.groups)), 2):
            try:
                findings += list(self.findings(pair))
            except TooManySubsets:
                raise
            except InputError as error:
                failures.append(Failure(tuple(self.groups.names[e] for e in pair), str(error)))
        if failures and not findings:
            raise InputError(f"no pair of environments can be analysed: {failures[0].reason}")
        return findings, failures

    def findings(self, chosen: Sequence[int]) -> Iterator[Finding]:
        kept, part = None, self
        for target in range(len(self.labels)):
            usable = [group for group in chosen if self.spared[group, target]]
            if len(usable) >= 2:
                if usable != kept:
                    kept, part = usable, self._within(usable)
                yield part._finding(target)

    def _within(self, chosen: list[int]) -> _Job:
        if len(chosen) == len(self.groups):
            return self
        rows, groups = self.groups.select(chosen)
        return replace(self, columns=self.columns.take(rows, axis=1), groups=groups)

    @cached_property
    def _constant(self) -> np.ndarray:
        return self.columns.min(axis=1) == self.columns.max(axis=1)

    def _finding(self, target: int) -> Finding:
        sources = np.flatnonzero(self.candidates[:, target])
        used = [*sources, target]
        if constant := [self.labels[j] for j in used if self._constant[j]]:
            raise InputError(
                f"column {listing(constant)} is constant in the environments "
                f"{listing(self.groups.names)}"
            )
        columns = self.columns[used]
        binary = self.classify and has_two_values(columns[-1])
        if binary:
            columns[-1] = columns[-1] == columns[-1].max()
        labels = tuple(self.labels[j] for j in sources)
        result = self.analyse(Problem(columns, labels, self.labels[target], self.groups, binary))
        found, pvalues = np.zeros(len(self.labels), bool), np.ones(len(self.labels))
        found[sources], pvalues[sources] = result.found, result.pvalues
        return Finding(target, found, pvalues, result.rejected, getattr(result, "unidentified", 0))


def _spared(interventions: Mapping[Label, Any], groups: Environments, labels: Labels) -> np.ndarray:
    if not isinstance(interventions, Mapping):
        raise InputError("interventions must be a dict from environments to variables")
    spared = np.ones((len(groups), len(labels)), bool)
    for name, variables in interventions.items():
        group = groups.index(name, "interventions")
        spared[group, positions(labels, variables, "interventions")] = False
    if (spared.sum(axis=0) < 2).all():
        raise InputError("interventions: no variable is spared by two environments")
    return spared


def _pc_neighbours(
    values: np.ndarray,
    labels: Labels,
    groups: Environments,
    spared: np.ndarray,
    observational: Label | None,
    alpha: float,
) -> np.ndarray:
    import pandas as pd

    from .. import skeleton

    if observational is not None:
        group = groups.index(observational, "observational")
    elif not spared[group := int(spared.all(axis=1).argmax())].all():
        raise InputError("every environment has interventions; name one as observational")
    rows = pd.DataFrame(values[groups.rows[group]], columns=list(labels))
    try:
        return skeleton(rows, alpha=alpha).graph.marks != 0
    except InputError as error:
        raise InputError(f"PC on the environment {groups.names[group]!r}: {error}") from None
