"""The command `r-reference doctor`."""

import argparse
from typing import Any


def add_to(commands: Any) -> None:
    parser = commands.add_parser("doctor", help="say which R, rpy2 and packages are installed")
    parser.add_argument("packages", nargs="*", help="R packages (default: those of the specs)")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from ..doctor import examine

    findings = list(examine(options.packages))
    print(*findings, sep="\n")
    if all(finding.version or finding.optional for finding in findings):
        return 0
    print("\nLive runs need what is MISSING. `r-reference verify` needs none of it.")
    return 2
