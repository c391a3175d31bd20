"""Fixtures on disk: FOLDER/<function>/<name>.json, with large arrays shared in FOLDER/arrays."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pycausal_port.atomic import write_atomically

from . import json_tree
from .errors import HarnessError
from .fixture import Answer, Case, Fixture, Repaired
from .ordinary import OrdinaryFields, stored_fields
from .specs import NEXT_DRAW, spec_for
from .values import TYPE, from_tree, to_tree, vector

FORMAT_VERSION = 2
_TYPES_SINCE_2 = ("structure", "code", "complex")
ARRAYS = "arrays"


def shipped_fixtures() -> Path:
    """The project's own fixtures: inside the installed package, or beside it in a checkout."""
    installed = Path(__file__).parent / "fixtures"
    return installed if installed.is_dir() else Path(__file__).parents[1] / "fixtures"


def folder_name(function: str) -> str:
    """A function's folder, in characters that every file system takes."""
    return quote(function.replace("::", "-"), safe="") if "::" in function else function


def save_fixture(fixture: Fixture, folder: str | os.PathLike[str]) -> Fixture:
    """Write a fixture under its case's name, or else under a hash of its content.

    Parameters
    ----------
    fixture
        What to write.
    folder
        It gets a folder for each function.

    Returns
    -------
    Fixture
        The same, with its name and `path`.

    Raises
    ------
    TypeError
        If it holds a value that has no counterpart in R.

    Examples
    --------
    >>> from r_reference.store import shipped_fixtures
    >>> fixture = load_fixture(shipped_fixtures() / "pc" / "random-000.json")
    >>> save_fixture(fixture, "mine").path.as_posix()
    'mine/pc/random-000.json'
    """
    case, answer = fixture.case, fixture.answer
    fields = stored_fields(answer.fields)
    document = {
        "reference": spec_for(case.function).reference.name,
        "function": case.function,
        "versions": fixture.versions,
        "arguments": case.arguments,
        "random_state": case.random_state,
        "answer": {"fields": fields, "warnings": answer.warnings, "error": answer.error},
        "crashed": answer.crashed,
    }
    if fixture.repaired is not None:
        document["repaired"] = vars(fixture.repaired)
    tree = to_tree(document)
    version = FORMAT_VERSION if "::" in case.function or _has_new_types(tree) else 1
    text = json_tree.dumps({"format": version, **tree}, Path(folder, ARRAYS))
    name = re.sub(r"[^\w.-]+", "-", case.name) or hashlib.sha256(text.encode()).hexdigest()[:12]
    path = Path(folder, folder_name(case.function), f"{name}.json")
    write_atomically(path, text)
    return replace(fixture, case=replace(case, name=name), path=path)


def _has_new_types(tree: Any) -> bool:
    """A fixture that needs nothing of format 2 stays readable by earlier releases."""
    if isinstance(tree, dict):
        return tree.get(TYPE) in _TYPES_SINCE_2 or _has_new_types(list(tree.values()))
    return isinstance(tree, list) and any(map(_has_new_types, tree))


def load_fixture(path: str | os.PathLike[str]) -> Fixture:
    """Read a fixture.

    Parameters
    ----------
    path
        Its JSON file.

    Returns
    -------
    Fixture
        The case and the reference's answer.

    Raises
    ------
    HarnessError
        If it is missing, damaged, or from a newer format.

    Examples
    --------
    >>> from r_reference.store import shipped_fixtures
    >>> fixture = load_fixture(shipped_fixtures() / "pc" / "random-000.json")
    >>> fixture.case.function
    'pc'
    """
    path = Path(path)
    try:
        parsed = json.loads(path.read_bytes())
        if parsed["format"] > FORMAT_VERSION:
            raise HarnessError(
                f"it has format {parsed['format']}, newer than this release's "
                f"{FORMAT_VERSION}; upgrade pycausal-port"
            )
        document = from_tree(json_tree.decode(parsed, path.resolve().parents[1] / ARRAYS))
        function, stored = document["function"], document["answer"]
        case = Case(function, dict(document["arguments"]), document["random_state"], path.stem)
        as_fields = OrdinaryFields if spec_for(function).by_structure else dict
        fields = as_fields(dict(stored["fields"]))
        answer = Answer(fields, tuple(stored["warnings"]), stored["error"], document["crashed"])
        repaired = _read_repaired(document["repaired"]) if "repaired" in document else None
        fixture = Fixture(case, answer, dict(document["versions"]), path, repaired)
        _check_consistent(fixture, document["reference"])
        return fixture
    except HarnessError as error:
        raise HarnessError(f"cannot use the fixture {path}: {error}") from None
    except KeyError as error:
        raise HarnessError(f"the fixture {path} is damaged: it lacks {error}") from None
    except (OSError, ValueError, TypeError, IndexError, OverflowError, RecursionError) as error:
        raise HarnessError(f"the fixture {path} is damaged: {error}") from None


def _read_repaired(stored: Mapping[str, Any]) -> Repaired:
    repaired = Repaired(dict(stored["changes"]), dict(stored["fields"]))
    if set().union(*repaired.changes.values()) != repaired.fields.keys():
        raise ValueError("its repaired fields are not those that its repairs changed")
    return repaired


def _check_consistent(fixture: Fixture, reference: str) -> None:
    case, answer, spec = fixture.case, fixture.answer, spec_for(fixture.case.function)
    spec.check_complete(answer)
    repaired = fixture.repaired_answer
    wanted = set() if spec.by_structure else spec.fields.keys()
    if repaired.error is None and (lacking := wanted - repaired.fields.keys()):
        raise ValueError(f"its repaired answer lacks {sorted(lacking)}")
    if reference != spec.reference.name:
        raise ValueError(f"{case.function} belongs to {spec.reference.name}, not to {reference}")
    if vector(case.random_state).dtype.kind != "i":
        raise ValueError("its random state is not made of integers")
    if answer.error is None and (case.random_state is None) == (NEXT_DRAW in answer.fields):
        raise ValueError(f"it must have both a random state and {NEXT_DRAW}, or neither")


def find_fixtures(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The files named, and the fixtures anywhere below the folders named."""
    found: list[Path] = []
    for path in map(Path, paths):
        if not path.exists():
            raise HarnessError(f"there is no fixture or folder {path}")
        found += sorted(path.rglob("*.json")) if path.is_dir() else [path]
    return list(dict.fromkeys(found))
