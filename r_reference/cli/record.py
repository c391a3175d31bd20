"""The command `r-reference record`."""

import argparse
from typing import Any


def add_to(commands: Any) -> None:
    parser = commands.add_parser("record", help="write the standard cases as fixtures from live R")
    parser.add_argument("functions", nargs="*", help="R's names (default: all)")
    parser.add_argument("--out", required=True, metavar="DIR")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from ..references.live import LiveReference
    from ..run import record
    from ..specs import all_specs

    with LiveReference() as live:
        functions, missing = live.available(options.functions or list(all_specs()))
        fixtures = record(functions, options.out, live)
    print(f"Recorded {len(fixtures)} fixtures in {options.out}.")
    for fixture in fixtures:
        if fixture.answer.crashed:
            print(f"{fixture.path}: {fixture.answer.error}")
    for reference, reason in missing.items():
        print(f"NOT RECORDED: {reference.name}: {reason}")
    return 2 if missing else 0
