"""Causal effects from a graph: IDA and adjustment sets."""
