"""The command `r-reference fuzz`."""

import argparse
from typing import Any

from . import output


def add_to(commands: Any) -> None:
    parser = commands.add_parser("fuzz", help="put fresh random cases to live R and a port")
    parser.add_argument(
        "functions", nargs="*", help="R's names, or PACKAGE::FUNCTION (default: all that are bound)"
    )
    parser.add_argument(
        "--from",
        dest="recorded",
        action="append",
        default=[],
        metavar="DIR",
        help="fixtures to vary where there is no generator (default: those near the working "
        "directory; if there are none, it RUNS the function's help examples)",
    )
    parser.add_argument(
        "--cases",
        type=output.positive,
        default=300,
        metavar="N",
        help="in all, dealt to the functions in turn (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="default: %(default)s")
    parser.add_argument(
        "--out",
        default="fuzz-fixtures",
        metavar="DIR",
        help="where failures are saved as fixtures (default: %(default)s)",
    )
    parser.add_argument("--no-shrink", action="store_true", help="keep mismatches as drawn")
    parser.add_argument(
        "--most-failures", type=output.positive, metavar="N", help="stop after this many"
    )
    output.add_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from ..fuzzing import fuzz

    report = fuzz(
        options.functions,
        options.port,
        options.cases,
        options.seed,
        options.out,
        not options.no_shrink,
        options.time_limit,
        options.most_failures,
        options.recorded,
    )
    status = output.publish(report, options)
    if not options.json:
        print(
            f"{len(report.agreeing)} were compared and agree, {report.informative} of them on a "
            "non-trivial answer."
        )
        if report.passed and not report.counts_as_evidence:
            print("That is too few to count as evidence: 90% must agree, and most be non-trivial.")
    return status
