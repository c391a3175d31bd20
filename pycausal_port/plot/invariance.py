"""ICP's intervals, and a subset's residuals by environment."""

from typing import Any

import numpy as np

from .canvas import BLUE, GREY, VERMILION, Figure, pyplot
from .text import wrapped


def plot_intervals(result: Any) -> Figure:
    """Each predictor's confidence interval, from `icp` or `hidden_icp`."""
    labels = result.labels
    figure, axes = pyplot.subplots(figsize=(6.5, 1.4 + 0.34 * len(labels)), layout="constrained")
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set_yticks(range(len(labels)), [wrapped(label, 30) for label in labels], fontsize=9)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.set_xlabel(f"Causal effect, {100 * (1 - result.alpha):.4g}% confidence interval")
    if result.conf_int is None or result.model_rejected:
        causes = ", ".join(map(str, result.parents)) or "none"
        rejected = "The model was rejected: nothing is invariant"
        title = rejected if result.model_rejected else f"No intervals. Causes: {causes}"
        axes.set_title(wrapped(title, 60))
        return figure
    causal = np.array([label in result.parents for label in labels])
    bounds = result.conf_int[["lower", "upper"]].to_numpy()
    tested = ~np.isnan(bounds[:, 0])
    for row in np.flatnonzero(~tested).tolist():
        axes.text(0, row, " not tested", color=GREY, fontsize=8, va="center")
    for name, rows, colour, width in (
        ("cause", causal, BLUE, 3),
        ("not shown to be one", ~causal & tested, GREY, 1.2),
    ):
        if rows.any():
            at = np.flatnonzero(rows)
            axes.hlines(at, *bounds[rows].T, color=colour, linewidth=width, label=name)
            axes.plot(bounds[rows], np.c_[at, at], "|", color=colour, markersize=8)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def plot_icp(result: Any, subset: Any = None) -> Figure:
    """The intervals or, given a `subset` of predictors, the residuals of the fit on it."""
    if subset is None:
        return plot_intervals(result)
    groups = result.residuals(subset).groupby("environment", sort=False, observed=True)["residual"]
    names, residuals = zip(*groups, strict=True)
    figure, axes = pyplot.subplots(figsize=(2 + 1.1 * len(names), 3.8), layout="constrained")
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.boxplot(
        residuals,
        tick_labels=[wrapped(name, 12) for name in names],
        widths=0.55,
        medianprops={"color": VERMILION},
        flierprops={"marker": ".", "markersize": 3, "markeredgecolor": GREY},
    )
    given = subset if isinstance(subset, str) else ", ".join(map(str, np.atleast_1d(subset)))
    title = wrapped(f"Residuals given {given or 'nothing'}", 18 + 11 * len(names))
    axes.set(title=title, xlabel="Environment", ylabel="Residual")
    return figure
