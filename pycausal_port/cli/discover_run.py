"""Running `pycausal-port discover`: read, analyse, report and save."""

import argparse
import sys
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..analysis.agreement import agreement
from ..analysis.analysis import Analysis
from ..analysis.bootstrap import bootstrap_of
from ..atomic import write_atomically
from ..errors import InputError, check_choice, listing
from ..findings.edges import edge_table
from ..io.graph_files import PAGE, PICTURES, WRITTEN, details_of, form_of, write_csv, write_graph
from ..io.replaceable import check_replaceable
from ..methods.record import Method
from ..methods.registry import METHODS, for_target
from ..methods.usual import usual_method
from ..result import Result
from ..table.dataset import Dataset
from .discover_findings import Findings, check_questions, findings_of
from .discover_input import load
from .discover_report import (
    agreement_csv,
    describe,
    describe_agreement,
    describe_data,
)
from .flags import FLAGS, METHOD_OPTIONS, given, with_flags

_QUIET_SECONDS = 2
_FORMS = (PAGE, *WRITTEN, *PICTURES)
_EVIDENCE = ("sign", "strength")
_KNOWLEDGE = {"tiers", "forbidden", "required", "fixed_gaps", "fixed_edges"}


def run_discover(options: argparse.Namespace) -> None:
    try:
        _run(options)
    except InputError as error:
        raise InputError(with_flags(str(error))) from None


def _run(options: argparse.Namespace) -> None:
    methods = [_named(name) for name in dict.fromkeys(options.method or [])]
    _check_request(options)
    with _progress("Reading"):
        data = load(options, methods)
    methods = methods or [usual_method(data, given(options, METHOD_OPTIONS) | dict(options.set))]
    heading = _say(describe_data(data))
    outcomes, found, reports = {}, {}, {}
    for analysis in (analyses := _analyses(methods, data, options)):
        name = analysis.method.name
        if options.bootstrap is None:
            with _progress(name):
                outcome = analysis.with_context(analysis.seeded(options.seed)())
        else:
            how = (options.block_length, options.seed, options.workers, options.scheduler)
            outcome = bootstrap_of(analysis, options.bootstrap, *how)
            if options.consensus:
                outcome = analysis.with_context(replace(outcome, graph=outcome.consensus()))
        outcomes[name], edges = outcome, edge_table(analysis.data, outcome)
        told = describe(analysis, outcome, edges, len(data), len(data.notes), options.consensus)
        reports[name] = heading + _say(["", *told])
        with _progress("Findings"):
            found[name] = findings_of(analysis, outcome, edges, options)
        reports[name] += _say(found[name].lines())
    if len(methods) > 1:
        _say(["", *describe_agreement(agreement(outcomes))])
    for path in options.out:
        with warnings.catch_warnings(record=True) as caught:
            if path.suffix.lower() == PAGE:
                from .discover_page import Run, page_of

                runs = [*map(Run, analyses, outcomes.values(), found.values())]
                write_atomically(path, page_of(data, runs, options))
                _say([f"Wrote {path}"])
            else:
                _say(f"Wrote {written}" for written in _save(path, outcomes, found, reports))
        for message in dict.fromkeys(str(warning.message) for warning in caught):
            print(f"pycausal-port: {message}", file=sys.stderr)
    if failures := [line for findings in found.values() for line in findings.failures(options)]:
        raise InputError("; ".join(dict.fromkeys(failures)))


def _named(name: str) -> Method:
    check_choice("--method", name, METHODS)
    return METHODS[name]


def _check_request(options: argparse.Namespace) -> None:
    """Refuse before the work what would otherwise fail after it."""
    inputs = {Path(path).resolve() for path in (*options.files, options.perturbed) if path}
    for path in options.out:
        if form_of(path, _FORMS) in PICTURES:
            from ..plot import canvas  # noqa: F401
        if path.resolve() in inputs:
            raise InputError(f"--out would overwrite the data in {path}")
        check_replaceable(path)
    if options.bootstrap is None and given(options, ("block_length", "workers", "scheduler")):
        raise InputError("--block-length, --workers and --scheduler are for --bootstrap")
    if options.bootstrap is None and options.consensus:
        raise InputError("--consensus needs --bootstrap")


def _analyses(methods: list[Method], data: Dataset, options: argparse.Namespace) -> list[Analysis]:
    """Each method gets the options that it has. One that none of them has is refused."""
    flags, extra = given(options, METHOD_OPTIONS), dict(options.set)
    analyses, unused = [], flags.keys() | extra.keys()
    for method in methods if data.target is None else map(for_target, methods):
        # --alpha is a significance level. Only --set reaches an alpha that is something else.
        offered = {k: v for k, v in flags.items() if k != "alpha" or method.level} | extra
        chosen = {name: value for name, value in offered.items() if method.accepts(name)}
        if ignored := sorted(_KNOWLEDGE & offered.keys() - chosen.keys()):
            raise InputError(
                f"{method.name} cannot obey {listing(FLAGS.get(n, n) for n in ignored)}"
            )
        unused -= chosen.keys()
        analyses.append(Analysis.of(method, data, chosen))
    if unused:
        names = listing(FLAGS.get(name, name) for name in sorted(unused))
        raise InputError(
            f"{' and '.join(method.name for method in methods)} cannot use the option {names}"
        )
    for analysis in analyses:
        check_questions(analysis, options)
    return analyses


def _save(
    path: Path, outcomes: dict[str, Any], found: dict[str, Findings], reports: dict[str, str]
) -> Iterator[Path]:
    """Several methods share a picture or a CSV file, and otherwise get a file each."""
    form, several = form_of(path), len(outcomes) > 1
    if form in PICTURES:
        from ..plot.canvas import save_figure
        from ..plot.graph import plot_graphs

        save_figure(
            plot_graphs(outcomes) if several else next(iter(outcomes.values())).plot(), path
        )
        yield path
    elif several and form == ".csv":
        write_csv(path, agreement_csv(agreement(outcomes)))
        yield path
    else:
        for method, outcome in outcomes.items():
            own = path.with_stem(f"{path.stem}.{method}") if several else path
            details = outcome.edge_details() if isinstance(outcome, Result) else {}
            details |= details_of(found[method].edges[["source", "symbol", "target", *_EVIDENCE]])
            write_graph(outcome, own, details=details, report=reports[method])
            yield own


def _say(lines: Iterable[str]) -> str:
    text = "".join(f"{line}\n" for line in lines)
    print(text, end="", flush=True)
    return text


@contextmanager
def _progress(stage: str) -> Iterator[None]:
    """On a terminal, show a long stage's running time. A search adds what it has left."""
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
