import pytest

from tests.curate.support import RECORDS, Curate
from tests.directories import make_model


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("curate") / "model", RECORDS)


@pytest.fixture(scope="module")
def running(model):
    with Curate({"model": model.folder, "method": {"topics": "directory"}}, "listings.jsonl") as server:
        yield server


@pytest.fixture
def curate(running):
    """With no edits and no examples."""
    running.edits.write_text("")
    running.examples.unlink(missing_ok=True)
    return running
