"""Models as DAGitty's users write them, with unobserved variables and hidden common causes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..fixture import Case
from . import pinned_cases, random_cases
from .draw import Draw, names
from .graph_classes import cpdag_of, descendants
from .graphs import named_cases


def _model(draw: Draw, high: int) -> tuple[str, list[str]]:
    """The text, and the observed variables. Mostly, the first is an ancestor of the second."""
    arcs = draw.dag(draw.variables(4, high), degree=draw.choice([2, 2.5, 3])) != 0
    labels, order = names(len(arcs)), draw.rng.permutation(len(arcs)).tolist()
    causal = descendants(arcs) & ~np.eye(len(arcs), dtype=bool) & arcs.any(axis=0)[:, None]
    ends = draw.choice(np.argwhere(causal).tolist()) if causal.any() else order[:2]
    others = [node for node in order if node not in ends]
    hidden = draw.integer(1, max(1, len(others) // 3))
    lines = [f"{labels[node]} [{draw.choice(['latent', 'u'])}]" for node in others[:hidden]]
    for label, row in zip(labels, arcs, strict=True):
        children = [labels[child] for child in np.flatnonzero(row)]
        if children and draw.chance(0.3):
            lines.append(f"{label} -> {{{' '.join(children)}}}")
        else:
            lines += [draw.choice([f"{label} -> {one}", f"{one} <- {label}"]) for one in children]
    for _ in range(draw.integer(0, 2)):
        is_beside = arcs.any() and draw.chance(0.4)
        a, b = (
            draw.choice(np.argwhere(arcs).tolist()) if is_beside else draw.indices(len(arcs), 2) - 1
        )
        lines.append(f"{labels[a]} <-> {labels[b]}")
    text = draw.choice(["\n", "; ", " "]).join([*labels, *lines])
    return f"dag {{ {text} }}", [labels[node] for node in (*ends, *others[hidden:])]


@random_cases("adjustmentSets", shipped=8)
def adjustment_sets(draw: Draw) -> dict[str, Any]:
    set_type = draw.choice(["minimal", "minimal", "minimal", "canonical", "all"])
    text, (x, y, *rest) = _model(draw, 7 if set_type == "all" else 14)
    return {
        "x": text,
        "exposure": np.array([x, *rest[:1][: draw.chance(0.1)]]),
        "outcome": np.array([y, *rest[1:2][: draw.chance(0.1)]]),
        "type": set_type,
    }


@random_cases("dseparated", shipped=4)
def dseparated(draw: Draw) -> dict[str, Any]:
    text, observed = _model(draw, 12)
    x, y, *rest = draw.rng.permutation(observed).tolist()
    return {"x": text, "X": x, "Y": y, "Z": np.array(rest[: draw.integer(1, 4)])}


@random_cases("impliedConditionalIndependencies", shipped=6)
def implied_independences(draw: Draw) -> dict[str, Any]:
    if draw.chance(0.6):
        return {"x": _model(draw, 11)[0]}
    # dagitty reads a pdag rightly only if Meek's rules add nothing to it.
    arcs = cpdag_of(draw.dag(draw.variables(4, 10), degree=draw.choice([2, 3])) != 0) != 0
    labels = names(len(arcs))
    edges = [
        f"{labels[a]} {'--' if arcs[b, a] else '->'} {labels[b]}"
        for a, b in np.argwhere(arcs)
        if a < b or not arcs[b, a]
    ]
    return {"x": f"pdag {{ {'; '.join([*labels, *edges])} }}"}


@pinned_cases
def hidden_confounding() -> Iterator[Case]:
    models = {
        "unobserved-confounder": "u [latent] u -> {x y} x -> y",
        "beside-an-arrow": "x -> y x <-> y",
        "through-a-covariate": "x <-> z z -> y x -> y",
    }
    ends = {"exposure": "x", "outcome": "y"}
    cases = {name: {"x": f"dag {{ {text} }}", **ends} for name, text in models.items()}
    yield from named_cases({"adjustmentSets": cases})
