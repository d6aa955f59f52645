"""How many senses of a query ten hits cover: the backend's first ten, and ten spread over the topics.

    python benchmarks/spread.py DATA

DATA holds ambient/searches.jsonl.gz. The way to spread was chosen on the first, third, fifth... search; the
others are held out. A hit without a sense takes a place among the ten and covers nothing.
"""

import argparse
from pathlib import Path
from statistics import fmean

import msgspec

from dcproxy import Sorter
from dcproxy.evaluation.labelled import LabelledSearch, read_labelled
from dcproxy.evaluation.markdown import table

COUNT = 10


def senses_covered(sorter: Sorter, labelled: LabelledSearch) -> list[int]:
    """By the first hits, by the spread ones, and by all."""
    hits = msgspec.to_builtins(labelled.search.hits)
    choices = hits[:COUNT], sorter.spread(labelled.search.query, hits, COUNT), hits
    return [len({labelled.senses.get(hit["id"]) for hit in chosen} - {None}) for chosen in choices]


def row(name: str, covered: list[list[int]]) -> list[str]:
    first, spread, whole = map(fmean, zip(*covered, strict=True))
    gains = [after - before for before, after, _ in covered]
    changes = f"{sum(gain > 0 for gain in gains)} / {gains.count(0)} / {sum(gain < 0 for gain in gains)}"
    means = f"{first:.2f}", f"{spread:.2f}", f"{spread - first:+.2f} ({spread / first - 1:+.0%})"
    return [f"{name} ({len(covered)})", *means, changes, f"{whole:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    sorter, searches = Sorter(), read_labelled(parser.parse_args().data / "ambient/searches.jsonl.gz")
    covered = [senses_covered(sorter, each) for each in searches]
    rows = [row("chosen on", covered[::2]), row("held out", covered[1::2]), row("all", covered)]
    print(table(["searches", "first ten", "spread ten", "gain", "more / same / fewer", "all hits"], rows))


if __name__ == "__main__":
    main()
