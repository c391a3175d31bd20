"""Bindings: how each Python implementation answers a case."""
