"""The regression tests of a migrated analysis: R's results on a snapshot of the original inputs."""

import ast
import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from pycausal_port.atomic import write_atomically

from ..errors import HarnessError
from .files import written_in
from .proof import Proof
from .recording import Recording, Setting
from .snapshot import Snapshots
from .trial import PRINTED, RUN, Step, Trial, run_trial

FORMAT = 1
ANALYSIS, TESTS, CHECKS, DATA = "analysis.py", "test_analysis.py", "checks", "data"
_TEST_MODULE = '''"""Runs analysis.py on a copy of the original inputs, and holds it to R's results.

The copy and the results are in `checks`. Your own files are neither read nor written.
"""

from pathlib import Path

import pytest
from r_reference.migrate.keep import differences_from_r, results_of_r

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def differences():
    return differences_from_r(HERE)


@pytest.mark.parametrize("result", results_of_r(HERE))
def test_gives_the_result_of_r(differences, result):
    assert "the run" not in differences, differences["the run"]
    assert result not in differences, differences[result]
'''


def write_tests(proof: Proof, folder: Path) -> None:
    recording, checks = proof.original, folder / CHECKS
    last, root = proof.steps[-1], recording.folder / "root"
    outputs = written_in(root) if recording.is_whole and not proof.excused else []
    outputs = [path for path in outputs if path not in recording.sunk]
    for name, source, paths in [
        ("inputs", recording.folder / "inputs", recording.read_files),
        ("root", root, outputs),
    ]:
        for path in paths:
            (checks / name / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / path, checks / name / path)
    (checks / "notes").mkdir(parents=True, exist_ok=True)
    for statement in recording.setting.restored:
        if (kept := Path(recording.setting.real_run, f"statement-{statement}.rds")).exists():
            shutil.copyfile(kept, checks / "notes" / kept.name)
    expected, spoilt = proof.last_outcome(recording), _spoilt(proof)
    sound = expected["values"].keys() - spoilt if recording.is_whole else set()
    expected["values"] = values = {
        name: tree for name, tree in expected["values"].items() if name in sound
    }
    if proof.excused or not recording.is_whole:
        expected["printed"] = []
    document = {
        "format": FORMAT,
        "setting": asdict(replace(recording.setting, real_run="")),
        "variables": {name: last.variables[name] for name in values},
        "files": [path.name for path in outputs],
        "statements": proof.statements,
        "expected": _with_own_numbers(
            expected, recording.snapshots, checks / "notes" / "numbers.bin"
        ),
    }
    write_atomically(checks / "expected.json", json.dumps(document))
    write_atomically(folder / TESTS, _TEST_MODULE)
    if "DATA = " in proof.program.text:
        shutil.copytree(recording.folder / "notes" / DATA, folder / DATA)
        shutil.copytree(recording.folder / "notes" / DATA, checks / DATA)


def _spoilt(proof: Proof) -> set[str]:
    """The variables that rest on an answer in which we depart from R."""
    units, names = set(proof.excused), set[str]()
    for chunk in proof.translation.chunks:
        first = chunk.units[0]
        if first.number in units or chunk.needs & units or names & first.node.mentions():
            units |= {unit.number for unit in chunk.units}
            names.update(
                *(proof.original.outcomes.get(u.number, {}).get("values", ()) for u in chunk.units)
            )
    return names


def _with_own_numbers(tree: Any, snapshots: Snapshots, path: Path) -> Any:
    """The snapshots, with their long vectors in a file that holds no others."""
    if isinstance(tree, list):
        return [_with_own_numbers(part, snapshots, path) for part in tree]
    if not isinstance(tree, dict):
        return tree
    if tree.keys() != {"start", "count"} or isinstance(tree["start"], dict):
        return {key: _with_own_numbers(part, snapshots, path) for key, part in tree.items()}
    with path.open("ab") as numbers:
        start = numbers.tell()
        numbers.write(snapshots.vector(tree).tobytes())
    return tree | {"start": start}


def _document(folder: Path) -> dict[str, Any]:
    document = json.loads((folder / CHECKS / "expected.json").read_bytes())
    if document["format"] > FORMAT:
        raise HarnessError(f"{folder / CHECKS} is from a newer release of r-reference")
    return document


def results_of_r(folder: Path) -> list[str]:
    """What a migrated analysis is tested for.

    Parameters
    ----------
    folder
        The folder that `migrate` wrote.

    Returns
    -------
    list of str
        R's variables, the files that it wrote, and its printed output.
    """
    document = _document(folder)
    return [*document["variables"], *(f"the file {name}" for name in document["files"]), PRINTED]


def differences_from_r(folder: Path) -> dict[str, str]:
    """Run a migrated analysis on the snapshot of its inputs.

    Parameters
    ----------
    folder
        The folder that `migrate` wrote.

    Returns
    -------
    dict
        How each of `results_of_r` that is not R's differs, or under "the run", why it stopped.
    """
    document, checks = _document(folder), (folder / CHECKS).resolve()
    setting = Setting(**document["setting"] | {"real_run": (checks / "notes").as_posix()})
    recording = Recording(checks, setting, outcomes={0: document["expected"]})
    code = (folder / ANALYSIS).read_text(encoding="utf-8")
    step = Step([0], len(ast.parse(code).body), document["variables"])
    trial = Trial(code, 0, [step], recording, checks, True, document["statements"])
    findings = run_trial(trial)
    return findings.differences.get(0, {}) if findings.reached else {RUN: "Python crashed"}
