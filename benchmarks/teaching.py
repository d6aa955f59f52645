"""What Teach's choice of documents is worth, beside as many random ones.

    python -m benchmarks.teaching DATA [--seeds N]

The model starts from the names of DATA/products' categories. The true labels stand in for the editor, who
retrains after every 50 answers. Each seed draws another sample of 5,000 offers to choose from. The way of
choosing was tuned on half of `searches`, and never on `more-searches`.
The exit code is 1 if 300 answers stay under level_F 0.62, or do not beat 300 random ones.
"""

import argparse
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from dcproxy.building.sources import read_sources
from dcproxy.classify.engine import Engine
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.contracts.answer import Hit
from dcproxy.contracts.directory import Category, Listing, Record
from dcproxy.curate.choosing import SUGGESTIONS, Chooser
from dcproxy.evaluation.engines import build_engines
from dcproxy.evaluation.labelled import read_labelled
from dcproxy.evaluation.markdown import number, table
from dcproxy.evaluation.report import evaluate_engines

SAMPLE, ROUND, REPORTED, LEAST = 5000, 50, (0, 100, 300), 0.62
REGISTRY, CONFIG = Registry(), Config()


def train(records: list[Record], scratch: Path) -> Engine:
    return build_engines({"default": CONFIG}, records, scratch, REGISTRY)["default"]


def teach(names: list[Record], sample: list[Listing], scratch: Path) -> Iterator[tuple[Engine, list[bool]]]:
    """The engine before each round and after the last, and whether each answer so far was suggested."""
    characters = CONFIG.proxy.limits.hit_characters
    hits = [Hit("", each.title[:characters], each.description[:characters]) for each in sample]
    chosen, suggested = [], []
    while True:
        examples = [Listing(sample[each].path, hits[each].title, hits[each].snippet) for each in chosen]
        yield (engine := train(names + examples, scratch)), suggested
        if len(chosen) == REPORTED[-1]:
            return
        chooser = Chooser(engine, hits)
        for _ in range(ROUND):
            chosen.append(place := chooser.choose(chosen))
            guesses = chooser.guesses[place][:SUGGESTIONS].tolist()
            suggested.append(sample[place].path in map(engine.model.tree.path, guesses))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    folder = arguments.data / "products"
    records = read_sources([folder / "directory.jsonl.gz"], REGISTRY, CONFIG.build)
    listings = [each for each in records if isinstance(each, Listing)]
    names = [Category(path) for path in dict.fromkeys(each.path for each in listings)]
    tests = {name: read_labelled(folder / f"{name}.jsonl.gz") for name in ("searches", "more-searches")}
    figures: dict[tuple[str, int, str], list[float]] = {}
    suggestions = []

    def measure(engine: Engine, answers: int, way: str) -> None:
        for name, searches in tests.items():
            report = evaluate_engines({"default": engine}, searches).configurations[0]
            figures.setdefault((name, answers, way), []).append(report.figures["level_F"])

    with TemporaryDirectory() as scratch:
        for seed in range(arguments.seeds):
            sample = random.Random(seed).sample(listings, SAMPLE)
            for engine, suggested in teach(names, sample, Path(scratch, "taught")):
                if (answers := len(suggested)) in REPORTED:
                    measure(engine, answers, "Teach")
                    measure(train(names + sample[:answers], Path(scratch, "random")), answers, "random")
            suggestions += suggested

    def cell(values: list[float]) -> str:
        return f"{number(fmean(values))} ({number(min(values))} to {number(max(values))})"

    rows = [
        [name, str(answers), *(cell(figures[name, answers, way]) for way in ("Teach", "random"))]
        for name in tests
        for answers in REPORTED
    ]
    print(table(["hits", "answers", "level_F, Teach", "level_F, random"], rows, 1))
    print(f"\nThe true category was among the suggestions for {fmean(suggestions):.0%} of the questions.")
    last = [[fmean(figures[name, REPORTED[-1], way]) for way in ("Teach", "random")] for name in tests]
    return int(any(taught < LEAST or taught <= by_chance for taught, by_chance in last))


if __name__ == "__main__":
    sys.exit(main())
