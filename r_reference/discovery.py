"""Specs, case generators and bindings register themselves, so adding one edits no list."""

import importlib
import pkgutil
from functools import cache


@cache
def import_all(package: str) -> None:
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        importlib.import_module(f"{package}.{module.name}")
