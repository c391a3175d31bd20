"""Lagged links between time series."""
