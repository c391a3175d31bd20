"""Between the command's flags and Python's options, which the library's messages name."""

import argparse
import re
from collections.abc import Mapping
from typing import Any

# Left unset, these take the default of `read_table` or of the method.
READ_OPTIONS = (
    *("columns", "exclude", "categories", "na", "decimal", "header", "skip_rows"),
    *("keep", "separator", "all_rows", "sheet", "encoding", "value_labels", "max_gb"),
)
METHOD_OPTIONS = (
    *("alpha", "test", "score", "lambda_", "missing", "m_max", "maj_rule", "solve_confl"),
    *("forbidden", "required", "tiers", "pairs", "beta", "fdr", "tau_max"),
    *("detrend", "season", "steady", "remove_levels"),
)
TIME_OPTIONS = ("time", "subject", "day", "mask", "step", "time_format", "drop_repeats")
FLAGS = {
    name: "--" + name.replace("_", "-")
    for name in (*READ_OPTIONS, *METHOD_OPTIONS, *TIME_OPTIONS, "perturbed", "target", "wild_type")
} | {"environments": "--env", "forbidden": "--forbid", "required": "--require", "tiers": "--tier"}
FLAGS["lambda_"] = "--penalty"
_PYTHON_OPTION = re.compile(r"`(\w+)`|\b(\w+)=(?:'(\w+)'|(True|False))")


def given(options: argparse.Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def with_flags(message: str, flags: Mapping[str, str] = FLAGS) -> str:
    """The message with a flag for each option that it writes as `name` or name='value'."""

    def flag(match: re.Match[str]) -> str:
        quoted, name, value, truth = match.groups()
        if (found := flags.get(quoted or name)) is None:
            return match[0]
        if truth == "False":
            return found.replace("--", "--no-")
        return f"{found} {value}" if value else found

    return _PYTHON_OPTION.sub(flag, message)
