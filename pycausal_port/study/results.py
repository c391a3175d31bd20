"""A finished study: its table of scores, its summaries, and each run's graph."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..errors import InputError, check_choice, listing
from ..graphs.graph import Graph
from ..graphs.metrics import claimed_arcs
from ..labels import Labels
from ..result import Result
from .batches import TRUTH
from .design import Setting
from .edge_text import graph_from_text
from .folder import StudyFolder
from .tables import read_edges, read_results

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HEADLINE = ("mcc", "skeleton_mcc", "positive_predictive_value", "average_precision")


@dataclass(frozen=True, eq=False, repr=False)
class Study(Result):
    """A finished study.

    Attributes
    ----------
    results
        A row per data set and method, with NaN where a score is undefined.
    folder
        Where its tables and figures are.
    """

    results: pd.DataFrame
    folder: Path
    _labels: Labels | None

    def summary(
        self, by: str | Sequence[str] = "method", scores: str | Sequence[str] = _HEADLINE
    ) -> pd.DataFrame:
        """Mean scores. One that is undefined, or whose method failed, counts as 0.

        Beside each score that is ever undefined stands the share of such runs, and last the share
        that `failed`.

        Parameters
        ----------
        by
            The columns of `results` whose values make the rows.
        scores
            The columns to average.
        """
        by, scores = ([names] if isinstance(names, str) else list(names) for names in (by, scores))
        for name in by:
            check_choice("by", name, self._axes)
        failed = self.results["error"].notna()
        columns = {}
        for name in scores:
            check_choice("scores", name, self.results.loc[:, "mcc":].columns.drop("error").tolist())
            columns[name] = self.results[name].fillna(0)
            if (undefined := self.results[name].isna() & ~failed).any():
                columns[f"{name}_undefined"] = undefined
        table = pd.DataFrame(columns | {"failed": failed})
        return table.groupby([self.results[name] for name in by], sort=False).mean()

    def graph(self, data_set: int, method: str) -> Graph:
        """What a `method` found in the `data_set` of this number."""
        if (data_set, method) not in self._edges.index:
            raise InputError(f"{method!r} gave no graph for data set {data_set!r}")
        kind, text = self._edges.loc[data_set, method]
        return graph_from_text(text, self._labels or tuple(range(self._sizes[data_set])), kind)

    def truth(self, data_set: int) -> Graph:
        """The true graph of the `data_set` of this number."""
        return self.graph(data_set, TRUTH)

    def edge_frequencies(self, method: str, **setting: Any) -> pd.DataFrame:
        """The share of a method's runs that claim each edge, [source, target].

        Parameters
        ----------
        method
            Its name in `results`.
        **setting
            Keywords such as ``rows=100`` choose the runs, which must share one true graph.
        """
        runs = self.results
        for name, value in (setting | {"method": method}).items():
            check_choice("a setting", name, self._axes)
            if not (runs[name] == value).any():
                raise InputError(
                    f"no run has {name} {value!r}, only {listing(runs[name].unique().tolist())}"
                )
            runs = runs[runs[name] == value]
        truths = self._edges.xs(TRUTH, level="method").loc[runs["data_set"], "edges"]
        if truths.nunique() > 1 or runs["variables"].nunique() > 1:
            raise InputError(
                "these runs have several true graphs; choose one by variables and density, "
                "in a design without new_graphs"
            )
        labels = pd.Index(self.truth(runs["data_set"].iloc[0]).labels)
        counts = np.zeros((len(labels), len(labels)))
        for data_set in runs.loc[runs["error"].isna(), "data_set"]:
            counts += claimed_arcs(self.graph(data_set, method))
        return pd.DataFrame(counts / len(runs), labels.rename("source"), labels.rename("target"))

    def plot(self, **options: Any) -> "Figure":
        """The methods' scores against the number of rows. Of the `options`, `score` picks one."""
        from ..plot.study import plot_scores

        return plot_scores(self.results, **options)

    @property
    def _axes(self) -> list[str]:
        return self.results.loc[:, "variables":"method"].columns.tolist()

    @cached_property
    def _edges(self) -> Any:
        graphs = len(self._sizes) + self.results["error"].isna().sum()
        return read_edges(StudyFolder(self.folder).table("edges"), graphs)

    @cached_property
    def _sizes(self) -> pd.Series:
        return self.results.groupby("data_set")["variables"].first()

    def __repr__(self) -> str:
        scores = self.results.columns.intersection(["mcc", "skeleton_mcc", "cpdag_shd"]).tolist()
        table = self.summary(scores=scores).to_string(float_format="%.2f")
        return f"Study of {len(self._sizes):,} data sets, in {self.folder}\n{table}"


def read_study(folder: str | os.PathLike[str]) -> Study:
    """The finished study in a folder.

    Parameters
    ----------
    folder
        Where `run_study` wrote it.

    Returns
    -------
    Study
        With `results`, a `summary` and each graph.

    Raises
    ------
    InputError
        If the folder holds no study, or one that is damaged or not finished.

    Examples
    --------
    >>> design = Design(variables=3, rows=50, methods=["pc"], repeats=2)
    >>> _ = run_study(design, "study", workers=1, figures=False)
    >>> len(read_study("study").results)
    2
    """
    store = StudyFolder(Path(folder).absolute())
    design = store.design()
    if not store.is_finished():
        raise InputError(f"the study in {folder} is not finished; run it again to resume it")
    try:
        axes = [values for name in Setting._fields if type(values := design.get(name)) is list]
        runs = design["repeats"] * len(design["methods"]) * math.prod(map(len, axes))
        labels = design["graph"] and tuple(design["graph"]["labels"])
    except (KeyError, TypeError, AttributeError):
        raise InputError(f"{store.path / 'design.json'} does not describe a study") from None
    results = read_results(store.table("results"), runs, design["methods"])
    return Study(results, store.path, labels)
