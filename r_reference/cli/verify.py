"""The command `r-reference verify`."""

import argparse
from typing import Any

from . import output


def add_to(commands: Any) -> None:
    parser = commands.add_parser("verify", help="check a port against recorded answers")
    parser.add_argument(
        "fixtures", nargs="*", help="fixture files or folders (default: the shipped fixtures)"
    )
    parser.add_argument(
        "--live", action="store_true", help="ask R afresh, and report fixtures that went stale"
    )
    output.add_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from ..run import verify

    report = verify(options.fixtures, options.port, options.live, options.time_limit)
    return output.publish(report, options)
