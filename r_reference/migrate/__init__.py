"""Migrating an R script: capture its calls, replay them, and write the Python that was checked."""
