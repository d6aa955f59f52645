"""`dc.language` chooses the labels, over the window and from tags."""

import pytest
from aiohttp import web

from dcproxy import build
from dcproxy.contracts.answer import node_id
from tests.elastic import answer_of, is_window, result
from tests.proxies import MockBackend, RunningProxy

EDITIONS = {
    "t.en-US.txt": "1 - Garden\n2 - Garden > Spades\n3 - Kitchen\n4 - Kitchen > Kettles\n",
    "t.de-DE.txt": "1 - Garten\n2 - Garten > Spaten\n3 - Küche\n4 - Küche > Wasserkocher\n",
}
SPADES = ("Garden", "Spades")


async def spades(request, seen):
    documents = [{"id": str(number), "title": "Spades", "kind": " > ".join(SPADES)} for number in range(5)]
    buckets = [{"key": key, "doc_count": 5} for key in (node_id(SPADES[:1]), node_id(SPADES), "zz")]
    counted = {"dcproxy_tags": {"doc_count": 5, "tags": {"buckets": buckets}}}
    return web.json_response(result(documents=documents) | {"aggregations": counted})


@pytest.mark.parametrize("tags", [None, {}], ids=["window", "tags"])
def test_each_caller_gets_its_own_language_from_one_cache(started, tmp_path, tags):
    for name, text in EDITIONS.items():
        (tmp_path / name).write_text(text, "utf-8")
    build(*(tmp_path / name for name in EDITIONS), out=tmp_path / "model")
    backend, search = started(MockBackend(spades)), {"fields": {"category": "kind"}}
    proxy = started(RunningProxy(backend.url, model=tmp_path / "model", search=search, tags=tags))

    def label(options="", headers=()):
        [node] = answer_of(proxy.send("GET", f"/docs/_search?q=spades{options}", None, headers).json)["tree"]
        assert node["id"] == node_id(SPADES)
        return node["label"]

    assert label("&dc.language=de") == label("", {"X-Dcproxy-Language": "de-AT"}) == "Garten > Spaten"
    assert label("&dc.language=German") == "Garten > Spaten"
    assert label() == label("&dc.language=fi") == label("&dc.language=%00,../") == "Garden > Spades"
    assert label(f"&dc.language=de&dc.category={node_id(SPADES)}") == "Garten > Spaten"
    assert sum(map(is_window, backend.seen)) == (tags is None)
    own = proxy.send("GET", "/_dcproxy/search?q=spades&dc.language=de").json
    assert own["answer"]["tree"][0]["label"] == "Garten > Spaten"
