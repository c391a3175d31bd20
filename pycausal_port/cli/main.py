"""The entry point of `pycausal-port`. Commands import their heavy parts only when they run."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from ..errors import InputError
from . import discover, study


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser(prog="pycausal-port", description="Causal discovery.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (discover, study):
        own = command.add_to(commands)
        # Only the command that is named reads the records that its options list.
        if own.prog.split()[-1] in arguments:
            command.add_options(own)
    options = parser.parse_args(arguments, argparse.Namespace(typed=list(arguments)))
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A label that the terminal cannot show must not lose the result.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Pictures only go to files. On Windows, Matplotlib would open windows even without a desktop.
    os.environ.setdefault("MPLBACKEND", "Agg")
    try:
        options.run(options)
    except (InputError, OSError, ImportError) as error:
        print(f"pycausal-port: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("pycausal-port: out of memory; use fewer rows or columns", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
