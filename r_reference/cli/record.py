"""The command `r-reference record`."""

import argparse
from collections import defaultdict
from typing import Any

from ..errors import HarnessError
from .output import positive


def add_to(commands: Any) -> None:
    parser = commands.add_parser(
        "record",
        help="write fixtures from live R",
        description="Records a function's standard cases. For --package, and for a "
        "PACKAGE::FUNCTION without a generator, it RUNS the package's help examples and tests in "
        "a scratch folder, and records their calls.",
    )
    parser.add_argument(
        "functions", nargs="*", help="R's names, or PACKAGE::FUNCTION (default: all with a spec)"
    )
    parser.add_argument("--package", metavar="NAME", help="record the calls of all its exports")
    parser.add_argument("--out", required=True, metavar="DIR")
    parser.add_argument(
        "--tests", metavar="DIR", help="the tests in its source, if they are not installed"
    )
    parser.add_argument(
        "--max-calls",
        type=positive,
        default=10,
        metavar="N",
        help="of a call in a loop, record the first N (default: %(default)s)",
    )
    parser.add_argument(
        "--time-limit",
        type=positive,
        default=120,
        metavar="SECONDS",
        help="for one call, help page or file of tests (default: %(default)s)",
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from ..cases import has_standard_cases
    from ..specs import all_specs, spec_for

    if options.package:
        names = [name.removeprefix(f"{options.package}::") for name in options.functions]
        return _from_examples(options.package, names, options)
    specs = [spec_for(name) for name in options.functions]
    standard = [spec.function for spec in specs if has_standard_cases(spec.function)]
    exports = defaultdict(list)
    for spec in specs:
        if spec.function not in standard:
            exports[spec.reference.name].append(spec.export)
    statuses = [_from_examples(package, names, options) for package, names in exports.items()]
    if standard or not specs:
        statuses.append(_standard(standard or list(all_specs()), options))
    return max(statuses)


def _from_examples(package: str, names: list[str], options: argparse.Namespace) -> int:
    from ..package_suite import harvest
    from ..specs import spec_for
    from ..store import save_fixture

    found = harvest(
        package,
        lambda fixture: save_fixture(fixture, options.out),
        names,
        options.tests,
        options.max_calls,
        options.time_limit,
    )
    print(found)
    print(f"Recorded {len(found.distinct)} distinct fixtures in {options.out}.")
    lacking = [name for name in names if not found.stored[spec_for(f"{package}::{name}").function]]
    if lacking or not found.stored:
        raise HarnessError(
            f"the examples and tests gave no call of {', '.join(lacking) or package}; "
            "record your own with r_answer, or write a generator"
        )
    return 0


def _standard(functions: list[str], options: argparse.Namespace) -> int:
    from ..references.live import LiveReference
    from ..run import record

    with LiveReference(options.time_limit) as live:
        functions, missing = live.available(functions)
        fixtures = record(functions, options.out, live)
    print(f"Recorded {len(fixtures)} fixtures in {options.out}.")
    for fixture in fixtures:
        if fixture.answer.crashed:
            print(f"{fixture.path}: {fixture.answer.error}")
    for reference, reason in missing.items():
        print(f"NOT RECORDED: {reference.name}: {reason}")
    return 2 if missing else 0
