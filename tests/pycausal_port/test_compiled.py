import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pycausal_port
from pycausal_port.compiled import kernel
from pycausal_port.fingerprint import fingerprint

CALLEE = """
STEP, TABLE, UNUSED = 1, np.array([1.0, 2.0]), 5
class Pair(NamedTuple):
    left: float
    right: float
@kernel
def deepest(x, by=2):
    return x * by + TABLE[0]
@kernel
def callee(x):
    return deepest(x) + STEP + 0.5
@kernel
def bystander(x):
    return x - 7
"""
HEAD = "import numpy as np\nfrom typing import NamedTuple\nfrom .compiled import *\n"


def callers(source):
    """The fingerprints of two kernels in other scopes: one names the callee, one holds it."""
    scope = {"__name__": "pycausal_port.callee", "__package__": "pycausal_port"}
    exec(HEAD + source, scope)
    held = scope["callee"]
    naming = eval("lambda x: callee(x)", {"callee": held})
    return fingerprint(kernel(naming)), fingerprint(kernel(lambda x: held(x)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("+ 0.5", "+ 0.25"),
        ("x * by", "x / by"),
        ("by=2", "by=3"),
        ("= 1, np", "= 2, np"),
        ("[1.0, 2.0]", "[3.0, 2.0]"),
        ("left: float\n    right", "right: float\n    left"),
        ("@kernel\ndef deepest", "@vector_kernel\ndef deepest"),
    ],
)
def test_a_change_in_what_a_kernel_reaches_changes_its_name_in_the_cache(old, new):
    assert not {*callers(CALLEE)} & {*callers(CALLEE.replace(old, new))}


@pytest.mark.parametrize(("old", "new"), [("x - 7", "x - 8"), ("]), 5", "]), 6\n\n")])
def test_other_changes_do_not(old, new):
    assert old in CALLEE and callers(CALLEE) == callers(CALLEE.replace(old, new))


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "pycausal_port"
    folder.mkdir()
    for name in ("compiled.py", "fingerprint.py"):
        shutil.copy(Path(pycausal_port.__file__).with_name(name), folder)
    (folder / "__init__.py").touch()
    (folder / "callee.py").write_text(HEAD + CALLEE)
    caller = "from .callee import callee\n@kernel\ndef caller(x):\n    return callee(x)\n"
    (folder / "caller.py").write_text(HEAD + caller)
    return folder


def answer_and_hits(package, **environment):
    code = "from pycausal_port.caller import caller as c\n"
    code += "print(c(1), len(c.dispatcher.stats.cache_hits))"
    kept = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA")}
    command = [sys.executable, "-B", "-c", code]
    output = subprocess.check_output(command, cwd=package.parent, env=kept | environment, text=True)
    return output.split()


def test_a_cached_caller_runs_the_new_code_of_another_file(package):
    assert answer_and_hits(package) == ["4.5", "0"]
    assert answer_and_hits(package) == ["4.5", "1"]
    (package / "callee.py").write_text(HEAD + CALLEE.replace("x * by", "x * by * 10"))
    assert answer_and_hits(package) == ["22.5", "0"]


def test_kernels_run_where_no_cache_can_be_written(package):
    (blocked := package / "__pycache__").touch()
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(blocked))
    assert answer_and_hits(package, **homes) == ["4.5", "0"]


def test_a_constant_argument_compiles_nothing_more():
    @kernel
    def doubled(x):
        return 2 * x

    @kernel
    def caller(x):
        return doubled(x) + doubled(1) + doubled(2)

    assert caller(5) == 16 and gc.isenabled()
    assert len(doubled._inner.signatures) == 1


def test_kernels_run_where_numba_is_switched_off():
    code = (
        "import pycausal_port as cp, numpy as np;"
        "x = np.random.default_rng(0).normal(size=(99, 2));"
        "x[1:, 1] += x[:-1, 0]; print(cp.pcmci(x, 1, alpha_level=1e-4).links['link'].tolist())"
    )
    run = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert run.stdout.strip() == "['0 -> 1 at lag 1']", run.stderr
