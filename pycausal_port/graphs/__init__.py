"""The Graph type, separation, equivalence classes and metrics."""
