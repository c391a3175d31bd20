"""Filling a template. Whatever is put into it stays text."""

from typing import Any

import jinja2


def filled(package: str, template: str, **values: Any) -> str:
    """The `template` lies in the `package`, and may extend `base.html`."""
    loaders = [jinja2.PackageLoader(name, ".") for name in (package, str(__package__))]
    environment = jinja2.Environment(loader=jinja2.ChoiceLoader(loaders), autoescape=True)
    return environment.get_template(template).render(**values)
