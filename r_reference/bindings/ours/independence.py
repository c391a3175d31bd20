"""Conditional independence tests, called by themselves or handed to a search."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...errors import Unsupported
from ...expression import Expression
from ...fixture import Answer, Case, Fixture
from ...port import OUTCOME, Arguments
from ...values import Recorded, RFunction, vector
from . import convert, cp, port
from .micd import MICD_TESTS, micd_test
from .rules import refusal, repaired

_SEARCH_FIELDS = ("graph", "sepsets", "p_max", "n_edge_tests", "max_ord")
_ANY_FIELD = ("value", *_SEARCH_FIELDS, "ambiguous_triples", "versions", "next_draw")


@dataclass(frozen=True, eq=False)
class RecordedTest:
    """A user's R test, asked by label."""

    recorded: Recorded
    labels: Sequence[Any]

    def __call__(self, x: Any, y: Any, given: Sequence[Any]) -> Any:
        first, second, *others = convert.indices([x, y, *given], self.labels)
        answer = vector(self.recorded(first, second, np.array(others, int)))
        return np.ma.filled(answer.astype(float), math.nan).item()


def search_input(
    arguments: Arguments, labels: Sequence[Any] | None = None
) -> tuple[Any, dict[str, Any], list[Any]]:
    """A search's first argument, the keywords that go with it, and the variables' labels."""
    test, statistics = arguments["indepTest"], arguments.get("suffStat")
    labels = _search_labels(arguments) if labels is None else list(labels)
    if isinstance(test, Recorded):
        return RecordedTest(test, labels), {"labels": labels}, labels
    if not isinstance(test, RFunction):
        raise Unsupported("a test whose answers were not recorded")
    if test.name in MICD_TESTS:
        if not arguments.get("NAdelete", True):
            raise Unsupported("NAdelete=FALSE with a test of micd's")
        return micd_test(test.name, statistics, labels), {"like_r": True}, labels
    discrete = test.name in ("binCItest", "disCItest")
    return (
        _built_in_test(test.name, statistics, labels),
        {"like_r": True} if discrete else {},
        labels,
    )


def search_options(arguments: Arguments, labels: Sequence[Any]) -> dict[str, Any]:
    """The options that every search with a skeleton has."""
    options = arguments.keywords("m.max", na_delete="NAdelete")
    if options.get("m_max") == math.inf:
        del options["m_max"]
    for keyword, name in ("fixed_gaps", "fixedGaps"), ("fixed_edges", "fixedEdges"):
        if (matrix := arguments.get(name)) is not None:
            options[keyword] = convert.square(matrix, labels)
    return options | ({"like_r": True} if "fixed_gaps" in options else {})


def _search_labels(arguments: Arguments) -> list[Any]:
    count = arguments.get("p")
    if "labels" not in arguments:
        return [str(number) for number in range(1, int(count or 0) + 1)]
    return vector(arguments["labels"]).tolist()


def _built_in_test(name: str, statistics: Any, labels: list[Any]) -> Expression:
    if not isinstance(statistics, dict):
        raise Unsupported("a suffStat that is not a named list")
    if name in ("dsepTest", "dsepAMTest"):
        return _oracle(name, statistics["g"], labels)
    if name == "gaussCItest":
        corr, misfit = convert.square(statistics["C"], labels), _misfit(statistics["C"], labels)
        return cp.GaussCITest(corr, vector(statistics["n"]).item(), **misfit)
    data, options = _relabelled(statistics["dm"], labels), _misfit(statistics["dm"], labels)
    return _discrete_test(name, data, statistics, **options)


def _discrete_test(name: str, data: Any, statistics: dict[str, Any], **options: Any) -> Expression:
    if statistics.get("adaptDF"):
        options["adapt_df"] = True
    if name == "binCItest":
        return cp.BinCITest(data, **options)
    return cp.DisCITest(data, **_levels(statistics.get("nlev")), **options)


def _oracle(name: str, graph: Any, labels: list[Any]) -> Expression:
    if name == "dsepAMTest":
        return cp.DSepAMTest(cp.Graph.from_matrix(convert.square(graph, labels), "amat.pag"))
    return cp.DSepTest(cp.Graph.from_matrix(convert.square(graph["from_to"], labels), "from_to"))


def _misfit(matrix: Any, labels: list[Any]) -> dict[str, Any]:
    """Labels that do not fit the matrix go along by themselves, to be refused."""
    return {} if len(convert.labels_of(matrix)) == len(labels) else {"labels": labels}


def _relabelled(data: Any, labels: list[Any]) -> Any:
    table = pd.DataFrame(convert.table(data))
    return table.set_axis(labels, axis="columns") if table.shape[1] == len(labels) else table


def _levels(nlev: Any) -> dict[str, Any]:
    return {} if nlev is None else {"nlev": vector(nlev).tolist()}


def _question(arguments: Arguments, table: Any, names: str = "xyS") -> tuple[Any, Any, list[Any]]:
    labels = convert.labels_of(table)
    x, y, given = (arguments[name] for name in names)
    return (
        convert.variable(x, labels),
        convert.variable(y, labels),
        convert.variables(given, labels),
    )


def _statistic(case: Case, name: str) -> Any:
    """An argument that a test takes by itself, or as part of suffStat."""
    statistics = case.arguments.get("suffStat", case.arguments)
    return statistics.get(name) if isinstance(statistics, dict) else None


def _uses(case: Case, *tests: str) -> bool:
    return getattr(case.arguments.get("indepTest"), "name", case.function) in tests


def _numbers(case: Case, name: str) -> np.ndarray:
    return np.asarray(convert.table(_statistic(case, name)), dtype=float)


def _agree_below(order: int, fixture: Fixture, answer: Answer) -> bool:
    """Whether, in a search, we made R's number of tests at each lower order.

    A defect that begins at one order excuses nothing that went wrong before it.
    """
    if "n_edge_tests" not in fixture.answer.fields:
        return True
    theirs, ours = (vector(one.fields["n_edge_tests"])[:order] for one in (fixture.answer, answer))
    return np.array_equal(theirs, ours)


def _may_lack_rows(case: Case, theirs: Answer) -> bool:
    if not _uses(case, "gaussCItest", "zStat", "condIndFisherZ"):
        return False
    if "S" in case.arguments:
        return _statistic(case, "n") <= vector(case.arguments["S"]).size + 3
    return math.floor(_statistic(case, "n")) <= len(_numbers(case, "C")) + 1


def _reports_too_few_rows(fixture: Fixture, answer: Answer) -> bool:
    case = fixture.case
    if "S" in case.arguments:
        return answer.fields["value"] is False or math.isnan(answer.fields["value"])
    if not (orders := answer.fields.get("impossible_orders")):
        return False
    order = min(orders)
    return math.floor(_statistic(case, "n")) <= order + 3 and _agree_below(order, fixture, answer)


def _conditioning(case: Case, theirs: Answer) -> tuple[np.ndarray, int]:
    """The levels of the columns that a call may condition on, and the most that it takes."""
    nlev = _statistic(case, "nlev")
    if nlev is None:
        nlev = pd.DataFrame(convert.table(_statistic(case, "dm"))).nunique().to_numpy()
    levels = vector(nlev)
    if "S" in case.arguments:
        given = vector(case.arguments["S"]).astype(int) - 1
        return levels[given], len(given)
    voting = case.arguments.get("conservative") or case.arguments.get("maj.rule")
    if case.function in ("skeleton", "pc") and not voting:
        return levels, len(vector(theirs.fields["n_edge_tests"])) - 1
    return levels, len(levels) - 2


def _five_conditioners(case: Case, theirs: Answer) -> bool:
    if not _uses(case, "disCItest", "gSquareDis"):
        return False
    levels, most = _conditioning(case, theirs)
    least_rows = case.arguments.get("n.min", 10 * np.sort(levels)[:5].prod())
    return most >= 5 and len(convert.table(_statistic(case, "dm"))) >= least_rows


def _adapts_to_many_levels(case: Case, theirs: Answer) -> bool:
    if not (_uses(case, "disCItest", "gSquareDis") and _statistic(case, "adaptDF")):
        return False
    levels, most = _conditioning(case, theirs)
    return most > 0 and bool((levels > 2).any())


def _codes_skip_levels(case: Case, theirs: Answer) -> bool:
    if not _uses(case, "disCItest", "gSquareDis", "binCItest", "gSquareBin"):
        return False
    data = pd.DataFrame(convert.table(_statistic(case, "dm")))
    if any(dtype.kind not in "fiub" for dtype in data.dtypes):
        return True
    nlev = _statistic(case, "nlev")
    limit = data.nunique().to_numpy() if nlev is None else vector(nlev)
    return bool(((data.max() >= limit) | (data.min() < 0)).any())


def _asks_twice(case: Case) -> bool:
    asked = np.concatenate([vector(case.arguments.get(name)) for name in "xySijk"])
    return len(set(asked)) < len(asked)


def _reads_all_columns(case: Case) -> bool:
    """The functions without a suffStat look only at the variables in their question."""
    return "suffStat" in case.arguments


def _has_constant_category(case: Case) -> bool:
    if (table := _statistic(case, "dm")) is None:
        return False
    return bool((pd.DataFrame(convert.table(table)).nunique() < 2).any())


def _tests_a_singular_block(case: Case) -> bool:
    """A search may end before it asks about the dependent columns together."""
    if "S" not in case.arguments or _may_lack_rows(case, Answer()):
        return False
    asked = np.concatenate([vector(case.arguments[name]) for name in "xyS"]).astype(int) - 1
    block = _numbers(case, "C")[np.ix_(asked, asked)]
    return len(asked) > 2 and bool(np.abs(np.linalg.eigvalsh(block)).min() < 1e-14)


def _is_singular(case: Case) -> bool:
    return bool(np.abs(np.linalg.eigvalsh(_numbers(case, "C"))).min() < 1e-11)


TEST_DIFFERENCES = [
    refusal(
        "missing-correlation",
        "R takes a missing correlation, as from a missing value or a constant column, for "
        "independence, and silently isolates the variable.",
        "We refuse it and name the column.",
        "missing",
        lambda case: _statistic(case, "C") is not None and np.isnan(_numbers(case, "C")).any(),
        _reads_all_columns,
    ),
    refusal(
        "proportional-columns",
        "R runs with a duplicated column, and removes every other edge of both copies.",
        "We refuse it and name both columns.",
        "exact proportion",
        lambda case: (np.abs(np.triu(_numbers(case, "C"), 1)) > 1 - 1e-12).any(),
        _reads_all_columns,
    ),
    refusal(
        "singular-block",
        "R's pseudoinverse gives an arbitrary partial correlation for linearly dependent columns.",
        "We refuse the test and name those columns.",
        "linearly dependent",
        _is_singular,
        _tests_a_singular_block,
    ),
    refusal(
        "covariance-for-correlation",
        "R takes a covariance matrix for a correlation matrix, and returns a wrong answer.",
        "We refuse a matrix whose diagonal is not 1.",
        "covariance",
        lambda case: not np.allclose(_numbers(case, "C").diagonal(), 1, rtol=0, atol=1e-6),
    ),
    refusal(
        "constant-category",
        "R's G² tests accept a constant column, and find it independent of everything.",
        "We refuse it and name the column.",
        "is constant",
        _has_constant_category,
        _reads_all_columns,
    ),
    repaired(
        "gaussian-too-few-rows",
        "R's Gaussian test finds independence when n is at most 3 more than the number of given "
        "variables, and stable.fast may stop with an error.",
        "We give NaN, and a search keeps the edge and lists the test as impossible.",
        (*_ANY_FIELD, OUTCOME),
        _may_lack_rows,
        _reports_too_few_rows,
    ),
    repaired(
        "g2-five-conditioners",
        "R's disCItest, given five variables or more, conditions on x itself and returns 1.",
        "We condition on the given variables.",
        _ANY_FIELD,
        _five_conditioners,
        partial(_agree_below, 5),
    ),
    repaired(
        "g2-level-codes",
        "R's G² tests drop the rows whose code is not among 0 to k - 1, or stop.",
        "We recode the levels.",
        (*_ANY_FIELD, OUTCOME),
        _codes_skip_levels,
    ),
    repaired(
        "g2-adapted-df",
        "R's adaptDF counts strata as if all given variables were binary, so with more levels it "
        "can raise the degrees of freedom.",
        "We take one off for each empty cell, and nothing else.",
        _ANY_FIELD,
        _adapts_to_many_levels,
        partial(_agree_below, 1),
    ),
]
REPEATED_IN_TEST = refusal(
    "test-repeated-variable",
    "R's independence tests answer when a variable occurs twice among x, y and S.",
    "We refuse the question.",
    "occurs twice",
    _asks_twice,
)
_FOR_ONE_TEST = [
    *(replace(rule, fields={"value", OUTCOME} & set(rule.fields)) for rule in TEST_DIFFERENCES),
    REPEATED_IN_TEST,
]


@port.binds("gaussCItest", known=_FOR_ONE_TEST)
def gauss_ci_test(arguments: Arguments) -> Expression:
    statistics = arguments["suffStat"]
    test = _built_in_test("gaussCItest", statistics, convert.labels_of(statistics["C"]))
    return test(*_question(arguments, statistics["C"]))


@port.binds("binCItest", known=_FOR_ONE_TEST)
@port.binds("disCItest", known=_FOR_ONE_TEST)
def discrete_ci_test(arguments: Arguments) -> Expression:
    statistics = arguments["suffStat"]
    data = statistics["dm"]
    test = _discrete_test(arguments.case.function, convert.table(data), statistics, like_r=True)
    return test(*_question(arguments, data))


@port.binds("gSquareBin", known=_FOR_ONE_TEST)
def g_square_bin(arguments: Arguments) -> Expression:
    data, options = arguments["dm"], arguments.keywords("adaptDF", "n.min")
    return cp.g_square_bin(*_question(arguments, data), convert.table(data), **options, like_r=True)


@port.binds("gSquareDis", known=_FOR_ONE_TEST)
def g_square_dis(arguments: Arguments) -> Expression:
    data = arguments["dm"]
    options = _levels(arguments.get("nlev")) | arguments.keywords("adaptDF", "n.min")
    return cp.g_square_dis(*_question(arguments, data), convert.table(data), **options, like_r=True)


@port.binds("pcorOrder", known=_FOR_ONE_TEST)
def pcor_order(arguments: Arguments) -> Expression:
    corr, options = arguments["C"], arguments.keywords("cut.at")
    return cp.pcor_order(*_question(arguments, corr, "ijk"), convert.square(corr), **options)


@port.binds("zStat", known=_FOR_ONE_TEST)
def z_stat(arguments: Arguments) -> Expression:
    corr = arguments["C"]
    return cp.z_stat(*_question(arguments, corr), convert.square(corr), arguments["n"])


@port.binds("condIndFisherZ", known=_FOR_ONE_TEST)
def cond_ind_fisher_z(arguments: Arguments) -> Expression:
    corr, options = arguments["C"], arguments.keywords("n", "cutoff")
    return cp.cond_ind_fisher_z(*_question(arguments, corr), convert.square(corr), **options)
