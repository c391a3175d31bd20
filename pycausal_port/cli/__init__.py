"""The command `pycausal-port`."""
