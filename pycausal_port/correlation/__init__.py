"""Estimates of correlation matrices, and the graph of significant correlations."""
