import json
from collections import Counter

import numpy as np

from benchmarks.generate import generate, spell
from benchmarks.scale import Measurement, targets


def slope(counts, first, last):
    """Of log count against log rank."""
    ranked = sorted(counts.values(), reverse=True)[first:last]
    return np.polyfit(np.log(np.arange(first, last) + 1), np.log(ranked), 1)[0]


def test_the_seed_decides_the_files(tmp_path):
    first, again, other = (
        [file.read_bytes() for file in generate(tmp_path, 0.001, 2, seed)] for seed in (1, 1, 2)
    )
    assert first == again
    assert first[0] != other[0]


def test_sizes_and_words_follow_power_laws(tmp_path):
    directory, searches = (
        [*map(json.loads, file.read_text().splitlines())] for file in generate(tmp_path, 0.01, 3)
    )
    sizes = Counter(tuple(listing["path"]) for listing in directory)
    words = Counter(word for each in directory for word in f"{each['title']} {each['description']}".split())
    assert (len(directory), len(sizes)) == (13_000, 1_700)
    assert 29 < words.total() / len(directory) < 31
    assert len(words) > 10_000
    assert -1.2 < slope(sizes, 5, 500) < -0.7
    assert -1.2 < slope(words, 5, 3000) < -0.7
    assert [len(search["hits"]) for search in searches] == [100] * 3
    assert all(tuple(hit["path"]) in sizes for search in searches for hit in search["hits"])


def test_no_two_words_are_spelt_alike():
    assert len({spell(number) for number in range(20_000)}) == 20_000


def test_quadratic_growth_misses_the_target():
    tenth, whole = Measurement(3, 0.3, 0, 0, 0.1, 0, 0, 0, 0), Measurement(300, 3, 0, 0, 0.1, 0, 0, 0, 0)
    assert [name for name, value, limit in targets(tenth, whole) if value > limit] == [
        "build time, whole over tenth"
    ]
