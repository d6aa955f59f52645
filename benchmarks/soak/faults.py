"""Each fault is a context: it holds while the block runs, and on leaving it checks the recovery."""

import gzip
import http.client
import json
import os
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

from benchmarks.soak.callers import Callers
from benchmarks.soak.site import CALLERS, INSTANCES, WORKERS, authorization
from tests.servers import Redis, wait_until


def _wait_for_caching(site):
    """Every worker uses Redis again, and values that one has stored are found by another."""
    wait_until(lambda: site.total("redis_breaker_open") == 0, 90, "the breakers to close")
    before = site.total("cache_lookups_total", outcome="redis")
    wait_until(lambda: site.total("cache_lookups_total", outcome="redis") > before, 90, "a hit in Redis")


def _wait_for_breaker(site):
    wait_until(lambda: site.total("redis_breaker_open"), 60, "a breaker to open")


def _ask(server, *command):
    with server.client(protocol=2) as client:
        return client.execute_command(*command)


@contextmanager
def redis_absent_at_start(run):
    yield
    run.site.redis.start()
    run.site.sentinel.start()
    _wait_for_caching(run.site)


@contextmanager
def redis_killed(run):
    run.site.redis.kill()
    _wait_for_breaker(run.site)
    yield
    run.site.redis.start()
    _wait_for_caching(run.site)


@contextmanager
def redis_frozen(run):
    run.site.redis.freeze()
    _wait_for_breaker(run.site)
    yield
    run.site.redis.thaw()
    _wait_for_caching(run.site)


@contextmanager
def redis_full(run):
    _ask(run.site.redis, "CONFIG", "SET", "maxmemory", "1")
    wait_until(lambda: run.site.total("redis_faults_total", fault="full"), 60, "a refused write")
    yield
    _ask(run.site.redis, "CONFIG", "SET", "maxmemory", "0")
    _wait_for_caching(run.site)


@contextmanager
def redis_flushed(run):
    _ask(run.site.redis, "FLUSHALL")
    yield
    _wait_for_caching(run.site)


@contextmanager
def redis_failing_over(run):
    site = run.site
    replica = site.enter_context(Redis(f"replicaof 127.0.0.1 {site.redis.port}"))
    wait_until(lambda: _ask(replica, "INFO").get("master_link_status") == "up", 60, "the replica")
    _ask(site.sentinel, "SENTINEL", "RESET", "main")
    wait_until(lambda: b"'ok'" in repr(_ask(site.sentinel, "SENTINEL", "REPLICAS", "main")).encode(), 60)
    site.redis.kill()
    yield
    site.redis = replica
    # The sentinel is asked, because a replica drops its clients at the moment of its promotion.
    wait_until(
        lambda: _ask(site.sentinel, "SENTINEL MASTER", "main")["port"] == replica.port, 60, "the failover"
    )
    _wait_for_caching(site)


@contextmanager
def backend_restarting(run):
    with run.excusing():
        run.site.opensearch.restart()
        run.site.wait_for_backend()
    yield


@contextmanager
def callers_disconnecting(run):
    """They go straight to the instances, and ask for what the other callers are waiting for too."""
    chance = random.Random(0)
    for _ in range(run.share):
        port, body = chance.choice(run.site.instances).port, run.callers.body(chance)
        headers = authorization(chance.choice(CALLERS)) | {"Content-Type": "application/json"}
        promised = len(body) + chance.choice([0, 0, 0, 100])
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("POST", "/pages/_search", body, headers | {"Content-Length": str(promised)})
            time.sleep(chance.uniform(0, 0.01))
    wait_until(lambda: run.site.total("requests_total", code="499"), 30, "a caller to count as gone")
    yield


@contextmanager
def worker_killed(run):
    instance = run.site.instances[0]
    victim = instance.workers()[0]
    with run.excusing():
        os.kill(victim, signal.SIGKILL)
        wait_until(lambda: victim not in instance.workers())
    yield
    wait_until(lambda: instance.metric("model_workers") == WORKERS, 120, "a new worker")


@contextmanager
def broken_model(run):
    manifest = run.site.model / "manifest.json"
    whole = manifest.read_text()
    manifest.write_text(whole[: len(whole) // 2])
    wait_until(lambda: run.site.total("reload_refused") == INSTANCES, 60, "the refusal")
    yield
    manifest.write_text(whole)
    wait_until(lambda: run.site.total("reload_refused") == 0, 120, "the mended model")


@contextmanager
def new_model(run):
    more = run.site.model.with_name("more.jsonl")
    more.write_text(json.dumps({"title": "Soak tests", "path": ["Computing", "Soak tests"]}))
    model = run.site.build_model(more)
    yield
    wait_until(lambda: run.site.total("model_workers", model=model) == INSTANCES * WORKERS, 120, "the model")


@contextmanager
def rolling_restart(run):
    for instance in run.site.instances:
        if exit_code := instance.stop():
            raise RuntimeError(f"an instance ended with {exit_code}:\n{instance.log[-2000:]}")
        instance.start()
    yield


@contextmanager
def overload(run):
    with run.callers.searching(128, "overload"):
        wait_until(lambda: run.site.total("searches_total", reason="overloaded"), 60, "shedding")
        yield


@contextmanager
def cold_start(run):
    """The instance is searched directly from the moment that its port is open, and gets an early SIGHUP."""
    instance = run.site.instances[-1]
    instance.stop()
    if run.site.compiles:
        instance.environment["NUMBA_CACHE_DIR"] = instance.folder / "compiled"
    instance.start(wait=False)
    wait_until(instance.is_listening, 120, "the port")
    instance.process.send_signal(signal.SIGHUP)
    direct = Callers(instance.port, run.documents)
    with direct.searching(1, "cold start"):
        instance.wait_ready()
    run.callers.sent.extend(direct.sent)
    if not any("reason=starting" in each.status for each in direct.sent):
        raise RuntimeError("no search was answered before the model was open")
    yield


@contextmanager
def worker_frozen(run):
    instance = run.site.instances[1]
    victim = instance.workers()[0]
    os.kill(victim, signal.SIGSTOP)
    wait_until(lambda: victim not in instance.workers(), 60, "the frozen worker's end")
    run.excuse(time.monotonic() - 1)
    yield
    wait_until(lambda: instance.metric("model_workers") == WORKERS, 120, "a new worker")


@contextmanager
def _windows_failing(run, how):
    site, flag = run.site, run.site.gate.folder / how
    before = site.total("searches_total", reason="backing-off")
    flag.touch()
    wait_until(lambda: site.total("searches_total", reason="backing-off") > before, 120, "the back-off")
    yield
    flag.unlink()
    sent = run.callers.sent
    wait_until(lambda: not any("backing-off" in each.status for each in sent[-300:]), 180, "the recovery")


def windows_hanging(run):
    return _windows_failing(run, "hang")


def windows_rate_limited(run):
    return _windows_failing(run, "limit")


@contextmanager
def backend_nginx_reloading(run):
    done = threading.Event()

    def keep_reloading():
        for _ in range(2000):
            run.site.gate.process.send_signal(signal.SIGHUP)
            if done.wait(0.3):
                return

    with ThreadPoolExecutor(1) as pool:
        pool.submit(keep_reloading)
        try:
            yield
        finally:
            done.set()


@contextmanager
def large_responses(run):
    """Forty callers at once ask one instance for them, three times each. Every third is compressed."""
    instance, headers = run.site.instances[0], authorization(CALLERS[0])
    expected = (run.site.gate.folder / "large.json").read_bytes()[:-1]

    def fetch(number):
        packed = {"Accept-Encoding": "gzip"} if number % 3 == 0 else {}
        status, _, body = instance.fetch("GET", _large_search(number), headers=headers | packed)
        body = gzip.decompress(body) if packed else body
        if status != 200 or not body.startswith(expected):
            raise RuntimeError(f"a large response came back with status {status} and {len(body)} bytes")

    with ThreadPoolExecutor(40) as pool:
        fetches = pool.map(fetch, range(120))
        yield
        list(fetches)


@contextmanager
def callers_stalling(run):
    """Forty ask one instance for a large response and never read it. Two hundred more never say a word."""
    instance = run.site.instances[0]
    with ExitStack() as stack:
        for number in range(240):
            connection = stack.enter_context(closing(http.client.HTTPConnection("127.0.0.1", instance.port)))
            connection.connect()
            if number < 40:
                connection.request("GET", _large_search(number), headers=authorization(CALLERS[0]))
        yield


def _large_search(number):
    return f"/large/_search?q=jaguar+{number}&size=100"


@contextmanager
def no_fault(_):
    yield


# Those that replace processes come first, so that the same workers live through the rest of the run.
FAULTS = (
    *(
        redis_absent_at_start,
        rolling_restart,
        cold_start,
        worker_killed,
        worker_frozen,
        broken_model,
        new_model,
    ),
    *(backend_restarting, backend_nginx_reloading, windows_hanging, windows_rate_limited),
    *(overload, large_responses, callers_stalling, callers_disconnecting),
    *(redis_killed, redis_frozen, redis_full, redis_flushed, redis_failing_over),
)
