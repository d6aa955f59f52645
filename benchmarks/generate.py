"""Writes a seeded, synthetic directory and searches on it.

    python benchmarks/generate.py --out data --scale 0.1

Category sizes and word frequencies follow power laws. Each category also has words of its own, which its
listings and those below it use, so a classifier has something to learn. At scale 1 it has the size of the
Deep Classifier paper's directory. The same seed and scale give the same files.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

LISTINGS = 1_300_000
CATEGORIES = 170_000
VOCABULARY = 1_200_000
TOP_LEVEL = 15
MAX_DEPTH = 12
TITLE_WORDS, LISTING_WORDS = 4, 30
OWN_WORDS = 24
"""How many words each category has to itself."""
TOPICAL_SHARE = 0.4
"""The share of a listing's words that come from its category and that category's ancestors."""
HITS, SENSES, CATEGORIES_PER_SENSE = 100, 4, 5
BATCH = 20_000
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


@dataclass(frozen=True)
class Size:
    listings: int
    categories: int
    vocabulary: int

    @classmethod
    def at(cls, scale: float) -> "Size":
        return cls(
            *(max(2 * TOP_LEVEL, round(whole * scale)) for whole in (LISTINGS, CATEGORIES, VOCABULARY))
        )


def zipf(count: int) -> np.ndarray:
    """Probabilities in proportion to 1 / rank."""
    weights = 1 / np.arange(1, count + 1)
    return weights / weights.sum()


def spell(number: int) -> str:
    """A word of its own for each number. The final k keeps stemmers and stop lists off it."""
    word = "k"
    while number >= 0:
        word = SYLLABLES[number % len(SYLLABLES)] + word
        number = number // len(SYLLABLES) - 1
    return word


class Directory:
    """A random tree, its categories' sizes and their words."""

    def __init__(self, size: Size, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._words = np.array([spell(number) for number in range(size.vocabulary)], dtype=object)
        self._frequencies = np.cumsum(zipf(size.vocabulary))
        self._own = self._random.integers(size.vocabulary, size=(size.categories, OWN_WORDS))
        self._lineage = np.zeros((size.categories, MAX_DEPTH), dtype=np.int64)
        self._depths = np.ones(size.categories, dtype=np.int64)
        self.paths: list[list[str]] = []
        self._grow(size.categories)
        # An offset in the ranks keeps the largest category at thousands of listings, as in ODP.
        weights = self._random.permutation(1 / (np.arange(size.categories) + size.categories / 5000 + 1))
        self.sizes = 1 + self._random.multinomial(size.listings - size.categories, weights / weights.sum())

    def _grow(self, categories: int) -> None:
        """Preferential attachment: a category's chance of another child grows with those that it has."""
        tickets: list[int] = []
        for category, draw in enumerate(self._random.random(categories)):
            above = []
            if category >= TOP_LEVEL:
                parent = tickets[int(draw * len(tickets))]
                tickets.append(parent)
                above = self.paths[parent]
                self._lineage[category] = self._lineage[parent]
            self._lineage[category, len(above)] = category
            self._depths[category] = len(above) + 1
            self.paths.append([*above, f"{self._words[self._own[category, 0]].title()} {category}"])
            if len(above) + 1 < MAX_DEPTH:
                tickets.append(category)

    def texts(self, categories: np.ndarray) -> Iterator[tuple[str, str]]:
        """A title and a description in each of `categories`."""
        shape = (len(categories), LISTING_WORDS + 10)
        general = np.searchsorted(self._frequencies[:-1], self._random.random(shape))
        levels = np.maximum(0, self._depths[categories, None] - self._random.geometric(0.5, shape))
        ranks = self._random.choice(OWN_WORDS, shape, p=zipf(OWN_WORDS))
        topical = self._own[self._lineage[categories[:, None], levels], ranks]
        rows = self._words[np.where(self._random.random(shape) < TOPICAL_SHARE, topical, general)].tolist()
        lengths = self._random.integers(LISTING_WORDS - 10, LISTING_WORDS + 11, len(categories))
        for words, length in zip(rows, lengths, strict=True):
            yield " ".join(words[:TITLE_WORDS]), " ".join(words[TITLE_WORDS:length])

    def listings(self) -> Iterator[dict[str, Any]]:
        order = self._random.permutation(np.repeat(np.arange(len(self.sizes)), self.sizes))
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            for number, (category, (title, text)) in enumerate(
                zip(batch, self.texts(batch), strict=True), start
            ):
                url = f"https://site{number}.example/"
                yield {"url": url, "title": title, "description": text, "path": self.paths[category]}

    def searches(self, count: int) -> Iterator[dict[str, Any]]:
        """A query has a few senses, and a sense a few neighbouring categories. Hits are new texts."""
        order = np.lexsort(self._lineage.T[::-1])
        shares = self.sizes[order] / self.sizes.sum()
        for _ in range(count):
            senses = self._random.choice(len(order), SENSES, p=shares)
            near = senses[self._random.choice(SENSES, HITS, p=zipf(SENSES))]
            categories = order[(near + self._random.integers(CATEGORIES_PER_SENSE, size=HITS)) % len(order)]
            query = self._words[self._own[order[senses[0]], 0]]
            hits = [
                {"id": str(rank), "title": f"{query} {title}", "snippet": text, "path": self.paths[category]}
                for rank, (category, (title, text)) in enumerate(
                    zip(categories, self.texts(categories), strict=True)
                )
            ]
            yield {"query": query, "hits": hits}


def generate(out: Path, scale: float, searches: int = 200, seed: int = 0) -> tuple[Path, Path]:
    """Writes directory.jsonl and searches.jsonl into `out`, and returns their paths."""
    directory = Directory(Size.at(scale), seed)
    out.mkdir(parents=True, exist_ok=True)
    files = out / "directory.jsonl", out / "searches.jsonl"
    for file, values in zip(files, (directory.listings(), directory.searches(searches)), strict=True):
        with file.open("wb") as stream:
            stream.writelines(msgspec.json.encode(value) + b"\n" for value in values)
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, required=True, help="the folder for the two files")
    parser.add_argument("--scale", type=float, default=1, help="1: 1.3 million listings, 170,000 categories")
    parser.add_argument("--searches", type=int, default=200, help="how many searches of 100 hits to write")
    parser.add_argument("--seed", type=int, default=0)
    print(*generate(**vars(parser.parse_args())), sep="\n")


if __name__ == "__main__":
    main()
