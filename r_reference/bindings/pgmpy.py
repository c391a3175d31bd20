"""pgmpy's PC, set as close to R's options as it allows."""

from typing import Any

import networkx as nx
import pandas as pd
from pgmpy.causal_discovery import PC, ExpertKnowledge

from ..port import Arguments, Port
from .inputs import SEARCH_OPTIONS, is_stable, largest_set, marked_pairs, search_rows, sepset_rows

port = Port("pgmpy", distribution="pgmpy")


@port.binds(
    "pc",
    options=[*SEARCH_OPTIONS, "m.max", "skel.method", "fixedGaps", "fixedEdges"],
    fields=["graph"],
)
def _pc(arguments: Arguments) -> dict[str, Any]:
    rows, test = search_rows(arguments, "fisher_z", "g_sq")
    gaps, edges = (marked_pairs(arguments, name) for name in ("fixedGaps", "fixedEdges"))
    search = PC(
        variant="stable" if is_stable(arguments) else "orig",
        ci_test=test,
        significance_level=arguments["alpha"],
        max_cond_vars=largest_set(arguments, rows.shape[1]),
        expert_knowledge=ExpertKnowledge(forbidden_edges=gaps, required_edges=edges),
        enforce_expert_knowledge=bool(gaps or edges),
        show_progress=False,
    )
    # It loops over sets of labels. With numbers for labels, the hash seed cannot change its answer.
    search.fit(pd.DataFrame(rows))
    columns = range(rows.shape[1])
    return {
        "graph": nx.to_numpy_array(search.causal_graph_, columns, dtype=int, weight=None),
        "sepsets": sepset_rows(
            {tuple(sorted(pair)): given for pair, given in search.separating_sets_.items()}
        ),
    }
