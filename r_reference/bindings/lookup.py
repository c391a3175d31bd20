"""Finding a port by name."""

import importlib
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from ..discovery import import_all
from ..errors import HarnessError
from ..port import Port

OURS = "pycausal_port"
ENTRY_POINTS = "r_reference.ports"


@cache
def find_port(name: str = OURS) -> Port:
    """Ours, one that an entry point names, or ``module:name``, also in the working directory."""
    if name.replace("-", "_") == OURS:
        from . import ours

        import_all(ours.__name__)
        return ours.port
    known = {entry.name: entry.value for entry in metadata.entry_points(group=ENTRY_POINTS)}
    module, _, attribute = known.get(name, name).partition(":")
    if not attribute:
        names = ", ".join([OURS, *sorted(known)])
        raise HarnessError(f"there is no port {name!r}; give module:name or one of {names}")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        port = getattr(importlib.import_module(module), attribute)
    except Exception as error:
        problem = f"{type(error).__name__}: {error}"
        raise HarnessError(f"cannot load the port {name}: {problem}") from None
    if not isinstance(port, Port):
        raise HarnessError(f"{name} is a {type(port).__name__}, not an r_reference.Port")
    return port
