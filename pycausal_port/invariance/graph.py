"""A whole graph from ICP or hidden ICP, with each variable as the target in turn."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..data import numeric_table, refuse_shuffled_index
from ..docstrings import documented
from ..errors import InputError, check_choice, check_level, check_number, listing
from ..glossaries import INVARIANCE
from ..graphs.graph import Graph
from ..graphs.marks import marks_from_arcs
from ..inputs import PerRow, Table
from ..labels import Label, Labels, labels_where
from ..options import checked
from ..parallel import one_thread
from ..progress import progress, quietly
from ..result import Result
from .each_target import LEAST_TOTAL_ROWS, EachTarget
from .environments import as_environments
from .nodewise import VARIANTS, Analyse
from .problem import Problem, has_two_values, split_off
from .search import TooManySubsets
from .tally import DEPARTS, INCOMPLETE
from .unknown_targets import Finding, confirmed

if TYPE_CHECKING:
    import pandas as pd


class Failure(NamedTuple):
    environments: Labels
    reason: str


@dataclass(frozen=True, eq=False, repr=False)
class ICPGraphResult(Result):
    """A directed graph, which may have cycles, of the causes found for each variable.

    Attributes
    ----------
    graph
        An arrow from each cause to its target.
    method
        The variant that ran.
    alpha
        The level for each target.
    rejected
        The targets for which no model fitted. They have no causes in the graph.
    skipped
        The targets that fewer than two environments spare. They have no causes in the graph.
    n_pairs
        The number of pairs of environments.
    failures
        The pairs that could not be analysed.
    n_unidentified
        The number of subsets whose hidden-ICP coefficients were not identified.
    robust
        The targets whose residuals called for the robust test.
    incomplete
        The targets for which screening had to leave out predictors that matter.
    """

    graph: Graph
    method: str
    alpha: float
    rejected: Labels
    skipped: Labels
    n_pairs: int
    failures: tuple[Failure, ...]
    n_unidentified: int
    robust: Labels
    incomplete: Labels
    _frequencies: np.ndarray
    _pvalues: np.ndarray

    @property
    def n_pairs_failed(self) -> int:
        """The number of pairs of environments that could not be analysed."""
        return len(self.failures)

    @cached_property
    def frequencies(self) -> pd.DataFrame:
        """At [source, target], the share of the target's analyses that found the edge."""
        return self._table(self._frequencies)

    @cached_property
    def pvalues(self) -> pd.DataFrame:
        """At [source, target], and NaN if not tested.

        With pairs and `like_r`, it is the smallest of any pair, uncorrected.
        """
        return self._table(self._pvalues)

    def _table(self, values: np.ndarray) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(values, list(self.graph.labels), list(self.graph.labels))

    def score_array(self) -> np.ndarray:
        """At [source, target], higher for likelier edges."""
        return -np.nan_to_num(self._pvalues, nan=1.0)

    def notes(self) -> Iterator[str]:
        if self.n_pairs:
            yield f"{self.n_pairs} pairs of environments, {self.n_pairs_failed} not analysed"
        yield from (f"  {listing(names)}: {reason}" for names, reason in self.failures[:3])
        if self.rejected:
            yield f"No model fits the targets {listing(self.rejected)}"
        if self.skipped:
            yield f"Too few environments spare the targets {listing(self.skipped)}"
        if self.n_unidentified:
            yield f"{self.n_unidentified} subsets were not identified"
        if self.robust:
            yield f"Unlike R's default, for the targets {listing(self.robust)} {DEPARTS}"
        if self.incomplete:
            yield f"{INCOMPLETE} (targets {listing(self.incomplete)})"

    def __repr__(self) -> str:
        return "\n".join([f"{self.method} at level {self.alpha:g}: {self.graph!r}", *self.notes()])


@documented(INVARIANCE)
@checked
def icp_graph(
    data: Table,
    environments: PerRow,
    alpha: float = 0.05,
    method: str = "icp",
    *,
    interventions: Mapping[Label, Any] | None = None,
    pairs: bool = False,
    min_frequency: float = 0.0,
    observational: Label | None = None,
    like_r: bool = False,
    **options: Any,
) -> ICPGraphResult:
    """Estimate a whole graph from several environments, taking each variable as ICP's target.

    Parameters
    ----------
    data
        A table of numbers.
    alpha
        Bounds the chance of a false cause for each target.
    method
        "icp" or "hidden_icp"; "pc_icp", ICP among each target's neighbours in the PC skeleton of
        the `observational` environment; "subset_hidden_icp", the variables in every subset whose
        hidden-ICP residuals are invariant; or "pooled_icp", ICP with a stronger test of each
        environment's own fit, for weak perturbations.
    interventions
        Maps environments to the variables that they act on. Each target leaves out those that act
        on it.
    pairs
        For environments that each act on one unknown variable: analyse every pair alone. The graph
        has the edges that at least `min_frequency` of them find, weighted by that share, and that
        still stand without any environment that may have acted on the target.
    min_frequency
        With `pairs`, the least share of them that must find an edge.
    observational
        For "pc_icp"; by default the first environment that `interventions` does not name.
    like_r
        Take R's defaults for `icp` and `hidden_icp`, and keep every edge that a pair finds.
    **options
        "pooled_icp" takes only `max_no_variables`, and "icp" and "pc_icp" all the options of `icp`.

    Returns
    -------
    ICPGraphResult
        `graph` has an arrow from each cause that was found to its target.

    Raises
    ------
    InputError
        If the environments do not fit the rows, or an option does not go with `method`.

    References
    ----------
    Peters, Bühlmann and Meinshausen (2016); Kossakowski, Waldorp and van der Maas (2021).

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 600))
    >>> site = np.repeat([0, 1], 300)
    >>> table = pd.DataFrame({"x": x + 2 * site, "y": x + 2 * site + noise})
    >>> icp_graph(table, site).graph.parents("y")
    ('x',)
    """
    check_choice("method", method, VARIANTS)
    _check_options(method, options)
    data, environments = split_off(data, environments, "environments")
    refuse_shuffled_index(data, environments=environments)
    table = numeric_table(data, least_rows=LEAST_TOTAL_ROWS)
    groups = as_environments(environments, len(table.values))
    targets = EachTarget.of(table, groups, interventions or {})
    return whole_graph(
        targets, method, alpha, pairs, min_frequency, observational, like_r, **options
    )


def _check_options(method: str, options: Iterable[str]) -> None:
    if unknown := sorted(set(options) - set(VARIANTS[method].options)):
        raise InputError(f"method={method!r} has no option {listing(unknown)}")


@one_thread()
def whole_graph(
    targets: EachTarget,
    method: str,
    alpha: float = 0.05,
    pairs: bool = False,
    min_frequency: float = 0.0,
    observational: Label | None = None,
    like_r: bool = False,
    **options: Any,
) -> ICPGraphResult:
    """`icp_graph` on data that has been checked."""
    alpha, variant = check_level("alpha", alpha), VARIANTS[method]
    if like_r:
        _check_options(method, ["like_r"])
        options["like_r"] = True
    analyse = variant.prepare(alpha, **options)
    if check_number("min_frequency", min_frequency, 0, 1) and not pairs:
        raise InputError("min_frequency needs pairs=True")
    labels, groups = targets.labels, targets.groups
    if variant.among_neighbours:
        candidates = _pc_neighbours(targets, observational, alpha)
    elif observational is None:
        candidates = ~np.eye(len(labels), dtype=bool)
    else:
        raise InputError("observational is an option of method='pc_icp' only")
    sparing = targets.spared.sum(axis=0)
    total = int((sparing * (sparing - 1) // 2 if pairs else sparing >= 2).sum())
    seconds = total * _seconds_each(targets, options.get("test"))
    with progress(method, total, "targets", seconds) as done, quietly():
        job = _Job(targets, candidates, analyse, variant.searches, 1.0 if like_r else np.nan, done)
        every = range(len(groups))
        findings, failures = job.by_pairs() if pairs else (list(job.findings(every)), [])

    found, pvalues = np.zeros(candidates.shape), np.full(candidates.shape, job.untested)
    runs, rejections = np.zeros((2, len(labels)), int)
    for finding in findings:
        found[:, finding.target] += finding.found
        pvalues[:, finding.target] = np.fmin(pvalues[:, finding.target], finding.pvalues)
        runs[finding.target] += 1
        rejections[finding.target] += finding.rejected
    frequencies = found / np.maximum(runs, 1)
    arcs = (frequencies > 0) & (frequencies >= min_frequency)
    if pairs and not like_r:
        most = int(sparing.sum()) + len(labels)
        with (
            progress("Leaving out environments", most, "possible runs", seconds) as done,
            quietly(),
        ):
            analyser = job._replace(done=done).one_target
            stands, strictest = confirmed(findings, targets.spared, analyser)
        arcs, pvalues = arcs & stands, np.where(np.isnan(pvalues), np.nan, strictest)
    np.fill_diagonal(pvalues, 1)

    def targets_where(holds: Callable[[Finding], bool]) -> Labels:
        return labels_where(
            labels, np.isin(range(len(labels)), [f.target for f in findings if holds(f)])
        )

    return ICPGraphResult(
        Graph(
            marks_from_arcs(arcs, "digraph"),
            labels,
            "digraph",
            frequencies * arcs if pairs else None,
        ),
        method,
        alpha,
        tuple(labels[j] for j in np.flatnonzero((rejections == runs) & (runs > 0))),
        tuple(labels[j] for j in np.flatnonzero(runs == 0)),
        len(groups) * (len(groups) - 1) // 2 if pairs else 0,
        tuple(failures),
        sum(finding.unidentified for finding in findings),
        targets_where(lambda finding: finding.departs),
        targets_where(lambda finding: not finding.is_complete),
        frequencies,
        pvalues,
    )


def _seconds_each(targets: EachTarget, test: Any) -> float:
    """Roughly, for one target. A named or own test may go through the rows for every subset."""
    subsets, cells = 2 ** min(len(targets.labels) - 1, 16), targets.columns.size
    return 1e-8 * (subsets * (100 if test in (None, "normal") else cells) + cells)


class _Job(NamedTuple):
    """`candidates` is true at [source, target]; the others get the p-value `untested`.

    `done` counts the targets that were analysed.
    """

    targets: EachTarget
    candidates: np.ndarray
    analyse: Analyse
    classify: bool
    untested: float
    done: np.ndarray

    def by_pairs(self) -> tuple[list[Finding], list[Failure]]:
        findings: list[Finding] = []
        failures, groups = [], self.targets.groups
        for pair in combinations(range(len(groups)), 2):
            try:
                findings += list(self.findings(pair))
            except TooManySubsets:
                raise
            except InputError as error:
                failures.append(Failure(tuple(groups.names[e] for e in pair), str(error)))
        if failures and not findings:
            raise InputError(f"no pair of environments can be analysed: {failures[0].reason}")
        return findings, failures

    def one_target(self, target: int, chosen: list[int]) -> Finding | None:
        try:
            return next(self.findings(chosen, target), None)
        except InputError:
            return None

    def findings(self, chosen: Sequence[int], only: int | None = None) -> Iterator[Finding]:
        count = len(self.candidates)
        for target, sources, problem in self.targets.problems(chosen, self.candidates, only):
            result = self.analyse(_classified(problem) if self.classify else problem)
            self.done[0] += 1
            found, pvalues = np.zeros(count, bool), np.full(count, self.untested)
            found[sources], pvalues[sources] = result.found, result.pvalues
            yield Finding(
                target,
                chosen,
                found,
                pvalues,
                result.rejected,
                getattr(result, "unidentified", 0),
                getattr(result, "departs", False),
                result.is_complete,
            )


def _classified(problem: Problem) -> Problem:
    if not has_two_values(problem.columns[-1]):
        return problem
    columns = problem.columns.copy()
    columns[-1] = columns[-1] == columns[-1].max()
    return replace(problem, columns=columns, binary=True)


def _pc_neighbours(targets: EachTarget, observational: Label | None, alpha: float) -> np.ndarray:
    from ..constraint.pc import skeleton

    groups, spared = targets.groups, targets.spared
    if observational is not None:
        group = groups.index(observational, "observational")
    elif not spared[group := int(spared.all(axis=1).argmax())].all():
        raise InputError("every environment has interventions; name one as observational")
    rows = targets.columns.take(groups.rows[group], axis=1).T
    try:
        return skeleton(rows, alpha, labels=targets.labels).graph.marks != 0
    except InputError as error:
        raise InputError(f"PC on the environment {groups.names[group]!r}: {error}") from None
