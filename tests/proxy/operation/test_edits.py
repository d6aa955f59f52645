import json
import os
import signal

import pytest

from dcproxy.contracts.answer import node_id
from tests.directories import CATS, LISTINGS, make_model
from tests.proxy.operation.traffic import search, searching
from tests.servers import wait_until

OFTEN = {"reload_seconds": 0.1}


def tops(answer):
    return {hit["path"][0] for hit in answer["hits"] if hit["path"]}


def save(file, text):
    file.with_name("next").write_text(text)
    return file.with_name("next").replace(file)


def under(proxy, path):
    status, _, body = proxy.fetch("GET", f"/_dcproxy/search?q=jaguar&index=pages&category={node_id(path)}")
    assert status == 200
    return [hit["id"] for hit in json.loads(body)["hits"]]


def test_every_worker_takes_new_edits_past_the_cache_and_old_ids_go_on(serve, tmp_path, model):
    file = save(tmp_path / "edits.yaml", "")
    proxy = serve("--workers", 2, "--edits", file, listen=OFTEN)
    animals, cats, games = (
        under(proxy, path) for path in (CATS[:1], CATS, ("Games", "Video games", "Consoles"))
    )
    with searching(proxy) as answers:
        wait_until(lambda: len(answers) > 20)
        save(file, "rename: {Animals: Wildlife}\nmerge: {Games: Animals}\nhide: [Boats]")
        wait_until(lambda: proxy.metric("reloads_total", what="edits", result="loaded") == 2)
    assert all(tops(search(proxy, f"jaguar {n}")) == {"Wildlife", "Vehicles", "Computing"} for n in range(7))
    assert under(proxy, CATS) == cats
    assert under(proxy, ("Games",)) == under(proxy, ("Wildlife",)) == animals + games
    wait_until(lambda: proxy.logged(f"{file}:3: hide: the model has no category 'Boats'"))
    new = make_model(model.folder, LISTINGS[:-1])
    wait_until(lambda: proxy.metric("model_workers", model=new.hash) == 2)
    assert "Wildlife" in tops(search(proxy))


@pytest.mark.parametrize("broken", ["rename: Animals", "merge: {Games: Games > Old}"])
def test_a_broken_file_is_refused_and_even_a_new_worker_has_the_last_good_one(serve, tmp_path, broken):
    file = save(tmp_path / "edits.yaml", "")
    proxy = serve("--workers", 2, edits=file, listen={"reload_seconds": 0.6})
    save(file, "rename: {Animals: Wildlife}")
    wait_until(lambda: len(proxy.logged("reloaded the edits")) == 2)
    save(file, f"# Oops.\n{broken}")
    assert f"{file}:2: " in wait_until(lambda: proxy.logged("refused the new edits"))[0]["detail"]
    assert "Wildlife" in tops(search(proxy))
    wait_until(lambda: len(proxy.logged("refused the new edits")) == 2)
    for worker in [line["pid"] for line in proxy.logged("refused the new edits")]:
        os.kill(worker, signal.SIGKILL)
    wait_until(lambda: proxy.logged("refused the edits"))
    assert "Wildlife" in tops(search(proxy))


def test_a_hit_keeps_the_category_in_its_record(serve):
    proxy = serve(search={"fields": {"category": "title"}})
    assert [hit["path"] for hit in search(proxy)["hits"]] == [[listing.title] for listing in LISTINGS]
