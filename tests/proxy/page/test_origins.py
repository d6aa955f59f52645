"""A page on a second origin, in a real browser."""

import re

import pytest
from aiohttp import web
from playwright.sync_api import expect

from tests.manual import DOCS
from tests.proxies import MockBackend, RunningProxy
from tests.proxy.page.steps import choose, topic
from tests.proxy.page.test_servers import PAGES
from tests.servers import Meilisearch

SNIPPET = re.search(r"```html\n(.*?)```", (DOCS / "front-ends.md").read_text(encoding="utf-8"), re.DOTALL)[1]
SEARCH = """async ([address, options]) => {
    const response = await fetch(address, options).catch(() => null);
    return response && [response.status, response.headers.get("X-Dcproxy-Status"), await response.text()];
}"""


@pytest.fixture
def shop(started):
    """The second origin. Its one page is `shop.html`."""

    async def serve(*_):
        return web.Response(text=f"<!doctype html>{shop.html}", content_type="text/html")

    shop = started(MockBackend(serve))
    shop.html = ""
    return shop


@pytest.mark.parametrize("name", ["meilisearch", "solr", "opensearch"])
def test_the_docs_snippet(request, page, shop, settings, name):
    server = request.getfixturevalue(name)
    server.load("snippet", PAGES[:10])
    search, listed = {"name": name, "index": "snippet"}, {"cors_origins": [shop.url]}
    with RunningProxy(server.url, model=settings["model"], search=search, proxy=listed) as proxy:
        shop.html = SNIPPET.replace("http://localhost:8080", proxy.url)
        page.goto(shop.url)
        expect(page.locator("ol li")).to_have_count(10)
        choose(topic(page, "Vehicles"))
        expect(page.locator("ol li")).to_have_count(5)
        assert sorted(page.locator("ol li").all_inner_texts()) == [f"Page {n}" for n in (1, 3, 5, 7, 9)]


def test_the_docs_snippet_shows_an_error_in_words(page, shop, settings, meilisearch):
    listed = {"cors_origins": [shop.url]}
    with RunningProxy(meilisearch.url, model=settings["model"], search="meilisearch", proxy=listed) as proxy:
        shop.html = SNIPPET.replace("http://localhost:8080", proxy.url)
        page.goto(shop.url)
        expect(page.locator("body")).to_contain_text("search.index")


def test_only_a_listed_origin_can_classify(page, shop, site, settings):
    options = {"method": "POST", "headers": {"Content-Type": "application/json"}}
    options["body"] = '{"query": "jaguar", "hits": [{"title": "A big cat"}]}'
    page.goto(shop.url)
    assert page.evaluate(SEARCH, [f"{site.url}/_dcproxy/classify", options]) is None
    with RunningProxy(**settings, proxy={"cors_origins": [shop.url]}) as proxy:
        assert page.evaluate(SEARCH, [f"{proxy.url}/_dcproxy/classify", options])[:2] == [200, "classified"]


def test_a_page_that_may_read_the_backend_reads_our_errors_and_status(page, shop, settings, started):
    server = started(Meilisearch())
    server.load("pages", PAGES[:10])
    proxy = started(RunningProxy(server.url, model=settings["model"], search="meilisearch"))
    page.goto(shop.url)

    def search(parameters):
        options = {"method": "POST", "headers": {"Content-Type": "application/json"}, "body": '{"q": "cat"}'}
        return page.evaluate(SEARCH, [f"{proxy.url}/indexes/pages/search?{parameters}", options])

    status, state, text = search("dc.category=nope")
    assert (status, state) == (400, "skipped; reason=unknown-category")
    assert "nope" in text
    assert search("")[:2] == [200, "classified"]
    server.kill()
    for parameters in ("", "dc.window=5"):  # The browser has a preflight's answer for the first alone.
        status, state, text = search(parameters)
        assert (status, state) == (502, "failed; reason=backend-unreachable")
        assert "cannot be reached" in text
