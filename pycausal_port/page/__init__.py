"""Web pages. The harness's report extends `base.html` too."""
