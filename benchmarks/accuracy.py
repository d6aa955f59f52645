"""The default method beside a linear SVM, and against its targets, with one configuration for all data.

    python benchmarks/accuracy.py DATA [--table FOLDER] [--no-svm] [--only labels examples ...]

DATA holds web-directory/ and products/, each with directory.jsonl.gz and searches.jsonl.gz; ambient/ with
searches.jsonl.gz; collections/NAME/ and sentences/ with documents.jsonl.gz; and taxonomies/.
FOLDER is the multilingual table that benchmarks/distil.py writes. `encoders` needs the extra `onnx`.
The SVM takes most of the time. The exit code is 1 if a target is missed.
"""

import argparse
import gzip
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import encoders

from dcproxy.building.sources import read_sources
from dcproxy.classify.engine import Engine
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.contracts.answer import Hit, Search
from dcproxy.contracts.directory import Category, Listing, Record
from dcproxy.evaluation import measures
from dcproxy.evaluation.engines import build_engines
from dcproxy.evaluation.labelled import LabelledSearch, read_labelled
from dcproxy.evaluation.markdown import number, table
from dcproxy.evaluation.report import evaluate_engines

COLLECTIONS = {
    "requests": 0.945,
    "questions": 0.91,
    "books-en": 0.52,
    "books-de": 0.545,
    "abstracts-zh": 0.67,
}
HITS, MOST_LISTINGS = 2000, 15_000
EXAMPLES = (0, 30, 140, 300, 1000, 3000)
FLOORS = {("requests", 140): 0.62, ("requests", 300): 0.67, ("requests", 1000): 0.78, ("products", 0): 0.47}
MOST_DRIFT = 0.02
# A taxonomy, a query, and a leaf that shares only the query's word with the offers that match it.
TRAPS = [
    ("google-taxonomy-with-ids.en-US.txt", "leather", "Traditional Leather Pants"),
    ("shopify-categories.txt", "girls", "Girls' Underwear"),
]
REGISTRY = Registry()
CONFIG = Config.model_validate({"method": {"topics": "directory"}})


@dataclass(frozen=True)
class Row:
    data: str
    measure: str
    figure: float
    least: float = 0
    most: float = 1
    svm: float | None = None
    calibration_error: float | None = None

    def cells(self) -> list[str]:
        target = f"{self.least:.3f} to {self.most:.3f}" if self.most < 1 else f"≥ {self.least:.3f}"
        judged = [target, "yes" if self.met else "NO"] if self.least or self.most < 1 else ["-", "-"]
        return [
            self.data,
            self.measure,
            *map(number, (self.figure, self.svm, self.calibration_error)),
            *judged,
        ]

    @property
    def met(self) -> bool:
        return self.least <= self.figure <= self.most


class Benchmark:
    """Each public method gives the rows of one table."""

    def __init__(self, data: Path, scratch: Path, with_svm: bool, multilingual: str | None = None) -> None:
        self._data, self._scratch, self._with_svm = data, scratch, with_svm
        self._multilingual = multilingual

    def labels(self) -> Iterator[Row]:
        """With all the listings."""
        for name, least in COLLECTIONS.items():
            yield self._row(name, "exact", *self._split(name), least)
        yield self._row("products", "level_F", *self._split("products"), 0.89)
        figures = self._figures(*self._split("web-directory"))  # Too many categories for the SVM.
        for measure, least in ("hF", 0.57), ("exact", 0.34):
            yield Row(
                "web-directory",
                measure,
                figures[measure],
                least,
                calibration_error=figures["calibration_error"],
            )

    def examples(self) -> Iterator[Row]:
        """With all the names and the first few listings. Each figure must reach the one before it."""
        for name, measure in ("requests", "exact"), ("products", "level_F"):
            (listings, searches), before = self._split(name), 0.0
            names = [Category(path) for path in dict.fromkeys(each.path for each in listings)]
            for count in EXAMPLES:
                least = max(before, FLOORS.get((name, count), 0))
                row = self._row(
                    f"{name}, {count} examples", measure, names + listings[:count], searches, least
                )
                before = row.figure
                yield row

    def traps(self) -> Iterator[Row]:
        """With a taxonomy's names alone: the share of a query's offers under a leaf where none belongs."""
        offers = self._listings("products/directory")
        for file, query, leaf in TRAPS:
            found = [each for each in offers if re.search(rf"\b{query}", each.title, re.IGNORECASE)]
            engine = self._engine(self._source(self._data / "taxonomies" / file))
            placed = engine.place(Search(query, _lists(found)[0].search.hits))
            yield Row(
                f"{query}, under {leaf}",
                "share",
                sum(leaf in hit.path for hit in placed) / len(placed),
                most=0.05,
            )

    def starter(self) -> Iterator[Row]:
        """The starter directory on `ambient`, alone and beside an unrelated branch."""
        starter, searches = self._source("starter"), read_labelled(self._data / "ambient/searches.jsonl.gz")
        alone = self._figures(starter, searches)["ARI"]
        yield Row("the starter", "ARI", alone, 0.62)
        books = self._listings("collections/books-de/documents")[:3000]
        concepts = self._source(self._data / "taxonomies/ykl-skos.ttl.gz")
        names = [Category(each.path) for each in concepts if isinstance(each, Category)][:3000]
        for name, branch in ("German books", books), ("library classes' names", names):
            figure = self._figures([*starter, *branch], searches)["ARI"]
            yield Row(f"with 3,000 {name}", "ARI", figure, alone - MOST_DRIFT, alone + MOST_DRIFT)

    def languages(self) -> Iterator[Row]:
        """700 sentences in one language as listings, and the other 304 as hits."""
        documents = sorted(self._lines("sentences/documents"), key=lambda each: each["id"][::-1])
        for language in sorted({each["language"] for each in documents}):
            own = [_listing(each) for each in documents if each["language"] == language]
            yield self._row(f"sentences, {language}", "exact", own[:700], _lists(own[700:]))

    def transfer(self) -> Iterator[Row]:
        """With --table: English listings, and hits in each language."""
        if self._multilingual:
            trial = encoders.Trial(self._multilingual, self._scratch)
            shares = encoders.shares_by_language(trial, self._data)
            yield from (Row(f"sentences, {language}", "exact", share) for language, share in shares.items())
            del shares["en"]
            yield Row("mean without English", "exact", mean(shares.values()), 0.55)

    def _split(self, name: str) -> tuple[list[Listing], list[LabelledSearch]]:
        if name not in COLLECTIONS:
            return self._listings(f"{name}/directory"), read_labelled(self._data / name / "searches.jsonl.gz")
        documents = self._listings(f"collections/{name}/documents")
        return documents[HITS : HITS + MOST_LISTINGS], _lists(documents[:HITS])

    def _row(
        self,
        name: str,
        measure: str,
        records: Sequence[Record],
        searches: list[LabelledSearch],
        least: float = 0,
    ) -> Row:
        figures = self._figures(records, searches)
        svm = _svm_figures(records, searches)[measure] if self._with_svm else None
        print(f"{name}: {figures[measure]:.3f}, SVM {number(svm)}", file=sys.stderr)
        return Row(
            name,
            measure,
            figures[measure],
            least,
            svm=svm,
            calibration_error=figures.get("calibration_error"),
        )

    def _figures(self, records: Iterable[Record], searches: list[LabelledSearch]) -> dict[str, float]:
        return evaluate_engines({"default": self._engine(records)}, searches).configurations[0].figures

    def _engine(self, records: Iterable[Record]) -> Engine:
        return build_engines({"default": CONFIG}, records, self._scratch, REGISTRY)["default"]

    def _source(self, location: str | Path) -> list[Record]:
        return list(read_sources([location], REGISTRY, CONFIG.build))

    def _listings(self, name: str) -> list[Listing]:
        return list(map(_listing, self._lines(name)))

    def _lines(self, name: str) -> list[dict]:
        with gzip.open(self._data / f"{name}.jsonl.gz") as lines:
            return list(map(json.loads, lines))


def _listing(document: dict) -> Listing:
    return Listing(
        tuple(document["path"]), document["title"], document["description"], document.get("url", "")
    )


def _lists(listings: Sequence[Listing]) -> list[LabelledSearch]:
    """Lists of 100 hits, without a query."""
    searches = []
    for start in range(0, len(listings), 100):
        part = {str(place): each for place, each in enumerate(listings[start : start + 100])}
        hits = [Hit(name, each.title, each.description) for name, each in part.items()]
        searches.append(
            LabelledSearch(Search("", hits), {name: each.path for name, each in part.items()}, {})
        )
    return searches


def _svm_figures(records: Sequence[Record], searches: list[LabelledSearch]) -> dict[str, float]:
    """scikit-learn's, on TF-IDF of words and character 5-grams; in Chinese, of characters and pairs.

    A bare category's name is one example.
    """
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.svm import LinearSVC

    texts = [
        f"{each.title} {each.description}" if isinstance(each, Listing) else each.path[-1] for each in records
    ]
    paths = {path: place for place, path in enumerate(dict.fromkeys(each.path for each in records))}
    chinese = len(re.findall("[\u4e00-\u9fff]", sample := "".join(texts[:100]))) > len(sample) / 4
    kinds = [("char", (1, 2))] if chinese else [("word", (1, 1)), ("char_wb", (5, 5))]
    terms = [
        TfidfVectorizer(analyzer=kind, ngram_range=lengths, sublinear_tf=True) for kind, lengths in kinds
    ]
    svm = make_pipeline(make_union(*terms), LinearSVC(tol=0.1, random_state=0))
    svm.fit(texts, [paths[each.path] for each in records])
    hits = [(hit, each.paths[hit.id]) for each in searches for hit in each.search.hits]
    by_place, truth = list(paths), [path for _, path in hits]
    guesses = [by_place[place] for place in svm.predict([f"{hit.title} {hit.snippet}" for hit, _ in hits])]
    exact = sum(guess == path for guess, path in zip(guesses, truth, strict=True)) / len(truth)
    return {"exact": exact, "level_F": measures.level_f(truth, guesses)}


def main() -> int:
    tables = [name for name in vars(Benchmark) if not name.startswith("_")] + ["encoders"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--table", help="a multilingual table in Model2Vec's format")
    parser.add_argument("--no-svm", action="store_true", help="leave the SVM out")
    parser.add_argument("--only", nargs="+", choices=tables, default=tables, help="the tables to print")
    arguments, missed = parser.parse_args(), False
    header = ["data", "measure", "dcproxy", "SVM", "calibration error", "target", "met"]
    with TemporaryDirectory() as scratch:
        benchmark = Benchmark(arguments.data, Path(scratch), not arguments.no_svm, arguments.table)
        for method in (getattr(benchmark, name) for name in arguments.only if name != "encoders"):
            rows = list(method())
            missed |= not all(row.met for row in rows)
            print(
                method.__doc__,
                table(header, [row.cells() for row in rows], 2),
                sep="\n\n",
                end="\n\n",
                flush=True,
            )
    if "encoders" in arguments.only:
        names = ["terms", "static", "onnx", *filter(None, [arguments.table])]
        print("What each encoder gains and costs.", encoders.compare(arguments.data, names), sep="\n\n")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
