"""The options and the output that `verify` and `fuzz` share."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..report.model import Report


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _page(text: str) -> Path:
    path = Path(text)
    if path.is_dir():
        raise argparse.ArgumentTypeError(f"{text} is a folder; name a file")
    if path.is_file():
        with path.open("rb") as file:
            head = file.read(1024)
        if head and b": conformance report</title>" not in head:
            raise argparse.ArgumentTypeError(
                f"{text} exists, and is no report; choose another name, or delete it first"
            )
    return path


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port",
        default="pycausal_port",
        metavar="NAME",
        help="causal-learn, pgmpy, ges, causalicp, an entry point or module:name (default: ours)",
    )
    parser.add_argument("--html", type=_page, metavar="FILE", help="also write a web page")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument(
        "--time-limit",
        type=positive,
        default=120,
        metavar="SECONDS",
        help="for one call of R or of another port (default: %(default)s)",
    )


def publish(report: "Report", options: argparse.Namespace) -> int:
    """Print and write the report, and return the exit status."""
    from pycausal_port.atomic import write_atomically

    from ..report.document import as_document
    from ..report.text import as_text

    print(json.dumps(as_document(report)) if options.json else as_text(report))
    if options.html:
        from ..report.page import as_page

        write_atomically(options.html, as_page(report))
    if not report.passed:
        return 1
    # References in Python are extras, so a run without them is still whole.
    return 2 if any(reference.language == "R" for reference in report.missing) else 0
