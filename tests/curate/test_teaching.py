import json
import shutil

import pytest

from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import Hit
from dcproxy.curate.choosing import Chooser
from dcproxy.model.model import Model
from tests.curate.support import DOCUMENTS, RECORDS, Curate
from tests.directories import CARS, CATS
from tests.servers import wait_until


def test_one_of_each_unknown_kind_is_chosen_before_a_second_or_a_known_one(model):
    kinds = {"sourdough bread recipe": 12, "violin sheet music": 6, "luxury sedan coupe dealer cars": 8}
    hits = [Hit("", text, f"number {n}") for text, count in kinds.items() for n in range(count)]
    chooser, chosen = Chooser(Engine(model, MethodSettings(), Registry()), hits), []
    while (place := chooser.choose(chosen)) is not None:
        chosen.append(place)
    assert [hits[each].title for each in chosen[:2]] == list(kinds)[:2]
    assert sorted(chosen) == list(range(len(hits)))
    assert model.tree.path(chooser.guesses[-1][0]) == CARS


def test_answers_are_listings_in_the_models_names_and_no_question_comes_twice(curate):
    curate.edits.write_text("rename: {Animals: Fauna}\nhide: [Games]")
    asked = []
    while (question := curate.ask("question"))["hit"]:
        assert not {"Animals", "Games"} & {path[0] for path in question["suggestions"]}
        asked.append(question["hit"])
        curate.ask("teach", hit=asked[-1], target=["Fauna", *CATS[1:]])
    assert sorted(hit["id"] for hit in asked) == sorted(each["id"] for each in DOCUMENTS)
    curate.ask("undo")
    assert curate.ask("question")["hit"] == asked[-1]
    curate.ask("teach", hit=asked[0], target=CARS)
    saved = {
        each["title"]: tuple(each["path"])
        for each in map(json.loads, curate.examples.read_text().splitlines())
    }
    assert saved == {hit["title"]: CATS for hit in asked[1:-1]} | {asked[0]["title"]: CARS}


@pytest.fixture
def own(model, tmp_path):
    """Its model may be replaced."""
    with Curate({"model": shutil.copytree(model.folder, tmp_path / "model")}, "listings.jsonl") as server:
        yield server


def retrained(curate):
    assert curate.ask("retrain")["running"]
    return wait_until(lambda: not (state := curate.ask("training"))["running"] and state, 120)


def test_retraining_uses_the_examples_and_refuses_other_sources(own, model, tmp_path):
    assert "no examples" in own.ask("retrain", 400)["error"]
    for each in own.ask("documents", path=CARS):
        own.ask("teach", hit=each["hit"], target=["Vehicles", "Showroom"])
    whole = (source := own.folder / "listings.jsonl").read_text()
    source.write_text("\n".join(whole.splitlines()[3:]))
    assert "lack the model's category 'Animals > Mammals'" in retrained(own)["progress"]
    assert Model(tmp_path / "model").hash == model.hash
    source.write_text(whole)
    assert not retrained(own)["failed"]
    assert own.counts()["Vehicles > Showroom"] == 3
    assert Model(tmp_path / "model").manifest.listings == len(RECORDS)
    assert own.stop() == 0


def test_a_topic_that_only_a_corrected_example_made_goes_at_the_next_training(own, tmp_path):
    for name in ("Shworoom", "Showroom"):
        own.ask("teach", hit={"id": "d", "title": "Test drives"}, target=["Vehicles", name])
        assert not retrained(own)["failed"]
    assert Model(tmp_path / "model").tree.find(("Vehicles", "Shworoom")) is None
