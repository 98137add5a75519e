"""Sweeps as real processes, which are killed, interrupted, doubled and sent to a cluster."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest

import bidlab
from auctions import CCA, Increment
from bidlab.cli import main
from bidlab.runs.worker import insisting_on_ctrl_c

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

SEEDS = range(1, 61)
SWEEP = ["auction", "srvm", "--mechanism", "cca", "--increment", "0.2", "--seeds", "1-60"]


@pytest.fixture
def start():
    """Start Python modules, each in a process group of its own, and end what is left of them."""
    started = []
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)

    def start(*arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        command = [sys.executable, "-m", *map(str, arguments)]
        started.append(subprocess.Popen(command, text=True, start_new_session=True, **options))
        return started[-1]

    yield start
    signal.signal(signal.SIGINT, before)
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


@pytest.fixture(scope="module")
def expected():
    return outcomes(
        bidlab.sweep("auction", domain="srvm", mechanism="cca", increment=0.2, seeds=SEEDS)
    )


def outcomes(frame):
    return frame.drop(columns="seconds").to_json()


def stored(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("*/seed-*.json")}


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_sweep_killed_and_run_again_has_every_run_exactly_once(start, expected, tmp_path):
    sweep = start("bidlab", *SWEEP, "--jobs", 2, "--out", tmp_path)
    wait_for(lambda: len(stored(tmp_path)) >= 5)
    sweep.kill()
    sweep.communicate(timeout=60)  # returns once no worker holds the pipes, so none is orphaned
    before = stored(tmp_path)
    assert len(before) < len(SEEDS)

    assert main([*SWEEP, "--out", str(tmp_path)]) == 0
    assert before.items() < stored(tmp_path).items()
    assert outcomes(bidlab.load(tmp_path)) == expected


def test_two_sweeps_share_a_folder(start, expected, tmp_path):
    sweeps = [start("bidlab", *SWEEP, "--json", "--out", tmp_path) for _ in range(2)]
    for sweep in sweeps:
        lines = sweep.communicate(timeout=180)[0].splitlines()
        assert [json.loads(line)["seed"] for line in lines] == list(SEEDS)
        assert sweep.returncode == 0
    assert len(list(tmp_path.glob("*/*"))) == len(SEEDS)
    assert outcomes(bidlab.load(tmp_path)) == expected


@pytest.mark.usefixtures("expected")  # which compiles, so that no notice of that is printed
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_ends_the_sweep_and_its_workers_with_one_line(start, tmp_path, jobs):
    sweep = start("bidlab", *SWEEP[:-1], "1-100000", "--jobs", jobs, "--out", tmp_path)
    wait_for(lambda: len(stored(tmp_path)) >= 3)
    os.killpg(sweep.pid, signal.SIGINT)
    errors = sweep.communicate(timeout=60)[1]

    assert sweep.returncode == 130
    assert errors.startswith("bidlab: interrupted after")
    assert errors.count("\n") == 1
    assert bidlab.load(tmp_path)["error"].isna().all()


def test_a_cluster_that_loses_a_worker_gives_the_results_of_one_job(start, expected, tmp_path):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "processes": False}
    options = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=0, protocol="tcp", **local, **options) as cluster:
        address, out = cluster.scheduler_address, tmp_path / "runs"
        flags = ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        flags += ["--dashboard-address", "127.0.0.1:0", "--local-directory", tmp_path]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        workers = [start("dask", "worker", address, *flags, **quiet) for _ in range(2)]
        wait_for(lambda: len(cluster.scheduler.workers) == 2)

        sweep = start("bidlab", *SWEEP, "--scheduler", address, "--out", out)
        wait_for(lambda: len(stored(out)) >= 5)
        workers[0].kill()
        assert len(stored(out)) < len(SEEDS)
        sweep.communicate(timeout=180)

        assert sweep.returncode == 0
        assert len(cluster.scheduler.workers) == 1
        assert outcomes(bidlab.load(out)) == expected

        # From Python, with a client of one's own and code that the worker cannot import.
        with distributed.Client(cluster) as client:
            flat_fee = {"payments": lambda market, bids, winners: 0.5 * winners.values}
            runs = bidlab.sweep(
                "auction", flat_fee, domain="srvm", mechanism="cca", scheduler=client
            )
        local_runs = bidlab.sweep("auction", flat_fee, domain="srvm", mechanism="cca")
        assert outcomes(runs) == outcomes(local_runs)


def test_a_cluster_blames_only_the_deadly_run_and_says_when_it_has_no_worker(caplog, tmp_path):
    distributed = pytest.importorskip("distributed")
    import dask

    def deadly(instance):
        if instance.seed == 2:
            os._exit(9)
        return CCA(Increment(5.0), clock_rounds=2)

    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    harsh = {"allowed-failures": 0, "worker-saturation": "inf"}  # all runs queue at the worker
    with (
        dask.config.set({f"distributed.scheduler.{key}": each for key, each in harsh.items()}),
        distributed.LocalCluster(n_workers=0, threads_per_worker=1, **local) as cluster,
    ):
        threading.Timer(1, cluster.scale, [1]).start()
        with pytest.warns(UserWarning, match="1 of 4 runs failed: .*the worker died"):
            runs = bidlab.sweep(
                "auction", domain="srvm", mechanism=deadly, seeds="1-4", scheduler=cluster
            )
    assert runs.dropna(subset="error")["seed"].tolist() == [2]
    assert "has no workers" in caplog.text


def test_a_swallowed_ctrl_c_is_repeated():
    def swallow_one():
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        for _ in range(300):
            time.sleep(0.1)
        reached.append("the end")

    reached, before = [], signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), insisting_on_ctrl_c():
        swallow_one()
    signal.signal(signal.SIGINT, before)
    assert not reached
