"""From a table and what its user says of it to a data set, with a note on all that was left out."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..data import is_frame
from ..errors import InputError
from ..labels import Label, position, positions
from .dataset import Dataset, Role, Timing
from .identifiers import identifier_kind, is_identifier_name, looks_measured
from .roles import (
    as_perturbed,
    looked_up,
    names_variables,
    read_environments,
    read_role,
    shared_column,
)
from .series import notes_on_time, only_series, stacked
from .timeline import read_timeline

# Most columns show within these first rows that they neither name the rows nor are constant.
_FIRST_ROWS = 256


class Files(NamedTuple):
    """What a reader found in a table's files: all their columns' names, and their identifiers.

    If there are several, `by_row` has each row's file. The `kept` columns are variables for sure.
    """

    names: Collection[Label]
    identifiers: Mapping[Label, str]
    by_row: np.ndarray | None = None
    kept: Collection[Label] = ()


def interpret(
    data: Any,
    environments: Any = None,
    perturbed: Any = None,
    target: Label | None = None,
    *,
    wild_type: Any = None,
    columns: Sequence[Label] | None = None,
    timing: Timing | None = None,
    numbers_only: bool = False,
    files: Files | None = None,
) -> Dataset:
    """Tell the variables from the other columns. `discover` describes the first arguments.

    `timing` says that the rows are a time series, and `numbers_only` that categories are of no
    use. A table from `files` loses every column that does not look like a variable. One that the
    user built loses only those that no method could use.
    """
    if timing is not None:
        if environments is not None and timing.subject is None:
            environments, timing = None, timing._replace(subject=environments)
        data, timing = stacked(data, timing)
    whole = Dataset.of(data)
    frame, labels = whole.frame, whole.labels
    names = set(labels if files is None else files.names)
    if target is not None:
        column = frame.iloc[:, position(labels, target, "target")]
        if perturbed is None and isinstance(target, str) and _is_perturbed(column, names, files):
            target, perturbed = None, target
    if is_frame(perturbed) and environments is None:
        environments = shared_column(perturbed, labels)
    roles = _roles(frame, environments, perturbed, wild_type, names)

    taken: list[Label] = [given for given in (environments, perturbed) if isinstance(given, str)]
    if target in taken:
        raise InputError(f"target: column {target!r} cannot also tell the rows apart")
    asked = [labels[i] for i in positions(labels, columns, "columns")]
    if asked and target is not None:
        asked.append(target)
    timeline, kept = None, files.kept if files else ()
    if timing is not None:
        sure = [*asked, *kept, *taken]
        timeline = read_timeline(frame, timing, sure, files.by_row if files else None)
        taken += timeline.taken
    used = [label for label in dict.fromkeys(asked or labels) if label not in taken]
    doubtful = set() if asked else set(used) - {target, *kept}
    by_environment = roles.get("environments") if files or numbers_only else None
    aside, notes = _not_variables(whole, doubtful, by_environment, files)
    if timeline is not None and "time" not in timeline.roles:
        _ask_for_time(frame, aside, "subject" in timeline.roles)
    advice = f"`{'keep' if files else 'columns'}` can keep it"
    notes += [f"left out {name!r}, which holds {kind}; {advice}" for name, kind in aside.items()]
    cells = whole.cells.only([label for label in used if label not in aside])
    if not cells.labels:
        raise InputError(f"no column is left as a variable: {'; '.join(notes) or 'there is none'}")
    found = Dataset(cells, roles, target, tuple(notes))
    if timeline is not None:
        found = only_series(timeline.ordered(found), doubtful)
    elif not roles:
        found = replace(found, notes=(*notes, *notes_on_time(frame, found, aside)))
    return _within_variables(found)


def _is_perturbed(column: pd.Series, names: Collection[Label], files: Files | None) -> bool:
    """Whether a `target` means `perturbed`, as with the command's ``--target``.

    In a table that the user built, two classes are a target, whatever they are called.
    """
    return names_variables(column, names) and (files is not None or not _has_two_classes(column))


def _has_two_classes(column: pd.Series) -> bool:
    return column.dropna().map(str).nunique() == 2


def _roles(
    frame: pd.DataFrame, environments: Any, perturbed: Any, wild_type: Any, names: Collection[Label]
) -> dict[str, Role]:
    roles = {} if environments is None else {"environments": read_environments(frame, environments)}
    if perturbed is None:
        if wild_type is not None:
            raise InputError("`wild_type` needs `perturbed`")
        return roles
    if is_frame(perturbed):
        key = environments if isinstance(environments, str) else None
        items = looked_up(perturbed, roles["environments"], key, names)
    else:
        items = read_role(frame, perturbed, "perturbed")
    return roles | {"perturbed": as_perturbed(items, names, wild_type)}


def _not_variables(
    whole: Dataset, doubtful: set[Label], environments: Role | None, files: Files | None
) -> tuple[dict[Label, str], list[str]]:
    """What each column to leave out holds, and notes on the doubtful ones that stay."""
    frame, notes = whole.frame, []
    text = [label for label in whole.not_numeric if label in doubtful]
    remarks = [label for label in text if _is_remark(frame[label])]
    if files is None:
        # One word in some rows and gaps in the others may be a box that was ticked.
        remarks = [label for label in remarks if frame[label].count() in (1, len(frame))]
    aside = dict.fromkeys(remarks, "only one word or remark")
    if files is not None:
        aside |= {label: kind for label, kind in files.identifiers.items() if label in doubtful}
    else:
        for label, kind in _identifiers(whole, doubtful):
            if label in text:
                _refuse_measurements(frame[label])
                aside[label] = kind
            else:
                notes.append(f"column {label!r} holds {kind}; `columns` can leave it out")
    if environments is not None:
        for label in text:
            if frame[label].groupby(environments.codes).nunique().max() <= 1:
                aside[label] = "one value per environment"
    return aside, notes


def _is_remark(column: pd.Series) -> bool:
    return _distinct(column.iloc[:_FIRST_ROWS]) <= 1 and _distinct(column) == 1


def _distinct(column: pd.Series) -> int:
    try:
        return column.nunique()
    except TypeError:
        raise InputError(
            f"data: column {column.name!r} holds neither numbers nor categories"
        ) from None


def _identifiers(whole: Dataset, doubtful: set[Label]) -> Iterator[tuple[Label, str]]:
    """The times, text or whole numbers that name the rows without repeating.

    Dates that repeat stand for waves or batches, which may be causes.
    """
    for label, storage in zip(whole.labels, whole.cells.storage, strict=True):
        if storage not in "fbc" and label in doubtful:
            column = whole.frame[label]
            may_be = _is_unique(column.iloc[:_FIRST_ROWS]) and _is_unique(column)
            if may_be and (kind := identifier_kind(column, whole.labels)):
                yield label, kind


def _is_unique(column: pd.Series) -> bool:
    return 0 < _distinct(column) == column.count()


def _refuse_measurements(column: pd.Series) -> None:
    """Measurements never repeat either, and one that is left out becomes a hidden cause."""
    cells = column.dropna().astype(str)
    is_number = cells.map(looks_measured)
    if is_number.mean() > 0.5 and not is_identifier_name(column.name):
        example = next(iter(cells[~is_number]), cells.iloc[0])
        raise InputError(
            f"data: column {column.name!r} seems to hold numbers, but as text or categories, such "
            f"as {example!r}; make it numeric or leave it out"
        )


def _ask_for_time(frame: pd.DataFrame, aside: Mapping[Label, str], has_subjects: bool) -> None:
    """A column that is left out may be the time, or name subjects. To drop it would hide that."""
    for label, kind in aside.items():
        column = frame[label].dropna()
        if kind == "identifiers" and not column.is_unique:
            continue
        is_rising = column.dtype.kind in "fiu" and column.is_monotonic_increasing
        if kind in ("dates", "row numbers", "identifiers") and not (is_rising or has_subjects):
            raise InputError(
                f"column {label!r} names the rows; if it is the time, name it with `time`, and "
                "otherwise put the rows oldest first and leave it out"
            )


def _within_variables(data: Dataset) -> Dataset:
    """A perturbed variable that is not in use would be a hidden cause."""
    if "perturbed" not in data.roles:
        return data
    variables = set(data.labels)
    kept = data.roles["perturbed"].where(variables.issuperset)
    if kept.all():
        return data
    note = f"left out {(~kept).sum():,} rows that perturb a variable which is not in use"
    return replace(data.take(np.flatnonzero(kept)), notes=(*data.notes, note))
