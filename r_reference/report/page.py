"""A report as one self-contained web page."""

from pycausal_port.page.render import filled

from .document import as_document
from .model import Report


def as_page(report: Report) -> str:
    return filled(str(__package__), "page.html", report=as_document(report))
