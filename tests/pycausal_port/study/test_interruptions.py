"""Real processes that end in the middle of a study."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import pycausal_port as cp

TABLES = ("results.csv", "edges.csv")


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serial")
    design = folder / "design.toml"
    design.write_text("variables = 6\nrepeats = 100\nmethods = ['pc', 'icp', 'transwesd']")
    cp.run_study(design, folder, workers=1, figures=False)
    return design, [(folder / table).read_bytes() for table in TABLES]


def wait_for_batches(folder, count, is_running):
    while len(list(folder.glob("batches/*.json"))) < count:
        assert is_running()
        time.sleep(0.002)


@pytest.mark.skipif(os.name != "posix", reason="uses process groups")
def test_a_killed_command_resumes_to_the_serial_results(serial, tmp_path):
    design, expected = serial
    command = [sys.executable, "-m", "pycausal_port", "study", "--no-figures"]
    command += [f"--design={design}", f"--out={tmp_path}"]
    with subprocess.Popen([*command, "--workers=2"], start_new_session=True) as process:
        try:
            wait_for_batches(tmp_path, 10, lambda: process.poll() is None)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    assert not (tmp_path / "results.csv").exists()
    subprocess.run([*command, "--workers=1"], check=True, capture_output=True)
    assert [(tmp_path / table).read_bytes() for table in TABLES] == expected


def test_a_cluster_that_loses_a_worker_gives_the_serial_results(serial, tmp_path):
    from distributed import LocalCluster

    design, expected = serial
    with (
        ThreadPoolExecutor(1) as thread,
        LocalCluster(
            n_workers=0,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
    ):
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--nthreads=1"]
        command += ["--host=127.0.0.1", "--no-nanny", "--no-dashboard"]
        command += ["--dashboard-address=127.0.0.1:0", f"--local-directory={tmp_path / 'dask'}"]
        workers = [subprocess.Popen(command) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=120)
            study = thread.submit(cp.run_study, design, tmp_path, scheduler=address, figures=False)
            wait_for_batches(tmp_path, 10, lambda: not study.done())
            workers[0].kill()
            assert not (tmp_path / "results.csv").exists()
            study.result(timeout=300)
            assert len(cluster.scheduler.workers) == 1
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert [(tmp_path / table).read_bytes() for table in TABLES] == expected
