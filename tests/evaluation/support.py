"""A generated directory whose categories have power-law sizes and words of their own."""

import json
import random
from string import ascii_lowercase

from dcproxy.contracts.directory import Listing

PATHS = [(f"Area {number % 12}", f"Topic {number}") for number in range(40)]
COMMON_WORDS = ["guide", "review", "shop", "club", "archive"]


def listings(count, seed=0):
    rng = random.Random(seed)
    weights = [1 / rank for rank in range(1, len(PATHS) + 1)]
    for serial, number in enumerate(rng.choices(range(len(PATHS)), weights, k=count)):
        stem = f"z{ascii_lowercase[number // 26]}{ascii_lowercase[number % 26]}"
        own = " ".join(stem + letter for letter in rng.choices("bdkmp", k=3))
        yield Listing(PATHS[number], own, rng.choice(COMMON_WORDS), f"https://example.org/{seed}/{serial}")


def write_lines(file, values):
    file.write_text("".join(json.dumps(value) + "\n" for value in values))
    return str(file)
