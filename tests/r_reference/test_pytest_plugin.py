"""The plugin, as the sample project in examples/ uses it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SAMPLE = Path(__file__).parents[2] / "examples" / "regression_tests"


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "project")


def run_pytest(project, *options, with_r=False):
    without_r = {} if with_r else {"R_HOME": str(project / "nowhere"), "PATH": str(project)}
    command = [sys.executable, "-m", "pytest", "-q", *options]
    environment = os.environ | without_r
    return subprocess.run(
        command, cwd=project, env=environment, capture_output=True, text=True
    ).stdout


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_recorded_answers_replay_without_r_under_xdist(project):
    assert "4 passed" in run_pytest(project, "-n", "2")


def test_a_wrong_value_an_outdated_fixture_and_a_missing_one_each_fail(project):
    replace_in(project / "my_statistics.py", "-precision[0, 1]", "precision[0, 1]")
    replace_in(project / "test_my_statistics.py", "y = 2 * x", "y = 3 * x")
    next(project.glob("r_fixtures/pcorOrder/test_partial_correlation-0-*")).unlink()
    printed = run_pytest(project)
    assert "4 failed" in printed
    assert "First difference: the field value" in printed
    assert "is outdated" in printed
    assert "pytest --r-record test_my_statistics.py::test_causal_slope" in printed
    assert "is missing" in printed
    assert "pytest --r-record 'test_my_statistics.py::test_partial_correlation[0]'" in printed


@pytest.mark.needs("InvariantCausalPrediction")
def test_recording_with_r_then_replaying_without(project):
    shutil.rmtree(project / "r_fixtures")
    assert "1 passed" in run_pytest(project, "--r-record", "-n", "2", "-k", "slope", with_r=True)
    assert "1 passed" in run_pytest(project, "-k", "slope")


def test_a_suite_that_does_not_use_the_plugin_imports_nothing_heavy(tmp_path):
    (tmp_path / "test_light.py").write_text(
        "import sys\n"
        "def test_modules():\n"
        "    assert 'r_reference.pytest_plugin' in sys.modules\n"
        "    assert not {'pandas', 'numba', 'joblib', 'rpy2', 'pycausal_port'} & set(sys.modules)\n"
    )
    assert "1 passed" in run_pytest(tmp_path)
