"""The methods that find one target's causes, by name.

Each takes a `Problem`, and its result has `found`, `pvalues` and `rejected`.
"""

from collections.abc import Callable
from dataclasses import fields
from functools import partial
from typing import Any, Literal, TypeAlias

from ..errors import InputError, check_choice, listing
from .hidden_estimators import Estimate, estimate_by_moments, estimate_like_r
from .pooled import pooled_causes
from .problem import Problem
from .search import Options, Search, search
from .subset_hidden import subset_hidden_causes

Method: TypeAlias = Literal["icp", "hidden_icp", "pc_icp", "subset_hidden_icp", "pooled_icp"]
Analyse: TypeAlias = Callable[[Problem], Search | Estimate]

_ICP_OPTIONS = {field.name for field in fields(Options)}
_OPTIONS = {
    "icp": _ICP_OPTIONS,
    "hidden_icp": {"like_r"},
    "pc_icp": _ICP_OPTIONS,
    "subset_hidden_icp": {"like_r"},
    "pooled_icp": {"max_no_variables"},
}


def analysis(method: Method, alpha: float, options: dict[str, Any]) -> Analyse:
    check_choice("method", method, _OPTIONS)
    if unknown := options.keys() - _OPTIONS[method]:
        raise InputError(f"method={method!r} has no option {listing(sorted(unknown))}")
    if method == "hidden_icp":
        return partial(hidden_causes, alpha=alpha, **options)
    if method == "subset_hidden_icp":
        return partial(subset_hidden_causes, alpha=alpha, **options)
    if method == "pooled_icp":
        return partial(pooled_causes, alpha=alpha, **options)
    return partial(search, options=Options(alpha, **options))


def hidden_causes(problem: Problem, alpha: float, like_r: bool = False) -> Estimate:
    return estimate_like_r(problem, alpha) if like_r else estimate_by_moments(problem, alpha)
