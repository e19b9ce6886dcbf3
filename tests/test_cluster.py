"""`search` and `matrix` on a Dask cluster that the tests start on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time

import pytest

from curvesmith.errors import InputError
from curvesmith.workers import cluster as cluster_module
from support import SMALL_CURVES, contents, curvesmith, spec_text

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("cluster")]
NOT_HIDDEN = "[!.]*"  # a search's record depends on which chunks ended first


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed", reason="needs the package distributed")
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0", "silence_logs": 60}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as started:
        yield started


def busy_worker(cluster):
    busy = [each.name for each in list(cluster.scheduler.workers.values()) if each.processing]
    return cluster.workers[busy[0]].pid if busy else None


def test_a_search_that_loses_a_worker_finds_the_same_curves(cluster, tmp_path):
    arguments = ["search", "--family", "glv", "--bits", "96", "--twist-secure", "--count", "12", "-o"]
    command = [sys.executable, "-m", "curvesmith", *arguments, tmp_path / "a", "--scheduler", cluster.scheduler_address]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as search:
        while not (list(tmp_path.glob("a/*.yaml")) and (worker := busy_worker(cluster))):
            assert search.poll() is None
            time.sleep(0.01)
        os.kill(worker, signal.SIGKILL)
        assert len(list(tmp_path.glob("a/*.yaml"))) < 12
    assert search.returncode == curvesmith(*arguments, tmp_path / "b", "--jobs", 1).returncode == 0
    assert contents(tmp_path / "a", NOT_HIDDEN) == contents(tmp_path / "b", NOT_HIDDEN)
    assert len(contents(tmp_path / "a", NOT_HIDDEN)) == 12


@pytest.mark.long
def test_a_matrix_gives_the_same_results_and_folders(cluster, tmp_path):
    results = []
    for name, options in (("here", []), ("there", ["--scheduler", cluster.scheduler_address])):
        (tmp_path / name).mkdir()
        (tmp_path / name / "mine.yaml").write_text(SMALL_CURVES["folding"])
        (tmp_path / name / "bad.yaml").write_text(spec_text("toy-w-glv2") + "window: 99\n")
        groups = "groups: [{specs: mine.yaml, output: out}, {specs: bad.yaml}]"
        (tmp_path / name / "matrix.yaml").write_text(f"targets: portable64\n{groups}\n")
        result = curvesmith("matrix", "matrix.yaml", "--no-cache", *options, cwd=tmp_path / name)
        results.append((result.returncode, result.stdout, contents(tmp_path / name, NOT_HIDDEN)))
    assert results[0] == results[1]
    assert (results[0][0], results[0][1].splitlines()[-1]) == (2, "3 passed, 0 cached, 2 skipped, 1 failed")


def test_a_worker_of_another_version_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(cluster_module, "__version__", "0")
    with cluster_module.cluster_workers(cluster.scheduler_address) as workers, pytest.raises(InputError, match="not 0"):
        workers.result(workers.submit(repr))


def test_a_scheduler_that_does_not_answer(monkeypatch):
    pytest.importorskip("distributed", reason="needs the package distributed")
    monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as unused, pytest.raises(InputError, match="cannot use the Dask scheduler"):
        unused.bind(("127.0.0.1", 0))
        with cluster_module.cluster_workers(f"tcp://127.0.0.1:{unused.getsockname()[1]}"):
            pass


@pytest.mark.parametrize("address", ["", "127.0.0.1", "tcp://127.0.0.1:65536", "http://127.0.0.1:8787", ":8786"])
def test_an_address_that_is_incomplete(address, monkeypatch):
    distributed = pytest.importorskip("distributed", reason="needs the package distributed")
    monkeypatch.setattr(distributed, "Client", None)
    with pytest.raises(InputError, match="an address with a port"), cluster_module.cluster_workers(address):
        pass


def test_without_dask_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match="extra `cluster`"), cluster_module.cluster_workers("unused"):
        pass
