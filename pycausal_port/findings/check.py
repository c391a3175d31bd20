"""Whether a graph fits its data."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from ..docstrings import documented
from ..errors import InputError, check_count, check_level
from ..glossaries import FINDINGS, SUITED_TEST
from ..graphs.order import as_graph
from ..independence.choose import TestChoice, as_test
from ..independence.records import TESTS, usual_test
from ..inputs import GraphOrResult, PerRow, Table
from ..labels import Label
from ..methods.record import name_of
from ..parallel import one_thread
from .assumptions import Concern, Equation, concerns, equations_of, sought
from .independences import Implications, Independence
from .model import model_of, own_result, require_static
from .variables import Variables
from .words import joined

_ROWS_PER_ENVIRONMENT, _MOST_ENVIRONMENTS = 2, 100

_MOST_TOLD = 5


@dataclass(frozen=True, eq=False, repr=False)
class GraphCheck:
    """The tests of a graph's independences, and the doubts about a search's `assumptions`.

    Attributes
    ----------
    tests
        A row for each test, worst first: `x`, `y`, `given`, their partial `correlation`, the
        `p_value`, that value `adjusted` for the number of tests, and whether it is `rejected`.
    alpha
        The level for all tests together.
    test
        The test's name.
    complete
        False if the graph implies too many independences to test all.
    assumptions
        The doubts, each a `Concern`.
    notes
        What else a reader should know.
    sought
        The kinds of doubt that the table has the rows and columns to show.
    """

    tests: pd.DataFrame
    alpha: float
    test: str
    complete: bool
    assumptions: tuple[Concern, ...]
    notes: tuple[str, ...]
    sought: tuple[str, ...]

    @property
    def rejected(self) -> bool:
        """Whether the data contradicts the graph."""
        return bool(self.tests["rejected"].any())

    @property
    def sentence(self) -> str:
        """The verdict in words."""
        count, failed = int(self.tests["p_value"].count()), int(self.tests["rejected"].sum())
        if not count:
            return "The graph implies no independence that this data can test."
        how = f"{self.test} at level {self.alpha:g}, with Holm's correction"
        verdict = "contradicts" if failed else "does not contradict"
        return (
            f"The data {verdict} the graph: of {count:,} implied independence{'s' * (count > 1)}, "
            f"{failed or 'none'} fail{'s' * (failed < 2)} ({how})."
        )

    def findings(self) -> Iterator[str]:
        """The verdict, the worst pairs, the notes and the assumptions, as lines of text."""
        yield self.sentence
        failed = self.tests[self.tests["rejected"]].drop_duplicates(["x", "y"])
        for x, y, given, correlation, _, adjusted, _ in failed[:_MOST_TOLD].itertuples(index=False):
            condition = f" given {joined(given)}" * bool(given)
            size = f"correlation {correlation:.2f}, adjusted p = {adjusted:.2g}"
            yield f"  {x} and {y} are dependent{condition}: {size}"
        if len(failed) > _MOST_TOLD:
            yield f"  ... and {len(failed) - _MOST_TOLD:,} more pairs"
        if len(failed):
            yield "  An edge may be missing or reversed there, or a common cause hidden."
        yield from (f"  {note}" for note in self.notes)
        yield from map(str, self.assumptions)
        if self.sought and not self.assumptions:
            yield f"No clear sign of {joined(self.sought, word='or')}."

    def __repr__(self) -> str:
        return "\n".join(self.findings())


@documented(FINDINGS, SUITED_TEST)
@one_thread()
def check_graph(
    data: "Table",
    graph: "GraphOrResult",
    *,
    alpha: float = 0.05,
    test: TestChoice = None,
    max_tests: int = 2000,
    environments: "PerRow | None" = None,
    perturbed: "PerRow | None" = None,
) -> GraphCheck:
    """Test the independences that a graph implies, and the assumptions of the usual searches.

    Each test holds the environment fixed, and uses its own complete rows.

    Parameters
    ----------
    graph
        A `Graph` of any kind, or a result.
    alpha
        The most that the chance of rejecting a true graph may be.
    max_tests
        If the graph implies more independences, each pair gets one test. If there are more pairs
        too, those whose residuals correlate most are tested, and the correction counts all.

    Returns
    -------
    GraphCheck
        With `rejected`, `tests` and `assumptions`.

    Raises
    ------
    InputError
        If a column is constant, the table lacks one of the graph's observed variables, or the graph
        is of time series.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> found = pc(table, alpha=0.01)
    >>> bool(check_graph(table, found, alpha=0.01).rejected)
    False
    """
    alpha, max_tests = check_level("alpha", alpha), check_count("max_tests", max_tests, 1)
    plain = as_graph(graph)
    require_static(plain, "check_graph")
    variables = Variables(data, plain, environments, perturbed)
    if flat := [label for label in variables.place if len(variables.levels(label)) < 2]:
        raise InputError(f"data: column {flat[0]!r} is constant; leave it out")
    _require_replicates(variables)
    model = model_of(graph, variables.environment is not None)
    implied, notes = Implications(model), list(model.notes)
    equations = equations_of(variables, implied.labels, implied.marks)
    doubts = tuple(concerns(variables, equations, plain, own_result(graph)))

    chosen, untried = list(islice(implied, max_tests + 1)), 0
    if not (complete := len(chosen) <= max_tests):
        pairs = _most_suspect(implied, equations, max_tests)
        chosen = [one for pair in pairs if (one := implied.simplest(*pair))]
        untried = len(implied.pairs) - len(pairs)
        which = f"the {len(pairs):,} most suspect pairs have" if untried else "each pair has"
        notes.append(f"The graph implies over {max_tests:,} independences, so {which} one test.")
    test = test or _suitable_test(variables)
    table = _tested(variables, chosen, test, untried)
    table["rejected"] = table["adjusted"] <= alpha
    if impossible := table["p_value"].isna().sum():
        notes.append(f"{impossible:,} could not be tested, for lack of rows or of variation.")
    if graph is not plain and len(table) and not table["rejected"].any():
        notes.append("A graph that was learnt from the same rows passes more easily.")
    title = name_of(test) if callable(test) else TESTS[test].title
    kinds = tuple(sought(variables, equations, plain))
    return GraphCheck(table, alpha, title, complete, doubts, tuple(notes), kinds)


def _require_replicates(variables: Variables) -> None:
    for label in variables.context:
        count, rows = len(variables.levels(label)), len(variables.values)
        if count > min(rows // _ROWS_PER_ENVIRONMENT, _MOST_ENVIRONMENTS):
            raise InputError(
                f"there are {count:,} experiments or environments in {rows:,} rows; a check "
                f"compares the rows within each, so it takes at most {_MOST_ENVIRONMENTS}, with "
                "replicates"
            )


def _suitable_test(variables: Variables) -> str:
    """Fisher's z assumes lines and even noise, and G² full cells. The mixed test does not."""
    usual = usual_test(variables.data)
    return "mixed" if usual in ("gaussian", "g2") else usual


def _most_suspect(
    implied: Implications, equations: dict[Label, Equation], most: int
) -> list[tuple[int, int]]:
    if len(implied.pairs) <= most:
        return implied.pairs
    blocks, owners = [], []
    for node, label in enumerate(implied.labels):
        if label in equations:
            _, rows, _, residuals = equations[label]
            blocks.append(np.zeros((len(rows), residuals.shape[1])))
            blocks[-1][rows] = residuals / np.maximum(np.linalg.norm(residuals, axis=0), 1e-12)
            owners += [node] * residuals.shape[1]
    terms, sizes = np.hstack(blocks), np.zeros(implied.marks.shape)
    np.maximum.at(sizes, np.ix_(owners, owners), np.abs(terms.T @ terms))
    order = np.argsort(-sizes[*np.transpose(implied.pairs)], kind="stable")
    return [implied.pairs[i] for i in order[:most]]


def _tested(
    variables: Variables, chosen: list[Independence], test: Any, untried: int
) -> pd.DataFrame:
    from statsmodels.stats.multitest import multipletests

    missing: Any = "testwise" if callable(test) else "at_random"
    run = as_test(
        variables.data, test, missing=missing if variables.data.cells.has_gaps else "error"
    )
    table = pd.DataFrame(chosen, columns=list(Independence._fields))
    table["correlation"] = np.array([variables.correlation(*one) for one in chosen], float)
    p_values = np.array([run(x, y, [*given, *variables.context]) for x, y, given in chosen], float)
    adjusted, done = p_values.copy(), ~np.isnan(p_values)
    if done.any():
        counted = np.concatenate([p_values[done], np.ones(untried)])
        adjusted[done] = multipletests(counted, method="holm")[1][: done.sum()]
    table["p_value"], table["adjusted"] = p_values, adjusted
    order = np.lexsort([-table["correlation"].abs(), p_values])
    return table.iloc[order].reset_index(drop=True)
