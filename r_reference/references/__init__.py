"""The live references, and the worker process that runs them."""
