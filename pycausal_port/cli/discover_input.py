"""From the command's files and flags to one data set."""

import argparse
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.dummies import read_for
from ..errors import InputError, listing
from ..io.tables import ReadOptions, Sheet, read_sheet
from ..methods.record import Method
from ..table.cells import Cells
from ..table.clues import role_by_name
from ..table.dataset import Dataset, Timing
from ..table.interpret import Files, interpret
from .flags import METHOD_OPTIONS, READ_OPTIONS, TIME_OPTIONS, given


def load(options: argparse.Namespace, methods: list[Method]) -> Dataset:
    """It also puts the category in place of its dummy columns in the tiers of `options`."""
    conditions = _conditions(options)
    perturbed = [] if conditions is not None else _perturbed_columns(options)
    timing = Timing(**given(options, TIME_OPTIONS))
    in_time = timing.is_given or any(method.in_time for method in methods)
    named = [options.env, options.target, *perturbed]
    for one in timing.time, timing.subject, timing.day, timing.mask:
        named += one if isinstance(one, list) else [one]
    roles = [name for name in named if name not in (None, False)]
    keys = [] if conditions is None or options.env else list(conditions.columns)
    reading = ReadOptions(**given(options, READ_OPTIONS))
    sheets = [read_sheet(path, reading, roles + keys) for path in options.files]
    names = list(dict.fromkeys(name for sheet in sheets for name in sheet.names))
    if in_time and reading.columns and (more := _timing_columns(names, timing, reading)):
        sheets = [read_sheet(path, reading, roles + keys + more) for path in options.files]
    if absent := [name for name in roles if not any(name in sheet.frame for sheet in sheets)]:
        raise InputError(f"there is no column {listing(absent)} in use, only {listing(names, 30)}")
    identifiers = {name: kind for sheet in sheets for name, kind in sheet.identifiers.items()}
    for sheet in sheets if in_time else ():
        _restore_empty_rows(sheet)
    frame = _merged(_stacked(sheets, options.files, [*identifiers, *perturbed]), perturbed)

    environments: Any = options.env
    by_row = np.repeat([str(path) for path in options.files], [len(one.frame) for one in sheets])
    if options.env_per_file:
        environments = by_row
        conditions = None if conditions is None else _by_path(conditions, options.files)
    data = interpret(
        frame,
        environments,
        perturbed[0] if perturbed else conditions,
        options.target,
        wild_type=options.wild_type,
        columns=[name for name in reading.columns if name in frame],
        timing=timing if in_time else None,
        files=Files(names, identifiers, by_row if len(sheets) > 1 else None, reading.keep),
    )
    notes = (*(note for sheet in sheets for note in sheet.notes), *data.notes)
    data = replace(data, notes=notes)
    if not in_time:
        settings = given(options, METHOD_OPTIONS) | dict(options.set)
        asked = [name for pair in options.effect for name in pair]
        data, settings = read_for(data, methods, settings, asked, reading.keep)
        options.tiers = options.tiers and settings["tiers"]
        options.set = [(name, settings[name]) for name, _ in options.set]
    return data if options.log is None else _logged(data, options.log)


def _conditions(options: argparse.Namespace) -> pd.DataFrame | None:
    if options.perturbed is None or not Path(options.perturbed).is_file():
        return None
    return read_sheet(Path(options.perturbed), ReadOptions(header=True)).frame


def _by_path(conditions: pd.DataFrame, paths: list[Path]) -> pd.DataFrame:
    """The table of perturbations, whose first column names the files, with their paths in it."""
    key = conditions.columns[0]
    stems = conditions[key].map(lambda name: Path(str(name)).stem)
    return pd.concat([conditions[stems == path.stem].assign(**{key: str(path)}) for path in paths])


def _perturbed_columns(options: argparse.Namespace) -> list[str]:
    """Files that call the column by different names each give theirs."""
    if options.perturbed is None:
        return []
    names = options.perturbed.split(",") if len(options.files) > 1 else [options.perturbed]
    return list(dict.fromkeys(names))


def _merged(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The table with these columns as one, under the first one's name."""
    for name in names[1:]:
        first, other = frame[names[0]].astype(object), frame.pop(name).astype(object)
        frame[names[0]] = first.where(first.notna(), other)
    return frame


def _stacked(sheets: list[Sheet], paths: list[Path], optional: Collection[str]) -> pd.DataFrame:
    first = sheets[0].frame
    for sheet, path in zip(sheets[1:], paths[1:], strict=True):
        if odd := [
            name
            for name in first.columns.symmetric_difference(sheet.frame.columns)
            if name not in optional
        ]:
            raise InputError(f"only one of {paths[0]} and {path} has the column {listing(odd)}")
    if len(sheets) == 1:
        return first.reset_index(drop=True)
    frame = pd.concat([sheet.frame for sheet in sheets], ignore_index=True)
    for name in frame.columns.difference(list(optional), sort=False):
        if len({sheet.frame[name].dtype.kind in "fiu" for sheet in sheets}) > 1:
            raise InputError(f"column {name!r} holds numbers in some files and text in others")
    return frame


def _timing_columns(names: list[Any], timing: Timing, reading: ReadOptions) -> list[Any]:
    """The columns besides the chosen ones in which to seek what `timing` leaves open."""
    is_open = {"time": timing.time is None, "subject": timing.subject is None}
    return [
        name
        for name in names
        if name not in reading.columns and (name == names[0] or is_open.get(role_by_name(name)))
    ]


def _restore_empty_rows(sheet: Sheet) -> None:
    """In a time series they are gaps."""
    rows = sheet.frame.index
    sheet.frame = sheet.frame.reindex(range(rows[0], rows[-1] + 1))


def _logged(data: Dataset, chosen: list[str]) -> Dataset:
    numbers = [variable.label for variable in data.variables if variable.kind == "number"]
    if wrong := [name for name in chosen if name not in numbers]:
        raise InputError(f"--log: {listing(wrong)} is not a column of numbers in use")
    frame = data.frame.copy(deep=False)
    for name in dict.fromkeys(chosen or numbers):
        if (least := frame[name].min()) <= 0:
            raise InputError(
                f"--log: column {name!r} has the value {least:g}; list the columns to log"
            )
        frame[name] = np.log(frame[name])
    note = f"took logarithms of {listing(chosen) or 'all numbers'}"
    return replace(data, cells=Cells.of(frame), notes=(*data.notes, note))
