"""Cases for PCMCI and PCMCI+: stable vector autoregressions, some with gaps, masks or runs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..fixture import Case
from . import pinned_cases, random_cases
from .draw import Draw

_DECISION: dict[str, list[Any]] = {"alpha_level": [0.01, 0.1], "fdr_method": ["none", "fdr_bh"]}
_LIMITS = {"max_conds_py": [0, 1, 3], "max_conds_px": [0, 1, 3]}
_BURN_IN = 50


def autoregression(draw: Draw, series: int, length: int, lags: int) -> np.ndarray:
    """Each series depends on its own last value, and on about one other at some lag."""
    weights = np.zeros((lags + 1, series, series))
    np.fill_diagonal(weights[1], draw.rng.uniform(0.8 if draw.hard else 0, 0.95, series))
    for _ in range(series * (2 if draw.hard else 1)):
        cause, effect = draw.rng.integers(series, size=2)
        weights[draw.integer(1, lags), cause, effect] += draw.choice([-0.5, -0.3, 0.3, 0.5])
    companion = np.eye(series * lags, k=series)
    companion[:, :series] = weights[1:].reshape(-1, series)
    damping = 0.97 / max(np.abs(np.linalg.eigvals(companion)).max(), 0.97)
    stacked = (weights * damping ** np.arange(lags + 1)[:, None, None])[:0:-1].reshape(-1, series)
    data = draw.rng.standard_normal((_BURN_IN + length, series))
    for time in range(lags, len(data)):
        data[time] += data[time - lags : time].ravel() @ stacked
    return data[_BURN_IN:]


def with_links_at_lag_zero(draw: Draw, data: np.ndarray, links: int) -> np.ndarray:
    """Add to some series a share of others at the same time, without a cycle."""
    data, order = data / data.std(axis=0), draw.rng.permutation(data.shape[1])
    for cause, effect in sorted(np.sort(draw.rng.choice(len(order), (links, 2))).tolist()):
        if cause != effect:
            data[:, order[effect]] += draw.choice([-0.6, -0.4, 0.4, 0.6]) * data[:, order[cause]]
    return data


def _system(draw: Draw, at_lag_zero: bool = False) -> dict[str, Any]:
    series = draw.variables(3, 7) if at_lag_zero else draw.variables(1, 6)
    tau_max = draw.integer(1, 2 if at_lag_zero else 4)
    data = autoregression(draw, series, draw.rows(60, 500), tau_max)
    if at_lag_zero:
        # Without memory, only colliders and Meek's rules can direct a link.
        data = draw.rng.standard_normal(data.shape) if draw.chance(0.3) else data
        data = with_links_at_lag_zero(draw, data, series * draw.integer(1, 3))
    if draw.chance(0.3):
        data = data * 10.0 ** draw.rng.integers(-3, 4, series) + draw.rng.normal(0, 10, series)
    if draw.chance(0.25):
        data.flat[draw.rng.choice(data.size, 1 + len(data) // 60)] = np.nan
    return {"data": data, "tau_max": tau_max, **draw.options({"tau_min": [0, 1, tau_max]})}


def _as_recorded(draw: Draw, arguments: dict[str, Any]) -> dict[str, Any]:
    """Perhaps in several data sets, with a mask, or with assumptions on the links."""
    (length, series), tau_max = arguments["data"].shape, arguments["tau_max"]
    if draw.chance(0.25):
        cuts = np.sort(draw.rng.choice(np.arange(1, length), draw.integer(1, 3), replace=False))
        arguments["lengths"] = np.diff([0, *cuts, length])
    if draw.chance(0.25):
        by_row = draw.chance(0.5)
        flags = draw.rng.random((length, 1 if by_row else series)) < 0.02 * (1 + by_row)
        arguments["mask"] = np.broadcast_to(flags, (length, series)).copy()
        arguments["mask_type"] = draw.choice(["y", "y", "x", "z", "xy", "xz", "yz", "xyz"])
    if draw.chance(0.25) and "parents" not in arguments:
        arguments["assumptions"] = _assumptions(draw, series, arguments.get("tau_min", 0), tau_max)
    return arguments


def _assumptions(draw: Draw, series: int, tau_min: int, tau_max: int) -> np.ndarray:
    """Most links stay possible, a few are required, and some at lag 0 follow a random order."""
    rank, rows = draw.rng.permutation(series), []
    for effect, cause, lag in np.ndindex(series, series, tau_max + 1):
        if lag >= tau_min and (lag or rank[cause] < rank[effect]) and draw.chance(0.85):
            is_directed = lag > 0 or draw.chance(0.3)
            rows.append((effect, cause, lag, 2 * is_directed + draw.chance(0.05)))
    return np.array(rows, int).reshape(-1, 4)


def _selection(draw: Draw) -> dict[str, Any]:
    levels = [0.01, 0.05, 0.4, None, [0.01, 0.1, 0.3]]
    return draw.options({"pc_alpha": levels}, 0.6) | draw.options({"max_conds_dim": [0, 1, 2]})


@random_cases("run_pcmci", shipped=10)
def pcmci(draw: Draw) -> dict[str, Any]:
    arguments = _system(draw) | _selection(draw) | draw.options(_DECISION)
    # The limits cut the ranking, which is defined for one level only.
    one_level = isinstance(arguments.get("pc_alpha", 0.2), float)
    return _as_recorded(draw, arguments | (draw.options(_LIMITS) if one_level else {}))


@random_cases("run_pcmciplus", shipped=4)
def pcmci_plus(draw: Draw) -> dict[str, Any]:
    arguments = _system(draw, at_lag_zero=True)
    if draw.chance(0.7):
        arguments.pop("tau_min", None)
    usual: dict[str, list[Any]] = {
        "pc_alpha": [0.001, 0.05, 0.2],
        "contemp_collider_rule": ["none", "majority", "conservative"],
        "conflict_resolution": [True, False],
    }
    rare: dict[str, list[Any]] = {
        "reset_lagged_links": [True],
        "fdr_method": ["fdr_bh"],
        "max_conds_dim": [0, 1, 2],
        "max_conds_px_lagged": [0, 1],
    }
    arguments |= draw.options(usual, 0.6) | draw.options(rare | _LIMITS, 0.15)
    return _as_recorded(draw, arguments | draw.options({"pc_alpha": [None, [0.01, 0.2]]}, 0.12))


@random_cases("run_pc_stable", shipped=4)
def pc_stable(draw: Draw) -> dict[str, Any]:
    return _as_recorded(draw, _system(draw) | _selection(draw))


@random_cases("run_mci", shipped=4)
def mci(draw: Draw) -> dict[str, Any]:
    arguments = _system(draw)
    series = arguments["data"].shape[1]
    lags = arguments["tau_max"] - max(arguments.get("tau_min", 0), 1) + 1
    links = np.argwhere(np.ones((series, series, lags)))
    links[:, 2] = arguments["tau_max"] - links[:, 2]
    parents = draw.rng.permutation(links)[: 2 * series]
    return _as_recorded(draw, arguments | {"parents": parents} | draw.options(_DECISION | _LIMITS))


@random_cases("get_lagged_dependencies", shipped=3)
def lagged_dependencies(draw: Draw) -> dict[str, Any]:
    return _as_recorded(draw, _system(draw) | draw.options(_DECISION))


@pinned_cases
def pinned() -> Iterator[Case]:
    data = autoregression(Draw("series"), 3, 100, 2)
    with_gaps = data.copy()
    with_gaps[[10, 11, 40, 99], [0, 0, 1, 2]] = np.nan
    variants: dict[str, dict[str, Any]] = {
        "defaults": {},
        "lag-zero-only": {"tau_max": 0},
        "one-lag-only": {"tau_min": 2, "tau_max": 2},
        "levels-chosen-by-aic": {"tau_max": 2, "pc_alpha": [0.01, 0.2, 0.5]},
        "usual-levels": {"tau_max": 2, "pc_alpha": None},
        "every-candidate-kept": {"tau_max": 2, "pc_alpha": 1.0},
        "false-discovery-control-spares-lag-zero": {"tau_max": 2, "fdr_method": "fdr_bh"},
        "lag-zero-keeps-its-weaker-direction": {"tau_max": 2, "max_conds_px": 0},
        "gaps": {"data": with_gaps, "tau_max": 2},
        "gaps-and-levels": {"data": with_gaps, "tau_max": 2, "pc_alpha": None},
        "several-data-sets": {"tau_max": 2, "lengths": np.array([40, 3, 57])},
        "masked-causes": {"mask": data > 1, "mask_type": "xz"},
        "masked-effects-and-levels": {"mask": data > 1, "mask_type": "y", "pc_alpha": None},
        "assumptions": {
            "assumptions": _assumptions(Draw("known"), 3, 0, 2),
            "tau_max": 2,
            "fdr_method": "fdr_bh",
        },
        "shorter-than-its-lags": {"data": data[:6], "tau_max": 3},
        "lags-in-the-wrong-order": {"tau_min": 2, "tau_max": 1},
        "too-few-rows-for-the-conditions": {"data": data[:12], "tau_max": 2, "pc_alpha": 1.0},
        "too-few-rows-for-the-parents": {"data": data[:13], "tau_max": 3, "pc_alpha": 1.0},
        "false-discovery-control-with-untested-links": {
            "data": data[:12],
            "tau_max": 2,
            "pc_alpha": 1.0,
            "max_conds_px": 1,
            "fdr_method": "fdr_bh",
        },
    }
    for name, arguments in variants.items():
        yield Case("run_pcmci", {"data": data} | arguments, name=name)
    flat = data.copy()
    flat[2:, 1] = 0
    yield Case("run_pcmci", {"data": flat, "tau_max": 2}, name="flat-inside-the-lag-window")


def _tangle(number: int, memory: bool = True) -> np.ndarray:
    draw = Draw(f"same time {number}")
    data = autoregression(draw, 6, 150, 1) if memory else draw.rng.standard_normal((150, 6))
    return with_links_at_lag_zero(draw, data, 12)


@pinned_cases
def pinned_plus() -> Iterator[Case]:
    diamond = Draw("diamond").rng.standard_normal((300, 4))
    diamond[:, 1:3] += diamond[:, :1]
    diamond[:, 3] += diamond[:, :3] @ [0.5, 0.4, 0.4]
    variants: dict[str, dict[str, Any]] = {
        "majority": {},
        "conservative": {"contemp_collider_rule": "conservative"},
        "first-claim-stands": {"contemp_collider_rule": "none", "conflict_resolution": False},
        "second-rule": {"data": _tangle(3, memory=False)},
        "third-rule": {"data": diamond, "tau_max": 0, "contemp_collider_rule": "none"},
        "usual-levels": {"pc_alpha": None},
        "assumptions": {"assumptions": _assumptions(Draw("known"), 6, 0, 1)},
        "several-masked-data-sets": {
            "lengths": np.array([70, 80]),
            "mask": _tangle(4) > 3,
            "mask_type": "xyz",
        },
        "too-few-rows": {"data": _tangle(2)[:12, :3], "tau_max": 2, "pc_alpha": 1.0},
        "lags-in-the-wrong-order": {"tau_min": 2, "tau_max": 1},
    }
    for name, arguments in variants.items():
        yield Case("run_pcmciplus", {"data": _tangle(2), "pc_alpha": 0.05} | arguments, name=name)
