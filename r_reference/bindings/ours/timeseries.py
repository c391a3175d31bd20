"""PCMCI and PCMCI+, against tigramite."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...expression import Expression
from ...fixture import Answer, Case, Fixture
from ...port import Arguments
from ...specs import spec_for
from ...specs.timeseries import link_assumptions
from . import cp, port
from .rules import refusal, repaired

_LAGS = ("tau_max", "tau_min")
_SELECTION = ("pc_alpha", "max_conds_dim")
_DECISION = ("alpha_level", "fdr_method")
_LIMITS = ("max_conds_py", "max_conds_px")
_PLUS = (
    "contemp_collider_rule",
    "conflict_resolution",
    "reset_lagged_links",
    "max_conds_px_lagged",
)


def _has_flat_window(case: Case) -> bool:
    data, reach = case.arguments["data"], 2 * case.arguments.get("tau_max", 1)
    windows = (data[reach - lag : len(data) - lag] for lag in range(reach + 1))
    return any((np.ptp(one, axis=0) == 0).any() for one in windows)


def _has_more_candidates_than_rows(case: Case, theirs: Answer) -> bool:
    (length, series), tau_max = case.arguments["data"].shape, case.arguments.get("tau_max", 1)
    return series * tau_max - 1 > length - 2 * tau_max - 3


def _has_more_conditions_than_rows(case: Case, theirs: Answer) -> bool:
    (length, series), tau_max = case.arguments["data"].shape, case.arguments.get("tau_max", 1)
    return series * (2 * tau_max + 1) >= length - 2 * tau_max


def _differs_only_where_untested(fixture: Fixture, answer: Answer) -> bool:
    theirs, spec = fixture.answer.fields, spec_for(fixture.case.function)
    tested = ~np.isnan(theirs["p_values"])
    return all(
        spec.comparison(name).agrees(theirs[name][tested], answer.fields[name][tested])
        for name in ("values", "p_values", "significant")
    )


_FLAT = refusal(
    "flat-lag-window",
    "tigramite reports a series that is constant inside the lag window as independent of "
    "everything.",
    "We refuse it by name.",
    "flat inside the lag window|is constant",
    _has_flat_window,
)
_PARENT_DROPPED = repaired(
    "parent-without-enough-rows",
    "tigramite drops a candidate parent when its test has no degrees of freedom.",
    "We keep it, and end the selection there.",
    ["parents", "ranking", "values", "p_values", "significant"],
    _has_more_candidates_than_rows,
)
_LINK_DROPPED = repaired(
    "link-without-enough-rows",
    "tigramite reads a test that has no degrees of freedom as independence, reports a strength "
    "that is rounding noise, and lets its NaN spoil the control of false discoveries.",
    "We keep the link, give it no strength and list the test as impossible.",
    ["values", "p_values", "significant"],
    lambda case, theirs: np.isnan(theirs.fields["p_values"]).any(),
    _differs_only_where_untested,
)
_SEPARATED = repaired(
    "separation-without-enough-rows",
    "tigramite's PCMCI+ removes a link, or counts a vote, when a test has no degrees of freedom.",
    "We draw nothing from such a test, and list it as impossible.",
    ["marks", "values", "p_values", "sepsets", "ambiguous", "parents", "ranking"],
    _has_more_conditions_than_rows,
)


def _options(arguments: Arguments, *names: str) -> dict[str, Any]:
    data, options = arguments["data"], arguments.keywords(*_LAGS, *names, "mask", "mask_type")
    if np.isnan(data).any():
        options["missing"] = "testwise"
    if "lengths" in arguments:
        subjects = np.repeat(np.arange(len(arguments["lengths"])), arguments["lengths"])
        options |= {"subject": subjects, "remove_levels": False}
    if "assumptions" in arguments:
        options["link_assumptions"] = link_assumptions(arguments["assumptions"], data.shape[1])
    return options


def _links(result: Any, arguments: Arguments) -> dict[str, Any]:
    return {name: getattr(result, name) for name in ("values", "p_values", "significant")}


def _parents(parents: Mapping[int, Any], arguments: Arguments | dict[str, Any]) -> dict[str, Any]:
    rows = [(effect, *parent) for effect, found in parents.items() for parent in found]
    one_level = isinstance(arguments.get("pc_alpha", 0.2), float)
    return {"parents": np.array(sorted(rows)), "ranking": np.array(rows) if one_level else None}


def _links_and_parents(result: Any, arguments: Arguments) -> dict[str, Any]:
    return _links(result, arguments) | _parents(result.parents, arguments)


@port.binds("run_pcmci", _links_and_parents, known=[_FLAT, _PARENT_DROPPED, _LINK_DROPPED])
def pcmci(arguments: Arguments) -> Expression:
    return cp.pcmci(arguments["data"], **_options(arguments, *_SELECTION, *_DECISION, *_LIMITS))


def _oriented_links(result: Any, arguments: Arguments) -> dict[str, Any]:
    sepsets = [
        (effect, *cause, member)
        for (cause, effect), members in result.sepsets.items()
        for member in members
    ]
    return {
        **{name: getattr(result, name) for name in ("marks", "values", "p_values")},
        "sepsets": np.array(sorted(sepsets)),
        "ambiguous": np.array(sorted((*cause, *rest) for cause, *rest in result.ambiguous)),
        **_parents(result.parents, {}),
    }


@port.binds("run_pcmciplus", _oriented_links, known=[_FLAT, _SEPARATED])
def pcmci_plus(arguments: Arguments) -> Expression:
    options = _options(arguments, *_SELECTION, *_LIMITS, *_PLUS, "fdr_method")
    return cp.pcmci_plus(arguments["data"], **options)


@port.binds("run_pc_stable", _parents, known=[_FLAT, _PARENT_DROPPED])
def lagged_parents(arguments: Arguments) -> Expression:
    return cp.lagged_parents(arguments["data"], **_options(arguments, *_SELECTION))


@port.binds("run_mci", _links, known=[_FLAT, _LINK_DROPPED])
def mci(arguments: Arguments) -> Expression:
    parents: dict[int, list[tuple[int, int]]] = {}
    for effect, cause, lag in arguments["parents"].tolist():
        parents.setdefault(effect, []).append((cause, lag))
    return cp.mci(arguments["data"], parents, **_options(arguments, *_DECISION, *_LIMITS))


@port.binds("get_lagged_dependencies", _links, known=[_FLAT, _LINK_DROPPED])
def lagged_correlation(arguments: Arguments) -> Expression:
    return cp.lagged_correlation(arguments["data"], **_options(arguments, *_DECISION))
