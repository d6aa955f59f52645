import pytest

from tests.directories import make_model
from tests.elastic import serve_documents
from tests.proxies import MockBackend, RunningProxy


@pytest.fixture(scope="session")
def jaguar_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jaguar") / "model"
    make_model(folder)
    return folder


@pytest.fixture
def elastic(started):
    """A stand-in for Elasticsearch. A test may replace its `handle`."""
    return started(MockBackend(serve_documents))


@pytest.fixture
def proxy_with(started, elastic, jaguar_model):
    """Starts a proxy with these settings, before `elastic` unless `url` names another backend."""
    return lambda url=None, **settings: started(
        RunningProxy(url or elastic.url, **{"model": jaguar_model, **settings})
    )
