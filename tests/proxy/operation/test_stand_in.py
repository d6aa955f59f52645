import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.proxy.operation.traffic import search
from tests.servers import Dcproxy, wait_until

SEARCH = ("POST", "/pages/_search", {"query": {"match": {"title": "jaguar"}}})
SLOW_START = """
import os, time
from dcproxy.cli import main
from dcproxy.proxy.operation import running

def compile_kernels(*arguments, compile=running.compile_kernels):
    for _ in range(6000):
        if os.path.exists("go"):
            return compile(*arguments)
        time.sleep(0.02)

running.compile_kernels = compile_kernels
main()
"""


class SlowToStart(Dcproxy):
    """It compiles until a file named `go` is in its folder."""

    def command(self):
        python, _, _, *arguments = super().command()
        return [python, "-c", SLOW_START, *arguments]


@pytest.fixture(params=[1, 2], ids=["one worker", "two workers"])
def starting(request, settings):
    with closing(SlowToStart(settings, "--workers", request.param)) as proxy:
        wait_until(proxy.start(wait=False).is_listening, 120)
        yield proxy


def test_traffic_passes_while_the_proxy_starts_and_none_is_lost_at_the_handover(starting, backend):
    starting.process.send_signal(signal.SIGHUP)
    status, headers, _ = starting.fetch(*SEARCH)
    assert (status, headers["X-Dcproxy-Status"]) == (200, "skipped; reason=starting")
    assert [starting.fetch("GET", f"/_dcproxy/{route}")[0] for route in ("health", "ready")] == [200, 503]
    with ThreadPoolExecutor(1) as pool:
        held = pool.submit(starting.fetch, "GET", "/held")
        assert backend.arrived.wait(60)
        (starting.folder / "go").touch()
        statuses = set()
        wait_until(lambda: statuses.add(starting.fetch(*SEARCH)[0]) or starting.is_ready(), 240)
        assert search(starting)["hits"]
        backend.release.set()
    assert (statuses, held.result()[0]) == ({200}, 200)
    assert starting.metric("searches_total", reason="starting")
    assert starting.stop() == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_start_that_is_ended_frees_the_port(starting, number):
    assert starting.fetch(*SEARCH)[0] == 200
    starting.process.send_signal(number)
    assert starting.process.wait(60) == (0 if number == signal.SIGTERM else -number)
    wait_until(lambda: not starting.is_listening())
