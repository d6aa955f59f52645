"""`python -m benchmarks.caches DATA`: what each cache saves, in the process and through a real Redis.

DATA is a folder with `directory`, `documents` and `searches`, each as `.jsonl.gz`. The set-ups of one row
take turns search by search, so that they meet the same machine. Their answers must be equal.
"""

import asyncio
import json
import signal
import subprocess
import sys
from contextlib import AsyncExitStack, ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from urllib.parse import urlencode

import click
from threadpoolctl import threadpool_limits

from dcproxy.cache.caches import Caches
from dcproxy.classify.engine import Engine
from dcproxy.config.cache import CacheSettings
from dcproxy.config.load import load_config
from dcproxy.config.registry import Registry
from dcproxy.files.jsonlines import read_json_lines
from dcproxy.model.model import Model
from dcproxy.wire.searches import read_search
from tests.servers import Redis, Solr
from tests.servers.dcproxy import Dcproxy

ROUNDS = 3
OFF = {tier: {"enabled": False} for tier in ("windows", "live", "models", "rows")}
KEPT = {"enabled": True, "lifetime_seconds": 3600}
PLACES = {
    "Hit in the process": KEPT | {"redis": False, "memory_mb": 500},
    "Hit in Redis": KEPT | {"redis": True, "memory_mb": 0},
    "Miss in the process": KEPT | {"redis": False, "lifetime_seconds": 0.001},
    "Miss in Redis": KEPT | {"redis": True, "memory_mb": 0, "lifetime_seconds": 0.001},
}
METHODS = [
    ("models", "default method", {}, 3),
    ("models", "paper preset", {"preset": "paper"}, None),
    ("models", "paper preset with `svm`", {"preset": "paper", "classifier": "svm"}, 8),
    ("rows", "default method", {}, 3),
    ("rows", "paper preset", {"preset": "paper"}, None),
]
"""The tier, the method's name and settings, and the most searches to use where they are slow or idle."""


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", type=click.Path(exists=True, path_type=Path), help="[default: built from DATA]")
@click.option(
    "--searches", "count", type=click.IntRange(1), default=50, help="How many to use.  [default: 50]"
)
@click.option("--only", type=click.Choice(["engine", "proxy"]), help="Skip the other rows.")
def main(data, model, count, only):
    """Print the median milliseconds of a search with each tier alone, beside those with none."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped.
    searches = [read_search(value) for value in values(data, "searches")[:count]]
    with TemporaryDirectory() as scratch, Redis() as redis, threadpool_limits(1):
        model = model or build(data, Path(scratch))
        print("| Cache | Off |", *(f"{place} |" for place in PLACES), "kB a value |")
        print("| --- |" + " ---: |" * (len(PLACES) + 2))
        if only != "engine":
            compare_proxies(data, model, redis, [search.query for search in searches])
        if only != "proxy":
            for tier, name, method, most in METHODS:
                times = asyncio.run(time_engine(Model(model), method, tier, redis, searches[:most]))
                report(f"`{tier}`, {name}", times, redis)


def build(data, folder):
    (folder / "config.yaml").write_text("method: {classifier: svm}")  # Trained beside the default.
    flags = ["--out", folder / "model", "--config", folder / "config.yaml"]
    command = [sys.executable, "-m", "dcproxy", "build", data / "directory.jsonl.gz", *flags]
    subprocess.run(command, check=True, stdout=sys.stderr)
    return folder / "model"


def values(data, name):
    return [value for _, value in read_json_lines(data / f"{name}.jsonl.gz")]


def setups(tier, redis):
    """The `cache` section of each column. With a long timeout, a busy machine loses no hits."""
    shared = {"redis": {"url": redis.url, "timeout_ms": 2000}}
    return [OFF, *(OFF | shared | {tier: settings} for settings in PLACES.values())]


def take_turns(runners, items):
    """Each runner's median seconds. The first round fills the caches, and is not timed."""
    times, generator = [[] for _ in runners], Random(0)
    for _ in range(1 + ROUNDS):
        for item in items:
            answers = []
            for number in generator.sample(range(len(runners)), len(runners)):
                start = perf_counter()
                answers.append(runners[number](item))
                times[number].append(perf_counter() - start)
            if any(answer != answers[0] for answer in answers):
                raise click.ClickException("a cached answer differs from a fresh one")
    return [median(each[len(items) :]) for each in times]


async def time_engine(model, method, tier, redis, searches):
    """Classification alone, in a thread beside the event loop, as in the proxy."""
    settings = load_config(None, Registry(), {"method": method}).method
    async with AsyncExitStack() as stack:
        runners = []
        for number, cache in enumerate(setups(tier, redis)):
            caches = await stack.enter_async_context(
                Caches(CacheSettings.model_validate(apart(cache, number)))
            )
            store = caches if number else None
            runners.append(Engine(model, settings, Registry(), store).classify)
        return await asyncio.to_thread(take_turns, runners, searches)


def apart(cache, number):
    return cache | {"redis": cache.get("redis", {}) | {"prefix": f"column{number}"}}


def compare_proxies(data, model, redis, queries):
    """Whole searches for ten hits, through one proxy for each column, to Solr."""
    with Solr() as solr:
        text = [{"name": name, "type": "text_en"} for name in ("title", "description")]
        solr.load("documents", map(solr_document, values(data, "documents")), text)
        solr.load("directory", map(solr_document, values(data, "directory")), text)
        search = {"name": "solr", "fields": {"title": "title", "snippet": "description"}}
        base = {"model": str(model.absolute()), "search": search, "upstream": {"url": solr.url}}
        base["proxy"] = {"budget_ms": 20_000}
        live = {
            "name": "json-search",
            "search_url": f"{solr.url}/solr/directory/select?rows=100&df=description&q={{query}}",
            "listings": "response.docs",
            "path": "path_s",
            "requests_per_second": 10_000,
            "wait_ms": 10_000,
        }
        for tier, settings in (("windows", base), ("live", base | {"live": live})):
            with ExitStack() as stack:
                caches = [apart(cache, number) for number, cache in enumerate(setups(tier, redis))]
                proxies = [stack.enter_context(Dcproxy(settings | {"cache": cache})) for cache in caches]
                clients = [stack.enter_context(closing(HTTPConnection("127.0.0.1", p.port))) for p in proxies]
                report(f"`{tier}`, whole search", take_turns(list(map(searcher, clients)), queries), redis)


def solr_document(listing):
    texts = {name: listing.get(name) or "" for name in ("title", "description")}
    return texts | {"path_s": " > ".join(listing["path"])}


def searcher(client):
    def search(query):
        parameters = {"q": query, "defType": "edismax", "qf": "title description", "rows": 10}
        client.request("GET", f"/solr/documents/select?{urlencode(parameters)}")
        reply = client.getresponse()
        body = reply.read()
        if (status := reply.headers["X-Dcproxy-Status"]) != "classified":
            raise click.ClickException(f"{query!r} was {status}")
        return json.loads(body)["dcproxy"]

    return search


def report(name, times, redis):
    with redis.client() as client:
        sizes = [client.strlen(key) for key in client.keys("column2:*:*:*")]
        client.flushall()
    if not sizes:
        print(f"| {name} | not used |" + " |" * (len(PLACES) + 1), flush=True)
        return
    cells = [f"{times[0] * 1000:.2f}", *(f"{each * 1000:.2f} ({each / times[0]:.2f}×)" for each in times[1:])]
    print(f"| {name} | {' | '.join(cells)} | {sum(sizes) / len(sizes) / 1000:.0f} |", flush=True)


if __name__ == "__main__":
    main()
