"""Real processes that end in the middle of a study."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import pycausal_port as cp
from pycausal_port.parallel import map_tasks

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


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_killed_command_leaves_no_worker_and_resumes_to_the_serial_results(serial, tmp_path):
    design, expected = serial
    command = [sys.executable, "-m", "pycausal_port", "study", "--no-figures"]
    command += [f"--design={design}", f"--out={tmp_path}"]
    with subprocess.Popen([*command, "--workers=2"]) as process:
        try:
            wait_for_batches(tmp_path, 10, lambda: process.poll() is None)
            workers = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.kill()
    for _ in range(600):
        time.sleep(0.05 * any(map(is_alive, workers)))
    left = list(filter(is_alive, workers))
    for worker in left:
        worker.kill()
    assert len(workers) >= 2 and not left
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


def test_a_second_study_in_the_folder_is_refused_and_the_first_goes_on(tmp_path):
    refusals = []

    def intruder(data):
        try:
            cp.run_study(design, tmp_path, workers=1, figures=False)
        except cp.InputError as error:
            refusals.append(str(error))
        return cp.Graph.from_edges([], data.labels)

    design = cp.Design(variables=3, density=0.4, rows=20, repeats=1, methods=[intruder])
    study = cp.run_study(design, tmp_path, workers=1, figures=False)
    assert len(refusals) == 1 and "another study is running" in refusals[0]
    assert study.results["error"].isna().all()
    assert {path.name for path in tmp_path.iterdir()} == {"design.json", *TABLES}


def test_a_task_that_ends_every_dask_worker_gives_a_message():
    import dask
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(n_workers=1, scheduler_kwargs={"dashboard": False}, **local) as cluster,
        pytest.raises(ChildProcessError, match="Dask worker"),
    ):
        map_tasks(os._exit, [1], scheduler=cluster.scheduler_address)
