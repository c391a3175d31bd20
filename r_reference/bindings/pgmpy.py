"""pgmpy's PC, set as close to R's options as it allows."""

from typing import Any

import networkx as nx
import pandas as pd
from pgmpy.causal_discovery import PC

from ..errors import Unsupported
from ..port import Arguments, Port
from .inputs import gaussian_rows, largest_set

port = Port("pgmpy", distribution="pgmpy")

_VARIANTS = {"stable": "stable", "original": "orig"}
_OPTIONS = ["suffStat", "indepTest", "alpha", "labels", "p", "m.max", "skel.method"]


@port.binds("pc", options=_OPTIONS, fields=["graph"])
def _pc(arguments: Arguments) -> dict[str, Any]:
    # Its loops run in the order of the labels, so these sort as the columns do.
    table = pd.DataFrame(gaussian_rows(arguments)).rename(columns="v{:04}".format)
    method = arguments.get("skel.method", "stable")
    if method not in _VARIANTS:
        raise Unsupported(f"skel.method = {method}")
    search = PC(
        variant=_VARIANTS[method],
        ci_test="fisher_z",
        significance_level=arguments["alpha"],
        max_cond_vars=largest_set(arguments, table.shape[1]),
        show_progress=False,
    )
    found = search.fit(table).causal_graph_
    return {"graph": nx.to_numpy_array(found, list(table.columns), dtype=int, weight=None)}
