"""Invariant causal prediction, for one target and for whole graphs."""
