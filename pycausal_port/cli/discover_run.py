"""Running `pycausal-port discover`: read, analyse, report and save."""

import argparse
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..analysis.agreement import agreement
from ..analysis.bootstrap import bootstrap_of
from ..analysis.methods import Analysis, Dataset, graph_of, options_of
from ..analysis.names import FAMILY_OF
from ..errors import InputError, check_choice, listing
from ..io.graph_files import PICTURES, form_of, write_csv, write_graph
from .discover import METHOD_OPTIONS, READ_OPTIONS, given
from .discover_input import load
from .discover_report import (
    agreement_csv,
    describe,
    describe_agreement,
    describe_data,
    edge_details,
)

_FLAGS = {
    name: "--" + name.replace("_", "-")
    for name in (*READ_OPTIONS, *METHOD_OPTIONS, "perturbed", "target")
} | {"environments": "--env", "forbidden": "--forbid", "required": "--require", "tiers": "--tier"}
_PYTHON_OPTION = re.compile(r"`(\w+)`|\b(\w+)=(?:'(\w+)'|(True|False))")
_QUIET_SECONDS = 2


def run_discover(options: argparse.Namespace) -> None:
    try:
        _run(options)
    except InputError as error:
        raise InputError(_with_flags(str(error))) from None


def _run(options: argparse.Namespace) -> None:
    methods = list(dict.fromkeys(options.method or ["pc"]))
    _check_request(methods, options)
    with _progress("Reading"):
        data, notes = load(options, is_series="pcmci" in methods)
    heading = _say(describe_data(data, notes))
    outcomes, reports = {}, {}
    for analysis in _analyses(methods, data, options):
        if options.bootstrap is None:
            with _progress(analysis.method):
                outcome = analysis.seeded(options.seed)()
        else:
            how = (options.block_length, options.seed, options.workers, options.scheduler)
            outcome = bootstrap_of(analysis, options.bootstrap, *how)
        outcomes[analysis.method] = outcome
        reports[analysis.method] = heading + _say(
            ["", *describe(analysis, outcome, len(data.frame))]
        )
    if len(methods) > 1:
        _say(["", *describe_agreement(agreement(outcomes))])
    for path in options.out:
        _say(f"Wrote {written}" for written in _save(path, outcomes, reports))


def _check_request(methods: list[str], options: argparse.Namespace) -> None:
    """Refuse before the work what would otherwise fail after it."""
    for method in methods:
        check_choice("--method", method, FAMILY_OF)
    inputs = {Path(path).resolve() for path in (*options.files, options.perturbed) if path}
    for path in options.out:
        if form_of(path) in PICTURES:
            from ..plot import canvas  # noqa: F401
        if path.resolve() in inputs:
            raise InputError(f"--out would overwrite the data in {path}")
    if options.bootstrap is None and given(options, ("block_length", "workers", "scheduler")):
        raise InputError("--block-length, --workers and --scheduler are for --bootstrap")


def _analyses(methods: list[str], data: Dataset, options: argparse.Namespace) -> list[Analysis]:
    """Each method gets the options that it has. One that none of them has is refused."""
    flags, extra = given(options, METHOD_OPTIONS), dict(options.set)
    analyses, unused = [], flags.keys() | extra.keys()
    for method in methods:
        accepted = options_of(method, data.target is not None)
        # TRANSWESD's alpha is no significance level, so only --set reaches it.
        offered = {k: v for k, v in flags.items() if (method, k) != ("transwesd", "alpha")} | extra
        chosen = {name: value for name, value in offered.items() if name in accepted}
        unused -= chosen.keys()
        analyses.append(Analysis.of(method, data, chosen))
    if unused:
        names = listing(_FLAGS.get(name, name) for name in sorted(unused))
        raise InputError(f"{' and '.join(methods)} cannot use the option {names}")
    return analyses


def _save(path: Path, outcomes: dict[str, Any], reports: dict[str, str]) -> Iterator[Path]:
    """Several methods share a picture or a CSV file, and otherwise get a file each."""
    form, several = form_of(path), len(outcomes) > 1
    if form in PICTURES:
        from ..plot.canvas import save_figure
        from ..plot.graph import plot_graphs

        graphs = {method: graph_of(outcome) for method, outcome in outcomes.items()}
        save_figure(plot_graphs(graphs) if several else next(iter(outcomes.values())).plot(), path)
        yield path
    elif several and form == ".csv":
        write_csv(path, agreement_csv(agreement(outcomes)))
        yield path
    else:
        for method, outcome in outcomes.items():
            own = path.with_stem(f"{path.stem}.{method}") if several else path
            details = edge_details(outcome)
            write_graph(graph_of(outcome), own, details=details, report=reports[method])
            yield own


def _say(lines: Iterable[str]) -> str:
    text = "".join(f"{_with_flags(line)}\n" for line in lines)
    print(text, end="", flush=True)
    return text


def _with_flags(message: str) -> str:
    """The library's advice names Python's options, as `name` or name='value'."""

    def flag(match: re.Match[str]) -> str:
        quoted, name, value, truth = match.groups()
        if (found := _FLAGS.get(quoted or name)) is None:
            return match[0]
        if truth == "False":
            return found.replace("--", "--no-")
        return f"{found} {value}" if value else found

    return _PYTHON_OPTION.sub(flag, message)


@contextmanager
def _progress(stage: str) -> Iterator[None]:
    """On a terminal, show a long stage's running time. A search cannot know how much is left."""
    done = threading.Event()

    def tick() -> None:
        form = "{desc}: {elapsed} so far; Ctrl-C stops it"
        with tqdm(
            desc=stage, bar_format=form, delay=_QUIET_SECONDS, leave=False, disable=None
        ) as bar:
            while not done.wait(1):
                bar.update()

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
