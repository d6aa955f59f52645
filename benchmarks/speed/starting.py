"""The seconds from a command to its first result."""

import os
import subprocess
import sys
from statistics import median
from time import perf_counter, sleep

from benchmarks.speed.report import Row
from benchmarks.speed.rounds import take_turns
from tests.servers import Dcproxy

ROUNDS = 5
MOST_SECONDS = {"container": 3, "search": 1.5}


def measure(workspace):
    """The container is imitated: the Dockerfile's steps and variables, and no folder for a cache."""
    variables = {
        "DCPROXY_STARTER": str(workspace.folder("starter") / "model"),
        "DCPROXY_KERNELS": str(workspace.folder("kernels")),
        "XDG_CACHE_HOME": f"{os.devnull}/cache",
    }
    for each in (variables, {}):
        _search(each)
    contestants = {"container": lambda: _serve(variables), "search": lambda: _search({})}
    times = {name: median(samples) for name, samples in take_turns(contestants, ROUNDS).items()}
    labels = {
        "container": "From a container's start to the first classified search, against the limit",
        "search": "`dcproxy search` on the demo, second run, against the limit",
    }
    for name, label in labels.items():
        yield Row(label, times[name], MOST_SECONDS[name], "s", most=1)


def _search(variables):
    start, command = perf_counter(), [sys.executable, "-m", "dcproxy", "search", "jaguar"]
    subprocess.run(command, env=os.environ | variables, check=True, capture_output=True)
    return [perf_counter() - start]


def _serve(variables):
    proxy = Dcproxy({"search": {"name": "embedded"}})
    proxy.environment |= variables
    try:
        start = perf_counter()
        proxy.start(wait=False)
        while not (proxy.is_listening() and b'"tree"' in proxy.fetch("GET", "/_dcproxy/search?q=jaguar")[2]):
            if proxy.process.poll() is not None:
                raise RuntimeError(proxy.log)
            sleep(0.02)
        return [perf_counter() - start]
    finally:
        proxy.close()
