"""Parameters that several functions share, described once and filled into their docstrings."""

import inspect
import re
from collections.abc import Callable
from typing import Any, TypeVar

Documented = TypeVar("Documented", bound=Callable[..., Any])

_HEADING = "Parameters\n----------\n"


def documented(*glossaries: str) -> Callable[[Documented], Documented]:
    """Complete a docstring's parameters from glossaries, in the order of the signature.

    The docstring's own entries prevail, then those of later glossaries. It needs a section
    "Returns", before which the parameters stand.
    """

    def complete(function: Documented) -> Documented:
        if function.__doc__ is None:  # Under python -OO.
            return function
        start, returns, rest = inspect.cleandoc(function.__doc__).partition("Returns\n-------\n")
        summary, _, own = start.partition(_HEADING)
        known = entries("\n".join((*glossaries, own)))
        names = dict.fromkeys([*inspect.signature(function).parameters, *entries(own)])
        section = "".join(known.get(name, "") for name in names)
        function.__doc__ = f"{summary}{_HEADING}{section}\n{returns}{rest}"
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
