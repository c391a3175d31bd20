"""The result of a run, as text, JSON or a web page."""
