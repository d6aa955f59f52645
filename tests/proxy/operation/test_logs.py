import json
import logging
import os
import socket

import pytest

from dcproxy.config.operation import LogSettings
from dcproxy.proxy.operation.logs import (
    BURST,
    BURST_SECONDS,
    QUEUED_LINES,
    BackgroundHandler,
    Formatter,
    Throttle,
)
from tests.proxy.operation.traffic import search
from tests.servers import free_port

CREDENTIALS = {"Authorization": "Bearer hunter2", "Cookie": "session=hunter2"}


def record(message="not classified", created=0, exc_info=None, **fields):
    values = {"msg": message, "levelno": logging.WARNING, "levelname": "WARNING", "created": created}
    return logging.makeLogRecord(values | {"fields": fields, "exc_info": exc_info})


@pytest.mark.parametrize("queries", [False, True])
def test_credentials_are_never_logged_and_queries_only_when_asked(serve, queries):
    redis = f"redis://:hunter2@127.0.0.1:{free_port()}"
    proxy = serve("--redis", redis, log={"requests": True, "queries": queries, "level": "DEBUG"})
    search(proxy, "ocelot", CREDENTIALS)
    proxy.fetch("GET", "/pages/_search?q=ocelot&api_key=hunter2", headers=CREDENTIALS)
    with socket.create_connection(("127.0.0.1", proxy.port)) as raw:
        raw.sendall(b"GET /?q=ocelot HTTP/1.1\r\nHost: x\r\nAuthorization : hunter2\r\n\r\n")
        assert b" 400 " in raw.recv(100)
    proxy.stop()
    assert len(proxy.logged()) == len(proxy.log.splitlines())
    assert [(line["path"], line["state"]) for line in proxy.logged("request")] == 2 * [
        ("/pages/_search", "classified")
    ]
    assert "hunter2" not in proxy.log
    assert proxy.log.count("ocelot") == 2 * queries


def test_by_default_only_failures_get_a_line_and_a_flood_of_them_is_cut(serve):
    proxy = serve(upstream={"url": f"http://127.0.0.1:{free_port()}"})
    for _ in range(5 * BURST):
        assert proxy.fetch("GET", "/pages/_search?q=ocelot")[0] == 502
    assert proxy.metric("searches_total", state="failed", reason="backend-unreachable") == 5 * BURST
    proxy.stop()
    assert {line["message"] for line in proxy.logged()} == {"listening", "request failed", "draining"}
    assert BURST <= len(proxy.logged("request failed")) < 5 * BURST
    assert "ocelot" not in proxy.log


@pytest.mark.parametrize("form", ["json", "text"])
def test_text_from_outside_cannot_forge_a_line(form):
    forged = 'a\n{"level": "error"}\x1b[2J\u2028\ud800'
    assert Formatter(LogSettings(format=form)).format(record(forged, path=forged)).isprintable()


@pytest.mark.parametrize(("queries", "shown"), [(False, "ValueError"), (True, "ValueError: ocelot")])
def test_an_unexpected_error_is_quoted_only_with_queries(queries, shown):
    with pytest.raises(ValueError, match="ocelot") as caught:
        raise ValueError("ocelot")
    formatter = Formatter(LogSettings(format="json", queries=queries))
    line = json.loads(formatter.format(record(exc_info=(ValueError, caught.value, caught.tb))))
    assert line["error"] == shown
    assert line["traceback"][-1].startswith(__file__)


def test_the_throttle_counts_what_it_held_back_for_each_reason():
    throttle = Throttle()
    assert sum(throttle.filter(record(reason="timeout")) for _ in range(BURST + 7)) == BURST
    assert throttle.filter(record(reason="window"))
    later = record(created=BURST_SECONDS, reason="timeout")
    assert throttle.filter(later)
    assert later.fields == {"reason": "timeout", "suppressed": 7}


def test_a_stuck_reader_costs_lines_and_blocks_nobody():
    reader, writer = os.pipe()
    handler = BackgroundHandler(writer)
    for _ in range(2 * QUEUED_LINES):
        handler.handle(record("x" * 99))
    with os.fdopen(reader, "rb") as pipe:
        kept = pipe.read(100 * QUEUED_LINES)
        handler.close()
    handler._writer.join()
    os.close(writer)
    assert kept == (b"x" * 99 + b"\n") * QUEUED_LINES


@pytest.mark.parametrize("queries", [False, True])
def test_the_chosen_topic_is_logged_where_queries_are(serve, queries):
    proxy = serve(log={"requests": True, "queries": queries})
    [topic, *_] = search(proxy)["tree"]
    search(proxy, headers={"X-Dcproxy-Category": topic["id"]})
    proxy.stop()
    chosen = [" > ".join(topic["path"])] if queries else None
    assert [line.get("topics") for line in proxy.logged("request")] == [None, chosen]
