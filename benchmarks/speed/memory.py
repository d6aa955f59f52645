"""What one more worker costs in memory."""

import re
from pathlib import Path

import msgspec

from benchmarks.speed.load import CLASSIFIED, Load
from benchmarks.speed.peers import replaying
from benchmarks.speed.report import Row
from benchmarks.speed.searches import proxy_to, solr_search
from benchmarks.speed.workspace import GENERATED, progress

MOST_MB = 200
SEARCHES = 10_000
"""Enough to fill both workers' tables of words and caches of windows."""


def measure(workspace):
    """The most that either of two workers ever has to itself."""
    searches, model = workspace.searches("large"), workspace.model("large")
    responses = {
        (number, rows): _response(search.hits[:rows])
        for number, search in enumerate(searches)
        for rows in (10, 100)
    }
    requests = [solr_search(number % len(searches), fq=f"-id:x{number}") for number in range(2 * SEARCHES)]
    kept = {"windows": {"lifetime_seconds": 3600}}
    with replaying(responses) as backend, proxy_to(backend, model, 2, kept) as proxy:
        load, peaks = Load(proxy, requests, **CLASSIFIED), []
        while load.sent < SEARCHES:
            load.run(2)
            peaks.append(max(private_megabytes(pid, model) for pid in proxy.workers()))
    progress(f"private MB, every 2 s: {' '.join(f'{peak:.0f}' for peak in peaks)}")
    measure = f"Private memory per added worker, {GENERATED['large']:,} categories, against the limit"
    yield Row(measure, max(peaks), MOST_MB, "MB", most=1)


def private_megabytes(pid, model):
    """The pages that no other process maps. The model's are in memory once, whoever has read them so far."""
    mappings = re.split(r"(?m)^(?=[0-9a-f]+-)", Path(f"/proc/{pid}/smaps").read_text())
    others = "".join(mapping for mapping in mappings if f"{model.resolve()}/" not in mapping)
    return sum(map(int, re.findall(r"Private_(?:Clean|Dirty): +(\d+) kB", others))) * 1024 / 1e6


def _response(hits):
    documents = [{"id": hit.id, "title": hit.title, "description": hit.snippet} for hit in hits]
    return msgspec.json.encode({"response": {"numFound": 100, "docs": documents}}).decode()
