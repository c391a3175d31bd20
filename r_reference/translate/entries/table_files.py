"""Reading and writing tables with base R."""

from typing import Any

from ..columns import FRAME, flag, keywords, mapping, method, names_of, texts, with_numbered_columns
from ..registry import translates
from ..site import Site
from ..syntax import Node
from ..types import GRIDS, VECTORS, Type
from ..value import DONE, Value, joined, literal
from .frames import dotted, with_factors
from .text_files import is_console, mode_of

_SEPARATORS = {"csv": ",", "csv2": ";", "delim": "\t", "delim2": "\t"}
_ENCODINGS = {"UTF-8-BOM": "utf-8-sig", "unknown": None, "": None}
_CLASSES = {"character": "str", "factor": "str", "numeric": "float", "double": "float"}
_FLAGS = "{True: 'TRUE', False: 'FALSE'}"


def _separators(
    site: Site, sep: Value | None, dec: Value | None, default: str
) -> tuple[Value, str]:
    kind = site.name.partition(".")[2]
    mark = site.option(dec, "," if kind.endswith("2") else ".")
    return sep or literal(_SEPARATORS.get(kind, default)), mark


def unless(value: Any, default: Any) -> Any:
    """An option's code, unless pandas has it by default."""
    if isinstance(value, Value):
        return None if value.literal == default else value
    return None if value == default else repr(value)


@translates("read.table", "read.csv", "read.csv2", "read.delim", "read.delim2")
def read_table(
    site: Site,
    file: Value | None = None,
    header: Value | None = None,
    sep: Value | None = None,
    quote: Value | None = None,
    dec: Value | None = None,
    row_names: Value | None = None,
    col_names: Value | None = None,
    as_is: Value | None = None,
    na_strings: Value | None = None,
    colClasses: Value | None = None,
    nrows: Value | None = None,
    skip: Value | None = None,
    check_names: Value | None = None,
    fill: Value | None = None,
    strip_white: Value | None = None,
    comment_char: Value | None = None,
    stringsAsFactors: Value | None = None,
    fileEncoding: Value | None = None,
    encoding: Value | None = None,
    text: Value | None = None,
) -> Value:
    is_plain = site.name == "read.table"
    separator, mark = _separators(site, sep, dec, "")
    names = names_of(site.seen.type)
    # A first line that is one field short is a header, whose names are then not V1, V2.
    is_guessed = is_plain and header is None and col_names is None
    is_guessed = is_guessed and any(name.rstrip("0123456789") != "V" for name in names)
    has_header = flag(site, header, is_guessed or not is_plain)
    coding = site.option(fileEncoding or encoding, "")
    index = site.option(row_names)
    kinds = _declared(site, colClasses, has_header)
    options = {
        "sep": repr(r"\s+") if separator.literal == "" else unless(separator, ","),
        "header": ("0" if col_names else None) if has_header else "None",
        "names": col_names and col_names.listed(),
        "index_col": repr(index - 1 if isinstance(index, int) else index) if index else None,
        "decimal": unless(mark, "."),
        "quoting": "csv.QUOTE_NONE" if site.option(quote) == "" else None,
        "comment": unless(site.option(comment_char, "#" if is_plain else ""), ""),
        "skiprows": skip and skip.integer(),
        "nrows": nrows.integer() if nrows and nrows.literal != -1 else None,
        "skipinitialspace": flag(site, strip_white) or None,
        "encoding": unless(_ENCODINGS.get(coding, coding), None),
        "dtype": kinds,
    }
    if text is not None:
        file = Value(f"io.StringIO({site.call('paste', text, collapse=literal(chr(10)))})")
    if file is None:
        raise site.refuse("without a file")
    missing = na_strings and na_strings.cast("str").listed()
    if site.seen and not names_of(site.seen.type, "str", "factor", "bool"):
        options |= {"na_values": missing}
        frame = Value(f"pd.read_csv({joined([file], options)})", FRAME)
    else:
        frame = Value(f"read_table({joined([file], {'missing': missing, **options})})", FRAME)
    if index:
        frame = method(frame, "rename_axis", "None")
    if (index or is_guessed) and not site.seen.type.rows:
        frame = method(frame, "rename", index="lambda row: row - 1")
    if not has_header and col_names is None:
        frame = method(frame, "rename", columns="lambda k: f'V{k + 1}'")
    elif flag(site, check_names, True):
        frame = dotted(site, frame)
    has_factors = flag(site, stringsAsFactors) or not flag(site, as_is, True)
    return with_factors(site, frame) if has_factors or (kinds and site.seen) else frame


def _declared(site: Site, classes: Value | None, has_header: bool) -> str | None:
    """The types that colClasses asks for. pandas finds whole numbers and flags itself."""
    if classes is None:
        return None
    given = next(one.node for one in site.node.arguments if one.key.startswith("colC"))
    if classes.form == "series" and given.calls("c"):
        pairs = [(key, site.option(site.value(node))) for key, node in given.arguments]
    elif len(listed := texts(site, classes)) == 1:
        return _CLASSES.get(listed[0])
    else:
        names: Any = names_of(site.seen.type) if has_header else range(len(listed))
        pairs = list(zip(names, listed, strict=False))
    if any(kind in ("NULL", "Date", "POSIXct") for _, kind in pairs):
        raise site.refuse("with these colClasses")
    return mapping((name, _CLASSES[kind]) for name, kind in pairs if kind in _CLASSES)


def with_flags_as_text(site: Site, table: Value) -> Value:
    """R writes TRUE where pandas writes True."""

    def spelt(type_: Type) -> str:
        return "{1: 'TRUE', 0: 'FALSE'}" if type_.gaps else _FLAGS

    if table.form != "frame":
        return method(table, "map", f"{spelt(table.type)}.get") if table.dtype == "bool" else table
    flags = [(name, part) for name, part in table.type.fields if part.dtype == "bool"]
    table = site.once(table, "table") if flags else table
    pairs = {name: f"{table}[{name!r}].map({spelt(part)})" for name, part in flags}
    return method(table, "assign", keywords(pairs)) if flags else table


def to_csv(site: Site, table: Value, file: Value | None, **options: Any) -> Value:
    table = with_flags_as_text(site, table)
    if is_console(file):
        site.emit(f"print({table}.to_csv({joined((), options)}), end='')")
    else:
        site.emit(f"{table}.to_csv({joined([file], options)})")
    return DONE


def number_format(table: Value) -> str | None:
    has_floats = table.dtype == "float" or names_of(table.type, "float", "int")
    return "'%.15g'" if has_floats else None


@translates("write.table", "write.csv", "write.csv2", quoted=["quote"])
def write_table(
    site: Site,
    x: Value,
    file: Value | None = None,
    append: Value | None = None,
    quote: Node | None = None,
    sep: Value | None = None,
    eol: Value | None = None,
    na: Value | None = None,
    dec: Value | None = None,
    row_names: Value | None = None,
    col_names: Value | None = None,
    fileEncoding: Value | None = None,
) -> Value:
    if site.name != "write.table":
        append = sep = dec = col_names = None
    separator, mark = _separators(site, sep, dec, " ")
    table = _written(site, x)
    has_rows = row_names is None or row_names.literal is not False
    if row_names is not None and row_names.dtype != "bool":
        table = method(table, "set_axis", row_names.listed())
    elif flag(site, row_names, True) and not table.type.rows:
        table = method(table, "rename", index="lambda row: row + 1")
    has_corner = site.name != "write.table" or (col_names and col_names.code == "np.nan")
    header = None if col_names is None or has_corner else unless(col_names, True)
    return to_csv(
        site,
        table,
        file,
        sep=unless(separator, ","),
        decimal=unless(mark, "."),
        index=None if has_rows else False,
        index_label=("''" if has_corner else False) if has_rows else None,
        header=header and (header if header.dtype == "bool" else header.listed()),
        na_rep=unless(na or literal("NA"), ""),
        float_format=number_format(table),
        mode=unless(mode_of(append), "w"),
        lineterminator=eol and unless(eol, "\n"),
        encoding=fileEncoding,
    )


def _written(site: Site, x: Value) -> Value:
    if x.form in GRIDS:
        return with_numbered_columns(x, "V")
    if x.form in VECTORS and "table" not in x.seen.classes:
        code = (
            f"{x.series()}.to_frame('x')"
            if x.form != "column"
            else f"pd.DataFrame({{'x': {x}.array}})"
        )
        return Value(code, Type("table", x.dtype, x.type.gaps, rows=x.form == "series"))
    return site.call("data.frame", x)
