"""One way of calling every method, given a table and what is known about its rows."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

from ..docstrings import documented
from ..errors import InputError
from ..glossaries import ANALYSIS
from ..inputs import PerRow, Table, Variables
from ..labels import Label
from ..methods.registry import find_method, for_target
from ..methods.usual import usual_method
from ..table.dataset import Timing
from ..table.interpret import interpret
from .analysis import Analysis
from .dummies import read_for


@documented(ANALYSIS)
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
    if not (in_time or callable(method)):
        dataset, options = read_for(dataset, [record] if record else [], options)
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
