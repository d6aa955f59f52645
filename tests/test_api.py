import msgspec
import pytest

import dcproxy
from tests.directories import CARS, CATS, LISTINGS

HITS = [
    {"id": 1, "title": "A spotted big cat hunts its prey in the rainforest"},
    {"id": "b", "title": None, "snippet": "Used luxury cars and sedans from a dealer"},
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    (folder / "listings.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(LISTINGS))
    dcproxy.build(folder / "listings.jsonl", out=folder / "model")
    return folder / "model"


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_build_then_classify(model, preset):
    answer = dcproxy.Sorter(model, preset=preset).classify("jaguar", HITS)
    assert [(hit["id"], hit["path"]) for hit in answer["hits"]] == [("1", list(CATS)), ("b", list(CARS))]


def test_candidates_replace_the_methods_own(model):
    answer = dcproxy.Sorter(str(model), preset="paper").classify("jaguar", HITS, candidates=[["Games"]])
    assert [(node["label"], node["hits"]) for node in answer["tree"]] == [("Games", ["1", "b"])]


def test_the_starter_directory_serves_without_a_model():
    assert dcproxy.Sorter().classify("jaguar", HITS)["hits"][0]["path"][0] == "Animals"


def test_the_starter_directory_needs_no_writable_cache_folder(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert dcproxy.Sorter().classify("jaguar", HITS)["hits"][0]["path"][0] == "Animals"


def test_mistakes_raise_one_kind_of_error(model, tmp_path):
    with pytest.raises(dcproxy.DcproxyError, match="no model here"):
        dcproxy.Sorter(tmp_path)
    with pytest.raises(dcproxy.DcproxyError, match="2 hits have the id '1'"):
        dcproxy.Sorter(model).classify("jaguar", [HITS[0], HITS[0]])


def test_a_hits_text_may_stand_under_the_usual_names(model):
    hits = [{"Name": "Leopard", "body": "A spotted big cat"}, {"abstract": "Used luxury cars and sedans"}]
    assert [hit["path"] for hit in dcproxy.Sorter(model).classify("", hits)["hits"]] == [
        list(CATS),
        list(CARS),
    ]
