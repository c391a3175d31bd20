"""A report as one self-contained web page."""

import jinja2

from .document import as_document
from .model import Report


def as_page(report: Report) -> str:
    loader = jinja2.PackageLoader(__package__, ".")
    template = jinja2.Environment(loader=loader, autoescape=True).get_template("page.html")
    return template.render(report=as_document(report))
