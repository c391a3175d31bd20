"""The specs, generators and R of the user's own project."""

import re
import runpy
import sys
from functools import cache
from pathlib import Path

from .errors import HarnessError

SPECS, R_CODE, CONFTEST = "r_specs.py", "r_specs.R", "conftest.py"
_ROOT_MARKS = ("pyproject.toml", "setup.py", "pytest.ini", ".git")
_REGISTERS = re.compile(r"r_reference.*\b(register|refine)\(", re.DOTALL)
_found: list[Path] = []


def load_project(start: Path | None = None) -> None:
    """Run the specs of the project around `start`, by default the working directory, once."""
    _load_around(start or Path.cwd())


def r_sources() -> list[str]:
    return [str(path) for path in _found if path.name == R_CODE]


@cache
def _load_around(start: Path) -> None:
    for folder in _folders(start):
        for path in (folder / R_CODE, folder / SPECS, folder / CONFTEST):
            if path not in _found and path.is_file():
                _found.append(path)
                if path.name != R_CODE and _has_unread_specs(path):
                    _run(path)


def _folders(start: Path) -> list[Path]:
    """From the project's root down to `start`, each with its tests. No root, no parents."""
    upwards = [start, *start.parents]
    is_root = [any((folder / mark).exists() for mark in _ROOT_MARKS) for folder in upwards]
    height = is_root.index(True) if any(is_root) else 0
    return [one for folder in upwards[height::-1] for one in (folder, folder / "tests")]


def _has_unread_specs(path: Path) -> bool:
    if any(getattr(module, "__file__", None) == str(path) for module in list(sys.modules.values())):
        return False
    return path.name == SPECS or bool(_REGISTERS.search(path.read_text(errors="replace")))


def _run(path: Path) -> None:
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        runpy.run_path(str(path))
    except Exception as error:
        _found.remove(path)
        problem = f"{type(error).__name__}: {error}"
        raise HarnessError(f"cannot load the specs in {path}: {problem}") from None
