"""The simulation study that compares the methods."""
