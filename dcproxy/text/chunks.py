"""Reads each distinct chunk of text once. A chunk is a run without ASCII spaces or punctuation."""

import secrets
import threading
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from dcproxy.kernels.compiler import WRITTEN, Bytes, Hashes, Ints, kernel

MAX_CHARACTERS = 10_000
"""The rest of a longer text is not read."""
CAPACITY = 2**17
"""Chunks in a full table, at most 16 MB."""
_BYTES_PER_CHUNK = 96

_SLOT = np.dtype([("digest", "<u8"), ("start", "<u4"), ("end", "<u4")])
_Slots = Annotated[NDArray[Any], _SLOT, 1]


class ChunkReader:
    """Remembers what `encode` gives for the chunks seen lately, by a 63-bit digest. Threads may share it.

    `encode` gives the chunks' numbers end to end, and (chunks + 1,) where each chunk's begin.
    `joiners` are the signs that a chunk may hold.
    """

    def __init__(
        self, encode: Callable[[list[str]], tuple[Ints, Ints]], joiners: str, capacity: int = CAPACITY
    ) -> None:
        self._encode, self._capacity = encode, capacity
        self._in_chunk = np.array(
            [code > 127 or chr(code).isalnum() or chr(code) in joiners for code in range(256)], np.uint8
        )
        self._seed = secrets.randbits(63)
        self._slots, self._values, self._room = np.zeros(0, _SLOT), bytearray(), -1
        self._lock = threading.Lock()

    def read(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        """The encodings of all the texts' chunks in order, and (texts + 1,) where each text's begin."""
        text = "\0".join([*texts, ""])
        if text.count("\0") != len(texts) or max(map(len, texts), default=0) > MAX_CHARACTERS:
            text = "".join([each[:MAX_CHARACTERS].replace("\0", " ") + "\0" for each in texts])
        encoded = np.frombuffer(text.encode(errors="replace"), np.uint8)
        digests, firsts, ends, starts = _split(encoded, self._in_chunk, self._seed)
        with self._lock:
            if len(digests) > self._room or len(self._values) > self._capacity * _BYTES_PER_CHUNK:
                self._forget(max(self._capacity, len(digests)))
            room, self._room = self._room, -1  # If encoding fails, the claimed slots are forgotten too.
            places, new = _claim(digests, self._slots)
            if len(new):
                chunks = _joined(encoded, firsts, ends, new).tobytes().decode().split("\0")
                self._remember(places[new], chunks)
            self._room = room - len(new)
            return _gather(places, starts, self._slots, np.frombuffer(self._values, np.int32))

    def _forget(self, room: int) -> None:
        self._slots, self._values = np.zeros(2 << (room - 1).bit_length(), _SLOT), bytearray()
        self._room = room

    def _remember(self, places: Ints, chunks: list[str]) -> None:
        values, starts = self._encode(chunks)
        bounds = starts + len(self._values) // 4
        self._slots["start"][places], self._slots["end"][places] = bounds[:-1], bounds[1:]
        self._values += values.tobytes()


@kernel
def _split(text: Bytes, in_chunk: Bytes, seed: int) -> tuple[Hashes, Ints, Ints, Ints]:
    """Each chunk's digest, first byte and end, and each text's first chunk. A zero byte ends a text.

    Every byte writes the place of the current chunk, which saves a branch that no processor could predict.
    """
    most = len(text) // 2 + 1
    digests, firsts, ends = np.empty(most, np.uint64), np.empty(most, np.int32), np.empty(most, np.int32)
    starts = np.empty(len(text) + 1, np.int32)
    multiplier, turn, one = np.uint64(0x9E3779B97F4A7C15), np.uint64(32), np.uint64(1)
    digest = fresh = np.uint64(seed)
    found = inside = np.uint64(0)
    first = texts = starts[0] = 0
    for position, byte in enumerate(text):
        digests[found], firsts[found], ends[found] = digest | one, first, position
        was_inside, inside = inside, np.uint64(in_chunk[byte])
        found += was_inside & ~inside
        mixed = (digest ^ byte) * multiplier
        keep = np.uint64(0) - inside
        digest = ((mixed >> turn | mixed << turn) & keep) | (fresh & ~keep)
        first += (position + 1 - first) * (0 if inside else 1)
        if not byte:
            texts += 1
            starts[texts] = found
    return digests[:found], firsts, ends, starts[: texts + 1]


@kernel
def _claim(digests: Hashes, slots: Annotated[_Slots, WRITTEN]) -> tuple[Ints, Ints]:
    """Each chunk's slot, and the chunks that took an empty one."""
    places, new = np.empty(len(digests), np.int32), np.empty(len(digests), np.int32)
    count, mask = 0, len(slots) - 1
    for chunk, digest in enumerate(digests):
        place = np.int64(digest) >> 8 & mask
        while slots[place].digest != digest:
            if slots[place].digest:
                place = (place + 1) & mask
            else:
                slots[place].digest, new[count] = digest, chunk
                count += 1
        places[chunk] = place
    return places, new[:count]


@kernel
def _joined(text: Bytes, firsts: Ints, ends: Ints, chosen: Ints) -> Bytes:
    """The chosen chunks, with a zero byte between each two."""
    joined, size = np.zeros(len(text), np.uint8), 0
    for chunk in chosen:
        for position in range(firsts[chunk], ends[chunk]):
            joined[size] = text[position]
            size += 1
        size += 1
    return joined[: size - 1]


@kernel
def _gather(places: Ints, starts: Ints, slots: _Slots, values: Ints) -> tuple[Ints, Ints]:
    size = 0
    for place in places:
        size += int(slots[place].end) - int(slots[place].start)
    gathered, bounds = np.empty(size, np.int32), np.empty(len(starts), np.int32)
    size = bounds[0] = 0
    for text in range(len(starts) - 1):
        for place in places[starts[text] : starts[text + 1]]:
            for value in values[slots[place].start : slots[place].end]:
                gathered[np.uint32(size)] = value
                size += 1
        bounds[text + 1] = size
    return gathered, bounds
