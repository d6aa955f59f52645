"""What each encoder gains and costs, with the default method.

    python benchmarks/encoders.py DATA terms static onnx FOLDER

An encoder is named as for `--encoder`; benchmarks/distil.py writes a multilingual table's FOLDER. DATA holds
ambient/, products/, collections/requests/ and sentences/.
"""

import argparse
import gzip
import json
import time
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from dcproxy.building.loading import build_configured
from dcproxy.building.sources import read_sources
from dcproxy.classify.engine import Engine
from dcproxy.config.load import load_config
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import Hit, Search
from dcproxy.contracts.directory import Category, Listing, Record
from dcproxy.evaluation.labelled import read_labelled
from dcproxy.evaluation.markdown import table
from dcproxy.evaluation.report import evaluate_engines
from dcproxy.model.model import Model

WINDOW = 100
TESTED_REQUESTS = 2000
Figures = Iterator[tuple[str, str]]


class Trial:
    """Builds models with one encoder."""

    def __init__(self, encoder: str, scratch: Path) -> None:
        self.registry = Registry()
        self.config = load_config(None, self.registry, {"build.encoder.name": encoder})
        self._folders = (scratch / str(number) for number in count())

    def engine(self, records: Iterable[Record], starter: bool = False) -> Engine:
        folder = next(self._folders)
        build_configured(records, folder, self.config, self.registry)
        return Engine(Model(folder, self.registry, starter), self.config.method, self.registry)

    def read(self, source: str | Path) -> Iterable[Record]:
        return read_sources([str(source)], self.registry, self.config.build)


def documents(folder: Path, name: str = "documents") -> list[dict]:
    with gzip.open(folder / f"{name}.jsonl.gz") as lines:
        return list(map(json.loads, lines))


def listings(documents: Iterable[dict]) -> list[Listing]:
    return [Listing(tuple(each["path"]), each["title"], each["description"]) for each in documents]


def exact(engine: Engine, documents: list[dict]) -> float:
    """The share that gets its own category, in lists with no query. A hit without a category is wrong."""
    hits = [Hit(str(number), each["title"], each["description"]) for number, each in enumerate(documents)]
    searches = (Search("", hits[start : start + WINDOW]) for start in range(0, len(hits), WINDOW))
    placed = (hit for search in searches for hit in engine.classify(search).hits)
    return mean(list(hit.path) == each["path"] for hit, each in zip(placed, documents, strict=True))


def evaluated(engine: Engine, folder: Path, figure: str) -> str:
    report = evaluate_engines({"default": engine}, read_labelled(folder / "searches.jsonl.gz"))
    return f"{report.configurations[0].figures[figure]:.2f}"


def ambient(trial: Trial, data: Path) -> Figures:
    engine = trial.engine(trial.read("starter"), starter=True)
    times = []
    for search in documents(data / "ambient", "searches")[:10]:
        hits = [Hit(hit["id"], hit["title"], hit["snippet"], hit["url"]) for hit in search["hits"]]
        start = time.process_time()
        engine.classify(Search(search["query"], hits))
        times.append(time.process_time() - start)
    yield "CPU time for 100 new web hits, ms", f"{1000 * sorted(times)[len(times) // 2]:.0f}"
    yield "Size of the starter model, MB", f"{sum(engine.model.manifest.arrays.values()) / 1e6:.0f}"
    yield "ambient, the starter: ARI", evaluated(engine, data / "ambient", "ARI")


def products(trial: Trial, data: Path) -> Figures:
    records = list(trial.read(data / "products" / "directory.jsonl.gz"))
    names = [Category(each.path) for each in records if isinstance(each, Listing)]
    yield "products, names alone: level_F", evaluated(trial.engine(names), data / "products", "level_F")


def requests(trial: Trial, data: Path) -> Figures:
    every = documents(data / "collections" / "requests")
    names = [Category(path) for path in dict.fromkeys(tuple(each["path"]) for each in every)]
    for size in (0, 300, 3000):
        engine = trial.engine([*names, *listings(every[TESTED_REQUESTS:][:size])])
        yield (
            f"requests, names and {size:,} examples: exact",
            f"{exact(engine, every[:TESTED_REQUESTS]):.2f}",
        )


def shares_by_language(trial: Trial, data: Path) -> dict[str, float]:
    """A third of the sentences is tested in every language. The English of the others is the directory."""
    tested: dict[str, list[dict]] = {}
    trained = []
    for each in documents(data / "sentences"):
        if int(each["id"].partition(":")[0]) % 3 == 0:
            tested.setdefault(each["language"], []).append(each)
        elif each["language"] == "en":
            trained.append(each)
    engine = trial.engine(listings(trained))
    return {language: exact(engine, tested[language]) for language in sorted(tested)}


def sentences(trial: Trial, data: Path) -> Figures:
    shares = shares_by_language(trial, data)
    yield "sentences, English: exact", f"{shares.pop('en'):.2f}"
    yield "sentences, mean of the other languages: exact", f"{mean(shares.values()):.2f}"


PARTS = {part.__name__: part for part in (ambient, products, requests, sentences)}


def compare(data: Path, encoders: list[str], parts: Iterable[str] = PARTS) -> str:
    """A table with a column for each encoder."""
    rows: dict[str, list[str]] = {}
    for encoder in encoders:
        with TemporaryDirectory() as scratch:
            trial = Trial(encoder, Path(scratch))
            for part in parts:
                for label, figure in PARTS[part](trial, data):
                    rows.setdefault(label, [label]).append(figure)
    return table(["", *(Path(encoder).name for encoder in encoders)], list(rows.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("encoders", nargs="+")
    parser.add_argument("--only", action="append", choices=PARTS, help="Run this part. May be repeated.")
    given = parser.parse_args()
    print(compare(given.data, given.encoders, given.only or PARTS))


if __name__ == "__main__":
    main()
