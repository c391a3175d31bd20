"""A weighted graph's matrices."""

import pandas as pd

from .graph import Graph


def wgt_matrix(graph: Graph, transpose: bool = True) -> pd.DataFrame:
    """The weight of a -> b at [b, a], or at [a, b] without `transpose`."""
    weights = graph.to_matrix("from_to")
    return weights.T if transpose else weights
