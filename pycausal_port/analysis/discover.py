"""One way of calling every method, given a table and what is known about its rows."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

from ..errors import InputError
from ..inputs import PerRow, Table, Variables
from ..labels import Label
from ..methods.registry import find_method, for_target
from ..methods.usual import usual_method
from ..table.dataset import Timing
from ..table.interpret import interpret
from .analysis import Analysis


def discover(
    data: "Table",
    method: str | Callable[..., Any] | None = None,
    *,
    environments: "PerRow | None" = None,
    perturbed: "PerRow | None" = None,
    target: Label | None = None,
    wild_type: "Variables | None" = None,
    columns: Sequence[Label] | None = None,
    time: "PerRow | None" = None,
    subject: "PerRow | None" = None,
    **options: Any,
) -> Any:
    """Run any method on a table, and return that method's own result.

    Parameters
    ----------
    data
        A DataFrame or an array. Dates and text that never repeat, and text that never varies, are
        left out with a warning.
    method
        A method's name, or a function ``f(table, **options)`` that returns a `Graph` or a result
        with a `graph`. It also gets `environments`, `perturbed` and `target` if it has parameters
        of those names. By default it is `boss`; `boss_env` with environments or perturbations;
        `knockouts` with a row or two for each perturbed variable; `icp` with a `target`;
        `pcmci_plus` with `time` or `subject`; or, without experiments, PC if an option such as
        `alpha` calls for that.
    environments
        Each row's environment, or the name of a column that holds it.
    perturbed
        Each row's perturbed variables, or the name of a column that holds them: a label, a
        collection, text such as ``"akt;mek"``, or a missing value or a word such as ``"control"``
        for none. Or a DataFrame with a row per environment and a column ``target``.
    target
        For "icp" and "hidden_icp", the one variable whose causes are wanted. A column that names
        variables is taken as `perturbed`, unless it has just two values.
    wild_type
        What `perturbed` says where nothing was perturbed, if that is no usual word.
    columns
        The variables to use, whatever they look like. Rows that perturb another are left out.
    time, subject
        For a time series, each row's time and its person or run, as in `pcmci`.
    **options
        The method's own. Besides, `alpha` is 0.01 for PC and the FCI family, and is PCMCI's
        `alpha_level` and PCMCI+'s `pc_alpha`; `test` and `score` suit the columns unless you give a
        name, or a class or function that builds one from the table. Gaps are taken to be missing at
        random, where the method allows; ``missing="drop"`` works with every method.

    Returns
    -------
    Result
        The method's own result, whose `graph` is a `Graph`.

    Raises
    ------
    InputError
        If the method is unknown, or the data or an option does not suit it.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> [str(edge) for edge in discover(table, "pc").graph.edges]
    ['a -> c', 'b -> c']
    """
    options |= {"time": time, "subject": subject}
    analysis = analysis_of(
        data, method, environments, perturbed, target, wild_type, columns, options
    )
    if unused := analysis.unused_roles:
        raise InputError(f"{analysis.method.name} makes no use of {unused[0]}")
    return analysis.with_context(analysis())


def analysis_of(
    data: Any,
    method: str | Callable[..., Any] | None,
    environments: Any,
    perturbed: Any,
    target: Label | None,
    wild_type: Any,
    columns: Sequence[Label] | None,
    options: dict[str, Any],
) -> Analysis:
    """From the arguments of `discover`. What was left out of the table is a warning."""
    record = None if method is None else find_method(method)
    # A user's function may have options of these names.
    is_open = record is None or record.in_time
    own = () if is_open else [name for name in Timing._fields if record and record.accepts(name)]
    timing = Timing(**{n: options[n] for n in Timing._fields if n in options and n not in own})
    options = {
        name: value
        for name, value in options.items()
        if name not in Timing._fields or (name in own and value is not None)
    }
    if timing.is_given and record is not None and not record.in_time:
        name = next(
            name
            for name, value in timing._asdict().items()
            if value is not Timing._field_defaults[name]
        )
        raise InputError(f"{record.name} makes no use of {name}; pcmci_plus is for time series")
    in_time = timing.is_given or (record is not None and record.in_time)
    dataset = interpret(
        data,
        environments,
        perturbed,
        target,
        wild_type=wild_type,
        columns=columns,
        timing=timing if in_time else None,
        numbers_only=not (record and record.categories) and target is None,
    )
    record = record or usual_method(dataset, options)
    for note in dataset.notes:
        warnings.warn(note, stacklevel=3)
    method_to_run = record if dataset.target is None else for_target(record)
    analysis = Analysis.of(method_to_run, dataset, options)
    for note in analysis.data.notes[len(dataset.notes) :]:
        warnings.warn(note, stacklevel=3)
    if analysis.gap_note and "missing" not in options:
        warnings.warn(analysis.gap_note, stacklevel=3)
    return analysis
