"""The study's panels of score against sample size."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import check_choice
from .canvas import PALETTE, Figure, pyplot, save_figure
from .text import wrapped

_SAVED_SCORES = (
    "mcc",
    "skeleton_mcc",
    "positive_predictive_value",
    "false_positive_rate",
    "cpdag_shd",
)
_SCORE_NAMES = {
    "mcc": "Matthews' correlation",
    "skeleton_mcc": "Matthews' correlation, undirected",
    "cpdag_shd": "Errors in the CPDAG",
}
_GRAPH = ("variables", "density", "degree", "reciprocal")
# Paul Tol's wine and olive extend the palette for designs with many methods.
_COLOURS = (*PALETTE, "#882255", "#999933")
_MARKERS, _DASHES = "osD^vPX", ("solid", "dashed", "dotted", "dashdot", (0, (6, 1, 1, 1, 1, 1)))


def plot_scores(results: pd.DataFrame, score: str = "mcc") -> Figure:
    """A column per graph and a row per experimental setting. Undefined scores count as 0."""
    check_choice("score", score, results.loc[:, "mcc":].select_dtypes("number").columns)
    axes_shown = results.loc[:, "variables":"repeat"].columns.drop(["rows", "repeat"])
    if "degree" in axes_shown:
        axes_shown = axes_shown.drop("density")
    table = results.assign(
        score=results[score].fillna(0),
        column=_settings(results, [name for name in axes_shown if name in _GRAPH]),
        row=_settings(results, [name for name in axes_shown if name not in _GRAPH]),
    )
    columns, rows = list(table["column"].unique()), list(table["row"].unique())
    size = (max(2.3 * len(columns) + 1, 7), 1.9 * len(rows) + 1.8)
    figure, grid = pyplot.subplots(
        len(rows),
        len(columns),
        figsize=size,
        sharex=True,
        sharey=not score.endswith("shd"),  # Errors grow with the size of the graph.
        squeeze=False,
        layout="constrained",
    )
    styles = _styles(list(table["method"].unique()))
    means: Any = table.groupby(["row", "column", "method", "rows"])["score"].mean()
    lines = {}
    for (row, column, method), curve in means.groupby(level=[0, 1, 2]):
        axes = grid[rows.index(row), columns.index(column)]
        (lines[method],) = axes.plot(curve.index.get_level_values("rows"), curve, **styles[method])
    sizes = sorted(table["rows"].unique())
    grid[0, 0].set_xscale("log")
    grid[0, 0].set_xticks(sizes, [f"{size:g}" for size in sizes])
    for axes in grid.flat:
        axes.minorticks_off()
        axes.tick_params(labelsize=7)
        axes.grid(color="#eeeeee")
    for axes, title in zip(grid[0], columns, strict=True):
        axes.set_title(title, fontsize=9)
    for axes, title in zip(grid[:, 0], rows, strict=True):
        axes.set_ylabel(title, fontsize=9)
    name = _SCORE_NAMES.get(score, score.replace("_", " ").capitalize())
    figure.suptitle(f"{name} against rows per environment")
    figure.legend(
        [lines[method] for method in styles],
        [wrapped(method, 40) for method in styles],
        loc="outside lower center",
        ncols=max(2, int(size[0] // 3)),
        frameon=False,
        fontsize=9,
        handlelength=3.5,
    )
    return figure


def save_study_figures(results: pd.DataFrame, folder: str | os.PathLike[str]) -> list[Path]:
    paths = [Path(folder, f"{score}.png") for score in _SAVED_SCORES if score in results]
    for path in paths:
        save_figure(plot_scores(results, path.stem), path)
    return paths


def _settings(results: pd.DataFrame, names: Sequence[str]) -> Any:
    """Each row's values of those settings that vary, as a title."""
    lines = [
        name.replace("_", " ") + " " + results[name].map(_text)
        for name in names
        if results[name].nunique() > 1
    ]
    return ["\n".join(parts) for parts in zip(*lines, strict=True)] if lines else ""


def _text(value: Any) -> str:
    return value.replace("_", " ") if isinstance(value, str) else f"{value:g}"


def _styles(methods: list[str]) -> dict[str, dict[str, Any]]:
    """A colour and marker per family, such as dr_ffl, and dashes for its variants."""
    families = [method.partition("(")[0] for method in methods]
    order = list(dict.fromkeys(families))
    styles = {}
    for position, (method, family) in enumerate(zip(methods, families, strict=True)):
        lap, place = divmod(order.index(family), len(_COLOURS))
        variant = families[:position].count(family)
        styles[method] = {
            "color": _COLOURS[place],
            "marker": _MARKERS[(place + lap) % len(_MARKERS)],
            "linestyle": _DASHES[variant % len(_DASHES)],
            "markersize": 3.5,
            "linewidth": 1.1,
        }
    return styles
