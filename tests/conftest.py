"""Real servers as fixtures. A missing program skips the test, and under CI every skip is a failure."""

import os
import shutil
import tempfile
from contextlib import ExitStack

import pytest

from tests.servers import Meilisearch, Nginx, NotInstalled, OpenSearch, Redis, Solr


def pytest_configure(config):
    cache = os.environ["XDG_CACHE_HOME"] = tempfile.mkdtemp(prefix="dcproxy-cache-")
    config.add_cleanup(lambda: shutil.rmtree(cache, ignore_errors=True))
    os.environ["HF_HUB_OFFLINE"] = "1"  # No test downloads a model.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _forbid_skip(report):
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"no test may be skipped under CI: {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if call.excinfo and call.excinfo.errisinstance(NotInstalled):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1] + 1, f"Skipped: {call.excinfo.value}")
    return _forbid_skip(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skip((yield))


@pytest.fixture(scope="session")
def opensearch():
    """Shared by all tests: use index names of your own, and never stop it."""
    with OpenSearch() as server:
        yield server


@pytest.fixture(scope="session")
def solr():
    with Solr() as server:
        yield server


@pytest.fixture(scope="session")
def meilisearch():
    with Meilisearch() as server:
        yield server


@pytest.fixture(scope="session")
def redis_server():
    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def nginx():
    """Starts an `Nginx` with the given arguments, for the rest of the session."""
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(Nginx(*arguments, **options))


@pytest.fixture
def started():
    """Starts any server for one test, which may then kill or freeze it: `started(Redis("maxmemory 1mb"))`."""
    with ExitStack() as stack:
        yield stack.enter_context
