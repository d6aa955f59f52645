import asyncio
import json

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer
from click.testing import CliRunner

from dcproxy.cli import main
from dcproxy.config.load import load_config
from dcproxy.config.registry import Registry
from dcproxy.proxy.app import create_app
from tests.cache.support import Recorder
from tests.directories import LISTINGS, make_model
from tests.servers import Redis, free_port

AWKWARD = 'big "cats" & 100% \\ {query}/é'


@pytest.fixture
def log(tmp_path):
    file = tmp_path / "queries.txt"
    file.write_text(f"rare\njaguar\njaguar\njaguar\n{AWKWARD}\n{AWKWARD}\n", encoding="utf-8")
    return file


async def warm(*arguments):
    return await asyncio.to_thread(CliRunner().invoke, main, ["warm", *map(str, arguments)])


def serving(handler):
    app = web.Application()
    app.router.add_route("*", "/{tail:.*}", handler)
    return TestServer(app)


async def test_another_instance_finds_the_windows_of_the_same_caller_only(log, tmp_path, started):
    received = []

    async def backend(request):
        received.append((await request.json(), request.headers.get("Authorization")))
        hits = [
            {"_id": str(n), "_index": "i", "_source": {"title": each.title}}
            for n, each in enumerate(LISTINGS)
        ]
        return web.json_response({"timed_out": False, "hits": {"hits": hits}})

    make_model(tmp_path / "model")
    (tmp_path / "headers").write_text("Authorization: Bearer alice\r\n\r\n")
    body = '{"query": {"match": {"title": "{query}"}}}'
    async with serving(backend) as upstream:
        flags = {"model": tmp_path / "model", "upstream.url": str(upstream.make_url(""))}
        flags |= {"cache.redis": {"url": started(Redis()).url, "timeout_ms": 1000}, "proxy.budget_ms": 30_000}
        config, seen = load_config(None, Registry(), flags), Recorder()
        async with TestServer(create_app(config, Registry())) as first:
            request = ["--path", "/i/_search", "--body", body, "--header", f"@{tmp_path / 'headers'}"]
            result = await warm(log, "--proxy", first.make_url(""), "--top", 2, *request)
        assert "2 of 2 classified" in result.output
        assert {(sent["query"]["match"]["title"], caller) for sent, caller in received} == {
            ("jaguar", "Bearer alice"),
            (AWKWARD, "Bearer alice"),
        }
        async with TestClient(TestServer(create_app(config, Registry(), cache_observer=seen))) as second:
            answers, requests = [], []
            for caller in ("alice", "bob"):
                received.clear()
                search = json.loads(body.replace("{query}", "jaguar"))
                reply = await second.post(
                    "/i/_search", json=search, headers={"Authorization": f"Bearer {caller}"}
                )
                answers.append((await reply.json())["aggregations"]["dcproxy"]["meta"])
                requests.append(len(received))
    assert requests == [1, 2]
    assert answers[0] == answers[1]
    assert seen.lookups["windows", "redis"] == seen.lookups["windows", "miss"] == 1


async def test_each_proxy_gets_the_queries_commonest_first(log):
    received = []

    async def proxy(request):
        received.append((request.path, request.query["q"]))
        status = "skipped; reason=no-text" if request.query["q"] == "rare" else "classified"
        return web.Response(headers={"X-Dcproxy-Status": status})

    async with serving(proxy) as server:
        proxies = ["--proxy", server.make_url("/a/"), "--proxy", server.make_url("/b")]
        result = await warm(log, *proxies, "--concurrency", 1)
    assert received == [(f"/{at}/_dcproxy/search", q) for at in "ab" for q in ("jaguar", AWKWARD, "rare")]
    assert result.exit_code == 0
    assert "1 of 3 skipped; reason=no-text" in result.output


async def test_it_gives_up_on_a_backend_that_fails(tmp_path):
    received = []

    async def proxy(request):
        received.append(request)
        return web.Response(status=401)

    (tmp_path / "log").write_text("\n".join(map(str, range(500))))
    async with serving(proxy) as server:
        result = await warm(tmp_path / "log", "--proxy", server.make_url(""))
    assert (result.exit_code, "status 401" in result.output) == (1, True)
    assert len(received) <= 21


async def test_an_absent_proxy_is_named(log):
    result = await warm(log, "--proxy", f"http://127.0.0.1:{free_port()}")
    assert (result.exit_code, "is `dcproxy serve` running there?" in result.output) == (1, True)


async def test_a_dry_run_lists_the_queries(log):
    assert (await warm(log, "--dry-run", "--top", 2)).output == f"3\tjaguar\n2\t{AWKWARD}\n"


async def test_a_log_without_queries_is_an_error(tmp_path):
    (tmp_path / "log").write_text('{"message": "request"}\n')
    result = await warm(tmp_path / "log", "--dry-run")
    assert (result.exit_code, "log.queries" in result.output) == (1, True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--proxy", "localhost:8080"], "such as http://"),
        (["--path", "/select"], "must hold {query}"),
        (["--path", "/{query}"], "after the ?"),
        (["--body", "{}"], "needs the --path"),
        (["--path", "/_search", "--body", '{"q": {query}}'], "inside a string"),
        (["--header", "hunter2"], "Name: value"),
    ],
)
async def test_wrong_flags_are_explained(log, flags, message):
    result = await warm(log, "--dry-run", *flags)
    assert (result.exit_code, message in result.output) == (2, True)
