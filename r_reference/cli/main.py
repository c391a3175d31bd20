"""The entry point of `r-reference`. Commands import their heavy parts only when they run."""

import argparse
import io
import sys
from collections.abc import Sequence

from ..errors import HarnessError
from . import doctor, fuzz, migrate, record, verify


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="r-reference",
        description="Check Python ports against real R.",
        epilog="Exit status: 0 success, 1 a comparison failed, 2 bad input or a missing tool.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (verify, record, fuzz, migrate, doctor):
        command.add_to(commands)
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows a pipe is cp1252, and a name that it cannot hold must not lose the report.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return options.run(options)
    except (HarnessError, OSError) as error:
        print(f"r-reference: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
