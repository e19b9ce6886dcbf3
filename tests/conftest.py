import gc
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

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


def pytest_collection_modifyitems(config, items):
    if config.getoption("--long"):
        return
    seen, kept, dropped = Counter(), [], []
    for item in items:
        is_kept = not item.get_closest_marker("long")
        if is_kept and (marker := item.get_closest_marker("sampled")):
            is_kept = seen[item.function] % marker.args[0] == 0
            seen[item.function] += 1
        (kept if is_kept else dropped).append(item)
    config.hook.pytest_deselected(items=dropped)
    items[:] = kept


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
