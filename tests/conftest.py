import gc
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

from curvesmith.errors import InputError
from curvesmith.matrix.shards import Shard
from support import CPU_LACKS

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

gc.set_threshold(100_000)  # as the command does: most tests run the generator in this process


def pytest_addoption(parser):
    parser.addoption("--forbid-skips", action="store_true", help="fail a skip, unless the CPU lacks a feature")
    parser.addoption("--long", action="store_true", help="also run the sweeps, of which the usual run takes a sample")
    parser.addoption("--shard", default="1/1", metavar="I/N", help="run every Nth test, from the Ith on")


def pytest_collection_modifyitems(config, items):
    try:
        shard = Shard.parse(config.getoption("--shard"))
    except InputError as error:
        raise pytest.UsageError(str(error)) from None
    kept = (items if config.getoption("--long") else [*usual_sample(items)])[shard.number - 1 :: shard.count]
    config.hook.pytest_deselected(items=[*{*items} - {*kept}])
    items[:] = kept


def usual_sample(items):
    seen = Counter()
    for item in items:
        if not item.get_closest_marker("long"):
            marker = item.get_closest_marker("sampled")
            if not marker or seen[item.function] % marker.args[0] == 0:
                yield item
            seen[item.function] += bool(marker)


@pytest.fixture(autouse=True)
def empty_proof_cache(monkeypatch, tmp_path_factory, request):
    """No test leans on another's proofs, or writes to the user's cache."""
    folder = tmp_path_factory.getbasetemp() / f"cache-{hash(request.node.nodeid):x}"
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))


@pytest.fixture(autouse=True)
def no_linked_claims(monkeypatch, request):
    """They take most of a command's time, and have tests of their own."""
    if not request.path.name.startswith(("test_linked", "test_tutorial")):
        monkeypatch.setenv("CURVESMITH_LINKED", "0")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--forbid-skips") and CPU_LACKS not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"skips are forbidden: {report.longrepr}"
    return report
