"""The command `r-reference migrate`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from .output import positive


def add_to(commands: Any) -> None:
    parser = commands.add_parser(
        "migrate",
        help="run an R script, and write its calls as Python that gives the same answers",
        description="RUNS the script in R, with your permissions, as Rscript would. Then writes "
        "its calls to pcalg and InvariantCausalPrediction as Python, with tests and a report.",
    )
    parser.add_argument("script", type=Path, help="an R or R Markdown file")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    parser.add_argument("--force", action="store_true", help="replace an earlier migration in DIR")
    parser.add_argument(
        "--max-calls",
        type=positive,
        default=5000,
        metavar="N",
        help="capture the first N calls at each place in the script (default: %(default)s)",
    )
    parser.add_argument(
        "--time-limit",
        type=positive,
        metavar="SECONDS",
        help="stop the script after this long, and keep what was captured",
    )
    parser.add_argument(
        "--args",
        nargs=argparse.REMAINDER,
        default=[],
        help="pass all that follows to the script",
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from ..migrate.run import migrate

    migration = migrate(
        options.script,
        options.out,
        options.args,
        force=options.force,
        max_calls=options.max_calls,
        time_limit=options.time_limit,
    )
    print(f"\n{migration.as_text()}", end="")
    if migration.steps:
        print(
            f"Wrote {options.out / 'analysis.py'}, with its tests and report.txt.", file=sys.stderr
        )
    return 0 if migration.passed else 1
