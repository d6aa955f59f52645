import random
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest

from dcproxy.text.chunks import ChunkReader


def code_points(chunks):
    return np.frombuffer("".join(chunks).encode("utf-32-le"), np.int32), np.cumsum([0, *map(len, chunks)])


def read(reader, texts):
    values, starts = reader.read(texts)
    return [values[start:end].tobytes().decode("utf-32-le") for start, end in pairwise(starts)]


def some_texts(seed):
    choose = random.Random(seed)
    return [
        "".join(choose.choices("abC1é猫+ ,\0\n", k=choose.randrange(40))) for _ in range(choose.randrange(9))
    ]


def joined_chunks(texts):
    return [re.sub("[ ,\0\n]", "", text) for text in texts]


@pytest.mark.parametrize("capacity", [1, 20, 1000])
def test_threads_read_the_same_whatever_the_table_remembers(capacity):
    reader, lists = ChunkReader(code_points, "+", capacity), list(map(some_texts, range(200)))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda texts: read(reader, texts), lists)) == list(map(joined_chunks, lists))


def test_a_chunk_is_encoded_once_until_the_table_is_full():
    seen = []
    reader = ChunkReader(lambda chunks: seen.extend(chunks) or code_points(chunks), "+", capacity=6)
    read(reader, ["c++, c; c++"])
    read(reader, ["c", "d"])
    assert seen == ["c++", "c", "d"]
    read(reader, ["e f g c"])
    assert seen[3:] == ["e", "f", "g", "c"]


def test_long_encodings_fill_the_table_too():
    seen = []
    reader = ChunkReader(lambda chunks: seen.extend(chunks) or code_points(chunks), "", capacity=6)
    for text in ("a", "x" * 500, "a"):
        read(reader, [text])
    assert seen.count("a") == 2


def test_a_failure_leaves_nothing_half_remembered():
    def encode(chunks):
        if "bad" in chunks:
            raise ValueError("bad")
        return code_points(chunks)

    reader = ChunkReader(encode, "")
    with pytest.raises(ValueError, match="bad"):
        reader.read(["good bad"])
    assert read(reader, ["good"]) == ["good"]


def test_a_lone_surrogate_ends_a_chunk():
    assert read(ChunkReader(code_points, ""), ["a\ud800b"]) == ["ab"]


def test_no_texts():
    values, starts = ChunkReader(code_points, "").read([])
    assert (values.dtype, len(values), starts.tolist()) == (np.int32, 0, [0])
