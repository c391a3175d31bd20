"""Parameters that several functions share, described once for their docstrings."""

from textwrap import indent

SEARCH = """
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

BY_TESTS = f"""{SEARCH}
data
    A table, a test such as `GaussCITest`, or a function ``f(x, y, given)`` of labels that returns
    a p-value.
alpha
    An edge is removed at the first p-value that is at least this large.
test
    The test for a table: "gaussian" (the default for numbers), "g2" (for categories), "mixed",
    "coarse", "flex", "rank", "normal_scores", "nonlinear", or a class or function that builds one.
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

BY_SCORE = f"""{SEARCH}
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

_PREPARATION = """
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
"""

SERIES = f"""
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
{_PREPARATION}
**options
{indent(_PREPARATION.strip(), "    ")}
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
    tiers
        Lists of variables, drawn as bands from the top. By default, those given to `discover`.
    groups
        By name, lists of variables that get one colour and lie together.
    colours, names
        A colour for a variable or a group, and the text to show for a variable.
    positions
        Each variable's x and y in any unit, which `graph_layout` gives.
    layout
        ``"layers"`` or ``"clusters"``. By default, the clearer one.
    ax
        matplotlib axes to draw on. The picture is scaled to fit them.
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

ROLES = """
environments
    Each row's environment, or the name of a column that holds it.
perturbed
    Each row's perturbed variables, or the name of a column that holds them: a label, a collection,
    text such as ``"akt;mek"``, or a missing value or a word such as ``"control"`` for none. Or a
    DataFrame with a row per environment and a column ``target``.
"""

ANALYSIS = f"""{ROLES}
data
    A DataFrame or an array. Dates and text that never repeat, and text that never varies, are left
    out with a warning. A set of 0/1 dummy columns is read as its category, with a warning.
method
    A method's name, or a function ``f(table, **options)`` that returns a `Graph` or a result with a
    `graph`. It also gets `environments`, `perturbed` and `target` if it has parameters of those
    names. By default it is `boss`; `boss_env` with environments or perturbations; `knockouts` with
    a row or two for each perturbed variable; `icp` with a `target`; `pcmci_plus` with `time` or
    `subject`; or, without experiments, PC if an option such as `alpha` calls for that.
target
    For "icp" and "hidden_icp", the one variable whose causes are wanted. A column that names
    variables is taken as `perturbed`, unless it has just two values.
wild_type
    What `perturbed` says where nothing was perturbed, if that is no usual word.
columns
    The columns to use, even if they look like identifiers. Rows that perturb another are left out.
time
    For a time series, the dates, times or steps: a column, several, or a value per row.
subject
    For a time series, the people or runs: a column, several, or a value per row.
**options
    The method's own. Besides, `alpha` is 0.01 for PC and the FCI family, and is PCMCI's
    `alpha_level` and PCMCI+'s `pc_alpha`; `test` and `score` suit the columns unless you give a
    name, or a class or function that builds one from the table. Gaps are taken to be missing at
    random, where the method allows; ``missing="drop"`` works with every method.
"""

WORKERS = """
workers
    The most local processes; by default, one per core. The result is the same.
scheduler
    The address of a Dask scheduler, whose workers are used instead.
"""

FINDINGS = f"""{ROLES}
data
    A table with the graph's variables: numbers, categories or yes/no, which may have gaps.
"""

BY_ORDER = f"""{SEARCH}
targets
    Each row's intervention targets: a label, a collection of labels, or a missing value for none.
score
    For a table: "gaussian", "normal_scores", "ordinal", "mixed", "categorical", or a class or
    function that builds a score from the table. By default it suits the columns.
lambda_
    For a table, the cost of an edge. By default, half the log of the rows plus the log of the
    variables (the extended BIC), and more if the variables are very many for the rows.
effort
    How long to go on looking for a better order, as a multiple of the usual. With 0, it stops at
    the first order that no single move improves.
rng
    The seed of the search for a better order.
"""

SUITED_TEST = """
test
    "gaussian", "normal_scores", "g2", "mixed", "coarse", "flex", "rank", "nonlinear", or a class or
    function that builds a test from the table. By default it suits the columns.
"""

TEST_CLASS = f"""{ONE_TEST}
data
    A table with a row per observation.
labels
    The variables' names, for an array.
missing
    For a table with missing values: "error", "drop" (use the complete rows) or "testwise" (each
    test uses the rows that are complete in its variables).
nlev
    Each column's number of levels, where some do not occur.
"""

BY_POSITION = """
x
    The first variable's position in `labels`.
y
    The second variable's position.
given
    The positions of the variables to condition on.
"""

SCORE_CLASS = """
data
    A table with a row per observation.
labels
    The variables' names, for an array.
targets
    Each row's intervention targets: a label, a collection of labels, or a missing value for none.
    A table of booleans, or what `mat2targets` makes of one, does too.
target_index
    Each row's 0-based position in `targets`, which then lists each intervention once.
lambda_
    The cost of an edge. By default, half the log of the rows plus the log of the variables, and
    more if the variables are very many for the rows.
"""

GAUSSIAN_SCORE = f"""{SCORE_CLASS}
lambda_
    The penalty for each parameter; by default, half the log of the rows.
intercept
    Whether each regression has an intercept.
"""

OWN_SCORE = """
labels
    The variables' names.
targets
    The interventions behind the data, each a label or a collection of labels.
"""

GRAPH_PARTS = """
labels
    The variables' names, in order.
kind
    What two arrowheads on one pair mean. In a "pdag" (a DAG, CPDAG or skeleton), an orientation
    conflict; in a "pag" (a MAG or PAG, which may also hold circles), a hidden common cause; in a
    "digraph", which may have cycles, an edge each way; in an "admg" (a DAG with hidden common
    causes), one of those, which may lie beside an arrow.
unobserved
    Variables that were not measured, and are never adjusted for.
convention
    It must be named. "from_to" is nonzero at [a, b] for a -> b (its weight, if there are weights),
    and both ways for a -- b and a <-> b. "amat.cpdag" has 1 at [b, a] for a -> b, 1 both ways for
    a -- b, and 2 for a conflict. In "amat.pag", [a, b] is the mark at b: 1 for a circle, 2 for an
    arrowhead and 3 for a tail.
"""

SAMPLING = """
size
    How many to draw; by default all, in random order.
replace
    Whether an item may be drawn again.
prob
    A weight for each item.
"""

RESPONSES = """
graph
    What remains of `perturbation_graph`: a directed graph, cycles allowed.
beta
    The z-score above which a response is an effect; None under `fdr`.
"""

SIMULATION = """
perturbation
    ``"shift"``, ``"rescale"``, ``"cut"``, the paper's ``"scale"``, or ``"none"``.
mean
    That of the normal distribution from which each shift or factor is drawn once.
spread
    Its standard deviation.
hidden
    A hidden variable of this size times N(1, 1) is common to all variables.
measurement_error
    The standard deviation of noise added to every recorded value.
confounders
    The number of further hidden causes, each of three variables.
noise
    ``"normal"``, ``"t"`` (3 degrees of freedom) or ``"skewed"`` (exponential). Its standard
    deviation is 0.5.
curvature
    From 0 for straight effects, to 1 for a plateau, a valley or a wave.
targets
    What methods are told of the experiments: ``"known"``, ``"withheld"``, or
    ``"partly_wrong"``, which mixes up 30% of them, and at least two.
fresh_rows
    If false, every experiment reuses the observational noise.
"""
