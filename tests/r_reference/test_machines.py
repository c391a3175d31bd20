"""The harness on machines unlike the developer's: slim containers, and Windows."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import nullcontext
from types import SimpleNamespace

import psutil
import pytest

from r_reference.cli.main import main
from r_reference.references import rscript
from r_reference.store import shipped_fixtures

START = "import os; from r_reference.worker import Worker; worker = Worker(); "
START += "print(worker.run(60, os.getpid), flush=True); "


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("ending", ["worker.close()", "os._exit(0)"])
def test_a_worker_ends_with_neither_pgrep_nor_psutil(ending, tmp_path):
    (tmp_path / "psutil.py").write_text("raise ImportError")
    hidden = {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    hidden |= {"PATH": ""} if os.name == "posix" else {}
    command = [sys.executable, "-W", "ignore", "-c", START + ending]
    with subprocess.Popen(command, env=os.environ | hidden, stdout=subprocess.PIPE) as process:
        worker = int(process.stdout.readline())
        for _ in range(400):
            time.sleep(0.05 * (not has_ended(worker) or process.poll() is None))
        status, is_left = process.poll(), not has_ended(worker)
        process.kill()
    if is_left:
        psutil.Process(worker).kill()
    assert (status, is_left) == (0, False)


@pytest.fixture
def fixture(tmp_path):
    (tmp_path / "dseparated").mkdir()
    source = shipped_fixtures() / "dseparated" / "random-000.json"
    return shutil.copy(source, tmp_path / "dseparated" / "日本.json")


def test_a_page_replaces_only_a_page(fixture, tmp_path, capsys):
    before, page = fixture.read_bytes(), str(tmp_path / "page.html")
    with pytest.raises(SystemExit):
        main(["verify", str(fixture), "--html", str(fixture)])
    assert "is no report" in capsys.readouterr().err and fixture.read_bytes() == before
    assert [main(["verify", str(fixture), "--html", page]) for _ in range(2)] == [0, 0]


def test_a_pipe_in_cp1252_gets_the_report(fixture):
    text = fixture.read_text("utf-8")
    head, _, answer = text.partition('"answer"')
    flipped = (
        answer.replace("true", "false", 1)
        if "true" in answer
        else answer.replace("false", "true", 1)
    )
    fixture.write_text(f'{head}"answer"{flipped}', "utf-8")
    command = [sys.executable, "-m", "r_reference", "verify", str(fixture)]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True
    )
    assert rb"\u65e5" in done.stdout and b"1 mismatch" in done.stdout


def test_r_is_found_through_the_registry(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (program := tmp_path / "bin" / f"Rscript{'.exe' * (os.name == 'nt')}").touch(0o755)

    def open_key(root, name):
        if (root, name) != ("machine", r"Software\R-core\R"):
            raise FileNotFoundError
        return nullcontext({"InstallPath": (str(tmp_path), 1)})

    registry = SimpleNamespace(HKEY_CURRENT_USER="user", HKEY_LOCAL_MACHINE="machine")
    vars(registry).update(OpenKey=open_key, QueryValueEx=dict.get)
    monkeypatch.setitem(sys.modules, "winreg", registry)
    monkeypatch.setattr(rscript, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.delenv("R_HOME", raising=False)
    monkeypatch.setenv("PATH", "")
    assert program.samefile(rscript.find_rscript())
