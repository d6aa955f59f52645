import asyncio
import http.client
import json
import signal
import socket
import time
from contextlib import AsyncExitStack, closing

import pytest
from aiohttp import web

from dcproxy.config.operation import ListenSettings
from dcproxy.proxy.operation.connections import Connections
from tests.servers import wait_until


def connect(proxy):
    return closing(http.client.HTTPConnection("127.0.0.1", proxy.port, timeout=30))


def refuses(proxy):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", proxy.port)) != 0


@pytest.mark.parametrize(
    ("workers", "number"), [(1, signal.SIGTERM), (2, signal.SIGTERM), (1, signal.SIGINT)]
)
def test_a_request_under_way_finishes_while_new_callers_are_refused(serve, backend, workers, number):
    proxy = serve("--workers", workers)
    with connect(proxy) as connection:
        connection.request("GET", "/held")
        assert backend.arrived.wait(30)
        proxy.process.send_signal(number)
        wait_until(lambda: refuses(proxy))
        time.sleep(1.5)
        backend.release.set()
        response = connection.getresponse()
        assert (response.status, response.headers["Connection"]) == (200, "close")
    assert proxy.process.wait(30) == 0
    assert not list(proxy.folder.glob("dcproxy-metrics-*"))


def test_a_caller_who_connects_just_before_the_port_closes_is_answered():
    app, listener, caller = web.Application(), socket.create_server(("127.0.0.1", 0)), socket.socket()
    connections = Connections(listener, ListenSettings(drain_delay_seconds=0))

    async def close_while_one_waits():
        async with AsyncExitStack() as stack:
            await connections.serve(stack, app)
            closing_port = asyncio.create_task(connections.stop_accepting())
            await asyncio.sleep(0)
            # The port closes in the loop's next step, before it can look for callers again.
            caller.connect(listener.getsockname())
            caller.sendall(b"GET / HTTP/1.1\r\nHost: a\r\n\r\n")
            await closing_port
            await connections.drain(30)

    with caller:
        asyncio.run(close_while_one_waits())
        assert caller.recv(100).startswith(b"HTTP/1.1 404")


def test_an_upload_under_way_is_read_to_its_end(serve, backend):
    proxy, half = serve(), b"x" * 2_000_000
    with connect(proxy) as connection:
        connection.request("POST", "/upload", half, {"Content-Length": str(2 * len(half))})
        assert backend.arrived.wait(30)
        proxy.process.terminate()
        wait_until(lambda: refuses(proxy))
        time.sleep(1)
        connection.send(half)
        assert json.load(connection.getresponse()) == {"bytes": 2 * len(half)}
    assert proxy.process.wait(30) == 0


def test_during_the_delay_ready_fails_and_requests_are_served(serve):
    proxy = serve(listen={"drain_delay_seconds": 60})
    assert proxy.fetch("GET", "/_dcproxy/ready")[0] == 200
    proxy.process.terminate()
    wait_until(lambda: proxy.fetch("GET", "/_dcproxy/ready")[0] == 503)
    assert proxy.fetch("GET", "/_dcproxy/health")[0] == 200
    status, headers, _ = proxy.fetch("GET", "/")
    assert (status, headers["Connection"]) == (200, "close")


def test_a_request_that_outlasts_the_drain_is_cut_off_and_logged(serve, backend):
    proxy = serve(listen={"drain_seconds": 0.2})
    with connect(proxy) as connection, connect(proxy) as idle:
        idle.connect()
        connection.request("GET", "/held")
        assert backend.arrived.wait(30)
        assert proxy.stop() == 0
        with pytest.raises(ConnectionError):
            connection.getresponse()
    assert [line["cut_off"] for line in proxy.logged("the time to drain")] == [1]
