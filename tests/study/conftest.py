import os
import subprocess
import sys
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """`dask scheduler` and two `dask worker` processes, all on loopback."""
    distributed = pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("cluster")
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    shared += ["--scheduler-file", "scheduler.json"]
    processes = []

    def start(*arguments):
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *shared],
            cwd=folder,
            env={**os.environ, "DASK_TEMPORARY_DIRECTORY": str(folder)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        processes.append(process)
        return process

    try:
        start("scheduler", "--port", "0")
        workers = [start("worker", "--no-nanny", "--nthreads", "2") for _ in range(2)]
        with distributed.Client(
            scheduler_file=folder / "scheduler.json", set_as_default=False, timeout=120
        ) as client:
            client.wait_for_workers(2, timeout=120)
            yield SimpleNamespace(client=client, address=client.scheduler.address, workers=workers)
    finally:
        for process in processes:
            process.kill()
            process.wait()
