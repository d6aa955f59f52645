"""What a live directory adds to a model that lacks a third of its categories.

    python benchmarks/live.py DIRECTORY.jsonl.gz SEARCHES.jsonl.gz [--model DIR]

The live directory is simulated: it returns the 50 best listings of the whole directory, by BM25.
"""

import argparse
import tempfile
import time
import zlib
from pathlib import Path

import tantivy

from dcproxy.building.loading import build_configured
from dcproxy.building.sources import read_sources
from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.contracts.answer import Hit, Search
from dcproxy.contracts.directory import Listing
from dcproxy.files.jsonlines import read_json_lines
from dcproxy.model.model import Model

LISTINGS_RETURNED = 50


def is_known(listing):
    return zlib.crc32(" > ".join(listing.path).encode()) % 3 != 0


def searcher_of(listings):
    schema = tantivy.SchemaBuilder().add_text_field("text").add_integer_field("at", stored=True).build()
    index = tantivy.Index(schema)
    writer = index.writer(num_threads=1)
    for at, listing in enumerate(listings):
        writer.add_document(tantivy.Document(text=f"{listing.title} {listing.description}", at=at))
    writer.commit()
    index.reload()
    searcher = index.searcher()

    def search(query):
        found = searcher.search(index.parse_query_lenient(query, ["text"])[0], LISTINGS_RETURNED).hits
        return [listings[searcher.doc(address)["at"][0]] for _, address in found]

    return search


def read_cases(file, ask):
    """Each search with its hits' true paths and the live directory's listings."""
    for _, search in read_json_lines(file):
        hits = [Hit(hit["id"], hit["title"], hit["snippet"], hit["url"]) for hit in search["hits"]]
        truth = [tuple(hit["path"]) for hit in search["hits"]]
        yield Search(search["query"], hits), truth, ask(search["query"])


def accuracy(pairs):
    """hF, the F1 over the categories on each path; and the share of exact paths."""
    shared = sum(true[:at] == found[:at] for true, found in pairs for at in range(1, len(true) + 1))
    lengths = sum(len(true) + len(found) for true, found in pairs)
    return 2 * shared / lengths, sum(true == found for true, found in pairs) / len(pairs)


def compare(engine, cases):
    pairs, seconds = {False: [], True: []}, {False: 0, True: 0}
    for search, truth, listings in cases:
        for live in pairs:
            start = time.thread_time()
            answer = engine.classify(search, False, listings if live else ())
            seconds[live] += time.thread_time() - start
            pairs[live] += zip(truth, (hit.path for hit in answer.hits), strict=True)
    for live, found in pairs.items():
        f1, exact = accuracy(found)
        name = f"{engine.method.preset}, {'live' if live else 'alone'}"
        print(f"{name:<16} hF {f1:.3f}  exact {exact:.3f}  time x{seconds[live] / seconds[False]:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("directory", type=Path)
    parser.add_argument("searches", type=Path)
    parser.add_argument("--model", type=Path, help="keep the reduced model here, and use it again")
    arguments = parser.parse_args()
    config, registry = Config(), Registry()
    records = read_sources([arguments.directory], registry, config.build)
    listings = [record for record in records if isinstance(record, Listing)]
    cases = list(read_cases(arguments.searches, searcher_of(listings)))
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.model or Path(scratch, "model")
        if not folder.exists():
            build_configured(filter(is_known, listings), folder, config, registry, lambda message: None)
        for preset in ("default", "paper"):
            compare(Engine(Model(folder), MethodSettings(preset=preset), registry), cases)


if __name__ == "__main__":
    main()
