"""Temporal PC and its steps."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...errors import Unsupported
from ...expression import Expression
from ...port import Arguments
from ...values import choice, vector
from . import convert, cp, port
from .independence import search_input, search_options
from .pc import (
    SEARCH_DIFFERENCES,
    graph_and_sepsets,
    orientation_fields,
    rule_options,
    search_fields,
)

_DIFFERENCES = [rule for rule in SEARCH_DIFFERENCES if "stable-fast" not in rule.name]


def _tiers(arguments: Arguments, labels: Sequence[Any]) -> dict[str, Any]:
    if (given := arguments.get("tiers")) is None:
        return {}
    times = vector(given)
    return {
        "tiers": [
            convert.variables(np.flatnonzero(times == one) + 1, labels) for one in np.unique(times)
        ]
    }


@port.binds("tskeleton", search_fields, known=_DIFFERENCES)
def tskeleton(arguments: Arguments) -> Expression:
    data, options, labels = search_input(arguments)
    if "method" in arguments:
        options["method"] = choice(arguments["method"], ("stable", "original"))
    options |= search_options(arguments, labels) | _tiers(arguments, labels)
    return cp.tskeleton(data, alpha=arguments["alpha"], **options)


@port.binds("tpc", search_fields, known=_DIFFERENCES)
def tpc(arguments: Arguments) -> Expression:
    data, options, labels = search_input(arguments)
    options |= search_options(arguments, labels) | _tiers(arguments, labels)
    if choice(arguments.get("skel.method"), ("stable", "stable.parallel")) != "stable":
        raise Unsupported("the parallel skeleton, which conditions on other sets")
    for name in "context.all", "context.tier":
        if (chosen := vector(arguments.get(name))).size:
            is_named = isinstance(chosen.tolist()[0], str)
            found = chosen.tolist() if is_named else convert.variables(chosen, labels)
            options[name.replace(".", "_")] = found
    if (forbidden := arguments.get("forbEdges")) is not None:
        options["forbidden"] = convert.square(forbidden, labels)
        options |= {"like_r": True} if options.keys() & {"context_all", "context_tier"} else {}
    if "conservative" in arguments or "maj.rule" in arguments:
        options |= {"maj_rule": True} | arguments.keywords("conservative", "maj.rule")
    return cp.tpc(data, alpha=arguments["alpha"], **options)


@port.binds("MeekRules", orientation_fields)
def meek_rules(arguments: Arguments) -> Expression:
    return cp.meek_rules(*graph_and_sepsets(arguments["gInput"]), **rule_options(arguments))
