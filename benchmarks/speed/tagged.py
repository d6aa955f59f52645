"""What a search with stored tags costs the backend and the proxy."""

import json
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import NamedTemporaryFile
from urllib.parse import quote_plus

import msgspec

from benchmarks.speed.jvm import cpu_seconds, warm_up
from benchmarks.speed.load import CLASSIFIED, PASSED, Load, target
from benchmarks.speed.peers import replaying
from benchmarks.speed.report import Row
from benchmarks.speed.rounds import take_turns
from benchmarks.speed.searches import FIELDS, UNCACHED, opensearch_search, solr_search
from benchmarks.speed.workspace import open_engine, progress
from dcproxy.config.choice import Choice
from dcproxy.config.registry import Registry
from dcproxy.contracts.search import Request
from dcproxy.files.jsonlines import read_json_lines
from dcproxy.proxy.tag_tree import TagTree
from tests.servers import Dcproxy, Meilisearch, OpenSearch, Solr

FIELD = "_dcproxy_topics"
ROUNDS = 7
QUERIES = 200
_TEXT = [{"name": name, "type": "text_general", "multiValued": False} for name in ("title", "description")]


@dataclass
class Catalogue:
    """Documents with a model of their own, and queries of at least 100 matches."""

    name: str
    model: Path
    documents: list[dict]
    queries: list[str]

    def put_on(self, server, kind):
        """Load and tag the documents. Gives the callers' searches, and what the proxy makes of them."""
        if kind == "meilisearch":
            settings = {
                "searchableAttributes": ["title", "description"],
                "faceting": {"maxValuesPerFacet": 20_000},
            }
            server.load(self.name, self.documents, settings)
        else:
            server.load(self.name, self.documents, *([_TEXT] if kind == "solr" else []))
        with NamedTemporaryFile("w", suffix=".yaml") as file:
            json.dump(self.settings(server, kind), file)
            file.flush()
            subprocess.run(
                [sys.executable, "-m", "dcproxy", "tag", "--config", file.name], check=True, stdout=sys.stderr
            )
        return self.searches(kind)

    def searches(self, kind):
        search = {"solr": solr_search, "opensearch": opensearch_search, "meilisearch": _meilisearch_search}[
            kind
        ]
        plain = [
            msgspec.structs.replace(each, path=each.path.replace("documents", self.name))
            for each in map(search, self.queries)
        ]
        source = Registry().searches.create(Choice(name=kind))
        facet = TagTree(open_engine(self.model), FIELD).facet(None, narrows_facets=False, with_pins=False)
        return plain, [source.read(each)[0].with_tags(each, facet) for each in plain]

    def settings(self, server, kind):
        return {
            "model": str(self.model.absolute()),
            "upstream": {"url": server.url},
            "search": {"name": kind, "index": self.name, "fields": FIELDS},
            "tags": {"field": FIELD, "batch_size": 10_000, "accept": ["deletions"]},
        }


def catalogues(workspace):
    """A shop, whose queries are its titles' common words, and a web directory with 13,496 categories."""
    lines = read_json_lines(workspace.data / "products/directory.jsonl.gz")
    offers = [
        {"id": str(number), **{key: value.get(key, "") for key in FIELDS.values()}}
        for number, (_, value) in enumerate(lines)
    ]
    words = Counter(word for each in offers for word in set(re.findall("[a-z]{4,}", each["title"].lower())))
    common = sorted(word for word, count in words.items() if count >= 100)[:QUERIES]
    pages = [each | {"id": str(number)} for number, each in enumerate(workspace.documents)]
    return [
        Catalogue("shop", workspace.model("products"), offers, common),
        Catalogue("web", workspace.model("web-directory"), pages, workspace.queries[:QUERIES]),
    ]


def measure_backends(workspace):
    for kind, start in (("opensearch", OpenSearch), ("solr", Solr), ("meilisearch", Meilisearch)):
        with start() as server:
            for catalogue in catalogues(workspace):
                yield backend_row(server, kind, catalogue.name, *catalogue.put_on(server, kind))


def backend_row(server, kind, name, plain, tagged):
    loads = {
        "plain": Load(server, plain, text='"title"', connections=2),
        "tagged": Load(server, tagged, text='"zz', connections=2),
    }
    warm_up(server, partial(Load(server, plain + tagged, connections=2).run, 4))
    costs = _medians({way: partial(_backend_cost, load) for way, load in loads.items()})
    measure = f"{type(server).__name__}'s CPU time per search of `{name}`, with the facet against without"
    return Row(measure, costs["tagged"], costs["plain"], "ms", most=1.5)


def measure_worker(workspace):
    with Solr() as solr:
        for catalogue in catalogues(workspace):
            yield from worker_rows(solr, catalogue, *catalogue.put_on(solr, "solr"))


def worker_rows(solr, catalogue, plain, tagged):
    """Against Solr's recorded responses. A worker without a cache takes every search for a new one."""
    responses = {}
    for query, *searches in zip(catalogue.queries, plain, tagged, strict=True):
        for rows, search in zip(("010", "10"), searches, strict=True):
            responses[quote_plus(query), rows] = solr.fetch("GET", target(search))[2].decode()
    others = [solr_search(query, "other", rows="010") for query in catalogue.queries]
    with replaying(responses) as backend:
        settings = catalogue.settings(backend, "solr")
        with Dcproxy(settings) as proxy, Dcproxy(settings | {"cache": UNCACHED}) as forgetful:
            loads = {
                "passed": Load(proxy, others, **PASSED, connections=16),
                "repeated": Load(proxy, plain, **CLASSIFIED, connections=16),
                "new": Load(forgetful, plain, **CLASSIFIED, connections=16),
            }
            for load in loads.values():
                load.run(1)
            costs = _medians({name: partial(load.cpu_ms, 1) for name, load in loads.items()})
    for name in ("repeated", "new"):
        measure = f"Tagged searches of `{catalogue.name}`, {name}, against pass-through"
        yield Row(measure, 1000 / costs[name], 1000 / costs["passed"], "/CPU s", least=0.6)


def _meilisearch_search(query):
    body = msgspec.json.encode({"q": query, "limit": 10})
    return Request("POST", "/indexes/documents/search", "", body, {"Content-Type": "application/json"})


def _medians(contestants):
    samples = take_turns(contestants, ROUNDS)
    for name, values in samples.items():
        progress(f"{name}, by round: {' '.join(f'{value:.3g}' for value in values)}")
    return {name: median(values) for name, values in samples.items()}


def _backend_cost(load):
    run, _, seconds = cpu_seconds(load.server, partial(load.run, 1))
    return [seconds * 1000 / run.responses]
