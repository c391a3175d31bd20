"""PCMCI and PCMCI+ with partial correlation, whose reference is tigramite.

Every case has `data`, a matrix with NaN for its gaps; its other arguments are the method's. Parents
travel as rows (effect, cause, lag), counted from 0 and with positive lags. `lengths` cuts the rows
into several data sets, `mask` and `mask_type` are tigramite's, and `assumptions` has a row
(effect, cause, lag, index into MARKS) for each possible link.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..compare import EXACT, P_VALUE, close
from . import TIGRAMITE, Spec, register

# Both sides subtract numbers near 1 to reach a partial correlation, however small it is.
_STRENGTH = close(absolute=1e-11)
_LINK_FIELDS = {"values": _STRENGTH, "p_values": P_VALUE, "significant": EXACT}
_GAP = 1e300
MARKS = ("o?o", "o-o", "-?>", "-->")
_Run = Callable[..., dict[str, Any]]


def link_assumptions(rows: np.ndarray, series: int) -> dict[int, dict[tuple[int, int], str]]:
    links: dict[int, dict[tuple[int, int], str]] = {effect: {} for effect in range(series)}
    for effect, cause, lag, mark in rows.tolist():
        links.setdefault(effect, {})[cause, -lag] = MARKS[mark]
    return links


def _method(data: np.ndarray, options: dict[str, Any]) -> Any:
    """It takes what describes the data out of `options`, and leaves the method's own."""
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    *ends, length = np.cumsum(options.pop("lengths", [len(data)]))
    if length != len(data):
        raise ValueError("the lengths do not add up to the rows of the data")
    mask, gaps = options.pop("mask", None), np.isnan(data)
    frame = DataFrame(
        dict(enumerate(np.split(np.where(gaps, _GAP, data), ends))),
        mask=None if mask is None else dict(enumerate(np.split(mask, ends))),
        missing_flag=_GAP if gaps.any() else None,
        analysis_mode="multiple" if len(ends) else "single",
    )
    if "assumptions" in options:
        options["link_assumptions"] = link_assumptions(options.pop("assumptions"), data.shape[1])
    return PCMCI(frame, ParCorr(mask_type=options.pop("mask_type", None)))


def _links(results: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    # At lag 0 the graph's "-->" marks a pair whose directions disagree; the p-values decide.
    significant = results["graph"] != ""
    significant[:, :, 0] = results["p_matrix"][:, :, 0] <= options.get("alpha_level", 0.05)
    return {
        "values": results["val_matrix"],
        "p_values": results["p_matrix"],
        "significant": significant,
    }


def _parents(found: Mapping[int, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """`ranking` is for one level only: among levels with the same parents, rounding picks one."""
    rows = [(effect, cause, -lag) for effect in found for cause, lag in found[effect]]
    one_level = isinstance(options.get("pc_alpha", 0.2), float)
    return {"parents": np.array(sorted(rows)), "ranking": np.array(rows) if one_level else None}


def run_pcmci(data: np.ndarray, **options: Any) -> dict[str, Any]:
    method = _method(data, options)
    return _links(method.run_pcmci(**options), options) | _parents(method.all_parents, options)


def run_pcmciplus(data: np.ndarray, **options: Any) -> dict[str, Any]:
    return _oriented_links(_method(data, options), options)


def _oriented_links(method: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """Rows: `sepsets` (effect, cause, lag, member), `ambiguous` (cause, lag, middle, end)."""
    results = method.run_pcmciplus(**options)
    if "optimal_alpha" in results:  # It keeps the parents of the last level that it tried.
        options = {**options, "pc_alpha": results["optimal_alpha"]}
        method.run_pcmciplus(**options)
    sepsets = [
        (effect, cause, -lag, member)
        for ((cause, lag), effect), members in results["sepsets"].items()
        for member, _ in members
    ]
    ambiguous = [(cause, -lag, *rest) for (cause, lag), *rest in results["ambiguous_triples"]]
    return {
        "marks": results["graph"],
        "values": results["val_matrix"],
        "p_values": results["p_matrix"],
        "sepsets": np.array(sorted(sepsets)),
        "ambiguous": np.array(sorted(ambiguous)),
    } | _parents(method.all_lagged_parents, {})


def run_pc_stable(data: np.ndarray, **options: Any) -> dict[str, Any]:
    method = _method(data, options)
    return _parents(method.run_pc_stable(**options), options)


def run_mci(data: np.ndarray, parents: np.ndarray, **options: Any) -> dict[str, Any]:
    given: dict[int, list[tuple[int, int]]] = {}
    for effect, cause, lag in parents.tolist():
        given.setdefault(effect, []).append((cause, -lag))
    method = _method(data, options)
    return _links(method.run_mci(parents=given, **options), options)


def get_lagged_dependencies(data: np.ndarray, **options: Any) -> dict[str, Any]:
    method = _method(data, options)
    return _links(method.get_lagged_dependencies(**options), options)


def _with_possible_tests_only(run: _Run, data: np.ndarray, **options: Any) -> dict[str, Any]:
    """The selection of parents, up to the most conditions that leave a degree of freedom."""
    most = len(data) - 2 * options.get("tau_max", 1) - 3
    return run(data, **options | {"max_conds_dim": min(most, options.get("max_conds_dim", most))})


def _with_untested_links_kept(run: _Run, data: np.ndarray, **options: Any) -> dict[str, Any]:
    fields = run(data, **options | {"fdr_method": "none"})
    p_values, significant = fields["p_values"], fields["significant"]
    untested, counted = np.isnan(p_values), _adjust(p_values, options)
    significant[counted] = p_values[counted] <= options.get("alpha_level", 0.05)
    fields["values"][untested], significant[untested] = np.nan, True
    return fields


def _with_impossible_tests_ignored(run: _Run, data: np.ndarray, **options: Any) -> dict[str, Any]:
    """PCMCI+ with a test that, lacking degrees of freedom, finds dependence and leaves no trace."""
    method = _method(data, options)
    run_test = method.cond_ind_test.run_test

    def mended(*question: Any, **keywords: Any) -> Any:
        answer = run_test(*question, **keywords)
        return (np.inf, -1.0, True) if np.isnan(answer[1]) else answer

    method.cond_ind_test.run_test = mended
    fields = _oriented_links(method, options | {"fdr_method": "none"})
    untested = (fields["p_values"] == 0) & (fields["values"] == 0)
    fields["values"][untested] = fields["p_values"][untested] = np.nan
    _adjust(fields["p_values"], options)
    return fields


def _adjust(p_values: np.ndarray, options: Mapping[str, Any]) -> np.ndarray:
    """Benjamini and Hochberg's correction, in place, of the lagged links that had a test."""
    lagged = np.arange(p_values.shape[2]) >= max(options.get("tau_min", 0), 1)
    counted = ~np.isnan(p_values) & lagged & (options.get("fdr_method") == "fdr_bh")
    raw = p_values[counted]
    scaled = raw * len(raw) / (raw[:, None] >= raw).sum(axis=1)
    p_values[counted] = [scaled[raw >= one].min() for one in raw]
    return counted


def _has_link(fields: Mapping[str, Any]) -> Any:
    return fields["significant"].any()


_PARENT_FIELDS = {"parents": EXACT, "ranking": EXACT}
_REPAIRS = {
    "parent-without-enough-rows": _with_possible_tests_only,
    "link-without-enough-rows": _with_untested_links_kept,
}

register(
    Spec(
        TIGRAMITE,
        "run_pcmci",
        _LINK_FIELDS | _PARENT_FIELDS,
        call=run_pcmci,
        informative=_has_link,
        repairs=_REPAIRS,
    ),
    Spec(
        TIGRAMITE,
        "run_pcmciplus",
        {"marks": EXACT, "values": _STRENGTH, "p_values": P_VALUE}
        | {"sepsets": EXACT, "ambiguous": EXACT}
        | _PARENT_FIELDS,
        call=run_pcmciplus,
        informative=lambda fields: (fields["marks"] != "").any(),
        repairs={"separation-without-enough-rows": _with_impossible_tests_ignored},
    ),
    Spec(
        TIGRAMITE,
        "run_pc_stable",
        _PARENT_FIELDS,
        call=run_pc_stable,
        informative=lambda fields: fields["parents"].size,
        repairs=_REPAIRS,
    ),
    Spec(TIGRAMITE, "run_mci", _LINK_FIELDS, call=run_mci, informative=_has_link, repairs=_REPAIRS),
    Spec(
        TIGRAMITE,
        "get_lagged_dependencies",
        _LINK_FIELDS,
        call=get_lagged_dependencies,
        informative=_has_link,
        repairs=_REPAIRS,
    ),
)
