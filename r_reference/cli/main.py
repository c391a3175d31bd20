"""Temporary entry point; grows into one file per command."""

import argparse
import sys
from collections import Counter


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="r-reference")
    parser.add_argument("command")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--out")
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    o = parser.parse_args(arguments)
    from ..bindings.lookup import find_port
    from ..cases import Draw, draw_case
    from ..references.live import LiveReference
    from ..run import record
    from ..store import find_fixtures, load_fixture, save_fixture, shipped_fixtures
    from ..verdict import check

    with LiveReference() as live:
        if o.command == "record":
            print(len(record(o.names, o.out, live)), "recorded")
            return 0
        if o.command == "verify":
            fixtures = map(load_fixture, find_fixtures(o.names or [shipped_fixtures()]))
        else:
            fixtures = (
                live.ask(draw_case(f, Draw((f, o.seed, i), hard=i % 3 == 2)))
                for f in o.names
                for i in range(o.cases)
            )
        counts = Counter()
        for fixture in fixtures:
            outcome = check(fixture, find_port())
            counts[fixture.case.function, str(outcome.verdict)] += 1
            if outcome.verdict in ("mismatch", "R failed", "unsupported"):
                path = save_fixture(fixture, o.out).path if o.out else fixture.path
                print(outcome.verdict, path, outcome.reason, str(outcome.differences)[:800])
        print(counts, file=sys.stderr)
    return 0
