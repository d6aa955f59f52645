"""Reads each distinct chunk of text, a run without spaces, once."""

from collections.abc import Callable, Iterable

MAX_CHARACTERS = 10_000
"""The rest of a longer text is not read."""
CAPACITY = 90_000
"""Chunks in a full cache, about 16 MB."""
_LONGEST_REMEMBERED = 120


class ChunkCache(dict[str, bytes]):
    """Remembers what `encode` gives for the chunks seen lately. Threads may share it."""

    def __init__(self, encode: Callable[[str], bytes], capacity: int = CAPACITY) -> None:
        self._encode, self._capacity = encode, capacity

    def __missing__(self, chunk: str) -> bytes:
        encoded = self._encode(chunk)
        if len(chunk) <= _LONGEST_REMEMBERED:
            if len(self) >= self._capacity:
                self.clear()
            self[chunk] = encoded
        return encoded

    def read(self, texts: Iterable[str], separator: str | None = None) -> list[bytes]:
        """For each text, the bytes of its chunks in order."""
        look_up, join = self.__getitem__, b"".join
        return [join(map(look_up, text[:MAX_CHARACTERS].split(separator))) for text in texts]
