"""Print the benchmark table as Markdown."""

import argparse

from r_reference.discovery import import_all

from .measure import GROUPS, Figure, Race

HEADER = (
    "| Work | Ours | Peer | Peer's time | Ratio | On one core | Target | Met |\n"
    "|---|--:|---|--:|--:|--:|--:|---|"
)


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    return f"{number(seconds)} s" if seconds >= 1 else f"{number(seconds * 1000)} ms"


def cells(row: Race | Figure) -> list[str]:
    if isinstance(row, Race):
        alone = f"{number(row.theirs / row.ours_on_one_core)}x" if row.ours_on_one_core else ""
        times = [duration(row.ours), row.peer, duration(row.theirs), f"{number(row.ratio)}x", alone]
        return [row.work, *times, f"{number(row.needed)}x", met(row.ratio >= row.needed)]
    target = ["", ""]
    if row.at_most is not None:
        target = [f"≤ {number(row.at_most)}", met(row.value <= row.at_most)]
    if row.at_least is not None:
        target = [f"≥ {number(row.at_least)}", met(row.value >= row.at_least)]
    return [row.work, f"{number(row.value)} {row.unit}".strip(), "", "", "", "", *target]


def met(reached: bool) -> str:
    return "yes" if reached else "**no**"


def main() -> None:
    import_all("benchmarks.races")
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"default: all of {', '.join(GROUPS)}")
    chosen = parser.parse_args().groups
    if unknown := set(chosen) - set(GROUPS):
        parser.error(f"no such group: {', '.join(unknown)}")
    for name in chosen or GROUPS:
        title = (GROUPS[name].__doc__ or name).splitlines()[0].rstrip(".")
        print(f"### {title}\n\n`python -m benchmarks {name}`\n\n{HEADER}", flush=True)
        for row in GROUPS[name]():
            print(f"| {' | '.join(cells(row))} |", flush=True)
        print()


if __name__ == "__main__":
    main()
