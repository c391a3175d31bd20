"""The options of `pycausal-port discover`."""

import argparse
import csv
import json
from pathlib import Path
from typing import Any

# Python's and R's, as JSON's.
_WORDS = {"True": "true", "TRUE": "true", "False": "false", "FALSE": "false"}
_WORDS |= {"None": "null", "NULL": "null", "Inf": "Infinity", "inf": "Infinity"}


def add_to(commands: Any) -> argparse.ArgumentParser:
    return commands.add_parser(
        "discover",
        help="estimate a causal graph from a data file",
        description="Estimate a causal graph from text, workbooks, SPSS, Stata, SAS, Parquet or R.",
        epilog="Lists have commas between their items; an item with a comma goes in double quotes.",
    )


def add_options(parser: argparse.ArgumentParser) -> None:
    from ..independence.records import TESTS
    from ..methods.registry import METHODS
    from ..score.records import SCORES

    parser.set_defaults(run=run)
    names: dict[str, Any] = {"type": _items, "action": "extend", "metavar": "COLUMNS"}
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="several are stacked into one table")
    add(
        "--method",
        type=_methods,
        action="extend",
        help=f"{', '.join(METHODS)}; several are compared; by default it suits the data",
    )
    add(
        "--out",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help=".html for a report; .json, .csv, .dot, .graphml, .dagitty, .png, .svg or .pdf; "
        "may be repeated",
    )

    add = parser.add_argument_group("columns").add_argument
    add("--columns", **names, help="use only these")
    add("--exclude", **names, help="leave these out")
    add("--keep", **names, help="use these, although they look like identifiers or dummies")
    add("--categories", **names, help="read these as categories, even if they hold numbers")
    add("--log", **names, nargs="?", const=[], help="take logarithms of these, or of all numbers")

    group = parser.add_argument_group("experiments")
    add, add_either = group.add_argument, group.add_mutually_exclusive_group().add_argument
    add_either("--env", metavar="COLUMN", help="each row's environment")
    add_either("--env-per-file", action="store_true", help="each file is an environment")
    add(
        "--perturbed",
        metavar="COLUMN|FILE",
        help="each row's perturbed variables, or a table of each environment's",
    )
    add("--wild-type", metavar="LABEL", help="what --perturbed says where nothing was perturbed")
    add("--target", metavar="COLUMN", help="find the causes of this variable alone, by ICP")

    add = parser.add_argument_group("time series").add_argument
    add("--time", type=_one_or_more, metavar="COLUMN", help="each row's date, time or step number")
    add("--subject", type=_one_or_more, metavar="COLUMN", help="each row's person or run")
    add("--no-subject", dest="subject", action="store_const", const=False, help="look for none")
    add(
        "--day",
        type=_one_or_more,
        metavar="COLUMN",
        help="the day of a diary; no lag spans a night",
    )
    add("--step", type=_value, help="such as 1D, 3h, month or row, if the spacing is uneven")
    add("--time-format", metavar="FORMAT", help="such as %%d/%%m/%%Y, if dates leave it open")
    add("--drop-repeats", action="store_const", const=True, help="make a repeated time a gap")
    add("--mask", metavar="COLUMN", help="true or 1 in the rows to leave out")
    add("--tau-max", type=int, metavar="N", help="the longest lag; 1 by default")
    add("--detrend", action=argparse.BooleanOptionalAction, help="by default, if a trend is shared")
    add("--season", type=float, action="append", metavar="STEPS", help="take out such a cycle")
    add("--no-season", dest="season", action="store_const", const=[], help="look for none")
    add(
        "--steady",
        action=argparse.BooleanOptionalAction,
        help="take out shared jumps, spikes, and changes of unit or noise",
    )
    add("--remove-levels", action=argparse.BooleanOptionalAction, help="each subject's own")

    add = parser.add_argument_group("the method's options").add_argument
    add("--alpha", type=float, metavar="A", help="significance level")
    add("--test", help=f"{', '.join(TESTS)}; by default it suits the columns")
    add("--score", help=f"{', '.join(SCORES)}; by default it suits the columns")
    treatments = ["error", "drop", "testwise", "at_random"]
    add("--missing", choices=treatments, help="what to do about missing values")
    add("--penalty", dest="lambda_", type=float, metavar="L", help="what an edge costs in a score")
    add("--m-max", type=int, metavar="N", help="the most variables to condition on")
    add("--maj-rule", action="store_const", const=True, help="orient triples by majority")
    add("--solve-confl", action="store_const", const=True, help="show conflicts as <->")
    pair: dict[str, Any] = {"nargs": 2, "action": "append", "metavar": ("A", "B")}
    add("--forbid", dest="forbidden", **pair, help="rule out A -> B")
    add("--require", dest="required", **pair, help="A -> B is known")
    groups: dict[str, Any] = names | {"action": "append"}
    add("--tier", dest="tiers", **groups, help="repeat it, earliest first")
    add("--pairs", action="store_const", const=True, help="ICP on each pair of environments")
    add("--beta", type=_value, help="the cut on z-scores for dr_ffl and transwesd")
    add("--fdr", type=float, help="their false discovery rate, in place of --beta")
    add(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="any other option of the Python function",
    )
    add("--seed", type=int, default=0, help="for methods that draw, and the bootstrap")

    add = parser.add_argument_group("findings").add_argument
    both: dict[str, Any] = pair | {"metavar": ("X", "Y"), "default": []}
    add("--effect", **both, help="the total effect of X on Y, with its interval; may be repeated")
    add("--check", action="store_true", help="test the graph's fit and the method's assumptions")

    add = parser.add_argument_group("stability").add_argument
    add("--path", action="store_true", help="show which edges last over the penalty or --alpha")
    add("--bootstrap", type=int, metavar="N", help="each edge's frequency in N resamples")
    add("--consensus", action="store_true", help="print and save the resamples' consensus graph")
    add("--block-length", type=int, metavar="N", help="the steps in a block of a time series")
    add("--workers", type=int, metavar="N", help="default: one per core, for a long job")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler")

    add = parser.add_argument_group("unusual files").add_argument
    add("--na", action="append", metavar="VALUE", help="a code for missing values, such as -999")
    add("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    add("--separator", metavar="CHARACTER", help="between the cells of a text file")
    add("--header", action=argparse.BooleanOptionalAction, help="whether columns have names")
    add("--skip-rows", type=_numbers, action="extend", metavar="ROWS", help="counted from 1")
    add("--all-rows", action="store_const", const=True, help="take none for a total or a note")
    add("--sheet", help="the worksheet, or the table in an .RData file")
    add("--encoding", help="of a text file, if not UTF-8, UTF-16 or cp1252")
    add("--value-labels", action=argparse.BooleanOptionalAction, help="use SPSS's and Stata's")
    add("--max-gb", type=float, metavar="GB", help="the largest file to read; 4 by default")


def run(options: argparse.Namespace) -> None:
    from .discover_run import run_discover

    run_discover(options)


def _items(text: str) -> list[str]:
    return [item.strip() for item in next(csv.reader([text], skipinitialspace=True), [])]


def _one_or_more(text: str) -> str | list[str]:
    items = _items(text)
    return items[0] if len(items) == 1 else items


def _numbers(text: str) -> list[int]:
    return [int(item) for item in _items(text)]


def _methods(text: str) -> list[str]:
    return [item.lower().replace("-", "_").replace("+", "_plus") for item in _items(text)]


def _value(text: str) -> Any:
    try:
        return json.loads(_WORDS.get(text, text))
    except ValueError:
        return text


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name.replace("-", "_"), _value(value)
