"""Tables through readr, readxl, haven and data.table."""

from ..columns import FRAME, flag, method, names_of
from ..registry import translates
from ..site import Site
from ..syntax import Node
from ..value import Value, joined, literal
from .frames import with_factors
from .paths import expanded
from .table_files import number_format, to_csv, unless
from .text_files import mode_of

_SEPARATORS = {"csv": ",", "csv2": ";", "tsv": "\t", "delim": " ", "table": r"\s+"}
_LOCALE = {"encoding": "encoding", "decimal_mark": "decimal", "grouping_mark": "thousands"}


def _with_doubles(site: Site, frame: Value) -> Value:
    """These packages read every number as a double."""
    parts = map(site.seen.part, names_of(site.seen.type, "float"))
    has_whole = not site.seen or any(not {"fraction", "gaps"} & part.facts for part in parts)
    return method(frame, "pipe", "with_floats") if has_whole else frame


def _header(col_names: Value | None) -> dict[str, object]:
    if col_names is None or col_names.literal is True:
        return {}
    return {"header": "None", "names": None if col_names.dtype == "bool" else col_names.listed()}


def _with_names(site: Site, frame: Value, col_names: Value | None, prefix: str) -> Value:
    if col_names is not None and col_names.literal is False:
        return method(frame, "rename", columns=f"lambda k: f'{prefix}{{k + 1}}'")
    blank = {
        f"Unnamed: {k}": name
        for k, name in enumerate(names_of(site.seen.type))
        if name == f"...{k + 1}"
    }
    return method(frame, "rename", columns=blank) if blank else frame


def _read(site: Site, file: Value, missing: Value | None, options: dict[str, object]) -> Value:
    gaps = missing.cast("str").listed() if missing else ["", "NA"]
    options = options | {"parse_dates": names_of(site.seen.type, "date") or None}
    if names_of(site.seen.type, "bool"):
        return Value(f"read_table({joined([file], {'missing': gaps, **options})})", FRAME)
    if missing or not site.seen or names_of(site.seen.type, "str", "factor"):
        options |= {"na_values": gaps, "keep_default_na": False}
    return Value(f"pd.read_csv({joined([file], options)})", FRAME)


@translates("read_csv", "read_csv2", "read_tsv", "read_table", quoted=["col_types", "locale"])
def read_csv(
    site: Site,
    file: Value,
    col_names: Value | None = None,
    col_types: Node | None = None,
    *,
    delim: Value | None = None,
    na: Value | None = None,
    comment: Value | None = None,
    skip: Value | None = None,
    n_max: Value | None = None,
    trim_ws: Value | None = None,
    escape_double: Value | None = None,
    guess_max: Value | None = None,
    show_col_types: Value | None = None,
    progress: Value | None = None,
    locale: Node | None = None,
) -> Value:
    is_declared = col_types is not None and (col_types.arguments or col_types.kind != "call")
    if is_declared and not site.seen:
        raise site.refuse("with col_types in code that did not run")
    if site.name == "read_delim" and delim is None:
        delim = Value(f"separator_in({site.once(file, 'path')})")
    options = {
        "sep": unless(delim or _SEPARATORS[site.name.partition("_")[2]], ","),
        "decimal": "','" if site.name == "read_csv2" else None,
        **_locale(site, locale),
        **_header(col_names),
        "comment": comment and unless(comment, ""),
        "skiprows": skip and skip.integer(),
        "nrows": n_max and n_max.integer(),
        "dtype": (is_declared and _as_text(names_of(site.seen.type, "str", "factor"))) or None,
    }
    frame = _with_names(site, _read(site, file, na, options), col_names, "X")
    frame = _with_doubles(site, frame)
    return with_factors(site, frame) if is_declared else frame


def _locale(site: Site, locale: Node | None) -> dict[str, object]:
    if locale is None:
        return {}
    given = dict(locale.arguments)
    if not locale.calls("locale", "default_locale") or given.keys() - _LOCALE.keys():
        raise site.refuse("with this locale")
    return {_LOCALE[key]: site.value(node) for key, node in given.items()}


def _as_text(names: list[str]) -> str:
    return f"dict.fromkeys({names}, str)" if names else ""


@translates("read_delim", quoted=["options"])
def read_delim(site: Site, file: Value, delim: Value | None = None, **options: Node) -> Value:
    types, locale = options.pop("col_types", None), options.pop("locale", None)
    known = (
        "col_names",
        "na",
        "comment",
        "skip",
        "n_max",
        "trim_ws",
        "escape_double",
        "show_col_types",
    )
    if unknown := options.keys() - known:
        raise site.refuse(f"with {min(unknown)}")
    given = {name: site.value(node) for name, node in options.items()}
    return read_csv(site, file, col_types=types, delim=delim, locale=locale, **given)


@translates("write_csv", "write_tsv", "write_csv2", "write_delim")
def write_csv(
    site: Site,
    x: Value,
    file: Value | None = None,
    *,
    path: Value | None = None,
    delim: Value | None = None,
    na: Value | None = None,
    append: Value | None = None,
    col_names: Value | None = None,
) -> Value:
    return to_csv(
        site,
        x.require("frame"),
        file or path,
        sep=unless(delim or _SEPARATORS[site.name.partition("_")[2]], ","),
        decimal="','" if site.name == "write_csv2" else None,
        index=False,
        header=_has_header(col_names, append),
        na_rep=unless(na or literal("NA"), ""),
        float_format=number_format(x),
        mode=unless(mode_of(append), "w"),
    )


def _has_header(col_names: Value | None, append: Value | None) -> object:
    if col_names is not None or append is None:
        return col_names and unless(col_names, True)
    return unless(not append.literal, True) if isinstance(append.literal, bool) else f"not {append}"


@translates("fread")
def fread(
    site: Site,
    input: Value | None = None,
    file: Value | None = None,
    *,
    sep: Value | None = None,
    header: Value | None = None,
    na_strings: Value | None = None,
    stringsAsFactors: Value | None = None,
    data_table: Value | None = None,
) -> Value:
    if (path := input or file) is None or not site.seen:
        raise site.refuse("without a file that was read")
    path = path if sep else site.once(path, "path")
    names = names_of(site.seen.type)
    has_header = flag(site, header, names != [f"V{k + 1}" for k in range(len(names))])
    options = {
        "missing": na_strings and na_strings.cast("str").listed(),
        "sep": unless(sep or Value(f"separator_in({path})"), ","),
        "header": None if has_header else "None",
        "parse_dates": names_of(site.seen.type, "date") or None,
    }
    frame = Value(f"read_table({joined([path], options)})", FRAME)
    if not has_header:
        frame = _with_names(site, frame, literal(False), "V")
    elif names[0] == "V1":
        frame = method(frame, "rename", columns={"Unnamed: 0": "V1"})
    return with_factors(site, frame) if flag(site, stringsAsFactors) else frame


@translates("fwrite")
def fwrite(
    site: Site,
    x: Value,
    file: Value,
    append: Value | None = None,
    *,
    sep: Value | None = None,
    na: Value | None = None,
    quote: Value | None = None,
    col_names: Value | None = None,
) -> Value:
    options = {"delim": sep or literal(","), "na": na or literal(""), "col_names": col_names}
    return write_csv(site, x, file, append=append, **options)


@translates("read_excel", "read_xlsx")
def read_excel(
    site: Site,
    path: Value,
    sheet: Value | None = None,
    *,
    col_names: Value | None = None,
    na: Value | None = None,
    skip: Value | None = None,
    n_max: Value | None = None,
) -> Value:
    options = {
        "sheet_name": sheet and (sheet if sheet.dtype == "str" else sheet.zero_based()),
        **_header(col_names),
        "skiprows": skip and skip.integer(),
        "nrows": n_max and n_max.integer(),
        "na_values": f"['', *{na.cast('str').listed()}]" if na else [""],
        "keep_default_na": False,
    }
    frame = Value(f"pd.read_excel({joined([path], options)})", FRAME)
    return _with_doubles(site, _with_names(site, frame, col_names, "..."))


@translates("read_sav", "read_spss")
def read_sav(site: Site, file: Value) -> Value:
    return Value(f"read_spss({expanded(file)})", FRAME)


@translates("read_dta", "read_stata")
def read_dta(site: Site, file: Value) -> Value:
    options = "convert_categoricals=False, preserve_dtypes=False"
    return _with_doubles(site, Value(f"pd.read_stata({file}, {options})", FRAME))


@translates("zap_labels", "zap_label", "zap_formats")
def zap_labels(site: Site, x: Value) -> Value:
    """Python has only the codes."""
    return x
