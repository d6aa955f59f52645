import pickle
import shutil
import subprocess
import sys

import msgspec
import pytest

import dcproxy
from dcproxy.contracts.answer import node_id
from tests.directories import CARS, CATS, LISTINGS, make_model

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


@pytest.mark.parametrize("own_model", [True, False])
def test_a_pickled_sorter_answers_alike_in_another_process_and_folder(
    model, own_model, tmp_path, monkeypatch
):
    monkeypatch.chdir(model.parent)
    sorter = dcproxy.Sorter("model" if own_model else None, preset="paper")
    program = "import pickle, sys; s, h = pickle.load(sys.stdin.buffer); print(s.classify('jaguar', h))"
    printed = subprocess.check_output(
        [sys.executable, "-c", program], input=pickle.dumps((sorter, HITS)), cwd=tmp_path
    )
    assert printed.decode().strip() == str(sorter.classify("jaguar", HITS))


def test_a_pickle_holds_no_password_and_opens_its_model_once(model, tmp_path):
    (tmp_path / "config.yaml").write_text("cache: {redis: {url: 'redis://:hunter2@localhost'}}")
    pickled = pickle.dumps(dcproxy.Sorter(model, config=tmp_path / "config.yaml"))
    assert b"hunter2" not in pickled
    assert pickle.loads(pickled) is pickle.loads(pickled)


def test_a_pickle_refuses_a_missing_or_other_model(model, tmp_path):
    pickled = pickle.dumps(dcproxy.Sorter(shutil.copytree(model, tmp_path / "model")))
    shutil.rmtree(tmp_path / "model")
    with pytest.raises(dcproxy.DcproxyError, match="no model here"):
        pickle.loads(pickled)
    make_model(tmp_path / "model", LISTINGS[1:])
    with pytest.raises(dcproxy.DcproxyError, match="not the model that the pickled Sorter had"):
        pickle.loads(pickled)


def test_tags_follow_the_fields_of_the_indexs_route(model, tmp_path):
    (tmp_path / "config.yaml").write_text(
        "search: {index: zoo, fields: {title: animal}}\nroutes: [{index: garage, fields: {title: car}}]"
    )
    sorter = pickle.loads(pickle.dumps(dcproxy.Sorter(model, config=tmp_path / "config.yaml")))
    document = {"animal": HITS[0]["title"], "car": HITS[1]["snippet"]}
    (zoo, empty), (garage,) = sorter.tags([document, {}]), sorter.tags([document], index="garage")
    assert zoo[:-1] == [node_id(CATS[:depth]) for depth in (1, 2, 3)]
    assert garage[-2] == node_id(CARS)
    assert empty == zoo[-1:] != garage[-1:]


def test_tags_need_a_model_and_mappings(model):
    with pytest.raises(dcproxy.DcproxyError, match="dcproxy learn"):
        dcproxy.Sorter().tags([{}])
    with pytest.raises(dcproxy.DcproxyError, match="must be a mapping"):
        dcproxy.Sorter(model).tags({"title": "One document, not a list"})


def test_spread_gives_back_the_callers_own_hits_one_topic_after_another(model):
    hits = [{"title": hit["title"] or hit["snippet"], "own": object()} for hit in HITS for _ in range(3)]
    sorter = dcproxy.Sorter(model)
    assert sorter.spread("jaguar", iter(hits), 3) == [hits[0], hits[3], hits[1]]
    for count in (0, -1, "3"):
        with pytest.raises(dcproxy.DcproxyError, match="count must be"):
            sorter.spread("jaguar", hits, count)


def test_spread_goes_by_the_hits_own_categories_where_they_are_named(model, tmp_path):
    (config := tmp_path / "config.yaml").write_text(
        "search: {name: elasticsearch, fields: {category: shelf}}"
    )
    hits = [{"title": "Jaguar", "shelf": " > ".join(path)} for path in (CATS, CATS, CARS)]
    assert dcproxy.Sorter(model, config=config).spread("jaguar", hits, 2) == [hits[0], hits[2]]
