"""Tables in files that know their columns' types: those of SPSS, Stata, SAS, Parquet and R."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError, listing
from .packed import check_size
from .sheet import ReadOptions, Sheet

ROW_NAMES = "row names"
READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
_CELL_BYTES = 8


def read_labelled(path: Path, options: ReadOptions) -> Sheet:
    try:
        import pyreadstat
    except ImportError:
        raise ImportError("SPSS, Stata and SAS files need: pip install pyreadstat") from None

    read = getattr(pyreadstat, READERS[path.suffix.lower()])
    encoding = {"encoding": options.encoding} if options.encoding else {}
    try:
        _, facts = read(path, metadataonly=True, **encoding)
        check_size((facts.number_rows or 0) * facts.number_columns * _CELL_BYTES, options.max_gb)
        frame, facts = read(path, **encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise InputError(str(error)) from None
    return _sheet(frame, options, facts.variable_value_labels, facts.variable_measure)


def read_parquet(path: Path, options: ReadOptions) -> Sheet:
    try:
        from pyarrow import parquet
    except ImportError:
        raise ImportError("Parquet files need: pip install pyarrow") from None

    facts = parquet.read_metadata(path)
    check_size(facts.num_rows * facts.num_columns * _CELL_BYTES, options.max_gb)
    table = parquet.read_table(path)
    # The notes that pandas leaves name types of its own, which the rest need not know.
    frame = table.to_pandas(ignore_metadata=True)
    index = (table.schema.pandas_metadata or {}).get("index_columns", ())
    stored = [name for name in index if isinstance(name, str)]
    frame = frame[[*stored, *frame.columns.difference(stored, sort=False)]]
    return _sheet(frame.rename(columns={"__index_level_0__": ROW_NAMES}), options, {}, {})


def read_r_table(path: Path, options: ReadOptions) -> Sheet:
    from .r_files import content_of

    tables, name = dict(_tables_in(content_of(path, options.max_gb), "")), options.sheet
    if not tables:
        raise InputError("it holds no data frame or matrix")
    if name is None:  # A fit holds tables too, deeper down.
        depth = min(key.count("$") for key in tables)
        name, *others = (key for key in tables if key.count("$") == depth)
        name = None if others else name
    if name not in tables:
        raise InputError(f"choose one of the tables {listing(tables)} with `sheet`")
    table = tables[name]
    frame = pd.DataFrame(table).rename(columns=str)
    if not isinstance(frame.index, pd.RangeIndex):
        frame = frame.reset_index(names=ROW_NAMES)
    sheet = _sheet(frame, options, getattr(table, "attrs", {}).get("value_labels", {}), {})
    if len(tables) > 1 and options.sheet is None:
        sheet.notes.append(f"the table {name!r} is read")
    return sheet


def _tables_in(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if getattr(value, "ndim", 0) == 2:
        yield name, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _tables_in(item, f"{name}${key}".removeprefix("$"))


def _sheet(
    frame: pd.DataFrame,
    options: ReadOptions,
    value_labels: Mapping[str, Mapping[Any, str]],
    measures: Mapping[str, str],
) -> Sheet:
    """A column becomes categories if all its values have labels and it is not SPSS's "scale"."""
    frame.index, frame.attrs = pd.RangeIndex(1, len(frame) + 1), {}
    frame = frame.drop(index=list(options.skip_rows), errors="ignore")
    sheet, missing = Sheet(frame), {*map(str, options.na), *options.missing_numbers}
    for name, column in list(frame.items()):
        if column.dtype == object and not all(map(pd.api.types.is_scalar, column)):
            sheet.notes.append(f"column {name!r} holds a list in each row, and is left out")
            del frame[name]
    for name, labels in value_labels.items():
        refused = [code for code, word in labels.items() if {code, word} & missing]
        frame[name] = frame[name].mask(frame[name].isin([*refused, *missing]))
        codes, measure = sorted(frame[name].dropna().unique()), measures.get(name)
        words = [labels[code] for code in codes if code in labels]
        if not (words and options.value_labels):
            continue
        if len(set(words)) == len(codes) and measure != "scale":
            levels = pd.Categorical(frame[name], codes, ordered=measure == "ordinal")
            frame[name] = levels.rename_categories(words)
        else:
            shown = listing(f"{code} = {labels[code]}" for code in codes if code in labels)
            sheet.notes.append(
                f"column {name!r} is read as numbers, among them {shown}; "
                "`na` can mark codes as missing"
            )
    return sheet
