"""Running a study, or resuming one."""

import os
import warnings
from functools import partial
from pathlib import Path
from typing import Any

from ..docstrings import documented
from ..errors import InputError, listing
from ..glossaries import WORKERS
from ..graphs.graph import Graph
from ..options import checked
from ..parallel import check_workers, finished_tasks
from . import format_1
from .batches import batches_of, columns_of, run_batch
from .design import BUILT_IN, Design, load_design
from .experiments import PERTURBATIONS, simulate_experiments
from .folder import StudyFolder
from .results import Study, read_study
from .trial import Trial


@documented(WORKERS)
@checked
def run_study(
    design: Design | str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    figures: bool = True,
    **changes: Any,
) -> Study:
    """Score methods on simulated data, and write results.csv, edges.csv and figures to `out`.

    Parameters
    ----------
    design
        A built-in name such as ``"shift"``, a TOML file or a `Design`.
    out
        The study's folder. An interrupted study resumes, and a finished one is read back.
    figures
        Whether to draw the figures.
    **changes
        Keywords such as ``repeats=10`` change the design's fields.

    Returns
    -------
    Study
        With `results`, a `summary` and each graph.

    Raises
    ------
    InputError
        If the design is invalid, or the folder holds another study or is in use.

    References
    ----------
    Kossakowski, Waldorp and van der Maas (2021).

    Examples
    --------
    >>> design = Design(variables=3, rows=50, methods=["pc"])
    >>> len(run_study(design, "study", workers=1, figures=False, repeats=2).results)
    2
    """
    folder = StudyFolder(Path(out))
    has_our_methods = isinstance(design, str) and design in BUILT_IN and "methods" not in changes
    design = load_design(design, **changes)
    if folder.has_format_1():
        design = load_design(design, methods=list(map(format_1.as_begun, design.entries)))
    if has_our_methods and folder.is_claimed():
        design = _as_begun(design, folder)
    check_workers(workers, scheduler)
    _check_options(design)
    with folder.locked():
        folder.claim(design.describe())
        if not folder.is_finished():
            _finish(design, folder, workers, scheduler)
    study = read_study(out)
    _warn_of_total_failures(study)
    if figures:
        _draw(study)
    return study


def _finish(
    design: Design, folder: StudyFolder, workers: int | None, scheduler: str | None
) -> None:
    batches = batches_of(design)
    _refuse_mixed_defaults(design, folder)
    waiting = [number for number in range(len(batches)) if folder.load(number) is None]
    for index, lines in finished_tasks(
        partial(run_batch, design),
        [batches[number] for number in waiting],
        workers=workers,
        scheduler=scheduler,
        progress="Batches of data sets",
    ):
        folder.save(waiting[index], lines)
    folder.join(len(batches), columns_of(design))


def _as_begun(design: Design, folder: StudyFolder) -> Design:
    """A built-in design without the methods that it has gained since this study began."""
    held = folder.design().get("methods", {})
    entries = {entry.name: entry for entry in design.entries}
    if not held or not held.keys() < entries.keys():
        return design
    begun = load_design(design, methods=[entries[name] for name in held])
    folder.claim(begun.describe())
    lacking = listing(name for name in entries if name not in held)
    warnings.warn(f"this study began without {lacking}; a new folder has them", stacklevel=4)
    return begun


def _refuse_mixed_defaults(design: Design, folder: StudyFolder) -> None:
    revised = [entry.name for entry in design.entries if format_1.cannot_resume(entry)]
    if revised and folder.has_format_1():
        raise InputError(
            f"{folder.path} was begun by version 0.1.0, and the defaults of {listing(revised)} "
            "have changed since; finish it with that version, or choose another folder"
        )


def _check_options(design: Design) -> None:
    """Run the built-in methods on easy data. This also compiles them once for all local workers."""
    chain = Graph.from_edges([(0, 1), (1, 2)])
    # A method need only suit the setting that tells it most.
    perturbation = min(design.axes["perturbation"], key=PERTURBATIONS.index)
    targets = "withheld" if design.axes["targets"] == ("withheld",) else "known"
    data = simulate_experiments(chain, 200, perturbation, mean=3, targets=targets, seed=0)
    trial = Trial(data, design.alpha)
    for entry in design.entries:
        if isinstance(entry.method, str):
            try:
                entry.run(trial)
            except (InputError, TypeError) as error:
                raise InputError(f"method {entry.name}: {error}") from None


def _warn_of_total_failures(study: Study) -> None:
    for method, errors in study.results.groupby("method", sort=False)["error"]:
        if errors.notna().all():
            warnings.warn(f"{method} failed on every data set: {errors.iloc[0]}", stacklevel=4)


def _draw(study: Study) -> None:
    from ..plot.study import save_study_figures

    save_study_figures(study.results, study.folder)
