"""Graphs from one experiment per variable: DR-FFL and TRANSWESD."""
