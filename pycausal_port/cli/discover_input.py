"""From the command's files and flags to one data set, with a note on all that was left out."""

import argparse
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.methods import Dataset
from ..data import text_columns
from ..errors import InputError, listing
from ..io.tables import ReadOptions, Sheet, read_sheet
from .discover import READ_OPTIONS, given

_WILD_TYPE = re.compile(r"wild[ _-]?type|wt|control|none|observational|reference", re.IGNORECASE)
_BETWEEN_VARIABLES = re.compile(r"\s*[;,+|]\s*")


def load(options: argparse.Namespace, is_series: bool) -> tuple[Dataset, list[str]]:
    conditions = _conditions(options)
    perturbed = [] if conditions is not None else _perturbed_columns(options)
    env = options.env
    roles = [name for name in (env, options.target, *perturbed) if name is not None]
    keys = [] if conditions is None or env else list(conditions.columns)
    reading = ReadOptions(**given(options, READ_OPTIONS))
    sheets = [read_sheet(path, reading, roles + keys) for path in options.files]
    names = list(dict.fromkeys(name for sheet in sheets for name in sheet.names))
    if absent := [name for name in roles if not any(name in sheet.frame for sheet in sheets)]:
        raise InputError(f"there is no column {listing(absent)} in use, only {listing(names, 30)}")
    if conditions is not None and env is None and not options.env_per_file:
        env = _shared_column(conditions, names)
    notes = [note for sheet in sheets for note in sheet.notes]
    aside = {name: kind for sheet in sheets for name, kind in sheet.identifiers.items()}
    if is_series:
        _put_in_time(sheets)
    frame = _stacked(sheets, options.files, [*aside, *perturbed])

    target: Any = options.target
    if target is not None and options.perturbed is None and _names_variables(frame[target], names):
        target, perturbed = None, [target]
    environments = frame[env] if env is not None else None
    if options.env_per_file:
        sizes = [len(sheet.frame) for sheet in sheets]
        environments = pd.Series(np.repeat([str(path) for path in options.files], sizes))
    labels = frame[perturbed].astype(object).bfill(axis=1).iloc[:, 0] if perturbed else None
    if conditions is not None:
        labels = _looked_up(conditions, environments, env, names)
    aside = dict.fromkeys(_remarks(frame, reading), "only one word or remark") | aside
    if environments is not None:
        aside |= dict.fromkeys(
            _describing(frame, environments, reading), "one value per environment"
        )
    for name, kind in aside.items():
        if name not in (env, target, *perturbed):
            notes.append(f"left out {name!r}, which holds {kind}; `columns` can keep it")
    frame = frame.drop(
        columns=[name for name in (*aside, env, *perturbed) if name not in (None, target)]
    )
    frame = _logged(frame, options.log, notes)
    if labels is None:
        if options.wild_type is not None:
            raise InputError("--wild-type needs `perturbed`")
        return Dataset.of(frame, environments, None, target), notes

    variables = _variables(labels, names, options.wild_type)
    if len(outside := [one for one in variables.unique() if not set(one) <= set(frame.columns)]):
        kept = ~variables.isin(outside)
        notes.append(f"left out {(~kept).sum():,} rows that perturb a variable which is not in use")
        frame, variables = frame[kept], variables[kept]
        environments = None if environments is None else environments[kept]
    return Dataset.of(frame, environments, variables, target), notes


def _conditions(options: argparse.Namespace) -> pd.DataFrame | None:
    if options.perturbed is None or not Path(options.perturbed).is_file():
        return None
    return read_sheet(Path(options.perturbed), ReadOptions(header=True)).frame


def _perturbed_columns(options: argparse.Namespace) -> list[str]:
    """Files that call the column by different names each give theirs."""
    if options.perturbed is None:
        return []
    return options.perturbed.split(",") if len(options.files) > 1 else [options.perturbed]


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


def _put_in_time(sheets: list[Sheet]) -> None:
    """Refuse rows that run backwards, and restore empty rows as the gaps that they are."""
    if len(sheets) > 1:
        raise InputError("a time series must be in one file")
    [sheet] = sheets
    for name, kind in sheet.identifiers.items():
        times = sheet.frame[name].dropna()
        if kind in ("dates", "row numbers") and not times.is_monotonic_increasing:
            raise InputError(
                f"the rows are not in the order of column {name!r}; sort them oldest first, "
                "or use `exclude` if that is not the time"
            )
    rows = sheet.frame.index
    sheet.frame = sheet.frame.reindex(range(rows[0], rows[-1] + 1))


def _names_variables(column: pd.Series, names: Collection[str]) -> bool:
    if column.dtype.kind in "fiub":
        return False
    parts = [_parts(label, names) for label in column.dropna().unique()]
    return 2 * sum(set(one) <= set(names) for one in parts) >= len(parts)


def _parts(label: Any, names: Collection[str]) -> tuple[str, ...]:
    text = f"{label:g}" if isinstance(label, float) else str(label)
    return (text,) if text in names else tuple(_BETWEEN_VARIABLES.split(text))


def _shared_column(conditions: pd.DataFrame, names: list[str]) -> str:
    for name in conditions:
        if name in names and conditions[name].is_unique:
            return str(name)
    raise InputError("the table of perturbations shares no column with the data; give --env")


def _looked_up(conditions: pd.DataFrame, environments: Any, env: Any, names: list[str]) -> Any:
    """Each row's perturbed variables, from a table with a row for each environment."""
    key = env if env in conditions else conditions.columns[0]
    others = conditions.columns.drop(key)
    found = [name for name in others if str(name).lower() in ("target", "targets", "perturbed")]
    found = found or [name for name in others if _names_variables(conditions[name], names)]
    if len(found) != 1:
        raise InputError("in the table of perturbations, call the column of variables 'target'")
    table = conditions[found[0]].groupby(conditions[key]).agg(_joined).to_dict()
    if env is None:
        stems = {Path(str(name)).stem: variables for name, variables in table.items()}
        table = {
            path: stems[Path(path).stem]
            for path in environments.unique()
            if Path(path).stem in stems
        }
    if absent := [name for name in environments.unique().tolist() if name not in table]:
        raise InputError(f"the table of perturbations has no row for {listing(absent)}")
    return environments.map(table)


def _joined(variables: pd.Series) -> Any:
    present = variables.dropna()
    return ";".join(map(str, present)) if len(present) > 1 else next(iter(present), None)


def _variables(labels: pd.Series, names: list[str], wild_type: str | None) -> pd.Series:
    codes, distinct = pd.factorize(labels)
    found = []
    for label in distinct:
        parts = _parts(label, names)
        is_known = set(parts) <= set(names)
        is_usual = wild_type is None and not is_known and _WILD_TYPE.fullmatch(str(label))
        if is_usual or wild_type in (label, *parts):
            parts = ()
        elif not is_known:
            raise InputError(
                f"`perturbed`: there is no variable {label!r}; if that is the label of the rows "
                "without a perturbation, give it as --wild-type"
            )
        found.append(parts)
    return pd.Series([*found, ()]).take(codes).set_axis(labels.index)


def _text(frame: pd.DataFrame, reading: ReadOptions) -> list[str]:
    return [str(name) for name in text_columns(frame) if name not in reading.columns]


def _remarks(frame: pd.DataFrame, reading: ReadOptions) -> list[str]:
    return [name for name in _text(frame, reading) if frame[name].nunique() == 1]


def _describing(frame: pd.DataFrame, environments: pd.Series, reading: ReadOptions) -> list[str]:
    """Text columns that only repeat the environment, such as its name beside its number."""
    text = _text(frame, reading)
    return [name for name in text if frame[name].groupby(environments).nunique().max() <= 1]


def _logged(frame: pd.DataFrame, chosen: list[str] | None, notes: list[str]) -> pd.DataFrame:
    if chosen is None:
        return frame
    numeric = [name for name, dtype in frame.dtypes.items() if dtype.kind in "fiu"]
    if wrong := [name for name in chosen if name not in numeric]:
        raise InputError(f"--log: {listing(wrong)} is not a column of numbers in use")
    for name in dict.fromkeys(chosen or numeric):
        if (least := frame[name].min()) <= 0:
            raise InputError(
                f"--log: column {name!r} has the value {least:g}; list the columns to log"
            )
        frame[name] = np.log(frame[name])
    notes.append(f"took logarithms of {listing(chosen) or 'all numbers'}")
    return frame
