"""The command `r-reference`."""
