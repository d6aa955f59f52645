import pytest

from tests.curate.support import Curate
from tests.indexes import INDEXES, product


@pytest.mark.parametrize("kind", INDEXES)
def test_a_real_index_is_sampled_evenly_searched_and_left_as_it_was(kind, request, model, tmp_path):
    index = INDEXES[kind](request.getfixturevalue(kind), tmp_path, model.folder)
    index.create([product(number) for number in range(300)])
    before = index.documents()
    with Curate(
        {key: value for key, value in index.settings.items() if key != "tags"}, "--sample", 60
    ) as curate:
        overview = curate.ask("overview")
        assert overview["total"] == 300
        assert 40 <= overview["sampled"] <= 60
        ids = [each["hit"]["id"] for start in (0, 20, 40) for each in curate.ask("documents", start=start)]
        assert {int(each[1:]) // 100 for each in ids} == {0, 1, 2}
        hit = curate.ask("documents")[0]["hit"]
        curate.ask("act", action="pin", id=hit["id"], target=["Picks"])
        placed = curate.ask("search", text=hit["title"])["answer"]["hits"]
        assert [each["id"] for each in placed if each["path"] == ["Picks"]] == [hit["id"]]
        assert "sources" in curate.ask("retrain", 400)["error"]
    assert index.documents() == before


@pytest.mark.parametrize("kind", INDEXES)
def test_an_index_that_has_tags_is_sampled_too(kind, request, model, tmp_path):
    index = INDEXES[kind](request.getfixturevalue(kind), tmp_path, model.folder)
    index.create([product(number) for number in range(30)])
    index.tag()
    with Curate(index.settings) as curate:
        assert curate.ask("overview")["sampled"] == 30
