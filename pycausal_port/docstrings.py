"""Parameters that several functions share, described once and filled into their docstrings."""

import inspect
import re
from collections.abc import Callable
from typing import Any, TypeVar

Documented = TypeVar("Documented", bound=Callable[..., Any])


def documented(*glossaries: str) -> Callable[[Documented], Documented]:
    """Complete a docstring's parameters from glossaries, in the order of the signature.

    The docstring's own entries prevail, then those of later glossaries. A function's parameters
    stand before its section "Returns", and a result's attributes at the end.
    """

    def complete(function: Documented) -> Documented:
        if function.__doc__ is None:  # Under python -OO.
            return function
        heading = ("Attributes" if isinstance(function, type) else "Parameters") + "\n----------\n"
        text = inspect.cleandoc(function.__doc__) + "\n"
        start, returns, rest = text.partition("Returns\n-------\n")
        summary, _, own = start.partition(heading)
        known = entries("\n".join((*glossaries, own)))
        names = dict.fromkeys([*inspect.signature(function).parameters, *entries(own)])
        section = "".join(known.get(name, "") for name in names)
        function.__doc__ = f"{summary.rstrip()}\n\n{heading}{section}\n{returns}{rest}".rstrip()
        return function

    return complete


def entries(section: str) -> dict[str, str]:
    """Each name's entry: its own line and the indented lines below."""
    return {found[1]: found[0] for found in re.finditer(r"(?m)^\**(\w+)\n(?: .*\n)+", section)}


_SEARCH = """
labels
    The variables' names, for an array or a function.
fixed_gaps
    Pairs that have no edge, as a list of pairs or a symmetric matrix.
forbidden
    Pairs (a, b) for which a -> b is ruled out.
required
    Pairs (a, b) for which a -> b is known.
tiers
    Groups of variables, earliest first. No edge points into an earlier group.
"""

BY_TESTS = f"""{_SEARCH}
data
    A table, a test such as `GaussCITest`, or a function ``f(x, y, given)`` of labels that returns
    a p-value.
alpha
    An edge is removed at the first p-value that is at least this large.
test
    The test for a table: "gaussian" (the default for numbers), "g2" (for categories), "mixed",
    "rank", "nonlinear", or a class or function that builds one from the table.
missing
    For a table with missing values: "error", "drop" (use the complete rows), "testwise" (each test
    uses the rows that are complete in its variables) or "at_random" (impute).
skel_method
    "stable" gives a skeleton that does not depend on the order of the columns; "original" does.
    "stable.fast" gives the stable skeleton with the bookkeeping of pcalg's C++ code.
m_max
    The most variables to condition on in the skeleton search. Without it, a search that would
    take more than about half an hour is refused.
conservative
    Orient a triple only if all separating sets agree.
maj_rule
    Orient a triple by the majority of the separating sets.
vote_max
    The most variables to condition on under `conservative` or `maj_rule`.
fixed_edges
    Pairs that have an edge, as a list of pairs or a symmetric matrix.
tiers
    Groups of variables, earliest first. No edge points into an earlier group, and no test
    conditions on a group later than both of its variables.
na_delete
    Whether an edge is removed when a function returns NaN.
num_cores
    The most threads to use; by default all. The result is the same.
like_r
    As pcalg does, remove an edge when a G² test has too few rows.
"""

PAG = """
rules
    Ten booleans, one for each of Zhang's orientation rules.
selection_bias
    Whether to allow for selection variables, by Zhang's rules 5 to 7.
jci
    The assumptions of Joint Causal Inference that hold: "0", "1", "12" or "123".
context_vars
    The context variables for `jci`.
forbidden
    Pairs (a, b) for which a -> b is ruled out. An edge gets an arrowhead at a.
tiers
    Groups of variables, earliest first. An edge gets an arrowhead at its later end.
"""

PAG_VOTES = """
like_r
    As pcalg does, remove an edge when a G² test has too few rows. Also, under `conservative` or
    `maj_rule`, take a triple for a collider whenever no set of neighbours separates its ends, even
    if the set that did holds its middle.
"""

BY_SCORE = f"""{_SEARCH}
data
    A table, a `Score`, or a function ``f(variable, parents)`` together with `labels`. Numbers get
    the Gaussian BIC, and other columns a score that suits them.
targets
    With a table, each row's intervention targets: a label, a collection of labels, or a missing
    value for none. With a function, a list of the interventions. A `Score` brings its own.
adaptive
    Lifts the ban of `fixed_gaps` for the ends of each new collider ("vstructures") or unshielded
    triple ("triples"). Only "none" goes with other background knowledge.
phase
    Which of "forward", "backward" and "turning" run, in order, each until it gains nothing.
iterate
    Whether the phases repeat until none gains; the default for several phases.
max_degree
    The most neighbours: a whole number, one per variable, or a share of each variable's rows.
"""

EFFECTS = """
y
    The target, or a collection of targets.
mcov
    The covariance matrix. A DataFrame is matched by label and may hold further variables; an array
    is matched by position.
graph
    A CPDAG or PDAG.
"""

INVARIANCE = """
X
    A table of predictors. Categorical columns become indicators.
y
    The target: a value per row, or the name of a column of `X`.
environments
    A label per row, the name of a column, or a list or dict of each environment's row positions.
"""

SERIES = """
data
    A column per series, of numbers or categories, and a row per time. Without a time, the rows are
    oldest first and evenly spaced. A list or dict of tables has one for each subject.
tau_max
    The longest lag to test.
tau_min
    The shortest lag to test.
pc_alpha
    The first stage drops a candidate parent once its p-value exceeds this. From a list of levels,
    or from 0.05 to 0.5 for None, each series takes the best by AIC.
alpha_level
    Links with a p-value of at most this are significant.
fdr_method
    "none"; "fdr_bh", which adjusts the p-values of lags from 1 up by Benjamini and Hochberg's
    method; or "fdr_all", which adjusts those of lag 0 too, and each series' links to itself apart
    from the rest.
test
    None for partial correlation, a test's name (such as "nonlinear") or its class, or a function
    of the arrays x, y and z (a column per condition) that gives a strength and a p-value.
missing
    "error", "drop" (leave out every time with a gap in the 2 * tau_max steps up to it) or
    "testwise" (leave out only the times at which a test's own variables are missing).
max_conds_dim
    The most conditions in the first stage.
max_conds_py
    How many of the effect's parents a link's test conditions on, strongest first.
max_conds_px
    How many of the cause's parents a link's test conditions on, strongest first.
time
    Dates, times or steps: a column, several, or a value per row. An index, or an obvious column,
    is used without being named. Steps without a row are gaps.
subject
    People or runs: a column, several, or a value per row. No lag reaches across two subjects. An
    obvious column is used without being named; False says that there is none.
day
    The days of a diary: a column, several, or a value per row. No lag reaches across two days.
step
    The length of a step, such as "3h", "month" or "row", where the data leaves it open.
time_format
    The dates' spelling for `strptime`, where the data leaves it open.
drop_repeats
    Whether a time that has several rows becomes a gap. Otherwise it is an error.
mask
    True for the rows or cells to leave out, or the name of such a column.
mask_type
    Where `mask` holds: for a test's effect ("y"), cause ("x"), conditions ("z"), or several, as in
    "xyz".
remove_levels
    Whether each subject's own level is taken out of every series.
detrend
    Take a trend out of every series: a cubic for True, or one of this degree.
season
    Take out of every series a season of this many steps, or several.
tiers
    Groups of series, of which none acts on an earlier one.
forbidden
    Links (cause, effect, lag) that are ruled out; without a lag, at every lag.
required
    Links (cause, effect, lag) that are known; without a lag, at the strongest.
link_assumptions
    The possible links in tigramite's form: ``{effect: {(cause, -lag): "-?>"}}``.
**options
    The options of `pcmci` that prepare the series or give knowledge, from `time` on.
"""

GRAPHS = """
dag
    A DAG.
pag
    A MAG or PAG.
pdag
    A partly directed graph.
estimate
    The estimated graph.
truth
    The true graph, on the same variables.
"""

ADJUSTMENT = """
graph
    A DAG, CPDAG or PDAG or, if its kind is "pag", a MAG or PAG. It may have hidden common causes
    and unobserved variables.
x
    The cause, or a collection of causes.
y
    The outcome, or a collection of outcomes.
"""

RELATIVES = """
graph
    The graph to walk in.
x
    The variable to start from.
y
    Variables that the paths must avoid.
possible
    If false, only directed paths count.
ds
    Whether only paths of definite status count, which matters in a PDAG with background knowledge.
"""

ONE_TEST = """
x
    The first variable's label.
y
    The second variable's label.
given
    The variables to condition on.
corr
    The correlation matrix.
n
    The number of rows behind `corr`.
adapt_df
    Take one degree of freedom off for each empty cell of a conditional test.
n_min
    The fewest rows that the test needs; by default 10 for each degree of freedom.
like_r
    As pcalg does, take a test with too few rows for independence.
"""

DRAWS = """
rng
    A seed, an `RRandom` or a NumPy `Generator`.
"""

STEPS = f"""{DRAWS}
skeleton
    An undirected graph, or the result of `skeleton`.
sepsets
    The set that separated each pair without an edge; by default, those of the result given.
unf_vect
    Ambiguous triples (a, b, c), from which nothing is drawn; by default, those of the result given.
solve_confl
    Mark an edge that is wanted both ways as a <-> b.
orient_collider
    Whether to orient the colliders first. If not, the graph may be partly directed already.
"""

SELECTION = """
y
    The response, a value per row.
dm
    A table of numbers.
alpha
    The level of the tests of partial correlation.
cor_method
    Any method of `mcor`.
"""

SCREENS = """
beta
    A response is an effect if its z-score exceeds this: a number, or "likelihood", which fits the
    cut to the scores. That needs many scores, so up to ten variables get 1 by default, if any
    change stands out from the noise.
fdr
    With replicates, test each change instead, and control the false discovery rate at this level.
    The default is 0.05 where the wild type and every experiment are replicated, and otherwise
    ``beta="likelihood"``.
perturbed
    The variable that each row perturbs, missing for the wild type; or the column that holds them.
"""

PICTURES = """
edges
    The table from `edge_table`, to show each edge's sign and strength. Unstable ones are faint.
**style
    `tiers`, `groups`, `colours`, `names`, `positions`, `layout` and `ax`, as in `plot_graph`.
"""

TEST_RECORD = """
graph
    The estimate.
sepsets
    The set that separated each pair without an edge, asked in either order.
p_max_array
    Each pair's largest p-value; -inf if it was never tested.
n_edge_tests
    At k, the number of the search's tests given k variables.
max_ord
    The most variables that a test of that search was given.
impossible_tests
    For each edge, end and order, the first test that had too few rows. Such a test removes no edge.
test
    The test that ran, in words.
n_rows
    Its sample size.
conflicts
    The edges that the data asked to orient both ways.
ambiguous_triples
    Triples a - b - c from which no direction was drawn.
knowledge_conflicts
    Where the data disagrees with the background knowledge.
possible_d_sep
    Each variable's Possible-D-SEP.
"""

FIT = """
graph
    The arrows that the data supports.
dag
    The weighted DAG of the causal order.
order
    The variables, causes first.
gaussian
    The variables whose noise looks Gaussian.
"""

CAUSES = """
labels
    The predictors.
target
    The variable whose causes were sought.
alpha
    The level of the search.
parents
    The causes that were found.
model_rejected
    Whether no model fits all environments.
"""

LINKS = """
method
    The method's name.
labels
    The series.
values
    Each link's strength, at [cause, effect, lag]; 0 for lags under `tau_min`.
p_values
    Each link's p-value, at [cause, effect, lag]; 1 for lags under `tau_min`.
parents
    The conditions that the tests used.
tau_min
    The shortest lag that was tested.
tau_max
    The longest lag that was tested.
alpha_level
    Links with a p-value of at most this are significant.
n_rows
    The sample size.
impossible
    As (x, y, given), the tests that had too few rows. Their links stay.
one_way
    The links at lag 0 whose direction was assumed.
required
    The links that were assumed.
adjustments
    In words, what was taken out of the series.
test_name
    The test that ran.
"""

EDGE = """
source
    The first variable.
symbol
    ``->``, ``--``, ``<->``, ``o->``, ``o-o`` or ``--o``.
target
    The second variable.
"""
