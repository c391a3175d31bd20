"""Searches driven by independence tests: the skeleton, PC, the FCI family, PC-select."""
