"""A live directory behind a running proxy."""

import asyncio
import json

import pytest
from aiohttp import web
from click.testing import CliRunner

from dcproxy.cli import main
from dcproxy.contracts.answer import node_id
from tests.directories import CARS, CATS, make_model
from tests.proxies import MockBackend, RunningProxy
from tests.proxy.live.directories import GUITARS, HITS, LIVE, RACING, answering, settings

SEARCH = {"query": {"match": {"title": "jaguar"}}}
PLACED = [GUITARS, RACING, CATS, CARS]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("live") / "model").folder


async def searching(request, seen):
    hits = [
        {"_id": hit.id, "_index": "i", "_source": {"title": hit.title, "body": hit.snippet}} for hit in HITS
    ]
    return web.json_response({"took": 1, "hits": {"total": len(hits), "hits": hits}})


@pytest.fixture
def backend(started):
    return started(MockBackend(searching))


@pytest.fixture
def directory(started):
    return started(MockBackend(answering()))


def answer_of(proxy, body=SEARCH, headers=(), target="/i/_search"):
    received = proxy.send("POST", target, body, headers)
    assert received.state == "classified"
    return received.json["aggregations"]["dcproxy"]["meta"]


def paths(answer):
    return [tuple(hit["path"]) for hit in answer["hits"]]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_hits_end_in_categories_that_the_model_lacks(model, backend, directory, preset):
    live = settings(directory, credit="Example directory")
    with RunningProxy(backend.url, model=model, live=live, method={"preset": preset}) as proxy:
        assert paths(answer_of(proxy)) == PLACED
        assert paths(proxy.send("GET", "/_dcproxy/search?q=jaguar").json["answer"]) == PLACED
        assert proxy.send("GET", "/_dcproxy/about").json["attribution"][-1]["text"] == "Example directory"
    assert len(directory.seen) == 1


@pytest.mark.parametrize("size", [10, 100])
def test_the_directory_is_asked_while_the_backend_works(model, backend, directory, size):
    async def after_directory(request, seen):
        async with asyncio.timeout(10):
            while not directory.seen:
                await asyncio.sleep(0.01)
        return await searching(request, seen)

    backend.handle = after_directory
    with RunningProxy(backend.url, model=model, live=settings(directory)) as proxy:
        assert paths(answer_of(proxy, {**SEARCH, "size": size})) == PLACED


def test_nothing_of_the_callers_but_the_query_reaches_the_directory(model, backend, directory):
    url = f"http://own:key@localhost:{directory.port}/?q={{query}}"
    caller = {"Authorization": "Bearer s3cret", "Cookie": "id=s3cret", "X-Api-Key": "s3cret"}
    with RunningProxy(backend.url, model=model, live=settings(directory, search_url=url)) as proxy:
        answer_of(proxy, headers=caller, target="/i/_search?routing=s3cret")
        proxy.send("GET", "/_dcproxy/search?q=cat", headers=caller)
    assert backend.seen[0].headers["Authorization"] == "Bearer s3cret"
    assert [seen.target for seen in directory.seen] == ["/?q=jaguar", "/?q=cat"]
    for seen in directory.seen:
        assert set(seen.headers) == {"Host", "User-Agent", "Accept", "Accept-Encoding", "Authorization"}
        assert seen.headers["Authorization"] == "Basic b3duOmtleQ=="


@pytest.mark.parametrize("seconds", [0, 60])
def test_the_local_model_serves_when_it_fails_or_hangs(model, backend, directory, seconds):
    async def failing(request, seen):
        await asyncio.sleep(seconds)
        return web.Response(status=502)

    directory.handle = failing
    with RunningProxy(backend.url, model=model) as proxy:
        local = answer_of(proxy)
    with RunningProxy(backend.url, model=model, live=settings(directory, wait_ms=200)) as proxy:
        assert answer_of(proxy) == local


def test_a_search_that_is_not_classified_is_not_sent(model, backend, directory):
    with RunningProxy(backend.url, model=model, live=settings(directory)) as proxy:
        assert proxy.send("POST", "/i/_search?dc.enabled=false", SEARCH).status == 200
    assert directory.seen == []


def test_with_opensearch_as_backend_and_directory_a_live_category_can_be_drilled(model, opensearch):
    opensearch.load("live-hits", [{"id": hit.id, "title": hit.title, "body": hit.snippet} for hit in HITS])
    listings = [{"title": each.title, "text": each.description, "path": each.path} for each in LIVE]
    opensearch.load("live-listings", listings)
    live = settings(
        opensearch,
        search_url=f"{opensearch.url}/live-listings/_search",
        body={"size": 50, "query": {"multi_match": {"query": "{query}"}}},
        listings="hits.hits._source",
    )
    with RunningProxy(opensearch.url, model=model, live=live) as proxy:
        drilled = proxy.send("POST", f"/live-hits/_search?dc.category={node_id(GUITARS)}", SEARCH).json
    assert [hit["_id"] for hit in drilled["hits"]["hits"]] == ["guitar"]


def test_check_tries_the_directory(tmp_path, model, backend, directory):
    def check(**options):
        config = {
            "model": str(model),
            "upstream": {"url": backend.url},
            "live": settings(directory, **options),
        }
        (tmp_path / "config.yaml").write_text(json.dumps(config))
        return CliRunner().invoke(main, ["check", "--config", str(tmp_path / "config.yaml"), "jaguar"])

    assert "the model has 1 of 3 categories" in check().stdout
    failed = check(path="category")
    assert (failed.exit_code, "see live.path" in failed.stderr) == (1, True)
