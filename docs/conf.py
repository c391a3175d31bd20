"""Sphinx's settings for the manual as a site: sphinx-build docs build/site"""

project = "pycausal-port"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 3
autodoc_typehints = "none"
napoleon_use_ivar = True
default_role = "code"
html_theme = "furo"
# Some pages point at examples in the repository, which the site does not hold.
suppress_warnings = ["myst.xref_missing"]
