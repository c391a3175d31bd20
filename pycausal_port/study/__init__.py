"""The comparison study: methods scored on simulated experiments."""
