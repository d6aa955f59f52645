"""Numbers that one process counts and any process reads. Counting is a dictionary's look-up and a sum."""

import mmap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Lock

import msgspec
import numpy as np

Series = tuple[str | int, ...]
"""A metric's name and the values of its labels."""

_MOST_SERIES = 1 << 14


class Cells(dict[Series, int]):
    """The place of each series among `numbers`, which are a mapped file. A second file lists the series.

    A process that opens the files of one that has ended goes on from its numbers.
    """

    def __init__(self, file: Path) -> None:
        with file.open("a+b") as stream:
            stream.write(bytes(8 * (_MOST_SERIES + 1) - stream.tell()))  # Any further series share the last.
            stream.flush()
            self.numbers = memoryview(mmap.mmap(stream.fileno(), 0)).cast("d")
        self._list, self._lock = (listed := file.with_suffix(".series")).open("ab", buffering=0), Lock()
        super().__init__((series, place) for place, series in enumerate(_listed(listed)))

    def close(self) -> None:
        self._list.close()

    def __missing__(self, series: Series) -> int:
        with self._lock:
            if series not in self and len(self) < _MOST_SERIES:
                with suppress(OSError):  # As on a full disk. No search fails for a metric.
                    self._list.write(msgspec.json.encode(series) + b"\n")
                    self[series] = len(self)
        return self.get(series, _MOST_SERIES)


def read_cells(folder: Path) -> Iterator[tuple[Series, float]]:
    """The series of every process, each with its number."""
    for file in folder.glob("*.series"):
        listed = _listed(file)
        yield from zip(
            listed, np.fromfile(file.with_suffix(".cells"), count=len(listed)).tolist(), strict=True
        )


def _listed(file: Path) -> list[Series]:
    return [tuple(msgspec.json.decode(line)) for line in file.read_bytes().split(b"\n")[:-1]]
